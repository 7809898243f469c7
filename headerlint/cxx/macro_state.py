"""Follows where macros are defined, undefined and restored, without compiling."""

from collections.abc import Iterator, Mapping
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from headerlint.cxx.branches import with_branches
from headerlint.cxx.conditions import evaluate_partly
from headerlint.cxx.expansion import parse_definition
from headerlint.cxx.lexer import Directive, lex, tokens
from headerlint.cxx.name_index import NameIndex
from headerlint.model.graph import reachable
from headerlint.model.names import Conditions


class Action(Enum):
    DEFINE = auto()
    UNDEFINE = auto()
    RESTORE = auto()
    """By `#pragma pop_macro`."""


class MacroChange(NamedTuple):
    line: int
    macro: str
    action: Action
    body: str = ""


def macro_changes(text: str, macro: str | None = None) -> list[MacroChange]:
    """The directives that change a macro, or just `macro`, whichever branch they stand in."""
    if macro and macro not in text:
        return []
    changes = (_change(piece) for piece in lex(text) if isinstance(piece, Directive))
    return [change for change in changes if change and macro in (None, change.macro)]


def _change(directive: Directive) -> MacroChange | None:
    if directive.name == "define" and (defined := parse_definition(directive.rest)):
        return MacroChange(directive.line, defined[0], Action.DEFINE, defined[1].body)
    match directive.name, tokens(directive.rest):
        case "undef", [macro, *_]:
            return MacroChange(directive.line, macro, Action.UNDEFINE)
        case "pragma", ["pop_macro", "(", quoted, *_]:
            return MacroChange(directive.line, quoted.strip('"'), Action.RESTORE)
    return None


class PlatformMacro:
    """A macro that a platform's headers define, followed through that platform's branches."""

    def __init__(self, macro: str, platform: Mapping[str, int], names: NameIndex) -> None:
        self._platform = platform
        self._names = names
        self._directives = cache(self._read)
        self._after: dict[str, bool | None] = {}
        self._actions = {
            (path, change.line): change.action
            for path in names.mentioning(macro)
            for change in macro_changes(names.text(path), macro)
            if change.action is not Action.DEFINE
        }
        self._leading_to_change = reachable(
            (path for path, _ in self._actions),
            lambda path: (line.path for line in names.includers(path)),
        )

    def replaces_on(self, path: str, line: int) -> bool:
        """Whether the platform compiles the line, and still has the macro defined there."""
        above = [taken for directive, taken in self._directives(path) if directive.line <= line]
        if above and not above[-1]:
            return False
        changes = [undefined for at, undefined in self._changes(path) if at < line]
        return not changes or not changes[-1]

    def _changes(self, path: str) -> Iterator[tuple[int, bool]]:
        """The lines that undefine the macro (True) or restore it (False)."""
        if path not in self._leading_to_change:
            return
        included = {line.line: line.resolved for line in self._names.includes(path)}
        for line in (directive.line for directive, taken in self._directives(path) if taken):
            if action := self._actions.get((path, line)):
                yield line, action is Action.UNDEFINE
            elif (inner := included.get(line)) and (left := self._left(inner)) is not None:
                yield line, left

    def _left(self, path: str) -> bool | None:
        """Whether a file leaves the macro undefined; None if it leaves it as it was."""
        if path not in self._after:
            self._after[path] = None
            for _, undefined in list(self._changes(path)):
                self._after[path] = undefined
        return self._after[path]

    def _read(self, path: str) -> list[tuple[Directive, bool]]:
        """Each directive, and whether the platform may take the branch that follows it."""
        return [
            (piece, self._may_hold(branch.conditions))
            for piece, branch in with_branches(lex(self._names.text(path)))
            if isinstance(piece, Directive)
        ]

    def _may_hold(self, conditions: Conditions) -> bool:
        return all(evaluate_partly(each, self._platform.get) is not False for each in conditions)
