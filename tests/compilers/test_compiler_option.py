import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from headerlint import SettingsError
from headerlint.checks.compile import compilers

ONCE = "#pragma once\n"
ONLY_CLANG = "struct Box { template <class T> void put(); template <> void put<int>(); };\n"


@pytest.fixture
def batched(monkeypatch):
    """Has even a few small headers share a compile."""
    monkeypatch.setattr(compilers, "CHEAP_SECONDS", 0)


def failed(report):
    (row,) = report.compilers
    return row.failed


def test_a_failure_is_one_finding_and_leaves_the_status_alone(gcc, check):
    files = {
        "a/box.h": ONCE + ONLY_CLANG,
        "a/all.h": "#include <a/box.h>\n",
        "a/fine.h": "int f();",
    }
    report = check(files, compilers=[gcc])
    (finding,) = report.findings
    assert (finding.rule, finding.path, finding.line) == ("compile-error", "a/box.h", 2)
    assert finding.affected == failed(report) == ("a/all.h", "a/box.h")
    assert finding.compilers == (report.compilers[0].name,)
    assert {row.status for row in report.headers} == {"clean"}
    assert (report.compilers[0].checked, report.exit_code) == (3, 1)


def test_headers_that_only_conflict_are_not_blamed(gcc, batched, check):
    files = {f"a/{name}.h": f"{ONCE}typedef {name} id;\n" for name in ("int", "char", "long")}
    files["a/user.h"] = "#include <a/long.h>\n"
    report = check(files, compilers=[gcc])
    assert (report.findings, report.compilers[0].checked, report.exit_code) == ((), 4, 0)


@pytest.mark.parametrize(
    ("text", "subject"),
    [
        ("#ifdef __clang__\n#include <climits>\n#endif\nint most = INT_MAX;", "INT_MAX"),
        ("#include <a/port.h>\nenum class Kind : uint8_t { one };", "uint8_t"),
        ("#include <a/port.h>\nMeter length();", "Meter"),
        ("#include <a/port.h>\n#if !IS_CLANG\nInch width();\n#endif", "Inch"),
    ],
)
def test_an_earlier_header_does_not_supply_a_missing_include(gcc, batched, check, text, subject):
    files = {
        "a/a.h": ONCE + "#include <climits>\n#include <stdint.h>\n",
        "a/inch.h": ONCE + "struct Inch;",
        "a/meter.h": ONCE + "struct Meter;",
        "a/port.h": ONCE + "#ifdef __clang__\n#define IS_CLANG 1\n"
        "#include <stdint.h>\n#include <a/meter.h>\n#endif\n",
        # It reads the most, so that it would stand last in a batch.
        "a/z.h": "#include <cstdio>\n#include <cstring>\n#include <ctime>\n" + text,
    }
    report = check(files, compilers=[gcc])
    errors = [finding for finding in report.findings if finding.compilers]
    assert [(f.rule, f.subject) for f in errors] == [("not-self-contained", subject)]


@pytest.mark.parametrize("only", [[], ["a/detail/part.h"]])
@pytest.mark.parametrize(("rest", "blamed"), [("", []), (ONLY_CLANG, ["a/detail/part.h"])])
def test_a_fragment_is_judged_by_its_parent_with_that_compiler(gcc, check, only, rest, blamed):
    for_clang = "#ifdef __clang__\nstruct Meter;\n#endif\n"
    files = {
        "a/a.h": ONCE + "struct Meter {};\n#include <a/detail/part.h>\n",
        "a/detail/part.h": ONCE + for_clang + "Meter length();\n" + rest,
    }
    report = check(files, compilers=[gcc], only=only)
    assert [finding.path for finding in report.findings] == blamed
    assert report.exit_code == len(blamed)


def test_a_shared_guard_hides_nothing(gcc, batched, check):
    guarded = "#ifndef SAME\n#define SAME\n%s#endif\n"
    report = check({"a/a.h": guarded % "", "a/b.h": guarded % ONLY_CLANG}, compilers=[gcc])
    assert failed(report) == ("a/b.h",)


def test_sound_headers_share_a_compile_which_is_cached_until_an_edit(
    wrapper, batched, check, tmp_path
):
    log = tmp_path / "log"
    counting = wrapper(f'case "$text" in *"<a/"*) echo >> {log};; esac')
    files = {f"a/h{number}.h": f"int f{number}();\n" for number in range(9)}
    for options in ({}, {"select": ["macro-clash"]}):
        assert failed(check(files, compilers=[counting], **options)) == ()
    assert log.read_text() == "\n"
    assert failed(check(files | {"a/h3.h": ONLY_CLANG}, compilers=[counting])) == ("a/h3.h",)


@pytest.mark.parametrize(("user", "compiles"), [("", 1), ("#define part other\n", 2)])
def test_a_file_that_two_roots_reach_splits_a_batch_only_if_it_reads_differently(
    wrapper, batched, check, tmp_path, user, compiles
):
    log = tmp_path / "log"
    counting = wrapper(f'case "$text" in *"<a/"*) echo >> {log};; esac')
    files = {
        "a/api/b/part.h": ONCE + "int part();\n",
        "a/user.h": ONCE + user + "#include <b/part.h>\n",
    }
    assert failed(check(files, compilers=[counting], roots=[".", "a/api"])) == ()
    assert log.read_text() == "\n" * compiles


def test_a_changed_compiler_is_asked_again(wrapper, check):
    files = {"a/a.h": "#ifdef NEWER\n#error too new\n#endif\n"}
    assert failed(check(files, compilers=[wrapper("")])) == ()
    assert failed(check(files, compilers=[wrapper('set -- -DNEWER "$@"')])) == ("a/a.h",)


@pytest.mark.parametrize(
    ("action", "why"),
    [
        ("kill -SEGV $$", "stopped with status -11"),
        ("echo 'a.h:1:1: internal compiler error: oops'; exit 1", "it crashed"),
        ("exec yes > /dev/null", "took over 1 seconds"),
    ],
)
def test_no_answer_makes_the_run_incomplete(wrapper, check, action, why):
    files = {"a/bad.h": "", "a/good.h": ""}
    check(files)  # Once cached, libclang cannot run into the short timeout.
    faulty = wrapper(f'case "$text" in *bad.h*) {action};; esac')
    report = check(files, compilers=[faulty], timeout=1)
    (notice,) = (notice for notice in report.notices if notice.incomplete)
    assert "(a/bad.h)" in notice.message
    assert why in notice.message
    assert (report.compilers[0].checked, report.exit_code) == (1, 3)


def test_a_config_with_no_compiler_is_never_a_pass(gcc, check):
    with pytest.raises(SettingsError, match="cannot stand for aarch64: it compiles for x86_64"):
        check({"a/a.h": ""}, compilers=[gcc], configs=["aarch64"])
    assert check({"a/a.h": ""}, compilers=[gcc], configs=["aarch64", "nocuda"]).exit_code == 3


def test_a_missing_compiler_is_refused(check):
    with pytest.raises(SettingsError, match="--compiler: there is no program 'no-such-c"):
        check({"a/a.h": ""}, compilers=["no-such-c++"])


def test_a_small_library_gets_a_compile_for_each_header(gcc, check):
    late = "#include <memory>\nstruct Impl;\nstruct A { A(); ~A(); std::unique_ptr<Impl> p = 0; };"
    files = {
        "a/a.h": late.replace("= 0", "= nullptr"),
        "a/b.h": "#include <memory>\nstruct Impl {};",
    }
    assert failed(check(files, compilers=[gcc])) == ("a/a.h",)


@pytest.mark.parametrize(("option", "broken"), [("", ()), (" -std=c++20", ("a/a.h",))])
def test_the_commands_own_standard_wins(gcc, check, option, broken):
    assert failed(check({"a/a.h": "inline int requires = 1;"}, compilers=[gcc + option])) == broken


@pytest.mark.parametrize("option", ["", " -fmessage-length=20"])
def test_a_message_is_read_whole_whatever_it_says(gcc, check, option):
    text = '#ifndef __clang__\nstatic_assert(false, "the pool is out of memory");\n#endif\nint a();'
    report = check({"a/a.h": text}, compilers=[gcc + option])
    assert report.exit_code == 1
    assert "the pool is out of memory" in report.findings[0].message


def test_the_timeout_holds_for_a_compiler_that_hangs_at_once(wrapper, check):
    with pytest.raises(SettingsError, match="took over 1 seconds"):
        check({"a/a.h": ""}, compilers=[wrapper("exec yes > /dev/null")], timeout=1)


def _has_lifeline(process):
    """Whether it holds a pipe that signals it. The run arms that just after starting a compiler."""
    infos = (file.read_text() for file in Path(f"/proc/{process.pid}/fdinfo").iterdir())
    return any(int(re.search(r"flags:\s*(\d+)", info)[1], 8) & os.O_ASYNC for info in infos)


@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_signal_leaves_no_process_and_no_folder(wrapper, tree, tmp_path, monkeypatch, sent, code):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    pid = tmp_path / "pid"
    stuck = wrapper(f'case "$text" in *a/a.h*) sleep 600 & echo $! > {pid}; wait;; esac')
    command = [sys.executable, "-m", "headerlint", tree({"a/a.h": ""}), "--compiler", stuck]
    # A shell has its background jobs ignore Ctrl-C, and children inherit that.
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while process.poll() is None and not (pid.exists() and pid.read_text()):
            time.sleep(0.05)
        sleeper = psutil.Process(int(pid.read_text()))
        deadline = time.monotonic() + 10
        while sys.platform == "linux" and time.monotonic() < deadline:
            # While `sleep` starts, it opens and closes files of its own.
            with suppress(FileNotFoundError):
                if _has_lifeline(sleeper):
                    break
            time.sleep(0.05)
        process.send_signal(sent)
    assert process.returncode == code
    assert not psutil.wait_procs([sleeper], 10)[1] or sleeper.status() == psutil.STATUS_ZOMBIE
    subprocess.run([*command[:4], "--no-cache"], check=True)
    assert list(scratch.iterdir()) == []
