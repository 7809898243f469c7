"""What `diff` decides: the step that a release needs, its soname, and its notes."""

import subprocess

import pytest
from real_linker import program

from headerlint import SettingsError, diff, render

API = '#pragma once\n#define API __attribute__((visibility("default")))\n'
ONE, TWO = "inline int a() { return 1; }\n", "inline int b() { return 2; }\n"


@pytest.fixture
def release(tree):
    def write(version, text, code=None, soname="libwren.so.1", others=None):
        package = f"Name: wren\nDescription: d\nVersion: {version}\n"
        files = {"include/wren/wren.h": API + text, "lib/pkgconfig/wren.pc": package}
        folder = tree(files | (others or {}), under=f"r{version.replace('.', '_')}")
        if code is not None:
            command = [program("g++"), "-shared", "-fPIC", "-xc++", "-", f"-Wl,-soname,{soname}"]
            command += ["-include", folder / "include/wren/wren.h", "-o", folder / "lib" / soname]
            subprocess.run(command, input=code, text=True, check=True)
        return folder

    return write


@pytest.mark.parametrize(
    ("old", "new", "step"),
    [
        (ONE, ONE.replace("1", "3"), "patch"),
        (ONE, ONE + "namespace detail { int helper(); }\n", "patch"),
        (ONE, ONE + TWO, "minor"),
        (ONE, f"[[deprecated]] {ONE}", "minor"),
        (ONE + TWO, ONE, "major"),
        (ONE, ONE + "Unknown c();\n", "major"),
    ],
)
def test_the_report_ends_with_the_step(release, old, new, step):
    report = diff(release("1.0", old), release("1.1", new), jobs=1)
    assert report.bump == step
    assert f"the release needs a {step} step" in render(report, "text").splitlines()[-1]


@pytest.mark.parametrize(
    ("allow", "versions", "code"),
    [
        ("minor", ("1.0", "2.0"), 1),
        ("major", ("1.0", "1.1"), 0),
        ("declared", ("1.2.0", "1.3.0"), 1),
        ("declared", ("1.2.0", "2.0.0"), 0),
        ("declared", ("0.2.0", "0.3.0"), 0),
        ("declared", ("0.2.0", "0.2.1"), 1),
    ],
)
def test_allow_gates_a_removal(release, allow, versions, code):
    old = release(versions[0], ONE, others={"include/wren/b.h": API + TWO})
    assert diff(old, release(versions[1], ONE), allow=allow, jobs=1).exit_code == code


def test_a_major_step_excuses_no_broken_header(release):
    sides = release("1.0", ONE), release("2.0", "Unknown a();\n")
    assert diff(*sides, allow="major", jobs=1).exit_code == 1


def test_a_declared_step_needs_versions(tree):
    sides = [tree({"include/a.h": API + ONE}, under=name) for name in ("old", "new")]
    with pytest.raises(SettingsError, match="needs both versions"):
        diff(*sides, allow="declared", jobs=1)


def test_an_entry_point_that_was_not_compared_leaves_the_run_incomplete(release):
    assert diff(release("1.0", "Unknown a();\n"), release("1.1", ONE), jobs=1).exit_code == 3


INLINE = "namespace detail {{ API int {0}(); }} inline int level() {{ return detail::{0}(); }}\n"
INSTANCE = "template <class T> struct API Sink {{ Sink({}); }};\nusing IntSink = Sink<int>;\n"
BREAKS = {
    "detail::spare()": [
        (INLINE.format(name), f"int detail::{name}() {{ return 0; }}")
        for name in ("spare", "other")
    ],
    "Sink<int>::Sink(int)": [
        (
            INSTANCE.format(a),
            f"template <class T> Sink<T>::Sink({b}) {{}} template struct Sink<int>;",
        )
        for a, b in (("int", "int"), ("int, int = 0", "int, int"))
    ],
    "Pen": [
        (f"struct API Pen {{ {first} virtual int ink(); }};\n", "int Pen::ink() { return 0; }")
        for first in ("", "virtual int nib() { return 1; }")
    ],
}


@pytest.mark.parametrize("name", BREAKS)
def test_a_break_needs_another_soname(release, name):
    old, new = BREAKS[name]

    def broken(version, before, after):
        sides = release(f"{version}.0", *old, before), release(f"{version}.1", *new, after)
        return [f.members for f in diff(*sides, jobs=1).findings if f.rule == "soname-unchanged"]

    assert broken(1, "libwren.so.1", "libwren.so.1") == [(name,)]
    assert broken(2, "libwren.so.1", "libwren.so.2") == []
    assert broken(3, "libwren.so", "libwren.so") == []


def test_an_export_that_no_header_offered_may_go(release):
    text, code = "API int a();\n", "int a() { return 0; }"
    sides = release("1.0", text, code + "int leaked() { return 0; }"), release("1.1", text, code)
    report = diff(*sides, jobs=1)
    assert (report.findings, report.bump, "abi-changed" in report.rules) == ((), "patch", True)


def test_notes_hold_the_changes_and_nothing_else(release):
    old = release("1.0", "int gone(); int aged(); int wider(int); int moved();\n")
    text = "[[deprecated]] int aged(); int wider(char*); int fresh(); using namespace std;\n"
    new = release("2.0", f"namespace std {{}}\n{text}", others={"include/wren/b.h": "int moved();"})
    notes = render(diff(old, new, jobs=1), "notes")
    headings = [line for line in notes.splitlines() if line.startswith("#")]
    assert headings == ["### Removed", "### Changed", "### Deprecated", "### Added (1 name)"]
    assert "`moved` is now in" in notes
    assert not [word for word in ("+ int moved", "using", "headerlint", "|") if word in notes]


def test_a_setting_that_configure_turned_on_is_no_new_api(release):
    sides = release("1.0", "/* #undef HAVE_RANDOM */\n"), release("1.1", "#define HAVE_RANDOM 1\n")
    assert diff(*sides, jobs=1).bump == "patch"


@pytest.mark.parametrize(("reader", "is_broken"), [("", False), ("return s.used;", True)])
def test_an_internal_struct_binds_the_soname_only_through_inline_code(release, reader, is_broken):
    text = "struct wren_internal {{ {} }};\ninline int peek(wren_internal s) {{ {} return 0; }}\n"
    text += "API int a(int used);\n"
    sides = [
        release(
            version,
            text.format(fields, reader),
            "int a(int) { return 0; }",
        )
        for version, fields in (("1.0", "int used, spare;"), ("1.1", "int spare, used;"))
    ]
    rules = {finding.rule for finding in diff(*sides, jobs=1).findings}
    assert rules == {"abi-changed", *["soname-unchanged"] * is_broken}


def test_a_variable_that_becomes_a_string_flips_no_abi(release):
    text = "#include <string>\nAPI void put(std::string);\nextern API {} limit;\n"
    sides = [
        release(version, text.format(kind), f"void put(std::string) {{}} {kind} limit;")
        for version, kind in (("1.0", "double"), ("1.1", "std::string"))
    ]
    rules = {finding.rule for finding in diff(*sides, jobs=1).findings}
    assert ("soname-unchanged" in rules, "abi-mismatch" in rules) == (True, False)


def test_each_overload_is_paired_with_its_own_successor(release):
    text = "API int pack(int*{0});\nAPI int pack(char*, int{0});\n"
    code = "int pack(int*{0}) {{ return 0; }} int pack(char*, int{0}) {{ return 0; }}"
    old = release("1.0", text.format(""), code.format(""))
    new = release("1.1", text.format(", bool = true"), code.format(", bool"))
    [changed] = (each for each in diff(old, new, jobs=1).findings if each.rule == "abi-changed")
    assert [("char" in each.before, "char" in each.after) for each in changed.changes] == [
        (False, False),
        (True, True),
    ]


def test_a_field_that_a_macro_writes_into_many_structs_is_one_finding(release):
    structs = "".join(f"struct Handle{n} {{ LINKS; }};\n" for n in range(5))
    sides = [
        release(version, f"struct Queue {{ void *a, *b; }};\n#define LINKS {links}\n{structs}")
        for version, links in (("1.0", "void* queue[2]"), ("1.1", "Queue queue"))
    ]
    assert [len(finding.members) for finding in diff(*sides, jobs=1).findings] == [5]
