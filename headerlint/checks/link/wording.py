"""Phrases that the link rules share."""

from collections.abc import Sequence

from headerlint.model.wording import listing


def quoted_names(names: Sequence[str], most: int = 2) -> str:
    """Such as "`a`, `b` and `c`", or "`a`, `b` and 3 more"."""
    quoted = [f"`{name}`" for name in names]
    if 1 < len(quoted) <= most + 1:
        return f"{listing(quoted[:-1], None)} and {quoted[-1]}"
    return listing(quoted, most)
