"""Evaluates CMake's variables, conditions and generator expressions, for a release build of C++."""

import operator
import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence

from headerlint.inputs.cmake.syntax import Invocation, Word

_REFERENCE = re.compile(r"\\(.)|\$(ENV)?\{([^${}]*)\}", re.DOTALL)
_INNER_REFERENCE = re.compile(r"\$\{(\w+)\}")
# A few lines that double a variable would otherwise fill the memory.
_LONGEST_VALUE = 1 << 16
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
_UNKNOWN = "\0"
_EXACT_TEST = re.compile(r"(?:STR|VERSION_)?(?:EQUAL|(?:LESS|GREATER)(?:_EQUAL)?)")

Tests = Mapping[str, Callable[[str], bool]]
"""The unary tests, such as `TARGET`. One that is not here is false."""


class Variables:
    """Holds each variable's likeliest value, and whether that value is certain."""

    def __init__(self, values: Mapping[str, str], known: Iterable[str]) -> None:
        self.values = dict(values)
        self.known = set(known)
        """The names whose value, or lack of one, is the same in every user's build."""

    def assign(self, name: str, items: Iterable[str], sure: bool) -> None:
        self.values[name] = ";".join(filter(None, items))[:_LONGEST_VALUE]
        (self.known.add if sure else self.known.discard)(name)

    def expand(self, command: Invocation) -> tuple[list[Word], bool]:
        """The command's arguments, and whether they are certain."""
        used: set[str] = set()

        def value(name: str) -> str:
            used.add(name)
            return self.values.get(name, "")

        words: list[Word] = []
        for word in command.words:
            text = word.text
            if "${" in text.partition("${")[2].partition("}")[0]:
                # The inner reference of `${${NAME}_DIR}` goes first.
                text = _INNER_REFERENCE.sub(lambda found: value(found[1]), text)
            text = _REFERENCE.sub(lambda m: m[1] or value(m[0] if m[2] else m[3]), text)
            text = text[:_LONGEST_VALUE].replace("\0", "")
            words += [Word(text, True)] if word.quoted else map(Word, filter(None, text.split(";")))
        return words, used <= self.known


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


def is_decided(words: Sequence[Word], known: Container[str], tests: Tests) -> bool:
    """Whether the condition's value is certain. `tests` say that of each unary test."""
    before = ""
    for word in words:
        text = word.text
        if before in tests:
            decided = tests[before](text)
        elif word.quoted or _EXACT_TEST.fullmatch(before):
            decided = True
        else:
            is_syntax = text in ("NOT", "AND", "OR", "(", ")", *tests)
            is_constant = _TRUE.fullmatch(text) or _FALSE.fullmatch(text)
            decided = bool(is_syntax or is_constant or _EXACT_TEST.fullmatch(text) or text in known)
        if not decided:
            return False
        before = "" if word.quoted else text
    return True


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


def generate(text: str, variables: Mapping[str, str], *, linking: bool = False) -> list[str]:
    """The list's items, with each `$<...>` replaced by its value. Unknown items are left out."""
    count = 1
    while count:
        text, count = _INNERMOST.subn(lambda found: _generate(found[1], variables, linking), text)
    return [item for item in text.split(";") if item and _UNKNOWN not in item]


def _generate(expression: str, variables: Mapping[str, str], linking: bool) -> str:
    name, colon, rest = expression.partition(":")
    arguments = rest.split(",")
    facts = {
        "CONFIG": "Release",
        "COMPILE_LANGUAGE": "CXX",
        "PLATFORM_ID": variables.get("CMAKE_SYSTEM_NAME", ""),
        "CXX_COMPILER_ID": variables.get("CMAKE_CXX_COMPILER_ID", ""),
    }
    if name in ("1", "INSTALL_INTERFACE", "COMPILE_ONLY"):
        return rest
    if name in ("0", "BUILD_INTERFACE", "LINK_ONLY"):
        return rest if linking and name == "LINK_ONLY" else ""
    if name == "IF" and len(arguments) == 3 and arguments[0] in ("0", "1"):
        return arguments[1 if arguments[0] == "1" else 2]
    if (decisive := {"AND": "0", "OR": "1"}.get(name)) and decisive in arguments:
        return decisive
    if _UNKNOWN in expression:
        return _UNKNOWN
    if name in facts:
        return str(int(facts[name].lower() in rest.lower().split(","))) if colon else facts[name]
    if name == "INSTALL_PREFIX":
        return variables.get("_IMPORT_PREFIX", _UNKNOWN)
    truths = {
        "BOOL": not _FALSE.fullmatch(rest),
        "NOT": rest != "1",
        "AND": True,
        "OR": False,
        "STREQUAL": len(set(arguments)) == 1,
        "COMPILE_LANG_AND_ID": arguments[0] == "CXX" and facts["CXX_COMPILER_ID"] in arguments,
    }
    return str(int(truths[name])) if name in truths else _UNKNOWN
