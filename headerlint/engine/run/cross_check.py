"""Asks the compiler which of the headers that passed with others' help may fail alone.

An error in a trial is only a suspicion, since headers that are each sound may conflict. So the
headers that could meet it are tried again by themselves, and divided for as long as it recurs.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import or_

from headerlint.engine.plan.costs import CostModel
from headerlint.engine.plan.errors import files_of
from headerlint.engine.plan.layering import BuildStage
from headerlint.engine.plan.orders import Pieces, Placed
from headerlint.engine.plan.trials import Trial, Trials
from headerlint.engine.run.queue import TaskQueue
from headerlint.engine.run.workers import Workers
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.frontend.diagnostics import Kind
from headerlint.frontend.protocol import Unit
from headerlint.model.bits import members, without
from headerlint.model.facts import Diagnostic, Outcome

_log = logging.getLogger(__name__)
# Headers are compiled alone once that costs no more than this many trials of them.
_TRIALS_WORTH = 3


@dataclass(frozen=True)
class _Doubt:
    """Headers that could meet some errors of a trial."""

    headers: Sequence[Visit]
    files: int
    """The pieces that have a part in those errors."""
    behind: tuple[int, int] | None = None
    """If order may be the cause, the piece that failed and those that may have broken it."""


class CrossCheck:
    def __init__(
        self,
        scan: Scan,
        workers: Workers,
        tasks: TaskQueue,
        costs: CostModel,
        unproven: Iterable[Visit],
        sound: Iterable[Visit],
    ) -> None:
        """Prepares to check the `unproven` headers, which are among the `sound` files."""
        self._scan = scan
        self._workers = workers
        self._tasks = tasks
        self._seconds = costs.seconds
        self._pieces = Pieces(scan)
        self._headers = _heaviest_first(unproven)
        self._trials = Trials(scan, self._pieces, _heaviest_first(sound), costs.is_too_large)

    def suspects(self, passed: Mapping[Visit, BuildStage | None], budget: float) -> list[Visit]:
        """The headers to compile alone, given the files that have compiled, each on its layer.

        The trials beyond those that read every header share the budget.
        """
        shown = [(visit, 0) for visit, stage in passed.items() if not stage]
        shown += self._pieces.on_layers((v.source, stage) for v, stage in passed.items() if stage)
        trials = list(self._within(shown, budget))
        doubts = [
            doubt
            for trial, outcome in zip(trials, self._compile(trials), strict=True)
            for doubt in self._doubts(trial, outcome)
        ]
        suspects: dict[Visit, None] = {}
        while doubts:
            tried: list[tuple[_Doubt, Trial]] = []
            while doubts:
                doubt = doubts.pop()
                doubt = replace(doubt, headers=[h for h in doubt.headers if h not in suspects])
                if self._are_few(doubt.headers):
                    suspects |= dict.fromkeys(doubt.headers)
                elif trial := self._trial_of(doubt):
                    tried.append((doubt, trial))
                else:
                    doubts += self._divided(doubt, 0)
            outcomes = self._compile([trial for _, trial in tried])
            for (doubt, _), outcome in zip(tried, outcomes, strict=True):
                errors = [e for e in outcome.errors if self._named(files_of(e)) & doubt.files]
                if errors or _is_cut_short(outcome):
                    doubts += self._divided(doubt, self._named(_chain(e)[-1] for e in errors))
        _log.debug("the cross-check suspects %d of %d headers", len(suspects), len(self._headers))
        return list(suspects)

    def _within(self, shown: Sequence[Placed], budget: float) -> Iterator[Trial]:
        unread = set(self._headers)
        for trial in self._trials.plan(self._headers, shown):
            cost = self._seconds(trial.readings)
            if not unread and (budget := budget - cost) < 0:
                _log.debug("the cross-check has spent its budget")
                return
            unread.difference_update(trial.headers)
            pairs, headers = sum(map(int.bit_count, trial.pairs.values())), len(trial.headers)
            _log.debug("a trial of %.1f s shows %d pairs, %d headers", cost, pairs, headers)
            yield trial

    def _compile(self, trials: Sequence[Trial]) -> list[Outcome]:
        scan, workers = self._scan, self._workers
        outcomes: dict[Trial, Outcome] = {}

        def compile_one(trial: Trial, cost: float) -> None:
            main = scan.sources.main_file(visit.source for visit, _ in trial.includes)
            if main is None or main.text is None:
                outcomes[trial] = Outcome(compiles=None, lost="a file of it cannot be named")
                return
            quiet = () if scan.may_fail_on_warnings(trial.readings) else ("-w",)
            job = workers.job(scan.sources, (Unit(main.text),), (), quiet)
            outcomes[trial] = workers.run(workers.widen_limits(job)).answers[0].outcome
            self._tasks.credit(cost)

        self._tasks.last_first = False
        for trial in trials:
            cost = self._seconds(trial.readings)
            self._tasks.add(partial(compile_one, trial, cost), -cost, cost)
        workers.drain(self._tasks, len(trials))
        return [outcomes[trial] for trial in trials]

    def _doubts(self, trial: Trial, outcome: Outcome) -> Iterator[_Doubt]:
        if _is_cut_short(outcome):
            _log.debug("a trial was cut short: %s", outcome.lost or outcome.missing[0])
            yield _Doubt(trial.headers, trial.pieces)
            failed = trial.pieces
        else:
            failed = self._named(path for error in outcome.errors for path in _chain(error))
            meeting = {h for error in outcome.errors for h in self._meeting(trial.headers, error)}
            files = self._named(path for error in outcome.errors for path in files_of(error))
            yield _Doubt([header for header in trial.headers if header in meeting], files)
        for piece in members(failed):
            if ahead := trial.pairs.get(piece):
                headers = [each for each in self._headers if self._ahead(each, piece) & ahead]
                yield _Doubt(headers, 1 << piece, (piece, ahead))

    def _meeting(self, headers: Sequence[Visit], error: Diagnostic) -> Iterator[Visit]:
        """The headers that could meet the error in whatever order they read their files."""
        _log.debug("a trial has an error in %s: %s", files_of(error), error.message)
        chain = [pieces for path in _chain(error) if (pieces := self._named([path]))]
        others = without(self._named(files_of(error)), sum(set(chain)))
        is_instantiated = len(_chain(error)) > 1
        for header in headers if chain else ():
            read = self._pieces.of(header)
            if is_instantiated:
                # An instantiation fails once, though other files may ask for it too.
                yield from [header] if read & (chain[-1] | (others or chain[0])) else ()
            elif read & chain[0] and read & others:
                yield header

    def _trial_of(self, doubt: _Doubt) -> Trial | None:
        if doubt.behind is None:
            return self._trials.of_headers(doubt.headers)
        piece, ahead = doubt.behind
        theirs = reduce(or_, (self._ahead(header, piece) for header in doubt.headers))
        return self._trials.of_pairs(piece, ahead & theirs)

    def _divided(self, doubt: _Doubt, failed: int) -> list[_Doubt]:
        """Parts the readers of the failed pieces from the rest, or else makes halves."""
        headers = doubt.headers
        near = [header for header in headers if self._pieces.of(header) & failed]
        far = [header for header in headers if not self._pieces.of(header) & failed]
        half = len(headers) // 2
        parts = (near, far) if near and far else (headers[:half], headers[half:])
        return [replace(doubt, headers=part) for part in parts]

    def _are_few(self, headers: Sequence[Visit]) -> bool:
        together = self._seconds(reduce(or_, (header.readings for header in headers), 0))
        return sum(self._seconds(each.readings) for each in headers) <= _TRIALS_WORTH * together

    def _ahead(self, header: Visit, piece: int) -> int:
        return self._pieces.ahead_of(piece, header) if self._pieces.of(header) >> piece & 1 else 0

    def _named(self, paths: Iterable[str]) -> int:
        return self._pieces.named(paths)


def _heaviest_first(visits: Iterable[Visit]) -> list[Visit]:
    return sorted(visits, key=lambda each: (-each.readings.bit_count(), each.source.name))


def _chain(error: Diagnostic) -> list[str]:
    """The file of an error, then those that asked for its instantiation, the outermost last."""
    asking = (note.position.path for note in error.notes if Kind.IN_INSTANTIATION.matches(note))
    return [error.position.path, *asking]


def _is_cut_short(outcome: Outcome) -> bool:
    return bool(outcome.lost or outcome.missing)
