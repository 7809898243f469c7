"""What checks know about the library, beside what the compiler saw."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from packaging.utils import canonicalize_name

from headerlint.catalog.backends import Backend
from headerlint.catalog.profiles import Profile
from headerlint.context.surface import Surface
from headerlint.cxx.audience import Audiences
from headerlint.cxx.lexer import Code, Directive, lex, tokens
from headerlint.cxx.name_index import NameIndex
from headerlint.model.globs import matches
from headerlint.model.report import Related
from headerlint.model.setup import Setup
from headerlint.model.target import Target

# A banner speaks of its own file, at the start of a comment's line.
_GENERATED = re.compile(
    r"@generated\b|\bDO NOT (?:EDIT|MODIFY)\b"
    r"|(?i:^[ \t/*!#-]*(?:(?:warning|note): )?(?:this (?:\w+ ){1,2}(?:is|was|has been) |code )?"
    r"(?:an? )?(?:auto(?:matically)?[- ]?generated\b|generated (?:by|from|automatically)\b))",
    re.MULTILINE,
)
_BANNER_LENGTH = 2000


@dataclass(frozen=True, kw_only=True)
class TargetContext:
    target: Target
    profile: Profile
    """With the user's settings laid over it."""
    backends: Mapping[str, Backend]
    names: NameIndex
    is_config_named: bool = False
    """The user chose the configs, and so says which backends their users lack."""

    def related(self, path: str, line: int, message: str) -> Related:
        """A secondary location of a finding, with that line's text."""
        return Related(path, line, message, self.names.source_line(path, line))

    @cached_property
    def surface(self) -> Surface:
        return Surface(self.target, self.profile, self.names)

    @cached_property
    def audiences(self) -> Audiences:
        return Audiences(self.target, self.names)

    def is_vendored(self, path: str) -> bool:
        return self.surface.is_vendored(path)

    def is_exposed(self, path: str) -> bool:
        """Whether users get its declarations, by including it or the header that it is part of."""
        return self.surface.is_exposed(path)

    def is_generated(self, path: str) -> bool:
        build = self.target.build
        if matches(path, self.profile.generated) or (build and path in build.generated):
            return True
        start = self.names.text(path)[:_BANNER_LENGTH]
        if not (banner := _GENERATED.search(start)):
            return False
        # A comment among the declarations speaks only of those beside it.
        ahead = (piece.text for piece in lex(start[: banner.start()]) if isinstance(piece, Code))
        return not any(";" in code for code in ahead)

    def is_dependency(self, written: str, setup: Setup) -> bool:
        """Whether users are told to install the library that this include belongs to."""
        globs = list(self.profile.dependencies)
        for part in setup.parts:
            if part in self.profile.configs:
                globs += self.profile.configs[part].dependencies
        project = re.split(r"[/.]", written)[0]
        return matches(written, globs) or canonicalize_name(project) in self.target.requires

    def absent_backends(self, setup: Setup) -> tuple[Backend, ...]:
        return tuple(
            backend
            for backend in self.backends.values()
            if backend.name not in setup.backends and not backend.is_on(setup.triple)
        )

    def marks(self, path: str, among: Sequence[Backend] | None = None) -> tuple[Backend, ...]:
        """The backends that a path is named for. A header belongs to one only if it needs it."""
        paths = self.profile.backend_paths
        may_be_marked = self._any_mark.search(path.lower())
        return tuple(
            backend
            for backend in (self.backends.values() if among is None else among)
            if (may_be_marked and backend.is_marked(path))
            or (backend.name in paths and matches(path, paths[backend.name]))
        )

    def is_guard(self, macro: str, backend: Backend) -> bool:
        """Whether a macro is defined only where the backend is."""
        return macro == self.profile.guards.get(backend.name) or backend.has_guard(macro)

    def guard(self, backend: Backend) -> str:
        """The `#if` line under which this library keeps a backend's code."""
        if backend.name in self.profile.guards:
            return f"#ifdef {self.profile.guards[backend.name]}"
        if backend.condition:
            return f"#if {backend.condition}"
        if backend.name not in self._guards:
            self._guards[backend.name] = self._usual_guard(backend)
        return self._guards[backend.name]

    def _usual_guard(self, backend: Backend) -> str:
        tested = self.names.tested_macros()
        guards = (macro for macro in tested if backend.has_guard(macro) and not _is_indirect(macro))
        macro = min(guards, key=lambda macro: (-tested[macro], macro), default=None)
        if macro is None:
            return ""
        pieces = (p for path in self.names.mentioning(macro) for p in lex(self.names.text(path)))
        tests = (p.rest for p in pieces if isinstance(p, Directive) and p.name == "if")
        # A macro that is always defined, as 0 or as 1, has to be tested by its value.
        by_value = any(tokens(test)[:1] == [macro] for test in tests)
        return f"#if {macro}" if by_value else f"#ifdef {macro}"

    @cached_property
    def _any_mark(self) -> re.Pattern[str]:
        marks = (mark for backend in self.backends.values() for mark in backend.marks)
        return re.compile("|".join(re.escape(mark.lower()) for mark in marks))

    @cached_property
    def _guards(self) -> dict[str, str]:
        return {}


def _is_indirect(macro: str) -> bool:
    """Whether it is a compiler's macro, a version or an opt-out, and so no guard to suggest."""
    return re.search(r"^__|VERSION|MAJOR|MINOR|(?:^|_)(?:NO|DISABLE|WITHOUT)_", macro) is not None
