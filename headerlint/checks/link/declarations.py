"""The rules about symbols that headers declare, or that inline code uses, and no library exports.

One search explains every missing symbol, and gives each to the rule that names its cause.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property

from headerlint.catalog.backends import Backend
from headerlint.checks.context import RuleContext
from headerlint.checks.evidence import Evidence
from headerlint.checks.link import abi
from headerlint.checks.link.context import LinkContext
from headerlint.checks.link.exports import Absence, State
from headerlint.checks.link.gaps import (
    IN_BACKEND_LIBRARY,
    INLINE_NEEDS,
    NOT_EXPORTED,
    Gap,
    with_c_libraries,
)
from headerlint.checks.link.intent import Intent
from headerlint.checks.link.libraries import Library
from headerlint.checks.registry import checks
from headerlint.cxx.definers import possible_definers
from headerlint.cxx.export_macros import ExportMacros
from headerlint.model.facts import Extract, Outcome, is_outside
from headerlint.model.setup import Setup
from headerlint.model.symbols import Declaration, Kind, Need

EXTRACT = frozenset({Extract.SYMBOLS})

_TOOLCHAIN_MACRO = re.compile(r"_LIBCPP_|GLIBCXX|__MINGW|__GNUC__|__clang__|_MSVC_STL|_CPPLIB_VER")


def defined_in_headers(outcomes: Mapping[str, Outcome]) -> set[str]:
    return {name for o in outcomes.values() if o.symbols for name in o.symbols.defines}


class DeclarationsContext(RuleContext):
    """One config's declarations against the libraries for its platform."""

    def __init__(self, link: LinkContext, setup: Setup, outcomes: Mapping[str, Outcome]) -> None:
        super().__init__([setup.name])
        self.link = link
        self.setup = setup
        self.outcomes = outcomes
        self.target = link.run.context
        self.exports = link.exports(setup, outcomes)
        self.marks = ExportMacros(self.target.names)
        self.intent = Intent(self.exports, self.marks, self.target)
        self._absent = self.target.absent_backends(setup)
        self._symbols = {h: o.symbols for h, o in sorted(outcomes.items()) if o.symbols}
        self._defined = defined_in_headers(outcomes)
        self._backend_of = cache(self._find_backend)

    def gaps(self) -> list[Gap]:
        """Each declaration and each use of a symbol that would be an undefined reference."""
        gaps, spell = (
            [*self._not_exported(), *self._needed(), *self._unusable()],
            self.exports.spell,
        )
        # A header may declare a function of the C library itself, to spare an include.
        platform = self.link.c_library({spell(gap.declaration.symbol) for gap in gaps})
        gaps = [gap for gap in gaps if spell(gap.declaration.symbol) not in platform]
        return self.confirmed([*gaps, *self._in_backend_library()])

    def confirmed(self, gaps: Sequence[Gap]) -> list[Gap]:
        """Drops the gaps that a dependency fills, or a header that this run did not compile."""
        if gaps and self.link.run.target.supplied:
            supplied = self.link.supplied_exports(self.setup)
            gaps = [
                g for g in gaps if g.rule == IN_BACKEND_LIBRARY or not supplied.links(g.declaration)
            ]
        defined = defined_in_headers(self.definers(gap.declaration for gap in gaps))
        return with_c_libraries(
            [
                gap
                for gap in gaps
                if gap.declaration.symbol not in defined
                and not (gap.need and gap.need.template in defined)
            ]
        )

    def definers(self, missing: Iterable[Declaration]) -> Mapping[str, Outcome]:
        """Compiles those of the other headers that may define what is missing."""
        run = self.link.run
        if not (others := set(run.target.headers) - self.outcomes.keys()):
            return {}
        named = ((declaration, self.exports.signature(declaration)) for declaration in missing)
        headers = sorted(possible_definers(named, self.target.names, others))
        return run.engine.record(self.setup, headers, extract=EXTRACT).outcomes if headers else {}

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
        return bool(self.outcomes[header].compiles) or not (
            self._backend_of(header)
            or self.exports.has_name(declaration)
            or not self.exports.has_scope(declaration)
        )

    def _is_for_our_toolchain(self, declaration: Declaration) -> bool:
        """Whether an `#if` on the toolchain guards it, which may differ for the libraries."""
        if not self.exports.by_name:
            return False
        conditions = self.target.names.surroundings(declaration.path, declaration.line).conditions
        return any(map(_TOOLCHAIN_MACRO.search, conditions))

    def gap(
        self, rule: str, header: str, declaration: Declaration, need: Need | None = None
    ) -> Gap:
        name, macro = self.exports.signature(declaration), self.marks.macro(declaration)
        return Gap(
            rule=rule,
            context=self,
            declaration=declaration,
            signature=name,
            absence=self.exports.why_not(declaration),
            header=header,
            need=need,
            macro=macro,
            backend=self.unbuilt(header) or self.unbuilt(name.name) or self.unbuilt(macro),
        )

    def _not_exported(self) -> Iterator[Gap]:
        is_whole = len(self.outcomes) == len(self.link.run.target.headers)
        for header, declaration in self.unlinked():
            compiles = bool(self.outcomes[header].compiles)
            if self.intent.is_promised(declaration, compiles=compiles, is_whole=is_whole):
                yield self.gap(NOT_EXPORTED, header, declaration)

    def _unusable(self) -> Iterator[Gap]:
        """Yields the gaps of what a library has: a wrong `dllimport`, or a lack of typeinfo."""
        has_rtti = "-fno-rtti" not in self.setup.arguments
        for header, symbols in self._symbols.items():
            for each in symbols.declarations if self.outcomes[header].compiles else ():
                if each.private:
                    continue
                if absence := self.exports.wrong_import(each):
                    yield replace(self.gap(NOT_EXPORTED, header, each), absence=absence)
                elif each.kind is Kind.VTABLE and has_rtti and not each.final:
                    typeinfo = replace(each, kind=Kind.TYPEINFO)
                    if self.exports.links(each) and not self.exports.links(typeinfo):
                        yield self.gap(NOT_EXPORTED, header, typeinfo)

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
                and not self.unbuilt(self.marks.macro(declaration))
            )
            yield self.gap(NOT_EXPORTED if promised else INLINE_NEEDS, header, declaration, need)

    def _in_backend_library(self) -> Iterator[Gap]:
        if not self.backend_libraries:
            return
        for header, need in self._needs():
            if not self.outcomes[header].compiles or self._backend_of(header):
                continue
            declaration = need.declaration
            if not any(self.exports.holds(lib, declaration) for lib in self.backend_libraries):
                continue
            providers = self.exports.providers(declaration)
            if providers and all(library in self.backend_libraries for library in providers):
                yield Gap(
                    rule=IN_BACKEND_LIBRARY,
                    context=self,
                    declaration=declaration,
                    signature=self.exports.signature(declaration),
                    absence=Absence(State.ABSENT, providers[0]),
                    header=header,
                    need=need,
                    backend=self.backend_libraries[providers[0]],
                )

    @cached_property
    def backend_libraries(self) -> dict[Library, Backend]:
        """The shipped libraries that are named for a backend which the config lacks."""
        libraries = self.exports.libraries
        named = {lib: b for lib in libraries for b in self._absent if _is_named_for(lib, b)}
        # If there is no other, the name is the product's own: libcuda_tools has no neutral part.
        neutral = [lib for lib in libraries if lib not in named and not lib.is_module]
        return named if neutral else {}

    def _find_backend(self, text: str) -> Backend | None:
        return next(iter(self.target.marks(text, self._absent)), None) if text else None

    def unbuilt(self, text: str) -> Backend | None:
        """The backend that a path, a name or a macro is marked for, if no library is."""
        backend = self._backend_of(text)
        return None if backend is None or backend.name in self._built else backend

    @cached_property
    def _built(self) -> set[str]:
        libraries = self.exports.libraries
        return {b.name for b in self._absent if any(_is_named_for(lib, b) for lib in libraries)}


def _is_named_for(library: Library, backend: Backend) -> bool:
    return backend.is_marked(library.name.removeprefix("lib").partition(".")[0])


@checks(
    DeclarationsContext,
    NOT_EXPORTED,
    INLINE_NEEDS,
    IN_BACKEND_LIBRARY,
    abi.RULE,
    extract=Extract.SYMBOLS,
)
def check(context: DeclarationsContext) -> Iterator[Evidence]:
    gaps = context.gaps()
    twins = [gap for gap in gaps if gap.absence.state is State.OTHER_ABI]
    yield from abi.mismatch(
        context.exports.libraries, twins, context.setup, context.link.run.target
    )
    yield from (gap for gap in gaps if gap.absence.state is not State.OTHER_ABI)
