"""A vendor cannot edit the library, so their ignores also apply at their own include lines."""

from collections.abc import Callable
from dataclasses import replace

from headerlint.catalog.rules import load_rules
from headerlint.gate.policy import apply_policy
from headerlint.model.report import Finding, Place, Report
from headerlint.settings import Settings
from headerlint.triage.backend_sources import with_uses


def apply_vendor_policy(report: Report, settings: Settings, read: Callable[[str], str]) -> Report:
    """Applies the settings and ignores. To ignore one use leaves the finding for the others."""

    def text(path: str, line: int) -> str:
        return read(path).split("\n")[line - 1] if line else ""

    uses = tuple(_at(finding, place) for finding in report.findings for place in finding.used_at)
    by_use = apply_policy(replace(report, findings=uses, ignored=()), settings, read, load_rules())
    silenced = {(f.rule, f.subject, Place(f.path, f.line)): f for f in by_use.ignored}
    kept, ignored = [], list(report.ignored)
    for finding in report.findings:
        left = [p for p in finding.used_at if (finding.rule, finding.subject, p) not in silenced]
        if finding.used_at and not left:
            reasons = silenced[finding.rule, finding.subject, finding.used_at[0]].remarks
            ignored.append(replace(finding, remarks=reasons))
        else:
            kept.append(with_uses(finding, left, text))
    report = replace(report, findings=tuple(kept), ignored=tuple(ignored))
    report = apply_policy(report, settings, read, load_rules())
    return replace(report, notices=tuple(dict.fromkeys((*by_use.notices, *report.notices))))


def _at(finding: Finding, place: Place) -> Finding:
    return replace(finding, path=place.path, line=place.line, grouped=False, occurrences=())
