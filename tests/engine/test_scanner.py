"""Our preprocessor must take the branches that the compiler takes."""

import pytest

from headerlint.cxx.lexer import Code, Directive, lex

PRELUDE = """
#define ONE 1
#define EMPTY
#define SELF SELF
#define ADD(a, b) ((a) + (b))
#define CAT(a, b) a##b
#define XCAT(a, b) CAT(a, b)
#define SECOND(a, b, ...) b
#define PICK(...) SECOND(__VA_ARGS__, 0, 0)
#define HAS(x) __has_builtin(x)
#define IS_ONE defined(ONE)
#define NAME <yes.inc>
#pragma push_macro("ONE")
#undef ONE
#define ONE 2
#pragma pop_macro("ONE")
"""
CONDITIONS = {
    "ONE == 1": True,
    "defined EMPTY && !defined(NOTHING)": True,
    "SELF": False,
    "ADD(ONE, ADD(1, 1)) * 2 == 6": True,
    "XCAT(ONE, 0) == 10 && CAT(ONE, 0) == 0": True,
    "PICK(0, 7) == 7 && !PICK(7)": True,
    "IS_ONE": True,
    "-1 < 0u": False,
    "-7 / 2 == -3 && -7 % 2 == -1": True,
    "0 && 1 / 0": False,
    "010 == 8 && 0x1'0 == 16 && 0b11 == 3 && 1ULL << 63 > 0": True,
    "'a' == 97 && '\\n' == 10": True,
    "true and not false": True,
    "0 ? 1 : 2 == 3": False,
    "1 /* a\n comment */ - 1": False,
    "1 \\\n && 0": False,
    "__cplusplus >= 201703L && defined(__clang__)": True,
    "HAS(__builtin_expect) && !HAS(no_such_builtin)": True,
    "__has_cpp_attribute(nodiscard) > 201600 && __has_attribute(noinline)": True,
    "__has_include(<stddef.h>) && __has_include(NAME)": True,
    '__has_include("nothing.inc")': False,
}


def test_conditions_are_decided_as_the_compiler_decides_them(tree, check, caplog):
    files = {"yes.inc": "#error yes\n", "prelude.inc": PRELUDE}
    for index, condition in enumerate(CONDITIONS):
        files[f"h{index}.hpp"] = f'#include "prelude.inc"\n#if {condition}\n#include NAME\n#endif\n'
    with caplog.at_level("DEBUG", "headerlint.engine"):
        rows = {row.path: row.compiles for row in check(tree(files)).headers}
    assert {c: not rows[f"h{i}.hpp"] for i, c in enumerate(CONDITIONS)} == CONDITIONS
    assert "to do next" in caplog.text
    assert "scanner was wrong" not in caplog.text


@pytest.mark.parametrize(
    ("text", "directives"),
    [
        ("/* a\n#no\n*/ #yes\n", [(3, "yes", "")]),
        ('auto s = R"x(\n#no\n)x";\n  # yes 1 // no\n', [(4, "yes", "1")]),
        ("// a \\\n#no\n#yes\n", [(3, "yes", "")]),
        ("int n = 1'000; /* '\n#no */\n#yes\n", [(3, "yes", "")]),
        ('#a "/*"\n#b \\\n c\n#d\n', [(1, "a", '"/*"'), (2, "b", "c"), (4, "d", "")]),
    ],
)
def test_directives_keep_their_lines(text, directives):
    assert [piece for piece in lex(text) if isinstance(piece, Directive)] == directives


def test_code_keeps_its_lines():
    assert lex("#a\nint /* x */ b;\n#c\n\n") == [
        Directive(1, "a", ""),
        Code(2, "int   b;"),
        Directive(3, "c", ""),
    ]
