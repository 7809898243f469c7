"""Tells which uses of a name a platform's macro would replace, without compiling for it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from headerlint.catalog.hygiene import SystemMacro
from headerlint.cxx.branches import with_branches
from headerlint.cxx.conditions import evaluate_partly
from headerlint.cxx.lexer import Directive, lex
from headerlint.cxx.name_index import NameIndex
from headerlint.model.names import Conditions, Mention


def exposed(macro: SystemMacro, mentions: Sequence[Mention], names: NameIndex) -> list[Mention]:
    """The mentions that the macro's own platform compiles while the macro is still defined."""
    own = [mention for mention in mentions if mention.name == macro.name]
    if not own or not macro.platform:
        return own
    state = _MacroState(macro.name, macro.platform, names)
    return [mention for mention in own if not state.protects(mention)]


class _MacroState:
    """Follows one macro through `#if`, `#undef`, `#pragma pop_macro` and includes."""

    def __init__(self, macro: str, platform: Mapping[str, int], names: NameIndex) -> None:
        self._platform = platform
        self._names = names
        self._change = re.compile(rf'(?:(undef)\s+|pragma\s+pop_macro\s*\(\s*"){macro}\b')
        self._directives = cache(self._read)
        self._after: dict[str, bool | None] = {}
        self._leading_to_change: set[str] = set()
        pending = [p for p in names.mentioning(macro) if self._change.search(names.text(p))]
        while pending:
            if (path := pending.pop()) not in self._leading_to_change:
                self._leading_to_change.add(path)
                pending += (line.path for line in names.includers(path))

    def protects(self, mention: Mention) -> bool:
        """Whether the platform skips the line, or has the macro undefined there."""
        path, line = mention.path, mention.line
        above = [taken for directive, taken in self._directives(path) if directive.line <= line]
        if above and not above[-1]:
            return True
        changes = [undefined for at, undefined in self._changes(path) if at < line]
        return bool(changes) and changes[-1]

    def _changes(self, path: str) -> Iterator[tuple[int, bool]]:
        """The lines that undefine the macro (True) or restore it (False)."""
        if path not in self._leading_to_change:
            return
        included = {line.line: line.resolved for line in self._names.includes(path)}
        for directive, taken in self._directives(path):
            if not taken:
                continue
            if change := self._change.match(f"{directive.name} {directive.rest}"):
                yield directive.line, bool(change[1])
            elif (inner := included.get(directive.line)) and (
                left := self._left(inner)
            ) is not None:
                yield directive.line, left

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
