"""Groups what has changed since a baseline or an earlier release."""

from headerlint.checks.baseline.changes import Regressed
from headerlint.checks.baseline.package_changed import PackageChange
from headerlint.checks.evidence import Group
from headerlint.triage.groups import grouping, join


@grouping(Regressed)
def _by_fate(groups: list[Group[Regressed]]) -> list[Group[Regressed]]:
    """One finding for the headers that met the same fate."""
    return join(groups, lambda group: group.first.regression.fate)


@grouping(PackageChange)
def _by_cause(groups: list[Group[PackageChange]]) -> list[Group[PackageChange]]:
    """One finding for a lost file with its targets, and one for each standard."""
    return join(groups, lambda g: g.first.after.std if g.first.after else g.first.cause)
