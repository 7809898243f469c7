"""Finds the few that fail among many, by compiling them in ever smaller batches."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

B = TypeVar("B")
R = TypeVar("R")
T = TypeVar("T")


def bisect(
    batches: Iterable[B],
    try_all: Callable[[Sequence[B]], Sequence[R]],
    split: Callable[[B, R], Iterable[B]],
) -> Iterator[tuple[B, R]]:
    """Yields each batch that was tried, with its result, until none is left to try.

    `try_all` gets a whole round of batches, so that they compile in parallel. `split` gives the
    batches that a result calls for in the next round, and none if it settles its batch. It is
    called once the caller has seen every result of the round.
    """
    todo = list(batches)
    while todo:
        tried = list(zip(todo, try_all(todo), strict=True))
        yield from tried
        todo = [part for batch, result in tried for part in split(batch, result)]


def halves(batch: Sequence[T]) -> list[Sequence[T]]:
    """The two halves of a batch; none for a batch of one, which cannot be split."""
    middle = len(batch) // 2
    return [batch[:middle], batch[middle:]] if middle else []


def shortest_failing(items: Sequence[T], fails: Callable[[Sequence[T]], bool]) -> Sequence[T]:
    """The fewest leading items that fail, given that all do. The last of them is to blame."""
    return items[: bisect_left(range(len(items)), True, lo=1, key=lambda n: fails(items[:n]))]
