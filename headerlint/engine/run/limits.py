"""How many compilers this machine, or its container, has room for."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

import psutil

_MB = 1 << 20
_MAIN_PROCESS = 700 * _MB
_TYPICAL_WORKER = 1200 * _MB
_LIVE_WORKER = 2000 * _MB
_LEAST_LIMIT, _MOST_LIMIT = 512 * _MB, 3072 * _MB


def usable_memory(system_root: Path = Path("/")) -> int:
    """The machine's memory, or the tightest limit of the control groups that we are in."""
    return min([psutil.virtual_memory().total, *_cgroup_limits(system_root)])


def default_jobs(system_root: Path = Path("/")) -> int:
    from joblib import cpu_count  # It honours CPU affinity and quotas.

    room = (usable_memory(system_root) - _MAIN_PROCESS) // _TYPICAL_WORKER
    return max(1, min(int(cpu_count()), room))


def has_room_for_live_layers(jobs: int, system_root: Path = Path("/")) -> bool:
    return usable_memory(system_root) >= _MAIN_PROCESS + _LIVE_WORKER * max(jobs, 2)


def default_memory_limit(jobs: int, system_root: Path = Path("/")) -> int:
    """The bytes that one compile may take before it is stopped."""
    share = (usable_memory(system_root) - _MAIN_PROCESS) // jobs
    return max(_LEAST_LIMIT, min(_MOST_LIMIT, share))


def _cgroup_limits(system_root: Path) -> Iterator[int]:
    try:
        memberships = (system_root / "proc/self/cgroup").read_text().splitlines()
    except OSError:
        return
    for line in memberships:
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        mount, name = ("memory", "memory.limit_in_bytes") if controllers else ("", "memory.max")
        path = PurePosixPath(group.lstrip("/"))
        for level in (path, *path.parents):
            # A group with no limit says "max", and a container does not see those above it.
            with suppress(OSError, ValueError):
                yield int((system_root / "sys/fs/cgroup" / mount / level / name).read_text())
