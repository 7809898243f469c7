"""Arranges headers in a tree whose nodes hold what all the headers above them include."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from operator import and_

from headerlint.engine.plan.costs import CostModel, Prices
from headerlint.engine.plan.faults import Faults
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.engine.scan.sources import Source
from headerlint.model.bits import from_members, members, without

_BIT_TABLES = [bytes(b"01"[value >> bit & 1] for value in range(256)) for bit in range(8)]
_MOST_MERGED = 150
_UNKNOWN = -1


@dataclass(eq=False, slots=True)
class Candidate:
    """A header to be placed in the plan."""

    visit: Visit
    safe: int
    """The readings that may be preloaded for it."""


@dataclass(eq=False)
class PlanNode:
    parent: "PlanNode | None"
    state: int
    readings: int
    """All that it and its ancestors hold."""
    items: list[Visit] = field(default_factory=list)
    owner: Candidate | None = None
    """The header whose own check it is."""


@dataclass(eq=False)
class Subtree:
    node: PlanNode
    staying: list[Candidate]
    children: "list[Subtree]"


class Holders:
    """The transpose of some bit sets: for each reading, the indexes of the sets that hold it."""

    def __init__(self, sets: Sequence[int]) -> None:
        self._width = max(bits.bit_length() for bits in sets) // 8 + 1
        self._rows = b"".join(bits.to_bytes(self._width, "little") for bits in reversed(sets))
        self._column = lru_cache(1)(lambda byte: self._rows[byte :: self._width])

    def of(self, reading: int) -> int:
        if reading >> 3 >= self._width:
            return 0
        return int(self._column(reading >> 3).translate(_BIT_TABLES[reading & 7]), 2)


@dataclass(slots=True)
class _Group:
    members: list[Candidate]
    common: int
    parts: "tuple[_Group, ...]" = ()


class Planner:
    def __init__(
        self,
        scan: Scan,
        prices: Prices,
        costs: CostModel,
        faults: Faults,
        fails: Callable[[Source], bool],
    ) -> None:
        self._scan = scan
        self.prices = prices
        self._fails = fails
        self.costs = costs
        self.faults = faults
        self.root = PlanNode(None, scan.start, scan.prelude)
        self.banned: set[Source] = set()
        """Files that broke a layer."""
        self._variants: dict[int, int] = {}
        """For each reading of a file that is read in several ways, all that file's readings."""
        for indexes in scan.scanner.readings_named.values():
            if len(indexes) > 1:
                variants = from_members(indexes) & scan.scanner.significant
                if variants.bit_count() > 1:
                    self._variants.update(dict.fromkeys(members(variants), variants))
        self._varying = self._fragile = from_members(self._variants)

    def fits(self, member: Candidate, node: PlanNode) -> bool:
        """Whether the header reads on top of the node just as it does alone."""
        return node is self.root or not self._misread(member, node)

    def plan(self, node: PlanNode, waiting: Sequence[Candidate]) -> Subtree:
        staying, children = self._split(node, waiting)
        return Subtree(node, staying, [self.plan(*child) for child in children])

    def may_be_layer(self, header: Visit) -> bool:
        """Whether the parse of this header's own check can serve as a layer for others."""
        scanner, source = self._scan.scanner, header.source
        if source.system or header.missing or source in self.banned or self._fails(source):
            return False
        again = self._scan.include(source, self._scan.start ^ header.change)
        repeated = again.readings & scanner.significant if again else 0
        spoilt = any(not scanner.readings[i].source.system for i in members(repeated))
        return not spoilt and not header.readings & (self.faults.barred | scanner.unshareable)

    def node_of(self, member: Candidate, base: PlanNode) -> PlanNode | None:
        """The node that checking a header on `base` leaves; None if it does not fit there."""
        if not self.fits(member, base):
            return None
        if (visit := self._scan.include(member.visit.source, base.state)) is None:
            return None
        readings = base.readings | visit.readings
        return PlanNode(base, base.state ^ visit.change, readings, [visit], member)

    def node_within(self, readings: int, guide: Visit, base: PlanNode) -> PlanNode | None:
        """A node with as many of the readings as can be included, in the order of a header."""
        node = PlanNode(base, base.state, base.readings)
        self._fill(node, guide, readings)
        return node if node.items else None

    def _split(
        self, node: PlanNode, waiting: Sequence[Candidate]
    ) -> tuple[list[Candidate], list[tuple[PlanNode, list[Candidate]]]]:
        """The members to check on this node, and new nodes on top of it for the others."""
        children: list[tuple[PlanNode, list[Candidate]]] = []
        staying = list(waiting)
        while True:
            known = len(children)
            turned_away = False
            groups = self._merge(node, self._groups(node, staying))
            while groups:
                group = groups.pop()
                child = self._child(node, group)
                fitting = self.fitting(child, group.members) if child else []
                if child and len(fitting) > 1:
                    children.append((child, fitting))
                    turned_away |= len(fitting) < len(group.members)
                else:
                    groups += group.parts or self._divide(node, group)
            placed = {member for _, taken in children[known:] for member in taken}
            staying = [member for member in staying if member not in placed]
            if not turned_away:
                return staying, children

    def _divide(self, node: PlanNode, group: _Group) -> list[_Group]:
        """Splits a group that no node suits, by the commonest reading on which it disagrees."""
        disputed = without(self._fragile, group.common | node.readings)
        variants = Counter(member.safe & disputed for member in group.members)
        holders: Counter[int] = Counter()
        for variant, count in variants.items():
            holders.update(dict.fromkeys(members(variant), count))
        halves: list[list[Candidate]] = [[], []]
        for reading, _ in holders.most_common(1):
            for member in group.members:
                halves[member.safe >> reading & 1].append(member)
        groups = [_Group(half, _common(half)) for half in halves if half]
        return [each for each in groups if self._pays(node, each)]

    def _pays(self, node: PlanNode, group: _Group) -> bool:
        seconds = self.costs.seconds(without(group.common, node.readings))
        return self._gain(seconds, len(group.members)) > 0

    def _misread(self, member: Candidate, node: PlanNode) -> int:
        """The header's readings that the node would change, which are added to `_fragile`."""
        significant = self._scan.scanner.significant
        plain = (member.visit.readings | self._scan.prelude) & significant
        if without(node.readings, member.safe) & significant:
            return _UNKNOWN
        if (visit := self._scan.include(member.visit.source, node.state)) is None:
            return _UNKNOWN
        shared = (visit.readings | node.readings) & self._scan.scanner.significant
        lost = without(plain, shared)
        self._fragile |= lost
        return lost or (_UNKNOWN if shared != plain else 0)

    def fitting(self, node: PlanNode, waiting: list[Candidate]) -> list[Candidate]:
        """Leaves out the members that probably do not fit, trying one for each fragile reading."""
        untried = without(self._fragile, node.readings)
        spoilt = 0
        fitting = []
        for member in waiting:
            readings = member.visit.readings
            if readings & spoilt:
                continue
            if readings & untried:
                untried = without(untried, readings)
                if misread := self._misread(member, node):
                    spoilt |= max(misread, 0)
                    continue
            fitting.append(member)
        return fitting

    def _agreeing(self, source: Source, waiting: Sequence[Candidate], held: int) -> int:
        """The largest subset of a file's readers that read all its includes in the same way."""
        alone = self._scan.alone(source)
        varying = 0
        for index in members(alone.readings & self._varying if alone else 0):
            varying |= self._variants[index]
        if not varying:
            return held
        variants: dict[int, list[int]] = defaultdict(list)
        for index in members(held):
            variants[waiting[index].safe & varying].append(index)
        largest = max(variants.values(), key=len)
        return held if len(variants) == 1 else from_members(largest)

    def _gain(self, seconds: float, count: int) -> float:
        return seconds * (count - 1 - self.prices.saving) - self.prices.layer

    def _groups(self, node: PlanNode, waiting: Sequence[Candidate]) -> list[_Group]:
        """Greedily gathers the members that share some heavy file."""
        if len(waiting) < 2:
            return []
        once = twice = 0
        for member in waiting:
            twice |= once & member.safe
            once |= member.safe
        scanner = self._scan.scanner
        holders = Holders([member.safe for member in waiting])
        heaviest: dict[int, tuple[float, int]] = {}
        barred = self.faults.barred
        shared = without(twice & scanner.significant, node.readings | barred)
        for index in members(shared):
            source = scanner.readings[index].source
            alone = self._scan.alone(source)
            if alone and not alone.readings & barred:
                held = holders.of(index)
                seconds = self.costs.seconds(without(alone.readings, node.readings))
                # Files with the same holders come together, though they may overlap.
                heaviest[held] = max(heaviest.get(held, (0, 0)), (seconds, index))
        heap = [(-_rank(each[0], held), held, *each) for held, each in heaviest.items()]
        heapq.heapify(heap)
        free = (1 << len(waiting)) - 1
        groups = []
        while heap:
            _, held, seconds, index = heapq.heappop(heap)
            if (left := held & free) == held:
                left = self._agreeing(scanner.readings[index].source, waiting, held)
                parts = [left, held ^ left]
            else:
                parts = [left]
            if left != held:
                for part in parts:
                    if part.bit_count() > 1:
                        heapq.heappush(heap, (-_rank(seconds, part), part, seconds, index))
                continue
            chosen = [waiting[index] for index in members(held)]
            group = _Group(chosen, _common(chosen))
            if self._pays(node, group):
                groups.append(group)
                free ^= held
        return groups + [_Group([waiting[i]], waiting[i].safe) for i in members(free)]

    def _merge(self, node: PlanNode, groups: list[_Group]) -> list[_Group]:
        """Joins the groups that have most in common, while a layer for that part pays."""

        def shared_seconds(bits: int) -> float:
            return self.costs.seconds(without(bits, node.readings))

        # One layer instead of two also saves writing it twice.
        least = self.prices.layer / (1 + self.prices.saving)
        weighed = sorted(
            ((shared_seconds(g.common), i) for i, g in enumerate(groups)), reverse=True
        )
        chosen = [index for seconds, index in weighed[:_MOST_MERGED] if seconds > least]
        alive = dict(enumerate(groups))
        heap: list[tuple[float, int, int]] = []
        entered: list[int] = []

        def enter(new: int) -> None:
            for old in entered:
                if old in alive:
                    seconds = shared_seconds(alive[old].common & alive[new].common)
                    if seconds > least:
                        heapq.heappush(heap, (-seconds, old, new))
            entered.append(new)

        for index in chosen:
            enter(index)
        serial = len(groups)
        while heap:
            negative, first, second = heapq.heappop(heap)
            if first not in alive or second not in alive:
                continue
            one, other = alive[first], alive[second]
            if len(one.members) == len(other.members) == 1 and self._gain(-negative, 2) <= 0:
                continue
            del alive[first], alive[second]
            common = one.common & other.common
            alive[serial] = _Group(one.members + other.members, common, (one, other))
            enter(serial)
            serial += 1
        return [group for group in alive.values() if len(group.members) > 1]

    def _child(self, node: PlanNode, group: _Group) -> PlanNode | None:
        waiting, common = group.members, group.common
        if len(waiting) < 2:
            return None
        # A layer under several groups saves one parse for each, not one for each member.
        least = self.prices.layer / ((len(group.parts) or len(waiting)) - 1 + self.prices.saving)
        own = without(common, node.readings)
        own_seconds = self.costs.seconds(own) and self.costs.seconds(own & self.costs.library)
        if own_seconds * (len(waiting) - 1) < self.prices.reordering:
            common = without(common, own & self.costs.library)
        child = self.node_within(common, waiting[0].visit, node)
        if child is None or self.costs.seconds(without(child.readings, node.readings)) < least:
            return None
        return child

    def _fill(self, child: PlanNode, parent: Visit, common: int) -> None:
        scanner = self._scan.scanner
        forbidden = without(scanner.significant, common) | self.faults.barred
        for source, visit in parent.leading:
            if source is None:
                continue
            request = scanner.request(source)
            readings = request | (visit.readings if visit else 0)
            if not without(readings & common & scanner.significant, child.readings):
                continue
            usable = source not in self.banned and not self._fails(source)
            usable &= source.standard or not parent.source.system
            if usable and not readings & forbidden:
                here = self._scan.include(source, child.state)
                if here is None and visit is None:
                    child.readings |= request
                    continue
                if here and self._is_item(here, child.state, common):
                    child.items.append(here)
                    child.state ^= here.change
                    child.readings |= here.readings | request
                    continue
            if visit:
                self._fill(child, visit, common)

    def _is_item(self, visit: Visit, state: int, common: int) -> bool:
        significant = self._scan.scanner.significant
        if without(visit.readings, common) & significant:
            return False
        # The header will include it once more, which must add nothing.
        again = self._scan.include(visit.source, state ^ visit.change)
        return again is None or visit.source.system or not again.readings & significant


def _common(waiting: Sequence[Candidate]) -> int:
    return reduce(and_, (member.safe for member in waiting))


def _rank(seconds: float, holders: int) -> float:
    return seconds * (holders.bit_count() - 1)
