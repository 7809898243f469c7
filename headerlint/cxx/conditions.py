"""Evaluates the expression of an `#if` line, in three-valued logic where a macro is unknown."""

import operator
import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Protocol

from headerlint.cxx.expansion import PreprocessorError
from headerlint.cxx.lexer import tokens

Value = int | None
"""None where the result depends on a macro that is not known."""

_WORD = 1 << 64
_NUMBER = re.compile(r"(0[xX][0-9a-fA-F]+|0[bB][01]+|\d+)([uUlLzZ]*)")
_CHARACTER = re.compile(r"(?:u8|[LuU])?'(.+)'")
_MACRO_OR_FILE = re.compile(r'__has_include\s*\(\s*[<"]([^)]*)[>"]\s*\)|\b([^\W\d]\w*)')
_SPELLED_OUT = {"and": "&&", "or": "||", "not": "!", "not_eq": "!=", "compl": "~"}
_SPELLED_OUT |= {"bitand": "&", "bitor": "|", "xor": "^"}


def _quotient(left: int, right: int) -> int:
    # Dividing by zero is allowed in an operand that `&&`, `||` or `?:` does not use.
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1) if right else 0


_BINARY: dict[str, tuple[int, Callable[[int, int], int]]] = {
    "*": (10, operator.mul),
    "/": (10, _quotient),
    "%": (10, lambda left, right: left - _quotient(left, right) * right),
    "+": (9, operator.add),
    "-": (9, operator.sub),
    "<<": (8, lambda left, right: left << right % 64),
    ">>": (8, lambda left, right: left >> right % 64),
    "<": (7, operator.lt),
    ">": (7, operator.gt),
    "<=": (7, operator.le),
    ">=": (7, operator.ge),
    "==": (6, operator.eq),
    "!=": (6, operator.ne),
    "&": (5, operator.and_),
    "^": (4, operator.xor),
    "|": (3, operator.or_),
    "&&": (2, lambda left, right: bool(left and right)),
    "||": (1, lambda left, right: bool(left or right)),
}

_Value = tuple[Value, bool]
"""A number, and whether it is unsigned."""


class Questions(Protocol):
    """What an expression may ask about the names that macro expansion has left in it."""

    def is_defined(self, name: str) -> bool | None: ...

    def call(self, function: str, argument: str) -> Value:
        """The value of a built-in such as `__has_include(<x>)`."""

    def word(self, name: str) -> Value:
        """The value of a name that is no macro: 0, but for `true` in C++."""


def evaluate(words: list[str], questions: Questions) -> bool | None:
    """Evaluates expanded tokens. The result is None only if an answer to a question was."""
    parser = _Parser(words, questions)
    value, _ = parser.conditional()
    if parser.pending:
        raise PreprocessorError
    return None if value is None else value != 0


def evaluate_partly(expression: str, macro: Callable[[str], Value]) -> bool | None:
    """Evaluates unexpanded text; None if that takes an unknown macro, or if it is malformed.

    `macro` gives 0 for an undefined macro, and is asked `<file>` for a `__has_include`.
    """
    try:
        return evaluate(_tokens(expression), _KnownMacros(macro))
    except (PreprocessorError, RecursionError):
        return None


def macros_in(expression: str) -> Iterator[str]:
    """The names, and each `<file>`, that `evaluate_partly` may ask about."""
    for file, name in _MACRO_OR_FILE.findall(expression):
        if name != "defined":
            yield name or f"<{file}>"


_tokens = cache(tokens)


class _KnownMacros:
    def __init__(self, macro: Callable[[str], Value]) -> None:
        self._macro = macro

    def is_defined(self, name: str) -> bool | None:
        value = self._macro(name)
        return None if value is None else value != 0

    def call(self, function: str, argument: str) -> Value:
        return self._macro(f"<{argument[1:-1]}>") if function == "__has_include" else None

    def word(self, name: str) -> Value:
        return self._macro(name)


class _Parser:
    def __init__(self, words: list[str], questions: Questions) -> None:
        self.pending = [_SPELLED_OUT.get(word, word) for word in reversed(words)]
        self._questions = questions

    def conditional(self) -> _Value:
        condition = self._binary(1)
        if not self._accept("?"):
            return condition
        yes = self.conditional()
        self._expect(":")
        no = self.conditional()
        chosen, unsigned = yes[0] if condition[0] else no[0], yes[1] or no[1]
        return (None, False) if condition[0] is None or chosen is None else _wrap(chosen, unsigned)

    def _binary(self, least: int) -> _Value:
        left = self._unary()
        while self.pending and (found := _BINARY.get(self.pending[-1])) and found[0] >= least:
            symbol = self.pending.pop()
            right = self._binary(found[0] + 1)
            if left[0] is None or right[0] is None:
                left = _despite_unknown(symbol, right[0] if left[0] is None else left[0]), False
                continue
            unsigned = left[1] or (right[1] and symbol not in ("<<", ">>"))
            result = found[1](_wrap(left[0], unsigned)[0], _wrap(right[0], unsigned)[0])
            left = _wrap(result, unsigned and not isinstance(result, bool))
        return left

    def _unary(self) -> _Value:
        word = self._take()
        if word == "(":
            inner = self.conditional()
            self._expect(")")
            return inner
        if word in ("!", "-", "+", "~"):
            value, unsigned = self._unary()
            if value is None:
                return None, False
            if word == "!":
                return int(not value), False
            return _wrap({"-": -value, "+": value, "~": ~value}[word], unsigned)
        if word == "defined":
            name = self._bracketed() if self._accept("(") else self._take()
            return self._questions.is_defined(name), False
        if word.isidentifier():
            if self._accept("("):
                return self._questions.call(word, self._bracketed()), False
            return self._questions.word(word), False
        return literal(word)

    def _bracketed(self) -> str:
        text = "".join(iter(self._take, ")"))
        while text.count("(") > text.count(")"):
            text += ")" + "".join(iter(self._take, ")"))
        return text

    def _take(self) -> str:
        if not self.pending:
            raise PreprocessorError
        return self.pending.pop()

    def _accept(self, word: str) -> bool:
        found = bool(self.pending) and self.pending[-1] == word
        if found:
            self.pending.pop()
        return found

    def _expect(self, word: str) -> None:
        if not self._accept(word):
            raise PreprocessorError


def _despite_unknown(symbol: str, other: Value) -> Value:
    """The result of a binary operator with one unknown operand, if the other one decides it."""
    if symbol == "&&" and other == 0:
        return 0
    return 1 if symbol == "||" and other else None


def literal(word: str) -> tuple[int, bool]:
    """The value of an integer or character literal, and whether it is unsigned."""
    try:
        if character := _CHARACTER.fullmatch(word):
            return ord(character[1].encode().decode("unicode_escape")), False
        if number := _NUMBER.fullmatch(word.replace("'", "")):
            digits, suffix = number.groups()
            value = int(digits, 8 if digits.isdigit() and digits[0] == "0" else 0)
            return _wrap(value, "u" in suffix.lower() or value >= _WORD // 2)
    except (TypeError, ValueError) as error:
        raise PreprocessorError from error
    raise PreprocessorError


def _wrap(value: int, unsigned: bool) -> tuple[int, bool]:
    value %= _WORD
    return (value if unsigned or value < _WORD // 2 else value - _WORD), unsigned
