"""Gets the outcomes of scanned headers, sharing what may be shared.

Whether a witness compiles is not known in advance. So each round takes it on trust, and the next
round does again whatever relied on a witness that failed.
"""

import logging
import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from operator import or_

from headerlint.engine.cache.results import Result, Results
from headerlint.engine.plan.costs import CostModel, Prices
from headerlint.engine.plan.errors import fault_of, files_of, has_parsed
from headerlint.engine.plan.faults import Faults
from headerlint.engine.plan.layering import BuildStage
from headerlint.engine.plan.planner import Candidate, Planner, PlanNode
from headerlint.engine.plan.sharing import Preload, Sharing
from headerlint.engine.plan.witnesses import pruned
from headerlint.engine.run.cross_check import CrossCheck
from headerlint.engine.run.jobs import JobResult
from headerlint.engine.run.probes import EarlyCompiles, compile_marked
from headerlint.engine.run.queue import OnProgress, TaskQueue
from headerlint.engine.run.tree import Tree
from headerlint.engine.run.verdicts import ToDo, Verdict, VerdictTable
from headerlint.engine.run.warm_up import warm_up
from headerlint.engine.run.workers import Workers
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.engine.scan.sources import Source
from headerlint.frontend.diagnostics import Kind
from headerlint.frontend.protocol import Unit, UnitAnswer
from headerlint.model.bits import members, without
from headerlint.model.facts import MAIN_FILE, Diagnostic, Extract, Outcome

_log = logging.getLogger(__name__)
_FEWEST_TO_WARM_UP = 4
_FEW = 200
_HEAVY_SECONDS = 1
_START_SECONDS = 0.02
_NO_EXTRACT: frozenset[Extract] = frozenset()


class Rounds:
    def __init__(
        self,
        scan: Scan,
        workers: Workers,
        results: Results,
        extract: frozenset[Extract],
        prices: Prices | None,
        report: OnProgress,
        *,
        quick: bool = False,
    ) -> None:
        """Prepares the rounds of one scan.

        With no `prices`, nothing is shared. Layers are kept from call to call, until `close`.
        """
        self._scan = scan
        self._workers = workers
        self._results = results
        self._extract = extract
        self._prices = prices
        self._quick = quick
        self._asked: set[Source] = set()
        self._provisional: set[Source] = set()
        self._steps: dict[Candidate, list[Preload]] = {}
        self._stages: dict[Source, BuildStage] = {}
        """The layer that each header was last checked on."""
        prices = prices or Prices()
        costs = self._costs = CostModel(scan.scanner.readings, prices)
        self._seconds = costs.seconds
        self._faults = Faults(scan, workers, prices, costs.seconds)
        self._verdicts = VerdictTable(scan, self._faults)
        self._sharing = Sharing(
            scan, self._faults, self._verdicts.reject_if_refuted, self._is_extra, quick=quick
        )
        self._planner = Planner(scan, prices, costs, self._faults, self._verdicts.is_unfit)
        self._tasks = TaskQueue(report)
        self._tree = Tree(
            scan, self._planner, self._tasks, self._unit_for, self._run, self._checked
        )

    @property
    def has_layers(self) -> bool:
        """Whether any layer was built."""
        return self._tree.has_built

    def trust(self, outcomes: Mapping[Source, Outcome]) -> None:
        """Takes headers that are said to compile as witnesses, with no compile of their own."""
        for source, outcome in outcomes.items():
            if outcome.compiles and source not in self._verdicts:
                self._verdicts[source] = Verdict(outcome, keep=False)

    def outcomes(
        self, headers: Collection[Source], started: EarlyCompiles, edited: Iterable[Source] = ()
    ) -> dict[Source, Outcome]:
        """Compiles headers whose scan succeeded, in rounds until every verdict holds.

        Main files may be among them. Those get no extracts and no cross-check.
        """
        asked = {source for source in headers if source.text is None}
        # A verdict from an earlier call was taken on trust, or is a witness's, with no extracts.
        self._verdicts.forget(asked - self._asked)
        self._asked |= asked
        settled = self._verdicts.conditional()
        self._recall(list(headers))
        for visit in self._unjudged(source for source in headers if source.path in started):
            [answer] = started[visit.source.path].result().answers
            self._checked(BuildStage(self._planner.root), [(Candidate(visit, 0), answer)])
        self._faults.expect(pending := self._unjudged(headers))
        plainly = dict.fromkeys(self._affordable(pending, self._unjudged(edited)))
        to_do = ToDo([source for source in headers if source not in plainly], list(plainly))
        if not self._settle(to_do, self._allowance(pending)):
            self._give_up_sharing(headers, settled)
        if not self._quick:
            self.cross_check()
        self._verdicts.put_in_order()
        self._store([s for s in self._provisional if s in self._verdicts], final=True)
        return {source: self._verdicts[source].outcome for source in headers}

    def cross_check(self, trusted: Collection[Source] = ()) -> dict[Source, Outcome]:
        """Compiles from scratch the headers that passed with others' help and may fail alone.

        Those are the ones on layers, and the `trusted` ones of a quick run.
        """
        sound, unproven = [], []
        shown: dict[Visit, BuildStage | None] = {}
        for source, verdict in self._verdicts.passing():
            if source.text is None and (visit := self._scan.alone(source)):
                sound.append(visit)
                stage, is_asked = self._stages.get(source), source in self._asked
                if source in trusted or (is_asked and (stage or verdict.relies_on)):
                    unproven.append(visit)
                if stage or (is_asked and not verdict.relies_on):
                    shown[visit] = stage
        if not unproven or not (prices := self._prices):
            return {}
        # The trials need the memory that the layers hold.
        self._tree.clear()
        budget = prices.trials + prices.trial_share * self._tasks.seconds_done
        check = CrossCheck(self._scan, self._workers, self._tasks, self._costs, unproven, sound)
        suspects = [each.source for each in check.suspects(shown, 0 if self._quick else budget)]
        self._asked.update(suspects)
        self._settle(ToDo(plainly=suspects))
        return {source: self._verdicts[source].outcome for source in suspects}

    def close(self) -> None:
        self._tree.clear()

    def _affordable(self, pending: list[Visit], edited: list[Visit]) -> Iterator[Source]:
        """The headers to compile from scratch, as a net under the sharing."""
        budget = self._prices.from_scratch if self._prices else 0
        costs = {visit: self._seconds(visit.readings) + _START_SECONDS for visit in pending}
        for visit in pending if sum(costs.values()) <= budget else edited:
            if costs[visit] <= budget:
                budget -= costs[visit]
                yield visit.source

    def _allowance(self, pending: Iterable[Visit]) -> float:
        """The seconds to lose on layers that fail, before the headers are compiled from scratch."""
        prices = self._prices or Prices()
        plain = sum(self._seconds(visit.readings) for visit in pending)
        return prices.failures + prices.failure_share * plain

    def _give_up_sharing(self, headers: Iterable[Source], settled: set[Source]) -> None:
        """Compiles from scratch each header that has no verdict, or one that awaits another."""
        _log.debug("too many layers have failed, so sharing is given up")
        self._verdicts.forget(self._verdicts.conditional() - settled)
        unjudged = [source for source in headers if source not in self._verdicts]
        to_do = self._verdicts.withdraw()
        self._settle(ToDo(to_do.shared, [*unjudged, *to_do.plainly]))

    def _settle(self, to_do: ToDo, allowance: float = math.inf) -> bool:
        """Works until every verdict holds; False if failing layers used up the allowance first."""
        self._tree.allowance = allowance
        while to_do.shared or to_do.plainly:
            self._queue([s for s in to_do.shared if s not in self._verdicts], to_do.plainly)
            self._workers.drain(self._tasks, None if self._steps else len(self._tasks))
            if self._tree.allowance < 0:
                return False
            self._examine_failed_witnesses()
            to_do = self._verdicts.withdraw()
            _log.debug("to do next: %d shared, %d plainly", len(to_do.shared), len(to_do.plainly))
        return True

    def _queue(self, pending: list[Source], plainly: list[Source]) -> None:
        self._steps.clear()
        waiting = self._with_witnesses(pending, plainly) if self._prices else []
        if self._verdicts.reconsider_rejections():
            self._steps.clear()
            waiting = self._with_witnesses(pending, plainly)
        if self._prices and self._sharing_pays(waiting, pending, self._prices):
            wanted = [*pending, *self._verdicts.witnesses()]
            self._tree.schedule(waiting, partial(pruned, wanted=wanted, relies_on=self._relies_on))
        else:
            self._steps.clear()
            plainly = [*plainly, *pending]
        visits = filter(None, map(self._scan.alone, plainly))
        _log.debug("%d headers are compiled from scratch", len(plainly))
        self._tree.check_plainly([Candidate(visit, 0) for visit in visits])

    def _with_witnesses(self, pending: list[Source], plainly: list[Source]) -> list[Candidate]:
        waiting = []
        seen = {*pending, *plainly}
        # Retry rounds have few headers, so a costly witness would take longer than it saves.
        too_costly = self._is_heavy if self._tree.has_layers and len(pending) < _FEW else None
        while pending:
            found = []
            for visit in filter(None, map(self._scan.alone, pending)):
                steps = self._sharing.steps(visit, too_costly)
                waiting.append(Candidate(visit, steps[-1].readings if steps else 0))
                self._steps[waiting[-1]] = steps
                for witness in (step.relies_on for step in steps):
                    if witness and witness not in seen and witness not in self._verdicts:
                        seen.add(witness)
                        found.append(witness)
            self._recall(found)
            pending = [source for source in found if source not in self._verdicts]
        return waiting

    def _sharing_pays(
        self, waiting: list[Candidate], pending: list[Source], prices: Prices
    ) -> bool:
        seconds = self._seconds
        needed = set(pending)
        everything, plain = 0, 0.0
        for member in waiting:
            everything |= member.visit.readings
            plain += seconds(member.visit.readings) if member.visit.source in needed else 0
        witnesses = len(waiting) - len(pending)
        parses = 1 + prices.saving + prices.first_trials
        shared = seconds(everything) * parses + prices.witness * witnesses
        return plain > shared + prices.layer or self._tree.has_layers

    def _relies_on(self, member: Candidate, node: PlanNode) -> tuple[Source, ...]:
        steps = self._sharing.preloaded(self._steps[member], node.readings)
        return tuple(step.relies_on for step in steps if step.relies_on)

    def _checked(self, stage: BuildStage, answers: Sequence[tuple[Candidate, UnitAnswer]]) -> None:
        node = stage.node
        for member, answer in answers:
            source, outcome = member.visit.source, answer.outcome
            readings = member.visit.readings | self._scan.prelude
            new = without(readings, node.readings)
            foreseen = self._scan.predicted(answer, new, readings, member.visit.missing)
            if not foreseen and not outcome.lost:
                _log.debug("the scanner was wrong about %r", source.name)
            if stage.layers and not outcome.lost:
                self._verdicts[source] = self._on_layer(member, stage, outcome, foreseen)
                self._stages[source] = stage
            else:
                self._stages.pop(source, None)
                self._verdicts[source] = Verdict(outcome, keep=foreseen)
        self._store([member.visit.source for member, _ in answers], final=False)

    def _on_layer(
        self, member: Candidate, stage: BuildStage, outcome: Outcome, foreseen: bool
    ) -> Verdict:
        doubtful = not foreseen or any(
            Kind.CAUSED_BY_LAYERS.matches(error) or error.position.path == MAIN_FILE
            for error in outcome.errors
        )
        suspect = self._reordered(member, stage, outcome.errors) if outcome.errors else ()
        if len(outcome.missing) > 1:
            order = {(each.path, each.written): n for n, each in enumerate(member.visit.missing)}
            missing = sorted(outcome.missing, key=lambda m: order.get((m.path, m.written), 0))
            outcome = replace(outcome, missing=tuple(missing))
        return Verdict(outcome, self._relies_on(member, stage.node), doubtful, foreseen, suspect)

    def _reordered(
        self, member: Candidate, stage: BuildStage, errors: Iterable[Diagnostic]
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

    def _examine_failed_witnesses(self) -> None:
        asked = self._verdicts.witnesses_to_examine()
        outcomes = compile_marked(self._scan, self._workers, asked)
        self._verdicts.parses.update(zip(asked, map(has_parsed, outcomes), strict=True))

    def _unjudged(self, sources: Iterable[Source]) -> list[Visit]:
        return [v for s in sources if s not in self._verdicts and (v := self._scan.alone(s))]

    def _recall(self, sources: Sequence[Source]) -> None:
        """Loads cached results. Those of an interrupted run may still await their witnesses."""
        for extract in {self._extract, _NO_EXTRACT}:
            wanted = {self._scan.digest(s): s for s in sources if self._extract_of(s) == extract}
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
                batch = batches.setdefault(self._extract_of(source), {})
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

    def _extract_of(self, source: Source) -> frozenset[Extract]:
        return self._extract if source in self._asked else _NO_EXTRACT

    def _unit_for(self, member: Candidate) -> Unit:
        return self._scan.unit_for(member.visit.source, self._extract_of(member.visit.source))

    def _run(
        self, batch: Sequence[Candidate], stage: BuildStage | None, discard: tuple[str, ...]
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
