"""Runs the rules about faults that only show in the user's build."""

from collections.abc import Callable, Iterable, Mapping

from headerlint.checks.hygiene import clashes, declarations, guards, layouts, macros
from headerlint.checks.include_case import judge_case
from headerlint.context.config import Inquiry, inquiries
from headerlint.context.run import Run
from headerlint.model.facts import Extract
from headerlint.model.report import Finding, HeaderRow, Notice

_RULES: Mapping[str, Callable[[Inquiry], Iterable[Finding]]] = {
    "backend-in-macro": macros.find_backend_macros,
    "include-case": lambda inquiry: judge_case(inquiry.scope),
    "include-guard": guards.find,
    "layout-depends-on-macro": layouts.find,
    "macro-clash": clashes.find,
    "macro-leak": macros.find_leaks,
    "non-inline-definition": declarations.find_definitions,
    "using-namespace": declarations.find_usings,
}


def wanted(run: Run) -> frozenset[Extract]:
    """What the main compile has to take from each header for the enabled rules."""
    needed = not run.rules.isdisjoint({"non-inline-definition", "using-namespace"})
    return frozenset({Extract.HYGIENE} if needed else ())


def hygiene_findings(run: Run, rows: Iterable[HeaderRow]) -> tuple[list[Finding], list[Notice]]:
    """`rows` are the verdicts on the recorded run. A notice names what could not be checked."""
    findings: list[Finding] = []
    notices: list[Notice] = []
    for inquiry in inquiries(run, rows).values():
        for rule, find in _RULES.items():
            if rule in run.rules:
                findings += find(inquiry)
                notices += inquiry.take_notices(rule)
    return findings, notices
