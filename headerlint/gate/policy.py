"""Applies what a project has decided: its severities, its ignores and its ignore comments."""

from collections.abc import Callable, Collection
from dataclasses import replace

from headerlint.gate.ignores import Ignorer
from headerlint.model.report import Command, Finding, Occurrence, Report
from headerlint.model.wording import listing
from headerlint.settings import Settings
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
            kept.append(_narrowed(finding, reasons.keys(), left, read))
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


def _narrowed(
    finding: Finding,
    faults: Collection[Occurrence],
    left: list[Occurrence],
    read: Callable[[str], str],
) -> Finding:
    """The finding for the faults that are `left`, moved to the first if its own is ignored."""
    paths = {fault.path for fault in faults} - {fault.path for fault in left}
    names = {fault.name for fault in faults} - {fault.name for fault in left}
    remark = f"Ignored among its names: {listing([f'`{name}`' for name in sorted(names)])}."
    finding = replace(
        finding,
        affected=tuple(header for header in finding.affected if header not in paths),
        related=tuple(related for related in finding.related if related.path not in paths),
        needs=tuple(need for need in finding.needs if need.path not in paths),
        members=tuple(name for name in finding.members if name not in names),
        ignored_names=tuple(sorted({*finding.ignored_names, *names})),
        occurrences=tuple(left) if finding.occurrences else (),
        remarks=(*finding.remarks, remark) if names else finding.remarks,
    )
    if finding.path not in paths and finding.subject not in names:
        return finding
    first = min(left, key=lambda fault: fault.path != finding.path)
    source = read(first.path).split("\n")[first.line - 1 : first.line] if first.line else []
    return replace(
        finding,
        subject=first.name if finding.subject in names else finding.subject,
        path=first.path,
        line=first.line,
        column=0,
        source="".join(source),
        chain=(),
    )
