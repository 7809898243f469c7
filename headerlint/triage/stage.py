"""The one path from a rule to a finding: excuses, then severity, then grouping."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from headerlint.catalog.rules import get_rule
from headerlint.checks.context import RuleContext
from headerlint.checks.evidence import Evidence, Group, Weighed
from headerlint.checks.registry import run_checks
from headerlint.model.report import Finding, Notice, Severity
from headerlint.triage import excuses, groups
from headerlint.triage.severity import weighed_as


@dataclass
class RuleResults:
    findings: list[Finding] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    ran: set[str] = field(default_factory=set)


def run_rules(contexts: Iterable[RuleContext], enabled: Collection[str]) -> RuleResults:
    """Runs the enabled rules in each context, and makes findings of their evidence."""
    results = RuleResults()
    for context in contexts:
        findings = triage(run_checks(context, enabled), context.configs)
        results.findings += (replace(finding, modes=context.modes) for finding in findings)
        results.notices += context.notices
        results.ran |= context.ran
    results.notices = list(dict.fromkeys(results.notices))
    return results


def triage(evidence: Iterable[Evidence], configs: Sequence[str] = ()) -> list[Finding]:
    """One finding for each cause among the evidence. Those that name no config get `configs`."""
    by_kind: dict[type | None, list[Group[Any]]] = {}
    for each in evidence:
        weighed = weigh(each)
        kind = next((kind for kind in type(each).__mro__ if kind in groups.GROUPINGS), None)
        by_kind.setdefault(kind, []).append(Group((weighed,)))
    return [
        _finding(group, configs)
        for kind, singles in by_kind.items()
        for group in (groups.GROUPINGS[kind](singles) if kind else singles)
    ]


def weigh(evidence: Evidence) -> Weighed[Evidence]:
    """The evidence at its rule's severity, or at that of the mildest excuse that applies."""
    severity = Severity.ERROR if evidence.stops_build else get_rule(evidence.rule).severity
    name, decisive, reasons = None, "", []
    for excuse in all_excuses():
        if isinstance(evidence, excuse.evidence) and (reason := excuse.why(evidence)) is not None:
            reasons.append(reason)
            if excuse.severity.rank > severity.rank:
                severity, name, decisive = excuse.severity, excuse.name, reason
    return Weighed(evidence, severity.rank, name, decisive, tuple(reasons))


@cache
def all_excuses() -> Sequence[excuses.Excuse]:
    """Every excuse, in the order in which they are tried. This loads the groupings too."""
    for package in (excuses, groups):
        for module in iter_modules(package.__path__):
            import_module(f"{package.__name__}.{module.name}")
    return excuses.EXCUSES


def _finding(group: Group[Evidence], configs: Sequence[str]) -> Finding:
    description = group.first.describe(group)
    if not description.configs:
        description = replace(description, configs=tuple(configs))
    return weighed_as(description, list(Severity)[group.lead.rank], group.lead.excuse)
