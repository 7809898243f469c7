"""Evaluates CMake's conditions and generator expressions, for a release build of C++."""

import operator
import re
from collections.abc import Callable, Mapping, Sequence

from headerlint.inputs.cmake.syntax import Word

_TRUE = re.compile(r"on|yes|true|y|0*[1-9]\d*", re.IGNORECASE)
_FALSE = re.compile(r"|0+|off|no|false|n|ignore|(.*-)?notfound", re.IGNORECASE)
_ORDER = {
    "EQUAL": operator.eq,
    "LESS": operator.lt,
    "GREATER": operator.gt,
    "LESS_EQUAL": operator.le,
    "GREATER_EQUAL": operator.ge,
}
_INNERMOST = re.compile(r"\$<((?:(?!\$<)[^>])*)>")

Tests = Mapping[str, Callable[[str], bool]]
"""The unary tests, such as `TARGET`. One that is not here is false."""


def holds(words: Sequence[Word], variables: Mapping[str, str], tests: Tests) -> bool:
    """The value of `if(words)`."""
    groups: list[list[Word]] = [[]]
    for word in words:
        if word == Word("("):
            groups.append([])
        elif word == Word(")") and len(groups) > 1:
            inner = groups.pop()
            groups[-1].append(Word(str(holds(inner, variables, tests))))
        else:
            groups[-1].append(word)
    # CMake gives AND and OR one precedence, from left to right.
    result, joint = True, "AND"
    term: list[Word] = []
    for word in (*groups[0], Word("AND")):
        if word in (Word("AND"), Word("OR")):
            value = _term(term, variables, tests)
            result = (result and value) if joint == "AND" else (result or value)
            joint, term = word.text, []
        else:
            term.append(word)
    return result


def _term(words: Sequence[Word], variables: Mapping[str, str], tests: Tests) -> bool:
    match words:
        case [Word("NOT", False), *rest]:
            return not _term(rest, variables, tests)
        case [word]:
            named = "" if word.quoted else variables.get(word.text, "")
            return bool(_TRUE.fullmatch(word.text) or not _FALSE.fullmatch(named))
        case [test, word]:
            return test.text in tests and tests[test.text](word.text)
        case [left, test, right]:
            a, b = (w.text if w.quoted else variables.get(w.text, w.text) for w in (left, right))
            return _compare(a, test.text, b)
    return False


def _compare(left: str, test: str, right: str) -> bool:
    if test == "MATCHES":
        # Real files match names such as `Linux|Darwin`; an untrusted pattern is never compiled.
        choices = re.sub(r"[()^$]|\.\*", "", right).split("|")
        return any(choice in left for choice in choices)
    if test == "IN_LIST":
        return left in right.split(";")
    if test.startswith("STR"):
        return test[3:] in _ORDER and bool(_ORDER[test[3:]](left, right))
    a, b = ([int(part) for part in re.findall(r"\d{1,9}", side)] for side in (left, right))
    order = _ORDER.get(test.removeprefix("VERSION_"))
    return bool(order and a and b and order(a, b))


def generate(text: str, variables: Mapping[str, str]) -> str:
    """The text with each `$<...>` replaced by its value; by nothing where that is unknown."""
    count = 1
    while count:
        text, count = _INNERMOST.subn(lambda found: _generate(found[1], variables), text)
    return text


def _generate(expression: str, variables: Mapping[str, str]) -> str:
    name, colon, rest = expression.partition(":")
    arguments = rest.split(",")
    facts = {
        "CONFIG": "Release",
        "COMPILE_LANGUAGE": "CXX",
        "PLATFORM_ID": variables.get("CMAKE_SYSTEM_NAME", ""),
        "CXX_COMPILER_ID": variables.get("CMAKE_CXX_COMPILER_ID", ""),
    }
    if name in facts:
        return str(int(facts[name].lower() in rest.lower().split(","))) if colon else facts[name]
    if name in ("1", "INSTALL_INTERFACE"):
        return rest
    if name == "INSTALL_PREFIX":
        return variables.get("_IMPORT_PREFIX", "")
    if name == "IF" and len(arguments) == 3:
        return arguments[1 if arguments[0] == "1" else 2]
    truths = {
        "BOOL": not _FALSE.fullmatch(rest),
        "NOT": rest != "1",
        "AND": all(argument == "1" for argument in arguments),
        "OR": "1" in arguments,
        "STREQUAL": len(set(arguments)) == 1,
        "COMPILE_LANG_AND_ID": arguments[0] == "CXX" and facts["CXX_COMPILER_ID"] in arguments,
    }
    return str(int(truths[name])) if name in truths else ""
