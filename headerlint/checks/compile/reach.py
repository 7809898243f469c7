"""Walks of the include graph."""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property

from headerlint.model.facts import Facts, Include
from headerlint.model.report import Place


class Reachability:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._read_by = cache(lambda start: _walk(start, self._children))
        self._readers_of = cache(lambda path: _walk(path, self._parents))

    def includes(self, path: str) -> Sequence[Include]:
        return self._facts.graph.includes.get(path, ())

    def reaches(self, start: str, path: str) -> bool:
        """Whether including `start`, which need not be a checked header, reads `path`."""
        if start == path:
            return True
        if start in self._facts.outcomes:
            return self._facts.graph.reaches(start, path)
        return path in self._read_by(start)

    def leading_to(self, path: str) -> frozenset[str]:
        """The files that read `path`, itself among them."""
        return self._readers_of(path)

    def chain(self, start: str, path: str) -> tuple[Place, ...]:
        """The fewest include lines that lead from `start` to `path`."""
        via: dict[str, Include | None] = {start: None}
        queue = deque([start])
        while queue and path not in via:
            for include in self.includes(queue.popleft()):
                if include.resolved is not None and include.resolved not in via:
                    via[include.resolved] = include
                    queue.append(include.resolved)
        lines = []
        step = via.get(path)
        while step is not None:
            lines.append(Place(step.path, step.line))
            step = via[step.path]
        return tuple(reversed(lines))

    @cached_property
    def _children(self) -> Mapping[str, list[str]]:
        return {
            path: [include.resolved for include in includes if include.resolved is not None]
            for path, includes in self._facts.graph.includes.items()
        }

    @cached_property
    def _parents(self) -> Mapping[str, list[str]]:
        parents = defaultdict(list)
        for path, children in self._children.items():
            for child in children:
                parents[child].append(path)
        return parents


def _walk(start: str, edges: Mapping[str, Iterable[str]]) -> frozenset[str]:
    seen, pending = {start}, [start]
    while pending:
        fresh = set(edges.get(pending.pop(), ())) - seen
        seen |= fresh
        pending += fresh
    return frozenset(seen)
