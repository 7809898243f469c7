"""Gets the outcomes of scanned headers, sharing what may be shared.

Whether a witness compiles is not known in advance. So each round takes it on trust, and the next
round does again whatever relied on a witness that failed.
"""

import logging
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import or_

from headerlint.engine.cache.results import Result, Results
from headerlint.engine.plan.costs import Prices, Weigher
from headerlint.engine.plan.faults import Faults, fault_of, files_of
from headerlint.engine.plan.layering import Stage
from headerlint.engine.plan.parsing import has_parsed, marked
from headerlint.engine.plan.planner import Member, Node, Planner
from headerlint.engine.plan.pruning import pruned
from headerlint.engine.plan.sharing import Sharing, Step
from headerlint.engine.run.early_compiles import HeadStart
from headerlint.engine.run.jobs import JobResult
from headerlint.engine.run.probes import compile_units
from headerlint.engine.run.queue import Agenda
from headerlint.engine.run.tree import Tree
from headerlint.engine.run.verdicts import ToDo, Verdict, Verdicts
from headerlint.engine.run.warm_up import warm_up
from headerlint.engine.run.workers import Workers
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.engine.scan.sources import Source
from headerlint.frontend.protocol import Answer, Unit
from headerlint.model.bits import members, without
from headerlint.model.facts import MAIN_FILE, Diagnostic, Extract, Outcome

_log = logging.getLogger(__name__)
_FEWEST_TO_WARM_UP = 4
_FEW = 200
_HEAVY_SECONDS = 1
_NO_EXTRACT: frozenset[Extract] = frozenset()
# A layer instantiates its templates sooner than a plain compile would, and nests includes deeper.
_CAUSED_BY_LAYERS = re.compile("after instantiation|nested too deeply")


class Rounds:
    def __init__(
        self,
        scan: Scan,
        workers: Workers,
        results: Results,
        extract: frozenset[Extract],
        prices: Prices | None,
        report: Callable[[float, float], None],
    ) -> None:
        """With no `prices`, nothing is shared."""
        self._scan = scan
        self._workers = workers
        self._results = results
        self._extract = extract
        self._prices = prices
        self._asked: set[Source] = set()
        self._provisional: set[Source] = set()
        self._steps: dict[Member, list[Step]] = {}
        prices = prices or Prices()
        weigher = Weigher(scan.scanner.readings, prices)
        self._seconds = weigher.seconds
        self._faults = Faults(scan, workers, prices, weigher.seconds)
        self._verdicts = Verdicts(scan, self._faults)
        self._sharing = Sharing(scan, self._faults, self._verdicts.is_refuted, self._is_extra)
        self._planner = Planner(scan, prices, weigher, self._faults, self._verdicts.is_unfit)
        self._agenda = Agenda(report)
        self._tree = Tree(
            scan,
            self._planner,
            prices,
            self._agenda,
            self._unit_for,
            self._run,
            self._checked,
        )

    def outcomes(self, headers: Collection[Source], started: HeadStart) -> dict[Source, Outcome]:
        """Each header must have been scanned with success."""
        self._asked = set(headers)
        to_do = ToDo(shared=list(headers))
        self._recall(to_do.shared)
        for visit in self._unjudged(source for source in headers if source.path in started):
            [answer] = started[visit.source.path].result().answers
            self._checked(Stage(self._planner.root), [(Member(visit, 0), answer)])
        self._faults.expect(self._unjudged(headers))
        while to_do.shared or to_do.plainly:
            self._queue([s for s in to_do.shared if s not in self._verdicts], to_do.plainly)
            self._workers.work_through(self._agenda, None if self._steps else len(self._agenda))
            self._ask_failed_witnesses()
            to_do = self._verdicts.withdraw()
            _log.debug("to do next: %d shared, %d plainly", len(to_do.shared), len(to_do.plainly))
        self._tree.clear()
        self._verdicts.put_in_order()
        self._store(
            [source for source in self._provisional if source in self._verdicts], final=True
        )
        return {source: self._verdicts[source].outcome for source in headers}

    def _queue(self, pending: list[Source], plainly: list[Source]) -> None:
        self._steps.clear()
        crowd = self._with_witnesses(pending) if self._prices else []
        if self._verdicts.study_hindrances():
            self._steps.clear()
            crowd = self._with_witnesses(pending)
        if self._prices and self._sharing_pays(crowd, pending, self._prices):
            wanted = [*pending, *self._verdicts.witnesses()]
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
        seconds = self._seconds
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
            if stage.layers and not outcome.lost:
                self._verdicts[source] = self._on_layer(member, stage, outcome, foreseen)
            else:
                self._verdicts[source] = Verdict(outcome, keep=foreseen)
        self._store([member.visit.source for member, _ in answers], final=False)

    def _on_layer(self, member: Member, stage: Stage, outcome: Outcome, foreseen: bool) -> Verdict:
        doubtful = not foreseen or any(
            _CAUSED_BY_LAYERS.search(error.message) or error.position.path == MAIN_FILE
            for error in outcome.errors
        )
        suspect = self._reordered(member, stage, outcome.errors) if outcome.errors else ()
        if len(outcome.missing) > 1:
            order = {(each.path, each.written): n for n, each in enumerate(member.visit.missing)}
            missing = sorted(outcome.missing, key=lambda m: order.get((m.path, m.written), 0))
            outcome = replace(outcome, missing=tuple(missing))
        return Verdict(outcome, self._relies_on(member, stage.node), doubtful, foreseen, suspect)

    def _reordered(
        self, member: Member, stage: Stage, errors: Iterable[Diagnostic]
    ) -> tuple[Diagnostic, ...]:
        """The layer's own errors, and those that lie wholly in the part that was reordered."""
        steps = self._sharing.preloaded(self._steps[member], stage.node.readings)
        readings = member.visit.readings | self._scan.prelude
        in_order = without(readings, steps[-1].readings if steps else 0)
        files = {self._scan.scanner.readings[index].source.name for index in members(in_order)}
        return tuple(
            error
            for error in errors
            if fault_of(error) in stage.faults or files.isdisjoint(files_of(error))
        )

    def _ask_failed_witnesses(self) -> None:
        asked = self._verdicts.witnesses_to_ask()
        scan = self._scan
        units = [(marked(scan.unit_for(w, _NO_EXTRACT)), scan.sources, ()) for w in asked]
        answers = compile_units(units, self._workers, lambda *_: None)
        for witness, answer in zip(asked, answers, strict=True):
            self._verdicts.parses[witness] = has_parsed(answer.outcome)

    def _unjudged(self, sources: Iterable[Source]) -> list[Visit]:
        return [v for s in sources if s not in self._verdicts and (v := self._scan.alone(s))]

    def _recall(self, sources: Sequence[Source]) -> None:
        """Takes over the cache's results. An interrupted run's may still await their witnesses."""
        for extract in {self._extract, _NO_EXTRACT}:
            wanted = {self._scan.digest(s): s for s in sources if self._harvest_of(s) == extract}
            for content, result in self._results.recall(wanted, extract).items():
                source = wanted[content]
                relies_on = self._witnesses_named(source, result.unless)
                if relies_on is not None:
                    self._verdicts[source] = Verdict(result.outcome, relies_on)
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
        batches: dict[frozenset[Extract], dict[bytes, Result]] = {}
        for source in sources:
            verdict = self._verdicts[source]
            if verdict.suspect and not final:
                self._provisional.add(source)
            elif verdict.keep and not verdict.doubtful and not verdict.outcome.lost:
                unless = () if final else tuple(map(self._scan.digest, verdict.relies_on))
                batch = batches.setdefault(self._harvest_of(source), {})
                batch[self._scan.digest(source)] = Result(verdict.outcome, unless)
                if unless:
                    self._provisional.add(source)
        for extract, batch in batches.items():
            self._results.store(batch, extract)

    def _is_heavy(self, source: Source) -> bool:
        visit = self._scan.alone(source)
        return not visit or self._seconds(visit.readings) > _HEAVY_SECONDS

    def _is_extra(self, source: Source) -> bool:
        return source not in self._asked and source not in self._verdicts

    def _harvest_of(self, source: Source) -> frozenset[Extract]:
        return self._extract if source in self._asked else _NO_EXTRACT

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
