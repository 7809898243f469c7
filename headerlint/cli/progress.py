"""The progress bar on standard error."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from threading import Lock
from time import monotonic
from typing import TYPE_CHECKING

from headerlint.model.report import Progress, silent
from headerlint.output.escape import for_terminal

if TYPE_CHECKING:
    from rich.console import Console

_REDRAW_SECONDS = 0.1
_SECONDS_BEFORE_ESTIMATE = 1.0


@contextmanager
def progress_bar(console: "Console | None" = None) -> Iterator[Progress]:
    """Shows a run's phase and the time left in it, on a terminal only, and leaves no trace."""
    # rich would also draw into a CI log that sets FORCE_COLOR.
    if console is None and sys.stderr.isatty():
        from rich.console import Console

        console = Console(stderr=True)
    if console is None or not console.is_interactive:
        yield silent
        return
    with closing(_Bar(console)) as bar:
        yield bar.update


def time_left(elapsed: float, gained: float, remaining: float) -> str:
    """An estimate from the phase's mean speed, which is steadier than its latest."""
    if elapsed < _SECONDS_BEFORE_ESTIMATE or gained <= 0 or remaining <= 0:
        return ""
    return f"{timedelta(seconds=round(elapsed * remaining / gained))} left".removeprefix("0:")


class _Bar:
    """Draws only when called: a refresh thread could hold a lock while the engine forks."""

    def __init__(self, console: "Console") -> None:
        from rich import progress

        self._display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TextColumn("{task.fields[left]}", style="progress.remaining"),
            console=console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        )
        self._task = self._display.add_task("", total=None, left="")
        self._lock = Lock()
        self._phase: str | None = None
        self._began = self._drawn = 0.0
        self._first = self._done = 0.0

    def update(self, phase: str, done: float, total: float) -> None:
        with self._lock:
            now = monotonic()
            fresh = phase != self._phase or done < self._done
            if fresh:
                # Work that came from the cache says nothing about the speed of the rest.
                self._phase, self._began, self._first = phase, now, done
            self._done = done
            if not fresh and now - self._drawn < _REDRAW_SECONDS:
                return
            self._drawn = now
            self._display.reset(
                self._task,
                description=for_terminal(phase),
                total=100,
                completed=int(100 * done / total) if total > 0 else 0,
                left=time_left(now - self._began, done - self._first, total - done),
            )
            self._display.start()

    def close(self) -> None:
        with self._lock:
            if self._phase is not None:
                self._display.stop()
