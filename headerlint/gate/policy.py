"""Applies what a project has decided: its severities, its ignores and its ignore comments."""

from collections.abc import Callable, Collection
from dataclasses import replace

from headerlint.catalog.rules import load_rules
from headerlint.gate.ignores import Ignorer
from headerlint.model.report import Command, Finding, Place, Report
from headerlint.settings import Settings
from headerlint.triage.backend_sources import with_uses
from headerlint.triage.identity import narrowed
from headerlint.triage.severity import as_configured


def apply_policy(
    report: Report, settings: Settings, read: Callable[[str], str], rules: Collection[str]
) -> Report:
    """The report with the settings' severities, and with what is ignored set aside.

    `read` gives a file's text, empty if there is none. `rules` are all that exist.
    """
    ignorer = Ignorer(settings.ignores, read)
    kept, ignored = [], []
    for finding in report.findings:
        finding = as_configured(finding, settings.severities)
        reasons = ignorer.reasons(finding)
        left = [fault for fault, reason in reasons.items() if reason is None]
        if not left:
            remarks = dict.fromkeys(f"Ignored: {reason}" for reason in reasons.values())
            ignored.append(replace(finding, remarks=(*finding.remarks, *remarks)))
        elif len(left) < len(reasons):
            kept.append(narrowed(finding, reasons.keys(), left, read))
        else:
            kept.append(finding)
    notices = list(ignorer.bad_comments(report.findings, rules))
    if report.command is Command.CHECK and report.complete and not (report.partial or report.quick):
        notices += ignorer.unused(report.rules)
    return replace(
        report,
        findings=tuple(kept),
        ignored=(*report.ignored, *ignored),
        notices=(*report.notices, *notices),
        fail_on=settings.fail_on,
    )


def apply_vendor_policy(report: Report, settings: Settings, read: Callable[[str], str]) -> Report:
    """Applies the settings and ignores, at a vendor's own lines too: they cannot edit the library.

    To ignore one use leaves the finding for the others.
    """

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
