"""Runs a command and watches what it and its children use."""

import os
import resource
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

_FIRST_POLL_SECONDS, _LAST_POLL_SECONDS = 0.1, 2
_MB = 1 << 20


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float
    main_mb: int = 0
    worker_mb: int = 0
    """The largest of the child processes."""
    total_mb: int = 0
    """By how much the machine's free memory fell. Forks share most of their pages."""
    disk_mb: int = 0
    phases: dict[str, float] = field(default_factory=dict)
    new_findings: int | None = None
    """Of a run with a baseline."""
    estimated: bool = False
    """Scaled up from a sample."""


def measure(command: Sequence[object]) -> tuple[Usage, str]:
    """What it used, and its standard output. Peaks are sampled, less often as it goes on."""
    main = worker = total = disk = 0
    free = psutil.virtual_memory().available
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as output:
        cpu, start = _children_cpu(), time.perf_counter()
        environment = os.environ | {"TMPDIR": scratch}
        process = subprocess.Popen(list(map(str, command)), stdout=output, env=environment)
        while process.returncode is None:
            with suppress(psutil.Error, OSError):
                watched = psutil.Process(process.pid)
                main = max(main, _resident(watched))
                worker = max([worker, *map(_resident, watched.children(recursive=True))])
                total = max(total, free - psutil.virtual_memory().available)
                disk = max(disk, sum(path.stat().st_size for path in Path(scratch).rglob("*")))
            pause = max(_FIRST_POLL_SECONDS, (time.perf_counter() - start) / 20)
            with suppress(subprocess.TimeoutExpired):
                process.wait(min(pause, _LAST_POLL_SECONDS))
        wall = time.perf_counter() - start
        output.seek(0)
        usage = Usage(
            wall, _children_cpu() - cpu, main // _MB, worker // _MB, total // _MB, disk // _MB
        )
        return usage, output.read()


def _resident(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0


def _children_cpu() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
