"""Chooses headers that passed on a layer to compile again from scratch.

A witness shows that a file compiles without the files that were moved behind it. It may still fail
with them ahead of it: they may add an overload, hide a name, or declare it with another linkage.
A layer also instantiates its templates before the later files are seen.

Such a hazard lies in a *pair*: a file that uses a name, and a file that declares it and is not
among the first one's includes. Sets of pairs are the bits of an integer. One header that passes
clears a pair for all that have it. If it fails, the others are compiled too, whatever it costs.
"""

import heapq
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Flag, auto
from functools import reduce
from operator import or_
from typing import NamedTuple

from headerlint.cxx.skim import Mentions, mentions_in
from headerlint.engine.plan.layering import BuildStage
from headerlint.engine.plan.planner import Holders
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.engine.scan.sources import Source
from headerlint.model.bits import from_members, without

_MOST_PAIRS = 30_000
_log = logging.getLogger(__name__)


class _Kind(Flag):
    LATE = auto()
    """A template may find the name when it is instantiated."""
    MOVABLE = auto()
    """The name may mean something else behind the declaration."""
    CERTAIN = auto()
    """It is about a specialization or a linkage, which are errors in the wrong order."""


class _Order(NamedTuple):
    """What a run of files holds of each pair."""

    users: int = 0
    declarers: int = 0
    declared_first: int = 0
    used_first: int = 0

    def then(self, later: "_Order") -> "_Order":
        return _Order(
            self.users | later.users,
            self.declarers | later.declarers,
            self.declared_first | later.declared_first | self.declarers & later.users,
            self.used_first | later.used_first | self.users & later.declarers,
        )


class Hazards:
    def __init__(self, scan: Scan, headers: Sequence[Visit]) -> None:
        self._scan = scan
        self._holders = Holders([header.readings for header in headers])
        self._readers: dict[Source, int] = defaultdict(int)
        for index, reading in enumerate(scan.scanner.readings):
            if reading.size and not reading.source.system and (held := self._holders.of(index)):
                self._readers[reading.source] |= held
        pairs = self._pairs()
        self._count = len(pairs)
        self._late, self._movable, self.certain = (
            from_members(index for index, kinds in enumerate(pairs.values()) if kind in kinds)
            for kind in _Kind
        )
        roles: dict[Source, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for index, (user, declarer) in enumerate(pairs):
            roles[user][0].append(index)
            roles[declarer][1].append(index)
        self._own = {s: _Order(*map(from_members, indexes)) for s, indexes in roles.items()}
        self._visits: dict[Visit, _Order] = {}
        self._stages: dict[BuildStage, tuple[_Order, int]] = {}

    def of(self, header: Visit, stage: BuildStage) -> int:
        """The pairs that the header's check on a layer saw otherwise than a plain compile does."""
        rest = self._scan.include(header.source, stage.node.state)
        shared, late = self._on(stage, self._parts(rest) if rest else _Order())
        plain = self._parts(header)
        moved = plain.declared_first & shared.used_first & self._movable
        # A specialization must come before the uses of its template.
        moved |= plain.used_first & shared.declared_first & self.certain
        return moved | late << self._count

    def _on(self, stage: BuildStage | None, later: _Order) -> tuple[_Order, int]:
        """The order of a layer and what follows it, and the pairs that an instantiation parts."""
        if stage is None:
            return later, 0
        if stage not in self._stages:
            self._stages[stage] = self._on(stage.base, self._joined(stage.items))
        held, late = self._stages[stage]
        return held.then(later), late | held.users & later.declarers & self._late

    def _joined(self, visits: Iterable[Visit]) -> _Order:
        order = _Order()
        for visit in visits:
            if not visit.source.system:
                if visit not in self._visits:
                    self._visits[visit] = self._parts(visit)
                order = order.then(self._visits[visit])
        return order

    def _parts(self, visit: Visit) -> _Order:
        order = self._joined(visit.children)
        own = self._own.get(visit.source) if visit.has_code else None
        return order.then(own) if own else order

    def _pairs(self) -> dict[tuple[Source, Source], _Kind]:
        """Finds the pairs, each with its kinds. If too many, the commonest names are left out."""
        files = {source: mentions_in(source.program.code) for source in self._readers}
        declarers: dict[str, list[Source]] = defaultdict(list)
        users: dict[str, list[Source]] = defaultdict(list)
        for source, mentions in files.items():
            for name in mentions.declared:
                declarers[name].append(source)
        for source, mentions in files.items():
            for name in mentions.used & declarers.keys():
                users[name].append(source)
        leading = {name for mentions in files.values() for name in mentions.specialized}
        leading.update(name for mentions in files.values() for name in mentions.with_c_linkage)

        def rank(name: str) -> tuple[bool, int, str]:
            return name not in leading, len(users[name]) * len(declarers[name]), name

        pairs: dict[tuple[Source, Source], _Kind] = {}
        for name in sorted(users, key=rank):
            for declarer in declarers[name]:
                for user in users[name]:
                    if self._may_meet(user, declarer):
                        kind = _kind(name, files[user], files[declarer])
                        pairs[user, declarer] = kind | pairs.get((user, declarer), kind)
            if len(pairs) > _MOST_PAIRS:
                break
        return pairs

    def _may_meet(self, user: Source, declarer: Source) -> bool:
        """Whether a header reads both, and the user does not bring the declarer itself."""
        if user is declarer or not self._readers[user] & self._readers[declarer]:
            return False
        alone = self._scan.alone(user)
        indexes = self._scan.scanner.readings_named[declarer.name]
        return not alone or not any(alone.readings >> index & 1 for index in indexes)


def _kind(name: str, user: Mentions, declarer: Mentions) -> _Kind:
    kind = _Kind.LATE if name in user.awaited else _Kind(0)
    specializes = any(types <= user.used for types in declarer.specialized.get(name, ()))
    if specializes or (name in user.with_c_linkage and name not in declarer.with_c_linkage):
        return kind | _Kind.MOVABLE | _Kind.CERTAIN
    return kind if name in user.forward else kind | _Kind.MOVABLE


class SpotChecks:
    def __init__(
        self,
        scan: Scan,
        passed: Mapping[Visit, BuildStage],
        seconds: Callable[[int], float],
    ) -> None:
        """Finds the hazards of `passed`: the headers that compiled, each with its layer."""
        hazards = Hazards(scan, list(passed))
        found = {header: hazards.of(header, stage) for header, stage in passed.items()}
        self._hazards = {header: pairs for header, pairs in found.items() if pairs}
        self._costs = {header: seconds(header.readings) for header in self._hazards}
        self._certain = hazards.certain
        self._cleared = self._blamed = 0
        self._failures = 0

    def first(self, budget: float, for_certain: float) -> list[Visit]:
        """Headers with the certain hazards, which have a budget of their own, and with others."""
        chosen = self._cover(self._certain, budget + for_certain)
        covered = reduce(or_, map(self._hazards.__getitem__, chosen), 0)
        chosen += self._cover(~covered, budget - sum(map(self._costs.__getitem__, chosen)))
        _log.debug("spot checks: %d of %d headers with hazards", len(chosen), len(self._hazards))
        return chosen

    def after(self, compiles: Mapping[Visit, bool]) -> list[Visit]:
        """Takes the results of the last ones, and gives those that their failures call for."""
        for header, passed in compiles.items():
            pairs = self._hazards.pop(header)
            self._cleared |= pairs if passed else 0
            self._blamed |= 0 if passed else pairs
            self._failures += not passed
        blamed = without(self._blamed, self._cleared)
        suspects = (header for header, pairs in self._hazards.items() if pairs & blamed)
        # A few at a time, since each that passes may clear the rest.
        return heapq.nsmallest(2 * self._failures, suspects, key=self._costs.__getitem__)

    def _cover(self, wanted: int, budget: float) -> list[Visit]:
        """Greedily takes the headers with the most wanted hazards for their cost."""
        headers = list(self._hazards)

        def worth(index: int) -> float:
            count = (self._hazards[headers[index]] & wanted).bit_count()
            return -count / (self._costs[headers[index]] or 1)

        heap = sorted((worth(index), index) for index in range(len(headers)))
        chosen = []
        while heap and heap[0][0]:
            before, index = heapq.heappop(heap)
            header = headers[index]
            if self._costs[header] > budget:
                continue
            if (now := worth(index)) > before:
                heapq.heappush(heap, (now, index))
                continue
            chosen.append(header)
            budget -= self._costs[header]
            wanted &= ~self._hazards[header]
        return chosen
