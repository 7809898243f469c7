"""Starts a compiler process, and holds it to the limits on time and memory."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import psutil

from headerlint.errors import ToolchainError
from headerlint.frontend.protocol import (
    WALL_TIME_FACTOR,
    Answer,
    Broken,
    Request,
    Started,
    receive,
    send,
)

_POLL_SECONDS = 0.1
# Everything else is dropped, since clang reads include paths and flags from the environment.
_KEPT_VARIABLES = (
    "PATH",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "SYSTEMROOT",
    "PYTHONHOME",
    "LANG",
    "LC_ALL",
    "LC_CTYPE",
)
_SET_VARIABLES = {
    "LIBCLANG_NOTHREADS": "1",
    "LIBCLANG_DISABLE_CRASH_RECOVERY": "1",
    "PYTHONHASHSEED": "0",
    # A heap of huge pages takes fewer page faults and is quicker to fork. Only glibc reads this.
    "GLIBC_TUNABLES": f"glibc.malloc.hugetlb=1:glibc.malloc.top_pad={16 << 20}"
    f":glibc.malloc.mmap_threshold={32 << 20}",
}
_OWN_GROUP: dict[str, Any] = {} if sys.platform == "win32" else {"process_group": 0}
_START = (
    "import sys; sys.path[:] = sys.argv[2:]\n"
    "from headerlint.frontend.server import serve; serve(sys.argv[1] or None)"
)


class CompilerLostError(Exception):
    """The process is gone. The text says why, as a report would."""


class OverLimitError(CompilerLostError):
    """It was stopped for taking too much time or memory."""


class CompilerProcess:
    """Used by one thread at a time; only `stop` may be called from another."""

    def __init__(self, folder: Path, libclang: Path | None) -> None:
        self.libclang = libclang
        self._log = folder / "log"
        package_parent = Path(__file__).parents[2]
        search = [str(package_parent), *(os.path.abspath(entry) for entry in sys.path if entry)]
        kept = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-S", "-c", _START, str(libclang or ""), *search],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                cwd=folder,
                env=kept | _SET_VARIABLES | {"PYTHONUTF8": str(sys.flags.utf8_mode)},
                # A group of its own keeps Ctrl-C from it, and lets `stop` reach its children.
                **_OWN_GROUP,
            )
        self._messages: SimpleQueue[object] = SimpleQueue()
        self._stopping = threading.Lock()
        threading.Thread(target=self._read, daemon=True).start()

    def answers(self, request: Request, memory_limit: int) -> Iterator[Answer]:
        """One answer for each unit. After `CompilerLostError` the process is of no further use."""
        assert self._process.stdin
        # If it is gone, its last messages tell why.
        with suppress(OSError, ValueError):
            send(self._process.stdin, request)
        try:
            for _ in request.units:
                yield self._next_answer(request.timeout, memory_limit)
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        with self._stopping:
            if self._process.returncode is not None:
                return
            with suppress(OSError):
                if sys.platform == "win32":
                    self._process.kill()
                else:
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            assert self._process.stdin
            with suppress(OSError):
                self._process.stdin.close()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as stream:
            try:
                while (message := receive(stream)) is not None:
                    self._messages.put(message)
            finally:
                self._messages.put(None)

    def _next_answer(self, timeout: float, memory_limit: int) -> Answer:
        worker, start = None, 0.0
        while True:
            try:
                message = self._messages.get(timeout=_POLL_SECONDS)
            except Empty:
                if worker:
                    _hold_to_limits(worker, time.monotonic() - start, timeout, memory_limit)
                continue
            match message:
                case Answer():
                    return message
                case Started(pid):
                    worker, start = pid, time.monotonic()
                case Broken(reason):
                    hint = "Install headerlint again, or correct the `libclang` setting."
                    raise ToolchainError(f"libclang cannot be loaded: {reason}", hint)
                case _:
                    raise CompilerLostError(f"the compiler crashed{self._last_words()}")

    def _last_words(self) -> str:
        with suppress(OSError):
            if lines := self._log.read_text(errors="replace").strip().splitlines():
                return f" ({lines[-1][:200]})"
        return ""


def _hold_to_limits(pid: int, elapsed: float, timeout: float, memory_limit: int) -> None:
    resident, busy = 0, 0.0
    with suppress(psutil.Error):
        worker = psutil.Process(pid)
        resident, busy = worker.memory_info().rss, sum(worker.cpu_times()[:2])
    if min(busy, elapsed) > timeout or elapsed > timeout * WALL_TIME_FACTOR:
        raise OverLimitError(f"the compiler took more than {timeout:g} s")
    if resident > memory_limit:
        raise OverLimitError(f"the compiler needed more than {memory_limit >> 20} MB of memory")
