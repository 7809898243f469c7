"""The outline of one file: its scopes and what they declare, in every branch of every `#if`.

Only the statements that open a scope are read at once. The others wait for a question.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate
from operator import attrgetter, itemgetter
from typing import NamedTuple

from headerlint.cxx.directives import ALTERNATIVE, OPENING
from headerlint.cxx.lexer import Code, Directive, empty_literals
from headerlint.cxx.statements import (
    BODY,
    GROUP,
    Token,
    class_head,
    declared,
    flatten,
    is_plain_function,
)
from headerlint.model.names import Conditions, Declaration, Kind, Surroundings

_OPENS_NAMESPACE = re.compile(r"\b[A-Z_]*(?:NAMESPACE|NS)_(?:BEGIN|START|OPEN)|BEGIN_\w*NAMESPACE")
_MACRO_NAME = re.compile(r"\w+")
_BRACE = re.compile(r"([{}])")
# What follows a name that is part of a longer one, or a type that is only used.
_ONLY_USED = re.compile(r"\w|\s*(?:[&*>]|::)")
_AFTER_PARAMETERS = frozenset({GROUP, BODY})


class _Braces(Enum):
    NAMESPACE = auto()
    CLASS = auto()
    ENUM = auto()
    BODY = auto()


class _Frame(NamedTuple):
    braces: _Braces
    scope: tuple[str, ...]
    member: bool = False
    resume: Code | None = None
    """The statement that goes on after the closing brace."""
    owner: Code | None = None
    """The function whose body this is."""


class _Statement(NamedTuple):
    code: Code
    last_line: int
    frame: _Frame
    conditions: Conditions
    kind: Kind | None
    """Of its first word, if that is known to be all that it declares."""


_TOP = _Frame(_Braces.NAMESPACE, ())


class Outline:
    def __init__(self, path: str, pieces: Sequence[tuple[Directive | Code, Conditions]]) -> None:
        self.used_namespaces: list[tuple[tuple[str, ...], tuple[str, ...]]] = []
        """The scope of each using-directive, and the namespace that it names."""
        self._path = path
        self._hidden_scope = False
        self._conditions: Conditions = ()
        self._frames = [_TOP]
        self._unfinished: Code | None = None
        self._statements: list[_Statement] = []
        self._read: dict[int, list[Declaration]] = {}
        self._condition_changes: list[tuple[int, Conditions]] = [(0, ())]
        self._frame_changes: list[tuple[int, _Frame]] = [(0, _TOP)]
        self._saved: list[tuple[list[_Frame], Code | None]] = []
        for piece, self._conditions in pieces:
            if isinstance(piece, Directive):
                self._directive(piece)
            elif "0" not in self._conditions:
                self._code(piece)

    @cached_property
    def declarations(self) -> Sequence[Declaration]:
        return self._declared_by(range(len(self._statements)))

    def named(self, name: str) -> list[Declaration]:
        holding = (
            index
            for index, statement in enumerate(self._statements)
            if name in statement.code.text and _may_be_declared(name, statement.code.text)
        )
        return [each for each in self._declared_by(holding) if each.name == name]

    def around(self, line: int) -> list[Declaration]:
        """The declarations that a line is part of."""
        first = bisect_left(self._statements, line, key=attrgetter("last_line"))
        last = bisect_right(self._earliest_from, line)
        return [each for each in self._declared_by(range(first, last)) if each.line <= line]

    def surroundings(self, line: int) -> Surroundings:
        first = bisect_left(self._frame_changes, line, key=itemgetter(0))
        last = bisect_right(self._frame_changes, line, key=itemgetter(0))
        # A line may open and close scopes; the innermost sees the names of all the others.
        frames = [frame for _, frame in self._frame_changes[max(first - 1, 0) : last]]
        change = bisect_right(self._condition_changes, line, key=itemgetter(0))
        return Surroundings(
            scope=max((frame.scope for frame in frames), key=len),
            conditions=self._condition_changes[change - 1][1],
            in_braces=frames[0] is not _TOP,
            hidden_scope=self._hidden_scope,
        )

    @cached_property
    def _earliest_from(self) -> list[int]:
        """For each statement, the first line of any from there on: a macro may stand within one."""
        starts = (statement.code.line for statement in reversed(self._statements))
        return list(accumulate(starts, min))[::-1]

    def _declared_by(self, indexes: Iterable[int]) -> list[Declaration]:
        found = []
        for index in indexes:
            if index not in self._read:
                self._read[index] = self._declarations(self._statements[index])
            found += self._read[index]
        return found

    def _declarations(self, statement: _Statement) -> list[Declaration]:
        flat, known = flatten(statement.code), statement.kind
        return [
            Declaration(
                name=name.text,
                scope=statement.frame.scope,
                kind=kind,
                path=self._path,
                line=name.line,
                last_line=statement.last_line,
                conditions=statement.conditions,
                member=statement.frame.member,
                hidden_scope=self._hidden_scope,
            )
            for name, kind in (declared(flat) if known is None else [(t, known) for t in flat[:1]])
            if name.text.isidentifier()
        ]

    def _directive(self, directive: Directive) -> None:
        if directive.name == "define" and (name := _MACRO_NAME.match(directive.rest)):
            self._declare(Code(directive.line, name[0]), directive.line, _TOP, Kind.MACRO)
        elif directive.name in OPENING:
            self._saved.append((self._frames[:], self._unfinished))
        elif directive.name in ALTERNATIVE and self._saved:
            # Branches are alternatives: each may open the same brace, which closes only once.
            frames, self._unfinished = self._saved[-1]
            self._frames = frames[:]
            self._frame_changes.append((directive.line, frames[-1]))
        elif directive.name == "endif" and self._saved:
            self._saved.pop()
        if self._conditions != self._condition_changes[-1][1]:
            self._condition_changes.append((directive.line, self._conditions))

    def _code(self, code: Code) -> None:
        self._hidden_scope = self._hidden_scope or (
            ("NAMESPACE" in code.text or "NS_" in code.text)
            and _OPENS_NAMESPACE.search(code.text) is not None
        )
        line = code.line
        for part in _BRACE.split(empty_literals(code.text)):
            if part == "{":
                self._open(line)
            elif part == "}":
                self._close(line)
            else:
                if self._frames[-1].braces is not _Braces.BODY:
                    self._take(part, line)
                line += part.count("\n")

    def _take(self, text: str, line: int) -> None:
        in_list = self._frames[-1].braces is _Braces.ENUM
        *ended, rest = text.split("," if in_list else ";")
        for part in ended:
            self._extend(part, line)
            line += part.count("\n")
            if not (in_list and self._in_parentheses()):
                self._finish(line)
        self._extend(rest, line)

    def _extend(self, text: str, line: int) -> None:
        if self._unfinished is not None:
            start, before = self._unfinished
            gap = "\n" * (line - start - before.count("\n"))
            self._unfinished = Code(start, f"{before}{gap} {text}")
        elif text and not text.isspace():
            self._unfinished = Code(line, text)

    def _in_parentheses(self) -> bool:
        text = self._unfinished.text if self._unfinished else ""
        return text.count("(") > text.count(")")

    def _finish(self, line: int) -> None:
        statement, frame, self._unfinished = self._unfinished, self._frames[-1], None
        if statement is None:
            return
        self._declare(statement, line, frame, Kind.VALUE if frame.braces is _Braces.ENUM else None)
        if "namespace" in statement.text:
            texts = [token.text for token in flatten(statement)]
            if "using" in texts and "namespace" in texts:
                used = texts[texts.index("namespace") + 1 :]
                self.used_namespaces.append((frame.scope, tuple(t for t in used if t != "::")))

    def _open(self, line: int) -> None:
        outer, head = self._frames[-1], self._unfinished or Code(line, "")
        if outer.braces is _Braces.BODY:
            # Nothing in a body is outlined, so its blocks need only be counted.
            self._frames.append(_Frame(_Braces.BODY, outer.scope))
            return
        if self._in_parentheses() or outer.braces is _Braces.ENUM:
            frame = self._initialiser(outer, line)
        elif is_plain_function(head.text):
            frame = _Frame(_Braces.BODY, outer.scope, owner=head)
        else:
            frame = self._frame_for(head, outer, line)
        self._frames.append(frame)
        self._frame_changes.append((line, frame))
        self._unfinished = None

    def _initialiser(self, outer: _Frame, line: int) -> _Frame:
        self._extend(BODY, line)
        return _Frame(_Braces.BODY, outer.scope, resume=self._unfinished)

    def _frame_for(self, statement: Code, outer: _Frame, line: int) -> _Frame:
        flat = flatten(statement)
        texts = [token.text for token in flat]
        if "namespace" in texts:
            return self._namespace(flat, texts.index("namespace"), outer, line)
        if texts[-2:-1] == ["extern"]:
            return _Frame(_Braces.NAMESPACE, outer.scope)
        if head := class_head(flat):
            return self._class(*head, texts, outer, line)
        is_function = GROUP in texts and ("=" not in texts or "operator" in texts)
        starts_member = ":" in texts and texts[-1] not in _AFTER_PARAMETERS
        if not is_function or starts_member:
            return self._initialiser(outer, line)
        return _Frame(_Braces.BODY, outer.scope, owner=statement)

    def _namespace(self, flat: list[Token], start: int, outer: _Frame, line: int) -> _Frame:
        frame = _Frame(_Braces.NAMESPACE, outer.scope)
        # An inline namespace's names are found, and written, as those of the one around it.
        if start and flat[start - 1].text == "inline":
            return frame
        for before, token in zip(flat[start:], flat[start + 1 :], strict=False):
            if before.text in ("namespace", "::") and token.text != "inline":
                self._declare(Code(token.line, token.text), line, frame, Kind.NAMESPACE)
                frame = _Frame(_Braces.NAMESPACE, (*frame.scope, token.text))
        return frame

    def _class(
        self, parts: list[Token], specialises: bool, texts: list[str], outer: _Frame, line: int
    ) -> _Frame:
        scope = (*outer.scope, *([part.text for part in parts] or ["(unnamed)"]))
        if parts and not specialises:
            around = _Frame(outer.braces, scope[:-1], outer.member or len(parts) > 1)
            self._declare(Code(parts[-1].line, parts[-1].text), line, around, Kind.TYPE)
        resume = Code(line, f"typedef {BODY}" if "typedef" in texts else BODY)
        if "enum" not in texts:
            return _Frame(_Braces.CLASS, scope, True, resume)
        if "class" in texts or "struct" in texts:
            return _Frame(_Braces.ENUM, scope, True, resume)
        return _Frame(_Braces.ENUM, outer.scope, outer.member, resume)

    def _close(self, line: int) -> None:
        if len(self._frames) == 1:
            return
        if self._frames[-1].braces is _Braces.ENUM:
            self._finish(line)
        frame = self._frames.pop()
        if self._frames[-1].braces is _Braces.BODY:
            return
        self._frame_changes.append((line, self._frames[-1]))
        self._unfinished = frame.resume
        if frame.owner:
            self._declare(frame.owner, line, self._frames[-1])

    def _declare(self, code: Code, last_line: int, frame: _Frame, kind: Kind | None = None) -> None:
        if "0" not in self._conditions:
            self._statements.append(_Statement(code, last_line, frame, self._conditions, kind))


def _may_be_declared(name: str, text: str) -> bool:
    return not all(map(_ONLY_USED.match, text.split(name)[1:]))
