import platform
import shutil
import sys

import pytest

from headerlint import SettingsError

pytestmark = [
    pytest.mark.usefixtures("shared_cache"),
    pytest.mark.skipif(
        not shutil.which("g++") or (sys.platform, platform.machine()) != ("linux", "x86_64"),
        reason="needs g++ for x86-64 Linux",
    ),
]


def told(report):
    return " ".join(notice.message for notice in report.notices)


def test_it_says_where_the_compiler_agrees_and_where_not(check):
    files = {
        "a/both.h": "#if ON\nUnknown f();\n#endif\n",
        "a/clang.h": "#ifdef __clang__\nOther g();\n#endif\n",
        "a/elsewhere.h": "#ifdef __clang__\nThird g();\n#else\n#error not here\n#endif\n",
    }
    report = check(files, confirm_with="g++", defines=["ON"])
    assert {f.path: f.confirmed for f in report.findings} == {
        "a/both.h": True,
        "a/clang.h": False,
        "a/elsewhere.h": None,
    }
    assert "confirms 1 of 3 failures. It disagrees on 1: a/clang.h:2." in told(report)
    assert len(report.failing) == 3


def test_the_environment_does_not_supply_a_missing_header(check, tree, monkeypatch):
    monkeypatch.setenv("CPATH", str(tree({"zork/zork.h": ""}, under="elsewhere")))
    report = check({"a/a.h": "#include <zork/zork.h>\n"}, confirm_with="g++")
    assert [finding.confirmed for finding in report.findings] == [True]


def test_it_is_not_asked_about_another_architecture(check):
    files = {"a/arm.h": "#ifdef __aarch64__\nUnknown f();\n#endif\n", "a/all.h": "Other g();\n"}
    report = check(files, confirm_with="g++", configs=["aarch64", "nocuda"])
    assert {f.path: f.confirmed for f in report.findings} == {"a/arm.h": None, "a/all.h": True}
    assert "g++ cannot stand for aarch64: it compiles for x86_64" in told(report)


def test_a_compiler_that_hangs_gives_no_verdict(tmp_path, check):
    slow = tmp_path / "slow c++"
    slow.write_text(
        '#!/bin/sh\ntext=$(cat)\ncase "$text" in *a/a.h*) sleep 600;; esac\n'
        'echo "$text" | g++ "$@"\n'
    )
    slow.chmod(0o755)
    files = {"a/a.h": "Unknown f();\n"}
    check(files)  # Once cached, the check itself cannot run into the short timeout.
    (finding,) = check(files, confirm_with=str(slow), timeout=2).findings
    assert finding.confirmed is None
    assert "took over 2 seconds" in finding.remarks[-1]


@pytest.mark.parametrize(
    ("name", "cause"), [("no-such-c++", "no program"), ("", "no program"), ("true", "not work")]
)
def test_what_is_no_compiler_is_refused(check, name, cause):
    with pytest.raises(SettingsError, match=cause):
        check({"a/a.h": ""}, confirm_with=name)
