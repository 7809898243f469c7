import pytest

from headerlint import SettingsError

pytestmark = pytest.mark.usefixtures("gcc")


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


def test_a_compiler_that_crashes_gives_no_verdict(wrapper, check):
    crashing = wrapper('case "$text" in *a/a.h*) exit 4;; esac')
    (finding,) = check({"a/a.h": "Unknown f();\n"}, confirm_with=crashing).findings
    assert finding.confirmed is None
    assert "stopped with status 4" in finding.remarks[-1]


def test_it_keeps_the_warning_flags_that_it_knows(check, isolated):
    flags = '["-Wunused-parameter", "-Wshadow-all", "-Werror"]'
    (isolated / "headerlint.toml").write_text(f"[configs.picky]\narguments = {flags}\n")
    report = check(
        {"a/a.h": "#pragma once\ninline void f(int x) {}\n"}, confirm_with="g++", configs=["picky"]
    )
    assert [finding.confirmed for finding in report.findings] == [True]
    assert "g++ ran without -Wshadow-all" in told(report)


@pytest.mark.parametrize(
    ("name", "cause"), [("no-such-c++", "no program"), ("", "no program"), ("true", "not work")]
)
def test_what_is_no_compiler_is_refused(check, name, cause):
    with pytest.raises(SettingsError, match=cause):
        check({"a/a.h": ""}, confirm_with=name)
