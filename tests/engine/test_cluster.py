"""A real scheduler and two real workers, on loopback."""

import json
import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from headerlint.engine.run import cluster
from headerlint.errors import SettingsError

pytest.importorskip("distributed")

FILES = {f"base{n}.h": f"#pragma once\nstruct B{n} {{}};\n" for n in range(4)} | {
    f"user{n}.h": f"#include <base{n % 4}.h>\nB{n % 5} f();\n" for n in range(24)
}


@pytest.fixture
def dask(tmp_path):
    """The scheduler's address, the workers, and their scratch folders."""
    started = []

    def start(name, *arguments):
        (tmp_path / name).mkdir()
        command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"]
        command += ["--dashboard-address=127.0.0.1:0", f"--scheduler-file={tmp_path / 'at.json'}"]
        environment = os.environ | {"TMPDIR": str(tmp_path / name)}
        started.append(psutil.Popen(command, env=environment, stderr=subprocess.DEVNULL))

    def address():
        while started[0].poll() is None:
            with suppress(OSError, ValueError):
                return json.loads((tmp_path / "at.json").read_text())["address"]
            time.sleep(0.1)
        pytest.fail("the scheduler did not start")

    try:
        start("scheduler", "scheduler", "--port=0")
        for name in ("one", "two"):
            start(name, "worker", "--nthreads=1", "--no-nanny")
        from distributed import Client

        with Client(address()) as client:
            client.wait_for_workers(2, timeout=120)
        yield address(), started[1:], [tmp_path / "one", tmp_path / "two"]
    finally:
        for process in started:
            with suppress(psutil.NoSuchProcess):
                process.kill()
                process.wait()


def test_a_cluster_gives_the_same_facts_also_when_a_worker_dies(
    dask, tree, record, work, monkeypatch, caplog
):
    address, workers, scratch = dask
    folder = tree(FILES)
    local = record(folder, exact=True).outcomes
    busy = set()

    def watch(*_):
        busy.update(worker.pid for worker in workers if worker.children())

    assert record(folder, scheduler=address, jobs=None, progress=watch).outcomes == local
    assert work.shared
    assert len(busy) == 2
    assert not [path for each in scratch for path in each.glob("headerlint-*")]

    def kill_one(*_):
        if work.shared and workers[0].poll() is None:
            workers[0].kill()

    work.clear()
    assert record(folder, scheduler=address, jobs=None, progress=kill_one).outcomes == local
    assert workers[0].wait(10)

    # One thread is left, and it does the work.
    busy.clear()
    workers = workers[1:]
    assert record(folder, scheduler=address, jobs=None, progress=watch).outcomes == local
    assert busy == {workers[0].pid}

    monkeypatch.setattr(cluster, "_WORKER_WAIT_SECONDS", 3)
    work.clear()
    with pytest.raises(SettingsError, match="no worker joined"):
        record(folder, scheduler=address, jobs=None, progress=kill_one)
    assert "waiting up to 3 s for a worker" in caplog.text


@pytest.mark.parametrize("listens", [False, True])
def test_an_address_with_no_scheduler_is_named(listens, tree, record, monkeypatch):
    import socket

    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listens:
            ours.listen()
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(SettingsError, match=f"no Dask scheduler answers at {address}"):
            record(tree(FILES), scheduler=address)
