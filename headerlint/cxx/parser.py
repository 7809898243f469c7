"""Splits a file into statements, in every branch of every `#if` and with no macro expanded.

It follows braces and semicolons. For speed it tokenises only what may open a namespace or a
class, and skips function bodies and the code under `#if 0`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from headerlint.cxx.branches import WHOLE_FILE, Branch, with_branches
from headerlint.cxx.declarators import (
    BODY,
    GROUP,
    class_head,
    flatten,
    is_plain_function,
    namespace_head,
)
from headerlint.cxx.directives import ALTERNATIVE, OPENING
from headerlint.cxx.lexer import Code, Directive, empty_literals, lex
from headerlint.cxx.statements import Block, Braces, Statement

FILE_SCOPE = Block(Braces.NAMESPACE, ())
# An unpaired brace in a macro's argument, as in `CXX_ONLY(extern "C" {)`, opens or closes nothing.
_BRACE = re.compile(r"([{}])(?<!\(\})(?!(?<=\{)\s*\))")


class _Frame(NamedTuple):
    """A brace that is still open."""

    block: Block
    resume: Code | None = None
    """The declaration that goes on after the closing brace."""
    function: Code | None = None
    """The declaration that the closing brace ends."""
    head: Statement | None = None
    """The statement that opened it, if that starts a class or an enum."""


def parse(text: str) -> list[Statement | tuple[Directive, Branch]]:
    """The statements and directives of a file, in order."""
    return Parser(with_branches(lex(text))).items


class Parser:
    def __init__(self, pieces: Sequence[tuple[Directive | Code, Branch]]) -> None:
        self.items: list[Statement | tuple[Directive, Branch]] = []
        self.block_changes: list[tuple[int, Block]] = [(0, FILE_SCOPE)]
        """Each line on which the innermost block changes, and the new one."""
        self._branch = WHOLE_FILE
        self._frames = [_Frame(FILE_SCOPE)]
        self._unfinished: Code | None = None
        self._parts: list[tuple[Code, Branch]] = []
        self._at_open_ifs: dict[Branch | None, tuple[list[_Frame], Code | None]] = {}
        """The state at each `#if`, by the branch around it."""
        for piece, self._branch in pieces:
            if isinstance(piece, Directive):
                self._directive(piece)
            elif "0" not in self._branch.conditions:
                self._code(piece)
        if self._parts:
            self._emit(None, pieces[-1][0].line)

    def _directive(self, directive: Directive) -> None:
        self.items.append((directive, self._branch))
        if directive.name in OPENING:
            self._at_open_ifs[self._branch.outer] = (self._frames[:], self._unfinished)
        elif directive.name in ALTERNATIVE and self._branch.outer:
            # Branches are alternatives: each may open the same brace, which closes only once.
            frames, self._unfinished = self._at_open_ifs[self._branch.outer]
            self._frames = frames[:]
            self.block_changes.append((directive.line, frames[-1].block))

    def _code(self, code: Code) -> None:
        line = code.line
        for part in _BRACE.split(empty_literals(code.text)):
            if part == "{":
                self._open(line)
            elif part == "}":
                self._close(line)
            else:
                braces = self._frames[-1].block.braces
                if braces is Braces.ENUM:
                    self._enumerators(part, line)
                elif braces is not Braces.BODY:
                    self._declarations(part, line)
                line += part.count("\n")

    def _declarations(self, text: str, line: int) -> None:
        for index, part in enumerate(text.split(";")):
            if index and not self._in_parentheses():
                self._finish(line)
            if part and not part.isspace():
                code = Code(line, part)
                self._parts.append((code, self._branch))
                self._extend(code)
            line += part.count("\n")

    def _enumerators(self, text: str, line: int) -> None:
        """Emits a statement for each enumerator. Only the closing brace hands over the `parts`."""
        own = [(Code(line, text), self._branch)] if text.strip() else []
        parts, self._parts = self._parts + own, []
        for index, part in enumerate(text.split(",")):
            if index and not self._in_parentheses():
                self._finish(line)
            if part.strip():
                self._extend(Code(line, part))
            line += part.count("\n")
        self._parts = parts

    def _extend(self, code: Code) -> None:
        if self._unfinished is not None:
            start, before = self._unfinished
            gap = "\n" * (code.line - start - before.count("\n"))
            code = Code(start, f"{before}{gap} {code.text}")
        self._unfinished = code

    def _in_parentheses(self) -> bool:
        text = self._unfinished.text if self._unfinished else ""
        return text.count("(") > text.count(")")

    def _finish(self, line: int) -> None:
        if self._unfinished or self._parts:
            self._emit(self._unfinished, line)
            self._unfinished = None

    def _emit(self, code: Code | None, line: int, opens: Braces | None = None) -> Statement:
        frame = self._frames[-1]
        statement = Statement(
            code or Code(line, ""), self._parts, line, self._branch, frame.block, frame.head, opens
        )
        self.items.append(statement)
        self._parts = []
        return statement

    def _open(self, line: int) -> None:
        outer, head = self._frames[-1].block, self._unfinished or Code(line, "")
        if outer.braces is Braces.BODY:
            self._frames.append(self._frames[-1])
            return
        if self._in_parentheses() or outer.braces is Braces.ENUM:
            frame = self._initialiser(outer, line)
        else:
            frame = self._frame_for(head, outer, line)
            statement = self._emit(head, line, frame.block.braces)
            if statement.is_type:
                frame = frame._replace(head=statement)
        self._frames.append(frame)
        self.block_changes.append((line, frame.block))
        self._unfinished = None

    def _initialiser(self, outer: Block, line: int) -> _Frame:
        self._extend(Code(line, BODY))
        return _Frame(Block(Braces.BODY, outer.scope), resume=self._unfinished)

    def _frame_for(self, head: Code, outer: Block, line: int) -> _Frame:
        function = _Frame(Block(Braces.BODY, outer.scope), None, head)
        if is_plain_function(head.text):
            return function
        flat = flatten(head)
        texts = [token.text for token in flat]
        if "namespace" in texts or texts[-2:-1] == ["extern"]:
            names = (name.text for name in namespace_head(flat))
            return _Frame(Block(Braces.NAMESPACE, (*outer.scope, *names)))
        if found := class_head(flat):
            scope = (*outer.scope, *([name.text for name in found[0]] or ["(unnamed)"]))
            resume = Code(line, f"typedef {BODY}" if "typedef" in texts else BODY)
            if "enum" not in texts:
                return _Frame(Block(Braces.CLASS, scope, True), resume)
            if "class" in texts or "struct" in texts:
                return _Frame(Block(Braces.ENUM, scope, True), resume)
            return _Frame(Block(Braces.ENUM, outer.scope, outer.member), resume)
        is_function = GROUP in texts and ("=" not in texts or "operator" in texts)
        initialises_member = ":" in texts and texts[-1] not in (GROUP, BODY)
        return (
            function if is_function and not initialises_member else self._initialiser(outer, line)
        )

    def _close(self, line: int) -> None:
        braces = self._frames[-1].block.braces
        if braces is Braces.ENUM:
            self._finish(line)
        elif braces is not Braces.BODY and self._parts:
            # No `;` has ended it, so it is the call of a macro, and declares no name that shows.
            self._emit(None, line)
        if len(self._frames) == 1:
            return
        frame = self._frames.pop()
        if self._frames[-1].block.braces is not Braces.BODY:
            self.block_changes.append((line, self._frames[-1].block))
            self._unfinished = frame.resume
            if frame.function:
                self._emit(frame.function, line)
