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
        (
            "#include <climits>\n\nstatic int most(INT_MAX);\n",
            "",
            3,
        ),
        ("#ifndef ACME_LOG\n#define ACME_LOG(...)\n#endif\nstruct A {};\n", "", 4),
        ("#ifdef A_H\n#error twice\n#endif\n#define A_H\n", "", 2),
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


def test_each_header_of_a_batch_gets_the_verdict_of_its_own_compile(tree, check):
    files = {
        "a.h": "#define HAVE_SPAN 1\nvoid clash(int);\n",
        "b.h": "#ifndef HAVE_SPAN\nstruct Span {};\n#endif\n",
        "c.h": "int clash(int);\n",
        "d.h": "struct D {};\n",
        "e.h": '#include "e.inc"\n',
        "e.inc": "struct E {};\n",
        "f.h": "void f();\n",
        "g.h": "void g(int = 1);\n",
    }
    include = tree(files)
    headers = [name for name in files if name.endswith(".h")]
    failing = [name for name in headers if build(include, f"#include <{name}>\n" * 2)]
    assert failing == ["b.h", "d.h", "e.h", "g.h"]
    assert [f.path for f in check(include).findings if f.rule == "include-guard"] == failing


def test_the_first_of_a_pair_may_refuse_a_second_include(check):
    files = {
        "begin.h": "#ifdef PACKING\n#error nested\n#endif\n#define PACKING\n",
        "end.h": "#undef PACKING\n",
    }
    assert check(files).findings == ()


@pytest.mark.parametrize(
    "code",
    [
        "#ifndef LEAN\n#define LEAN\n#endif\nvoid NAME();\n",
        guarded("BUSY", "void NAME();\n#undef BUSY"),
        "#ifdef ON_MARS\n" + guarded("IMPL_H", "void NAME();") + "#endif\n",
    ],
)
def test_a_macro_that_hides_nothing_is_no_shared_guard(check, code):
    files = {f"{name}.h": code.replace("NAME", name) for name in "ab"}
    assert check(files).findings == check(files, only=["a.h"]).findings == ()


def test_a_part_of_one_guarded_header_is_no_error(check):
    files = {"a.h": '#pragma once\n#include "a-inl.h"\n', "a-inl.h": "struct A {};\n"}
    assert {finding.severity for finding in check(files).findings} <= {"warning"}


def test_two_variants_that_share_their_guards_are_one_warning(check):
    files = {
        f"{folder}/{name}.h": f"#ifndef {name}_H\n#define {name}_H\nint {folder}();\n#endif\n"
        for folder in ("plain", "reentrant")
        for name in ("geom", "io", "mem")
    }
    (finding,) = check(files).findings
    assert (finding.excuse, finding.members) == ("alternative-folders", ("geom_H", "io_H", "mem_H"))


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


def test_alternatives_that_share_a_guard_are_a_warning(check):
    files = {
        "big.h": guarded("IMPL_H", "typedef long word;"),
        "tiny.h": guarded("IMPL_H", "typedef int word;"),
        "word.h": "#pragma once\n#ifdef BIG\n#include <big.h>\n#else\n#include <tiny.h>\n#endif\n",
    }
    assert [finding.severity for finding in check(files).findings] == ["warning"]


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


def test_a_guard_that_a_supplied_dependency_has_too(check, tree):
    text = "#ifndef GRID_H\n#define GRID_H\nnamespace {} {{ struct Grid; }}\n#endif\n"
    moss = tree({"moss/grid.h": text.format("moss")}, "moss/include")
    (finding,) = check({"acme/grid.h": text.format("acme")}, with_targets=[moss]).findings
    assert (finding.rule, finding.subject, finding.severity) == (
        "include-guard",
        "GRID_H",
        "warning",
    )
    assert not check({"acme/grid.h": text.format("moss")}, with_targets=[moss]).findings
