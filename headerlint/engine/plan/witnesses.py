"""Finds the witnesses of a plan, and takes out those that no verdict will rely on.

A witness is a compile which shows that an include needs nothing from those after it.
That is nearly always the included file, alone. But a file may read differently in a header than
alone: torch's `bit_cast.h` takes another branch once `<bit>` has been seen. The witness is then a
main file that includes just enough before it to bring the same reading about.
"""

from collections.abc import Callable, Iterable, Iterator

from headerlint.engine.plan.faults import Faults
from headerlint.engine.plan.planner import Candidate, PlanNode, Subtree
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.engine.scan.sources import Source
from headerlint.model.bits import members, without
from headerlint.model.graph import reachable

_MOST_DIFFERING_FILES = 4
_MOST_SEARCHES = 8


class Witnesses:
    def __init__(self, scan: Scan, faults: Faults) -> None:
        self._scan = scan
        self._faults = faults
        self._scanner = scan.scanner
        self._causes: dict[int, list[Source | None]] = {}

    def find(self, visit: Visit, before: int, after: int) -> Source | None:
        """A witness for an include, given what the header has read before it and after it."""
        alone = self._scan.alone(visit.source)
        if alone is None or visit.missing or visit.readings & self._faults.barred:
            return None
        if not (differences := self._differences(alone, visit, after)):
            return visit.source
        # The includes put in front may in turn change how further files read.
        for _ in range(_MOST_DIFFERING_FILES):
            prefix = self._prefix(differences, before, after)
            trial = self._try(prefix, visit.source, before) if prefix else None
            if trial is None:
                return None
            left = self._differences(trial, visit, after)
            if not without(left, differences):
                return None if left else trial.source
            differences |= left
        return None

    def _try(self, prefix: list[Source], source: Source, before: int) -> Visit | None:
        witness = self._scan.main_file((*prefix, source))
        if witness is None or (trial := self._scan.alone(witness)) is None:
            return None
        # The prefix must not contain the file, nor give it more than the header does.
        *earlier, (_, last) = trial.leading
        if last is None or last.source is not source:
            return None
        fair = all(self._within(each.readings, before) for _, each in earlier if each)
        return trial if fair else None

    def _differences(self, witness: Visit, visit: Visit, after: int) -> int:
        differing = without(witness.readings, after) | without(visit.readings, witness.readings)
        return differing & self._scanner.significant

    def _within(self, readings: int, others: int) -> bool:
        return not without(readings, others) & self._scanner.significant

    def _prefix(self, differences: int, before: int, after: int) -> list[Source] | None:
        scanner = self._scanner
        sources = {scanner.readings[index].source: None for index in members(differences)}
        wanted = [
            (source, index)
            for source in sources
            if not source.system
            for index in scanner.readings_named[source.name]
            if after >> index & scanner.significant >> index & 1
        ]
        if len(wanted) > _MOST_DIFFERING_FILES:
            return None
        plain: list[Source] = []
        caused: list[Source] = []
        for source, index in wanted:
            alone = self._scan.alone(source)
            as_alone = alone is not None and alone.own is scanner.readings[index]
            if not as_alone:
                if (cause := self._cause(index, before)) is None:
                    return None
                caused.append(cause)
            if before >> index & 1:
                (plain if as_alone else caused).append(source)
        return list(dict.fromkeys([*plain, *caused]))

    def _cause(self, reading: int, before: int) -> Source | None:
        """The smallest file, among those read before, behind which a file reads like this."""
        known = self._causes.setdefault(reading, [])
        for cause in filter(None, known):
            if self._is_read(cause, before):
                return cause
        if len(known) >= _MOST_SEARCHES:
            return None
        scanner, wanted = self._scanner, self._scanner.readings[reading]
        read = {scanner.readings[i].source: None for i in members(before & scanner.significant)}
        visits = [self._scan.alone(source) for source in read if self._is_read(source, before)]
        found = None
        for visit in sorted(filter(None, visits), key=lambda each: each.readings.bit_count()):
            behind = self._scan.include(wanted.source, self._scan.start ^ visit.change)
            if behind and behind.own is wanted:
                found = visit.source
                break
        known.append(found)
        return found

    def _is_read(self, source: Source, readings: int) -> bool:
        alone = self._scan.alone(source)
        if alone is None:
            return False
        return self._within(alone.readings | self._scanner.request(source), readings)


def pruned(
    plan: Subtree,
    wanted: Iterable[Source],
    relies_on: Callable[[Candidate, PlanNode], Iterable[Source]],
) -> Subtree:
    """The plan without the witnesses that no verdict will rely on.

    A header is planned with a witness for each include that it might preload. It needs only those
    up to the last include that its layer does hold.
    """
    places = {member.visit.source: (member, node) for member, node in _places(plan)}
    needed = reachable(wanted, lambda each: relies_on(*places[each]) if each in places else ())
    return _keeping(plan, needed)


def _places(branch: Subtree) -> Iterator[tuple[Candidate, PlanNode]]:
    """Each header with the node that it is checked on."""
    yield from ((member, branch.node) for member in branch.staying)
    for child in branch.children:
        if child.node.owner:
            yield child.node.owner, branch.node
        yield from _places(child)


def _keeping(branch: Subtree, needed: set[Source]) -> Subtree:
    kept = Subtree(branch.node, [m for m in branch.staying if m.visit.source in needed], [])
    for child in (_keeping(child, needed) for child in branch.children):
        owner = child.node.owner
        if child.staying or child.children:
            kept.children.append(child)
            if owner and owner.visit.source not in needed:
                # Its text still makes the layer, but its own witnesses may be gone.
                child.node.owner = None
        elif owner and owner.visit.source in needed:
            kept.staying.append(owner)
    return kept
