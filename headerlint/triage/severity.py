"""The changes of weight that the user's settings and a baseline make to a finished finding."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from headerlint.model.report import Description, Finding, Severity
from headerlint.model.wording import listing

SETTINGS = "settings"
NEWER_THAN_BASELINE = "newer-than-baseline"
BETWEEN_RELEASES = "between-releases"
ALLOWED_STEP = "allowed-step"


def most_severe_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.severity.rank))


def weighed_as(description: Description, severity: Severity, excuse: str | None = None) -> Finding:
    """The finding that says what the description says, and counts for this much."""
    if isinstance(description, Finding):
        return replace(description, severity=severity, excuse=excuse)
    values = {name: getattr(description, name) for name in Description.__dataclass_fields__}
    return Finding(**values, severity=severity, excuse=excuse)


def as_configured(finding: Finding, severities: Mapping[str, Severity]) -> Finding:
    """The finding at the severity that the settings give its rule, which overrides any excuse."""
    severity = severities.get(finding.rule, finding.severity)
    if severity is finding.severity:
        return finding
    is_lower = severity.rank > finding.severity.rank
    excuse = SETTINGS if is_lower else None
    return replace(finding, severity=severity, excuse=excuse, unconfigured=finding.severity)


def without_force(finding: Finding, fail_on: Severity) -> Finding:
    """The finding at the highest severity that does not fail the run, so that it is still shown."""
    remark = "The baseline's writer could not see this, so it fails nothing until written again."
    finding = replace(finding, baselined=False, remarks=(*finding.remarks, remark))
    if finding.severity.rank > fail_on.rank:
        return finding
    if fail_on is Severity.NOTE:
        return replace(finding, baselined=True)
    return replace(finding, severity=list(Severity)[fail_on.rank + 1], excuse=NEWER_THAN_BASELINE)


def is_felt(change: Finding) -> bool:
    """Whether users meet a change between releases, as no excuse says that it was not theirs."""
    return change.excuse in (None, SETTINGS, BETWEEN_RELEASES, ALLOWED_STEP)


def as_allowed(finding: Finding, fail_on: Severity) -> Finding:
    """A break that the release's step announces, at a severity that does not fail the run."""
    if finding.severity.rank > fail_on.rank:
        return finding
    if fail_on is Severity.NOTE:
        return replace(finding, baselined=True)
    excuse = ALLOWED_STEP if is_felt(finding) else finding.excuse
    return replace(finding, severity=list(Severity)[fail_on.rank + 1], excuse=excuse)


def as_regression(finding: Finding, headers: Collection[str]) -> Finding:
    """The finding as an error, whatever excused it, because these headers used to compile."""
    remark = f"An error despite any ignore or lowering: {listing(sorted(headers))} compiled before."
    remarks = (remark, *finding.remarks)
    return replace(finding, severity=Severity.ERROR, excuse=None, baselined=False, remarks=remarks)


def as_added(finding: Finding, headers: Collection[str]) -> Finding:
    """The finding as an error, because these headers are new and only a guess excuses them."""
    remark = f"An error, as only a guess excuses the newly added {listing(sorted(headers))}."
    remarks = (remark, *finding.remarks)
    return replace(finding, severity=Severity.ERROR, excuse=None, baselined=False, remarks=remarks)


def as_stale(entries: Iterable[tuple[Description, Severity]]) -> tuple[Finding, ...]:
    """Makes a note of each cause in a baseline that no longer occurs, with all its configs."""
    notes: dict[str, Finding] = {}
    for each, severity in entries:
        first = notes.get(each.fingerprint)
        note = replace(first, configs=(*first.configs, *each.configs)) if first else each
        notes[each.fingerprint] = replace(weighed_as(note, Severity.NOTE), was=severity)
    return tuple(notes.values())
