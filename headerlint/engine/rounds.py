"""Gets the outcomes of scanned headers, sharing what may be shared.

Whether a witness compiles is not known in advance. So each round takes it on trust, and the next
round does again whatever relied on a witness that failed.
"""

import logging
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import or_

from headerlint.engine.agenda import Agenda
from headerlint.engine.costs import Prices
from headerlint.engine.jobs import JobResult
from headerlint.engine.layering import Stage
from headerlint.engine.parsing import has_parsed, marked, may_have_parsed
from headerlint.engine.plan import Member, Node, Planner
from headerlint.engine.probes import compile_units
from headerlint.engine.pruning import pruned
from headerlint.engine.results import Result, Results
from headerlint.engine.scan import Scan
from headerlint.engine.sharing import Sharing, Step
from headerlint.engine.tree import Tree
from headerlint.engine.warm_up import warm_up
from headerlint.engine.workers import Workers
from headerlint.frontend.protocol import Answer, Unit
from headerlint.frontend.sources import Source
from headerlint.model.bits import members, without
from headerlint.model.facts import MAIN_FILE, Harvest, Outcome

_log = logging.getLogger(__name__)
_FEWEST_TO_WARM_UP = 4
_FEW = 200
_HEAVY_SECONDS = 1
_NO_HARVEST: frozenset[Harvest] = frozenset()
# A layer instantiates its templates sooner than a plain compile would, and nests includes deeper.
_CAUSED_BY_LAYERS = re.compile("after instantiation|nested too deeply")


@dataclass(frozen=True, slots=True)
class _Verdict:
    outcome: Outcome
    relies_on: tuple[Source, ...] = ()
    doubtful: bool = False
    """Sharing may have caused it, so only a plain compile can tell."""
    keep: bool = True
    """The scanner foresaw what the compiler read, so its digest is a safe key."""


class Rounds:
    def __init__(
        self,
        scan: Scan,
        workers: Workers,
        results: Results,
        harvest: frozenset[Harvest],
        prices: Prices | None,
        report: Callable[[float, float], None],
    ) -> None:
        """With no `prices`, nothing is shared."""
        self._scan = scan
        self._workers = workers
        self._results = results
        self._harvest = harvest
        self._prices = prices
        self._asked: set[Source] = set()
        self._failed: set[Source] = set()
        self._parses: dict[Source, bool] = {}
        """For the failed witnesses that were asked."""
        self._verdicts: dict[Source, _Verdict] = {}
        self._provisional: set[Source] = set()
        self._steps: dict[Member, list[Step]] = {}
        self._sharing = Sharing(scan, self._is_refuted, self._is_extra)
        self._planner = Planner(scan, prices or Prices(), self._failed.__contains__)
        self._agenda = Agenda(report)
        self._tree = Tree(
            scan,
            self._planner,
            prices or Prices(),
            self._agenda,
            self._unit_for,
            self._run,
            self._checked,
        )

    def outcomes(self, headers: Collection[Source]) -> dict[Source, Outcome]:
        """Each header must have been scanned with success."""
        self._asked = set(headers)
        pending, plainly = list(headers), list[Source]()
        self._recall(pending)
        while pending or plainly:
            self._queue([source for source in pending if source not in self._verdicts], plainly)
            self._workers.work_through(self._agenda, None if self._steps else len(self._agenda))
            self._ask_failed_witnesses()
            pending, plainly = self._withdraw()
            _log.debug("to do again: %d shared, %d plainly", len(pending), len(plainly))
        self._tree.clear()
        self._store(self._provisional & self._verdicts.keys(), final=True)
        return {source: self._verdicts[source].outcome for source in headers}

    def _queue(self, pending: list[Source], plainly: list[Source]) -> None:
        self._steps.clear()
        crowd = self._with_witnesses(pending) if self._prices else []
        if self._prices and self._sharing_pays(crowd, pending, self._prices):
            awaited = [w for verdict in self._verdicts.values() for w in verdict.relies_on]
            wanted = [*pending, *awaited]
            self._tree.plant(crowd, partial(pruned, wanted=wanted, relies_on=self._relies_on))
        else:
            self._steps.clear()
            plainly = [*plainly, *pending]
        visits = filter(None, map(self._scan.alone, plainly))
        self._tree.check_plainly([Member(visit, 0) for visit in visits])

    def _with_witnesses(self, pending: list[Source]) -> list[Member]:
        crowd = []
        seen = set(pending)
        # The few headers of a later round cannot repay a heavy witness.
        too_dear = self._is_heavy if self._tree.has_layers and len(pending) < _FEW else None
        while pending:
            found = []
            for visit in filter(None, map(self._scan.alone, pending)):
                steps = self._sharing.steps(visit, too_dear)
                crowd.append(Member(visit, steps[-1].readings if steps else 0))
                self._steps[crowd[-1]] = steps
                for witness in (step.relies_on for step in steps):
                    if witness and witness not in seen and witness not in self._verdicts:
                        seen.add(witness)
                        found.append(witness)
            self._recall(found)
            pending = [source for source in found if source not in self._verdicts]
        return crowd

    def _sharing_pays(self, crowd: list[Member], pending: list[Source], prices: Prices) -> bool:
        seconds = self._planner.weigher.seconds
        needed = set(pending)
        everything, plain = 0, 0.0
        for member in crowd:
            everything |= member.visit.readings
            plain += seconds(member.visit.readings) if member.visit.source in needed else 0
        witnesses = len(crowd) - len(pending)
        shared = seconds(everything) * (1 + prices.saving) + prices.witness * witnesses
        return plain > shared + prices.layer or self._tree.has_layers

    def _relies_on(self, member: Member, node: Node) -> tuple[Source, ...]:
        steps = self._sharing.preloaded(self._steps[member], node.readings)
        return tuple(step.relies_on for step in steps if step.relies_on)

    def _checked(self, stage: Stage, answers: Sequence[tuple[Member, Answer]]) -> None:
        node = stage.node
        for member, answer in answers:
            source, outcome = member.visit.source, answer.outcome
            readings = member.visit.readings | self._scan.prelude
            new = without(readings, node.readings)
            foreseen = self._scan.foresaw(answer, new, readings, member.visit.missing)
            if not foreseen and not outcome.lost:
                _log.debug("the scanner was wrong about %s", source.name)
            verdict = _Verdict(outcome, keep=foreseen)
            if stage.layers and not outcome.lost:
                steps = self._sharing.preloaded(self._steps[member], node.readings)
                uncovered = without(readings, steps[-1].readings if steps else 0)
                doubtful = not foreseen or self._may_be_false(outcome, uncovered)
                verdict = _Verdict(outcome, self._relies_on(member, node), doubtful, foreseen)
            self._enter(source, verdict)
        self._store([member.visit.source for member, _ in answers], final=False)

    def _may_be_false(self, outcome: Outcome, uncovered: int) -> bool:
        """Whether an error lies wholly in the part of the header that was reordered."""
        if not outcome.errors:
            return False
        files = {self._scan.scanner.readings[index].source.name for index in members(uncovered)}
        return any(
            _CAUSED_BY_LAYERS.search(error.message)
            or error.position.path == MAIN_FILE
            or files.isdisjoint([error.position.path, *(n.position.path for n in error.notes)])
            for error in outcome.errors
        )

    def _enter(self, source: Source, verdict: _Verdict) -> None:
        self._verdicts[source] = verdict
        if not verdict.outcome.compiles:
            self._failed.add(source)

    def _ask_failed_witnesses(self) -> None:
        relied_on = {w for verdict in self._verdicts.values() for w in verdict.relies_on}
        failed = (relied_on & self._failed & self._verdicts.keys()) - self._parses.keys()
        asked = [w for w in failed if may_have_parsed(self._verdicts[w].outcome)]
        scan = self._scan
        units = [(marked(scan.unit_for(w, _NO_HARVEST)), scan.sources, ()) for w in asked]
        answers = compile_units(units, self._workers, lambda *_: None)
        self._parses |= {w: has_parsed(a.outcome) for w, a in zip(asked, answers, strict=True)}

    def _is_refuted(self, witness: Source) -> bool:
        return witness in self._failed and not self._parses.get(witness)

    def _withdraw(self) -> tuple[list[Source], list[Source]]:
        """Takes back the verdicts that do not hold: those to share again, and those not to."""
        pending, plainly = [], []
        for source, verdict in self._verdicts.items():
            if any(self._is_refuted(w) or w not in self._verdicts for w in verdict.relies_on):
                pending.append(source)
            elif verdict.doubtful:
                plainly.append(source)
        for source in (*pending, *plainly):
            del self._verdicts[source]
        return pending, plainly

    def _recall(self, sources: Sequence[Source]) -> None:
        """Takes over the cache's results. An interrupted run's may still await their witnesses."""
        for harvest in {self._harvest, _NO_HARVEST}:
            wanted = {self._scan.digest(s): s for s in sources if self._harvest_of(s) == harvest}
            for content, result in self._results.recall(wanted, harvest).items():
                source = wanted[content]
                relies_on = self._witnesses_named(source, result.unless)
                if relies_on is not None:
                    self._enter(source, _Verdict(result.outcome, relies_on))
                    self._provisional.update([source] if relies_on else [])
        awaited = {w for s in sources if s in self._verdicts for w in self._verdicts[s].relies_on}
        if unknown := [w for w in awaited - self._asked if w not in self._verdicts]:
            self._recall(unknown)

    def _witnesses_named(
        self, source: Source, digests: tuple[bytes, ...]
    ) -> tuple[Source, ...] | None:
        visit = self._scan.alone(source)
        steps = self._sharing.steps(visit) if digests and visit else []
        known = {self._scan.digest(s.relies_on): s.relies_on for s in steps if s.relies_on}
        return tuple(known[each] for each in digests) if known.keys() >= set(digests) else None

    def _store(self, sources: Iterable[Source], *, final: bool) -> None:
        batches: dict[frozenset[Harvest], dict[bytes, Result]] = {}
        for source in sources:
            verdict = self._verdicts[source]
            if verdict.keep and not verdict.doubtful and not verdict.outcome.lost:
                unless = () if final else tuple(map(self._scan.digest, verdict.relies_on))
                batch = batches.setdefault(self._harvest_of(source), {})
                batch[self._scan.digest(source)] = Result(verdict.outcome, unless)
                if unless:
                    self._provisional.add(source)
        for harvest, batch in batches.items():
            self._results.store(batch, harvest)

    def _is_heavy(self, source: Source) -> bool:
        visit = self._scan.alone(source)
        return not visit or self._planner.weigher.seconds(visit.readings) > _HEAVY_SECONDS

    def _is_extra(self, source: Source) -> bool:
        return source not in self._asked and source not in self._verdicts

    def _harvest_of(self, source: Source) -> frozenset[Harvest]:
        return self._harvest if source in self._asked else _NO_HARVEST

    def _unit_for(self, member: Member) -> Unit:
        return self._scan.unit_for(member.visit.source, self._harvest_of(member.visit.source))

    def _run(
        self, batch: Sequence[Member], stage: Stage | None, discard: tuple[str, ...]
    ) -> JobResult:
        units = tuple(map(self._unit_for, batch))
        layers, held = (stage.layers, stage.node.readings) if stage else ((), 0)
        read = reduce(or_, (member.visit.readings for member in batch), held)
        # Looking for warnings takes a twentieth of the time.
        quiet = ("-w",) if self._prices and not self._scan.may_fail_on_warnings(read) else ()
        job = self._workers.job(self._scan.sources, units, layers, quiet)
        live = bool(self._prices and self._prices.live)
        if layers and not live and len(units) >= _FEWEST_TO_WARM_UP:
            code = warm_up(lambda name: self._scan.has_standard(name, held))
            job = replace(job, request=replace(job.request, warm_up=code))
        return self._workers.run(replace(job, live=live, discard=discard))
