"""The engine's handles on live layers."""

import os
import signal
import socket
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty

from headerlint.frontend.forkserver.channel import Channel
from headerlint.frontend.protocol import Request, Unit, UnitAnswer
from headerlint.frontend.worker.process import start_compiler
from headerlint.frontend.worker.watch import CompilerLostError, SilentError, Watch

_SECONDS_TO_END = 5
_SECONDS_TO_PAUSE = 30


class LayerGoneError(CompilerLostError):
    """The layer's process had died before it was asked, or was stopped."""


@dataclass(frozen=True)
class LiveLayer:
    """May be used by several threads at once."""

    channel: Channel
    private_bytes: int
    """The memory that it does not share with the layer below."""

    def extend(self, unit: Unit, watch: Watch) -> "tuple[UnitAnswer, LiveLayer | None]":
        """Compiles a unit on this layer, and keeps that parse as a new layer even if it failed."""
        with _silence_as_loss():
            return _hold(unit, self._ask(unit), watch)

    def answers(self, units: tuple[Unit, ...], watch: Watch) -> Iterator[UnitAnswer]:
        with closing(self._ask(units)) as channel, _silence_as_loss():
            for unit in units:
                yield watch.next_answer(unit, channel, _kill)

    def _ask(self, question: object) -> Channel:
        try:
            channel = self.channel.open_another()
        except (BrokenPipeError, ConnectionResetError):
            raise LayerGoneError("the compiler was killed") from None
        # If the fork has died, the wait for its answer reports that.
        with suppress(OSError):
            channel.send(question)
        return channel


class LiveRoot:
    """The process from which the layers of one command line descend."""

    def __init__(self, folder: Path, libclang: Path | None) -> None:
        self.log = folder / "log"
        ours, theirs = socket.socketpair()
        with theirs:
            self._process, self._lifeline = start_compiler(
                "forkserver.server", folder, libclang, theirs.fileno(), subprocess.DEVNULL
            )
        self._channel = Channel(ours)

    def start(self, request: Request, watch: Watch) -> tuple[UnitAnswer, LiveLayer | None]:
        """Parses the request's one unit, and pauses after it as the first layer."""
        with suppress(OSError):
            self._channel.send(request)
        return _hold(request.units[0], self._channel, watch)

    def stop(self, *, at_once: bool) -> None:
        """Ends all the layers. Given time they end by themselves, each waiting for its forks."""
        self._channel.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0 if at_once else _SECONDS_TO_END)
        self._lifeline.cut()
        if self._process.returncode != 0:
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()


@contextmanager
def _silence_as_loss() -> Iterator[None]:
    try:
        yield
    except SilentError as error:
        raise LayerGoneError(str(error)) from None


def _hold(unit: Unit, channel: Channel, watch: Watch) -> tuple[UnitAnswer, LiveLayer | None]:
    try:
        answer = watch.next_answer(unit, channel, _kill)
    except BaseException:
        channel.close()
        raise
    with suppress(Empty):
        if isinstance(private_bytes := channel.get(_SECONDS_TO_PAUSE), int):
            return answer, LiveLayer(channel, private_bytes)
    channel.close()
    return answer, None


def _kill(pid: int) -> None:
    with suppress(OSError):
        os.kill(pid, signal.SIGKILL)
