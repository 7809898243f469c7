"""Delimits the messages between headerlint's processes: each is its length, then its bytes."""

from collections.abc import Callable

_LENGTH_BYTES = 8


def frame(payload: bytes) -> bytes:
    return len(payload).to_bytes(_LENGTH_BYTES) + payload


def read_frame(read: Callable[[int], bytes]) -> bytes:
    """The next payload, through a stream's `read` or a socket's `recv`. Raises `EOFError`."""
    return _read_exactly(read, int.from_bytes(_read_exactly(read, _LENGTH_BYTES)))


def _read_exactly(read: Callable[[int], bytes], size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        if not (more := read(size - len(data))):
            raise EOFError
        data += more
    return bytes(data)
