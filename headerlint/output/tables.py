"""The summary tables, as cells that any format can lay out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from headerlint.model.report import Report, Severity, Status
from headerlint.output.selection import by_importance
from headerlint.output.wording import by_severity, unchecked

Cell = int | str
Row = tuple[Cell, ...]


@dataclass(frozen=True)
class Table:
    """The first cell of each row names it."""

    columns: tuple[str, ...]
    rows: tuple[Row, ...]


def column_name(config: str, release: str) -> str:
    """What to call the headers of one release under one config."""
    return f"{release} / {config}" if release else config


def status_table(report: Report) -> Table:
    """How many headers have each status under each config."""
    counts: dict[str, Counter[Status]] = {
        column_name(config.name, release): Counter()
        for release in report.releases or ("",)
        for config in report.configs
    }
    for (config, release, status), number in Counter(
        (row.config, row.release, row.status) for row in report.headers
    ).items():
        counts.setdefault(column_name(config, release), Counter())[status] = number
    statuses = [
        status
        for status in Status
        if status is not Status.EXCLUDED or any(tally[status] for tally in counts.values())
    ]
    rows: Iterator[Row] = (
        (name, tally.total(), *(tally[status] for status in statuses))
        for name, tally in counts.items()
        if tally
    )
    return Table(("config", "headers", *statuses), tuple(rows))


def rule_table(report: Report) -> Table:
    """How many findings outside the baseline each rule has, and how many headers they break."""
    counts: dict[str, Counter[Severity]] = {}
    broken: dict[str, set[str]] = {}
    for finding in by_importance(f for f in report.findings if not f.baselined):
        counts.setdefault(finding.rule, Counter())[finding.severity] += 1
        broken.setdefault(finding.rule, set()).update(finding.affected)
    rows: Iterator[Row] = (
        (rule, *(tally[severity] for severity in Severity), len(broken[rule]))
        for rule, tally in counts.items()
    )
    return Table(("rule", *(f"{severity}s" for severity in Severity), "breaks"), tuple(rows))


def release_table(report: Report) -> Table:
    """What a vendor's code meets in each release under each config."""
    configs = [config.name for config in report.configs]
    rows = (
        (release, *(_release_cell(report, release, config) for config in configs))
        for release in report.releases
    )
    return Table(("release", *configs), tuple(rows))


def _release_cell(report: Report, release: str, config: str) -> str:
    found = by_severity(
        [
            finding
            for finding in report.findings
            if not finding.baselined
            and release in (finding.releases or report.releases)
            and (config in finding.configs or not finding.configs)
        ]
    )
    if any((row.release, row.config) == (release, config) for row in unchecked(report)):
        return f"incomplete, {found}" if found else "incomplete"
    # A notice does not say which release it is about, so it leaves every one in doubt.
    return found or ("none found" if any(n.incomplete for n in report.notices) else "ok")
