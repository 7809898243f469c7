"""Builds the planned layers, checks headers on them, and drops layers to make room."""

import logging
import math
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from headerlint.engine.plan.errors import faults_of, files_of
from headerlint.engine.plan.layering import BuildStage, Layering
from headerlint.engine.plan.planner import Candidate, Planner, Subtree
from headerlint.engine.plan.reparenting import Reparenting
from headerlint.engine.run.jobs import DISK_FULL, JobResult
from headerlint.engine.run.queue import TaskQueue
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.sources import Source
from headerlint.errors import HeaderlintError
from headerlint.frontend.protocol import Unit, UnitAnswer
from headerlint.model.bits import members, without

_MOST_KEPT = 100
_log = logging.getLogger(__name__)
_SECONDS_PER_SAVED_JOB = 12
_SECONDS_PER_LIVE_JOB = 2
# Without a layer there is no loading to share, so small jobs balance better.
_SECONDS_PER_PLAIN_JOB = 0.3
_MOST_PLANS = 3
_SAVED_BYTES = 1200 << 20
_LIVE_BYTES = 2000 << 20
_MOST_UNSHARED_SECONDS = 900


class LayerPool:
    """Finished layers are kept while there is room, since a later round may use them."""

    def __init__(self, room: int) -> None:
        self._room = room
        self._lock = threading.Lock()
        self._bytes: dict[BuildStage, int] = {}
        self._users: Counter[BuildStage] = Counter()
        self._served: Counter[BuildStage] = Counter()
        self._dropped: list[str] = []

    @property
    def stages(self) -> list[BuildStage]:
        with self._lock:
            return list(self._bytes)

    @property
    def overfull(self) -> bool:
        with self._lock:
            return sum(self._bytes.values()) > self._room

    def add(self, stage: BuildStage, size: int) -> None:
        with self._lock:
            self._bytes[stage] = max(size, self._room // _MOST_KEPT)

    def drop(self, stage: BuildStage) -> None:
        with self._lock:
            self._bytes.pop(stage, None)
            self._dropped.append(stage.layers[-1].name)

    def dropped(self, *, forget: bool) -> tuple[str, ...]:
        with self._lock:
            names = tuple(self._dropped)
            if forget:
                self._dropped.clear()
            return names

    def claim(self, stage: BuildStage) -> None:
        """Keeps a layer, and those below it, from being dropped until one task releases it."""
        with self._lock:
            self._users.update(stage.chain())
            self._served.update(stage.chain())

    def release(self, stage: BuildStage) -> None:
        with self._lock:
            self._users.subtract(stage.chain())
            excess = sum(self._bytes.values()) - self._room
            idle = [each for each in self._bytes if not self._users[each]] if excess > 0 else []
            # A layer has served more tasks than any on top of it, so those go first.
            for each in sorted(idle, key=lambda each: (self._served[each], -len(each.layers))):
                if excess > 0:
                    excess -= self._bytes.pop(each)
                    self._dropped.append(each.layers[-1].name)


class Tree:
    def __init__(
        self,
        scan: Scan,
        planner: Planner,
        tasks: TaskQueue,
        unit_for: Callable[[Candidate], Unit],
        run: Callable[[Sequence[Candidate], BuildStage | None, tuple[str, ...]], JobResult],
        checked: Callable[[BuildStage, Sequence[tuple[Candidate, UnitAnswer]]], None],
    ) -> None:
        self._scan = scan
        self._planner = planner
        self._faults = planner.faults
        self._seconds = planner.costs.seconds
        self._prices = prices = planner.prices
        self._layering = Layering(scan, prices, self._seconds, unit_for)
        self._reparenting = Reparenting(scan, planner)
        self._tasks = tasks
        self._run = run
        self._checked = checked
        self._ground = BuildStage(planner.root)
        # Held while the scanner or the planner is in use.
        self._planning = threading.RLock()
        self._pool = LayerPool(_LIVE_BYTES if prices.live else _SAVED_BYTES)
        self._totals: dict[BuildStage, float] = {}
        self._misfits: Counter[Candidate] = Counter()
        self.has_built = False
        self.allowance = math.inf
        """The seconds that failing layers may still waste. Below zero, all tasks are dropped."""

    @property
    def has_layers(self) -> bool:
        return bool(self._pool.stages)

    def schedule(self, waiting: Sequence[Candidate], prune: Callable[[Subtree], Subtree]) -> None:
        """Queues the members, each on the fullest layer that exists and suits it.

        `prune` is applied if one plan holds them all.
        """
        stages = sorted(self._pool.stages, key=lambda stage: -self._seconds(stage.node.readings))
        by_stage: dict[BuildStage, list[Candidate]] = {}
        for member in waiting:
            suiting = (stage for stage in stages if self._planner.fits(member, stage.node))
            by_stage.setdefault(next(suiting, self._ground), []).append(member)
        # Those with nothing to preload need no plan, so they can run while it is made.
        unshared = [member for member in by_stage.get(self._ground, ()) if not member.safe]
        self.check_plainly(unshared)
        for stage, each in by_stage.items():
            planned = [member for member in each if member.safe or stage.layers]
            place = partial(self._place, stage, planned, prune if len(by_stage) == 1 else None)
            self._add(place, stage, -1, 0)

    def check_plainly(self, waiting: Sequence[Candidate]) -> None:
        self._add_checks(self._ground, waiting)

    def clear(self) -> None:
        for stage in self._pool.stages:
            self._pool.drop(stage)
        if names := self._discards():
            self._run((), None, names)

    def _place(
        self,
        stage: BuildStage,
        waiting: Sequence[Candidate],
        prune: Callable[[Subtree], Subtree] | None = None,
    ) -> None:
        with self._planning:
            plan = self._planner.plan(stage.node, waiting)
            if self._prices.live:
                plan = self._reparenting.improved(plan)
            plan = prune(plan) if prune else plan
            self._go_on(stage, *self._layering.arrange(plan, stage, self._ground))

    def _go_on(
        self, stage: BuildStage, staying: Sequence[Candidate], children: Sequence[BuildStage]
    ) -> None:
        # Depth-first order takes the last task first, and the longest branch should start early.
        for child in sorted(children, key=self._total_cost):
            self._add_build(child, may_retry=True)
        misfits = {m: None for m in staying if not self._planner.fits(m, stage.node)}
        self._add_checks(stage, [member for member in staying if member not in misfits])
        if misfits and stage.base:
            _log.debug("%d headers do not fit %s", len(misfits), stage)
            # A new plan may repeat the mistake, so in the end they take a layer that exists.
            self._misfits.update(misfits.keys())
            again = [member for member in misfits if self._misfits[member] < _MOST_PLANS]
            self._place(stage.base, again)
            self._go_on(stage.base, [m for m in misfits if self._misfits[m] >= _MOST_PLANS], ())

    def _add_build(self, stage: BuildStage, *, may_retry: bool) -> None:
        _log.debug("plan: %s", stage)
        # Light saved layers come first. Their headers are the witnesses of those on heavier ones.
        rank = self._seconds(stage.base.node.readings if stage.base else 0)
        self._add(partial(self._build, stage, may_retry), stage, rank, self._total_cost(stage))

    def _add_checks(self, stage: BuildStage, waiting: Sequence[Candidate]) -> None:
        rank = self._seconds(stage.node.readings) + self._prices.layer
        on_layer = _SECONDS_PER_LIVE_JOB if self._prices.live else _SECONDS_PER_SAVED_JOB
        longest = on_layer if stage.layers else _SECONDS_PER_PLAIN_JOB
        batches: list[tuple[list[Candidate], float]] = []
        batch: list[Candidate] = []
        seconds = 0.0
        for member in waiting:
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

    def _check(self, stage: BuildStage, batch: Sequence[Candidate], seconds: float) -> None:
        answers = self._run(batch, stage, self._discards()).answers
        self._checked(stage, list(zip(batch, answers, strict=True)))
        self._tasks.credit(seconds)

    def _build(self, stage: BuildStage, may_retry: bool) -> None:
        assert stage.base
        result = self._run((), stage, self._discards())
        answer = result.layer
        with self._planning:
            if result.layer_bytes and answer and self._is_sound(stage, answer):
                stage.faults = faults_of(answer.outcome.errors)
                self._pool.add(stage, result.layer_bytes)
                self.has_built = True
                self._tasks.credit(self._build_cost(stage))
                if stage.owner:
                    self._checked(stage.base, [(stage.owner, answer)])
                self._go_on(stage, stage.staying, stage.children)
            elif answer and answer.outcome.lost == DISK_FULL:
                _log.debug("the disk has no room for %s", stage)
                self._do_without(stage.base, stage.everyone())
            # A worker that was lost on a cluster may have left the layer behind, with no answer.
            elif may_retry and (answer is None or answer.outcome.lost):
                _log.debug("building once more: %s", stage)
                self._run((), None, (stage.layers[-1].name,))
                self._add_build(stage, may_retry=False)
            else:
                self._pool.drop(stage)
                _log.debug("failed, so its headers are planned anew: %s", stage)
                self._planner.banned.update(self._culprits(stage, answer))
                waiting = stage.everyone()
                self.allowance -= self._build_cost(stage) + self._prices.planning * len(waiting)
                self._place(stage.base, waiting)

    def _is_sound(self, stage: BuildStage, answer: UnitAnswer) -> bool:
        outcome, readings = answer.outcome, stage.node.readings
        if not self._scan.predicted(answer, stage.added, readings, self._scan.missing_in(readings)):
            return False
        self._faults.study(outcome)
        # An error in the layer's own text means that a declaration was left open.
        return outcome.compiles or (not outcome.later_errors and self._faults.may_hold(outcome))

    def _discards(self) -> tuple[str, ...]:
        # A saved layer may lie on any machine of a cluster, so each job is told of them all.
        return self._pool.dropped(forget=self._prices.live)

    def _culprits(self, stage: BuildStage, answer: UnitAnswer | None) -> list[Source]:
        """The include through which the first error came; all of them if that is unknown."""
        readings = self._scan.scanner.readings
        errors = answer.outcome.errors if answer else ()
        for error in [each for each in errors if not self._faults.are_known([each])][:1]:
            for path in files_of(error):
                for item in stage.items:
                    sources = (readings[index].source for index in members(item.readings))
                    if any(source.name == path and not source.system for source in sources):
                        return [item.source]
        return [item.source for item in stage.items]

    def _do_without(self, stage: BuildStage, waiting: Sequence[Candidate]) -> None:
        if sum(self._cost(stage, member) for member in waiting) > _MOST_UNSHARED_SECONDS:
            raise HeaderlintError(
                "the disk that holds the scratch folder is nearly full",
                "Free 2 GB there, or name another folder in TMPDIR.",
            )
        fitting = {member: None for member in waiting if self._planner.fits(member, stage.node)}
        self.check_plainly([member for member in waiting if member not in fitting])
        self._add_checks(stage, list(fitting))

    def _cost(self, stage: BuildStage, member: Candidate) -> float:
        rest = without(member.visit.readings, stage.node.readings)
        return self._prices.header + self._seconds(rest)

    def _build_cost(self, stage: BuildStage) -> float:
        return self._prices.layer + self._seconds(stage.added) * (1 + self._prices.saving)

    def _total_cost(self, stage: BuildStage) -> float:
        if stage not in self._totals:
            checks = sum(self._cost(stage, member) for member in stage.staying)
            above = sum(map(self._total_cost, stage.children))
            self._totals[stage] = self._build_cost(stage) + checks + above
        return self._totals[stage]

    def _add(
        self, task: Callable[[], None], stage: BuildStage, rank: float, seconds: float
    ) -> None:
        def run() -> None:
            if self.allowance >= 0:
                task()
            self._pool.release(stage)
            # Depth-first order finishes whole branches, which frees their layers.
            self._tasks.last_first = self._prices.live or self._pool.overfull

        self._pool.claim(stage)
        self._tasks.add(run, rank, seconds)
