"""What a release breaks and what it mends."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from headerlint.checks.api.moved import Move
from headerlint.context.regression import Regression
from headerlint.context.release import OpenRelease, Release
from headerlint.errors import SettingsError
from headerlint.gate.baseline import identity_of
from headerlint.gate.inventory import inventory_of
from headerlint.gate.matching import Comparison
from headerlint.gate.recording import record
from headerlint.gate.regressions import find_regressions
from headerlint.gate.scope import RunScope
from headerlint.model.report import Finding, Notice, Report, Status
from headerlint.model.wording import listing


@dataclass(frozen=True, kw_only=True)
class Changes:
    new: tuple[Finding, ...]
    unchanged: tuple[Finding, ...]
    fixed: tuple[Finding, ...]
    regressions: tuple[Regression, ...]


def changes(
    earlier: OpenRelease, later: OpenRelease, removed: Mapping[str, Move | None]
) -> Changes:
    """Compares the later release with a baseline of the earlier one."""
    old, new = earlier.release, later.release
    moved = {path: move.path for path, move in removed.items() if move}
    moved = {before: after for before, after in moved.items() if after not in old.shipped}
    shipped = (moved.get(path, path) for path in old.shipped)
    before = RunScope(_renamed(old.report, moved), shipped, earlier.library)
    unlisted = (path for path in before.shipped if not new.covers(path))
    # Unlike a file, this baseline can afford to list every header.
    inventories = {config: inventory_of(before.report, config) for config in before.platforms}
    baseline = replace(record(before), inventories=inventories)
    comparison = Comparison(
        baseline, RunScope(new.report, {*new.shipped, *unlisted}, later.library)
    )

    gone = {(entry.identity, entry.config) for entry in comparison.stale()}
    fixed = []
    for original, finding in zip(old.report.findings, before.report.findings, strict=True):
        configs = [c for c in before.configs_of(finding) if (identity_of(finding), c) in gone]
        if configs:
            left = finding.path in removed
            remarks = ("Its header is no longer shipped.",) if left else ()
            fixed.append(replace(original, configs=tuple(configs), remarks=remarks))
    marked = comparison.marked()
    return Changes(
        new=tuple(finding for finding in marked if not finding.baselined),
        unchanged=tuple(replace(f, baselined=False) for f in marked if f.baselined),
        fixed=tuple(fixed),
        regressions=tuple(find_regressions(baseline, new.report)),
    )


def beside_removed_exports(
    findings: Iterable[Finding], removed: Iterable[Finding]
) -> Iterator[Finding]:
    """The findings that do not merely repeat that an export was removed."""
    told = {member for finding in removed for member in finding.members}
    return (f for f in findings if not (f.members and told.issuperset(f.members)))


def comparable(old: Release, new: Release) -> tuple[Release, list[Notice]]:
    """The new release limited to what both runs covered, with notices on what was left out."""
    theirs, ours = RunScope(old.report, old.shipped), RunScope(new.report, new.shipped)
    configs = theirs.platforms.keys() & ours.platforms.keys()
    if not configs:
        raise SettingsError(
            f"{old.report.target} was checked under {listing(sorted(theirs.platforms))} and "
            f"{new.report.target} under {listing(sorted(ours.platforms))}, "
            "so they cannot be compared.",
            "Check both with the same --config.",
        )
    compilers = [{row.name for row in side.report.compilers} for side in (old, new)]
    messages = []
    for kind, names in (
        ("config", theirs.platforms.keys() ^ ours.platforms.keys()),
        ("rule", set(old.report.rules) ^ set(new.report.rules)),
        ("compiler", compilers[0] ^ compilers[1]),
    ):
        if names:
            lacking = listing(sorted(names))
            messages.append(f"Not compared, as one side lacks the {kind}: {lacking}.")
    for name in sorted(configs):
        if (was := theirs.platforms[name]) != (now := ours.platforms[name]):
            messages.append(
                f"{name} was {was} for {old.report.target} and is {now} for "
                f"{new.report.target}. Some differences may come from that."
            )
    if only := sorted({*old.listed_only, *new.listed_only}):
        messages.append(f"Not compared: headers outside --only {listing(only)}.")

    def seen_before(path: str) -> bool:
        return old.covers(path) and not any(path in theirs.outside[c] for c in configs)

    findings = []
    for finding in new.report.findings:
        shared = tuple(config for config in ours.configs_of(finding) if config in configs)
        affected = tuple(filter(seen_before, finding.affected))
        seen = affected if finding.affected else not finding.line or seen_before(finding.path)
        compared = not finding.compilers or compilers[0].intersection(finding.compilers)
        if shared and seen and compared and finding.rule in (old.report.rules or new.report.rules):
            findings.append(replace(finding, configs=shared, affected=affected))
    excluded, left_out = _excluded(new.report), _excluded(old.report)
    if skipped := len(excluded & theirs.selected - left_out):
        messages.append(f"Not compared, as the new run left them out: {skipped:,} of the headers.")
    if unseen := sum(old.covers(p) and not seen_before(p) for p in ours.selected - excluded):
        messages.append(f"Not compared, as the old run left them out: {unseen:,} of the headers.")
    notices = [*_old_side_notices(old.report, new.report), *(Notice(message=m) for m in messages)]
    return replace(new, report=replace(new.report, findings=tuple(findings))), notices


def _excluded(report: Report) -> set[str]:
    return {row.path for row in report.headers if row.status is Status.EXCLUDED}


def _old_side_notices(old: Report, new: Report) -> Iterator[Notice]:
    for notice in old.notices:
        if notice.incomplete and notice not in new.notices:
            yield replace(notice, message=f"{old.target}: {notice.message}")
    if lost := {row.path for row in old.headers if row.status is Status.UNCHECKED}:
        yield Notice(
            message=f"{old.target}: could not check {listing(sorted(lost))}.", incomplete=True
        )


def _renamed(report: Report, moved: Mapping[str, str]) -> Report:
    """The report as if its headers had their new paths, so a fault that moved along is not new."""
    if not moved:
        return report
    return replace(
        report,
        headers=tuple(
            replace(row, path=moved[row.path]) if row.path in moved else row
            for row in report.headers
        ),
        findings=tuple(
            replace(
                finding,
                path=moved.get(finding.path, finding.path),
                affected=tuple(moved.get(header, header) for header in finding.affected),
            )
            for finding in report.findings
        ),
    )
