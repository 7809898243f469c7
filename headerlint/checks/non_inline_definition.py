"""non-inline-definition: a symbol that every object which includes the header will hold."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from headerlint.analysis.scope import Scope
from headerlint.model.facts import MAIN_FILE, Outcome, Probe
from headerlint.model.hygiene import Definition, Entity
from headerlint.model.report import Finding, Related, Severity
from headerlint.model.setup import Language

RULE = "non-inline-definition"
_BREAK = "Two source files that include this header cannot be linked together."
_MANY = 8
"""A header with more is a source file in disguise, which is one cause."""


def inline_probe(header: str, variables: Sequence[Definition]) -> Probe:
    """Declares each variable again as inline, which is an error of its own if it was not."""
    lines = [f"inline decltype(::{v.name}) ({v.name});" for v in variables]
    return Probe(source="\n".join([f"#include <{header}>", *lines, ""]))


def not_inline(variables: Sequence[Definition], outcome: Outcome) -> list[Definition]:
    """Those of `inline_probe` that the compiler called non-inline."""
    lines = {
        error.position.line
        for error in (*outcome.errors, *outcome.later_errors)
        if error.position.path == MAIN_FILE and "follows non-inline definition" in error.message
    }
    return [variable for line, variable in enumerate(variables, 2) if line in lines]


def is_for_c(definition: Definition, language: Language, text: str) -> bool:
    """Whether C programs may read it, where plain `inline` leaves a symbol undefined."""
    return language is Language.C or (definition.c_linkage and "__cplusplus" in text)


def judge_definitions(
    scope: Scope, definitions: Iterable[tuple[Definition, Outcome]]
) -> Iterator[Finding]:
    """Each definition comes with the compile that it was seen in."""
    by_file: defaultdict[str, dict[str, Finding]] = defaultdict(dict)
    for definition, outcome in sorted(definitions, key=lambda pair: pair[0].site):
        text = scope.context.names.text(definition.site.path)
        name = definition.name.rpartition("::")[2]
        if not re.search(rf"#\s*pragma\s+weak\s+{re.escape(name)}\b", text):
            found = by_file[definition.site.path]
            found.setdefault(definition.name, _finding(scope, definition, outcome, text))
    for found in by_file.values():
        first, *others = found.values()
        if len(found) <= _MANY:
            yield from found.values()
            continue
        yield replace(
            first,
            message=f"`{first.subject}` and {len(others)} more are defined without `inline`",
            help=f"{_BREAK} Move the definitions to a source file, or declare each `inline`.",
            members=tuple(found),
            related=tuple(Related(o.path, o.line, f"`{o.subject}`") for o in others),
        )


def _finding(scope: Scope, definition: Definition, outcome: Outcome, text: str) -> Finding:
    if not is_for_c(definition, outcome.language, text):
        keyword = "inline"
    else:
        keyword = "static inline" if definition.entity is Entity.FUNCTION else "extern"
    fix = f"Declare it `{keyword}`, or move the definition to a source file."
    if keyword == "extern":
        fix = "Declare it `extern` here, and define it in one source file."
    doubts = {}
    if not outcome.compiles:
        # The compiler guessed its way past errors, and the header may never be included twice.
        remark = "Lowered: the header does not compile alone, so no link was shown to fail."
        doubts = {"severity": Severity.WARNING, "remarks": (remark,)}
    return scope.finding(
        RULE,
        definition.site.path,
        definition.site.line,
        column=definition.site.column,
        subject=definition.name,
        message=f"{definition.entity} `{definition.name}` is defined without `inline`",
        help=f"{_BREAK} {fix}",
        **doubts,
    )
