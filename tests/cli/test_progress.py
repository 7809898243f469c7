import threading
from io import StringIO

import pytest
from rich.console import Console

from headerlint.cli import progress
from headerlint.cli.progress import progress_bar, time_left

SHOW_CURSOR = "\x1b[?25h"


@pytest.fixture
def terminal():
    return Console(file=StringIO(), force_terminal=True, width=80, _environ={"TERM": "xterm"})


def test_a_log_gets_no_bar(capsys, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    with progress_bar() as update:
        update("compiling", 1, 2)
    assert capsys.readouterr() == ("", "")


def test_the_time_left_leaves_cached_work_out(terminal, monkeypatch):
    clock = iter([0.0, 10.0])
    monkeypatch.setattr(progress, "monotonic", lambda: next(clock))
    with progress_bar(terminal) as update:
        update("compiling [nocuda]", 500, 1000)
        update("compiling [nocuda]", 550, 1000)
    shown = terminal.file.getvalue()
    assert "compiling [nocuda]" in shown
    assert "55%" in shown
    assert "01:30 left" in shown


def test_an_interrupt_gives_the_cursor_back_and_no_thread_runs(terminal):
    threads = threading.active_count()
    with pytest.raises(KeyboardInterrupt), progress_bar(terminal) as update:
        update("scanning", 0, 0)
        assert threading.active_count() == threads
        raise KeyboardInterrupt
    assert SHOW_CURSOR in terminal.file.getvalue()


@pytest.mark.parametrize(
    ("elapsed", "gained", "remaining", "shown"),
    [
        (0.2, 1, 9, ""),
        (5, 0, 9, ""),
        (5, 9, 0, ""),
        (5, 1, 9, "00:45 left"),
        (60, 1, 61, "1:01:00 left"),
    ],
)
def test_time_left(elapsed, gained, remaining, shown):
    assert time_left(elapsed, gained, remaining) == shown
