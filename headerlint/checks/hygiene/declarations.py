"""Gathers the definitions and using-directives of a config's files."""

import re
from collections.abc import Iterator

from headerlint.checks.non_inline_definition import inline_probe, judge_definitions, not_inline
from headerlint.checks.using_namespace import judge_usings
from headerlint.context.config import Inquiry
from headerlint.cxx.hygiene_triage import may_pollute
from headerlint.model.facts import Extract, Outcome, Probe, is_outside
from headerlint.model.hygiene import Definition, Entity, Hygiene
from headerlint.model.report import Finding, Status
from headerlint.model.setup import Language

_LOST_ITS_WAY = re.compile(r"^(?:expected|extraneous|variable has incomplete type)")

Harvested = tuple[str, Outcome, Hygiene]
"""A header, its compile, and what was taken from it or from one of its parts."""


def find_usings(inquiry: Inquiry) -> Iterator[Finding]:
    usings = [using for _, _, hygiene in _harvests(inquiry) for using in hygiene.usings]
    return judge_usings(inquiry.scope, [u for u in usings if not is_outside(u.site.path)])


def find_definitions(inquiry: Inquiry) -> Iterator[Finding]:
    return judge_definitions(inquiry.scope, strong_definitions(inquiry))


def strong_definitions(inquiry: Inquiry) -> list[tuple[Definition, Outcome]]:
    """Each with the compile that it was seen in."""
    found = []
    doubtful = []
    for header, outcome, hygiene in _harvests(inquiry):
        definitions = [d for d in hygiene.definitions if not is_outside(d.site.path)]
        if not outcome.compiles:
            definitions = [d for d in definitions if not _is_misread(d, outcome)]
        can_be_inline = outcome.language is Language.CXX
        variables = [d for d in definitions if d.may_be_inline and can_be_inline]
        found += [(d, outcome) for d in definitions if d not in variables]
        if variables:
            doubtful.append((header, outcome, variables))
    answers = inquiry.ask([(h, inline_probe(h, variables)) for h, _, variables in doubtful])
    for (_, outcome, variables), answer in zip(doubtful, answers, strict=True):
        found += [(variable, outcome) for variable in not_inline(variables, answer)]
    return found


def _is_misread(definition: Definition, outcome: Outcome) -> bool:
    """Whether the compiler may have made it up while it recovered from an error."""
    earlier = [
        error
        for error in (*outcome.errors, *outcome.later_errors)
        if error.position.path == definition.site.path
        and error.position.line <= definition.site.line
    ]
    if definition.entity is Entity.VARIABLE:
        # So is read a function with unknown parameter types, and a member of a broken class.
        return bool(earlier or outcome.missing)
    # An unknown macro among the specifiers may have stood for `inline` or `static`.
    return any(
        error.position.line >= definition.start.line - 1 or _LOST_ITS_WAY.search(error.message)
        for error in earlier
    )


def _harvests(inquiry: Inquiry) -> list[Harvested]:
    outcomes = inquiry.scope.facts.outcomes
    found = [
        (header, outcomes[header], hygiene)
        for header in inquiry.scope.usable
        if (hygiene := outcomes[header].hygiene) and (hygiene.definitions or hygiene.usings)
    ]
    return found + _harvests_of_parts(inquiry)


def _harvests_of_parts(inquiry: Inquiry) -> list[Harvested]:
    """Fragments and `.inc` files mean something only inside the header that includes them."""
    scope, target = inquiry.scope, inquiry.run.target
    headers = set(target.headers)
    parts = [
        path
        for path in sorted({*scope.facts.graph.files, *scope.headers(Status.FRAGMENT)})
        if scope.statuses.get(path) is Status.FRAGMENT
        or (path not in headers and path in target.files)
    ]
    if not parts:
        return []
    text = scope.context.names.text
    suspects = inquiry.scan(
        "parts", parts, list[str], lambda: [part for part in parts if may_pollute(text(part))]
    )
    questions = [
        (
            parent,
            Probe(
                source=f"#include <{parent}>\n",
                language=scope.facts.outcomes[parent].language,
                extract=frozenset({Extract.HYGIENE}),
                extract_from=part,
            ),
        )
        for part in suspects
        if (parent := scope.includer(part)) and scope.statuses[parent] is Status.CLEAN
    ]
    return [
        (parent, outcome, outcome.hygiene)
        for (parent, _), outcome in zip(questions, inquiry.ask(questions), strict=True)
        if outcome.hygiene
    ]
