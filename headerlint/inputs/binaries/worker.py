"""The process that parses libraries. It answers one request at a time."""

import json
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

from headerlint.inputs.binaries.formats import read_contents, read_local_symbols, read_strings
from headerlint.model.framing import frame, read_frame

_BASE_MEMORY = 4 << 30
_READERS = {"contents": read_contents, "locals": read_local_symbols, "strings": read_strings}


def _limit_memory(path: Path) -> None:
    """Caps memory, so that a damaged size field fails an allocation and fills no machine."""
    with suppress(ImportError, OSError, ValueError):
        import resource

        hard = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(resource.RLIMIT_AS, (_BASE_MEMORY + 8 * path.stat().st_size, hard))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends this process.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What native code prints must not land among the answers.
    with suppress(EOFError):
        while True:
            what, name = json.loads(read_frame(sys.stdin.buffer.read))
            _limit_memory(Path(name))
            answers.write(frame(msgspec.msgpack.encode(_READERS[what](Path(name)))))
            answers.flush()


if __name__ == "__main__":
    main()
