"""Has the kernel end a group of compiler processes when the run ends, even by `kill -9`.

The group holds the reading end of a pipe, and Linux signals it once the writing end is closed.
Elsewhere a compiler ends by its own alarm; see `Compilation.end_if_orphaned`.
"""

import os
import signal
import sys
from typing import Self


class Lifeline:
    """Start the group's leader, with `inherited`, and `attach` it, inside the `with` block."""

    def __init__(self) -> None:
        self.inherited: tuple[int, ...] = ()
        self._held: list[int] = []
        if sys.platform == "linux":
            theirs, ours = os.pipe()
            self.inherited, self._held = (theirs,), [ours]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        for descriptor in self.inherited:
            os.close(descriptor)
        if failure:
            self.cut()

    def attach(self, group: int) -> None:
        if sys.platform == "linux":
            import fcntl

            fcntl.fcntl(self.inherited[0], fcntl.F_SETOWN, -group)
            fcntl.fcntl(self.inherited[0], fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(self.inherited[0], fcntl.F_SETFL, os.O_ASYNC)

    def cut(self) -> None:
        while self._held:
            os.close(self._held.pop())
