"""include-guard: a header that breaks when included twice, or shares its guard.

Headers that the preprocessor would enter again are included twice, and the guards of the others
are compared.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from headerlint.analysis import placement
from headerlint.analysis.fixes import Fault, Fix, faults_of
from headerlint.analysis.scope import FAMILY, ConfigScope
from headerlint.context.config import ConfigContext
from headerlint.cxx.directives import opening_guard
from headerlint.cxx.lexer import content
from headerlint.cxx.triage import (
    is_guarded,
    only_declares,
    unrepeatable,
    unrepeatable_call,
)
from headerlint.model.facts import Diagnostic, Outcome, Position, Probe, is_outside
from headerlint.model.report import Finding, Related, Severity
from headerlint.model.setup import Language
from headerlint.model.source_facts import Guard, Unrepeatable

RULE = "include-guard"
_PART = re.compile(r"[-_.](?:inl|impl|inc)\.\w+$")


def check(context: ConfigContext) -> Iterator[Finding]:
    yield from _reentry(context)
    for guards in _shared(context):
        yield from _judge_shared(context.scope, guards)


def _reentry(context: ConfigContext) -> Iterator[Finding]:
    scope, text = context.scope, context.names.text
    once = scope.facts.outcomes
    headers = _reentrant(scope)
    if not headers:
        return iter(())

    def triage() -> dict[str, Unrepeatable | None]:
        return {
            header: unrepeatable(text(header)) or _written_by_macro(context, header)
            for header in headers
            if not only_declares(text(header)) or _includes_unguarded(context, header)
        }

    suspects = context.remember("reentry", headers, dict[str, Unrepeatable | None], triage)
    errors = {h: [_redefinition(h, found)] for h, found in suspects.items() if found}
    errors |= _together(context, [h for h in suspects if h not in errors and once[h].compiles])
    unclear = [header for header in suspects if header not in errors]
    again = context.ask([(header, _twice([header], once[header].language)) for header in unclear])
    errors |= {
        h: _second_errors(once[h], outcome) for h, outcome in zip(unclear, again, strict=True)
    }
    return _judge_reentry(scope, errors, {header: opening_guard(text(header)) for header in errors})


def _written_by_macro(context: ConfigContext, header: str) -> Unrepeatable | None:
    facts, text = context.facts, context.names.text
    if not facts.outcomes[header].compiles:
        return None
    return unrepeatable_call(text(header), list(map(text, facts.graph.closure(header))))


def _together(context: ConfigContext, headers: Sequence[str]) -> dict[str, list[Diagnostic]]:
    """Settles what one compile of them all can, as they share most of what they include."""
    once = context.facts.outcomes
    headers = [header for header in headers if once[header].language is Language.CXX]
    if len(headers) < 2:
        return {}
    (outcome,) = context.compile([_twice(headers, Language.CXX)])
    if outcome.compiles:
        return {header: [] for header in headers}
    errors = defaultdict(list)
    for error in filter(_clashes_with_itself, outcome.errors):
        errors[error.position.path].append(error)
    return {header: errors[header] for header in headers if header in errors}


def _includes_unguarded(context: ConfigContext, header: str) -> bool:
    names = context.names
    seen, pending = {header}, [header]
    while pending:
        for include in names.includes(pending.pop()):
            path = include.resolved
            if path and path not in seen and not is_guarded(names.text(path)):
                if not only_declares(names.text(path)):
                    return True
                seen.add(path)
                pending.append(path)
    return False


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


def _reentrant(scope: ConfigScope) -> list[str]:
    """The headers whose code a second include reads. A fragment may be meant to be read twice."""
    facts = scope.facts
    return [
        header
        for header in scope.usable
        if header in facts.preprocessed
        and facts.preprocessed[header].reenters
        # A compiler stops at a missing file, long before the second include.
        and not facts.outcomes[header].missing
    ]


def _twice(headers: Sequence[str], language: Language) -> Probe:
    return Probe(source="".join(f"#include <{h}>\n" * 2 for h in headers), language=language)


def _redefinition(header: str, definition: Unrepeatable) -> Diagnostic:
    """What any compiler says of it in a second include."""
    position = Position(header, definition.line, definition.column)
    return Diagnostic(position, f"redefinition of '{definition.name}'")


def _second_errors(once: Outcome, again: Outcome) -> list[Diagnostic]:
    """The errors that only the second include brings."""
    known = {error.position for error in once.errors}
    errors = [error for error in again.errors if error.position not in known]
    # After a first failure, only a clash of a line with itself is sure to be no consequence of it.
    return errors if once.compiles else [error for error in errors if _clashes_with_itself(error)]


def _clashes_with_itself(error: Diagnostic) -> bool:
    return "redefinition" in error.message and any(
        note.position == error.position and "previous" in note.message for note in error.notes
    )


def _is_slip(guard: Guard) -> bool:
    """Whether the `#define` was meant to repeat the `#ifndef`."""
    return 0.5 < SequenceMatcher(None, guard.macro, guard.defined or "").ratio() < 1


def _judge_reentry(
    scope: ConfigScope,
    errors: Mapping[str, Sequence[Diagnostic]],
    guards: Mapping[str, Guard | None],
) -> Iterator[Finding]:
    for header, all_errors in errors.items():
        # An unguarded header that it includes has a finding of its own.
        own = [
            e for e in all_errors if e.position.path == header or not errors.get(e.position.path)
        ]
        if not own:
            continue
        error, guard = own[0], guards[header]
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
    # The fix goes into a header that the library can change, and that was asked for.
    paths = sorted(guards, key=lambda p: (p in scope.statuses, scope.library.is_public(p), p))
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
