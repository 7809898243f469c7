"""Answers questions about the include graph of one config."""

from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from functools import cache, cached_property

from headerlint.model.facts import Facts, Include
from headerlint.model.graph import reachable, walk
from headerlint.model.report import Place


class Reachability:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._read_by = cache(lambda start: reachable([start], lambda p: self._children.get(p, ())))
        self._readers_of = cache(lambda path: reachable([path], lambda p: self._parents.get(p, ())))

    def includes(self, path: str) -> Sequence[Include]:
        return self._facts.graph.includes.get(path, ())

    def reaches(self, start: str, path: str) -> bool:
        """Whether including `start`, which need not be a checked header, reads `path`."""
        if start == path:
            return True
        if start in self._facts.outcomes:
            return self._facts.graph.reaches(start, path)
        return path in self._read_by(start)

    def leading_to(self, path: str) -> Set[str]:
        """The files that read `path`, itself among them."""
        return self._readers_of(path)

    def chain(self, start: str, path: str) -> tuple[Place, ...]:
        """The fewest include lines that lead from `start` to `path`."""
        via = {}
        for file, includer in walk([start], lambda each: self._children.get(each, ())):
            via[file] = includer
            if file == path:
                break
        lines = []
        while (includer := via.get(path)) is not None:
            line = next(each.line for each in self.includes(includer) if each.resolved == path)
            lines.append(Place(includer, line))
            path = includer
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
