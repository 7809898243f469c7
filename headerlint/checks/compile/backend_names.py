"""Which names, files and lines exist only with a backend that the config lacks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from headerlint.catalog.backends import Backend
from headerlint.checks.compile.lookup import Lookup
from headerlint.checks.compile.missing_files import MissingFiles
from headerlint.context.target_context import TargetContext
from headerlint.cxx.conditions import Value, evaluate_partly, macros_in
from headerlint.frontend.diagnostics import Wanted
from headerlint.model.facts import Facts
from headerlint.model.names import Conditions, NameKind, TextDeclaration
from headerlint.model.setup import macros_of


@dataclass(frozen=True, slots=True)
class Owner:
    """The backend that a name belongs to."""

    backend: Backend
    qualified: str
    declaration: TextDeclaration | None = None
    """None if it is the SDK that declares the name."""
    guard: str | None = None
    """The `#if` condition that disables the declaration, if there is one."""


class BackendNames:
    def __init__(self, context: TargetContext, facts: Facts) -> None:
        self.lookup = Lookup(context.names)
        self.absent = context.absent_backends(facts.setup)
        self.missing = MissingFiles(context)
        self._context = context
        self._facts = facts
        macros = macros_of(facts.setup.arguments)
        self._defined = {name for name, value in macros.items() if value not in (None, "0")}
        self._needs: dict[str, Backend | None] = {}
        self.marks = cache(self._marks)
        self.sdks_with = cache(self._sdks_with)
        self.guarded_by = cache(self._guarded_by)
        self._guard_owner = cache(self._find_guard_owner)

    def owner(self, name: str, path: str, line: int) -> Owner | None:
        """The backend that declares a name used at that line; None if neutral code does too."""
        wanted = Wanted(tuple(part for part in name.split("::") if part))
        return self.owner_of(wanted, self.lookup.find(wanted, path, line), path)

    def owner_of(self, wanted: Wanted, found: Sequence[TextDeclaration], user: str) -> Owner | None:
        owners = [self.confines(declaration, user) for declaration in found]
        neutral = [d for d, owner in zip(found, owners, strict=True) if owner is None]
        sdk = next(iter(self.sdks_with(wanted)), None)
        # A conditional fallback for an SDK's name does not make the name the library's own.
        if sdk is not None and not any(self._is_plain(declaration) for declaration in neutral):
            return Owner(sdk, wanted.written)
        return None if neutral else next(filter(None, owners), None)

    def confines(self, declaration: TextDeclaration, user: str) -> Owner | None:
        """The backend without which the file `user` cannot have this declaration."""
        path = declaration.path
        if guarded := self.guarded_by(declaration.conditions):
            return Owner(guarded[0], declaration.qualified, declaration, guarded[1])
        if path == user or not self.marks(path):
            return None
        if backend := self.needed_by(path):
            return Owner(backend, declaration.qualified, declaration)
        for include in self._context.names.includes(user):
            if include.resolved == path and (guarded := self.guarded_by(include.conditions)):
                return Owner(guarded[0], declaration.qualified, declaration)
        return None

    def of_include(self, written: str, among: Iterable[Backend] | None = None) -> Backend | None:
        """The backend that a file which was not found belongs to."""
        return self.missing.backend(written, self.absent if among is None else among)

    def needed_by(self, path: str) -> Backend | None:
        """The backend that a file is marked for and cannot do without."""
        if path not in self._needs:
            self._needs[path] = None
            self._needs[path] = self._find_need(path) if self.marks(path) else None
        return self._needs[path]

    def tested_in(self, conditions: Conditions) -> Backend | None:
        """An absent backend whose guard macro the conditions test, negated or not."""
        macros = (macro for condition in conditions for macro in macros_in(condition))
        return next(filter(None, map(self._guard_owner, macros)), None)

    def _sdks_with(self, wanted: Wanted) -> list[Backend]:
        return [backend for backend in self.absent if _has_name(backend, wanted)]

    def _marks(self, path: str) -> tuple[Backend, ...]:
        return claimed_backends(self._context, path, self.absent)

    def _find_need(self, path: str) -> Backend | None:
        marks, names = self.marks(path), self._context.names
        # A file that was not compiled, as in a run on a few headers, is judged by its text.
        outcome = self._facts.outcomes.get(path)
        if outcome is not None and outcome.compiles:
            return None
        for missing in outcome.missing if outcome is not None else ():
            if backend := self.of_include(missing.written, marks):
                return backend
        for include in names.includes(path):
            if not self.guarded_by(include.conditions):
                if include.resolved is None:
                    backend = self.of_include(include.written, marks)
                else:
                    backend = self.needed_by(include.resolved)
                if backend in marks:
                    return backend
        for conditions, words in names.words(path).items():
            for backend in () if self.guarded_by(conditions) else marks:
                if not all(names.declared_as(path, w) for w in filter(backend.has_name, words)):
                    return backend
        return None

    def _guarded_by(self, conditions: Conditions) -> tuple[Backend, str] | None:
        """The absent backend, and the condition, that switch a line off."""
        for condition in conditions:
            backend = self.tested_in((condition,))
            if backend is not None and evaluate_partly(condition, self._value) is False:
                return backend, condition
        return None

    def _value(self, macro: str) -> Value:
        return 0 if self._guard_owner(macro) else None

    def _find_guard_owner(self, macro: str) -> Backend | None:
        if macro.startswith("<"):
            return next((b for b in self.absent if b.has_header(macro[1:-1])), None)
        backend = next((b for b in self.absent if self._context.is_guard(macro, b)), None)
        if backend is None or macro in self._defined:
            return None
        # A generated config header may switch the backend on whatever the user has.
        is_compilers = macro.startswith("_")
        for declaration in () if is_compilers else self._context.names.declarations(macro):
            if self._is_plain(declaration) and not self._context.marks(declaration.path):
                text = self._context.names.code(declaration.path)[declaration.line - 1]
                if text.split()[-1] in (macro, "1"):
                    return None
        return backend

    def _is_plain(self, declaration: TextDeclaration) -> bool:
        """Whether it is unconditional, apart from conditions that enclose its whole file."""
        if declaration.kind is not NameKind.MACRO and declaration.scope:
            return True
        others = self._context.names.declared_in(declaration.path)
        return all(set(declaration.conditions) <= set(other.conditions) for other in others) and (
            not declaration.conditions or declaration.conditions[-1].startswith("!defined")
        )


def claimed_backends(
    context: TargetContext, path: str, absent: Sequence[Backend]
) -> tuple[Backend, ...]:
    """The absent backends that a path is marked for, then those whose code they share.

    A header in one of an SDK's own folders counts as marked: the target is a part of that SDK.
    """
    marked = context.marks(path)
    if not marked and "/" in (spelling := context.names.spelling(path)):
        marked = tuple(backend for backend in absent if backend.has_header(spelling))
    shared = [context.backends[name] for backend in marked for name in backend.uses]
    return tuple(backend for backend in (*marked, *shared) if backend in absent)


def _has_name(backend: Backend, wanted: Wanted) -> bool:
    return backend.has_name(wanted.written) or (
        not wanted.namespace and backend.has_name(wanted.parts[0])
    )
