"""Improves a plan for live layers, which are cheap enough to make one of any header.

The check of a header can pause at its end, and so serve as a layer at no further cost. Each
part of the plan is moved onto the fullest node that it may use, whether planned or such a check.
"""

from bisect import bisect_left
from dataclasses import dataclass, field

from headerlint.engine.plan.planner import Candidate, Holders, Planner, PlanNode, Subtree
from headerlint.engine.scan.scan import Scan
from headerlint.model.bits import members, without

_LEAST_GAIN_SECONDS = 0.003
_MOST_TRIES = 6


@dataclass(eq=False, slots=True)
class _Part:
    """A header, or a node of the plan."""

    member: Candidate
    """The header itself, or one that the node serves."""
    is_header: bool
    node: PlanNode
    safe: int
    seconds: float
    base: "_Part | None"
    carried: "list[_Part]" = field(default_factory=list)


class Reparenting:
    def __init__(self, scan: Scan, planner: Planner) -> None:
        self._scan = scan
        self._planner = planner
        self._prices = planner.prices
        self._seconds = planner.costs.seconds

    def improved(self, plan: Subtree) -> Subtree:
        if not (served := _anyone(plan)):
            return plan
        start = _Part(served, False, plan.node, 0, self._seconds(plan.node.readings), None)
        parts: list[_Part] = []
        self._take_apart(plan, start, parts)
        parts.sort(key=lambda part: -part.seconds)
        self._move(parts)
        for part in parts:
            assert part.base
            part.base.carried.append(part)
        self._prune(start)
        grown = Subtree(plan.node, [], [])
        self._grow(grown, start)
        return grown

    def _take_apart(self, branch: Subtree, base: _Part, parts: list[_Part]) -> None:
        scan = self._scan
        for member in branch.staying:
            visit = member.visit
            node = PlanNode(None, scan.start ^ visit.change, visit.readings | scan.prelude)
            parts.append(_Part(member, True, node, member.safe, self._seconds(node.readings), base))
        for child in branch.children:
            if served := _anyone(child):
                readings = child.node.readings
                parts.append(
                    _Part(served, False, child.node, readings, self._seconds(readings), base)
                )
                self._take_apart(child, parts[-1], parts)

    def _move(self, heaviest_first: list[_Part]) -> None:
        def base_seconds(part: _Part) -> float:
            return part.base.seconds if part.base else 0

        movers = [p for p in heaviest_first if p.seconds - base_seconds(p) > _LEAST_GAIN_SECONDS]
        movers.sort(key=base_seconds)
        if not movers:
            return
        present = list(map(base_seconds, movers))
        holders = Holders([part.safe for part in movers])
        tries = [0] * len(movers)
        free = (1 << len(movers)) - 1
        for offer in heaviest_first:
            needed = offer.node.readings & self._scan.scanner.significant
            gaining = free & (1 << bisect_left(present, offer.seconds - _LEAST_GAIN_SECONDS)) - 1
            # A file is numbered after those that it includes, so the last is mostly the rarest.
            likely = gaining & holders.of(needed.bit_length() - 1) if gaining and needed else 0
            takers = [
                index
                for index in members(likely)
                if not without(needed, movers[index].safe) and _is_above(movers[index], offer)
            ]
            if takers and (not offer.is_header or self._planner.may_be_layer(offer.member.visit)):
                waiting = [movers[index].member for index in takers]
                fitting = set(self._planner.fitting(offer.node, waiting))
                for index in takers:
                    tries[index] += 1
                    if movers[index].member in fitting:
                        movers[index].base = offer
                    if movers[index].base is offer or tries[index] == _MOST_TRIES:
                        free ^= 1 << index

    def _prune(self, part: _Part) -> None:
        """Where a part saves less than a layer costs, moves what it carries down to its base."""
        kept = []
        for each in part.carried:
            self._prune(each)
            parses_saved = len(each.carried) - (not each.is_header)
            if parses_saved * (each.seconds - part.seconds) < self._prices.layer:
                kept += each.carried
                each.carried = []
            if each.is_header or each.carried:
                kept.append(each)
        part.carried = kept

    def _grow(self, branch: Subtree, part: _Part) -> None:
        """Makes the nodes anew, since what they include depends on what lies below them."""
        for each in part.carried:
            node = None
            if each.is_header and each.carried:
                node = self._planner.node_of(each.member, branch.node)
            if each.is_header and node is None:
                branch.staying.append(each.member)
            if each.carried and node is None:
                guide = each.carried[0].member if each.is_header else each.member
                node = self._planner.node_within(each.node.readings, guide.visit, branch.node)
            if node:
                branch.children.append(Subtree(node, [], []))
            self._grow(branch.children[-1] if node else branch, each)


def _is_above(part: _Part, offer: _Part) -> bool:
    """Whether a part may rest on the offer. Two with the same readings never rest on each other."""
    return (part.seconds, not part.is_header) > (offer.seconds, not offer.is_header)


def _anyone(branch: Subtree) -> Candidate | None:
    return branch.staying[0] if branch.staying else next(map(_anyone, branch.children), None)
