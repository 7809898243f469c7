"""One end of a socket between us and a live layer, or a fork of one."""

import pickle
import select
import socket
from queue import Empty

_HEAD_BYTES = 4


class Channel:
    def __init__(self, end: socket.socket) -> None:
        self._end = end

    def send(self, message: object) -> None:
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        self._end.sendall(len(data).to_bytes(_HEAD_BYTES) + data)

    def get(self, timeout: float | None = None) -> object:
        """The next message, or None once the other side is gone. Raises `Empty` as queues do."""
        try:
            if timeout is not None:
                waiting = select.poll()
                waiting.register(self._end, select.POLLIN)
                if not waiting.poll(timeout * 1000):
                    raise Empty
            return pickle.loads(self._read(int.from_bytes(self._read(_HEAD_BYTES))))
        except (EOFError, OSError, ValueError):
            return None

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
        """None once the other side is gone."""
        try:
            descriptors = socket.recv_fds(self._end, 1, 1)[1]
        except OSError:
            return None
        return Channel(socket.socket(fileno=descriptors[0])) if descriptors else None

    def close(self) -> None:
        self._end.close()

    def _read(self, size: int) -> bytes:
        data = b""
        while len(data) < size:
            if not (more := self._end.recv(size - len(data), socket.MSG_WAITALL)):
                raise EOFError
            data += more
        return data
