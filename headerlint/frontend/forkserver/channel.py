"""One end of a socket between the engine and a live layer, or a fork of one."""

import select
import socket
from queue import Empty

from headerlint.frontend.protocol import encode, receive


class Channel:
    def __init__(self, end: socket.socket) -> None:
        self._end = end

    def send(self, message: object) -> None:
        self._end.sendall(encode(message))

    def get(self, timeout: float | None = None) -> object:
        """The next message, or None once the other side is gone. Raises `Empty` as queues do."""
        if timeout is not None and self._end.fileno() >= 0:
            waiting = select.poll()
            waiting.register(self._end, select.POLLIN)
            if not waiting.poll(timeout * 1000):
                raise Empty
        return receive(self._end.recv)

    def open_another(self) -> "Channel":
        """A new channel, whose other end comes out of `accept` on the other side."""
        ours, theirs = socket.socketpair()
        with theirs:
            try:
                socket.send_fds(self._end, [b"."], [theirs.fileno()])
            except OSError:
                ours.close()
                raise
        return Channel(ours)

    def accept(self) -> "Channel | None":
        """The next channel that the other side opens, or None once that side is gone."""
        try:
            descriptors = socket.recv_fds(self._end, 1, 1)[1]
        except OSError:
            return None
        return Channel(socket.socket(fileno=descriptors[0])) if descriptors else None

    def close(self) -> None:
        self._end.close()
