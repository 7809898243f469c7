"""Includes twice the headers that can be entered again, and compares the others' guards."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from headerlint.checks.include_guard import (
    clashes_with_itself,
    judge_reentry,
    judge_shared,
    redefinition,
    reentrant,
    second_errors,
    twice,
)
from headerlint.context.config import Inquiry
from headerlint.cxx.hygiene_text import content, opening_guard
from headerlint.cxx.hygiene_triage import (
    is_guarded,
    only_declares,
    unrepeatable,
    unrepeatable_call,
)
from headerlint.model.facts import Diagnostic
from headerlint.model.hygiene_text import Guard, Unrepeatable
from headerlint.model.report import Finding
from headerlint.model.setup import Language


def find(inquiry: Inquiry) -> Iterator[Finding]:
    yield from _reentry(inquiry)
    for guards in _shared(inquiry):
        yield from judge_shared(inquiry.scope, guards)


def _reentry(inquiry: Inquiry) -> Iterator[Finding]:
    scope, text = inquiry.scope, inquiry.scope.context.names.text
    once = scope.facts.outcomes
    headers = reentrant(scope)
    if not headers:
        return iter(())

    def triage() -> dict[str, Unrepeatable | None]:
        return {
            header: unrepeatable(text(header)) or _written_by_macro(inquiry, header)
            for header in headers
            if not only_declares(text(header)) or _includes_unguarded(inquiry, header)
        }

    suspects = inquiry.scan("reentry", headers, dict[str, Unrepeatable | None], triage)
    errors = {h: [redefinition(h, found)] for h, found in suspects.items() if found}
    errors |= _together(inquiry, [h for h in suspects if h not in errors and once[h].compiles])
    unclear = [header for header in suspects if header not in errors]
    again = inquiry.ask([(header, twice([header], once[header].language)) for header in unclear])
    errors |= {
        h: second_errors(once[h], outcome) for h, outcome in zip(unclear, again, strict=True)
    }
    return judge_reentry(scope, errors, {header: opening_guard(text(header)) for header in errors})


def _written_by_macro(inquiry: Inquiry, header: str) -> Unrepeatable | None:
    facts, text = inquiry.scope.facts, inquiry.scope.context.names.text
    if not facts.outcomes[header].compiles:
        return None
    return unrepeatable_call(text(header), list(map(text, facts.graph.closure(header))))


def _together(inquiry: Inquiry, headers: Sequence[str]) -> dict[str, list[Diagnostic]]:
    """Settles what one compile of them all can, as they share most of what they include."""
    once = inquiry.scope.facts.outcomes
    headers = [header for header in headers if once[header].language is Language.CXX]
    if len(headers) < 2:
        return {}
    (outcome,) = inquiry.compile([twice(headers, Language.CXX)])
    if outcome.compiles:
        return {header: [] for header in headers}
    errors = defaultdict(list)
    for error in filter(clashes_with_itself, outcome.errors):
        errors[error.position.path].append(error)
    return {header: errors[header] for header in headers if header in errors}


def _includes_unguarded(inquiry: Inquiry, header: str) -> bool:
    names = inquiry.scope.context.names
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
