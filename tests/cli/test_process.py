"""What only a real process shows: signals, closed pipes and encodings."""

import os
import signal
import subprocess
import sys
import time
import zipfile

import psutil
import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")

BROKEN = {"größe.h": "#pragma once\nUnbekannt größe(); // ✓\n"}
ENDLESS = """
#pragma once
template <long N, long M> struct Tree { Tree<N + 1, M * 2> left; Tree<N + 1, M * 2 + 1> right; };
template <long M> struct Tree<40, M> {};
Tree<0, 1>* grow(Tree<0, 1> tree) { return nullptr; }
"""


@pytest.fixture
def start(request):
    def spawn(*arguments, env=(), **streams):
        return subprocess.Popen(
            [sys.executable, "-m", "headerlint", *map(str, arguments)],
            env={**os.environ, "PYTHONPATH": str(request.config.rootpath), **dict(env)},
            # A shell starts its background jobs, such as these tests, with Ctrl-C ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams},
        )

    return spawn


@pytest.mark.parametrize("format", ["text", "json"])
def test_a_reader_that_leaves_changes_no_exit_code(start, tree, format):
    reading, writing = os.pipe()
    os.close(reading)
    process = start(tree({"a.h": ""}), "--format", format, stdout=writing)
    os.close(writing)
    assert process.communicate()[1] == b""
    assert process.returncode == 0


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_report_that_cannot_be_written_does_not_pass(start, tree):
    with open("/dev/full", "wb") as full:
        process = start(tree({"a.h": ""}), "--format", "json", stdout=full)
    assert b"No space left" in process.communicate()[1]
    assert process.returncode == 2


def test_a_terminal_without_unicode(start, tree):
    process = start(tree(BROKEN), env={"PYTHONIOENCODING": "ascii"})
    out, err = process.communicate()
    assert (process.returncode, err) == (1, b"")
    assert "Unbekannt" in out.decode("ascii")


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_stopped_run_leaves_nothing_behind(start, tmp_path, name):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("include/a.h", ENDLESS)
    process = start(tmp_path / "a.zip", "-o", "report.json", env={"TMPDIR": str(scratch)})
    while not (workers := psutil.Process(process.pid).children(recursive=True)) or not any(
        scratch.rglob("a.h")
    ):
        assert process.poll() is None
        time.sleep(0.05)
    process.send_signal(getattr(signal, name))
    errors = process.communicate(timeout=60)[1]
    assert process.returncode == 128 + getattr(signal, name)
    assert b"Traceback" not in errors
    assert not any(scratch.iterdir())
    assert not os.listdir()
    left = psutil.wait_procs(workers, timeout=10)[1]
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in left)
