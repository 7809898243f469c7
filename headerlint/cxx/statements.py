"""The statements that the parser yields, and the blocks that they stand in."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from headerlint.cxx.branches import Branch
from headerlint.cxx.lexer import Code, tokens

_ACCESS_LABEL = re.compile(r"\b(?:public|protected|private)\s*:(?!:)")
_NOT_A_CALL = frozenset({"alignas", "decltype", "sizeof", "__attribute__", "__declspec"})
_FUNCTION_POINTER = re.compile(r"\( [*&] \w+ \) [(\[]")
MACRO_NAME = re.compile(r"[A-Z_][A-Z0-9_]+")


class Braces(Enum):
    NAMESPACE = auto()
    """Also those of `extern "C"`."""
    CLASS = auto()
    ENUM = auto()
    BODY = auto()
    """A function body or a braced initialiser, whose content is not parsed."""


class Block(NamedTuple):
    braces: Braces
    scope: tuple[str, ...]
    member: bool = False
    """The names declared in it are members of a class or a scoped enum."""


@dataclass(eq=False)
class Statement:
    """A declaration at namespace or class scope, up to its `;` or `{`. Tokens are read lazily."""

    code: Code
    """The whole declaration so far. Of an `#if` inside it, only the last branch is here."""
    parts: list[tuple[Code, Branch]]
    """The text since the previous statement, from every branch."""
    last_line: int
    branch: Branch
    """The one in which it ends."""
    block: Block
    owner: "Statement | None" = None
    """The head of the class or enum that it stands in."""
    opens: Braces | None = None

    @property
    def is_type(self) -> bool:
        return self.opens in (Braces.CLASS, Braces.ENUM)

    @property
    def line(self) -> int:
        """The line of its first word."""
        line, text = self.parts[0][0]
        return line + text.count("\n", 0, len(text) - len(text.lstrip()))

    @cached_property
    def macros(self) -> frozenset[str]:
        """The macros tested by the conditionals that hold any part of it."""
        return self.branch.macros.union(*(branch.macros for _, branch in self.parts))

    @property
    def split_by(self) -> frozenset[str]:
        """Those of `macros` whose conditionals do not hold all of it."""
        return self.macros - self.branch.macros.intersection(*(b.macros for _, b in self.parts))

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The tokens of `parts`, without access specifiers."""
        return tuple(tokens(_ACCESS_LABEL.sub("", " ".join(code.text for code, _ in self.parts))))

    @cached_property
    def outer(self) -> list[str]:
        """Its words before any `=`, without those inside brackets of any kind."""
        found, depth = [], 0
        for word in self.words:
            if depth == 0:
                if word == "=":
                    break
                found.append(word)
            if word in ("(", "[", "<"):
                depth += 1
            elif word in (")", "]", ">", ">>"):
                depth = max(depth - len(word), 0)
        return found

    @property
    def bare(self) -> list[str]:
        """`outer`, without attributes, `alignas`, `decltype` and `sizeof`."""
        return [
            word
            for before, word in pairwise(["", *self.outer])
            if word not in _NOT_A_CALL and not (word == "(" and before in _NOT_A_CALL)
        ]

    @property
    def is_function(self) -> bool:
        if "operator" in self.outer:
            return True
        if self.outer.count("(") > 1 and _FUNCTION_POINTER.search(" ".join(self.words)):
            return False
        return any(
            word == "(" and before not in _NOT_A_CALL and not MACRO_NAME.fullmatch(before)
            for before, word in pairwise(self.outer)
        )
