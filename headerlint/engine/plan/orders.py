"""Tells in which order a compile reads its files.

A *piece* is one file with the branches that were taken, or a standard header with all its parts.
It stands where its first code does. Sets of pieces are the bits of an integer.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from operator import or_

from headerlint.engine.plan.layering import BuildStage
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.engine.scan.sources import Source
from headerlint.model.graph import reachable

Placed = tuple[Visit, int]
"""An include of a main file, and the pieces that were read before it."""
Pairs = dict[int, int]
"""For each piece, a set of others that stand ahead of it."""


class Pieces:
    def __init__(self, scan: Scan) -> None:
        self._scan = scan
        self.sources: list[Source] = []
        """The file of each piece."""
        self.standard = 0
        self._numbers: dict[tuple[Source, int], int] = {}
        self._named: dict[str, int] = defaultdict(int)
        self._parts: dict[Visit, list[Visit | int]] = {}
        self._read: dict[Visit, int] = {}

    def named(self, names: Iterable[str]) -> int:
        """The pieces of these files, apart from standard headers."""
        return sum(self._named.get(name, 0) for name in set(names))

    def whole(self, source: Source) -> int:
        """The piece that a standard header is."""
        return self._number(source, 0)

    def of(self, part: Visit | int) -> int:
        """All that an include reads."""
        if isinstance(part, int):
            return 1 << part
        if (read := self._read.get(part)) is None:
            read = 0
            for each in self._parts_of(part):
                read |= self.of(each)
            self._read[part] = read
        return read

    def ahead_of(self, piece: int, visit: Visit) -> int:
        """What an include has read when it last comes to one of its pieces."""
        ahead = 0
        inside: Visit | int = visit
        while isinstance(inside, Visit):
            *earlier, inside = self._parts_of(inside)
            while not self.of(inside) >> piece & 1:
                inside = earlier.pop()
            ahead = reduce(or_, map(self.of, earlier), ahead)
        return ahead

    def pairs(self, includes: Iterable[Placed]) -> Pairs:
        """For each piece, all that stands ahead of it in any of these includes."""
        ahead: dict[Visit | int, int] = defaultdict(int)
        for visit, before in includes:
            ahead[visit] |= before
        visits = reachable([each for each in ahead if isinstance(each, Visit)], self._inner)
        for visit in sorted(visits, key=lambda each: -each.height):
            before = ahead.pop(visit)
            for part in self._parts_of(visit):
                ahead[part] |= before
                before |= self.of(part)
        return {piece: before for piece, before in ahead.items() if isinstance(piece, int)}

    def on_layers(self, checked: Iterable[tuple[Source, BuildStage]]) -> list[Placed]:
        """The includes that the checks of these headers were made of, with their layers'."""
        placed: list[Placed] = []
        held: dict[BuildStage | None, int] = {None: 0}
        for source, top in checked:
            for stage in reversed(top.chain()):
                if stage not in held:
                    held[stage] = held[stage.base]
                    for item in stage.items:
                        placed.append((item, held[stage]))
                        held[stage] |= self.of(item)
            if rest := self._scan.include(source, top.node.state):
                placed.append((rest, held[top]))
        return placed

    def _inner(self, visit: Visit) -> list[Visit]:
        return [part for part in self._parts_of(visit) if isinstance(part, Visit)]

    def _parts_of(self, visit: Visit) -> list[Visit | int]:
        if (parts := self._parts.get(visit)) is not None:
            return parts
        is_standard, source = self._scan.scanner.is_standard, visit.source
        parts = self._parts[visit] = []

        def add(included: Source | None, child: Visit | None) -> None:
            if included and is_standard(included):
                # A system file may include a mere part of a standard header.
                parts.extend([self.whole(included)] if not source.system else ())
            elif child:
                parts.append(child)

        if is_standard(source):
            parts.append(self.whole(source))
            return parts
        for included, child in visit.leading:
            add(included, child)
        parts.extend([self._number(source, visit.own.size)] if visit.own.size else ())
        for child in visit.children[sum(bool(each) for _, each in visit.leading) :]:
            add(child.source, child)
        return parts

    def _number(self, source: Source, size: int) -> int:
        number = self._numbers.setdefault((source, size), len(self.sources))
        if number == len(self.sources):
            self.sources.append(source)
            if size:
                self._named[source.name] |= 1 << number
            else:
                self.standard |= 1 << number
        return number
