"""CMake's variables, lists and patterns, with what cannot be known of them and what they cost."""

import re
import warnings
from collections import ChainMap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from headerlint.inputs.cmake.syntax import Word
from headerlint.inputs.usage import UNKNOWN, Budget, Line

_PIECE = re.compile(r"\\(.)|\$(ENV|CACHE)?\{|\}", re.DOTALL)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", ";": "\\;", "\n": ""}
_SEPARATOR = re.compile(r"\\;|[;\[\]]")
_LITERAL = re.compile(r"\\.|\[\^?.[^\]]*\]")
_MOST_MATCHING_STEPS = 10**8


@dataclass(frozen=True)
class Value:
    text: str
    """With `UNKNOWN` for each part that only the user's machine could tell."""
    is_sure: bool = True
    """If not, this is only the likeliest text."""
    line: Line | None = None


class Variables:
    """The variables of a user who has set none but those that are given."""

    def __init__(self, given: Mapping[str, str], package: str, budget: Budget) -> None:
        self.cache: dict[str, Value | None] = {name: Value(text) for name, text in given.items()}
        self.scopes: ChainMap[str, Value | None] = ChainMap({})
        """The innermost function's first. None stands for a variable that was unset."""
        self.macro_arguments: Mapping[str, Value] = {}
        self.is_shared = False
        """Whether code that was not read has run, which may have set any variable."""
        self.is_sure = True
        """Whether all values read since the last `begin` were sure."""
        self.is_users_choice = False
        """Whether one of them was unset, so that a user could have set it."""
        self.budget = budget
        self._own = (package.lower(), package.lower().replace("-", "_"), "_", "arg", "cmake_")

    def begin(self) -> None:
        self.is_sure, self.is_users_choice = True, False

    def peek(self, name: str) -> Value | None:
        return self.scopes.get(name) or self.cache.get(name)

    def get(self, name: str) -> str | None:
        """The variable's likeliest text; None if it is surely unset."""
        if value := self.peek(name):
            self.is_sure &= value.is_sure
            self.budget.spend(len(value.text))
            return value.text
        self.is_users_choice = True
        is_own = name in self.scopes or name.lower().startswith(self._own) or "_FIND_" in name
        return UNKNOWN if UNKNOWN in name or (self.is_shared and not is_own) else None

    def items(self, name: str) -> list[str]:
        return split(self.get(name) or "")

    def doubt(self, name: str) -> None:
        """Records that the variable may have been changed."""
        value = self.peek(name)
        self.scopes[name] = Value(value.text, False, value.line) if value else Value(UNKNOWN)

    def expand(self, words: Iterable[Word]) -> list[Word]:
        """A command's arguments, once references are replaced and unquoted lists are split."""
        expanded: list[Word] = []
        for word in words:
            text = self._replace(word.text)
            expanded += [Word(text, True)] if word.quoted else map(Word, filter(None, split(text)))
        self.budget.spend(20 * len(expanded))
        return expanded

    def _replace(self, text: str) -> str:
        self.budget.spend(len(text))
        if "$" not in text and "\\" not in text:
            return text
        opened: list[tuple[str | None, list[str]]] = [(None, [])]
        end = 0
        for piece in _PIECE.finditer(text):
            opened[-1][1].append(text[end : piece.start()])
            end = piece.end()
            if piece[1]:
                opened[-1][1].append(_ESCAPES.get(piece[1], piece[1]))
            elif piece[0] != "}":
                opened.append((piece[2], []))
            elif len(opened) > 1:
                kind, parts = opened.pop()
                opened[-1][1].append("" if kind == "ENV" else self._referred("".join(parts)))
            else:
                opened[-1][1].append("}")
        return "".join(opened[0][1]) + text[end:] + (UNKNOWN if len(opened) > 1 else "")

    def _referred(self, name: str) -> str:
        if argument := self.macro_arguments.get(name):
            self.is_sure &= argument.is_sure
            self.budget.spend(len(argument.text))
            return argument.text
        return self.get(name) or ""

    def pattern(self, written: str, subject: str) -> re.Pattern[str] | None:
        """Compiles a package's regular expression; None if matching `subject` might take long."""
        if UNKNOWN in written + subject or len(written) > 1000 or "(?" in written:
            return None
        bare = _LITERAL.sub("x", written)
        repeats = bare.count("*") + bare.count("+") + (not bare.startswith("^"))
        choices = 2 ** bare.count("?") * (bare.count("|") + 1) ** min(bare.count("("), 30)
        steps = (len(subject) + 1) ** repeats * choices
        if steps > _MOST_MATCHING_STEPS or ")*" in bare or ")+" in bare:
            return None
        self.budget.spend(steps // 100)
        # CMake has no counted repeats and no classes such as `\d`.
        plain = re.sub(
            r"\\(\w)|\\.|([{}])", lambda m: m[1] or (m[2] and f"\\{m[2]}") or m[0], written
        )
        try:
            with warnings.catch_warnings(action="ignore"):
                return re.compile(plain, re.DOTALL)
        except (re.error, RecursionError):
            return None

    def keep_match(self, found: re.Match[str] | None) -> None:
        groups = [found[0], *found.groups("")] if found else []
        for number, text in enumerate([*groups, *[""] * 10][:10]):
            self.scopes[f"CMAKE_MATCH_{number}"] = Value(text, self.is_sure)


def split(text: str) -> list[str]:
    """The items of a list. A `;` that is escaped or in square brackets separates none."""
    if "\\;" not in text and "[" not in text:
        return text.split(";") if text else []
    items, start, depth = [], 0, 0
    for mark in _SEPARATOR.finditer(text):
        depth += {"[": 1, "]": -1}.get(mark[0], 0)
        if mark[0] == ";" and depth == 0:
            items.append(text[start : mark.start()])
            start = mark.end()
    return [item.replace("\\;", ";") for item in (*items, text[start:])]
