"""Builds the planned layers and checks headers on them."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from headerlint.engine.plan.costs import Prices
from headerlint.engine.plan.faults import faults_of
from headerlint.engine.plan.layering import Layering, Stage
from headerlint.engine.plan.planner import Branch, Member, Planner
from headerlint.engine.plan.reparenting import Grafting
from headerlint.engine.run.jobs import DISK_FULL, JobResult
from headerlint.engine.run.pool import Stock
from headerlint.engine.run.queue import Agenda
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.sources import Source
from headerlint.errors import HeaderlintError
from headerlint.frontend.protocol import Answer, Unit
from headerlint.model.bits import members, without

_SECONDS_PER_SAVED_JOB = 12
_SECONDS_PER_LIVE_JOB = 2
# Without a layer there is no loading to share, so small jobs balance better.
_SECONDS_PER_PLAIN_JOB = 0.3
_MOST_PLANS = 3
_SAVED_BYTES = 1200 << 20
_LIVE_BYTES = 2000 << 20
_LONGEST_DETOUR_SECONDS = 900


class Tree:
    def __init__(
        self,
        scan: Scan,
        planner: Planner,
        prices: Prices,
        agenda: Agenda,
        unit_for: Callable[[Member], Unit],
        run: Callable[[Sequence[Member], Stage | None, tuple[str, ...]], JobResult],
        checked: Callable[[Stage, Sequence[tuple[Member, Answer]]], None],
    ) -> None:
        self._scan = scan
        self._planner = planner
        self._faults = planner.faults
        self._seconds = planner.weigher.seconds
        self._layering = Layering(scan, prices, self._seconds, unit_for)
        self._grafting = Grafting(scan, planner, prices)
        self._prices = prices
        self._agenda = agenda
        self._run = run
        self._checked = checked
        self._ground = Stage(planner.root)
        # Held while the scanner or the planner is in use.
        self._planning = threading.RLock()
        self._stock = Stock(_LIVE_BYTES if prices.live else _SAVED_BYTES)
        self._totals: dict[Stage, float] = {}
        self._misfits: Counter[Member] = Counter()

    @property
    def has_layers(self) -> bool:
        return bool(self._stock.stages)

    def plant(self, crowd: Sequence[Member], prune: Callable[[Branch], Branch]) -> None:
        """Queues the members, each on the fullest layer that exists and suits it.

        `prune` is applied if one plan holds them all.
        """
        stages = sorted(self._stock.stages, key=lambda stage: -self._seconds(stage.node.readings))
        crowds: dict[Stage, list[Member]] = {}
        for member in crowd:
            suiting = (stage for stage in stages if self._planner.fits(member, stage.node))
            crowds.setdefault(next(suiting, self._ground), []).append(member)
        # Those with nothing to preload need no plan, so they can run while it is made.
        loners = [member for member in crowds.get(self._ground, ()) if not member.safe]
        self.check_plainly(loners)
        for stage, each in crowds.items():
            planned = [member for member in each if member.safe or stage.layers]
            place = partial(self._place, stage, planned, prune if len(crowds) == 1 else None)
            self._add(place, stage, -1, 0)

    def check_plainly(self, crowd: Sequence[Member]) -> None:
        self._add_checks(self._ground, crowd)

    def clear(self) -> None:
        for stage in self._stock.stages:
            self._stock.drop(stage)
        if names := self._discards():
            self._run((), None, names)

    def _place(
        self, stage: Stage, crowd: Sequence[Member], prune: Callable[[Branch], Branch] | None = None
    ) -> None:
        with self._planning:
            plan = self._planner.plan(stage.node, crowd)
            if self._prices.live:
                plan = self._grafting.improved(plan)
            plan = prune(plan) if prune else plan
            self._go_on(stage, *self._layering.arrange(plan, stage, self._ground))

    def _go_on(self, stage: Stage, staying: Sequence[Member], children: Sequence[Stage]) -> None:
        # Going deep takes the last first, and the longest branch should not be left to the end.
        for child in sorted(children, key=self._total_cost):
            self._add_build(child, may_retry=True)
        misfits = {m: None for m in staying if not self._planner.fits(m, stage.node)}
        self._add_checks(stage, [member for member in staying if member not in misfits])
        if misfits and stage.base:
            # A new plan may repeat the mistake, so in the end they take a layer that exists.
            self._misfits.update(misfits.keys())
            again = [member for member in misfits if self._misfits[member] < _MOST_PLANS]
            self._place(stage.base, again)
            self._go_on(stage.base, [m for m in misfits if self._misfits[m] >= _MOST_PLANS], ())

    def _add_build(self, stage: Stage, *, may_retry: bool) -> None:
        # Light saved layers come first. Their headers are the witnesses of those on heavier ones.
        rank = self._seconds(stage.base.node.readings if stage.base else 0)
        self._add(partial(self._build, stage, may_retry), stage, rank, self._total_cost(stage))

    def _add_checks(self, stage: Stage, crowd: Sequence[Member]) -> None:
        rank = self._seconds(stage.node.readings) + self._prices.layer
        on_layer = _SECONDS_PER_LIVE_JOB if self._prices.live else _SECONDS_PER_SAVED_JOB
        longest = on_layer if stage.layers else _SECONDS_PER_PLAIN_JOB
        batches: list[tuple[list[Member], float]] = []
        batch: list[Member] = []
        seconds = 0.0
        for member in crowd:
            if member.visit.missing and not self._prices.live:
                # The parse that is shared by a batch cannot go on behind a fatal error.
                batches.append(([member], self._cost(stage, member)))
                continue
            batch.append(member)
            seconds += self._cost(stage, member)
            if seconds > longest:
                batches.append((batch, seconds))
                batch, seconds = [], 0.0
        for each, cost in [*batches, (batch, seconds)]:
            if each:
                self._add(partial(self._check, stage, each, cost), stage, rank, cost)

    def _check(self, stage: Stage, batch: Sequence[Member], seconds: float) -> None:
        answers = self._run(batch, stage, self._discards()).answers
        self._checked(stage, list(zip(batch, answers, strict=True)))
        self._agenda.credit(seconds)

    def _build(self, stage: Stage, may_retry: bool) -> None:
        assert stage.base
        result = self._run((), stage, self._discards())
        answer = result.layer
        with self._planning:
            if result.layer_bytes and answer and self._is_sound(stage, answer):
                stage.faults = faults_of(answer.outcome.errors)
                self._stock.add(stage, result.layer_bytes)
                self._agenda.credit(self._build_cost(stage))
                if stage.owner:
                    self._checked(stage.base, [(stage.owner, answer)])
                self._go_on(stage, stage.staying, stage.children)
            elif answer and answer.outcome.lost == DISK_FULL:
                self._do_without(stage.base, stage.everyone())
            # A worker that was lost on a cluster may have left the layer behind, with no answer.
            elif may_retry and (answer is None or answer.outcome.lost):
                self._run((), None, (stage.layers[-1].name,))
                self._add_build(stage, may_retry=False)
            else:
                self._stock.drop(stage)
                self._planner.banned.update(self._culprits(stage, answer))
                self._place(stage.base, stage.everyone())

    def _is_sound(self, stage: Stage, answer: Answer) -> bool:
        outcome, readings = answer.outcome, stage.node.readings
        new = without(readings, stage.base.node.readings if stage.base else 0)
        if not self._scan.foresaw(answer, new, readings, self._scan.missing_in(readings)):
            return False
        self._faults.study(outcome)
        # An error in the layer's own text means that a declaration was left open.
        return outcome.compiles or (not outcome.later_errors and self._faults.may_hold(outcome))

    def _discards(self) -> tuple[str, ...]:
        # A saved layer may lie on any machine of a cluster, so each job is told of them all.
        return self._stock.dropped(forget=self._prices.live)

    def _culprits(self, stage: Stage, answer: Answer | None) -> list[Source]:
        """The include through which the first error came; all of them if that is unknown."""
        readings = self._scan.scanner.readings
        errors = answer.outcome.errors if answer else ()
        for error in [each for each in errors if not self._faults.are_known([each])][:1]:
            for path in (error.position.path, *(note.position.path for note in error.notes)):
                for item in stage.items:
                    sources = (readings[index].source for index in members(item.readings))
                    if any(source.name == path and not source.system for source in sources):
                        return [item.source]
        return [item.source for item in stage.items]

    def _do_without(self, stage: Stage, crowd: Sequence[Member]) -> None:
        if sum(self._cost(stage, member) for member in crowd) > _LONGEST_DETOUR_SECONDS:
            raise HeaderlintError(
                "the disk that holds the scratch folder is nearly full",
                "Free 2 GB there, or name another folder in TMPDIR.",
            )
        fitting = {member: None for member in crowd if self._planner.fits(member, stage.node)}
        self.check_plainly([member for member in crowd if member not in fitting])
        self._add_checks(stage, list(fitting))

    def _cost(self, stage: Stage, member: Member) -> float:
        rest = without(member.visit.readings, stage.node.readings)
        return self._prices.header + self._seconds(rest)

    def _build_cost(self, stage: Stage) -> float:
        new = without(stage.node.readings, stage.base.node.readings if stage.base else 0)
        return self._prices.layer + self._seconds(new) * (1 + self._prices.saving)

    def _total_cost(self, stage: Stage) -> float:
        if stage not in self._totals:
            checks = sum(self._cost(stage, member) for member in stage.staying)
            above = sum(map(self._total_cost, stage.children))
            self._totals[stage] = self._build_cost(stage) + checks + above
        return self._totals[stage]

    def _add(self, task: Callable[[], None], stage: Stage, rank: float, seconds: float) -> None:
        def run() -> None:
            task()
            self._stock.release(stage)
            # Going deep first finishes whole branches, which frees their layers.
            self._agenda.last_first = self._prices.live or self._stock.overfull

        self._stock.claim(stage)
        self._agenda.add(run, rank, seconds)
