"""`--suggest-patch`, applied with the real tools and compiled with a real compiler."""

import shutil
import subprocess

import pytest
from real_compiler import build

SHAPE = {"acme/shape.h": "#pragma once\nnamespace acme { struct Shape {}; }\n"}
TOOLS = {"patch": ["patch", "-p1", "-i"], "git": ["git", "apply"]}


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def suggest(tree, check, tmp_path):
    """Returns the tree and the patch for it, having seen that the tree was left alone."""

    def run(files, **options):
        include, patch = tree(files), tmp_path / "fixes.patch"
        before = snapshot(include)
        check(include, suggest_patch=patch, **options)
        assert snapshot(include) == before
        return include, patch

    return run


def apply(include, patch, tool="patch"):
    if not shutil.which(tool):
        pytest.skip(f"needs {tool}")
    subprocess.run([*TOOLS[tool], patch], cwd=include, check=True, capture_output=True)


@pytest.mark.parametrize("tool", TOOLS)
def test_each_kind_of_fix_in_each_kind_of_file(suggest, check, tool):
    files = {
        "acme/crlf.h": b"#pragma once\r\nnamespace acme { Shape make(); }\r\n",
        "acme/latin.h": b"#pragma once\n/* caf\xe9 */ int one() { return 1; }",
        "acme/bom.h": b"\xef\xbb\xbfint two() { return 2; }\n",
        "acme/d\u00e9j\u00e0 vu.h": b"// Licence.\n\n/// A point.\nstruct Point {};\n",
    }
    include, patch = suggest(SHAPE | files)
    apply(include, patch, tool)
    assert [(include / name).read_bytes() for name in files] == [
        b"#pragma once\r\n#include <acme/shape.h>\r\nnamespace acme { Shape make(); }\r\n",
        b"#pragma once\n/* caf\xe9 */ inline int one() { return 1; }",
        b"\xef\xbb\xbf#pragma once\ninline int two() { return 2; }\n",
        b"// Licence.\n\n#pragma once\n/// A point.\nstruct Point {};\n",
    ]
    user = "".join(f"#include <{name}>\n" for name in files) * 2
    assert build(include, user, user) == ""
    assert check(include).findings == ()


def test_inline_goes_where_the_grammar_wants_it(suggest):
    code = """
        #pragma once
        template <class T> int f();
        template <>
        int f<int>() { return 1; }
        [[nodiscard]] int g() { return 1; }
        int g(int) { return 1; }
        int a = 1, b = 2;
        """
    include, patch = suggest({"a.h": code})
    apply(include, patch)
    assert (include / "a.h").read_text().count("inline") == 4
    assert build(include, "#include <a.h>", "#include <a.h>") == ""


def test_a_function_for_c_becomes_static_inline(suggest):
    code = """
        #pragma once
        #ifdef __cplusplus
        extern "C" {
        #endif
        int one(void) { return 1; }
        #ifdef __cplusplus
        }
        #endif
        """
    include, patch = suggest({"a.h": code})
    assert "+static inline int one(void)" in patch.read_text()
    apply(include, patch)
    assert build(include, "#include <a.h>", "#include <a.h>", language="c") == ""


def test_guards_are_mended(suggest, check):
    include, patch = suggest(
        {
            "slip.h": "#ifndef SLIP_H\n#define SLIP_HH\nstruct S {};\n#endif\n",
            "x/util.h": "#ifndef UTIL_H\n#define UTIL_H\nstruct X {};\n#endif\n",
            "y/util.h": "#ifndef UTIL_H\n#define UTIL_H\nstruct Y {};\n#endif  // UTIL_H\n",
        }
    )
    apply(include, patch)
    assert (include / "y/util.h").read_text().count("Y_UTIL_H") == 3
    assert check(include).findings == ()


def test_the_include_stays_out_of_a_branch_that_the_use_is_not_in(suggest):
    code = "#pragma once\n#ifdef EXTRA\n#include <extra.h>\n#endif\nacme::Shape make();\n"
    include, patch = suggest(SHAPE | {"a.h": code})
    apply(include, patch)
    assert (include / "a.h").read_text().startswith("#pragma once\n#include <acme/shape.h>\n")


def test_a_need_that_the_first_one_hid_is_met_too(suggest):
    files = {
        "acme/base.h": "#pragma once\ntemplate <class T> struct Base {};\n",
        "a.h": "#pragma once\nstruct A : Base<int> {\n  void f() { acme::Shape shape; }\n};\n",
    }
    include, patch = suggest(SHAPE | files)
    apply(include, patch)
    assert build(include, "#include <a.h>") == ""


def test_a_fix_that_breaks_another_header_is_left_out(suggest):
    files = {
        "acme/a.h": "#pragma once\nacme::Shape* make();\n",
        "acme/own.h": "#pragma once\nnamespace acme { struct Shape {}; }\n#include <acme/a.h>\n",
        "acme/twice.h": "struct NAME {};\n",
        "acme/good.h": "#pragma once\nint one() { return 1; }\n",
    }
    files["acme/pair.h"] = (
        "#pragma once\n#define NAME A\n#include <acme/twice.h>\n#undef NAME\n"
        "#define NAME B\n#include <acme/twice.h>\n#undef NAME\nextern A a;\nextern B b;\n"
    )
    include, patch = suggest(SHAPE | files)
    apply(include, patch)
    assert build(include, "#include <acme/own.h>\n#include <acme/pair.h>") == ""
    assert "inline" in (include / "acme/good.h").read_text()


def test_an_include_that_does_not_help_is_left_out(suggest):
    files = {
        "a.h": "#pragma once\nstruct A { B b; };\n",
        "b.h": "#pragma once\n#include <a.h>\nstruct B { A a; };\n",
    }
    _, patch = suggest(files)
    assert "@@" not in patch.read_text()


def test_a_generated_header_is_pointed_to_its_generator(suggest):
    code = "// @generated by gen.py\n#pragma once\nacme::Shape make();\n"
    _, patch = suggest(SHAPE | {"ops/make.h": code})
    assert "belongs in its generator" in patch.read_text()
    assert "ops/make.h: include <acme/shape.h>" in patch.read_text()
    assert "@@" not in patch.read_text()


def test_nothing_to_fix_gives_an_empty_patch(suggest):
    assert suggest(SHAPE)[1].read_bytes() == b""


def test_with_a_source_map_the_patch_applies_to_the_repository(suggest, isolated):
    source = isolated / "src" / "make.h"
    source.parent.mkdir()
    source.write_text("#pragma once\nnamespace acme { Shape make(); }\n")
    installed = {path: f"#if 1\n{text}#endif\n" for path, text in SHAPE.items()}
    installed["acme/make.h"] = f"#if 1\n{source.read_text()}#endif\n"
    _, patch = suggest(installed, source_map={"acme/": "src/"}, source_line_offset=1)
    apply(isolated, patch, "git")
    assert source.read_text().splitlines()[:2] == ["#pragma once", "#include <acme/shape.h>"]
    assert "Apply in the repository's root" in patch.read_text()


def test_an_include_is_quoted_as_its_neighbours_are(suggest):
    user = '#pragma once\n#include "acme/base.h"\nnamespace acme { std::vector<Shape> all(); }\n'
    include, patch = suggest(SHAPE | {"acme/base.h": "#pragma once\n", "acme/user.h": user})
    apply(include, patch)
    lines = (include / "acme/user.h").read_text().splitlines()
    assert {'#include "acme/shape.h"', "#include <vector>"} <= set(lines)
