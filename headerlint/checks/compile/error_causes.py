"""Explains one compiler error, without regard to those before it."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace
from functools import cache, lru_cache

from headerlint.catalog.backends import Backend
from headerlint.catalog.standard_names import load_standard_names
from headerlint.checks.compile.backend_names import BackendNames
from headerlint.checks.compile.cascade import callees
from headerlint.checks.compile.cause import ERROR_DIRECTIVE, Cause, CompileRule, as_directive
from headerlint.checks.compile.include_causes import IncludeCauses
from headerlint.checks.compile.name_causes import NameCauses
from headerlint.checks.compile.reach import Reachability
from headerlint.context.target_context import TargetContext
from headerlint.cxx.directives import absent_macro, is_error_directive
from headerlint.frontend.diagnostics import (
    Kind,
    Wanted,
    instantiation_points,
    macro_bodies,
    wanted_at,
    wanted_name,
    wanted_stream,
)
from headerlint.model.facts import Diagnostic, Facts, Include, Position, is_outside
from headerlint.model.names import Conditions, NameKind, TextDeclaration
from headerlint.model.setup import Language

_MACRO_OR_KEYWORD = re.compile(r'"(?:[^"\\]|\\.)*"|\b((?<![:.])__\w+|[A-Z][A-Z0-9_]{2,})\b')
# clang has these built in; libraries define them only for other compilers.
_COMPILERS_OWN = re.compile(
    r"__builtin_\w+|__(?:attribute|asm|restrict|inline|func|FILE|LINE|(?:PRETTY_)?FUNCTION)(?:__)?"
)
_MACRO = re.compile(r"[A-Z][A-Z0-9_]{2,}")
_MACRO_CALL = re.compile(r"\((?:(?<=[A-Z0-9_]{3}\()|(?<=[A-Z0-9_]{3} \())")
_LONGEST_STATEMENT = 6
"""How many lines above a syntax error are searched for an undefined macro."""
_NOTES_SHOWN = 2
_PLAIN_WORD = re.compile(r"[a-z]+|[A-Z]")


class ErrorCauses:
    def __init__(
        self,
        context: TargetContext,
        facts: Facts,
        owners: BackendNames,
        reach: Reachability,
        includes: IncludeCauses,
    ) -> None:
        self._names = context.names
        self._related = context.related
        self._facts = facts
        self._may_have_dependencies = context.target.lacks_metadata or any(
            not each.private for each in context.target.dependencies
        )
        self._owners = owners
        self._reach = reach
        self._includes = includes
        self._name_causes = NameCauses(context, facts.setup, owners, reach)
        self._system_includes = lru_cache(1)(self._find_system_includes)
        self._calls_macro = cache(lambda path: bool(_MACRO_CALL.search(self._names.text(path))))
        self._macro_calls_around = cache(
            lambda at: [call for call in callees(at, self._names) if _MACRO.fullmatch(call[0])]
        )
        self.site = cache(self._site)
        self.wanted = cache(self._wanted)
        self.about_name = cache(self._about_name)
        self.plain = cache(self._plain)

    def _site(self, error: Diagnostic) -> Position | None:
        """The library's line that is to blame: for a template, the line that instantiated it."""
        at = self._blamed(error)
        if at is None or at.line > 1:
            return at
        return replace(at, column=self._names.column(at.path, at.line, at.column))

    def _blamed(self, error: Diagnostic) -> Position | None:
        points = instantiation_points(error)
        if not points:
            notes = (note.position for note in error.notes)
            return next((position for position in notes if not is_outside(position.path)), None)
        wanted = self.wanted(error)
        if len(points) == 1 or (wanted is not None and not wanted.definition):
            return points[0]
        if wanted is not None:
            # The template's own header cannot know the type that it is given.
            users = [p for p in points if self._has_word(p.path, wanted.parts[-1])]
            points = users[:1] or points
        return next(point for point in points if point.path == points[-1].path)

    def _has_word(self, path: str, word: str) -> bool:
        return any(word in words for words in self._names.words(path).values())

    def is_everyday(self, error: Diagnostic) -> bool:
        """Whether the undeclared name is a common word like `value`, so probably a local."""
        wanted = self.wanted(error)
        if wanted is None or wanted.namespace or not _PLAIN_WORD.fullmatch(wanted.written):
            return False
        if load_standard_names().find(wanted.written, Language.C, exact=True):
            return False
        return not self._owners.sdks_with(wanted) and self._names.is_everyday(wanted.written)

    def is_sdk_name(self, error: Diagnostic, backends: Container[Backend]) -> bool:
        wanted = self.wanted(error)
        return wanted is not None and any(b in backends for b in self._owners.sdks_with(wanted))

    def has_lost_qualifier(self, error: Diagnostic) -> bool:
        """Whether the name follows an unknown qualifier, which clang drops before it goes on."""
        wanted, at = self.wanted(error), error.position
        before = self._names.source_line(at.path, at.line)[: at.column - 1]
        return wanted is not None and not wanted.namespace and before.endswith("::")

    def is_certain(self, error: Diagnostic, declaration: TextDeclaration) -> bool:
        """Whether the line can mean nothing but this declaration, whatever else is missing."""
        wanted, at = self.wanted(error), self.site(error)
        if wanted is None or at is None or declaration.kind is NameKind.FORWARD:
            return False
        if wanted.namespace or declaration.kind is NameKind.MACRO:
            return True
        scope = self._names.surroundings(at.path, at.line).scope
        written = f"{wanted.written}::"
        lookups = ("::".join((*scope[:depth], written)) for depth in range(len(scope) + 1))
        prefix = f"{declaration.qualified}::"
        return not declaration.hidden_scope and any(name.startswith(prefix) for name in lookups)

    def about_macro(self, header: str, error: Diagnostic, language: Language) -> Cause | None:
        """Finds an undefined macro or a backend's keyword, which clang reports as bad syntax."""
        at = self.site(error)
        return self._undefined(self._suspects(at, error), header, at, language) if at else None

    def about_callee(self, header: str, error: Diagnostic, language: Language) -> Cause | None:
        """Finds an undefined macro, which clang does not report if an argument is unknown too."""
        at = self.site(error) if self.wanted(error) else None
        if at is None or not self._calls_macro(at.path):
            return None
        cause = self._undefined(self._macro_calls_around(at), header, at, language)
        return cause if cause and cause.declaration else None

    def _undefined(
        self, words: Sequence[tuple[str, Position]], header: str, at: Position, language: Language
    ) -> Cause | None:
        for word, position in words:
            if _COMPILERS_OWN.fullmatch(word) and not self._owners.sdks_with(Wanted((word,))):
                continue
            declarations = self._names.declarations(word)
            if word.startswith("__") and not declarations:
                cause = self._name_causes.explain(Wanted((word,)), position, language)
                if cause is not None and cause.backend is not None:
                    return cause
            elif declarations and all(d.kind is NameKind.MACRO for d in declarations):
                cause = self._name_causes.explain(Wanted((word,)), position, language)
                if not any(self._reach.reaches(header, d.path) for d in declarations):
                    return cause
                # It is defined in this compile, but perhaps only further down.
                if cause is None or cause.rule is not CompileRule.NOT_SELF_CONTAINED:
                    continue
                is_own = position.path == header or position == at
                if is_own and not self._has_variant(cause, declarations):
                    return cause
        return None

    def _has_variant(self, cause: Cause, definitions: Sequence[TextDeclaration]) -> bool:
        """Whether the file has read another definition of the macro than the one it lacks."""
        read = [d for d in definitions if self._reach.reaches(cause.at.path, d.path)]
        taken = [d for d in read if not self._facts.graph.skips(d.path, d.line)]
        return bool(taken) and cause.declaration not in read

    def about_type(self, error: Diagnostic, language: Language) -> Cause | None:
        """Finds the undeclared type in `void (Unknown)`, which clang takes for bad syntax."""
        is_syntax = Kind.UNCLOSED_PARENTHESIS.matches(error)
        cause = self._as_written(error.position, language) if is_syntax else None
        if cause is None or cause.rule is CompileRule.COMPILE_ERROR:
            return None
        return cause if cause.declaration and cause.declaration.kind is NameKind.TYPE else None

    def _as_written(self, at: Position, language: Language) -> Cause | None:
        """The cause, if the library declares the name that is written at this position."""
        wanted = wanted_at(at, self._names)
        cause = self._name_causes.explain(wanted, at, language) if wanted else None
        return cause if cause and cause.declaration else None

    def about_stream(self, header: str, error: Diagnostic) -> Cause | None:
        wanted, at = wanted_stream(error), self.site(error)
        if wanted is None or at is None:
            return None
        outside = filter(is_outside, self._facts.graph.closure(header))
        if any(path.endswith(f"/{wanted.parts[0]}") for path in outside):
            return None
        return self._name_causes.explain(wanted, at, Language.CXX)

    def in_system_header(self, header: str, error: Diagnostic) -> list[Cause]:
        """Blames the includes that led to an error which no line of the library instantiated."""
        path = error.position.path
        lines = self._system_includes(header)
        name = path.partition("/")[2]
        for backend in self._owners.absent:
            if backend.has_header(name) and (
                crossings := [line for line in lines if backend.has_header(line.written)]
            ):
                return [self._includes.crossing(line, backend) for line in crossings]
        line = next((line for line in lines if line.resolved == path), None)
        return [
            Cause(
                rule=CompileRule.COMPILE_ERROR,
                subject=name,
                at=self._includes.position(line) if line else Position(header, 1, 1),
                message=f"`{name}` does not compile here: {error.message}",
                help="Look for a macro or a declaration that clashes with that header.",
            )
        ]

    def _wanted(self, error: Diagnostic) -> Wanted | None:
        return None if self.is_directive(error) else wanted_name(error, self._names)

    def _about_name(self, error: Diagnostic, language: Language) -> Cause | None:
        wanted, at = self.wanted(error), self.site(error)
        if wanted is None or at is None:
            return None
        cause = self._name_causes.explain(wanted, at, language)
        if cause is None and wanted.namespace and not wanted.member:
            # Lacking the `detail` that is meant, clang looks in another namespace of that name.
            cause = self._as_written(at, language)
        if cause and cause.declaration and cause.declaration.kind is NameKind.MACRO:
            # In `class API Name`, clang points at the word after the macro.
            start = self._names.source_line(at.path, at.line).find(cause.subject)
            cause = replace(cause, at=replace(at, column=start + 1) if start >= 0 else at)
        for body in macro_bodies(error)[-1:] if cause else ():
            if cause and wanted.parts[0] in self._names.source_line(body.path, body.line):
                related = self._related(body.path, body.line, "used by this macro")
                cause = replace(cause, related=(*cause.related, related))
        return cause

    def _plain(self, error: Diagnostic, at: Position) -> Cause:
        if self.is_directive(error):
            return self._refusal(error)
        if written := Kind.FOUND_ONLY_WITH_QUOTES.subject(error):
            return self._includes.beside(at, written)
        wanted = self.wanted(error)
        if wanted and (cause := self._name_causes.written_by_macro(wanted, at)):
            return cause
        notes = [(note.position, note.message) for note in error.notes if note.position != at]
        if (error.position.path, error.position.line) != (at.path, at.line):
            notes.insert(0, (error.position, "the error shows here"))
        related = [
            self._related(p.path, p.line, text) for p, text in notes if not is_outside(p.path)
        ]
        if wanted is None or wanted.member:
            advice = "Fix this line; "
        elif wanted.definition:
            advice = (
                "No installed header defines it ahead of this line. Move this code out of line."
            )
        elif self._may_have_dependencies:
            advice = (
                "No installed header declares it. If a dependency does, include its header; "
                "else declare it, or install the header that does."
            )
        else:
            advice = "No installed header declares it. Declare it, or install the header that does."
        return Cause(
            rule=CompileRule.COMPILE_ERROR,
            subject=wanted.written if wanted else self._enclosing(at),
            at=at,
            message=error.message,
            help=advice,
            related=tuple(related[:_NOTES_SHOWN]),
            is_undeclared=bool(wanted and not wanted.member and not wanted.definition),
            needs_reproducing=wanted is None or wanted.member,
        )

    def _refusal(self, error: Diagnostic) -> Cause:
        at = error.position
        conditions = self._names.surroundings(at.path, at.line).conditions
        tested = self._owners.tested_in(conditions)
        named = next((b for b in self._owners.absent if b.is_marked(error.message)), None)
        backend = tested or named
        return Cause(
            rule=CompileRule.COMPILE_ERROR,
            subject=ERROR_DIRECTIVE,
            at=at,
            backend=backend.name if backend else None,
            message=f"stops with `#error`: {error.message}",
            refusal=error.message,
            help=self._refusal_advice(conditions, at.path),
        )

    def _refusal_advice(self, conditions: Conditions, path: str) -> str:
        if not conditions:
            return "It stops whatever the config. Remove the includes of it, or do not install it."
        macro = absent_macro(conditions[-1])
        definers = {d.path for d in self._names.declarations(macro)} if macro else set()
        if len(definers) == 1 and not self._reach.reaches(definer := definers.pop(), path):
            include = self._names.spelling(definer)
            return f"Add `#include <{include}>` above the test, since that defines `{macro}`."
        return (
            f"It stops under `{as_directive(conditions[-1])}`. If users are meant to avoid that "
            "with a macro or a flag, give it to the check too; if not, support this config."
        )

    def is_directive(self, error: Diagnostic) -> bool:
        at = error.position
        return is_error_directive(self._names.source_line(at.path, at.line))

    def _enclosing(self, at: Position) -> str:
        """Names the declaration around a line, which tells one file's errors apart."""
        for declaration in self._names.declared_around(at.path, at.line):
            if declaration.kind is not NameKind.NAMESPACE:
                return declaration.qualified
        return "::".join(self._names.surroundings(at.path, at.line).scope)

    def _suspects(self, at: Position, error: Diagnostic) -> list[tuple[str, Position]]:
        """The words that may be macros, from the start of the statement to the error's line."""
        code = self._names.code(at.path)
        if not 0 < at.line <= len(code) or self.is_directive(error):
            return []
        first = at.line
        while first > max(1, at.line - _LONGEST_STATEMENT):
            above = code[first - 2].strip()
            if above.endswith((";", "{", "}")) or above.startswith("#"):
                break
            first -= 1
        suspects = [
            (found[1], Position(at.path, line, found.start() + 1))
            for line in range(first, at.line + 1)
            for found in _MACRO_OR_KEYWORD.finditer(code[line - 1])
            if found[1]
        ]
        for body in macro_bodies(error):
            text = self._names.source_line(body.path, body.line)
            suspects += [(word, at) for word in _MACRO_OR_KEYWORD.findall(text) if word]
        expanded = set(map(Kind.EXPANDED_FROM_MACRO.subject, error.notes))
        return [suspect for suspect in suspects if suspect[0] not in expanded]

    def _find_system_includes(self, header: str) -> Sequence[Include]:
        return sorted(
            include
            for path in self._facts.graph.closure(header)
            for include in self._reach.includes(path)
            if include.resolved is not None and is_outside(include.resolved)
        )
