"""layout-depends-on-macro."""

import pytest
from real_compiler import build

SELECT = ["layout-depends-on-macro"]
DEBUG_MEMBER = "struct T {\n#ifndef NDEBUG\nlong owner;\n#endif\nint x; };"


@pytest.mark.parametrize(
    ("config", "code", "flag"),
    [
        ("", DEBUG_MEMBER, "-DNDEBUG"),
        ("", "struct T { int x;\n#if A_LEVEL > 2\nint y;\n#endif\n};", "-DA_LEVEL=3"),
        ("", "struct T {\n#ifdef A_X\nvirtual void f();\n#endif\n};", "-DA_X"),
        ("", "struct T\n#ifdef A_X\n: Base\n#endif\n{ int x; };", "-DA_X"),
        ("", "#ifdef A_X\nstruct T { long x; };\n#else\nstruct T { int x; };\n#endif", "-DA_X"),
        ("", "#ifdef A_X\n#pragma pack(1)\n#endif\nstruct T { char c; int x; };", "-DA_X"),
        ("#ifndef A_N\n#define A_N 8\n#endif", "struct T { char text[A_N]; };", "-DA_N=16"),
        (
            "#ifdef A_X\ntypedef double real;\n#else\nusing real = float;\n#endif",
            "struct T { real x; };",
            "-DA_X",
        ),
        (
            "#ifdef A_X\n#define A_ONLY(x) x\n#else\n#define A_ONLY(x)\n#endif",
            "struct T { int x; A_ONLY(int y;) };",
            "-DA_X",
        ),
        (
            "#if !defined(NDEBUG)\n#define A_CHECKED 1\n#endif",
            "struct T { int x;\n#if A_CHECKED\nint y;\n#endif\n};",
            "-DNDEBUG",
        ),
    ],
)
def test_a_finding_is_another_size(tree, check, config, code, flag):
    include = tree(
        {
            "config.h": f"#pragma once\nstruct Base {{ int b; }};\n{config}\n",
            "a.h": f"#pragma once\n#include <config.h>\n{code}\nstruct Holder {{ T t; }};\n",
        }
    )
    (finding,) = [f for f in check(include, select=SELECT).findings if f.rule in SELECT]
    assert (finding.path, finding.subject) == ("a.h", "T")
    assert f"`{flag}`" in finding.message
    name, _, value = flag[2:].partition("=")
    show_size = "#include <a.h>\ntemplate <int> struct Size; Size<sizeof(T)> size;"
    plain = build(include, f"\n{show_size}")
    assert "Size<" in plain
    assert build(include, f"#define {name} {value or 1}\n{show_size}") != plain


def test_a_template_is_compared_by_its_members(check):
    (finding,) = check(
        {"a.h": f"#pragma once\ntemplate <class> {DEBUG_MEMBER}"}, select=SELECT
    ).findings
    assert "loses the member `owner`" in finding.message


def test_a_macro_that_the_config_sets_is_taken_away(check):
    report = check({"a.h": f"#pragma once\n{DEBUG_MEMBER}"}, select=SELECT, configs=["ndebug"])
    assert "with `-UNDEBUG`, `T` gains the member `owner`" in report.findings[0].message


def test_what_users_cannot_reshape(check):
    code = """
        #pragma once
        #define A_FIXED 1
        /* #undef A_LEFT_OFF */
        struct T {
        #ifndef NDEBUG
          void dump() const { int local; }
          static int count;
        #endif
        #if A_FIXED
          int fixed;
        #endif
        #ifdef A_LEFT_OFF
          int off;
        #endif
        #ifdef _WIN32
          void* handle;
        #endif
        #ifdef A_BROKEN
          Unknown broken;
        #endif
        };
        #ifdef A_EXTRA
        struct Extra { int x; };
        #endif
        """
    assert check({"a.h": code}, select=SELECT).findings == ()
