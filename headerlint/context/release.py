"""One side of a diff: a target that was just checked, or a saved report."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from headerlint.model.globs import matches
from headerlint.model.report import Finding, Report
from headerlint.model.target import Target
from headerlint.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Release:
    report: Report
    shipped: frozenset[str]
    """The release's headers. A saved report knows only those that it lists."""
    listed_only: tuple[str, ...] = ()
    """The globs to which `shipped` is limited."""
    read: Callable[[str], str] | None = None

    def covers(self, path: str) -> bool:
        """Whether a header of that path, if the release had one, would be among `shipped`."""
        return not self.listed_only or matches(path, self.listed_only)


def checked_release(report: Report, target: Target, read: Callable[[str], str] | None) -> Release:
    return Release(report=report, shipped=frozenset(target.headers), read=read)


def saved_release(report: Report, settings: Settings) -> Release:
    """The report as a run with these settings would have given it, before any gate."""

    def selected(path: str) -> bool:
        wanted = not settings.only or matches(path, settings.only)
        return wanted and not matches(path, settings.exclude)

    shipped = frozenset(row.path for row in report.headers)
    configs = tuple(c for c in report.configs if c.name in settings.configs) or report.configs
    names = {config.name for config in configs}
    findings: list[Finding] = []
    for finding in (*report.findings, *report.ignored):
        affected = tuple(filter(selected, finding.affected))
        under = tuple(config for config in finding.configs if config in names)
        seen = affected if finding.affected else not finding.line or selected(finding.path)
        if seen and (under or not finding.configs) and finding.rule not in settings.ignore:
            findings.append(replace(finding, affected=affected, configs=under, baselined=False))
    silenced = {finding.fingerprint for finding in report.ignored}
    headers = tuple(row for row in report.headers if row.config in names and selected(row.path))
    narrowed = replace(
        report,
        configs=configs,
        headers=headers,
        findings=tuple(findings),
        ignored=tuple(finding for finding in findings if finding.fingerprint in silenced),
        stale=(),
        notices=tuple(notice for notice in report.notices if notice.incomplete),
        rules=tuple(rule for rule in report.rules if rule not in settings.ignore),
        partial=report.partial or any(not selected(path) for path in shipped),
    )
    return Release(report=narrowed, shipped=shipped, listed_only=report.only)
