"""What a check of a real wheel must report: the files under `expected/`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from headerlint.catalog.tables import read_table, read_toml
from headerlint.checks.compile.cause import CompileRule
from headerlint.model.globs import matches
from headerlint.model.report import Finding, Report, Severity, Status


@dataclass(frozen=True, kw_only=True)
class Expected:
    """Exactly one finding must fit this."""

    rule: str
    subject: str
    path: str = "**"
    backend: str | None = None
    configs: tuple[str, ...] = ()
    """Empty: all of the case's."""
    affects: int = 0
    """The least number of affected headers."""

    def fits(self, finding: Finding) -> bool:
        same = finding.rule == self.rule and self.subject in (finding.subject, *finding.members)
        return same and matches(finding.path, (self.path,))


@dataclass(frozen=True, kw_only=True)
class Case:
    name: str
    wheel: str
    quick: bool = False
    """CI runs it: its wheel is on PyPI, and it takes seconds."""
    configs: tuple[str, ...] = ("nocuda",)
    only: tuple[str, ...] = ()
    link: bool = False
    delete_lines: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """By a file's path in the wheel: lines to remove from a copy, which is checked instead."""
    exhaustive: bool = False
    """The compile rules must report no error but those listed."""
    findings: tuple[Expected, ...] = ()
    statuses: Mapping[str, Status] = field(default_factory=dict)
    """By glob: the status of those headers under every config."""


def load_cases() -> dict[str, Case]:
    return {
        path.stem: read_table(Case, read_toml(path), str(path), name=path.stem)
        for path in sorted(Path(__file__).with_name("expected").glob("*.toml"))
    }


def differences(case: Case, report: Report) -> Iterator[str]:
    """Each way in which the report is not what the case expects."""
    if not report.complete:
        yield "the run is incomplete"
    for expected in case.findings:
        found = [finding for finding in report.findings if expected.fits(finding)]
        title = f"{expected.rule} {expected.subject} in {expected.path}"
        if len(found) != 1:
            yield f"{title}: {len(found)} findings instead of one"
        elif set(found[0].configs) != set(expected.configs or case.configs):
            yield f"{title}: under {', '.join(found[0].configs)}"
        elif found[0].backend != expected.backend:
            yield f"{title}: its backend is {found[0].backend}"
        elif len(found[0].affected) < expected.affects:
            yield f"{title}: affects only {len(found[0].affected)} headers"
    for finding in report.findings if case.exhaustive else ():
        is_error = finding.severity is Severity.ERROR and finding.rule in set(CompileRule)
        if is_error and not any(expected.fits(finding) for expected in case.findings):
            yield f"unexpected {finding.rule} {finding.subject} at {finding.path}:{finding.line}"
    yield from _wrong_statuses(case, report)


def _wrong_statuses(case: Case, report: Report) -> Iterator[str]:
    for glob, status in case.statuses.items():
        rows = [row for row in report.headers if matches(row.path, (glob,))]
        if not rows:
            yield f"no header matches {glob}"
        for row in rows:
            if row.status is not status:
                yield f"{row.path} is {row.status} under {row.config} instead of {status}"
