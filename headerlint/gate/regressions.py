"""Fails the run for each header that compiled before and no longer does.

A first run excuses much: a header may be a backend's, a fragment, meant for C, or break only
through an ignored file. None of that excuses a header that used to compile.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from headerlint.catalog.rules import Trait, has_trait, load_rules
from headerlint.gate.baseline import Baseline
from headerlint.gate.ignores import Ignorer
from headerlint.gate.survey import Standing, standing_of
from headerlint.model.report import Finding, HeaderRow, Report, Severity, Status
from headerlint.model.wording import listing


@dataclass(frozen=True, kw_only=True)
class Regression:
    header: str
    config: str
    now: str
    """What became of the header, as a clause."""
    standing: Standing = Standing.BROKEN
    compiler: str = ""
    """The `--compiler` with which alone it fails."""
    fails_in: str = ""
    """The file in which its compile first goes wrong."""

    def is_due_to(self, finding: Finding) -> bool:
        return self._could_be_due_to(finding) and self.header in finding.affected

    def follows_from(self, finding: Finding) -> bool:
        """Whether it fails first in another file, for which there is this finding."""
        return self._could_be_due_to(finding) and finding.path == self.fails_in != self.header

    def _could_be_due_to(self, finding: Finding) -> bool:
        return (
            has_trait(finding.rule, Trait.BREAKS_HEADERS)
            and (not finding.configs or self.config in finding.configs)
            and (self.compiler in finding.compilers if self.compiler else not finding.compilers)
        )

    def is_known_to(self, baseline: Baseline) -> bool:
        """Whether the baseline was written after it happened."""
        if self.compiler:
            survey = baseline.surveys.get(self.config)
            return survey is not None and self.header in survey.compilers.get(self.compiler, ())
        known = baseline.standing(self.header, self.config)
        return known is not None and known.rank >= self.standing.rank

    def as_finding(self) -> Finding:
        """Stands in where no finding explains it."""
        return Finding(
            rule=next(rule for rule in load_rules() if has_trait(rule, Trait.CATCH_ALL)),
            severity=Severity.ERROR,
            path=self.header,
            line=1,
            message=f"compiled before, and now {self.now}",
            help="Make it compile alone again. If the change is meant, accept it in a baseline.",
            configs=(self.config,),
            affected=(self.header,),
            compilers=(self.compiler,) if self.compiler else (),
        )


def find_regressions(baseline: Baseline, report: Report) -> Iterator[Regression]:
    """A header that the baseline does not list was added since, and is no regression."""
    complete = report.complete
    for row in report.headers:
        if (survey := baseline.surveys.get(row.config)) is None:
            continue
        # An incomplete run fails anyway, and names what it could not check.
        lost = row.status is Status.UNCHECKED and complete
        now = Standing.BROKEN if lost else standing_of(row)
        if now is None or now is Standing.CLEAN:
            continue
        was = baseline.standing(row.path, row.config)
        if was is Standing.FRAGMENT:
            # Releases differ in what they call a fragment.
            worse = row.status is Status.FAILED and survey.written_by == report.written_by
        else:
            worse = was is not None and was.rank < now.rank
        if worse:
            yield Regression(
                header=row.path,
                config=row.config,
                now=_describe(row),
                standing=now,
                fails_in=row.fails_in,
            )
    for each in report.compilers:
        survey = baseline.surveys.get(each.config)
        if survey is None or each.name not in survey.compilers:
            continue
        for header in sorted(set(each.failed) - survey.compilers[each.name]):
            if baseline.standing(header, each.config) in (Standing.CLEAN, Standing.C_ONLY):
                now_fails = f"fails with {each.name}"
                yield Regression(
                    header=header, config=each.config, now=now_fails, compiler=each.name
                )


def _describe(row: HeaderRow) -> str:
    if row.status is Status.CLEAN:
        return "compiles only as C"
    what = "cannot be checked" if row.status is Status.UNCHECKED else "fails alone"
    return f"{what}: {row.reason}" if row.reason else what


def unaccepted(
    regressions: Iterable[Regression], report: Report, ignorer: Ignorer
) -> Iterator[Regression]:
    """Leaves out those that an ignore for that very header accepts. `report` is before ignores."""
    for each in regressions:
        causes = list(filter(each.is_due_to, report.findings)) or [each.as_finding()]
        if not all(ignorer.is_ignored_in(cause, each.header) for cause in causes):
            yield each


def enforce(report: Report, regressions: Collection[Regression]) -> Report:
    """The report with a failing finding for each regression."""
    if not regressions:
        return report
    failing = report.failing
    candidates = (*sorted(report.findings, key=_by_severity), *report.ignored)
    raised: dict[Finding, set[str]] = defaultdict(set)
    unexplained = []
    for regression in regressions:
        if any(map(regression.is_due_to, failing)):
            continue
        if cause := next(filter(regression.is_due_to, candidates), None):
            raised[cause].add(regression.header)
        elif not any(map(regression.follows_from, failing)):
            unexplained.append(regression)
    findings = [
        *(_raise(finding, headers) for finding, headers in raised.items()),
        *_stand_ins(unexplained),
        *(finding for finding in report.findings if finding not in raised),
    ]
    return replace(
        report,
        findings=tuple(sorted(findings, key=_by_severity)),
        ignored=tuple(finding for finding in report.ignored if finding not in raised),
    )


def _by_severity(finding: Finding) -> int:
    return finding.severity.rank


def _raise(finding: Finding, headers: Collection[str]) -> Finding:
    remark = f"An error despite any ignore or lowering: {listing(sorted(headers))} compiled before."
    remarks = (remark, *finding.remarks)
    return replace(finding, severity=Severity.ERROR, baselined=False, remarks=remarks)


def _stand_ins(regressions: Iterable[Regression]) -> Iterator[Finding]:
    """One finding for the headers that met the same fate."""
    alike: dict[str, list[Regression]] = defaultdict(list)
    for regression in regressions:
        alike[regression.now].append(regression)
    for group in alike.values():
        yield replace(
            group[0].as_finding(),
            configs=tuple(dict.fromkeys(each.config for each in group)),
            affected=tuple(sorted({each.header for each in group})),
        )
