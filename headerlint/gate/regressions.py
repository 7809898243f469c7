"""Fails the run for each header that compiled before and no longer does.

A first run excuses much: a header may be a backend's, a fragment, meant for C, or break only
through an ignored file. None of that excuses a header that used to compile.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from headerlint.catalog.rules import Trait, has_trait, load_rules
from headerlint.context.regression import CompileResult, Regression, result_of
from headerlint.gate.baseline import Baseline
from headerlint.gate.ignores import Ignorer
from headerlint.model.report import Finding, Report, Severity, Status
from headerlint.triage.severity import as_added, as_regression, most_severe_first


def find_regressions(baseline: Baseline, report: Report) -> Iterator[Regression]:
    """Yields the headers that compile worse than in the baseline. New headers are skipped."""
    complete = report.complete
    for row in report.headers:
        if (inventory := baseline.inventories.get(row.config)) is None:
            continue
        # An incomplete run fails anyway, and names what it could not check.
        lost = row.status is Status.UNCHECKED and complete
        now = CompileResult.BROKEN if lost else result_of(row)
        if now is None or now is CompileResult.CLEAN:
            continue
        was = baseline.result(row.path, row.config)
        if was is CompileResult.FRAGMENT:
            # Revisions differ in what they call a fragment.
            worse = row.status is Status.FAILED and not inventory.judges_otherwise
        else:
            worse = was is not None and was.rank < now.rank
        if worse:
            yield Regression(
                header=row.path,
                config=row.config,
                result=now,
                is_lost=lost,
                reason=row.reason,
                fails_in=row.fails_in,
            )
    for each in report.compilers:
        inventory = baseline.inventories.get(each.config)
        if inventory is None or each.name not in inventory.compilers:
            continue
        for header in sorted(set(each.failed) - inventory.compilers[each.name]):
            if baseline.result(header, each.config) in (CompileResult.CLEAN, CompileResult.C_ONLY):
                yield Regression(header=header, config=each.config, compiler=each.name)


def is_known(regression: Regression, baseline: Baseline) -> bool:
    """Whether the baseline was written after the regression happened."""
    header, compiler = regression.header, regression.compiler
    if compiler:
        inventory = baseline.inventories.get(regression.config)
        return inventory is not None and header in inventory.compilers.get(compiler, ())
    known = baseline.result(header, regression.config)
    return known is not None and known.rank >= regression.result.rank


def unaccepted(
    regressions: Iterable[Regression], report: Report, ignorer: Ignorer
) -> Iterator[Regression]:
    """Yields the regressions that no ignore for their header accepts. `report` predates ignores."""
    for each in regressions:
        causes = [f for f in report.findings if _is_due_to(each, f)] or _stand_ins([each])
        if not all(ignorer.is_ignored_in(cause, each.header) for cause in causes):
            yield each


def enforce(report: Report, regressions: Collection[Regression]) -> Report:
    """The report with a failing finding for each regression."""
    if not regressions:
        return report
    failing = report.failing
    candidates = (*most_severe_first(report.findings), *report.ignored)
    raised: dict[Finding, set[str]] = defaultdict(set)
    unexplained = []
    for each in regressions:
        if any(_is_due_to(each, finding) for finding in failing):
            continue
        if cause := next((finding for finding in candidates if _is_due_to(each, finding)), None):
            raised[cause].add(each.header)
        elif not any(_follows_from(each, finding) for finding in failing):
            unexplained.append(each)
    findings = [
        *(as_regression(finding, headers) for finding, headers in raised.items()),
        *_stand_ins(unexplained),
        *(finding for finding in report.findings if finding not in raised),
    ]
    return replace(
        report,
        findings=most_severe_first(findings),
        ignored=tuple(finding for finding in report.ignored if finding not in raised),
    )


def enforce_added(report: Report, baseline: Baseline, configured: Collection[str]) -> Report:
    """Makes an error of each failure of a new header, unless a proof excuses it.

    `configured` are the rules whose severity the user has set.
    """
    added = {
        row.path
        for row in report.headers
        if row.compiles is False and (inventory := baseline.inventories.get(row.config))
        if inventory.whole and not inventory.judges_otherwise
        if baseline.result(row.path, row.config) is None
    }

    def enforced(finding: Finding) -> Finding:
        headers = added.intersection(finding.affected)
        is_open = finding.severity is Severity.WARNING and finding.rule not in configured
        if not (headers and is_open and has_trait(finding.rule, Trait.BREAKS_HEADERS)):
            return finding
        return finding if _has_proof(finding) else as_added(finding, headers)

    if not added:
        return report
    return replace(report, findings=most_severe_first(map(enforced, report.findings)))


def _has_proof(finding: Finding) -> bool:
    # Imported here, so that a cached run with no such header loads no rule.
    from headerlint.triage.stage import all_excuses

    return any(each.is_proof for each in all_excuses() if each.name == finding.excuse)


def _is_due_to(regression: Regression, finding: Finding) -> bool:
    return _could_be_due_to(regression, finding) and regression.header in finding.affected


def _follows_from(regression: Regression, finding: Finding) -> bool:
    """Whether the header fails first in another file, for which there is this finding."""
    is_there = finding.path == regression.fails_in != regression.header
    return is_there and _could_be_due_to(regression, finding)


def _could_be_due_to(regression: Regression, finding: Finding) -> bool:
    compiler = regression.compiler
    return (
        has_trait(finding.rule, Trait.BREAKS_HEADERS)
        and (not finding.configs or regression.config in finding.configs)
        and (compiler in finding.compilers if compiler else not finding.compilers)
    )


def _stand_ins(regressions: Collection[Regression]) -> list[Finding]:
    """The findings for regressions that no other finding explains, whichever rules are enabled."""
    if not regressions:
        return []
    # Imported here, so that a cached run with no regression loads no rule.
    from headerlint.checks.baseline.changes import RegressionsContext
    from headerlint.triage.stage import run_rules

    return run_rules([RegressionsContext(regressions)], load_rules()).findings
