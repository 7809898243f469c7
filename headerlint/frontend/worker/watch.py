"""Waits for a compiler's answer, and holds it to the limits on time and memory meanwhile."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty
from typing import Protocol

import psutil

from headerlint.errors import ToolchainError
from headerlint.frontend.protocol import WALL_TIME_FACTOR, Broken, Started, Unit, UnitAnswer

_log = logging.getLogger(__name__)
_POLL_SECONDS = 0.1
_SECONDS_TO_START = 30
_SECONDS_UNTIL_NOTICE = 120


class CompilerLostError(Exception):
    """The process is gone. The text says why, as a report would."""


class OverLimitError(CompilerLostError):
    """The process was stopped for taking too much time or memory."""


class SilentError(CompilerLostError):
    """The process did not take up its work: something has stopped it."""


class Messages(Protocol):
    def get(self, *, timeout: float) -> object:
        """The next message; None once the sender is gone. Raises `Empty` if none came in time."""


@dataclass(frozen=True, slots=True)
class Watch:
    timeout: float
    memory_limit: int
    log: Path
    """Where the compiler's standard error goes."""

    def next_answer(
        self, unit: Unit, messages: Messages, stop: Callable[[int], None]
    ) -> UnitAnswer:
        """Waits for an answer. A process that goes over a limit has its id passed to `stop`."""
        # Polls are counted, because a clock runs on while the whole run is suspended.
        worker, start, polls = None, 0.0, 0
        while True:
            try:
                message = messages.get(timeout=_POLL_SECONDS)
            except Empty:
                polls += 1
                if worker is None and polls * _POLL_SECONDS > _SECONDS_TO_START:
                    raise SilentError("the compiler did not respond") from None
                if worker and (excess := self._excess(worker, time.monotonic() - start)):
                    stop(worker)
                    raise OverLimitError(excess) from None
                if polls == round(_SECONDS_UNTIL_NOTICE / _POLL_SECONDS):
                    what = unit.source.partition("\n")[0][:200]
                    _log.warning("still compiling %r; --timeout is %g s", what, self.timeout)
                continue
            match message:
                case UnitAnswer():
                    return message
                case Started(pid):
                    worker, start = pid, time.monotonic()
                case Broken(reason):
                    hint = "Install headerlint again, or correct the `libclang` setting."
                    raise ToolchainError(f"libclang cannot be loaded: {reason}", hint)
                case _:
                    raise CompilerLostError(f"the compiler crashed{self._last_words()}")

    def _excess(self, pid: int, elapsed: float) -> str | None:
        resident, busy = 0, 0.0
        with suppress(psutil.Error):
            worker = psutil.Process(pid)
            resident, busy = worker.memory_info().rss, sum(worker.cpu_times()[:2])
        if min(busy, elapsed) > self.timeout or elapsed > self.timeout * WALL_TIME_FACTOR:
            return f"the compiler took more than {self.timeout:g} s"
        if resident > self.memory_limit:
            return f"the compiler needed more than {self.memory_limit >> 20} MB of memory"
        return None

    def _last_words(self) -> str:
        with suppress(OSError):
            if lines := self.log.read_text(errors="replace").strip().splitlines():
                return f" ({lines[-1][:200]})"
        return ""
