"""One line a finding, in the form of a compiler's messages, which editors can jump to."""

from headerlint.model.report import Finding, Report
from headerlint.output.escape import for_terminal
from headerlint.output.places import anchor, from_working_directory
from headerlint.output.selection import by_importance
from headerlint.output.wording import headline, sentences, unchecked


def render_gcc(report: Report) -> str:
    """Lists what is not in the baseline, and then what left the run incomplete."""
    fresh = by_importance(finding for finding in report.findings if not finding.baselined)
    lines = [_line(finding, report) for finding in fresh]
    lines += (
        f"{_openable(row.path, row.path, report)}:1:1: error: not checked: {row.reason} [unchecked]"
        for row in unchecked(report)
    )
    lines += (f"headerlint: error: {each.message}" for each in report.notices if each.incomplete)
    return "".join(f"{for_terminal(line)}\n" for line in lines)


def _line(finding: Finding, report: Report) -> str:
    place = anchor(finding, report)
    path = place.path if finding.used_at else _openable(finding.path, place.path, report)
    column = 0 if finding.used_at else finding.column
    message = sentences(headline(finding, report), finding.help)
    return f"{path}:{place.line or 1}:{column or 1}: {finding.severity}: {message} [{finding.rule}]"


def _openable(path: str, mapped: str, report: Report) -> str:
    """The mapped path, or the whole one where the file lies outside the working directory."""
    is_elsewhere = path in report.on_disk and not from_working_directory(path, report)
    return str(report.on_disk[path].absolute()) if is_elsewhere and mapped == path else mapped
