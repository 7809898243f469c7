"""Keeps layers as live processes, and compiles on them. Only this module uses the fork server."""

from __future__ import annotations

import threading
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from pathlib import Path

from headerlint.engine.options import EngineOptions
from headerlint.engine.run.jobs import ClosedError, Job, JobResult, Layer, lost
from headerlint.engine.run.limits import has_room_for_live_layers
from headerlint.frontend.protocol import Unit, UnitAnswer
from headerlint.frontend.worker.watch import CompilerLostError, Watch

try:
    from headerlint.frontend.forkserver.builds import known_build
    from headerlint.frontend.forkserver.client import LayerGoneError, LiveLayer, LiveRoot

    _HAS_FORKSERVER = True
except ModuleNotFoundError:
    _HAS_FORKSERVER = False

_GROUND = Layer("", Unit(""))
_GROUND_TIMEOUT = 120
_GROUND_MEMORY = 3 << 30


class NoLiveLayersError(Exception):
    """The fork server did not start."""


def obstacle_to_live_layers(options: EngineOptions, libclang: Path | None, jobs: int) -> str | None:
    """Why live layers cannot be used, as far as is known without trying them."""
    if not options.live_layers:
        return "`live-layers` is off"
    if options.scheduler:
        return "the compiles run on a cluster"
    if not _HAS_FORKSERVER:
        return "this copy of headerlint has no fork server"
    if not known_build(libclang):
        return "live ones need the bundled libclang on x86-64 Linux, with /proc"
    if not has_room_for_live_layers(jobs):
        return f"memory is too small for live ones with -j {jobs}"
    return None


class LiveLayers:
    """May be used by several threads at once."""

    def __init__(self, new_folder: Callable[[], Path]) -> None:
        self._new_folder = new_folder
        self._lock = threading.Lock()
        self._roots: list[LiveRoot] = []
        self._logs: dict[Hashable, Path] = {}
        self._layers: dict[str, dict[Hashable, LiveLayer]] = {}
        """By name, and then by command line."""
        self._building: dict[tuple[str, Hashable], threading.Lock] = {}
        self._running = 0
        self._closed = False

    def run(
        self, job: Job, again: Callable[[Unit, CompilerLostError | None], UnitAnswer]
    ) -> JobResult:
        """Compiles a job's units on its live layers.

        `again` compiles a unit from scratch, if its compiler died or its layer is not built.
        """
        with self._lock:
            self._running += 1
        try:
            answers: list[UnitAnswer] = []
            layer, built = self._reach(job, (_GROUND, *job.layers))
            while layer and (rest := job.request.units[len(answers) :]):
                try:
                    for answer in layer.answers(rest, self._watch(job)):
                        answers.append(answer)
                except LayerGoneError:
                    self._forget(layer)
                    layer, _ = self._reach(job, (_GROUND, *job.layers))
                except CompilerLostError as error:
                    answers.append(again(job.request.units[len(answers)], error))
            answers += (again(unit, None) for unit in job.request.units[len(answers) :])
            return JobResult(tuple(answers), built, layer.private_bytes if layer else 0)
        finally:
            with self._lock:
                self._running -= 1

    def discard(self, names: Iterable[str]) -> None:
        with self._lock:
            for name in names:
                for layer in self._layers.pop(name, {}).values():
                    layer.channel.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            busy = bool(self._running)
        if not busy:
            self.discard(list(self._layers))
        for root in self._roots:
            root.stop(at_once=busy)

    def _reach(
        self, job: Job, chain: tuple[Layer, ...]
    ) -> tuple[LiveLayer | None, UnitAnswer | None]:
        """The chain's last layer, and the answer of the last that had to be built."""
        name, command = chain[-1].name, _command(job)
        with self._lock:
            if self._closed:
                raise ClosedError
            building = self._building.setdefault((name, command), threading.Lock())
        with building:
            if layer := self._layers.get(name, {}).get(command):
                return layer, None
            answer, layer = self._build(job, chain) if name else self._start(job)
            if layer:
                with self._lock:
                    self._layers.setdefault(name, {})[command] = layer
            return layer, answer

    def _build(
        self, job: Job, chain: tuple[Layer, ...]
    ) -> tuple[UnitAnswer | None, LiveLayer | None]:
        while True:
            base, answer = self._reach(job, chain[:-1])
            if base is None:
                return answer, None
            try:
                return base.extend(chain[-1].unit, self._watch(job))
            except LayerGoneError:
                self._forget(base)
            except CompilerLostError as error:
                return lost(error), None

    def _start(self, job: Job) -> tuple[UnitAnswer, LiveLayer | None]:
        with self._lock:
            if self._closed:
                raise ClosedError
            self._roots.append(root := LiveRoot(self._new_folder(), job.libclang))
            self._logs[_command(job)] = root.log
        request = replace(job.request, units=(_GROUND.unit,))
        try:
            return root.start(request, Watch(_GROUND_TIMEOUT, _GROUND_MEMORY, root.log))
        except CompilerLostError as error:
            failure = NoLiveLayersError(f"live ones did not start: {error}")
            raise (ClosedError if self._closed else failure) from None

    def _forget(self, gone: LiveLayer) -> None:
        with self._lock:
            for layers in self._layers.values():
                for command in [command for command in layers if layers[command] is gone]:
                    layers.pop(command).channel.close()

    def _watch(self, job: Job) -> Watch:
        return Watch(job.request.timeout, job.memory_limit, self._logs[_command(job)])


def _command(job: Job) -> Hashable:
    return job.libclang, job.request.arguments, job.request.language, job.request.aliases
