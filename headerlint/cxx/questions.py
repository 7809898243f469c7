"""Reads what the `#if`s of a file ask about the platform and the dialect.

A question is a macro's or a feature's name, such as `__aarch64__`, or a standard, such as `C++20`
for "C++20 or later". A `!` in front says that the branch is for the answer no.
"""

import re
from collections.abc import Iterator

from headerlint.cxx.directives import ALTERNATIVE, OPENING, condition_of
from headerlint.cxx.lexer import Directive, lex, tokens

_STANDARDS = {201103: 11, 201402: 14, 201703: 17, 202002: 20, 202302: 23}
_NEWEST = 26
_VERSION_TEST = re.compile(
    r"\b(?:__cplusplus|_MSVC_LANG|\w+_CPLUSPLUS)\s*\)?\s*([<>]=?)\s*(\d{6})[lL]?\b"
)
_STANDARD = "standard$"


def questions_in(condition: str) -> set[str]:
    """What a condition asks, each with the answer for which its branch is taken."""
    found, denials, is_denied = set(), [False], False
    for word in tokens(_VERSION_TEST.sub(_as_name, condition)):
        if word == "!":
            is_denied = not is_denied
        elif word == "(":
            denials.append(denials[-1] != is_denied)
            is_denied = False
        elif word == ")":
            denials = denials[:-1] or [False]
        elif word != "defined" and not word.startswith("__has_"):
            if word[0].isalpha() or word[0] == "_":
                found.add(_answered(word.replace(_STANDARD, "C++"), denials[-1] == is_denied))
            is_denied = False
    return found


def answers_in(text: str) -> Iterator[tuple[str, bool]]:
    """Yields both answers to each question that a file asks, and whether the file accepts it.

    It refuses the answers of a branch that opens with `#error`.
    """
    pieces = lex(text)
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        if isinstance(piece, Directive) and (piece.name in OPENING or piece.name in ALTERNATIVE):
            refuses = isinstance(following, Directive) and following.name == "error"
            asked = questions_in(condition_of(piece))
            for question in asked:
                # With several questions, the branch may be for a combination only.
                if not refuses or len(asked) == 1 or "&&" not in piece.rest:
                    yield question, not refuses
                yield _answered(question.removeprefix("!"), question.startswith("!")), True


def _answered(question: str, is_yes: bool) -> str:
    return question if is_yes else f"!{question}"


def _as_name(test: re.Match[str]) -> str:
    least = int(test[2]) + (test[1] in (">", "<="))
    year = next((year for value, year in _STANDARDS.items() if value >= least), _NEWEST)
    closing = ")" if ")" in test[0] else ""
    return f"{'!' if test[1][0] == '<' else ''}{_STANDARD}{year}{closing}"
