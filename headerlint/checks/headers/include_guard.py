"""include-guard: a header that breaks when included twice, or shares its guard.

Headers that the preprocessor would enter again are included twice. The engine has the answer for
those that it compiled on layers. The rest share most of what they include, so many are compiled
together. A batch settles a header only if the answer is plainly about that header.

Where two other headers have one guard, the compiler is asked whether the first leaves it defined.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Self

from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import ConfigScope, HeaderFault
from headerlint.checks.evidence import Group
from headerlint.checks.fixes import Fault, Fix, faults_of
from headerlint.checks.headers.macro_leak import left_defined, macros_probe
from headerlint.checks.registry import checks, fixes
from headerlint.context.bisection import bisect, halves
from headerlint.cxx import placement
from headerlint.cxx.conditions import macros_in
from headerlint.cxx.directives import is_error_directive, opening_guard
from headerlint.cxx.lexer import content
from headerlint.cxx.macro_state import Action, macro_changes
from headerlint.frontend.diagnostics import redefines_itself
from headerlint.model.facts import Diagnostic, Outcome, Probe, is_outside
from headerlint.model.files import read_text
from headerlint.model.names import Guard
from headerlint.model.report import Description, Finding, Related, Role, Severity
from headerlint.model.setup import Language

RULE = "include-guard"
_FEWEST_OF_TWINS = 3

_TESTED = re.compile(r"(?:ifndef|defined)\W+(\w+)")
_Errors = dict[str, list[Diagnostic]]


class UnguardedHeader(HeaderFault):
    """A header that fails when it is included twice, for want of a guard around all of it."""


@dataclass(frozen=True, kw_only=True)
class SharedGuard(HeaderFault):
    holders: tuple[str, ...]
    """The files that differ and have this guard."""
    folders: tuple[str, ...]
    """Those of the holders, if they are several and share further guards; else empty."""

    @property
    def are_variants(self) -> bool:
        """Whether all the holders declare the same names, and some besides the guard."""
        declared = map(self.scope.names.declared_in, self.holders)
        first, *rest = ({d.qualified for d in each} - {self.subject} for each in declared)
        return bool(first) and all(names == first for names in rest)

    def describe(self, group: Group[Self]) -> Description:
        description = super().describe(group)
        if len(guards := tuple(sorted({each.subject for each in group.evidence}))) > 1:
            description = replace(description, members=guards)
        paths = tuple(sorted(each.path for each in group.evidence))
        return replace(description, grouped=True, affected=paths) if paths[1:] else description


class DependencysGuard(HeaderFault):
    """A guard that a header of a supplied dependency has too."""


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> Iterator[HeaderFault]:
    yield from _reentry_faults(context.scope, _second_include_errors(context))
    shared = {macro: _in_order(context.scope, guards) for macro, guards in _shared(context)}
    answers = context.ask([_guard_probe(context, guards) for guards in shared.values()])
    alike = Counter(map(_folders, shared.values()))
    for (macro, guards), answer in zip(shared.items(), answers, strict=True):
        if left_defined([macro], answer):
            folders = _folders(guards)
            are_twins = len(folders) > 1 and alike[folders] >= _FEWEST_OF_TWINS
            yield from _shared_faults(context.scope, guards, folders if are_twins else ())
    yield from _dependencies_guards(context)


def _second_include_errors(context: ConfigContext) -> _Errors:
    """For each header that fails when it is included twice, the errors that this brings."""
    once, twice = context.facts.outcomes, context.facts.twice
    known = {path for rule, path in context.run.known_faults if rule == RULE}
    asked = [header for header in _unguarded(context) if header not in known]
    found = {h: _second_errors(once[h], twice[h]) for h in asked if h in twice}

    def probe(batch: Sequence[str]) -> Probe:
        source = "".join(f"#include <{header}>\n" * 2 for header in batch)
        return Probe(source=source, language=once[batch[0]].language)

    for batch, outcome in bisect(
        _first_batches(context, [header for header in asked if header not in twice]),
        lambda batches: context.compile(list(map(probe, batches))),
        lambda batch, outcome: filter(None, _unsettled(context, batch, outcome)),
    ):
        if len(batch) == 1:
            context.note_lost(batch[0], outcome)
            found[batch[0]] = _second_errors(once[batch[0]], outcome)
        else:
            found |= _self_clashes(batch, outcome)
    return {header: errors for header, errors in sorted(found.items()) if errors}


def _unguarded(context: ConfigContext) -> Iterator[str]:
    """Yields the headers that a second include enters again, except for fragments."""
    facts = context.facts
    # A fragment counts as failed, and so as usable, while its parent fails.
    fragments = {row.path for row in context.verdicts.roles if row.role is Role.PART}
    for header in context.scope.usable:
        preprocessed = None if header in fragments else facts.preprocessed.get(header)
        # A compiler stops at a missing file, long before the second include.
        if preprocessed and preprocessed.reenters and not facts.outcomes[header].missing:
            yield header


def _first_batches(context: ConfigContext, unguarded: Sequence[str]) -> Iterator[Sequence[str]]:
    alike = defaultdict(list)
    for header in unguarded:
        outcome = context.facts.outcomes[header]
        alike[outcome.language, outcome.compiles].append(header)
    for headers in alike.values():
        apart = _swayed(context, headers) if len(headers) > 1 else set()
        yield from ([header] for header in sorted(apart))
        if together := [header for header in headers if header not in apart]:
            yield together


def _swayed(context: ConfigContext, headers: Sequence[str]) -> set[str]:
    """The headers with an `#if` that could go another way after the others' includes."""
    graph, names = context.facts.graph, context.names
    tested = {
        (header, macro)
        for header in headers
        for conditions in names.words(header)
        for condition in conditions
        for macro in macros_in(condition)
    }
    macros = {macro for _, macro in tested}
    changers = defaultdict(list)
    for path in {path for header in headers for path in (header, *graph.closure(header))}:
        if any(macro in names.text(path) for macro in macros):
            for change in macro_changes(names.text(path)):
                changers[change.macro].append(path)
    return {
        header
        for header, macro in tested
        if any(path != header and not graph.reaches(header, path) for path in changers[macro])
    }


def _self_clashes(batch: Sequence[str], outcome: Outcome) -> _Errors:
    clashes = defaultdict(list)
    for error in filter(redefines_itself, outcome.errors):
        if error.position.path in batch:
            clashes[error.position.path].append(error)
    return clashes


def _unsettled(
    context: ConfigContext, batch: Sequence[str], outcome: Outcome
) -> list[Sequence[str]]:
    """The batches in which to try again the headers about which `outcome` says nothing certain."""
    if len(batch) == 1:
        return []
    clashes = _self_clashes(batch, outcome)
    rest = [header for header in batch if header not in clashes]
    if outcome.compiles is None or outcome.missing:
        return halves(rest) or [rest]
    if not context.facts.outcomes[batch[0]].compiles:
        # Only a line that clashes with itself counts against a header that fails anyway.
        return []
    unexplained = {error.position.path for error in outcome.errors} - clashes.keys()
    if not unexplained:
        return []
    reaches = context.facts.graph.reaches
    suspects = [h for h in rest if h in unexplained] or [
        h for h in rest if any(reaches(h, path) for path in unexplained)
    ]
    if not suspects or len(suspects) == len(rest):
        return halves(rest) or [rest]
    return [*([header] for header in suspects), [h for h in rest if h not in suspects]]


def _second_errors(once: Outcome, again: Outcome) -> list[Diagnostic]:
    known = {error.position for error in once.errors}
    errors = [error for error in again.errors if error.position not in known]
    # After a first failure, only a clash of a line with itself is sure to be no consequence of it.
    return errors if once.compiles else list(filter(redefines_itself, errors))


def _shared(context: ConfigContext) -> Iterator[tuple[str, dict[str, Guard]]]:
    """Yields each macro that guards files which differ, with its place in each."""
    scope, names = context.scope, context.names
    holders = defaultdict(list)
    for header, preprocessed in scope.facts.preprocessed.items():
        if preprocessed.guard and header in scope.statuses:
            holders[preprocessed.guard].append(header)
    if context.run.partial and holders:
        macros = sorted(holders)
        everywhere = context.remember(
            "guards",
            macros,
            dict[str, list[str]],
            lambda: {macro: list(names.mentioning(macro)) for macro in macros},
        )
        holders.update(everywhere)
    for macro, paths in sorted(holders.items()):
        if len(paths) < 2:
            continue
        # Copies of one file lose nothing when one of them is skipped.
        distinct: dict[tuple[str, ...], tuple[str, Guard]] = {}
        for path in sorted(paths, key=lambda path: (path not in scope.statuses, path)):
            guard = opening_guard(names.text(path))
            if guard and guard.macro == guard.defined == macro:
                distinct.setdefault(tuple(content(names.text(path))), (path, guard))
        if len(distinct) > 1:
            yield macro, dict(distinct.values())


def _in_order(scope: ConfigScope, guards: Mapping[str, Guard]) -> dict[str, Guard]:
    """Puts first the file that keeps its guard, so that fixes go to selected, public headers."""
    paths = sorted(guards, key=lambda p: (p in scope.statuses, scope.library.is_exposed(p), p))
    return {path: guards[path] for path in paths}


def _guard_probe(context: ConfigContext, guards: Mapping[str, Guard]) -> tuple[str, Probe]:
    first, guard = next(iter(guards.items()))
    outcome = context.facts.outcomes.get(first)
    return first, macros_probe(first, [guard.macro], outcome.language if outcome else Language.CXX)


def _is_slip(guard: Guard) -> bool:
    """Whether the `#define` was meant to repeat the `#ifndef`."""
    return 0.5 < SequenceMatcher(None, guard.macro, guard.defined or "").ratio() < 1


def _reentry_faults(scope: ConfigScope, errors: _Errors) -> Iterator[HeaderFault]:
    for header, all_errors in errors.items():
        # An unguarded header that it includes has a finding of its own.
        own = [
            e for e in all_errors if e.position.path == header or not errors.get(e.position.path)
        ]
        if not own or _is_one_of_a_pair(scope, own[0]):
            continue
        error, guard = own[0], opening_guard(scope.names.text(header))
        place = error.position
        related = (
            () if is_outside(place.path) else (Related(place.path, place.line, error.message),)
        )
        if guard and _is_slip(guard):
            yield HeaderFault(
                scope=scope,
                rule=RULE,
                path=header,
                line=guard.line,
                subject=guard.macro,
                message=f"the guard tests `{guard.macro}` but defines `{guard.defined}`",
                help=f"Define `{guard.macro}` on line {guard.define_line}.",
                related=related,
            )
            continue
        partial = guard.macro if guard and guard.macro == guard.defined else ""
        inside = place.path == header
        yield UnguardedHeader(
            scope=scope,
            rule=RULE,
            path=header,
            line=place.line if inside else 1,
            column=place.column if inside else 0,
            subject=partial,
            message=f"fails when included twice: {error.message}",
            help=f"Make `{partial}` guard the whole file, or add `#pragma once` at the top."
            if partial
            else "Add `#pragma once` at the top.",
            related=() if inside else related,
        )


def _is_one_of_a_pair(scope: ConfigScope, error: Diagnostic) -> bool:
    """Whether it refuses a second include until another header has undefined a macro."""
    names, place = scope.names, error.position
    if not is_error_directive(names.source_line(place.path, place.line)):
        return False
    conditions = names.surroundings(place.path, place.line).conditions
    return any(
        change.action is Action.UNDEFINE
        for condition in conditions
        for macro in macros_in(condition)
        for other in names.mentioning(macro)
        if other != place.path
        for change in macro_changes(names.text(other), macro)
    )


def _folders(paths: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({path.rpartition("/")[0] for path in paths}))


def _shared_faults(
    scope: ConfigScope, guards: Mapping[str, Guard], folders: tuple[str, ...]
) -> Iterator[SharedGuard]:
    """Yields a fault for each selected header whose guard is also that of the first."""
    first, *others = guards
    for path in (path for path in others if path in scope.statuses):
        guard = guards[path]
        rivals = (rival for rival in guards if rival != path)
        yield SharedGuard(
            scope=scope,
            rule=RULE,
            path=path,
            line=guard.line,
            subject=guard.macro,
            message=f"`{guard.macro}` also guards `{first}`, so the one included second is skipped",
            help="Name the guard after the header's whole path, or use `#pragma once`.",
            related=tuple(Related(r, guards[r].line, "the same guard") for r in rivals),
            holders=tuple(guards),
            folders=folders,
        )


def _dependencies_guards(context: ConfigContext) -> Iterator[DependencysGuard]:
    scope, names, target = context.scope, context.names, context.run.target
    recorded = scope.facts.preprocessed
    ours = {recorded[h].guard: h for h in scope.usable if h in recorded and recorded[h].guard}
    for supplier in target.supplied if ours else ():
        # A file of the same path is of another release of the target.
        for path in (path for path in supplier.headers if path not in target.files):
            text = read_text(supplier.files[path])
            guard = (
                opening_guard(text) if not ours.keys().isdisjoint(_TESTED.findall(text)) else None
            )
            header = ours.get(guard.macro) if guard and guard.macro == guard.defined else None
            own = opening_guard(names.text(header)) if header else None
            if header and own and content(text) != content(names.text(header)):
                del ours[own.macro]
                yield DependencysGuard(
                    scope=scope,
                    rule=RULE,
                    path=header,
                    line=own.line,
                    subject=own.macro,
                    message=f"`{own.macro}` also guards `{path}` of {supplier.name}, so the one "
                    "included second is skipped",
                    help="Name the guard after the header's whole path, or use `#pragma once`.",
                )


@fixes(RULE)
def fix(context: ConfigContext, findings: Sequence[Finding]) -> Iterator[Fix]:
    for finding in findings:
        # A note says that the guard may be meant to be as it is.
        if finding.severity is not Severity.NOTE:
            yield from filter(None, (_guard_fix(context, fault) for fault in faults_of(finding)))


def _guard_fix(context: ConfigContext, fault: Fault) -> Fix | None:
    path, facts = fault.path, context.facts
    if path not in facts.preprocessed:
        return None
    text = context.names.text(path)
    data = context.run.target.files[path].read_bytes()
    guard = opening_guard(text)
    if guard and guard.defined and _is_slip(guard):
        edit = placement.rename(data, guard.define_line, guard.defined, guard.macro)
        return Fix(fault, (edit,), path, f"define the guard {guard.macro}") if edit else None
    if guard is None or facts.preprocessed[path].reenters:
        return Fix(fault, (placement.add_pragma_once(text),), path, "add #pragma once")
    name = re.sub(r"[\W_]+", "_", path, flags=re.ASCII).strip("_0123456789").upper()
    while context.names.mentioning(name):
        name += "_"
    # The comment behind `#endif` repeats the guard.
    renames = (placement.rename(data, n, guard.macro, name) for n in _lines_with(data, guard.macro))
    return Fix(fault, tuple(filter(None, renames)), path, f"rename the guard to {name}")


def _lines_with(data: bytes, macro: str) -> list[int]:
    name = macro.encode(errors="surrogateescape")
    return [number for number, line in enumerate(data.splitlines(), 1) if name in line]
