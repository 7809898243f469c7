"""GitHub Actions workflow commands, which become annotations on a pull request."""

from collections.abc import Iterator, Sequence

from headerlint.model.report import Finding, Report, Severity
from headerlint.model.wording import count, listing
from headerlint.output.escape import for_terminal, visible
from headerlint.output.places import anchor, anchor_column
from headerlint.output.selection import by_importance
from headerlint.output.wording import gaps, headline, paragraph, unchecked, verdict, where

_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}
_SHOWN_PER_LEVEL = 10
"""GitHub drops a step's further annotations without a word."""
_UNCHECKED_NAMED = 10


def render_github(report: Report) -> str:
    """Annotates what is not in the baseline, and logs what GitHub has no room for."""
    fresh = by_importance(finding for finding in report.findings if not finding.baselined)
    about_the_run: dict[Severity, list[str]] = {severity: [] for severity in _LEVELS}
    if not report.complete:
        rows = [f"{row.path} ({row.config}: {row.reason})" for row in unchecked(report)]
        reasons = [*gaps(report), listing(rows, _UNCHECKED_NAMED)]
        title = "headerlint: the run is incomplete"
        about_the_run[Severity.ERROR] = [_command("error", reasons, title=title)]
    if notices := [notice.message for notice in report.notices if not notice.incomplete]:
        about_the_run[Severity.NOTE] = [_command("notice", notices, title="headerlint")]
    lines = []
    for severity, first in about_the_run.items():
        findings = [finding for finding in fresh if finding.severity is severity]
        lines += [*first, *_level(findings, _SHOWN_PER_LEVEL - len(first), report)]
    lines.append(for_terminal(f"headerlint: {verdict(report)}"))
    return "".join(f"{line}\n" for line in lines)


def _level(findings: Sequence[Finding], room: int, report: Report) -> Iterator[str]:
    shown = findings if len(findings) <= room else findings[: room - 1]
    for finding in shown:
        place = anchor(finding, report)
        yield _command(
            _LEVELS[finding.severity],
            paragraph(finding, report),
            file=place.path,
            line=place.line,
            col=anchor_column(finding),
            title=f"headerlint: {finding.rule}",
        )
    if rest := findings[len(shown) :]:
        severity = rest[0].severity
        more = count(len(rest), f"more {severity}")
        yield _command(_LEVELS[severity], [f"See this step's log for {more}."], title="headerlint")
        yield f"::group::{more}"
        for finding in rest:
            place = anchor(finding, report)
            at = where(place.path, place.line)
            yield for_terminal(f"[{finding.rule}] {at}: {headline(finding, report)}")
        yield "::endgroup::"


def _command(level: str, lines: Sequence[str], **properties: str | int) -> str:
    pairs = (
        f"{name}={_escape(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
        if value
    )
    return f"::{level} {','.join(pairs)}::{'%0A'.join(_escape(line) for line in lines if line)}"


def _escape(text: str) -> str:
    return visible(text).replace("%", "%25")
