"""The summary tables, as cells that any format can lay out."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from headerlint.catalog.rules import Trait, has_trait
from headerlint.model.report import HeaderRow, Report, Severity, Status
from headerlint.output.selection import by_importance
from headerlint.output.wording import by_severity, compares_api, unchecked

Cell = int | str
Row = tuple[Cell, ...]


@dataclass(frozen=True)
class Table:
    """The first cell of each row names it."""

    columns: tuple[str, ...]
    rows: tuple[Row, ...]


@dataclass(frozen=True)
class Column:
    """The headers' verdicts, by path, under one config."""

    name: str
    config: str
    release: str
    compiler: str
    rows: Mapping[str, HeaderRow]


def column_name(config: str, release: str) -> str:
    """What to call the headers of one release under one config."""
    return f"{release} / {config}" if release else config


def columns(report: Report) -> list[Column]:
    """A column for each release and config, and behind it one for each real compiler."""
    rows: dict[tuple[str, str], dict[str, HeaderRow]] = {
        (config.name, release): {}
        for release in report.releases or ("",)
        for config in report.configs
    }
    for row in report.headers:
        rows.setdefault((row.config, row.release), {})[row.path] = row
    found = []
    for (config, release), own in rows.items():
        name = column_name(config, release)
        found.append(Column(name, config, release, "", own))
        for compiler in (each for each in report.compilers if each.config == config):
            # A real compiler is given only the headers that libclang compiles.
            tried = {path: row for path, row in own.items() if row.status is Status.CLEAN}
            for path in tried.keys() & compiler.failed:
                tried[path] = replace(tried[path], status=Status.FAILED, compiles=False)
            if compiler.checked < len(tried):
                tried = {path: tried[path] for path in tried.keys() & compiler.failed}
            found.append(
                Column(f"{name} with {compiler.name}", config, release, compiler.name, tried)
            )
    return [column for column in found if column.rows]


def has_backends(report: Report) -> bool:
    """Whether a reader expects a word on backends: the library has some, or a config was named."""
    findings = (*report.findings, *report.unchanged)
    return (
        report.names_configs
        or any(row.status is Status.BACKEND for row in report.headers)
        or any(has_trait(finding.rule, Trait.BACKEND_LEAK) for finding in findings)
    )


def status_table(report: Report) -> Table:
    """How many headers have each status under each config."""
    counts = {c.name: Counter(row.status for row in c.rows.values()) for c in columns(report)}
    always = {Status.CLEAN, Status.FAILED, *([Status.BACKEND] if has_backends(report) else [])}
    statuses = [s for s in Status if s in always or any(tally[s] for tally in counts.values())]
    rows: Iterator[Row] = (
        (name, tally.total(), *(tally[status] for status in statuses))
        for name, tally in counts.items()
    )
    return Table(("config", "headers", *statuses), tuple(rows))


def rule_table(report: Report) -> Table:
    """How many new or newly accepted findings each rule has, and how many headers they break."""
    counts: dict[str, Counter[Severity]] = {}
    broken: dict[str, set[str]] = {}
    for finding in by_importance(
        f for f in report.findings if report.wrote_baseline or not f.baselined
    ):
        counts.setdefault(finding.rule, Counter())[finding.severity] += 1
        broken.setdefault(finding.rule, set()).update(finding.affected)
    rows: Iterator[Row] = (
        (rule, *(tally[severity] for severity in Severity), len(broken[rule]))
        for rule, tally in counts.items()
    )
    return Table(
        (
            "accepted" if report.wrote_baseline else "rule",
            *(f"{severity}s" for severity in Severity),
            "breaks",
        ),
        tuple(rows),
    )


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
    if found or any(notice.incomplete for notice in report.notices):
        return found or "incomplete"
    return "ok" if compares_api(report) and release != report.previous else "includes ok"
