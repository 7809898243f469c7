"""Explains a name that the compiler did not find."""

import posixpath
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from headerlint.catalog.standard_names import load_standard_names
from headerlint.checks.compile.backend_names import BackendNames, Owner
from headerlint.checks.compile.cause import Cause, CompileRule, as_directive, under_guard
from headerlint.checks.compile.providers import Providers
from headerlint.checks.compile.reach import Reachability
from headerlint.context.target_context import TargetContext
from headerlint.cxx.lexer import tokens
from headerlint.frontend.diagnostics import Wanted
from headerlint.model.facts import Include, Position, is_outside
from headerlint.model.names import NameKind, TextDeclaration
from headerlint.model.report import Related
from headerlint.model.setup import Language, Setup

# Most files use these, so searching the library for its own declaration would be slow.
_SURELY_STANDARD = re.compile(r"std::|(?:u?int\d+|size)_t$")


class NameCauses:
    def __init__(
        self, context: TargetContext, setup: Setup, owners: BackendNames, reach: Reachability
    ) -> None:
        self._context = context
        self._names = context.names
        self._setup = setup
        self._owners = owners
        self._reach = reach
        self._providers = Providers(context.names, reach)
        self._is_rival = cache(self._find_rivalry)
        self._classes = cache(self._find_classes)
        self._preference = cache(self._rank)
        self._tie_break = cache(self._rank_by_includes)
        self._not_found: dict[tuple[Wanted, str], Cause] = {}

    def explain(self, wanted: Wanted, at: Position, language: Language) -> Cause | None:
        """Says why a line does not see a name; None if it is unknown or nothing explains that."""
        # A qualified name means the same all through a file, and may stand there many times.
        if known := self._not_found.get((wanted, at.path)):
            return replace(known, at=at)
        cause = self._explain(wanted, at, language)
        if cause is not None and cause.include and cause.declaration and wanted.namespace:
            self._not_found[wanted, at.path] = cause
        return cause

    def _explain(self, wanted: Wanted, at: Position, language: Language) -> Cause | None:
        if wanted.namespace is None and self._is_in_std(wanted, at):
            wanted = replace(wanted, namespace=("std",))
        is_standard = _SURELY_STANDARD.match(wanted.written)
        found = () if is_standard else self._owners.lookup.find(wanted, at.path, at.line)
        if wanted.member:
            owners = [self._owners.confines(declaration, at.path) for declaration in found]
            return self._leak(owners[0], at) if owners and owners[0] and all(owners) else None
        is_own = any(d.scope and d.kind is not NameKind.USING for d in found)
        if not is_own and (cause := self._standard(wanted, at, language, exact=bool(found))):
            return cause
        if owner := self._owners.owner_of(wanted, found, at.path):
            return self._with_variants(self._leak(owner, at), found)
        usable = [d for d in found if not self._owners.confines(d, at.path)]
        reached = [d for d in usable if self._reach.reaches(at.path, d.path)]
        others = [d for d in usable if d not in reached and not self._is_rival(d.path, at.path)]
        if reached and self._is_reached_by_chance(reached, at):
            return self._not_included(wanted, self._best(reached, at), at)
        if reached and not (others and all(d.conditions for d in reached)):
            cause = self._declared_ahead(wanted, reached, at) or self._hidden(reached, at)
            return cause or self._lacks_directive(wanted, at)
        if others and all(d.kind is NameKind.USING for d in others):
            best = self._not_included(wanted, self._best(others, at), at)
            cause = self._lacks_directive(wanted, at)
            return replace(cause, subject=best.subject, message=best.message) if cause else best
        if others:
            return self._not_included(wanted, self._best(others, at), at)
        return self._from_present_backend(wanted, at)

    def _find_rivalry(self, path: str, user: str) -> bool:
        """Whether both files define one class, as the variants for two platforms do."""
        if posixpath.dirname(path) != posixpath.dirname(user):
            return False
        return not self._classes(path).isdisjoint(self._classes(user))

    def _find_classes(self, path: str) -> set[str]:
        types = (d for d in self._names.declared_in(path) if d.kind is NameKind.TYPE)
        return {
            d.qualified
            for d in types
            if not (d.member or d.conditions or d.hidden_scope)
            if tokens(self._names.code(path)[d.line - 1])[:1] in (["class"], ["struct"])
        }

    def written_by_macro(self, wanted: Wanted, at: Position) -> Cause | None:
        """Explains a name that only a macro call declares, as a last resort."""
        found = (
            () if wanted.member else self._owners.lookup.through_macros(wanted, at.path, at.line)
        )
        if not found or any(self._reach.reaches(at.path, d.path) for d in found):
            return None
        if owner := self._owners.owner_of(wanted, found, at.path):
            return self._leak(owner, at)
        return self._not_included(wanted, self._best(found, at), at)

    def _declared_ahead(
        self, wanted: Wanted, reached: Sequence[TextDeclaration], at: Position
    ) -> Cause | None:
        """Explains a type that the file defines further down, and that another declares ahead."""
        if wanted.definition or not all(d.path == at.path and d.line >= at.line for d in reached):
            return None
        ahead = [
            forward
            for forward in self._owners.lookup.forwards(reached[0])
            if not self._reach.reaches(forward.path, at.path)
            if not self._reach.reaches(at.path, forward.path)
            if self._is_mostly_forward(forward.path)
        ]
        return self._not_included(wanted, self._best(ahead, at), at) if ahead else None

    def _is_mostly_forward(self, path: str) -> bool:
        """Whether declaring types ahead is the file's job, and not just its own need."""
        kinds = Counter(d.kind for d in self._names.declared_in(path) if not d.member)
        return kinds[NameKind.FORWARD] > kinds[NameKind.TYPE] or "fwd" in path.lower()

    def _lacks_directive(self, wanted: Wanted, at: Position) -> Cause | None:
        """Explains a name whose declaration the file reads, but not its `using namespace`."""
        ways = self._owners.lookup.by_directive(wanted, at.path, at.line)
        if any(self._reach.reaches(at.path, path) for path, _ in ways):
            return None
        read = [(path, d) for path, d in ways if self._reach.reaches(at.path, d.path)]
        if not read:
            return None
        path, declaration = min(
            read, key=lambda way: (not self._context.is_exposed(way[0]), way[0])
        )
        cause = _needs_include(wanted.written, self._providers.include(path, at.path), at)
        return replace(
            cause,
            message=f"`{cause.subject}` is used without the `using namespace` that brings it in",
            related=self._declared_here(declaration),
        )

    def _is_in_std(self, wanted: Wanted, at: Position) -> bool:
        """Whether the name is a standard one, written bare inside `namespace std`."""
        if load_standard_names().find(f"std::{wanted.written}", Language.CXX, exact=True) is None:
            return False
        return self._names.surroundings(at.path, at.line).scope[:1] == ("std",)

    def _standard(
        self, wanted: Wanted, at: Position, language: Language, exact: bool
    ) -> Cause | None:
        if "::" not in wanted.written and self._context.audiences.may_be_for_c(at.path):
            language = Language.C
        known = load_standard_names().find(wanted.written, language, exact=exact)
        if known is None or self._owners.of_include(known.header):
            return None
        if language is Language.CXX and known.is_newer_than(self._setup.std):
            return Cause(
                rule=CompileRule.COMPILE_ERROR,
                subject=known.name,
                at=at,
                message=f"`{known.name}` needs C++{known.since}",
                help=f"Do without it, or declare C++{known.since} as the library's standard "
                f"(`--std c++{known.since}`).",
            )
        for include in self._reach.includes(at.path):
            if include.written == known.header and include.line < at.line:
                return None
        return _needs_include(known.name, f"<{known.header}>", at)

    def _from_present_backend(self, wanted: Wanted, at: Position) -> Cause | None:
        for backend in self._context.backends.values():
            if backend.include and backend.has_name(wanted.written):
                lines = self._reach.includes(at.path)
                if not any(backend.has_header(include.written) for include in lines):
                    return _needs_include(wanted.written, f"<{backend.include}>", at)
        return None

    def _leak(self, owner: Owner, at: Position) -> Cause:
        backend, declaration = owner.backend, owner.declaration
        if declaration is None:
            where = f"exists only with {backend.title}"
        elif owner.guard is not None:
            where = f"is declared only under `{as_directive(owner.guard)}`"
        else:
            where = f"only a header for {backend.title} declares"
        guard = under_guard(self._context, backend, owner.guard)
        return Cause(
            rule=CompileRule.BACKEND_TYPE,
            subject=owner.qualified,
            at=at,
            backend=backend.name,
            message=f"neutral header uses `{owner.qualified}`, which {where}",
            help=f"Put this use and its include {guard}, or in a header for {backend.title}.",
            related=self._declared_here(declaration),
            declaration=declaration,
        )

    def _with_variants(self, leak: Cause, found: Sequence[TextDeclaration]) -> Cause:
        """Rewords a leak of a name that several backends declare, each under its own guard."""
        guarded = filter(None, (self._owners.guarded_by(each.conditions) for each in found))
        guards = {backend.name: f"`{as_directive(guard)}`" for backend, guard in guarded}
        if leak.declaration is None or len(guards) < 2:
            return leak
        where = " or ".join(guards.values())
        return replace(
            leak,
            message=f"neutral header uses `{leak.subject}`, which is declared only under {where}",
            help="Declare it for the other builds too, or put this use under the same conditions.",
        )

    def _not_included(self, wanted: Wanted, declaration: TextDeclaration, at: Position) -> Cause:
        include = self._providers.include(declaration.path, at.path)
        cause = _needs_include(declaration.qualified, include, at)
        if wanted.definition and declaration.kind is not NameKind.MACRO:
            message = f"`{cause.subject}` is only forward-declared where its definition is needed"
            cause = replace(cause, message=message)
            if self._reach.reaches(declaration.path, at.path):
                advice = f"Move this code out of line, since `{include}` includes this file."
                cause = replace(cause, help=advice, include=None)
        elif declaration.kind is NameKind.TYPE and self._reach.reaches(declaration.path, at.path):
            advice = f"Forward-declare it, or move it out of `{include}`, which includes this file."
            cause = replace(cause, help=advice)
        return replace(cause, related=self._declared_here(declaration), declaration=declaration)

    def _is_reached_by_chance(self, reached: Sequence[TextDeclaration], at: Position) -> bool:
        """Whether the name arrives only indirectly, through an include below its use."""
        return all(
            d.path != at.path
            and all(way.line > at.line and way.resolved != d.path for way in self._ways(d, at))
            for d in reached
        )

    def _ways(self, declaration: TextDeclaration, at: Position) -> list[Include]:
        return [
            include
            for include in self._reach.includes(at.path)
            if include.resolved and not is_outside(include.resolved)
            if self._reach.reaches(include.resolved, declaration.path)
        ]

    def _hidden(self, reached: Sequence[TextDeclaration], at: Position) -> Cause | None:
        """Explains why a declaration that the file does include was not visible at the use."""
        declaration = min(reached, key=lambda d: (d.path != at.path, len(d.conditions), d.line))
        name, path = declaration.qualified, declaration.path
        ways = self._ways(declaration, at)
        around = self._names.surroundings(at.path, at.line).conditions
        conditions = [c for c in declaration.conditions if c not in around]
        rule = CompileRule.COMPILE_ERROR
        if path == at.path and declaration.line > at.line:
            message = f"`{name}` is used above its declaration"
            advice = "Move the declaration up, or declare it ahead."
        elif path != at.path and ways and ways[0].line > at.line:
            rule = CompileRule.NOT_SELF_CONTAINED
            message = f"`{name}` is used above the include that declares it"
            advice = f"Move the include of `{ways[0].written}` on line {ways[0].line} above this."
        elif path != at.path and self._reach.reaches(path, at.path):
            message = f"`{name}` is not declared yet, because of an include cycle with `{path}`"
            advice = "Break the cycle: replace one of its includes with a forward declaration."
        elif conditions:
            directive = as_directive(conditions[-1])
            message = f"`{name}` is declared only under `{directive}`"
            advice = "Put this use under the same condition, or define what it tests with `-D`."
        else:
            return None
        return Cause(
            rule=rule,
            subject=name,
            at=at,
            message=message,
            help=advice,
            related=self._declared_here(declaration),
            declaration=declaration,
        )

    def _best(self, declarations: Sequence[TextDeclaration], at: Position) -> TextDeclaration:
        if len(declarations) == 1:
            return declarations[0]
        folder, is_vendored = posixpath.dirname(at.path), self._context.is_vendored(at.path)
        ranks = [self._preference(each, folder, is_vendored) for each in declarations]
        best = min(ranks)
        tied = [each for each, rank in zip(declarations, ranks, strict=True) if rank == best]
        return tied[0] if len(tied) == 1 else min(tied, key=self._tie_break)

    def _rank(
        self, declaration: TextDeclaration, folder: str, is_vendored: bool
    ) -> tuple[bool, ...]:
        """Orders the headers that declare a name: first the one to include from `folder`."""
        path = declaration.path
        return (
            declaration.kind is NameKind.USING,
            # A copy of another project keeps to its own headers, and so does the library.
            self._context.is_vendored(path) != is_vendored,
            # A function has overloads in many files, and the one named after it may hold few.
            declaration.kind is NameKind.VALUE or not _is_named_after(declaration),
            bool(self._context.marks(path)),
            # Headers for one backend are often alternatives to those in the next folder.
            bool(self._context.marks(path)) and posixpath.dirname(path) != folder,
            not self._context.is_exposed(path),
        )

    def _rank_by_includes(self, declaration: TextDeclaration) -> tuple[object, ...]:
        """Orders those of equal rank. It may have to read thousands of includers."""
        includers = self._names.includers(declaration.path)
        return (
            not any(not line.conditions for line in includers),
            -len(includers) if declaration.kind is NameKind.VALUE else 0,
            not _is_named_after(declaration),
            len(self._names.includes(declaration.path)),
            declaration.path,
            declaration.line,
        )

    def _declared_here(self, declaration: TextDeclaration | None) -> tuple[Related, ...]:
        if declaration is None:
            return ()
        return (self._context.related(declaration.path, declaration.line, "declared here"),)


def _is_named_after(declaration: TextDeclaration) -> bool:
    stem = posixpath.splitext(posixpath.basename(declaration.path))[0]
    return stem.replace("_", "").lower() == declaration.name.replace("_", "").lower()


def _needs_include(name: str, include: str, at: Position) -> Cause:
    return Cause(
        rule=CompileRule.NOT_SELF_CONTAINED,
        subject=name,
        at=at,
        message=f"`{name}` is used without including its header",
        help=f"Add `#include {include}`.",
        include=include,
    )
