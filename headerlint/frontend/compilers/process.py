"""Runs compilers as child processes, within limits, and leaves none behind."""

import errno
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from threading import Event
from typing import TypeVar

import psutil

from headerlint.frontend.compilers.nvcc import through_files
from headerlint.frontend.protocol import WALL_TIME_FACTOR
from headerlint.frontend.worker.process import OWN_GROUP, Lifeline
from headerlint.model.scratch import scratch
from headerlint.toolchain.driver import LEAKING_VARIABLES

T = TypeVar("T")
R = TypeVar("R")

SOURCE, OUTPUT = "\0source", "\0output"
"""In a command, these stand for the file that holds the source and for a scratch file."""
FOR_HOST = "\0for-host"
"""In nvcc's command, the words after this are for its host compiler, and must pass no shell."""
SOURCE_NAME = "headerlint-main"
_POLL_SECONDS = 0.1
_LEAST_FREE_BYTES = 1 << 20
# A Mac's compilers need SDKROOT to find their own system headers.
_UNSET = {*LEAKING_VARIABLES, "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES"} - {"SDKROOT"}


@dataclass(frozen=True)
class Exit:
    status: int | None
    """None if the program did not run to its end; `output` then says why."""
    output: str


class Runner:
    def __init__(self, jobs: int = 1, timeout: float = 60, memory: int = 3 << 30) -> None:
        """Limits each program to `timeout` seconds of CPU time and `memory` bytes."""
        self._jobs = jobs
        self._timeout = timeout
        self._memory = memory
        self._interrupted = Event()

    def map(
        self, work: Callable[[T], R], items: Sequence[T], on_done: Callable[[T], None]
    ) -> list[R]:
        """Does the work side by side. An exception, such as Ctrl-C, stops every compiler."""
        with ThreadPoolExecutor(self._jobs) as pool:
            try:
                futures = {pool.submit(work, item): item for item in items}
                for future in as_completed(futures):
                    future.result()
                    on_done(futures[future])
            except BaseException:
                self._interrupted.set()
                pool.shutdown(cancel_futures=True)
                raise
        return [future.result() for future in futures]

    def run(
        self, command: Sequence[str], source: str = "", variables: Mapping[str, str] | None = None
    ) -> Exit:
        """Runs a command, with the source both in a file and on standard input."""
        environment = {name: value for name, value in os.environ.items() if name not in _UNSET}
        environment.update(variables or {})
        with scratch() as folder:
            main, log = folder / SOURCE_NAME, folder / "log"
            main.write_bytes(os.fsencode(source))
            files = {SOURCE: str(main), OUTPUT: str(folder / "output")}
            if FOR_HOST in command:
                cut = command.index(FOR_HOST)
                command = [*command[:cut], *through_files(command[cut + 1 :], folder)]
            try:
                with main.open("rb") as stdin, log.open("wb") as stdout, Lifeline() as lifeline:
                    process = subprocess.Popen(
                        [files.get(word, word) for word in command],
                        stdin=stdin,
                        stdout=stdout,
                        stderr=subprocess.STDOUT,
                        env={**environment, "LC_ALL": "C", "TMPDIR": str(folder)},
                        pass_fds=lifeline.inherited,
                        **OWN_GROUP,
                    )
                    lifeline.attach(process.pid)
            except OSError as error:
                return Exit(None, f"it cannot be run: {error.strerror}")
            try:
                if excess := self._wait(process):
                    return Exit(None, excess)
            finally:
                lifeline.cut()
            if process.returncode and shutil.disk_usage(folder).free < _LEAST_FREE_BYTES:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), tempfile.gettempdir())
            return Exit(process.returncode, os.fsdecode(log.read_bytes()))

    def _wait(self, process: "subprocess.Popen[bytes]") -> str | None:
        """Waits for the process, and returns why it had to be stopped, if it had to be."""
        start, driver = time.monotonic(), psutil.Process(process.pid)
        # The driver's children do the work, and would outlive it.
        family = {driver}
        try:
            while not self._interrupted.is_set():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
                    return None
                family.update(_children(driver))
                if excess := self._excess(family, time.monotonic() - start):
                    return excess
            return "it was interrupted"
        finally:
            if process.returncode != 0:
                for member in family.union(_children(driver)):
                    with suppress(psutil.Error):
                        member.kill()
                process.wait()

    def _excess(self, family: set[psutil.Process], elapsed: float) -> str | None:
        resident, busy = 0, 0.0
        for member in family:
            with suppress(psutil.Error):
                resident += member.memory_info().rss
                busy += sum(member.cpu_times()[:2])
        if busy > self._timeout or elapsed > self._timeout * WALL_TIME_FACTOR:
            return f"it took over {self._timeout:g} seconds"
        if resident > self._memory:
            return f"it needed more than {self._memory >> 20} MB of memory"
        return None


def _children(process: psutil.Process) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return process.children(recursive=True)
    return []
