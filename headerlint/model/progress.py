"""The callback through which a run reports its progress."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, phase: str, done: float, total: float) -> None:
        """May be called from any thread. `done` and `total` are in units of expected work."""


def silent(phase: str, done: float, total: float) -> None:
    """Discards progress reports."""
