"""Evaluates the condition of an `if()` or a `while()`."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from headerlint.inputs.cmake.syntax import Word
from headerlint.inputs.cmake.variables import Variables
from headerlint.inputs.usage import UNKNOWN

_TRUE = re.compile(r"on|yes|true|y|-?0*[1-9]\d*(?:\.\d*)?", re.IGNORECASE)
_FALSE = re.compile(r"|0|off|no|false|n|ignore|(?:.*-)?notfound", re.IGNORECASE | re.DOTALL)
_COMPARISON = re.compile(r"(STR|VERSION_|PATH_|)(EQUAL|(?:LESS|GREATER)(?:_EQUAL)?)")
_ORDER = {
    "EQUAL": operator.eq,
    "LESS": operator.lt,
    "GREATER": operator.gt,
    "LESS_EQUAL": operator.le,
    "GREATER_EQUAL": operator.ge,
}


class Truth(NamedTuple):
    holds: bool
    is_sure: bool = True
    """If not, `holds` is only the likelier answer."""


Tests = Mapping[str, Callable[[str], Truth]]
"""The unary tests, such as `TARGET`."""
_Term = Word | Truth


def is_false(text: str) -> bool:
    return bool(_FALSE.fullmatch(text))


def compare(left: str, test: str, right: str) -> bool | None:
    """The value of a test such as `VERSION_LESS`; None if `test` is no comparison."""
    if not (named := _COMPARISON.fullmatch(test)):
        return None
    order = _ORDER[named[2]]
    if named[1] in ("STR", "PATH_"):
        return bool(order(left, right))
    if named[1]:
        return bool(order(_version(left), _version(right)))
    a, b = (re.match(r"\s*[-+]?\d+(?:\.\d+)?", side) for side in (left, right))
    return bool(a and b and order(float(a[0]), float(b[0])))


def _version(text: str) -> list[int]:
    numbers = re.match(r"[\d.]*", text[:100])
    parts = [int(part or 0) for part in numbers[0].split(".")] if numbers else []
    return [*parts, *[0] * 8][:8]


class Condition:
    def __init__(self, variables: Variables, tests: Tests) -> None:
        self._variables = variables
        self._tests = tests

    def evaluate(self, words: Sequence[Word]) -> Truth:
        groups: list[list[_Term]] = [[]]
        for word in words:
            if word == Word("("):
                groups.append([])
            elif word == Word(")") and len(groups) > 1:
                inner = self._joined(groups.pop())
                groups[-1].append(inner)
            else:
                groups[-1].append(word)
        return self._joined(groups[0])

    def _joined(self, terms: list[_Term]) -> Truth:
        # CMake gives AND and OR one precedence, from left to right.
        result, decisive = Truth(True), False
        part: list[_Term] = []
        for term in (*terms, Word("AND")):
            if term not in (Word("AND"), Word("OR")):
                part.append(term)
                continue
            sides = (result, self._negated(part))
            if Truth(decisive) in sides:
                result = Truth(decisive)
            else:
                holds = (any if decisive else all)(side.holds for side in sides)
                result = Truth(holds, all(side.is_sure for side in sides))
            decisive, part = term == Word("OR"), []
        return result

    def _negated(self, terms: list[_Term]) -> Truth:
        count = next((at for at, term in enumerate(terms) if term != Word("NOT")), 0)
        self._variables.is_sure = True
        truth = self._simple(terms[count:])
        return Truth(truth.holds != bool(count % 2), truth.is_sure and self._variables.is_sure)

    def _simple(self, terms: list[_Term]) -> Truth:
        match terms:
            case []:
                return Truth(False)
            case [Truth() as truth]:
                return truth
            case [Word(text, quoted)]:
                if quoted or UNKNOWN in text or _TRUE.fullmatch(text) or is_false(text):
                    return Truth(bool(_TRUE.fullmatch(text)), UNKNOWN not in text)
                value = self._variables.get(text) or ""
                return Truth(not is_false(value.replace(UNKNOWN, "")), UNKNOWN not in value)
            case [Word(test, False), Word(text)] if test in self._tests and UNKNOWN not in text:
                return self._tests[test](text)
            case [Word("MATCHES", False), Word()]:
                return Truth(False)
            case [Word() as left, Word(test, False), Word() as right]:
                return self._binary(self._operand(left), test, right)
        return Truth(False, is_sure=False)

    def _operand(self, word: Word, *, is_name: bool = True) -> str:
        """An unquoted word stands for the variable of that name, if there is one."""
        if word.quoted or not (self._variables.peek(word.text) or (is_name and "_" in word.text)):
            return word.text
        value = self._variables.get(word.text)
        return word.text if value is None else value

    def _binary(self, left: str, test: str, right: Word) -> Truth:
        if test == "IN_LIST":
            items = self._variables.items(right.text)
            is_known = UNKNOWN not in left and (left in items or UNKNOWN not in "".join(items))
            return Truth(left in items, is_known)
        if test == "MATCHES":
            if not (pattern := self._variables.pattern(right.text, left)):
                return Truth(False, is_sure=False)
            self._variables.keep_match(found := pattern.search(left))
            return Truth(bool(found))
        other = self._operand(right, is_name=False)
        holds = compare(left.replace(UNKNOWN, ""), test, other.replace(UNKNOWN, ""))
        return Truth(bool(holds), holds is not None and UNKNOWN not in left + other)
