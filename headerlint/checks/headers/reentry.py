"""Asks the compiler what a second include of each unguarded header does.

The engine has the answer for those that it compiled on layers. The rest share most of what they
include, so many are compiled together. A batch settles a header only if the answer is plainly about
that header; the others are tried in smaller ones.
"""

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence

from headerlint.checks.compile.context import ConfigContext
from headerlint.cxx.conditions import macros_in
from headerlint.model.facts import Diagnostic, Outcome, Probe
from headerlint.model.report import Role

Errors = dict[str, list[Diagnostic]]

_CHANGED_MACRO = re.compile(r"#\s*(?:define|undef)\s+(\w+)")


def second_include_errors(context: ConfigContext, known: Container[str]) -> Errors:
    """For each header that fails when it is included twice, the errors that this brings.

    The `known` headers are not tried.
    """
    once, twice = context.facts.outcomes, context.facts.twice
    asked = [header for header in _unguarded(context) if header not in known]
    found: Errors = {h: _second_errors(once[h], twice[h]) for h in asked if h in twice}
    batches = list(_first_batches(context, [header for header in asked if header not in twice]))
    while batches:
        probes = [
            Probe(
                source="".join(f"#include <{header}>\n" * 2 for header in batch),
                language=once[batch[0]].language,
            )
            for batch in batches
        ]
        unsettled: list[list[str]] = []
        for batch, outcome in zip(batches, context.compile(probes), strict=True):
            if len(batch) == 1:
                context.note_lost(batch[0], outcome)
                found[batch[0]] = _second_errors(once[batch[0]], outcome)
            else:
                clashes = _self_clashes(batch, outcome)
                found |= clashes
                unsettled += filter(None, _unsettled(context, batch, outcome, clashes))
        batches = unsettled
    return {header: errors for header, errors in sorted(found.items()) if errors}


def _unguarded(context: ConfigContext) -> Iterator[str]:
    """A fragment is left out, as it may be meant to be read twice."""
    facts = context.facts
    # A fragment counts as failed, and so as usable, while its parent fails.
    fragments = {row.path for row in context.verdicts.roles if row.role is Role.PART}
    for header in context.scope.usable:
        preprocessed = None if header in fragments else facts.preprocessed.get(header)
        # A compiler stops at a missing file, long before the second include.
        if preprocessed and preprocessed.reenters and not facts.outcomes[header].missing:
            yield header


def _first_batches(context: ConfigContext, unguarded: Sequence[str]) -> Iterator[list[str]]:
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
    changers = defaultdict(list)
    for path in {path for header in headers for path in (header, *graph.closure(header))}:
        for macro in _CHANGED_MACRO.findall(names.text(path)):
            changers[macro].append(path)
    return {
        header
        for header in headers
        for conditions in names.words(header)
        for condition in conditions
        for macro in macros_in(condition)
        for path in changers.get(macro, ())
        if path != header and not graph.reaches(header, path)
    }


def _self_clashes(batch: Sequence[str], outcome: Outcome) -> Errors:
    clashes = defaultdict(list)
    for error in filter(_clashes_with_itself, outcome.errors):
        if error.position.path in batch:
            clashes[error.position.path].append(error)
    return clashes


def _unsettled(
    context: ConfigContext, batch: list[str], outcome: Outcome, clashes: Errors
) -> list[list[str]]:
    """The batches in which to try again the headers about which `outcome` says nothing certain."""
    rest = [header for header in batch if header not in clashes]
    halves = [rest[: len(rest) // 2], rest[len(rest) // 2 :]]
    if outcome.compiles is None or outcome.missing:
        return halves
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
        return halves
    return [*([header] for header in suspects), [h for h in rest if h not in suspects]]


def _second_errors(once: Outcome, again: Outcome) -> list[Diagnostic]:
    known = {error.position for error in once.errors}
    errors = [error for error in again.errors if error.position not in known]
    # After a first failure, only a clash of a line with itself is sure to be no consequence of it.
    return errors if once.compiles else list(filter(_clashes_with_itself, errors))


def _clashes_with_itself(error: Diagnostic) -> bool:
    return "redefinition" in error.message and any(
        note.position == error.position and "previous" in note.message for note in error.notes
    )
