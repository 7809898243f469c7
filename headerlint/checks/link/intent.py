"""Tells, of a declaration that does not link, whether the library meant to define it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property

from headerlint.catalog.platforms import load_platform
from headerlint.checks.link.definers import possible_definers
from headerlint.checks.link.exports import Absence, Exports, State, is_copy
from headerlint.checks.link.marks import Marks
from headerlint.context.target_context import TargetContext
from headerlint.model.binaries import Role
from headerlint.model.report import Severity
from headerlint.model.symbols import Declaration, Kind, Mark
from headerlint.model.target import TargetKind

_INTERNAL_SCOPE = re.compile(r"(?i:detail|internal|priv)|(?:^|::)(?:impl|aux|_)")
_NEARLY_ALL = 0.9


class Intent:
    def __init__(self, exports: Exports, marks: Marks, context: TargetContext) -> None:
        self._exports = exports
        self._marks = marks
        self._context = context
        self._serves = cache(exports.serves)

    def is_never_defined(self, declaration: Declaration) -> bool:
        """Whether it is C++98's way to forbid copies, or a tag that a macro puts in each class."""
        if declaration.kind is not Kind.MEMBER:
            return False
        name = self._exports.signature(declaration)
        macro = self._written_by(declaration, name.leaf)
        if is_copy(name) and name.leaf in ("operator=", name.scope.rpartition("::")[2]):
            return declaration.protected or bool(macro)
        # Were it meant to be defined, some class would have it; one class alone proves nothing.
        return (
            bool(macro)
            and name.parameters is not None
            and name.leaf.isidentifier()
            and name.leaf not in self._exported_leaves
            and not self._is_argument(declaration, name.leaf)
            and self._is_used_twice(macro)
        )

    def _written_by(self, declaration: Declaration, leaf: str) -> str:
        """The macro that writes a declaration, whose position is then that of the macro."""
        line = self._context.names.source_line(declaration.path, declaration.line)
        word = re.match(r"\w+", line[declaration.column - 1 :])
        return word[0] if word and not leaf.startswith(word[0]) else ""

    def _is_argument(self, declaration: Declaration, leaf: str) -> bool:
        line = self._context.names.source_line(declaration.path, declaration.line)
        arguments = re.findall(r"\w{3,}", line[declaration.column - 1 :].partition("(")[2])
        return any(word.lower() in leaf.lower() for word in arguments)

    def _is_used_twice(self, macro: str) -> bool:
        names = self._context.names
        use = re.compile(rf"(?<!define )\b{macro}\b")
        return sum(len(use.findall(names.text(path))) for path in names.mentioning(macro)) > 1

    @cached_property
    def _exported_leaves(self) -> set[str]:
        return {key.rpartition("::")[2] for lib in self._exports.libraries for key in lib.by_key}

    def has_body_somewhere(self, declaration: Declaration) -> bool:
        """A fragment, or a branch of another config, may define an inline function."""
        missing = [(declaration, self._exports.signature(declaration))]
        return bool(
            possible_definers(missing, self._context.names, set(self._context.target.files))
        )

    def is_switched_off(self, declaration: Declaration) -> bool:
        """Whether its macro exports in other builds only, as one for the library's own tests does.

        Such a macro expands to nothing although others work, and nothing that it marks links.
        """
        macro = self._marks.macro(declaration) if declaration.mark is Mark.NONE else ""
        return bool(macro) and self._has_working_marks and macro not in self._served_macros

    def is_in_another_package(self, macro: str) -> bool:
        """A distribution may ship all of a project's headers, and each library on its own."""
        if self._context.target.kind is not TargetKind.SYSTEM:
            return False
        return bool(self._served_macros) and macro not in self._served_macros

    @cached_property
    def _has_working_marks(self) -> bool:
        return any(each.mark is Mark.EXPORT for each in self._exports.declarations)

    @cached_property
    def _served_macros(self) -> set[str]:
        linked = filter(self._exports.links, self._exports.declarations)
        return set(map(self._marks.macro, linked)) - {""}

    def is_unmarked_api(self, declaration: Declaration, *, is_whole: bool) -> bool:
        """Whether an unmarked declaration is a promise. `is_whole`: every header was compiled."""
        if declaration.mark is not Mark.NONE or not self._context.surface.is_public(
            declaration.path
        ):
            return False
        if all(library.is_module for library in self._exports.libraries):
            return False
        if is_whole and self._marks_nothing:
            return True
        return (
            self._unmarked_share > 1 / 2
            and not _INTERNAL_SCOPE.search(self._exports.signature(declaration).scope)
            and any(
                self._is_unmarked(d) and self._exports.links(d)
                for d in self._exports.declared_in(declaration.path)
            )
        )

    def _is_unmarked(self, declaration: Declaration) -> bool:
        return (
            declaration.mark is Mark.NONE
            and not (declaration.private or declaration.inline)
            and not self._marks.is_for_export(declaration)
        )

    @cached_property
    def _marks_nothing(self) -> bool:
        everything = self._exports.declarations
        return all(each.mark is Mark.NONE for each in everything) and not any(
            map(self._marks.is_for_export, everything)
        )

    @cached_property
    def _unmarked_share(self) -> float:
        """The share of the unmarked declarations that link."""
        links = [self._exports.links(d) for d in self._exports.declarations if self._is_unmarked(d)]
        return sum(links) / max(len(links), 1)

    def doubts(self, declaration: Declaration, absence: Absence) -> Iterator[tuple[Severity, str]]:
        """Why few users would meet a missing symbol that no inline code needs."""
        if self._is_looked_up(declaration, absence):
            beside = self._exports.declared_in(declaration.path)
            macro = self._marks.macro(declaration)
            # In a stripped library, the string may instead be the `__func__` of a hidden function.
            is_sure = absence.state is State.ABSENT or not any(
                self._exports.links(each) and self._marks.macro(each) == macro for each in beside
            )
            remark = "The library looks it up by name, so a plugin is meant to define it."
            yield Severity.NOTE if is_sure else Severity.WARNING, remark
        if declaration.inline:
            yield Severity.WARNING, "A compiler warns of this where the function is called."
        elif not self._marks.is_for_export(declaration) and (
            self._unmarked_share < _NEARLY_ALL or absence.state is State.HIDDEN
        ):
            yield Severity.WARNING, "It is not marked for export, so it may be internal on purpose."
        elif not self._marks.is_for_export(declaration) and not self._serves(declaration.path):
            yield Severity.WARNING, "Nothing in its header links: it may be an optional module."
        if declaration.protected:
            yield Severity.WARNING, "It is protected, so only a subclass can need it."
        if declaration.overrides and self._exports.links(replace(declaration, kind=Kind.VTABLE)):
            yield (
                Severity.WARNING,
                "The vtable is exported, so only direct calls and subclasses fail.",
            )

    def _is_looked_up(self, declaration: Declaration, absence: Absence) -> bool:
        symbol = self._exports.spell(declaration.symbol)
        if symbol.startswith(("_Z", "?")) or absence.state not in (State.ABSENT, State.UNEXPORTED):
            return False
        lookups = load_platform("any").lookup_functions
        return any(
            any(wanted.symbol in lookups for wanted in library.binary.imports)
            and symbol in library.strings
            for library in self._exports.libraries
            if library.binary.role is Role.SHARED
        )
