"""Takes from a header's syntax tree what it does to the code that includes it."""

from collections.abc import Callable, Sequence

from clang.cindex import Cursor

from headerlint.model.hygiene import Hygiene


def collect_hygiene(
    cursors: Sequence[Cursor], name_of: Callable[[str], str], *, layouts: bool
) -> Hygiene:
    """`cursors` are one file's top-level declarations; `name_of` names a file as records do."""
    return Hygiene()
