"""Explains why one symbol links or does not, for `headerlint why`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from headerlint.checks.link import abi
from headerlint.checks.link.context import LinkContext
from headerlint.checks.link.declarations import EXTRACT, DeclarationsContext, defined_in_headers
from headerlint.checks.link.exports import State
from headerlint.checks.link.gaps import INLINE_NEEDS, NOT_EXPORTED, absence_clause, advice, user_of
from headerlint.checks.link.libraries import Library, quoted_names
from headerlint.checks.link.library_undefined_symbol import is_runtime
from headerlint.checks.link.questions import (
    Question,
    Topic,
    headers_for,
    is_asked,
    is_named,
    spelled_in_headers,
)
from headerlint.model.binaries import Format, Role
from headerlint.model.mangling import Signature, demangle, key_of, signature
from headerlint.model.report import Answer, Finding, Notice
from headerlint.model.setup import Setup
from headerlint.model.symbols import Declaration, Kind, Need

_NEW_MANGLING = re.compile(r"T[nkpt][NS\d]|TnT|EQ")


def link_option(library: Library) -> str:
    folder = library.path.rpartition("/")[0] or "."
    if library.binary.format is Format.PE:
        is_dll = library.binary.role is Role.SHARED
        return f"the import library of `{library.name}`" if is_dll else f"`{library.path}`"
    names = (location.rpartition("/")[2] for location in library.locations)
    for name in names:
        if plain := re.fullmatch(r"lib(.+)\.(?:so|a|dylib)", name):
            return f"`-L{folder} -l{plain[1]}`"
    is_elf = library.binary.format is Format.ELF
    return f"`-L{folder} -l:{library.name}`" if is_elf else f"`{library.path}`"


def _mangled_otherwise(question: Question, name: str, providers: Sequence[Library]) -> Answer:
    """The answer for a function that the libraries export under another mangled name."""
    library, asked = providers[0], question.signature
    namesakes = library.by_key.get(asked.key, [])
    theirs = max(
        namesakes,
        key=lambda symbol: (
            str(signature(symbol)) == str(asked),
            signature(symbol).shape == asked.shape,
        ),
        default="",
    )
    help_ = "Compile with the library's own compiler, headers and ABI flags."
    # Since release 18, clang writes the type of a template parameter, and constraints, in a name.
    ours_is_new, theirs_is_new = (bool(_NEW_MANGLING.search(s)) for s in (question.text, theirs))
    if "<" in asked.name and ours_is_new and not theirs_is_new:
        help_ = (
            "Compile with `-fclang-abi-compat=17`: clang 18 changed how it mangles such a template."
        )
    elif "<" in asked.name and theirs_is_new and not ours_is_new:
        help_ = "Compile with clang 18 or later, or build the library with `-fclang-abi-compat=17`."
    return Answer(
        name=name,
        links=False,
        reason=f"No library has that very symbol: `{library.name}` exports it as `{theirs}`.",
        help=help_,
        libraries=tuple(provider.path for provider in providers),
    )


class Answerer:
    """Answers questions under one config. Only the headers that bear on them are compiled."""

    def __init__(self, link: LinkContext, setup: Setup, questions: Sequence[Question]) -> None:
        self._link = link
        self._context = context = link.run.context
        symbols = [question for question in questions if question.topic is Topic.SYMBOL]
        headers = sorted({path for asked in symbols for path in headers_for(asked, context)})
        outcomes = (
            link.run.engine.record(setup, headers, extract=EXTRACT).outcomes if headers else {}
        )
        self.notices = [
            Notice(message=f"`{header}` could not be compiled: {outcome.lost}.", incomplete=True)
            for header, outcome in outcomes.items()
            if outcome.compiles is None
        ]
        self._judge = judge = DeclarationsContext(link, setup, outcomes)
        self._exports = judge.exports
        names = {question.signature.leaf for question in symbols}
        missing = (d for _, d in judge.unlinked() if judge.exports.signature(d).leaf in names)
        outcomes = {**outcomes, **judge.definers(missing)}
        self._symbols = {h: o.symbols for h, o in outcomes.items() if o.symbols}
        self._defined = defined_in_headers(outcomes)

    def answers(self, question: Question, findings: Sequence[Finding]) -> list[Answer]:
        """The answers to a question, given the findings about the libraries themselves."""
        if question.topic is not Topic.SYMBOL:
            return [_about_library(question, findings, self._link)]
        return [_completed(answer, findings) for answer in self._about_symbol(question)]

    def _about_symbol(self, question: Question) -> list[Answer]:
        asked = question.signature
        if asked.leaf.startswith("_") and self._exports.spell(asked.leaf) != asked.leaf:
            plain = replace(question, text=self._exports.spell(question.text))
            if not asked.scope and question.from_linker and not question.is_mangled:
                question, asked = plain, plain.signature
        named = list(self._named(question))
        exact = [entry for entry in named if self._fits(entry[1], asked)]
        if exact or (named and not question.from_linker and "<" not in asked.name):
            found = [self._declared(question, *entry) for entry in exact or named]
            return sorted(dict.fromkeys(found), key=lambda answer: answer.links)
        return [self._undeclared(question, [declaration for _, declaration in named])]

    def _named(self, question: Question) -> Iterator[tuple[str, Declaration]]:
        asked, seen = question.signature, set()
        for header, symbols in self._symbols.items():
            for declaration in (*symbols.declarations, *(n.declaration for n in symbols.needs)):
                if asked.special and declaration.kind is Kind.VTABLE:
                    kind = Kind.TYPEINFO if "typeinfo" in asked.special else Kind.VTABLE
                    declaration = replace(declaration, kind=kind)
                name = self._exports.signature(declaration)
                identity = declaration.kind, declaration.symbol
                if identity not in seen and is_asked(name, declaration, asked):
                    seen.add(identity)
                    yield header, declaration

    def _fits(self, declaration: Declaration, asked: Signature) -> bool:
        name = self._exports.signature(declaration)
        if (
            "<" in asked.name
            and declaration.kind is not Kind.INSTANTIATION
            and asked.shape[0] not in name.shape[0]
        ):
            return False
        if asked.parameters is None or name.parameters is None:
            return True
        if self._exports.by_name:
            return len(asked.parameters) == len(name.parameters)
        return name.shape[1:] == asked.shape[1:] and self._types_agree(name, asked)

    def _types_agree(self, name: Signature, asked: Signature) -> bool:
        """Whether the parameters agree even in the template arguments that shapes leave out."""
        ours, theirs = (str(each).partition("(")[2].replace(" ", "") for each in (name, asked))
        return self._exports.by_name or ours == theirs

    def _need(self, declaration: Declaration) -> tuple[str, Need] | None:
        for header, symbols in self._symbols.items():
            for need in symbols.needs:
                if need.declaration.symbol == declaration.symbol:
                    return header, need
        return None

    def _declared(self, question: Question, header: str, declaration: Declaration) -> Answer:
        exports, name = self._exports, str(self._exports.signature(declaration))
        places = [self._context.related(declaration.path, declaration.line, "declared here")]
        exact = [
            lib for lib in exports.libraries if question.is_mangled and question.text in lib.exports
        ]
        if providers := exports.providers(declaration) or ([] if exports.by_name else exact):
            symbol = question.text if exact else exports.spell(declaration.symbol)
            found = self._exported(question, name, providers, symbol)
            return replace(found, declared=tuple(places))
        if declaration.symbol in self._defined:
            definer = next(h for h, s in self._symbols.items() if declaration.symbol in s.defines)
            return Answer(
                name=name,
                links=True,
                reason=f"It is defined inline in `{definer}`, so no library has it.",
                help=f"Include `<{self._context.names.spelling(definer)}>`.",
                declared=tuple(places),
            )
        user, need = self._need(declaration) or (header, None)
        if need:
            text = user_of(need, exports)
            places.append(self._context.related(user, need.line, f"{text} needs it"))
        marked = self._judge.marks.is_for_export(declaration)
        gap = self._judge.gap(NOT_EXPORTED if marked else INLINE_NEEDS, user, declaration, need)
        mark = f"with `{gap.macro}`" if gap.macro else "for export"
        start = f"It is declared {mark}, but" if marked else "It is not marked for export, and"
        reason = f"{start} {absence_clause(gap.absence)}."
        help_ = advice(gap, gap.absence)
        if gap.backend and gap.absence.state is not State.HIDDEN:
            reason += f" It belongs to {gap.backend.title}."
            help_ = f"Use a build of the library that has {gap.backend.title}."
        if gap.absence.state is State.OTHER_ABI:
            help_ = f"Compile with `-D{abi.MACRO}={int('cxx11' in gap.absence.instead)}`."
        has_it = None if gap.absence.is_nowhere else gap.absence.library
        return Answer(
            name=name,
            links=False,
            reason=reason,
            help=help_,
            declared=tuple(places),
            libraries=(has_it.path,) if has_it else (),
        )

    def _exported(
        self, question: Question, name: str, providers: Sequence[Library], symbol: str
    ) -> Answer:
        library, paths = providers[0], tuple(provider.path for provider in providers)
        asked = demangle(question.text)
        for mark, help_ in (
            ("std::__1::", "Compile with `-stdlib={}`."),
            ("cxx11", f"Compile with `-D{abi.MACRO}={{}}`."),
        ):
            theirs = mark in demangle(symbol)
            comparable = question.from_linker and not self._exports.by_name and "(" in asked
            if comparable and "__cdecl" not in asked and theirs != (mark in asked):
                value = int(theirs) if mark == "cxx11" else ("libstdc++", "libc++")[theirs]
                reason = f"`{library.name}` exports it under another C++ ABI than your code has."
                return Answer(
                    name=name, links=False, reason=reason, help=help_.format(value), libraries=paths
                )
        if question.is_mangled and not any(question.text in lib.exports for lib in providers):
            return _mangled_otherwise(question, name, providers)
        reason = f"`{library.name}` exports it."
        if backend := self._judge.backend_libraries.get(library):
            reason += f" Only a build with {backend.title} has that library."
        order = ", after the objects that use it" if library.binary.format is Format.ELF else ""
        help_ = f"Link with {link_option(library)}{order}."
        return Answer(name=name, links=True, reason=reason, help=help_, libraries=paths)

    def _undeclared(self, question: Question, overloads: Sequence[Declaration]) -> Answer:
        """The answer for a name and signature that no header promises."""
        asked = question.signature
        candidates = spelled_in_headers(question, self._context)
        spelled = [d for d in candidates if is_named(d.qualified, asked.name)]
        lines = [(d.path, d.line) for d in overloads] or [(d.path, d.line) for d in spelled]
        places = tuple(self._context.related(p, n, "declared here") for p, n in lines[:3])
        unlinked = Answer(name=str(asked), links=False, reason="", declared=places)
        libraries = self._exports.libraries
        twins = [(lib, symbol) for lib in libraries for symbol in lib.by_key.get(asked.key, ())]
        any_overload = asked.parameters is None and not question.from_linker

        def is_same(name: Signature) -> bool:
            if any_overload:
                return "<" not in asked.name or name.shape[0] == asked.shape[0]
            return name.shape == asked.shape and self._types_agree(name, asked)

        same = [(library, symbol) for library, symbol in twins if is_same(signature(symbol))]
        if same:
            providers = list(dict.fromkeys(library for library, _ in same))
            symbol = next((s for _, s in same if s == question.text), same[0][1])
            return replace(self._exported(question, str(asked), providers, symbol), declared=places)
        if overloads or twins:
            others = {str(self._exports.signature(d)) for d in overloads}
            others = others or {str(signature(symbol)) for _, symbol in twins}
            reason = (
                f"The target has that name with another signature: {quoted_names(sorted(others))}."
            )
            help_ = "Recompile against this release's headers: the object was built from others."
            if "<" in asked.name:
                reason = (
                    f"The target has only other instances of it: {quoted_names(sorted(others))}."
                )
                help_ = "Use one of those, or include the header that defines the template."
            paths = tuple(dict.fromkeys(library.path for library, _ in twins))
            return replace(unlinked, reason=reason, help=help_, libraries=paths)
        for library in libraries if not asked.scope or question.is_mangled else ():
            if question.text in library.locals:
                reason = f"`{library.name}` keeps it hidden."
                return replace(unlinked, reason=reason, libraries=(library.path,))
        reason, help_ = self._nowhere(question, is_spelled=bool(spelled))
        return replace(unlinked, reason=reason, help=help_)

    def _nowhere(self, question: Question, *, is_spelled: bool) -> tuple[str, str]:
        asked = question.signature
        if asked.scope.partition("::")[0] == "std" or (
            question.is_mangled and is_runtime(question.text)
        ):
            return (
                "It belongs to the C++ runtime, and not to the target.",
                "Link with a C++ compiler that is as new as the one that built the libraries.",
            )
        importers = [
            library.name
            for library in self._exports.libraries
            if any(key_of(wanted.symbol) == asked.key for wanted in library.binary.imports)
        ]
        if importers:
            return (
                f"No shipped library exports it, and it is imported by {quoted_names(importers)}.",
                "Link with the library that defines it; `headerlint check` shows a missing one.",
            )
        if is_spelled:
            return (
                "No shipped library exports it, and its header promises no symbol: "
                "it is inline, a template, or declared under another config.",
                "Include the header that defines it, and compile with the library's own macros.",
            )
        return "No header of the target declares it, and no shipped library exports it.", ""


def _completed(answer: Answer, findings: Sequence[Finding]) -> Answer:
    """The answer, with the finding about a shipped library that itself lacks the symbol."""
    for finding in findings:
        if any(member.partition("@")[0] == answer.name for member in finding.members):
            reason = f"{answer.reason if answer.declared else ''} {finding.message}.".lstrip()
            return replace(answer, links=False, reason=reason, help=finding.help)
    return answer


def _about_library(question: Question, findings: Sequence[Finding], link: LinkContext) -> Answer:
    name, libraries = question.text, link.shipped.libraries
    shipped = tuple(
        lib.path for lib in libraries if any(p.endswith(f"/{name}") for p in lib.locations)
    )
    answer = Answer(name=name, links=False, reason="", libraries=shipped)
    if finding := next((finding for finding in findings if finding.subject == name), None):
        return replace(answer, reason=f"{finding.message}.", help=finding.help)
    if shipped:
        folder = shipped[0].rpartition("/")[0] or "."
        help_ = f"Put `{folder}` on your program's own search path, as with `-Wl,-rpath`."
        return replace(answer, links=True, reason="It is shipped.", help=help_)
    users = [
        library.name
        for library in libraries
        if any(needed.rpartition("/")[2] == name for needed in library.binary.needed)
        or any(name in versions for versions in library.binary.needed_versions.values())
    ]
    if not users:
        return replace(answer, reason="No shipped library needs it.")
    if question.topic is Topic.VERSION:
        help_ = "Your C or C++ runtime is older: use a newer one, or a build for an older platform."
    else:
        help_ = "The platform or a declared dependency is expected to have it: install it."
    return replace(answer, reason=f"It is needed by {quoted_names(users)}.", help=help_)
