"""Runs jobs on one machine, and owns its scratch folder and compiler processes."""

import logging
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import filelock

from headerlint.engine.plan.errors import files_of
from headerlint.engine.run.jobs import DISK_FULL, ClosedError, Job, JobResult, Layer, lost
from headerlint.engine.run.live_layers import LiveLayers
from headerlint.errors import HeaderlintError
from headerlint.frontend.protocol import Request, Unit, UnitAnswer
from headerlint.frontend.worker.process import CompilerProcess
from headerlint.frontend.worker.watch import CompilerLostError, OverLimitError
from headerlint.model.facts import MAIN_FILE, Outcome
from headerlint.model.scratch import scratch

_log = logging.getLogger(__name__)
_LEAST_FREE_BYTES = 300 << 20


class Executor:
    """May be used by several threads at once, and its folder by several processes."""

    def __init__(self, run_id: str) -> None:
        self._run_id = run_id
        self._scratch = ExitStack()
        self._opened: Path | None = None
        self._lock = threading.Lock()
        self._all: list[CompilerProcess] = []
        self._idle: list[CompilerProcess] = []
        self._live = LiveLayers(self._new_folder)
        self._closed = False

    def run(self, job: Job) -> JobResult:
        try:
            self._open()
            if not job.live:
                return self._run_on_saved_layers(job)
            self._live.discard(job.discard)
            if job.layers:
                return self._live.run(job, partial(self._from_scratch, job))
            return JobResult(tuple(self._compile(job, job.request)))
        except OSError as error:
            raise HeaderlintError(
                f"cannot work in the scratch folder {tempfile.gettempdir()}: {error.strerror}",
                "Free some space there, or name another folder in TMPDIR.",
            ) from error

    def close(self) -> None:
        with self._lock:
            self._closed = True
        self._live.close()
        for process in self._all:
            process.stop()
        self._scratch.close()

    def _open(self) -> None:
        with self._lock:
            if self._closed:
                raise ClosedError
            self._opened = self._opened or self._scratch.enter_context(scratch(self._run_id))

    @property
    def _folder(self) -> Path:
        assert self._opened
        return self._opened

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._folder))

    def _run_on_saved_layers(self, job: Job) -> JobResult:
        for name in job.discard:
            self._path(name).unlink(missing_ok=True)
        base, built = None, None
        for layer in job.layers:
            built = self._build(job, layer, base) or built
            base = self._path(layer.name)
            if not base.exists():
                _log.debug("layer %s is not on disk; compiling from scratch", layer.name)
                return JobResult(tuple(self._compile(job, job.request)), built)
        request = replace(job.request, base=str(base) if base else None)
        size = base.stat().st_size if base else 0
        answers = self._compile(job, request)
        if request.warm_up and _warm_up_failed(answers[0]):
            _log.debug("the warm-up code failed; compiling without it")
            answers = self._compile(job, replace(request, warm_up=""))
        return JobResult(tuple(answers), built, size)

    def _path(self, layer: str) -> Path:
        return self._folder / f"{layer}.pch"

    def _build(self, job: Job, layer: Layer, base: Path | None) -> UnitAnswer | None:
        """Saves a layer; None if it exists. libclang renames the finished file into place."""
        path = self._path(layer.name)
        if path.exists():
            return None
        with filelock.FileLock(path.with_suffix(".lock")):
            if path.exists():
                return None
            if shutil.disk_usage(self._folder).free < _LEAST_FREE_BYTES:
                return lost(DISK_FULL)
            below = str(base) if base else None
            request = replace(job.request, units=(layer.unit,), base=below, output=str(path))
            return self._compile_once(job, request)

    def _compile(self, job: Job, request: Request) -> list[UnitAnswer]:
        answers: list[UnitAnswer] = []
        while rest := request.units[len(answers) :]:
            try:
                with self._process(job.libclang) as process:
                    for answer in process.answers(replace(request, units=rest), job.memory_limit):
                        answers.append(answer)
            except CompilerLostError as error:
                answers.append(self._try_again(job, request.units[len(answers)], error))
        return answers

    def _from_scratch(self, job: Job, unit: Unit, loss: CompilerLostError | None) -> UnitAnswer:
        if loss:
            return self._try_again(job, unit, loss)
        return self._compile(job, replace(job.request, units=(unit,)))[0]

    def _try_again(self, job: Job, unit: Unit, loss: CompilerLostError) -> UnitAnswer:
        """Compiles a unit whose compiler died once more, from scratch in a fresh process."""
        _log.debug("lost %r: %s", unit.source, loss)
        # Going on behind a fatal error can take for ever where a plain compiler stops at once.
        keep_going = not isinstance(loss, OverLimitError)
        request = replace(job.request, units=(unit,), keep_going=keep_going)
        answer = self._compile_once(job, request, fresh=True)
        if answer.outcome.lost and not isinstance(loss, OverLimitError):
            # clang may crash while it recovers from an error, which is a verdict already.
            arguments = (*request.arguments, "-Wfatal-errors")
            first = replace(unit, extract=frozenset())
            request = replace(request, arguments=arguments, units=(first,), keep_going=False)
            if (stopped := self._compile_once(job, request)).outcome.compiles is False:
                return stopped
        return answer

    def _compile_once(self, job: Job, request: Request, *, fresh: bool = False) -> UnitAnswer:
        try:
            with self._process(job.libclang, fresh=fresh) as process:
                [answer] = process.answers(request, job.memory_limit)
        except CompilerLostError as error:
            return UnitAnswer(Outcome(compiles=None, lost=str(error), language=request.language))
        return answer

    @contextmanager
    def _process(self, libclang: Path | None, *, fresh: bool = False) -> Iterator[CompilerProcess]:
        with self._lock:
            if self._closed:
                raise ClosedError
            process = next((p for p in self._idle if p.libclang == libclang and not fresh), None)
            if process:
                self._idle.remove(process)
            else:
                process = CompilerProcess(self._new_folder(), libclang)
                self._all.append(process)
        yield process
        with self._lock:
            self._idle.append(process)


def _warm_up_failed(answer: UnitAnswer) -> bool:
    """Whether the warm-up code has errors, as when a library's macro redefines a name in it."""
    return any(MAIN_FILE in files_of(error) for error in answer.outcome.errors)
