"""What a config's headers declare for the code that includes them, as the compiler saw it."""

import re

from headerlint.checks.compile.context import ConfigContext
from headerlint.cxx.pollution import may_pollute
from headerlint.model.facts import Extract, Outcome, Probe
from headerlint.model.hygiene import Hygiene
from headerlint.model.report import Status

_IN_STD = re.compile(r"\bnamespace\s+std\b|\b(?:struct|class|bool)\s+(?:::)?std::\w+\s*<")

HeaderHygiene = tuple[str, Outcome, Hygiene]
"""A header, its compile, and what was extracted from it or from a fragment that it includes."""


def hygiene_by_header(context: ConfigContext) -> list[HeaderHygiene]:
    outcomes = context.facts.outcomes
    found = [
        (header, outcomes[header], hygiene)
        for header in context.scope.usable
        if (hygiene := outcomes[header].hygiene)
    ]
    return found + _hygiene_of_parts(context)


def _hygiene_of_parts(context: ConfigContext) -> list[HeaderHygiene]:
    """Fragments and `.inc` files mean something only inside the header that includes them."""
    scope, target = context.scope, context.run.target
    headers = set(target.headers)
    parts = [
        path
        for path in sorted({*scope.facts.graph.files, *scope.headers(Status.FRAGMENT)})
        if scope.statuses.get(path) is Status.FRAGMENT
        or (path not in headers and path in target.files)
    ]
    if not parts:
        return []
    text = scope.names.text

    def triage() -> list[str]:
        return [part for part in parts if may_pollute(text(part)) or _IN_STD.search(text(part))]

    suspects = context.remember("parts", parts, list[str], triage)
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
        for (parent, _), outcome in zip(questions, context.ask(questions), strict=True)
        if outcome.hygiene
    ]
