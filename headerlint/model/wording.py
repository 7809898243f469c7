"""Counts and lists in sentences."""

from collections.abc import Sequence


def count(number: int, noun: str, plural: str | None = None) -> str:
    """Puts a number before its noun: "1 header" or "1,200 headers"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(names: Sequence[str], limit: int | None = 3) -> str:
    """Lists names as "a, b, c and 5 more". A single name over the limit is shown too."""
    if limit is None or len(names) <= limit + 1:
        return ", ".join(names)
    return f"{', '.join(names[:limit])} and {len(names) - limit:,} more"
