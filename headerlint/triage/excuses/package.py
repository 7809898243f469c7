"""Why a fault in a CMake or pkg-config file may harm few users."""

from headerlint.checks.package.broken_package_file import BrokenPackageFile
from headerlint.model.report import Severity
from headerlint.triage.excuses import excuse


@excuse("secondary-cmake-target", BrokenPackageFile, Severity.WARNING, is_proof=True)
def _secondary_target(broken: BrokenPackageFile) -> str | None:
    """The fault is in a CMake target that users of the package's main target do not link."""
    target = broken.fault.only_for
    return f"Only users of `{target}` meet it." if target else None
