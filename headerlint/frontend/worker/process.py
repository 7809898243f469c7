"""Starts compiler processes, and talks to those that run `server.py`."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Self

from headerlint.frontend.protocol import Request, UnitAnswer, receive, send
from headerlint.frontend.worker.watch import Watch
from headerlint.toolchain.bundle import bundled_libclang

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
OWN_GROUP: dict[str, Any] = {} if sys.platform == "win32" else {"process_group": 0}
_START = (
    "import sys; sys.path[:] = sys.argv[2:]\n"
    "from headerlint.frontend.{} import serve; serve(sys.argv[1])"
)


class Lifeline:
    """Has the kernel end a group of compiler processes when the run ends, even by `kill -9`.

    The group holds the reading end of a pipe, and Linux signals it once the writing end is closed.
    Elsewhere a compiler ends by its own alarm; see `Compilation.end_if_orphaned`.
    Start the group's leader, with `inherited`, and `attach` it, inside the `with` block. If the run
    is killed between those two steps, the group is left to end by itself.
    """

    def __init__(self) -> None:
        self.inherited: tuple[int, ...] = ()
        self._held: list[int] = []
        if sys.platform == "linux":
            theirs, ours = os.pipe()
            self.inherited, self._held = (theirs,), [ours]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        for descriptor in self.inherited:
            os.close(descriptor)
        if failure:
            self.cut()

    def attach(self, group: int) -> None:
        if sys.platform == "linux":
            import fcntl

            fcntl.fcntl(self.inherited[0], fcntl.F_SETOWN, -group)
            fcntl.fcntl(self.inherited[0], fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(self.inherited[0], fcntl.F_SETFL, os.O_ASYNC)

    def cut(self) -> None:
        while self._held:
            os.close(self._held.pop())


def start_compiler(
    module: str, folder: Path, libclang: Path | None, stdin: int, stdout: int
) -> "tuple[subprocess.Popen[bytes], Lifeline]":
    """Runs a module's `serve` in a folder, where its standard error goes to the file `log`."""
    library = str(libclang or bundled_libclang())
    package_parent = Path(str(files("headerlint"))).parent
    search = [str(package_parent), *(os.path.abspath(entry) for entry in sys.path if entry)]
    kept = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
    with (folder / "log").open("wb") as log, Lifeline() as lifeline:
        process = subprocess.Popen(
            [sys.executable, "-S", "-c", _START.format(module), library, *search],
            stdin=stdin,
            stdout=stdout,
            stderr=log,
            cwd=folder,
            env=kept | _SET_VARIABLES | {"PYTHONUTF8": str(sys.flags.utf8_mode)},
            pass_fds=lifeline.inherited,
            # A group of its own keeps Ctrl-C from it, and lets us stop its children with it.
            **OWN_GROUP,
        )
        lifeline.attach(process.pid)
    return process, lifeline


class CompilerProcess:
    """Used by one thread at a time; only `stop` may be called from another."""

    def __init__(self, folder: Path, libclang: Path | None) -> None:
        self.libclang = libclang
        self._log = folder / "log"
        self._process, self._lifeline = start_compiler(
            "worker.server", folder, libclang, subprocess.PIPE, subprocess.PIPE
        )
        self._messages: SimpleQueue[object] = SimpleQueue()
        self._stopping = threading.Lock()
        threading.Thread(target=self._read, daemon=True).start()

    def answers(self, request: Request, memory_limit: int) -> Iterator[UnitAnswer]:
        """One answer for each unit. After `CompilerLostError` the process is of no further use."""
        assert self._process.stdin
        # If the process has died, the wait for its answer reports why.
        with suppress(OSError, ValueError):
            send(self._process.stdin, request)
        watch = Watch(request.timeout, memory_limit, self._log)
        try:
            for unit in request.units:
                yield watch.next_answer(unit, self._messages, lambda _: self.stop())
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
            self._lifeline.cut()
            assert self._process.stdin
            with suppress(OSError):
                self._process.stdin.close()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as stream:
            try:
                while (message := receive(stream.read)) is not None:
                    self._messages.put(message)
            finally:
                self._messages.put(None)
