"""Temporary folders. One that a killed run leaves behind is removed by the next run."""

import atexit
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import filelock
import psutil

_PREFIX = "headerlint-work-"


@contextmanager
def scratch(name: str = "") -> Iterator[Path]:
    """Makes an empty temporary folder. Processes that give the same name share one."""
    top = Path(tempfile.gettempdir(), _PREFIX + (name or secrets.token_hex(8))).resolve()
    _remove_abandoned(top)
    top.mkdir(mode=0o700, exist_ok=True)
    with ExitStack() as stack:
        # A second Ctrl-C may interrupt the first attempt.
        for _ in range(2):
            stack.callback(shutil.rmtree, top, ignore_errors=True)
        stack.enter_context(filelock.FileLock(top / f"{os.getpid()}.claim", thread_local=False))
        (top / "files").mkdir(exist_ok=True)
        yield top / "files"


@cache
def lasting_scratch() -> Path:
    """Makes a temporary folder that lasts as long as the process."""
    stack, owner = ExitStack(), os.getpid()

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:
            stack.close()

    return stack.enter_context(scratch())


def _remove_abandoned(ours: Path) -> None:
    """Removes the folders whose processes are gone. The lock speaks for one in a container."""
    for folder in ours.parent.glob(f"{_PREFIX}*"):
        with suppress(OSError, ValueError):
            claims = [] if folder == ours else list(folder.glob("*.claim"))
            if claims and not any(psutil.pid_exists(int(claim.stem)) for claim in claims):
                for claim in claims:
                    with filelock.FileLock(claim, blocking=False):
                        pass
                shutil.rmtree(folder)
