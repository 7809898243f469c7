"""include-guard and include-case."""

import pytest
from real_compiler import build

TWICE = "#include <a.h>\n#include <a.h>"


def guarded(macro, code):
    return f"#ifndef {macro}\n#define {macro}\n{code}\n#endif\n"


@pytest.mark.parametrize(
    ("code", "subject", "line"),
    [
        ("// No guard.\nstruct A {};\n", "", 2),
        ("#ifndef ACME_A_H\n#define ACME_A_HH\nstruct A {};\n#endif\n", "ACME_A_H", 1),
        (guarded("A_H", "struct A {};") + "struct B {};\n", "A_H", 5),
        ("#ifdef _MSC_VER\n#pragma once\n#endif\ninline void f() {}\n", "", 4),
        ("void f(int a = {});\n", "", 1),
        ("#define MAKE(name) struct name {};\nnamespace n { MAKE(A) }\n", "", 2),
        ("void f();\ntemplate <class T>\nstruct Box final {};\n", "", 3),
    ],
)
def test_a_finding_is_a_failed_second_include(tree, check, code, subject, line):
    include = tree({"a.h": code})
    assert build(include, "#include <a.h>") == ""
    assert "error" in build(include, TWICE)
    (finding,) = check(include).findings
    assert (finding.rule, finding.severity) == ("include-guard", "error")
    assert (finding.subject, finding.line) == (subject, line)


@pytest.mark.parametrize(
    "code",
    [
        "void f();\ntypedef int number;\nstruct A;\n",
        "#if 0\nstruct A {};\n#endif\nvoid f();\n",
        "void f();\n#ifndef HAVE_A\n#define HAVE_A\nstruct A {};\n#endif\n",
        "#if !defined(A_H)\n#define A_H 1\nstruct A {};\n#endif\n",
        "#if !defined(OFF)\n#pragma once\nstruct A {};\n#else\n#error off\n#endif\n",
        "#ifndef ITEM\n#define ITEM(name)\n#endif\nITEM(one)\n#undef ITEM\n",
        "#ifdef Box\n#undef Box\n#define Box Two\n#else\n#define Box One\n#endif\nstruct Box {};\n",
        "#define MAKE(n) struct n {};\n#undef MAKE\n#define MAKE(n) struct n;\nMAKE(Ab)\n",
    ],
)
def test_what_survives_a_second_include_is_no_finding(tree, check, code):
    include = tree({"a.h": code})
    assert build(include, TWICE) == ""
    assert check(include).findings == ()


def test_the_unguarded_header_is_blamed_and_not_its_includer(check):
    report = check({"a.h": "#include <b.h>\nvoid f(B);\n", "b.h": "struct B {};\n"})
    assert [finding.path for finding in report.findings] == ["b.h"]


def test_headers_that_need_a_compile_share_one(check):
    files = {
        "make.h": "#pragma once\n#define MAKE(name) struct name {};\n#define NAME(n) struct n;\n",
        "a.h": "#include <make.h>\nMAKE(A)\n",
        "b.h": "#include <make.h>\nNAME(B)\n",
        "c.h": "void f(int = 1);\n",
    }
    assert [finding.path for finding in check(files).findings] == ["a.h", "c.h"]


@pytest.mark.parametrize(
    ("call", "name", "column"), [("  MAKE(Ab, 1)", "Ab", 8), (" STUB(add)", "add_type", 2)]
)
def test_a_definition_that_a_macro_writes_needs_no_compile(check, call, name, column):
    macros = "#define MAKE(n, v) struct n { int x = v; };\n#define STUB(n) struct n##_type {};\n"
    told = check({"make.h": f"#pragma once\n{macros}", "a.h": f"#include <make.h>\n{call}\n"})
    # Under a condition, only a compile can tell what the macros mean.
    unclear = f"#pragma once\n#ifndef OFF\n{macros}#endif\n"
    compiled = check({"make.h": unclear, "a.h": f"#include <make.h>\n{call}\n"})
    assert "probes" in compiled.timings
    assert "probes" not in told.timings
    (finding,) = told.findings
    assert told.findings == compiled.findings
    assert (finding.line, finding.column) == (2, column)
    assert finding.message.endswith(f"redefinition of '{name}'")


@pytest.mark.parametrize(
    "code",
    [
        "inline int __attribute__((always_inline)) name() { return 0; }",
        "inline decltype(0) name() { return 0; }",
        "struct alignas(8) name {};",
    ],
)
def test_an_attribute_is_not_taken_for_the_name(check, code):
    (finding,) = check({"a.h": code + "\n"}).findings
    assert finding.message.endswith("redefinition of 'name'")


@pytest.mark.parametrize(
    ("code", "fails"),
    [
        ("#include <array>\nvoid f(std::array<bool, 3> mask);\n", False),
        ("namespace a {}\nnamespace b = a;\n", False),
        ("struct Ab {};\n#define LOCAL 1\n#undef LOCAL\n", True),
    ],
)
def test_plain_headers_need_no_compile(tree, check, code, fails):
    include = tree({"a.h": code})
    assert bool(build(include, TWICE)) == fails
    report = check(include)
    assert (bool(report.findings), "probes" in report.timings) == (fails, False)


def test_a_part_of_one_guarded_header_is_a_note(check):
    files = {"a.h": '#pragma once\n#include "a-inl.h"\n', "a-inl.h": "struct A {};\n"}
    assert {finding.severity for finding in check(files).findings} <= {"note"}


def test_a_shared_guard_loses_the_second_header(tree, check):
    include = tree(
        {"x/util.h": guarded("UTIL_H", "struct X {};"), "y/util.h": guarded("UTIL_H", "struct Y;")}
    )
    assert "does not name a type" in build(
        include, "#include <x/util.h>\n#include <y/util.h>\nY* y;"
    )
    (finding,) = check(include).findings
    assert (finding.path, finding.subject, finding.severity) == ("y/util.h", "UTIL_H", "error")
    assert [related.path for related in finding.related] == ["x/util.h"]
    assert [f.path for f in check(include, only=["x/util.h"]).findings] == ["x/util.h"]


def test_copies_may_share_a_guard(check):
    code = guarded("UTIL_H", "struct X {};")
    assert check({"x/util.h": code, "y/util.h": f"// A copy.\n{code}"}).findings == ()


def test_alternatives_that_share_a_guard_are_a_note(check):
    files = {
        "big.h": guarded("IMPL_H", "typedef long word;"),
        "tiny.h": guarded("IMPL_H", "typedef int word;"),
        "word.h": "#pragma once\n#ifdef BIG\n#include <big.h>\n#else\n#include <tiny.h>\n#endif\n",
    }
    assert [finding.severity for finding in check(files).findings] == ["note"]


@pytest.mark.parametrize("config", ["macos", "windows"])
def test_case_is_reported_where_the_platform_hides_it(check, config):
    files = {
        "acme/shape.h": "#pragma once\nstruct Shape {};\n",
        "acme/io/draw.h": '#pragma once\n#include "../Shape.h"\n#include <acme/shape.h>\n',
    }
    report = check(files, configs=[config])
    (finding,) = report.findings
    assert (finding.rule, finding.severity) == ("include-case", "warning")
    assert (finding.subject, finding.line, finding.help) == ("../Shape.h", 2, "Write `../shape.h`.")
    assert {row.status for row in report.headers} == {"clean"}
