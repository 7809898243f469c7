"""The names that one file declares, and the scope and conditions of each line."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from operator import attrgetter, itemgetter

from headerlint.cxx.branches import Branch
from headerlint.cxx.declarators import Token, class_head, declared, flatten, namespace_head
from headerlint.cxx.expansion import parse_definition
from headerlint.cxx.lexer import Code, Directive
from headerlint.cxx.parser import FILE_SCOPE, Parser
from headerlint.cxx.statements import Block, Braces, Statement
from headerlint.model.names import Conditions, NameKind, Surroundings, TextDeclaration

_OPENS_NAMESPACE = re.compile(r"\b[A-Z_]*(?:NAMESPACE|NS)_(?:BEGIN|START|OPEN)|BEGIN_\w*NAMESPACE")
# What follows a name that is part of a longer one, or a type that is only used.
_ONLY_USED = re.compile(r"\w|\s*(?:[&*>]|::)")
_MACROS = Block(Braces.NAMESPACE, ())
"""The block of a statement that stands for a `#define`."""


class Outline:
    """A statement's declarators are read only when a query leads to it."""

    def __init__(self, path: str, pieces: Sequence[tuple[Directive | Code, Branch]]) -> None:
        parser = Parser(pieces)
        self._path = path
        self._block_changes = parser.block_changes
        self._condition_changes: list[tuple[int, Conditions]] = [(0, ())]
        self._statements: list[Statement] = []
        self._read: dict[Statement, list[TextDeclaration]] = {}
        self._hidden_scope = any(
            ("NAMESPACE" in piece.text or "NS_" in piece.text)
            and _OPENS_NAMESPACE.search(piece.text)
            for piece, branch in pieces
            if isinstance(piece, Code) and "0" not in branch.conditions
        )
        for item in parser.items:
            if not isinstance(item, Statement):
                self._directive(*item)
            elif item.code.text and item.opens is not Braces.BODY:
                self._statements.append(item)

    @cached_property
    def declarations(self) -> Sequence[TextDeclaration]:
        return self._declared_by(self._statements)

    def named(self, name: str) -> list[TextDeclaration]:
        holding = (
            each
            for each in self._statements
            if name in each.code.text and (each.opens or _may_be_declared(name, each.code.text))
        )
        return [each for each in self._declared_by(holding) if each.name == name]

    def around(self, line: int) -> list[TextDeclaration]:
        """The declarations that a line is part of."""
        first = bisect_left(self._statements, line, key=attrgetter("last_line"))
        last = bisect_right(self._earliest_from, line)
        found = self._declared_by(self._statements[first:last])
        return [each for each in found if each.line <= line]

    def used_namespaces(self) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
        """The scope of each using-directive, and the namespace that it names."""
        for statement in self._statements:
            if "namespace" in statement.code.text and not statement.opens:
                texts = [token.text for token in flatten(statement.code)]
                if "using" in texts and "namespace" in texts:
                    used = texts[texts.index("namespace") + 1 :]
                    yield statement.block.scope, tuple(text for text in used if text != "::")

    def surroundings(self, line: int) -> Surroundings:
        first = bisect_left(self._block_changes, line, key=itemgetter(0))
        last = bisect_right(self._block_changes, line, key=itemgetter(0))
        # A line may open and close scopes; the innermost sees the names of all the others.
        blocks = [block for _, block in self._block_changes[max(first - 1, 0) : last]]
        change = bisect_right(self._condition_changes, line, key=itemgetter(0))
        return Surroundings(
            scope=max((block.scope for block in blocks), key=len),
            conditions=self._condition_changes[change - 1][1],
            in_braces=blocks[0] is not FILE_SCOPE,
            hidden_scope=self._hidden_scope,
        )

    def _directive(self, directive: Directive, branch: Branch) -> None:
        line, conditions = directive.line, branch.conditions
        if conditions != self._condition_changes[-1][1]:
            self._condition_changes.append((line, conditions))
        is_live = directive.name == "define" and "0" not in conditions
        if is_live and (macro := parse_definition(directive.rest)):
            self._statements.append(Statement(Code(line, macro[0]), [], line, branch, _MACROS))

    @cached_property
    def _earliest_from(self) -> list[int]:
        """For each statement, the first line of any from there on: a macro may stand within one."""
        starts = (statement.code.line for statement in reversed(self._statements))
        return list(accumulate(starts, min))[::-1]

    def _declared_by(self, statements: Iterable[Statement]) -> list[TextDeclaration]:
        found = []
        for statement in statements:
            if statement not in self._read:
                self._read[statement] = [
                    TextDeclaration(
                        name=name.text,
                        scope=statement.block.scope + qualifiers,
                        kind=kind,
                        path=self._path,
                        line=name.line,
                        last_line=statement.last_line,
                        conditions=statement.branch.conditions,
                        member=kind is not NameKind.NAMESPACE
                        and (statement.block.member or bool(qualifiers)),
                        hidden_scope=self._hidden_scope,
                    )
                    for qualifiers, name, kind in _names(statement)
                    if name.text.isidentifier()
                ]
            found += self._read[statement]
        return found


def _names(statement: Statement) -> list[tuple[tuple[str, ...], Token, NameKind]]:
    """Each name that a statement declares, after the names that qualify it."""
    flat = flatten(statement.code)
    if statement.opens is Braces.NAMESPACE:
        names = namespace_head(flat)
        return [
            (_texts(names[:index]), name, NameKind.NAMESPACE) for index, name in enumerate(names)
        ]
    if statement.is_type:
        names, specialises = class_head(flat) or ([], False)
        return [(_texts(names[:-1]), name, NameKind.TYPE) for name in names[-1:] if not specialises]
    if statement.block is _MACROS:
        return [((), flat[0], NameKind.MACRO)]
    if statement.block.braces is Braces.ENUM:
        return [((), name, NameKind.VALUE) for name in flat[:1]]
    return [((), name, kind) for name, kind in declared(flat)]


def _texts(names: Sequence[Token]) -> tuple[str, ...]:
    return tuple(name.text for name in names)


def _may_be_declared(name: str, text: str) -> bool:
    return not all(map(_ONLY_USED.match, text.split(name)[1:]))
