"""macro-clash: code that breaks under a macro which a common system header defines.

The files that mention such a macro's name are compiled again with the macro in force.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from headerlint.catalog.hygiene import SystemMacro, system_macros
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import ConfigScope, RepeatableFault
from headerlint.checks.registry import checks
from headerlint.context.bisection import bisect, halves
from headerlint.cxx.macro_state import PlatformMacro
from headerlint.cxx.macro_uses import mentions
from headerlint.cxx.name_index import NameIndex
from headerlint.frontend.diagnostics import Kind
from headerlint.model.facts import Diagnostic, Outcome, Probe, is_outside
from headerlint.model.names import Mention, NameKind
from headerlint.model.report import Related
from headerlint.model.setup import Language

RULE = "macro-clash"
_BATCH = 100
"""Headers of one library share most of what they include, so many cost little more than one."""

_Outcomes = tuple[Outcome, Outcome | None]
"""Of a batch under the macros, and without them if its headers have errors of their own."""


class MacroClash(RepeatableFault):
    """A header that breaks under a system header's macro."""


@dataclass(frozen=True)
class _ClashBatch:
    macros: tuple[SystemMacro, ...]
    headers: Sequence[str]
    language: Language
    sound: bool
    """The headers compile without the macros."""


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> Iterator[MacroClash]:
    if not (tried := _macros_to_try(context)):
        context.skip(RULE)
        return
    found = _mentions(context, [macro for together in tried for macro in together])
    broken: defaultdict[str, list[tuple[Mention, Diagnostic]]] = defaultdict(list)
    batches = [batch for macros in tried for batch in _plan(context, macros, found)]
    for batch, outcomes in bisect(batches, partial(_compile, context), _split):
        if (lost := _lost(outcomes)) is None:
            for mention, error in _clashes(batch.macros, found, *outcomes):
                broken[mention.name].append((mention, error))
        elif len(batch.headers) == 1:
            context.note_lost(batch.headers[0], lost)
    for macros in tried:
        for macro in macros:
            yield from _faults(context.scope, macro, broken[macro.name])


def _macros_to_try(context: ConfigContext) -> list[Sequence[SystemMacro]]:
    """Those that a Windows config's users meet; elsewhere all of them, if the rule is selected."""
    is_asked = RULE in context.run.selected
    if "windows" not in context.facts.setup.backends:
        return list(system_macros()) if is_asked else []
    systems = ("windows", "any") if is_asked else ("windows",)
    return [macros for macros in system_macros() if macros[0].system in systems]


def _mentions(context: ConfigContext, macros: Sequence[SystemMacro]) -> list[Mention]:
    """Finds the macros' names in the selected headers and in the files that they include."""
    scope = context.scope
    paths = sorted({*scope.statuses, *scope.facts.graph.files} & context.run.target.files.keys())
    plain = [macro.name for macro in macros if not macro.takes_arguments]
    called = [macro.name for macro in macros if macro.takes_arguments]
    names = scope.names

    def search() -> list[Mention]:
        found = [m for path in paths for m in mentions(path, names.text(path), plain, called)]
        return [mention for macro in macros for mention in _exposed(macro, found, names)]

    return context.remember("mentions", (paths, macros), list[Mention], search)


def _exposed(macro: SystemMacro, found: Sequence[Mention], names: NameIndex) -> list[Mention]:
    """The mentions that the macro's own platform compiles while the macro is still defined."""
    own = [mention for mention in found if mention.name == macro.name]
    if not own or not macro.platform:
        return own
    state = PlatformMacro(macro.name, macro.platform, names)
    return [mention for mention in own if state.replaces_on(mention.path, mention.line)]


def _plan(
    context: ConfigContext, macros: Sequence[SystemMacro], found: Sequence[Mention]
) -> Iterator[_ClashBatch]:
    scope = context.scope
    names = {macro.name for macro in macros}
    paths = sorted({mention.path for mention in found if mention.name in names})
    groups = defaultdict(list)
    for header in sorted({header for path in paths if (header := scope.includer(path))}):
        outcome = scope.facts.outcomes[header]
        groups[outcome.language, bool(outcome.compiles)].append(header)
    for (language, sound), headers in groups.items():
        for start in range(0, len(headers), _BATCH):
            yield _ClashBatch(
                tuple(macros), tuple(headers[start : start + _BATCH]), language, sound
            )


def _compile(context: ConfigContext, batches: Sequence[_ClashBatch]) -> list[_Outcomes]:
    scope = context.scope
    probes = [_clash_probe(scope, b.headers, b.macros, b.language) for b in batches]
    probes += [_clash_probe(scope, b.headers, (), b.language) for b in batches if not b.sound]
    outcomes = context.compile(probes)
    plain = iter(outcomes[len(batches) :])
    return [(outcomes[n], None if b.sound else next(plain)) for n, b in enumerate(batches)]


def _lost(outcomes: _Outcomes) -> Outcome | None:
    return next((each for each in outcomes if each and each.compiles is None), None)


def _split(batch: _ClashBatch, outcomes: _Outcomes) -> list[_ClashBatch]:
    return [replace(batch, headers=h) for h in halves(batch.headers)] if _lost(outcomes) else []


def _clash_probe(
    scope: ConfigScope, headers: Sequence[str], macros: Sequence[SystemMacro], language: Language
) -> Probe:
    """Includes the headers with the macros in force.

    The system headers come first, as how those fare is not the library's affair. The macros are
    set again for each header, and one that includes another stands behind it, so that a header
    which undefines a macro shields only what it includes itself.
    """
    graph = scope.facts.graph
    closures = {header: graph.closure(header) for header in headers}
    system = dict.fromkeys(
        include.written
        for path in sorted(frozenset().union(*closures.values()))
        for include in graph.includes.get(path, ())
        if include.resolved and is_outside(include.resolved) and not include.after_code
    )
    lines = [f"#include <{written}>" for written in system]
    for header in sorted(headers, key=lambda header: (len(closures[header]), header)):
        for macro in macros:
            lines += [f"#undef {macro.name}", f"#define {macro.definition}"]
        lines.append(f"#include <{header}>")
    # A member whose name a macro has taken away is an error to GCC, and only a warning to Clang.
    arguments = ("-Werror=missing-declarations",)
    return Probe(source="\n".join([*lines, ""]), language=language, arguments=arguments)


def _clashes(
    macros: Sequence[SystemMacro],
    mentions: Iterable[Mention],
    under_macros: Outcome,
    plain: Outcome | None,
) -> Iterator[tuple[Mention, Diagnostic]]:
    """The mentions that an error can be laid to. Other errors only follow from those.

    `plain` is the same compile without the macros, for headers that have errors of their own.
    """
    by_name = {macro.name: macro for macro in macros}
    by_line = defaultdict(list)
    for mention in mentions:
        if mention.name in by_name:
            by_line[mention.path, mention.line].append(mention)
    known = {(e.position, e.message) for e in _errors(plain)} if plain else set()
    for error in _errors(under_macros):
        if (error.position, error.message) in known:
            continue
        notes = list(filter(Kind.EXPANDED_FROM.matches, error.notes))
        for place in (error.position, *(note.position for note in notes)):
            here = by_line.get((place.path, place.line), ())
            named = [m for m in here if m.name in map(Kind.EXPANDED_FROM_MACRO.subject, notes)]
            for mention in named or here:
                # `max(a, b)` may well work as a macro, where a plain name hardly ever does.
                certain = plain is None and not by_name[mention.name].takes_arguments
                if named or certain or Kind.NAME_REPLACED.matches(error):
                    yield mention, error


def _errors(outcome: Outcome) -> tuple[Diagnostic, ...]:
    return (*outcome.errors, *outcome.later_errors)


def _only_uses(
    scope: ConfigScope, name: str, path: str, broken: Mapping[str, Iterable[int]]
) -> bool:
    """Whether a file only uses what a broken header under it declares: one renaming mends both."""
    names, reaches = scope.names, scope.facts.graph.reaches
    inner = [other for other in broken if reaches(path, other) and not reaches(other, path)]
    if not inner or names.declared_as(path, name):
        return False
    kinds = {d.kind for other in inner for d in names.declared_as(other, name)}
    is_type = not kinds.isdisjoint((NameKind.TYPE, NameKind.FORWARD))
    is_qualified = all(f"::{name}" in names.code(path)[line - 1] for line in broken[path])
    return is_qualified or is_type


def _faults(
    scope: ConfigScope, macro: SystemMacro, broken: Iterable[tuple[Mention, Diagnostic]]
) -> Iterator[MacroClash]:
    by_file: defaultdict[str, dict[int, Diagnostic]] = defaultdict(dict)
    for mention, error in broken:
        by_file[mention.path].setdefault(mention.line, error)
    fix = macro.help or f'Rename it, or shield the code with `#pragma push_macro("{macro.name}")`.'
    for path, errors in sorted(by_file.items()):
        if not macro.takes_arguments and _only_uses(scope, macro.name, path, by_file):
            continue
        first, *others = sorted(errors)
        yield MacroClash(
            scope=scope,
            rule=RULE,
            path=path,
            line=first,
            subject=macro.name,
            message=f"breaks under the macro `{macro.name}` of {macro.origin}: "
            f"{errors[first].message}",
            help=fix,
            related=tuple(Related(path, line, "also here") for line in others),
        )
