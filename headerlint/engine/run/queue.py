"""A queue of work that several threads take from, and add to as they go."""

import heapq
import threading
from collections.abc import Callable
from itertools import count

Task = Callable[[], None]
OnProgress = Callable[[float, float], None]
"""Is given the estimated seconds of work that are done, and that are left."""


class TaskQueue:
    def __init__(self, report: OnProgress) -> None:
        self._report = report
        self._changed = threading.Condition()
        self._waiting: list[tuple[float, int, float, Task]] = []
        self._serial = count()
        self._running = 0
        self._done = self._left = 0.0
        self._stopped = False
        self.last_first = False
        """Take the highest rank first, instead of the lowest."""

    def __len__(self) -> int:
        return len(self._waiting)

    @property
    def seconds_done(self) -> float:
        return self._done

    def add(self, task: Task, rank: float, seconds: float) -> None:
        with self._changed:
            heapq.heappush(self._waiting, (rank, next(self._serial), seconds, task))
            self._left += seconds
            self._changed.notify()

    def credit(self, seconds: float) -> None:
        with self._changed:
            self._done += seconds

    def work(self) -> None:
        """Returns when nothing is left, or once a task has failed on any thread."""
        while taken := self._take():
            seconds, task = taken
            try:
                task()
            except BaseException:
                self.stop()
                raise
            with self._changed:
                self._running -= 1
                self._left -= seconds
                self._report(self._done, max(self._left, 0))
                self._changed.notify_all()

    def stop(self) -> None:
        with self._changed:
            self._stopped = True
            self._changed.notify_all()

    def _take(self) -> tuple[float, Task] | None:
        with self._changed:
            self._changed.wait_for(lambda: self._stopped or self._waiting or not self._running)
            if self._stopped or not self._waiting:
                return None
            self._running += 1
            if not self.last_first:
                return heapq.heappop(self._waiting)[2:]
            self._waiting.sort()
            return self._waiting.pop()[2:]
