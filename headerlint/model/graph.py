"""The walk over a graph, such as that of includes, of base classes or of needed libraries."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

N = TypeVar("N", bound=Hashable)


def walk(
    starts: Iterable[N], successors: Callable[[N], Iterable[N]]
) -> Iterator[tuple[N, N | None]]:
    """Yields each node once, nearest first, with the node that led to it; None for a start.

    A node is yielded before its successors are asked for, so a caller may stop early.
    """
    via: dict[N, N | None] = dict.fromkeys(starts)
    queue = list(via)
    for node in queue:
        yield node, via[node]
        for successor in successors(node):
            if successor not in via:
                via[successor] = node
                queue.append(successor)


def reachable(starts: Iterable[N], successors: Callable[[N], Iterable[N]]) -> set[N]:
    """The starts, and every node that they lead to."""
    return {node for node, _ in walk(starts, successors)}
