"""Headers and machines that misbehave."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest

from headerlint.engine.run import limits
from headerlint.frontend.forkserver import client
from headerlint.frontend.forkserver.builds import known_build
from headerlint.frontend.forkserver.channel import Channel
from headerlint.frontend.forkserver.client import LiveRoot
from headerlint.frontend.worker import process, watch
from headerlint.frontend.worker.process import CompilerProcess
from headerlint.frontend.worker.watch import CompilerLostError

CROWD = {
    "base.h": "#pragma once\nstruct Base {};\n",
    **{f"user{n}.h": f"#include <base.h>\nBase user{n}();\n" for n in range(5)},
}
# Each macro doubles the one before. The first expands to nothing, or to something to keep.
DOUBLING = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(60))
HANG = f"#define M0\n{DOUBLING}M60\n"
HOG = f"#define M0 1,\n{DOUBLING}int hog[] = {{M60}};\n"


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.mark.parametrize(
    ("text", "options", "reason"),
    [
        ("#pragma clang __debug crash\n", {}, "crashed"),
        (HANG, {"timeout": 2}, "more than 2 s"),
        (HOG, {"memory_limit_mb": 128}, "more than 128 MB"),
    ],
    ids=["crash", "hang", "memory"],
)
def test_a_bad_header_costs_only_itself(text, options, reason, live, tree, record, scratch):
    files = CROWD | {"user2.h": "#include <base.h>\n" + text}
    outcomes = record(tree(files), **options).outcomes
    assert {name: each.compiles for name, each in outcomes.items()} == {
        name: None if name == "user2.h" else True for name in files
    }
    assert reason in outcomes["user2.h"].lost
    assert list(scratch.iterdir()) == []


def test_an_error_before_a_crash_is_a_verdict(tree, record):
    text = "template <class T> struct S {\n#pragma clang __debug %s\n};\n"
    crashes = "namespace n {}\nNothing f();\n" + text % "parser_crash"
    outcome = record(tree({"h.h": crashes})).outcomes["h.h"]
    assert outcome.compiles is False
    assert "Nothing" in outcome.errors[0].message


def test_a_lost_header_is_not_cached(tree, record, work, tmp_path):
    folder = tree({"crash.h": "#pragma clang __debug crash\n"})
    for _ in range(2):
        record(folder, use_cache=True, cache_dir=tmp_path / "cache")
    assert work.compiled == ["crash.h", "crash.h"]


def test_a_header_that_includes_itself_for_ever_fails(tree, record):
    outcome = record(tree({"loop.h": "#include <loop.h>\n#include <loop.h>\n"})).outcomes["loop.h"]
    assert "nested too deeply" in outcome.errors[0].message


@pytest.mark.parametrize("nth", range(1, 5))
def test_a_killed_compiler_changes_nothing(nth, tree, record, monkeypatch):
    folder = tree(CROWD | {"bad.h": "#include <base.h>\n#include <gone.h>\n#include <gone2.h>\n"})
    undisturbed = record(folder).outcomes
    answers, calls = CompilerProcess.answers, []

    def disturbed(self, request, memory_limit):
        calls.append(request)
        if len(calls) == nth:
            os.killpg(self._process.pid, signal.SIGKILL)
        return answers(self, request, memory_limit)

    monkeypatch.setattr(CompilerProcess, "answers", disturbed)
    assert record(folder, jobs=1, live_layers=False).outcomes == undisturbed
    assert len(calls) > nth


@pytest.mark.skipif(not known_build(None), reason="this build of libclang has no live layers")
@pytest.mark.parametrize("whom", ["oldest", "newest", "all"])
@pytest.mark.parametrize("nth", range(2, 5))
def test_a_killed_live_layer_changes_nothing(nth, whom, tree, record, monkeypatch):
    more = {f"deep{n}.h": "#include <mid.h>\nNothing f();\n" for n in range(3)}
    folder = tree(CROWD | more | {"mid.h": "#pragma once\n#include <base.h>\nstruct Mid {};\n"})
    undisturbed = record(folder, exact=True).outcomes
    open_another, calls, killed = Channel.open_another, [], []

    def disturbed(self):
        calls.append(self)
        if len(calls) == nth:
            layers = sorted(filter(is_layer, psutil.Process().children(True)), key=lambda p: p.pid)
            killed.extend({"oldest": layers[:1], "newest": layers[-1:], "all": layers}[whom])
            for layer in killed:
                with suppress(psutil.Error):
                    layer.kill()
        return open_another(self)

    monkeypatch.setattr(Channel, "open_another", disturbed)
    assert record(folder, jobs=1).outcomes == undisturbed
    assert killed


@pytest.mark.skipif(not known_build(None), reason="this build of libclang has no live layers")
def test_a_stopped_live_layer_is_built_again(tree, record, monkeypatch):
    monkeypatch.setattr(watch, "_SECONDS_TO_START", 4)
    monkeypatch.setattr(client, "_SECONDS_TO_END", 0.1)
    open_another, stopped = Channel.open_another, []

    def disturbed(self):
        layers = sorted(filter(is_layer, psutil.Process().children(True)), key=lambda p: p.pid)
        if len(layers) > 1 and not stopped:
            stopped.append(layers[-1])
            stopped[0].suspend()
        return open_another(self)

    monkeypatch.setattr(Channel, "open_another", disturbed)
    assert all(outcome.compiles for outcome in record(tree(CROWD), jobs=1).outcomes.values())
    assert stopped
    assert_ended(stopped)


def assert_ended(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE
        return False

    deadline = time.monotonic() + 20
    while any(map(is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not list(filter(is_alive, processes))


def test_a_host_with_no_fork_frees_each_parse(tree, record, monkeypatch, tmp_path):
    freed = tmp_path / "freed"
    start = (
        "import os, sys; del os.fork; sys.path[:] = sys.argv[2:]\n"
        "from headerlint.frontend.libclang import Parsed; free = Parsed.free\n"
        f"Parsed.free = lambda self: (free(self), open({str(freed)!r}, 'a').write('x'))\n"
    )
    monkeypatch.setattr(process, "_START", start + process._START)
    outcomes = record(tree(CROWD), live_layers=False).outcomes
    assert all(outcome.compiles for outcome in outcomes.values())
    assert len(freed.read_text()) > len(CROWD)


def test_a_user_with_no_home_goes_without_a_cache(check, monkeypatch, caplog):
    import pwd

    def no_entry(_):
        raise KeyError

    for name in ("HOME", "XDG_CACHE_HOME", "HEADERLINT_CACHE_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(pwd, "getpwuid", no_entry)
    assert check({"a.h": "#pragma once\n"}).headers[0].compiles
    assert "no home folder" in caplog.text
    assert not os.listdir()


def is_layer(process):
    with suppress(psutil.Error):
        return "forkserver.server" in " ".join(process.cmdline())
    return False


def test_layers_go_on_disk_where_a_parse_cannot_be_held(tree, record, work, monkeypatch, caplog):
    def refused(*_):
        raise CompilerLostError("this system forbids it")

    monkeypatch.setattr(LiveRoot, "start", refused)
    with caplog.at_level("DEBUG", "headerlint.engine"):
        outcomes = record(tree(CROWD)).outcomes
    assert all(outcome.compiles for outcome in outcomes.values())
    assert ("forbids" in caplog.text) == bool(known_build(None))
    assert "#include <user0.h>\n" in set(work.shared) - set(work.plain)


def test_a_full_disk_only_ends_the_sharing(tree, record, work, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=0))
    outcomes = record(tree(CROWD), live_layers=False).outcomes
    assert all(outcome.compiles for outcome in outcomes.values())
    assert work.layers
    assert not work.shared


def is_compiling(run):
    with suppress(psutil.Error):
        return any(child.cpu_times().user > 1 for child in run.children(recursive=True))
    return False


def start(folder, scratch):
    """A run that is busy with headers that never finish."""
    command = [sys.executable, "-m", "headerlint", folder, "-j2", "--no-cache"]
    run = psutil.Popen(
        command,
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        text=True,
        # A shell starts its background jobs, such as these tests, with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not is_compiling(run):
        assert run.poll() is None
        time.sleep(0.05)
    return run, run.children(recursive=True)


def test_ctrl_c_stops_the_compilers_and_leaves_no_files(tree, scratch):
    run, children = start(tree({"one.h": HANG, "two.h": HANG}), scratch)
    run.send_signal(signal.SIGINT)
    assert "Traceback" not in run.communicate(timeout=60)[1]
    assert run.returncode == 130
    assert_ended(children)
    assert list(scratch.iterdir()) == []


def test_a_killed_run_leaves_no_compiler_and_the_next_clears_up(tree, record, scratch):
    run, children = start(tree({"one.h": HANG, "two.h": HANG}, under="hanging"), scratch)
    for each in [run] if sys.platform == "linux" else [run, *children]:
        each.kill()
    run.communicate()
    assert_ended(children)
    assert list(scratch.iterdir())
    record(tree(CROWD))
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/pod/job\n",
            "sys/fs/cgroup/pod/job/memory.max": "max\n",
            "sys/fs/cgroup/pod/memory.max": f"{2 << 30}\n",
        },
        {
            "proc/self/cgroup": "5:cpu:/\n4:memory:/docker/abc\n",
            "sys/fs/cgroup/memory/memory.limit_in_bytes": f"{2 << 30}\n",
        },
    ],
    ids=["v2", "v1"],
)
def test_a_containers_memory_limits_the_jobs(files, tree):
    root = tree(files, under="system")
    assert limits.usable_memory(root) == 2 << 30
    assert limits.default_jobs(root) == 1
    assert not limits.has_room_for_live_layers(1, root)
    assert limits.default_memory_limit(1, root) < 2 << 30
