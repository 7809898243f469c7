"""Evaluates `#if` expressions of which only some macros are known."""

import operator
import re
from collections.abc import Callable, Iterator
from functools import cache

Value = int | None
"""None where the answer depends on a macro that is not known."""

_TOKEN = re.compile(r"__has_include\s*\([^)]*\)|\w+|&&|\|\||[<>=!]=|\S")
_HAS_INCLUDE = re.compile(r'__has_include\s*\(\s*[<"](.*)[>"]\s*\)')
_NUMBER = re.compile(r"(\d+)[uUlL]*")
_COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def evaluate(expression: str, macro: Callable[[str], Value]) -> Value:
    """`macro` gives 0 for what is undefined, and is asked `<file>` for a `__has_include`."""
    return _Parser(_tokens(expression), macro).either()


def macros_in(expression: str) -> Iterator[str]:
    """What `evaluate` may ask about."""
    for token in _tokens(expression):
        is_file = token.startswith("<") and token.endswith(">")
        if is_file or (token.isidentifier() and token != "defined"):
            yield token


@cache
def _tokens(expression: str) -> tuple[str, ...]:
    return tuple(_HAS_INCLUDE.sub(r"<\1>", token) for token in _TOKEN.findall(expression))


class _Parser:
    def __init__(self, tokens: tuple[str, ...], macro: Callable[[str], Value]) -> None:
        self._tokens = list(reversed(tokens))
        self._macro = macro

    def either(self) -> Value:
        values = [self._both()]
        while self._accept("||"):
            values.append(self._both())
        if len(values) == 1:
            return values[0]
        return 1 if any(values) else None if None in values else 0

    def _both(self) -> Value:
        values = [self._binary()]
        while self._accept("&&"):
            values.append(self._binary())
        if len(values) == 1:
            return values[0]
        return 0 if 0 in values else None if None in values else 1

    def _binary(self) -> Value:
        left = self._operand()
        while self._tokens and self._tokens[-1] not in ("&&", "||", ")"):
            compare, right = _COMPARISONS.get(self._tokens.pop()), self._operand()
            if compare is None or left is None or right is None:
                left = None
            else:
                left = int(compare(left, right))
        return left

    def _operand(self) -> Value:
        if not self._tokens:
            return None
        token = self._tokens.pop()
        if token == "!":
            value = self._operand()
            return None if value is None else int(not value)
        if token == "defined":
            return self._operand()
        if token == "(":
            value = self.either()
            self._accept(")")
            return value
        if number := _NUMBER.fullmatch(token):
            return int(number[1])
        if self._accept("("):
            self.either()
            self._accept(")")
            return None
        return self._macro(token)

    def _accept(self, token: str) -> bool:
        if self._tokens and self._tokens[-1] == token:
            self._tokens.pop()
            return True
        return False
