"""Groups the regressions that no other finding explains."""

from headerlint.checks.baseline.changes import Regressed
from headerlint.checks.evidence import Group
from headerlint.triage.groups import grouping, join


@grouping(Regressed)
def _by_fate(groups: list[Group[Regressed]]) -> list[Group[Regressed]]:
    """One finding for the headers that met the same fate."""
    return join(groups, lambda group: group.first.regression.fate)
