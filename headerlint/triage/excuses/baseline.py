"""Excuses a change to the package where it is no regression."""

from headerlint.checks.baseline.package_changed import PackageChange
from headerlint.model.report import Severity
from headerlint.triage.excuses import excuse
from headerlint.triage.severity import BETWEEN_RELEASES


@excuse(BETWEEN_RELEASES, PackageChange, Severity.WARNING, is_proof=True)
def _between_releases(change: PackageChange) -> str | None:
    """Two releases are compared, and no baseline holds the package to the earlier one."""
    return None if change.is_against_baseline else "Builds that relied on it have to change."
