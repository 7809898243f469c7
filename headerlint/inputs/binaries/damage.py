"""Error handling for truncated and damaged files, shared by the readers of all formats."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


class UnreadableError(Exception):
    """A file is damaged or no library. The message completes "the file is unreadable: ..."."""


def parsed(binary: T | None, format_name: str) -> T:
    if binary is None:
        raise UnreadableError(f"it starts like {format_name}, but is truncated or damaged")
    return binary


def require_whole(size: int, ends: Iterable[int]) -> None:
    """Refuses a truncated file: LIEF reads what it can, and half an export table would mislead."""
    if (end := max(ends, default=0)) > size:
        raise UnreadableError(f"it is truncated, to {size:,} of at least {end:,} bytes")


def text(name: str | bytes) -> str:
    """A name as text. LIEF gives bytes for one that is not UTF-8."""
    return name if isinstance(name, str) else name.decode(errors="replace")
