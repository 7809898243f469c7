import pytest

from headerlint.inputs.cmake.syntax import Invocation, MalformedError, Word, parse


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
def test_a_long_unclosed_argument_is_refused_at_its_line(unclosed):
    commands = parse('set(A 1)\nset(B "' + unclosed * 100_000)
    assert next(commands).words == (Word("A"), Word("1"))
    with pytest.raises(MalformedError) as refusal:
        next(commands)
    assert (refusal.value.line, refusal.value.why) == (2, "is never closed")
