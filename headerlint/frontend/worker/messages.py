"""Encodes the messages to and from compiler processes."""

import pickle
from collections.abc import Callable
from typing import IO

from headerlint.model.framing import frame, read_frame


def encode(message: object) -> bytes:
    return frame(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))


def send(stream: IO[bytes], message: object) -> None:
    stream.write(encode(message))
    stream.flush()


def receive(read: Callable[[int], bytes]) -> object:
    """The next message, or None once the other side is gone."""
    try:
        return pickle.loads(read_frame(read))
    except (EOFError, OSError, ValueError):
        return None
