"""Phrases that the link rules share."""

from collections.abc import Sequence


def some(names: Sequence[str], most: int = 2) -> str:
    """`a`, `b` and 3 more."""
    shown = [f"`{name}`" for name in names[: most + (len(names) == most + 1)]]
    if len(names) > len(shown):
        shown.append(f"{len(names) - len(shown):,} more")
    return " and ".join(filter(None, (", ".join(shown[:-1]), shown[-1])))
