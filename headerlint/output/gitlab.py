"""GitLab's Code Quality report."""

import json
from collections.abc import Iterator
from hashlib import sha256

from headerlint.model.report import Place, Report, Severity
from headerlint.output.escape import inert_json, visible, well_formed
from headerlint.output.places import anchor, source_place, with_unique_keys
from headerlint.output.selection import by_importance
from headerlint.output.tables import column_name
from headerlint.output.wording import headline, limitations, sentences, unchecked, verdict

_SEVERITIES = {Severity.ERROR: "major", Severity.WARNING: "minor", Severity.NOTE: "info"}


def render_gitlab(report: Report) -> str:
    """An issue for each finding outside the baseline, and for each gap in the run."""
    issues = list(_gaps(report))
    if limitations(report):
        key = sha256(b"verdict").hexdigest()[:24]
        issues.append(_issue("verdict", "info", verdict(report), Place(report.target, 1), key))
    for finding, key in with_unique_keys(by_importance(report.findings)):
        if not finding.baselined:
            description = sentences(headline(finding, report), finding.help, *finding.remarks)
            severity = _SEVERITIES[finding.severity]
            issues.append(_issue(finding.rule, severity, description, anchor(finding, report), key))
    return inert_json(json.dumps(issues, indent=2)) + "\n"


def _gaps(report: Report) -> Iterator[dict[str, object]]:
    """Reports an incomplete run as issues: the format has no status, and no issues means a pass."""
    gaps = {
        notice.message: Place(report.target, 1) for notice in report.notices if notice.incomplete
    }
    for row in unchecked(report):
        under = column_name(row.config, row.release)
        message = f"{row.path} could not be checked under {under}: {row.reason}"
        gaps[message] = source_place(row.path, 0, report)
    for message, place in gaps.items():
        key = sha256(well_formed(message).encode()).hexdigest()[:24]
        yield _issue("incomplete", "blocker", f"The run is incomplete: {message}", place, key)


def _issue(check: str, severity: str, text: str, place: Place, key: str) -> dict[str, object]:
    return {
        "description": visible(text),
        "check_name": check,
        "fingerprint": key,
        "severity": severity,
        "location": {"path": well_formed(place.path), "lines": {"begin": place.line or 1}},
    }
