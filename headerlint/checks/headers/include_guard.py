"""include-guard: a header that breaks when included twice, or shares its guard.

Headers that the preprocessor would enter again are included twice. Where two others have one
guard, the compiler is asked whether the first leaves it defined.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scope import FAMILY, ConfigScope
from headerlint.checks.fixes import Fault, Fix, faults_of
from headerlint.checks.headers.reentry import second_include_errors
from headerlint.checks.registry import checks, fixes
from headerlint.cxx import placement
from headerlint.cxx.conditions import macros_in
from headerlint.cxx.directives import is_error_directive, opening_guard
from headerlint.cxx.lexer import content
from headerlint.model.facts import MAIN_FILE, Diagnostic, Probe, is_outside
from headerlint.model.names import Guard
from headerlint.model.report import Finding, Related, Severity
from headerlint.model.setup import Language

RULE = "include-guard"
_PART = re.compile(r"[-_.](?:inl|impl|inc)\.\w+$")


@checks(ConfigContext, RULE)
def check(context: ConfigContext) -> Iterator[Finding]:
    known = {path for rule, path in context.run.known_faults if rule == RULE}
    yield from _judge_reentry(context.scope, second_include_errors(context, known))
    shared = [_in_order(context.scope, guards) for guards in _shared(context)]
    answers = context.ask([_is_left_defined(context, guards) for guards in shared])
    for guards, answer in zip(shared, answers, strict=True):
        errors = (*answer.errors, *answer.later_errors)
        if any(e.position.path == MAIN_FILE and e.message == "taken" for e in errors):
            yield from _judge_shared(context.scope, guards)


def _shared(context: ConfigContext) -> Iterator[dict[str, Guard]]:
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
            yield dict(distinct.values())


def _in_order(scope: ConfigScope, guards: Mapping[str, Guard]) -> dict[str, Guard]:
    """The first keeps its guard. The fix goes into headers that were asked for, and are public."""
    paths = sorted(guards, key=lambda p: (p in scope.statuses, scope.library.is_exposed(p), p))
    return {path: guards[path] for path in paths}


def _is_left_defined(context: ConfigContext, guards: Mapping[str, Guard]) -> tuple[str, Probe]:
    first, guard = next(iter(guards.items()))
    outcome = context.facts.outcomes.get(first)
    source = f"#include <{first}>\n#ifdef {guard.macro}\n#error taken\n#endif\n"
    return first, Probe(source=source, language=outcome.language if outcome else Language.CXX)


def _is_slip(guard: Guard) -> bool:
    """Whether the `#define` was meant to repeat the `#ifndef`."""
    return 0.5 < SequenceMatcher(None, guard.macro, guard.defined or "").ratio() < 1


def _judge_reentry(
    scope: ConfigScope, errors: Mapping[str, Sequence[Diagnostic]]
) -> Iterator[Finding]:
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
            yield scope.finding(
                RULE,
                header,
                guard.line,
                subject=guard.macro,
                message=f"the guard tests `{guard.macro}` but defines `{guard.defined}`",
                help=f"Define `{guard.macro}` on line {guard.define_line}.",
                related=related,
            )
            continue
        partial = guard.macro if guard and guard.macro == guard.defined else ""
        inside = place.path == header
        yield scope.finding(
            RULE,
            header,
            place.line if inside else 1,
            column=place.column if inside else 0,
            subject=partial,
            message=f"fails when included twice: {error.message}",
            help=f"Make `{partial}` guard the whole file, or add `#pragma once` at the top."
            if partial
            else "Add `#pragma once` at the top.",
            related=() if inside else related,
            **_as_a_part(scope, header),
        )


def _is_one_of_a_pair(scope: ConfigScope, error: Diagnostic) -> bool:
    """Whether it refuses a second include until another header has undefined a macro."""
    names, place = scope.names, error.position
    if not is_error_directive(names.source_line(place.path, place.line)):
        return False
    conditions = names.surroundings(place.path, place.line).conditions
    return any(
        re.search(rf"#\s*undef\s+{re.escape(macro)}\b", names.text(other))
        for condition in conditions
        for macro in macros_in(condition)
        for other in names.mentioning(macro)
        if other != place.path
    )


def _as_a_part(scope: ConfigScope, header: str) -> dict[str, object]:
    """A file that compiles alone may still be a piece of the one header that includes it."""
    includers = scope.direct_includers(header)
    if len(includers) != 1:
        return {}
    lines = scope.facts.graph.includes[includers[0]]
    if not _PART.search(header) and not any(i.after_code for i in lines if i.resolved == header):
        return {}
    remark = f"Lowered: it seems to be a part of `{includers[0]}`, which alone includes it."
    return {"severity": Severity.NOTE, "remarks": (remark,)}


def _judge_shared(scope: ConfigScope, guards: Mapping[str, Guard]) -> Iterator[Finding]:
    """`guards` are those of files that differ, and have one macro."""
    paths = list(guards)
    first, *others = paths
    others = [path for path in others if path in scope.statuses]
    many = len(others) >= FAMILY
    for path in others[:1] if many else others:
        guard = guards[path]
        rivals = [rival for rival in paths if rival != path]
        doubts = {}
        if chooser := _chooser(scope, paths):
            remark = f"Lowered: `{chooser}` includes just one of them, so they may be alternatives."
            doubts = {"severity": Severity.NOTE, "remarks": (remark,)}
        yield scope.finding(
            RULE,
            path,
            guard.line,
            subject=guard.macro,
            message=f"`{guard.macro}` also guards `{first}`, so the one included second is skipped",
            help="Name the guard after the header's whole path, or use `#pragma once`.",
            related=tuple(Related(r, guards[r].line, "the same guard") for r in rivals),
            grouped=many,
            affected=tuple(sorted(others)) if many else (),
            **doubts,
        )


def _chooser(scope: ConfigScope, paths: Sequence[str]) -> str | None:
    """A file that includes all of the paths, each under other conditions."""
    lines = [scope.names.includers(path) for path in paths]
    for includer in sorted(set.intersection(*({line.path for line in each} for each in lines))):
        conditions = {
            next(line.conditions for line in each if line.path == includer) for each in lines
        }
        if len(conditions) == len(paths) and all(conditions):
            return includer
    return None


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
