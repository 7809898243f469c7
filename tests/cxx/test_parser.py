import pytest

from headerlint.cxx.branches import with_branches
from headerlint.cxx.directives import included_names, opening_guard
from headerlint.cxx.lexer import Code, lex
from headerlint.cxx.parser import parse
from headerlint.cxx.pollution import may_pollute
from headerlint.cxx.statements import Statement
from headerlint.cxx.switches import find_switches


def statements(text):
    return [item for item in parse(text) if isinstance(item, Statement) and item.words]


def test_a_statement_has_its_scope_and_conditions():
    text = "namespace n { struct S {\npublic:\n#ifdef X\nint a;\n#endif\nvoid f() { int b; } }; }"
    assert [(" ".join(s.words), s.block.scope, s.branch.conditions) for s in statements(text)] == [
        ("namespace n", (), ()),
        ("struct S", ("n",), ()),
        ("int a", ("n", "S"), ("defined(X)",)),
        ("void f ( )", ("n", "S"), ()),
    ]


def test_a_statement_keeps_the_words_of_every_branch():
    (statement,) = statements("typedef\n#if WIDE\nlong\n#else\nint\n#endif\nT;")
    assert statement.words == ("typedef", "long", "int", "T")
    assert statement.code.text.split() == ["typedef", "int", "T"]
    assert statement.split_by == {"WIDE"}


@pytest.mark.parametrize(
    ("text", "certain"),
    [
        ("#ifndef G\n#define G\nint x;\n#endif", True),
        ("#if A\nint x;\n#else\n#error no\n#endif", True),
        ("#if A\nint x;\n#elif B\n#else\n#error no\n#endif", False),
        ("#ifndef G\n#define OTHER\nint x;\n#endif", False),
    ],
)
def test_a_branch_is_certain_if_nothing_else_compiles(text, certain):
    (branch,) = (branch for piece, branch in with_branches(lex(text)) if isinstance(piece, Code))
    assert branch.certain is certain


@pytest.mark.parametrize(
    ("member", "macros"),
    [
        ("int a;", ["X"]),
        ("union { int a; };", ["X"]),
        ("virtual void f() {}", ["X"]),
        ("void f() {}", []),
        ("static int a;", []),
    ],
)
def test_only_a_member_that_takes_room_makes_a_switch(member, macros):
    text = f"struct S {{\n#ifdef X\n{member}\n#endif\n}};"
    assert [switch.macro for switch in find_switches([("a.h", text)], bool)] == macros


@pytest.mark.parametrize(
    "text", ["DROP(int a; struct S {};)", "#if 0\nstruct S {}; int a;\n#endif"]
)
def test_macro_arguments_and_dead_code_define_nothing(text):
    assert not may_pollute(text)


def test_a_default_value_is_no_guard():
    guard = opening_guard("#ifndef N\n#define N 4\n#endif\n#if !defined(G)\n#define G\nG\n#endif")
    assert (guard.macro, guard.line) == ("G", 4)


def test_included_names():
    text = '#include <a.h>\r\n  # include"b.h"\n#include NAME\n// #include <c.h>'
    assert included_names(text) == [("a.h", False), ("b.h", True)]


def test_an_unpaired_brace_in_a_macro_argument_hides_nothing():
    text = 'CXX(extern "C" {)\nint a;\nstruct S { int b; };\nint c = f({1}, g({}));\nCXX(})'
    found = [s.words[-1] for s in statements(text)]
    assert found == ["a", "S", "b", ")", ")"]
