"""include-guard: a header that breaks when included twice, or shares its guard."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher

from headerlint.analysis.scope import FAMILY, Scope
from headerlint.model.facts import Diagnostic, Outcome, Position, Probe, is_outside
from headerlint.model.hygiene_text import Guard, Unrepeatable
from headerlint.model.report import Finding, Related, Severity
from headerlint.model.setup import Language

RULE = "include-guard"
_PART = re.compile(r"[-_.](?:inl|impl|inc)\.\w+$")


def reentrant(scope: Scope) -> list[str]:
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


def twice(headers: Sequence[str], language: Language) -> Probe:
    return Probe(source="".join(f"#include <{h}>\n" * 2 for h in headers), language=language)


def redefinition(header: str, definition: Unrepeatable) -> Diagnostic:
    """What any compiler says of it in a second include."""
    position = Position(header, definition.line, definition.column)
    return Diagnostic(position, f"redefinition of '{definition.name}'")


def second_errors(once: Outcome, again: Outcome) -> list[Diagnostic]:
    """The errors that only the second include brings."""
    known = {error.position for error in once.errors}
    errors = [error for error in again.errors if error.position not in known]
    # After a first failure, only a clash of a line with itself is sure to be no consequence of it.
    return errors if once.compiles else [error for error in errors if clashes_with_itself(error)]


def clashes_with_itself(error: Diagnostic) -> bool:
    return "redefinition" in error.message and any(
        note.position == error.position and "previous" in note.message for note in error.notes
    )


def is_slip(guard: Guard) -> bool:
    """Whether the `#define` was meant to repeat the `#ifndef`."""
    return 0.5 < SequenceMatcher(None, guard.macro, guard.defined or "").ratio() < 1


def judge_reentry(
    scope: Scope, errors: Mapping[str, Sequence[Diagnostic]], guards: Mapping[str, Guard | None]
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
        if guard and is_slip(guard):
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


def _as_a_part(scope: Scope, header: str) -> dict[str, object]:
    """A file that compiles alone may still be a piece of the one header that includes it."""
    includers = scope.direct_includers(header)
    if len(includers) != 1:
        return {}
    lines = scope.facts.graph.includes[includers[0]]
    if not _PART.search(header) and not any(i.after_code for i in lines if i.resolved == header):
        return {}
    remark = f"Lowered: it seems to be a part of `{includers[0]}`, which alone includes it."
    return {"severity": Severity.NOTE, "remarks": (remark,)}


def judge_shared(scope: Scope, guards: Mapping[str, Guard]) -> Iterator[Finding]:
    """`guards` are those of files that differ, and have one macro."""
    # The fix goes into a header that the library can change, and that was asked for.
    paths = sorted(guards, key=lambda p: (p in scope.statuses, scope.context.is_public(p), p))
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


def _chooser(scope: Scope, paths: Sequence[str]) -> str | None:
    """A file that includes all of the paths, each under other conditions."""
    lines = [scope.context.names.includers(path) for path in paths]
    for includer in sorted(set.intersection(*({line.path for line in each} for each in lines))):
        conditions = {
            next(line.conditions for line in each if line.path == includer) for each in lines
        }
        if len(conditions) == len(paths) and all(conditions):
            return includer
    return None
