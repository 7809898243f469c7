"""Finds the symbols that headers declare, or that inline code uses, and no library exports."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property

from headerlint.catalog.backends import Backend
from headerlint.catalog.rules import get_rule
from headerlint.checks.link.exports import Absence, Exports, State
from headerlint.checks.link.intent import Intent
from headerlint.checks.link.libraries import Library
from headerlint.checks.link.marks import Marks
from headerlint.checks.link.undefined import CLibrary
from headerlint.context.target_context import TargetContext
from headerlint.model.facts import Outcome, is_outside
from headerlint.model.mangling import Signature
from headerlint.model.report import Severity
from headerlint.model.setup import Setup
from headerlint.model.symbols import Declaration, Kind, Need, Reach

NOT_EXPORTED = "symbol-not-exported"
INLINE_NEEDS = "inline-needs-hidden-symbol"
IN_BACKEND_LIBRARY = "symbol-in-backend-library"
EXPORT_REMOVED = "export-removed"

_TOOLCHAIN_MACRO = re.compile(r"_LIBCPP_|GLIBCXX|__MINGW|__GNUC__|__clang__|_MSVC_STL|_CPPLIB_VER")


@dataclass(frozen=True, kw_only=True)
class Gap:
    """One symbol that would be an undefined reference in a user's program."""

    rule: str
    declaration: Declaration
    signature: Signature
    absence: Absence
    header: str
    """The checked header that showed it."""
    need: Need | None = None
    macro: str = ""
    backend: Backend | None = None
    severity: Severity
    remark: str = ""

    def lowered(self, severity: Severity, remark: str) -> "Gap":
        is_lower = severity.rank > self.severity.rank
        return replace(self, severity=severity, remark=remark) if is_lower else self


def declarations_by_file(outcomes: Mapping[str, Outcome]) -> dict[str, list[Declaration]]:
    found: dict[str, list[Declaration]] = {}
    for outcome in outcomes.values():
        for declaration in outcome.symbols.declarations if outcome.symbols else ():
            found.setdefault(declaration.path, []).append(declaration)
    return found


def defined_in_headers(outcomes: Mapping[str, Outcome]) -> set[str]:
    return {name for o in outcomes.values() if o.symbols for name in o.symbols.defines}


class LinkChecker:
    """Checks the headers' symbols against the libraries' exports, under one config."""

    def __init__(
        self,
        outcomes: Mapping[str, Outcome],
        setup: Setup,
        exports: Exports,
        context: TargetContext,
        c_library: CLibrary,
    ) -> None:
        self.exports = exports
        self.marks = Marks(context.names)
        self._outcomes = outcomes
        self._context = context
        self._c_library = c_library
        self._absent = context.absent_backends(setup)
        self._symbols = {h: o.symbols for h, o in sorted(outcomes.items()) if o.symbols}
        self._defined = defined_in_headers(outcomes)
        self._backend_of = cache(self._find_backend)
        self._intent = Intent(exports, self.marks, context)

    def gaps(self) -> list[Gap]:
        by_symbol: dict[tuple[Kind, str], Gap] = {}
        for gap in (*self._not_exported(), *self._needed()):
            key = _identity(gap.declaration)
            known = by_symbol.setdefault(key, gap)
            if gap.severity.rank < known.severity.rank:
                by_symbol[key] = gap
            elif gap.need and not known.need and gap.severity is known.severity:
                by_symbol[key] = replace(known, need=gap.need, header=gap.header)
        gaps = list(by_symbol.values())
        # A header may declare a function of the C library itself, to spare an include.
        platform = self._c_library({self.exports.spell(gap.declaration.symbol) for gap in gaps})
        gaps = [gap for gap in gaps if self.exports.spell(gap.declaration.symbol) not in platform]
        return [*gaps, *self._in_backend_library()]

    def unlinked(self) -> Iterator[tuple[str, Declaration]]:
        """What users can name and cannot link, marked or not, with the header that shows it."""
        for header, symbols in self._symbols.items():
            for declaration in symbols.declarations:
                if not declaration.private and self._is_missing(declaration, header):
                    yield header, declaration

    def _is_missing(self, declaration: Declaration, header: str) -> bool:
        if self.exports.links(declaration) or declaration.symbol in self._defined:
            return False
        if is_outside(declaration.path) or self._is_for_our_toolchain(declaration):
            return False
        # After an error the compiler guesses at types, and so mangles a name wrongly. It also
        # loses a namespace that an undefined macro should have opened.
        return bool(self._outcomes[header].compiles) or not (
            self._backend_of(header)
            or self.exports.has_name(declaration)
            or not self.exports.has_scope(declaration)
        )

    def _is_for_our_toolchain(self, declaration: Declaration) -> bool:
        """Whether an `#if` on the toolchain guards it, which may differ for the libraries."""
        names, path = self._context.names, declaration.path
        if not self.exports.by_name or not _TOOLCHAIN_MACRO.search(names.text(path)):
            return False
        conditions = names.surroundings(path, declaration.line).conditions
        return any(map(_TOOLCHAIN_MACRO.search, conditions))

    def gap(
        self, rule: str, header: str, declaration: Declaration, need: Need | None = None
    ) -> Gap:
        gap = Gap(
            rule=rule,
            severity=get_rule(rule).severity,
            declaration=declaration,
            signature=self.exports.signature(declaration),
            absence=self.exports.why_not(declaration),
            header=header,
            need=need,
            macro=self.marks.macro(declaration),
        )
        return self._lower(gap)

    def _lower(self, gap: Gap) -> Gap:
        context, need = self._context, gap.need
        if not context.is_exposed(gap.header):
            what = "vendored" if context.is_vendored(gap.header) else "not public"
            gap = gap.lowered(Severity.NOTE, f"The header is {what}.")
        if backend := self._unbuilt(gap.header):
            remark = f"The header is named for {backend.title}, which this build lacks."
            gap = replace(gap, backend=backend).lowered(Severity.NOTE, remark)
        elif backend := self._unbuilt(gap.signature.name) or self._unbuilt(gap.macro):
            gap = replace(gap, backend=backend)
            if not need:
                remark = f"It is named for {backend.title}, which this build lacks."
                gap = gap.lowered(Severity.WARNING, remark)
        if gap.macro and self._intent.is_in_another_package(gap.macro):
            remark = (
                f"Nothing marked `{gap.macro}` is in this tree: its library is another package's."
            )
            gap = gap.lowered(Severity.NOTE, remark)
        if not self._outcomes[gap.header].compiles:
            remark = "The header does not compile alone, so a definition may have gone unseen."
            gap = gap.lowered(Severity.WARNING, remark)
        if need and need.reach is Reach.MAYBE:
            remark = "Only private code, or some instances of a template, need it."
            gap = gap.lowered(Severity.WARNING, remark)
        if need and need.internal:
            remark = "The code that needs it is marked as hidden too, so it may be internal."
            gap = gap.lowered(Severity.WARNING, remark)
        if need and self.exports.imports_inline(need):
            remark = "The DLL exports the inline function, so it fails only where that is inlined."
            gap = gap.lowered(Severity.WARNING, remark)
        return gap

    def _not_exported(self) -> Iterator[Gap]:
        intent = self._intent
        for header, declaration in self.unlinked():
            if self._unbuilt(self.marks.macro(declaration)):
                continue
            if declaration.inline:
                compiles = self._outcomes[header].compiles
                is_promised = compiles and not intent.has_body_somewhere(declaration)
            elif self.marks.is_for_export(declaration):
                is_promised = not intent.is_switched_off(declaration)
            else:
                is_promised = intent.is_unmarked_api(declaration, is_whole=self._is_whole)
            if is_promised and not intent.is_never_defined(declaration):
                gap = self.gap(NOT_EXPORTED, header, declaration)
                for severity, remark in intent.doubts(declaration, gap.absence):
                    gap = gap.lowered(severity, remark)
                yield gap

    @property
    def _is_whole(self) -> bool:
        return len(self._outcomes) == len(self._context.target.headers)

    def _needs(self) -> Iterator[tuple[str, Need]]:
        for header, symbols in self._symbols.items():
            yield from ((header, need) for need in symbols.needs)

    def _needed(self) -> Iterator[Gap]:
        for header, need in self._needs():
            declaration = need.declaration
            if not self._is_missing(declaration, header) or need.template in self._defined:
                continue
            # A class whose base has only a private constructor is never constructed.
            if need.implicit and declaration.private and declaration.kind is Kind.MEMBER:
                continue
            promised = (
                not declaration.private
                and not need.template
                and self.marks.is_for_export(declaration)
                and not self._unbuilt(self.marks.macro(declaration))
            )
            yield self.gap(NOT_EXPORTED if promised else INLINE_NEEDS, header, declaration, need)

    def _in_backend_library(self) -> Iterator[Gap]:
        if not self.backend_libraries:
            return
        for header, need in self._needs():
            if not self._outcomes[header].compiles or self._backend_of(header):
                continue
            declaration = need.declaration
            if not any(self.exports.holds(lib, declaration) for lib in self.backend_libraries):
                continue
            providers = self.exports.providers(declaration)
            if providers and all(library in self.backend_libraries for library in providers):
                gap = Gap(
                    rule=IN_BACKEND_LIBRARY,
                    severity=get_rule(IN_BACKEND_LIBRARY).severity,
                    declaration=declaration,
                    signature=self.exports.signature(declaration),
                    absence=Absence(State.ABSENT, providers[0]),
                    header=header,
                    need=need,
                )
                yield replace(self._lower(gap), backend=self.backend_libraries[providers[0]])

    @cached_property
    def backend_libraries(self) -> dict[Library, Backend]:
        """The shipped libraries that are named for a backend which the config lacks."""
        libraries = self.exports.libraries
        named = {lib: b for lib in libraries for b in self._absent if _is_named_for(lib, b)}
        # If there is no other, the name is the product's own: libcuda_tools has no neutral part.
        neutral = [lib for lib in libraries if lib not in named and not lib.is_module]
        return named if neutral else {}

    def _find_backend(self, text: str) -> Backend | None:
        return next(iter(self._context.marks(text, self._absent)), None) if text else None

    def _unbuilt(self, text: str) -> Backend | None:
        """The backend that a path, a name or a macro is marked for, if no library is."""
        backend = self._backend_of(text)
        return None if backend is None or backend.name in self._built else backend

    @cached_property
    def _built(self) -> set[str]:
        libraries = self.exports.libraries
        return {b.name for b in self._absent if any(_is_named_for(lib, b) for lib in libraries)}


def _is_named_for(library: Library, backend: Backend) -> bool:
    return backend.is_marked(library.name.removeprefix("lib").partition(".")[0])


def _identity(declaration: Declaration) -> tuple[Kind, str]:
    is_table = declaration.kind in (Kind.VTABLE, Kind.TYPEINFO)
    return declaration.kind if is_table else Kind.FUNCTION, declaration.symbol
