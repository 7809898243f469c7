"""A live layer: a compiler process that is paused in the middle of a parse.

It has read its layer's text, and the next line includes a slot file. For each channel that it is
handed it forks. The fork either fills the slot with a further layer and pauses in turn, or
forks once for each unit, whose text ends the parse. A layer ends when its own channel is closed.
"""

import ctypes
import gc
import os
import signal
import socket
from contextlib import suppress
from typing import NoReturn

import psutil

from headerlint.frontend.compilation import SLOTS, Compilation, die
from headerlint.frontend.forkserver.channel import Channel
from headerlint.frontend.forkserver.internals import PAUSE, Internals
from headerlint.frontend.libclang import Libclang
from headerlint.frontend.protocol import Request, Started, Unit
from headerlint.frontend.worker.server import load

# `os.fork` renews the interpreter's locks and threads, which copies pages for nothing here.
_c_fork = ctypes.PyDLL(None).fork


class _Parse:
    def __init__(self, libclang: Libclang, channel: Channel) -> None:
        request = channel.get()
        assert isinstance(request, Request)
        self._libclang = libclang
        self._channel = channel
        self._compilation = Compilation(request)
        self._internals = Internals(libclang.library, self._pause)
        [self._unit] = request.units
        self._slot = -1

    def run(self) -> NoReturn:
        """Starts the parse. The call to libclang returns only in the forks that finish it."""
        compilation = self._compilation
        files = {compilation.main: self._layer_text(), **compilation.aliases}
        arguments = [*compilation.arguments(), "-Xclang", "-fpch-instantiate-templates"]
        parsed = self._libclang.parse(compilation.main, arguments, files, keep_going=True)
        entered = map(parsed.file_name, self._internals.entered())
        self._channel.send(compilation.answer(parsed, self._unit, entered))
        os._exit(0)

    def _layer_text(self) -> bytes:
        self._begin()
        self._slot = os.memfd_create("slot")
        return os.fsencode(f'{self._unit.source}{PAUSE}#include "{SLOTS}/{self._slot}"\n')

    def _pause(self) -> None:
        """Serves requests from inside the parser, and returns in each fork that is to parse on."""
        try:
            self._internals.make_room_for_types()
            self._internals.instantiate()
            gc.freeze()
            # The layer's own answer comes from a parse that ends here.
            if self._fork_to_finish():
                return
            self._internals.start_afresh()
            self._channel.send(psutil.Process().memory_full_info().uss)
            self._serve()
        except BaseException:
            die()

    def _serve(self) -> None:
        while channel := self._channel.accept():
            if _fork():
                channel.close()
                _reap(os.WNOHANG)
                continue
            self._channel.close()
            self._channel = channel
            self._take_up(channel.get())
            return
        _reap(0)
        os._exit(0)

    def _take_up(self, question: object) -> None:
        match question:
            case Unit() as layer:
                self._unit, slot = layer, self._slot
                _fill(slot, self._layer_text())
            case tuple(units):
                *others, last = units
                for unit in others:
                    self._put_in_slot(unit)
                    if self._fork_to_finish():
                        return
                self._put_in_slot(last)
                self._begin()
            case _:
                os._exit(0)

    def _put_in_slot(self, unit: Unit) -> None:
        self._unit = unit
        _fill(self._slot, os.fsencode(unit.source))

    def _fork_to_finish(self) -> bool:
        """Forks, and returns True in the fork and False here once the fork is done.

        If the fork dies, so does this process.
        """
        signal.alarm(0)
        if not (pid := _fork()):
            self._begin()
            return True
        if os.waitpid(pid, 0)[1]:
            os._exit(1)
        return False

    def _begin(self) -> None:
        self._compilation.end_if_orphaned()
        self._channel.send(Started(os.getpid()))


def _fork() -> int:
    if (pid := int(_c_fork())) < 0:
        raise OSError("this system has no room for another process")
    return pid


def _fill(slot: int, text: bytes) -> None:
    """Points the slot's descriptor at a new file, since other forks share the old one."""
    fresh = os.memfd_create("slot")
    with open(fresh, "wb") as file:
        file.write(text)
        file.flush()
        os.dup2(fresh, slot)


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def serve(library: str) -> None:
    channel = Channel(socket.socket(fileno=os.dup(0)))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if libclang := load(library, channel.send):
        _Parse(libclang, channel).run()
