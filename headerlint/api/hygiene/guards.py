"""Includes twice the headers that can be entered again, and compares the others' guards."""

from collections import defaultdict
from collections.abc import Iterator

from headerlint.api.hygiene.inquiry import Inquiry
from headerlint.checks.hygiene.guards import (
    judge_reentry,
    judge_shared,
    reentrant,
    second_errors,
    twice,
)
from headerlint.frontend.hygiene_text import content, opening_guard
from headerlint.model.hygiene_text import Guard
from headerlint.model.report import Finding


def find(inquiry: Inquiry) -> Iterator[Finding]:
    yield from _reentry(inquiry)
    for guards in _shared(inquiry):
        yield from judge_shared(inquiry.scope, guards)


def _reentry(inquiry: Inquiry) -> Iterator[Finding]:
    scope = inquiry.scope
    once = scope.facts.outcomes
    headers = reentrant(scope)
    again = inquiry.ask([(header, twice(header, once[header])) for header in headers])
    errors = {h: second_errors(once[h], outcome) for h, outcome in zip(headers, again, strict=True)}
    guards = {header: opening_guard(scope.context.names.text(header)) for header in headers}
    return judge_reentry(scope, errors, guards)


def _shared(inquiry: Inquiry) -> Iterator[dict[str, Guard]]:
    scope, names = inquiry.scope, inquiry.scope.context.names
    holders = defaultdict(list)
    for header, preprocessed in scope.facts.preprocessed.items():
        if preprocessed.guard and header in scope.statuses:
            holders[preprocessed.guard].append(header)
    if inquiry.run.partial and holders:
        macros = sorted(holders)
        everywhere = inquiry.scan(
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
