import pytest

from headerlint.inputs.cmake.syntax import Invocation, Word, parse


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("NAME value", [Word("NAME"), Word("value")]),
        (r'"a \"b\" c" ""', [Word(r"a \"b\" c", quoted=True), Word("", quoted=True)]),
        (r'-DX="a b" c\ d', [Word('-DX="a b"'), Word(r"c\ d")]),
        ("a #[=[ ]] ) ]=] b # )\n", [Word("a"), Word("b")]),
        ("[=[a ]] b]=]", [Word("a ]] b", quoted=True)]),
    ],
)
def test_arguments(text, words):
    assert list(parse(f"\nSET({text})")) == [Invocation("set", tuple(words), 2)]


@pytest.mark.parametrize("unclosed", ["[[ ", "#[[\n", '\\" ', "a\\"])
def test_the_commands_before_a_long_unclosed_argument_are_read(unclosed):
    text = 'set(A 1)\nset(B "' + unclosed * 100_000
    assert [command.words for command in parse(text)] == [(Word("A"), Word("1"))]
