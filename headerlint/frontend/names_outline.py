"""The outline of one file: its scopes and what they declare, in every branch of every `#if`."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from operator import itemgetter

from headerlint.frontend.lexing import Code, Directive, tokens
from headerlint.frontend.names_conditions import ALTERNATIVE, OPENING
from headerlint.frontend.names_statements import BODY, GROUP, Token, class_head, declared, flatten
from headerlint.model.names import Conditions, Declaration, Kind, Surroundings

_OPENS_NAMESPACE = re.compile(r"\b[A-Z_]*(?:NAMESPACE|NS)_(?:BEGIN|START|OPEN)|BEGIN_\w*NAMESPACE")
_MACRO_NAME = re.compile(r"\w+")
_AFTER_PARAMETERS = frozenset({GROUP, BODY})


class _Braces(Enum):
    NAMESPACE = auto()
    CLASS = auto()
    ENUM = auto()
    BODY = auto()


@dataclass(frozen=True, slots=True)
class _Frame:
    braces: _Braces
    scope: tuple[str, ...]
    member: bool = False
    resume: tuple[Token, ...] = ()
    """The statement that goes on after the closing brace."""
    parentheses: int = 0
    owner: Token | None = None
    """The function whose body this is."""


_TOP = _Frame(_Braces.NAMESPACE, ())


class Outline:
    def __init__(self, path: str, pieces: Sequence[tuple[Directive | Code, Conditions]]) -> None:
        self.declarations: list[Declaration] = []
        self.used_namespaces: list[tuple[tuple[str, ...], tuple[str, ...]]] = []
        """The scope of each using-directive, and the namespace that it names."""
        self._path = path
        self._hidden_scope = False
        self._conditions: Conditions = ()
        self._frames = [_TOP]
        self._statement: list[Token] = []
        self._parentheses = 0
        self._condition_changes: list[tuple[int, Conditions]] = [(0, ())]
        self._frame_changes: list[tuple[int, _Frame]] = [(0, _TOP)]
        self._saved: list[tuple[list[_Frame], list[Token], int]] = []
        for piece, self._conditions in pieces:
            if isinstance(piece, Directive):
                self._directive(piece)
            elif "0" not in self._conditions:
                self._code(piece)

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

    def _directive(self, directive: Directive) -> None:
        if directive.name == "define" and (name := _MACRO_NAME.match(directive.rest)):
            self._declare(Token(name[0], directive.line), Kind.MACRO, directive.line, _TOP)
        elif directive.name in OPENING:
            self._saved.append((self._frames[:], self._statement[:], self._parentheses))
        elif directive.name in ALTERNATIVE and self._saved:
            # Branches are alternatives: each may open the same brace, which closes only once.
            frames, statement, self._parentheses = self._saved[-1]
            self._frames, self._statement = frames[:], statement[:]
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
        for line, text in enumerate(code.text.split("\n"), code.line):
            if self._frames[-1].braces is _Braces.BODY and "{" not in text and "}" not in text:
                continue
            for token in tokens(text):
                if token == "{":
                    self._open(line)
                elif token == "}":
                    self._close(line)
                elif self._frames[-1].braces is not _Braces.BODY:
                    self._take(token, line)

    def _take(self, token: str, line: int) -> None:
        in_list = not self._parentheses and self._frames[-1].braces is _Braces.ENUM
        if token == ";" or (token == "," and in_list):
            self._finish(line)
        else:
            self._parentheses += (token == "(") - (token == ")")
            self._statement.append(Token(token, line))

    def _finish(self, line: int) -> None:
        statement, frame = self._statement, self._frames[-1]
        self._statement, self._parentheses = [], 0
        if frame.braces is _Braces.ENUM:
            for token in statement[:1]:
                self._declare(token, Kind.VALUE, line, frame)
            return
        flat = flatten(statement)
        texts = [token.text for token in flat]
        if "using" in texts and "namespace" in texts:
            used = texts[texts.index("namespace") + 1 :]
            self.used_namespaces.append((frame.scope, tuple(t for t in used if t != "::")))
        for name, kind in declared(flat):
            self._declare(name, kind, line, frame)

    def _open(self, line: int) -> None:
        outer = self._frames[-1]
        if outer.braces is _Braces.BODY:
            frame = _Frame(_Braces.BODY, outer.scope)
        elif self._parentheses > 0 or outer.braces is _Braces.ENUM:
            frame = self._initialiser(outer, line)
        else:
            frame = self._frame_for(flatten(self._statement), outer, line)
        self._frames.append(frame)
        self._frame_changes.append((line, frame))
        self._statement, self._parentheses = [], 0

    def _initialiser(self, outer: _Frame, line: int) -> _Frame:
        resume = (*self._statement, Token(BODY, line))
        return _Frame(_Braces.BODY, outer.scope, resume=resume, parentheses=self._parentheses)

    def _frame_for(self, flat: list[Token], outer: _Frame, line: int) -> _Frame:
        texts = [token.text for token in flat]
        if "namespace" in texts:
            return self._namespace(flat, texts.index("namespace"), outer)
        if texts[-2:-1] == ["extern"]:
            return _Frame(_Braces.NAMESPACE, outer.scope)
        if head := class_head(flat):
            return self._class(*head, texts, outer, line)
        is_function = GROUP in texts and ("=" not in texts or "operator" in texts)
        starts_member = ":" in texts and texts[-1] not in _AFTER_PARAMETERS
        if not is_function or starts_member:
            return self._initialiser(outer, line)
        owner = next((name for name, _ in declared(flat)), None)
        return _Frame(_Braces.BODY, outer.scope, owner=owner)

    def _namespace(self, flat: list[Token], start: int, outer: _Frame) -> _Frame:
        frame = _Frame(_Braces.NAMESPACE, outer.scope)
        # An inline namespace's names are found, and written, as those of the one around it.
        if start and flat[start - 1].text == "inline":
            return frame
        for before, token in zip(flat[start:], flat[start + 1 :], strict=False):
            if before.text in ("namespace", "::") and token.text != "inline":
                self._declare(token, Kind.NAMESPACE, token.line, frame)
                frame = _Frame(_Braces.NAMESPACE, (*frame.scope, token.text))
        return frame

    def _class(
        self, parts: list[Token], specialises: bool, texts: list[str], outer: _Frame, line: int
    ) -> _Frame:
        scope = (*outer.scope, *([part.text for part in parts] or ["(unnamed)"]))
        if parts and not specialises:
            around = _Frame(outer.braces, scope[:-1], outer.member or len(parts) > 1)
            self._declare(parts[-1], Kind.TYPE, line, around)
        resume = (*(Token(t, line) for t in texts if t == "typedef"), Token(BODY, line))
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
        self._frame_changes.append((line, self._frames[-1]))
        self._statement, self._parentheses = list(frame.resume), frame.parentheses
        if frame.owner:
            self._declare(frame.owner, Kind.VALUE, line, self._frames[-1])

    def _declare(self, name: Token, kind: Kind, last_line: int, frame: _Frame) -> None:
        if name.text.isidentifier() and "0" not in self._conditions:
            declaration = Declaration(
                name=name.text,
                scope=frame.scope,
                kind=kind,
                path=self._path,
                line=name.line,
                last_line=last_line,
                conditions=self._conditions,
                member=frame.member,
            )
            self.declarations.append(declaration)
