"""The verdicts so far, what each rests on, and which of them must be made again."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from headerlint.engine.plan.errors import FaultKey, fault_of, faults_of, files_of, may_have_parsed
from headerlint.engine.plan.faults import Faults
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.sources import Source
from headerlint.model.facts import Diagnostic, Outcome

_LAST = (sys.maxsize, 0)


@dataclass(frozen=True, slots=True)
class Verdict:
    outcome: Outcome
    relies_on: tuple[Source, ...] = ()
    doubtful: bool = False
    """Sharing may have caused it, so only a plain compile can tell."""
    keep: bool = True
    """The scanner predicted what the compiler read, so its digest is a safe key."""
    suspect: tuple[Diagnostic, ...] = ()
    """The errors that may be due to the order of the layer."""
    reproducers: tuple[Source, ...] = ()
    """For each of them, the compile that must show it too."""


@dataclass
class ToDo:
    shared: list[Source] = field(default_factory=list)
    plainly: list[Source] = field(default_factory=list)


class VerdictTable:
    def __init__(self, scan: Scan, faults: Faults) -> None:
        self._scan = scan
        self._faults = faults
        self._verdicts: dict[Source, Verdict] = {}
        self._failed: dict[Source, Outcome] = {}
        self._fit: set[Source] = set()
        self._rejected: defaultdict[Source, set[Source]] = defaultdict(set)
        """For each refuted witness, the headers that would have relied on it."""
        self._misled: set[Source] = set()
        """The headers that got a wrong verdict from an error in their layer."""
        self.parses: dict[Source, bool] = {}
        """For each failed witness that was examined, whether it fails only at its end."""

    def __contains__(self, source: Source) -> bool:
        return source in self._verdicts

    def __getitem__(self, source: Source) -> Verdict:
        return self._verdicts[source]

    def __setitem__(self, source: Source, verdict: Verdict) -> None:
        self._verdicts[source] = verdict
        if not verdict.outcome.compiles:
            self._failed[source] = verdict.outcome

    def forget(self, sources: Iterable[Source]) -> None:
        for source in sources:
            self._verdicts.pop(source, None)

    def conditional(self) -> set[Source]:
        """Those whose verdict holds only if some other compile bears it out."""
        return {s for s, v in self._verdicts.items() if v.relies_on or v.suspect or v.doubtful}

    def passing(self) -> list[tuple[Source, Verdict]]:
        return [(source, each) for source, each in self._verdicts.items() if each.outcome.compiles]

    def witnesses(self) -> Iterator[Source]:
        return (witness for verdict in self._verdicts.values() for witness in verdict.relies_on)

    def witnesses_to_examine(self) -> list[Source]:
        failed = (self._failed.keys() & self.witnesses()) - self.parses.keys()
        return [w for w in failed if w in self and may_have_parsed(self[w].outcome)]

    def is_unfit(self, source: Source) -> bool:
        """Whether the file is known to fail with an error that no layer may hold."""
        if source not in self._failed or source in self._fit:
            return False
        if self._faults.may_hold(self._failed[source]):
            self._fit.add(source)
        return source not in self._fit

    def is_refuted(self, witness: Source, header: Source) -> bool:
        failed = witness in self._failed and not self.parses.get(witness)
        return failed and (header in self._misled or self.is_unfit(witness))

    def reject_if_refuted(self, witness: Source, header: Source) -> bool:
        """Returns `is_refuted`, and records the rejection for `reconsider_rejections`."""
        if (refuted := self.is_refuted(witness, header)) and header not in self._misled:
            self._rejected[witness].add(header)
        return refuted

    def reconsider_rejections(self) -> bool:
        """Lets layers hold the errors of often rejected witnesses. Returns whether any was new."""
        by_fault: dict[FaultKey, tuple[Outcome, set[Source]]] = {}
        while self._rejected:
            witness, headers = self._rejected.popitem()
            outcome = self._failed[witness]
            for error in outcome.errors[-1:]:
                by_fault.setdefault(fault_of(error), (outcome, set()))[1].update(headers)
        learnt = False
        for outcome, headers in by_fault.values():
            visits = filter(None, map(self._scan.alone, sorted(headers, key=lambda h: h.name)))
            learnt |= self._faults.study(outcome, list(visits))
        return learnt

    def withdraw(self) -> ToDo:
        """Takes back the verdicts that do not hold, and asks for any missing reproducers."""
        to_do, awaited = ToDo(), dict[Source, None]()
        for source, verdict in self._verdicts.items():
            if not self._check_witnesses(source, verdict):
                to_do.shared.append(source)
            elif verdict.doubtful or (traced := self._traced(source, verdict)) is None:
                to_do.plainly.append(source)
            elif absent := [each for each in traced.reproducers if each not in self]:
                awaited |= dict.fromkeys(absent)
            elif not self._is_confirmed(traced):
                (to_do.plainly if source in self._misled else to_do.shared).append(source)
                self._misled.add(source)
        for source in (*to_do.shared, *to_do.plainly):
            del self._verdicts[source]
        to_do.shared += awaited
        return to_do

    def put_in_order(self) -> None:
        """Sorts the errors that came from layers as a plain compile meets them."""
        for source, verdict in self._verdicts.items():
            if verdict.suspect and len(verdict.outcome.errors) > 1:
                places = map(self._place, verdict.suspect, verdict.reproducers)
                order = dict(zip(verdict.suspect, places, strict=True))
                errors = sorted(verdict.outcome.errors, key=lambda e: order.get(e) or _LAST)
                outcome = replace(verdict.outcome, errors=tuple(errors))
                self._verdicts[source] = replace(verdict, outcome=outcome)

    def _check_witnesses(self, source: Source, verdict: Verdict) -> bool:
        """Whether the witnesses hold. A failed one does if the header shows all its errors."""
        if any(w not in self or self.reject_if_refuted(w, source) for w in verdict.relies_on):
            return False
        failed = [w for w in verdict.relies_on if w in self._failed and not self.parses.get(w)]
        shown = faults_of(verdict.outcome.errors) if failed else set()
        if all(_is_shown(self[w].outcome, shown) for w in failed):
            return True
        self._misled.add(source)
        return False

    def _traced(self, source: Source, verdict: Verdict) -> Verdict | None:
        """Gives the verdict a reproducer for each suspect error; None if one has none."""
        if not verdict.suspect or verdict.reproducers:
            return verdict
        header, faults = self._scan.alone(source), self._faults
        if header is None or not faults.are_known(verdict.suspect):
            return None
        unseen = {e for e in verdict.suspect if faults.is_behind_missing(header, e.position.path)}
        suspect = tuple(error for error in verdict.suspect if error not in unseen)
        reproducers = tuple(filter(None, (faults.reproducer(header, files_of(e)) for e in suspect)))
        if len(reproducers) < len(suspect):
            return None
        errors = tuple(error for error in verdict.outcome.errors if error not in unseen)
        outcome = replace(verdict.outcome, errors=errors)
        traced = replace(verdict, outcome=outcome, suspect=suspect, reproducers=reproducers)
        self._verdicts[source] = traced
        return traced

    def _is_confirmed(self, verdict: Verdict) -> bool:
        return None not in map(self._place, verdict.suspect, verdict.reproducers)

    def _place(self, error: Diagnostic, reproducer: Source) -> tuple[int, int] | None:
        """How far into a plain compile the error comes; None if the reproducer does not show it."""
        visit, shown = self._scan.alone(reproducer), self[reproducer].outcome.errors
        same = (n for n, each in enumerate(shown) if fault_of(each) == fault_of(error))
        index = next(same, None)
        return None if visit is None or index is None else (visit.readings.bit_count(), index)


def _is_shown(witness: Outcome, shown: set[FaultKey]) -> bool:
    return not witness.lost and not witness.missing and faults_of(witness.errors) <= shown
