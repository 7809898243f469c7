"""Applies what a project has decided: its severities, its ignores and its ignore comments."""

from collections.abc import Callable, Collection
from dataclasses import replace

from headerlint.gate.ignores import Ignorer
from headerlint.model.report import Command, Report
from headerlint.settings import Settings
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
