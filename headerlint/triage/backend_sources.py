"""Weighs a finding about a backend by the vendor's sources that meet it."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from headerlint.checks.vendor.backend_sources import backend_use
from headerlint.checks.vendor.context import Sources
from headerlint.model.report import Finding, Place
from headerlint.triage.stage import triage


def by_own_sources(finding: Finding, sources: Sources) -> Finding:
    """The finding at its least excusable uses, and lowered if an excuse covers even those."""
    if (use := backend_use(finding, sources)) is None:
        return finding
    (excused,) = triage([use])
    finding = max(finding, excused, key=lambda each: each.severity.rank)
    return with_uses(finding, use.places, sources.project.line)


def with_uses(finding: Finding, left: Sequence[Place], text: Callable[[str, int], str]) -> Finding:
    """The finding with only these uses. If it stood at another, it moves to the first of them."""
    if Place(finding.path, finding.line) in set(finding.used_at).difference(left):
        path, line = left[0].path, left[0].line
        finding = replace(finding, path=path, line=line, column=0, source=text(path, line))
    return replace(finding, used_at=tuple(left))
