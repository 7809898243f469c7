"""Outlines a file from its tokens, under every branch of its conditionals at once.

An outline only chooses what is worth a compile. No finding rests on one.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise

from headerlint.frontend.lexing import Code, Directive, identifiers, lex, tokens

_CLASS_KEYS = frozenset({"class", "struct", "union", "enum"})
_ACCESS = frozenset({"public", "protected", "private"})
_NOT_A_CALL = frozenset({"alignas", "decltype", "sizeof", "__attribute__", "__declspec"})
_NO_SYMBOL = _CLASS_KEYS | {"static", "constexpr", "typedef", "using", "namespace", "static_assert"}
_MACRO_NAME = re.compile(r"[A-Z_][A-Z0-9_]+")


class _Block(Enum):
    NAMESPACE = auto()
    TYPE = auto()
    BODY = auto()


@dataclass(frozen=True, slots=True)
class Statement:
    """A declaration up to its `;` or `{`, at namespace or class scope."""

    words: tuple[str, ...]
    opens: bool
    """It ends with `{`."""
    conditions: frozenset[str]
    """The macros tested by the conditionals that hold a part of it."""
    split_by: frozenset[str]
    """Those of the conditionals that hold only a part."""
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
    def is_function(self) -> bool:
        outer = self.outer
        if "operator" in outer:
            return True
        if re.search(r"\( [*&] \w+ \) [(\[]", " ".join(self.words)) and outer.count("(") > 1:
            return False
        return any(
            word == "(" and before not in _NOT_A_CALL and not _MACRO_NAME.fullmatch(before)
            for before, word in pairwise(outer)
        )

    @property
    def is_type(self) -> bool:
        return self.opens and not _CLASS_KEYS.isdisjoint(self.outer) and not self.is_function


@dataclass(slots=True)
class _Conditional:
    macros: frozenset[str]
    blocks: list[tuple[_Block, Statement | None]]
    """As they stood at the `#if`: each branch may open the same block."""


@dataclass(slots=True)
class _Reader:
    conditionals: list[_Conditional] = field(default_factory=list)
    blocks: list[tuple[_Block, Statement | None]] = field(default_factory=list)
    conditions: frozenset[str] = frozenset()
    words: list[str] = field(default_factory=list)
    spanned: set[frozenset[str]] = field(default_factory=set)

    def follow(self, directive: Directive) -> None:
        tested = frozenset(identifiers(directive.rest) - {"defined"})
        if directive.name.startswith("if"):
            self.conditionals.append(_Conditional(tested, self.blocks.copy()))
        elif directive.name.startswith("el") and self.conditionals:
            self.conditionals[-1].macros |= tested
            self.blocks = self.conditionals[-1].blocks.copy()
        elif directive.name == "endif" and self.conditionals:
            self.conditionals.pop()
        else:
            return
        self.conditions = frozenset().union(*(each.macros for each in self.conditionals))

    def read(self, code: Code) -> Iterator[Statement]:
        for word in tokens(code.text):
            if word == "}":
                del self.blocks[-1:]
                self._restart()
            elif self.blocks and self.blocks[-1][0] is _Block.BODY:
                if word == "{":
                    self.blocks.append((_Block.BODY, None))
            elif word in ("{", ";"):
                yield self._end(opens=word == "{")
            elif word == ":" and self.words and self.words[-1] in _ACCESS:
                self.words.pop()
            else:
                self.words.append(word)
                self.spanned.add(self.conditions)

    def _end(self, *, opens: bool) -> Statement:
        owner = self.blocks[-1][1] if self.blocks else None
        some, whole = (
            self.conditions.union(*self.spanned),
            self.conditions.intersection(*self.spanned),
        )
        statement = Statement(tuple(self.words), opens, some, some - whole, owner)
        if opens:
            if "namespace" in self.words or self.words[-2:-1] == ["extern"]:
                self.blocks.append((_Block.NAMESPACE, None))
            elif statement.is_type:
                self.blocks.append((_Block.TYPE, statement))
            else:
                self.blocks.append((_Block.BODY, None))
        self._restart()
        return statement

    def _restart(self) -> None:
        self.words = []
        self.spanned = set()


def outline(text: str) -> Iterator[Statement | tuple[Directive, frozenset[str]]]:
    """The statements, and each directive with the macros tested around it."""
    reader = _Reader()
    for piece in lex(text):
        if isinstance(piece, Directive):
            reader.follow(piece)
            yield piece, reader.conditions
        else:
            yield from reader.read(piece)


def may_pollute(text: str) -> bool:
    """Whether a file seems to hold a using-directive, or a definition that is not inline."""
    return any(
        isinstance(piece, Statement) and piece.owner is None and _pollutes(piece)
        for piece in outline(text)
    )


def _pollutes(statement: Statement) -> bool:
    words, outer = statement.words, statement.outer
    if words[:2] == ("using", "namespace"):
        return True
    if "template" in outer and words[words.index("template") + 2 :][:1] != (">",):
        return False
    if len(outer) < 2 or _NO_SYMBOL.intersection(outer) or re.search("(?i)inline", " ".join(outer)):
        return False
    if statement.is_function:
        return statement.opens or words[-1] == "default"
    constant = "const" in outer and "*" not in outer and "::" not in outer
    return "extern" not in outer and "(" not in outer and not constant
