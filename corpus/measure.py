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

_POLL_SECONDS = 0.25
_MB = 1 << 20


@dataclass(frozen=True)
class Usage:
    wall: float
    cpu: float
    main_mb: int = 0
    worker_mb: int = 0
    """The largest of the child processes."""
    disk_mb: int = 0
    phases: dict[str, float] = field(default_factory=dict)
    estimated: bool = False
    """Scaled up from a sample."""


def measure(command: Sequence[object]) -> tuple[Usage, str]:
    """What it used, and its standard output. Peaks are sampled four times a second."""
    main = worker = disk = 0
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as output:
        cpu, start = _children_cpu(), time.perf_counter()
        environment = os.environ | {"TMPDIR": scratch}
        process = subprocess.Popen(list(map(str, command)), stdout=output, env=environment)
        while process.returncode is None:
            with suppress(psutil.Error, OSError):
                watched = psutil.Process(process.pid)
                main = max(main, watched.memory_info().rss)
                for child in watched.children(recursive=True):
                    worker = max(worker, child.memory_info().rss)
                disk = max(disk, sum(path.stat().st_size for path in Path(scratch).rglob("*")))
            with suppress(subprocess.TimeoutExpired):
                process.wait(_POLL_SECONDS)
        wall = time.perf_counter() - start
        output.seek(0)
        usage = Usage(wall, _children_cpu() - cpu, main // _MB, worker // _MB, disk // _MB)
        return usage, output.read()


def _children_cpu() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime
