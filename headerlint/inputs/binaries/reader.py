"""Reads libraries in a separate process, so that one which crashes the parser costs only itself."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self, TypeVar

import msgspec

from headerlint.model.binaries import Contents, NameSet
from headerlint.model.framing import frame, read_frame

T = TypeVar("T")

# -P keeps the working directory, which may be the target, off the module path.
WORKER = (sys.executable, "-P", "-m", "headerlint.inputs.binaries.worker")


class ReaderLostError(Exception):
    """The process died or hung, perhaps by chance. The message says so of the file."""


class Reader:
    """Asks a worker process, which starts with the first request and again if one ended it."""

    def __init__(self, timeout: float, command: Sequence[str] | None = None) -> None:
        self._timeout = timeout
        self._command = command or WORKER
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def contents(self, path: Path) -> Contents:
        return self._ask("contents", path, Contents)

    def local_symbols(self, path: Path) -> NameSet:
        return self._ask("locals", path, NameSet)

    def strings(self, path: Path) -> NameSet:
        return self._ask("strings", path, NameSet)

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()

    def _start(self) -> subprocess.Popen[bytes]:
        package_folder = str(Path(__file__).parents[3])
        search = filter(None, (os.environ.get("PYTHONPATH"), package_folder))
        return subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(search)},
        )

    def _ask(self, what: str, path: Path, kind: type[T]) -> T:
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        late = threading.Event()

        def stop() -> None:
            late.set()
            process.kill()

        timer = threading.Timer(self._timeout, stop)
        timer.start()
        try:
            process.stdin.write(frame(json.dumps([what, str(path)]).encode()))
            process.stdin.flush()
            return msgspec.msgpack.decode(read_frame(process.stdout.read), type=kind)
        except (OSError, EOFError, msgspec.DecodeError) as error:
            self.close()
            if late.is_set():
                raise ReaderLostError(f"reading it took over {self._timeout:g} s") from error
            raise ReaderLostError("it crashed the reader") from error
        finally:
            timer.cancel()
