"""Takes a header's link-time promises and needs from its syntax tree."""

from collections.abc import Callable, Sequence

from clang.cindex import Cursor

from headerlint.model.symbols import Symbols


def collect_symbols(cursors: Sequence[Cursor], name_of: Callable[[str], str]) -> Symbols:
    """`cursors` are one file's top-level declarations; `name_of` names a file as records do."""
    return Symbols()
