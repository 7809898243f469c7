"""Expands macros, as far as `#if` and `#include` lines need it."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from headerlint.cxx.lexer import tokens

_DEFINITION = re.compile(r"([\w$]+)(?:\(([^)]*)\))?\s*(.*)", re.DOTALL)
_MOST_STEPS = 100_000

_Token = tuple[str, frozenset[str]]
"""Its text, and the macros that may not expand it again."""


class PreprocessorError(Exception):
    """A directive that a compiler would refuse."""


@dataclass(frozen=True, slots=True)
class Macro:
    parameters: tuple[str, ...] | None
    body: str


def parse_definition(text: str) -> tuple[str, Macro] | None:
    """Reads what stands behind `#define`."""
    if not (match := _DEFINITION.match(text)):
        return None
    name, listed, body = match.groups()
    parameters = None if listed is None else tuple(listed.replace(",", " ").split())
    return name, Macro(parameters, body)


class Expander:
    def __init__(self, find: Callable[[str], Macro | None]) -> None:
        self._find = find
        self._steps = 0

    def expand(self, text: str) -> list[str]:
        """The tokens of the text, with its macros replaced. What follows `defined` is kept."""
        return [word for word, _ in self._expand((word, frozenset()) for word in tokens(text))]

    def _expand(self, source: Iterable[_Token]) -> list[_Token]:
        pending = list(source)[::-1]
        done: list[_Token] = []
        while pending:
            self._steps += 1
            if self._steps > _MOST_STEPS:
                raise PreprocessorError
            word, hidden = token = pending.pop()
            macro = self._find(word) if word not in hidden and _is_name(word) else None
            if macro is None:
                done.append(token)
                if word == "defined" or (word.startswith("__has_include") and _opens_name(pending)):
                    _copy_operand(pending, done)
            elif macro.parameters is None:
                pending += self._substitute(macro, {}, hidden | {word})[::-1]
            elif pending and pending[-1][0] == "(":
                arguments = _bind(macro.parameters, _take_arguments(pending))
                pending += self._substitute(macro, arguments, hidden | {word})[::-1]
            else:
                done.append(token)
        return done

    def _substitute(
        self, macro: Macro, arguments: dict[str, list[_Token]], hidden: frozenset[str]
    ) -> list[_Token]:
        body = tokens(macro.body)
        if "__VA_OPT__" in body:
            body = _with_options(body, bool(self._expand(arguments.get("__VA_ARGS__", ()))))
        result: list[_Token] = []
        for index, word in enumerate(body):
            before = body[index - 1] if index else ""
            if word == "##" or (word == "#" and macro.parameters is not None):
                continue
            if word not in arguments:
                piece = [(word, hidden)]
            elif before == "#":
                piece = [('"' + "".join(text for text, _ in arguments[word]) + '"', hidden)]
            elif before == "##" or body[index + 1 : index + 2] == ["##"]:
                piece = list(arguments[word]) or [("", hidden)]
            else:
                piece = self._expand(arguments[word])
            if before == "##" and result and result[-1][0] != ",":
                piece[0] = (result.pop()[0] + piece[0][0], hidden)
            result += piece
        return [(word, own | hidden) for word, own in result if word]


def _with_options(body: list[str], keep: bool) -> list[str]:
    """A macro's body with the content of each `__VA_OPT__(...)`, or without it."""
    result: list[str] = []
    words = iter(body)
    for word in words:
        if word != "__VA_OPT__":
            result.append(word)
            continue
        option, depth = [], 0
        for inner in words:
            option.append(inner)
            if not (depth := depth + (inner == "(") - (inner == ")")):
                break
        # An empty word keeps a neighbouring `##` from pasting the wrong tokens.
        result += (keep and option[1:-1]) or [""]
    return result


def _is_name(word: str) -> bool:
    return word[0].isalpha() or word[0] in "_$"


def _opens_name(pending: list[_Token]) -> bool:
    return len(pending) > 1 and pending[-2][0] == "<"


def _copy_operand(pending: list[_Token], done: list[_Token]) -> None:
    bracketed = bool(pending) and pending[-1][0] == "("
    while pending:
        done.append(pending.pop())
        if not bracketed or done[-1][0] == ")":
            return


def _take_arguments(pending: list[_Token]) -> list[list[_Token]]:
    pending.pop()
    arguments: list[list[_Token]] = [[]]
    depth = 0
    while pending:
        token = pending.pop()
        if depth == 0 and token[0] == ")":
            return arguments
        if depth == 0 and token[0] == ",":
            arguments.append([])
        else:
            depth += (token[0] == "(") - (token[0] == ")")
            arguments[-1].append(token)
    raise PreprocessorError


def _bind(parameters: tuple[str, ...], arguments: list[list[_Token]]) -> dict[str, list[_Token]]:
    bound = {}
    for index, name in enumerate(parameters):
        if name.endswith("..."):
            rest = [t for argument in arguments[index:] for t in [(",", frozenset()), *argument]]
            bound[name.removesuffix("...") or "__VA_ARGS__"] = rest[1:]
        else:
            bound[name] = arguments[index] if index < len(arguments) else []
    return bound
