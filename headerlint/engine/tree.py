"""Builds the planned layers and checks headers on them. Each level is planned when it is due, so
that planning overlaps with compiling and can use the verdicts so far."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from headerlint.engine.agenda import Agenda
from headerlint.engine.costs import Prices
from headerlint.engine.plan import Member, Node, Planner
from headerlint.engine.scan import Scan
from headerlint.engine.workshop import DISK_FULL, JobResult, Layer
from headerlint.errors import HeaderlintError
from headerlint.frontend.protocol import Answer, Unit
from headerlint.frontend.sources import Source
from headerlint.model.bits import members, without

_SECONDS_PER_JOB = 5
_DISK_BYTES = 1200 << 20
_LONGEST_DETOUR_SECONDS = 900
# A rough guess, for the progress bar alone, of how often a subtree's files get parsed.
_REPEATS = 2.5


class Tree:
    def __init__(
        self,
        scan: Scan,
        planner: Planner,
        prices: Prices,
        agenda: Agenda,
        run: Callable[[tuple[Unit, ...], tuple[Layer, ...], tuple[str, ...]], JobResult],
        unit_for: Callable[[Source], Unit],
        checked: Callable[[Node, Sequence[tuple[Member, Answer]]], None],
    ) -> None:
        self._scan = scan
        self._planner = planner
        self._seconds = planner.weigher.seconds
        self._prices = prices
        self._agenda = agenda
        self._run = run
        self._unit_for = unit_for
        self._checked = checked
        self.planning = threading.RLock()
        """Held while the scanner or the planner is in use."""
        self._accounts = threading.Lock()
        self._bytes: dict[Node, int] = {}
        self._users: Counter[Node] = Counter()
        self._discarded: list[str] = []

    @property
    def has_layers(self) -> bool:
        return bool(self._bytes)

    def plant(self, crowd: Sequence[Member]) -> None:
        """Queues the members, each on the fullest layer that exists and suits it."""
        nodes = sorted(self._bytes, key=lambda node: -self._seconds(node.readings))
        crowds: dict[Node, list[Member]] = {}
        for member in crowd:
            suiting = (node for node in nodes if self._planner.fits(member, node))
            crowds.setdefault(next(suiting, self._planner.root), []).append(member)
        for node, each in crowds.items():
            self._add(partial(self._place, node, each), node, -1, self._guess(node, each))

    def check_plainly(self, crowd: Sequence[Member]) -> None:
        self._add_checks(self._planner.root, crowd)

    def clear(self) -> None:
        if self._bytes:
            self._run((), (), tuple(node.layers[-1].name for node in self._bytes))

    def _place(self, node: Node, crowd: Sequence[Member]) -> None:
        with self.planning:
            staying, children = self._planner.split(node, crowd)
            for child, taken in children:
                self._add_build(child, taken, may_retry=True)
            misfits = {member: None for member in staying if not self._planner.fits(member, node)}
            self._add_checks(node, [member for member in staying if member not in misfits])
            if misfits and node.parent:
                self._place(node.parent, list(misfits))

    def _add_build(self, node: Node, crowd: Sequence[Member], *, may_retry: bool) -> None:
        assert node.parent
        task = partial(self._build, node, crowd, may_retry)
        rank = self._seconds(node.parent.readings)
        self._add(task, node, rank, self._guess(node.parent, crowd))

    def _add_checks(self, node: Node, crowd: Sequence[Member]) -> None:
        rank = self._seconds(node.readings) + self._prices.layer
        batch: list[Member] = []
        seconds = 0.0
        for member in crowd:
            batch.append(member)
            seconds += self._cost(node, member)
            # Without a layer there is no loading to share, so small jobs balance better.
            if seconds > (_SECONDS_PER_JOB if node.layers else 0.3) or member is crowd[-1]:
                self._add(partial(self._check, node, batch, seconds), node, rank, seconds)
                batch, seconds = [], 0.0

    def _check(self, node: Node, batch: Sequence[Member], seconds: float) -> None:
        units = tuple(self._unit_for(member.visit.source) for member in batch)
        answers = self._run(units, node.layers, tuple(self._discarded)).answers
        self._checked(node, list(zip(batch, answers, strict=True)))
        self._agenda.credit(seconds)

    def _build(self, node: Node, crowd: Sequence[Member], may_retry: bool) -> None:
        assert node.parent
        result = self._run((), node.layers, tuple(self._discarded))
        # A worker that was lost on a cluster may have left the layer behind, with no answer.
        answer = result.layer
        new = without(node.readings, node.parent.readings)
        with self.planning:
            if result.layer_bytes and answer and self._scan.foresaw(answer, new, node.readings):
                with self._accounts:
                    self._bytes[node] = result.layer_bytes
                self._agenda.credit(self._seconds(new) * (1 + self._prices.saving))
                self._place(node, crowd)
            elif answer and answer.outcome.lost == DISK_FULL:
                self._do_without(node.parent, crowd)
            elif may_retry and (answer is None or answer.outcome.lost):
                node.layers = (*node.parent.layers, node.layers[-1].renamed())
                self._add_build(node, crowd, may_retry=False)
            else:
                self._discarded.append(node.layers[-1].name)
                self._planner.banned.update(self._culprits(node, answer))
                self._place(node.parent, crowd)

    def _culprits(self, node: Node, answer: Answer | None) -> list[Source]:
        """The include through which the first error came; all of them if that is unknown."""
        readings = self._scan.scanner.readings
        for error in answer.outcome.errors[:1] if answer else ():
            for path in (error.position.path, *(note.position.path for note in error.notes)):
                for item in node.items:
                    sources = (readings[index].source for index in members(item.readings))
                    if any(source.name == path and not source.system for source in sources):
                        return [item.source]
        return [item.source for item in node.items]

    def _do_without(self, node: Node, crowd: Sequence[Member]) -> None:
        if sum(self._cost(node, member) for member in crowd) > _LONGEST_DETOUR_SECONDS:
            raise HeaderlintError(
                "the disk that holds the scratch folder is nearly full",
                "Free 2 GB there, or name another folder in TMPDIR.",
            )
        self.check_plainly([member for member in crowd if not self._planner.fits(member, node)])
        self._add_checks(node, [member for member in crowd if self._planner.fits(member, node)])

    def _cost(self, node: Node, member: Member) -> float:
        return self._prices.header + self._seconds(without(member.visit.readings, node.readings))

    def _guess(self, node: Node, crowd: Sequence[Member]) -> float:
        needed = 0
        for member in crowd:
            needed |= member.visit.readings
        text = self._seconds(without(needed, node.readings))
        return text * _REPEATS + self._prices.header * len(crowd)

    def _add(self, task: Callable[[], None], node: Node, rank: float, seconds: float) -> None:
        def run() -> None:
            task()
            self._count_user(node, -1)

        self._count_user(node, 1)
        self._agenda.add(run, rank, seconds)

    def _count_user(self, node: Node | None, change: int) -> None:
        """Keeps the layers within their room on disk, by dropping those that no task needs."""
        with self._accounts:
            while node:
                self._users[node] += change
                node = node.parent
            excess = sum(self._bytes.values()) - _DISK_BYTES
            # A layer is entered after those below it, so this drops it before them.
            for each in reversed(list(self._bytes)) if excess > 0 else ():
                if excess > 0 and not self._users[each]:
                    excess -= self._bytes.pop(each)
                    self._discarded.append(each.layers[-1].name)
            # Going deep first finishes whole branches, which frees their layers.
            self._agenda.last_first = excess > 0
