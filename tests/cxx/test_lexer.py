import pytest

from headerlint.cxx.declarators import is_plain_function
from headerlint.cxx.lexer import Code, Directive, lex, strip_comments


@pytest.mark.parametrize(
    ("text", "stripped"),
    [
        ("a/* b */c", "a c"),
        ("a/** b * c **/d/**/e", "a d e"),
        ("a/* never closed", "a "),
        ("a// b\nc", "a \nc"),
        ('"/* \\" */"/* b */', '"/* \\" */" '),
        ('R"x(")/*)x"/* b */', 'R"x(")/*)x" '),
        ("1'000/* ' */'/'", "1'000 '/'"),
    ],
)
def test_comments_go_and_literals_stay(text, stripped):
    assert strip_comments(text) == stripped


def test_a_directive_behind_a_comment_keeps_its_line():
    pieces = lex("/* a\n */ #define X \\\n 1\nint x;")
    assert [(type(piece), piece.line) for piece in pieces] == [(Directive, 2), (Code, 4)]


def test_a_functions_parameters_may_nest():
    assert is_plain_function("void f(int a = g(h(1), 2)) const ")


def test_text_that_never_closes_does_not_hang():
    for text in ('"' + "ab\\n" * 5000, "(" + "ab(cd(ef)gh)" * 5000):
        assert strip_comments(text) == text
        assert not is_plain_function(text + "x")
