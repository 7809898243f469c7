import pytest

pytestmark = pytest.mark.usefixtures("shared_cache")
ONCE = "#pragma once\n"


def found(check, rule, files, **options):
    report = check(
        {f"a/{name}": ONCE + text for name, text in files.items()}, select=[rule], **options
    )
    assert report.complete
    return [finding for finding in report.findings if finding.rule == rule]


def test_a_warning_is_reported_once_for_its_flag_and_file(check):
    files = {
        "w.h": "inline void f(int x) {}\ninline void g(int y) {}\n",
        "user.h": "#include <a/w.h>\n#define SIZE 1\n",
        "other.h": "#define SIZE 2\n",
        "old.h": "#warning this header is deprecated\n",
    }
    findings = found(check, "compiler-warning", files)
    assert [(f.path, f.line, f.subject) for f in findings] == [("a/w.h", 2, "-Wunused-parameter")]
    assert [place.line for place in findings[0].related] == [3]


def test_the_configs_flags_add_and_remove_warnings(check, isolated):
    flags = '["-Wshadow", "-Wno-unused-parameter"]'
    (isolated / "headerlint.toml").write_text(f"[configs.own]\narguments = {flags}\n")
    files = {"w.h": "inline int f(int x, int y) { { int x = 1; return x; } }\n"}
    assert [f.subject for f in found(check, "compiler-warning", files, configs=["own"])] == [
        "-Wshadow"
    ]


def test_only_a_warning_that_libclang_lacks_names_its_compiler(gcc, check):
    files = {"w.h": "inline bool f(unsigned x, int y) { return x >= 0; }\n"}
    findings = found(check, "compiler-warning", files, compilers=[gcc])
    assert {f.subject: bool(f.compilers) for f in findings} == {
        "-Wunused-parameter": False,
        "-Wtype-limits": True,
    }


@pytest.mark.parametrize(
    ("first", "second", "name"),
    [
        ("struct Options { int a; };", "struct Options { int b; };", "Options"),
        ("using step = void (*)(int);", "using step = void (*)();", "step"),
        ("enum Level { Low };", "#define Low 1", "Low"),
        ("#define Low 1", "enum Level { Low };", "Low"),
        ("int pick(long);", "int pick(char);\ninline int one() { return pick(1); }", "pick"),
        ("#define SEEN", "#ifndef SEEN\nstruct Part;\n#endif\nPart* part();", "Part"),
    ],
)
def test_a_conflict_names_its_pair_and_its_name(check, first, second, name):
    files = {"x.h": first, "y.h": second, "m.h": "int fine();", "z.h": "#include <a/y.h>"}
    (finding,) = found(check, "header-conflict", files)
    assert finding.subject == name
    assert ("one definition" in finding.help) == (name in ("Options", "step"))
    assert "`a/x.h`" in finding.message
    assert "`a/y.h`" in finding.message


def test_a_refusal_and_a_failure_of_three_are_no_conflicts(check):
    files = {
        "a.h": "#define A\n",
        "b.h": "#define B\n",
        "c.h": "#if defined A && defined B\nbroken\n#endif\n",
        "d.h": "#ifdef A\n#error choose one\n#endif\n",
    }
    assert found(check, "header-conflict", files) == []


def test_a_part_does_not_conflict_with_the_header_that_includes_it(check):
    files = {
        "a/whole.h": ONCE + "#define WHOLE\n#include <a/part.h>\n",
        "a/part.h": "#ifdef WHOLE\nstruct Part {};\n#endif\n",
    }
    report = check(files, select=["header-conflict"])
    assert "header-conflict" in report.rules
    assert "header-conflict" not in {finding.rule for finding in report.findings}


@pytest.mark.parametrize(("between", "conflicts"), [("#else", 0), ("#endif\n#ifdef SLOW", 1)])
def test_variants_that_a_header_chooses_between_do_not_conflict(check, between, conflicts):
    files = {
        "fast.h": "struct Lock { int word; };",
        "slow.h": "struct Lock { long word; };",
        "lock.h": f"#ifdef FAST\n#include <a/fast.h>\n{between}\n#include <a/slow.h>\n#endif\n",
    }
    assert len(found(check, "header-conflict", files)) == conflicts
