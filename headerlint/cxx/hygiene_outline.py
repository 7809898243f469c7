"""Outlines a file from its tokens, under every branch of its conditionals at once.

An outline chooses what is worth a compile: whatever it cannot read plainly is left to one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from headerlint.cxx.lexer import Code, Directive, lex, tokens

CLASS_KEYS = frozenset({"class", "struct", "union", "enum"})
_ACCESS = frozenset({"public", "protected", "private"})
_NOT_A_CALL = frozenset({"alignas", "decltype", "sizeof", "__attribute__", "__declspec"})
_QUERY = re.compile(r"\b(?!defined\b)\w+\s*\([^()]*\)")
MACRO_NAME = re.compile(r"[A-Z_][A-Z0-9_]+")


class Branch(NamedTuple):
    """One arm of a conditional."""

    line: int
    macros: frozenset[str]
    """Those that decide whether it is taken."""
    settled: bool = False
    """It is taken whenever the file compiles at all."""


class _Block(Enum):
    NAMESPACE = auto()
    TYPE = auto()
    BODY = auto()


@dataclass(frozen=True, slots=True)
class Statement:
    """A declaration up to its `;` or `{`, at namespace or class scope."""

    words: tuple[str, ...]
    line: int
    opens: bool
    """It ends with `{`."""
    conditions: frozenset[str]
    """The macros tested by the conditionals that hold a part of it."""
    split_by: frozenset[str]
    """Those of the conditionals that hold only a part."""
    branches: frozenset[Branch]
    owner: "Statement | None"
    """The head of the type that it stands in."""

    @property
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
        """`outer`, without attributes and their kin."""
        pairs = pairwise(["", *self.outer])
        return [
            word
            for before, word in pairs
            if word not in _NOT_A_CALL and not (word == "(" and before in _NOT_A_CALL)
        ]

    @property
    def is_function(self) -> bool:
        outer = self.outer
        if "operator" in outer:
            return True
        if re.search(r"\( [*&] \w+ \) [(\[]", " ".join(self.words)) and outer.count("(") > 1:
            return False
        return any(
            word == "(" and before not in _NOT_A_CALL and not MACRO_NAME.fullmatch(before)
            for before, word in pairwise(outer)
        )

    @property
    def is_type(self) -> bool:
        return self.opens and not CLASS_KEYS.isdisjoint(self.outer) and not self.is_function


@dataclass(slots=True)
class _Conditional:
    branch: Branch
    blocks: list[tuple[_Block, Statement | None]]
    """As they stood at the `#if`: each branch may open the same block."""
    parentheses: int


@dataclass(slots=True)
class _Reader:
    settled: set[int]
    """The lines of the conditionals that leave no choice."""
    conditionals: list[_Conditional] = field(default_factory=list)
    blocks: list[tuple[_Block, Statement | None]] = field(default_factory=list)
    conditions: frozenset[str] = frozenset()
    words: list[str] = field(default_factory=list)
    line: int = 0
    parentheses: int = 0
    spanned: set[frozenset[str]] = field(default_factory=set)

    def follow(self, directive: Directive) -> None:
        if directive.name.startswith("if"):
            settled = directive.line in self.settled
            tested = frozenset() if settled else _tested(directive)
            branch = Branch(directive.line, tested, settled)
            self.conditionals.append(_Conditional(branch, self.blocks.copy(), self.parentheses))
        elif directive.name.startswith("el") and self.conditionals:
            tested = self.conditionals[-1].branch.macros | _tested(directive)
            self.conditionals[-1].branch = Branch(directive.line, tested)
            self.blocks = self.conditionals[-1].blocks.copy()
            self.parentheses = self.conditionals[-1].parentheses
        elif directive.name == "endif" and self.conditionals:
            self.conditionals.pop()
        else:
            return
        self.conditions = frozenset().union(*(each.branch.macros for each in self.conditionals))

    def read(self, code: Code) -> Iterator[Statement]:
        for line, text in enumerate(code.text.split("\n"), code.line):
            for word in tokens(text):
                if self.blocks and self.blocks[-1][0] is _Block.BODY:
                    if word == "{":
                        self.blocks.append((_Block.BODY, None))
                    elif word == "}":
                        self.blocks.pop()
                elif self.parentheses or word not in ("{", ";", "}"):
                    self._add(word, line)
                elif word == "}":
                    yield from self.rest()
                    del self.blocks[-1:]
                else:
                    yield self._end(opens=word == "{")

    def rest(self) -> Iterator[Statement]:
        """What no `;` has ended, such as the call of a macro that brings its own."""
        if self.words:
            yield self._end(opens=False)

    def _add(self, word: str, line: int) -> None:
        if word == ":" and self.words and self.words[-1] in _ACCESS:
            self.words.pop()
            return
        if not self.words:
            self.line = line
        self.words.append(word)
        self.spanned.add(self.conditions)
        self.parentheses = max(self.parentheses + (word == "(") - (word == ")"), 0)

    def _end(self, *, opens: bool) -> Statement:
        owner = self.blocks[-1][1] if self.blocks else None
        some, whole = (
            self.conditions.union(*self.spanned),
            self.conditions.intersection(*self.spanned),
        )
        branches = frozenset(each.branch for each in self.conditionals)
        statement = Statement(
            tuple(self.words), self.line, opens, some, some - whole, branches, owner
        )
        if opens:
            if "namespace" in self.words or self.words[-2:-1] == ["extern"]:
                self.blocks.append((_Block.NAMESPACE, None))
            elif statement.is_type:
                self.blocks.append((_Block.TYPE, statement))
            else:
                self.blocks.append((_Block.BODY, None))
        self.words, self.spanned = [], set()
        return statement


def outline(text: str) -> Iterator[Statement | tuple[Directive, frozenset[str]]]:
    """The statements, and each directive with the macros tested around it."""
    pieces = lex(text)
    reader = _Reader(_settled(pieces))
    for piece in pieces:
        if isinstance(piece, Directive):
            reader.follow(piece)
            yield piece, reader.conditions
        else:
            yield from reader.read(piece)
    yield from reader.rest()


def _tested(directive: Directive) -> frozenset[str]:
    words = tokens(_QUERY.sub(" ", directive.rest))
    return frozenset(word for word in words if word.isidentifier() and word != "defined")


def _settled(pieces: Sequence[Directive | Code]) -> set[int]:
    """The include guard, and each `#if` whose only alternative is an `#error`."""
    settled: set[int] = set()
    opened: list[int] = []
    for index, (piece, following) in enumerate(pairwise(pieces)):
        if isinstance(piece, Code):
            continue
        then = following.name if isinstance(following, Directive) else ""
        if piece.name.startswith("if"):
            opened.append(piece.line)
            if then == "define" and index == 0 and _is_guard(piece, pieces[1:3]):
                settled.add(piece.line)
        elif piece.name.startswith("elif"):
            opened[-1:] = [0]
        elif piece.name == "endif":
            del opened[-1:]
        elif piece.name == "else" and then == "error":
            settled.update(opened[-1:])
    return settled


def _is_guard(test: Directive, following: Sequence[Directive | Code]) -> bool:
    """A default, unlike a guard, ends right behind its `#define`."""
    define, *rest = (piece if isinstance(piece, Directive) else None for piece in following)
    closes = any(piece and piece.name == "endif" for piece in rest)
    return bool(define and tokens(define.rest)[:1] == list(_tested(test))) and not closes
