"""Why a fault in a CMake or pkg-config file may harm few users."""

from headerlint.checks.package.broken_package_file import BrokenPackageFile
from headerlint.checks.package.own_flags import LackingFlags
from headerlint.model.report import Severity
from headerlint.model.target import Doubt
from headerlint.triage.excuses import excuse


@excuse("secondary-cmake-target", BrokenPackageFile, Severity.WARNING, is_proof=True)
def _secondary_target(broken: BrokenPackageFile) -> str | None:
    """The fault is in a CMake target that users of the package's main target do not link."""
    target = broken.fault.only_for
    return f"Only users of `{target}` meet it." if target else None


@excuse("headers-of-another-module", LackingFlags, Severity.WARNING)
def _of_another_module(lack: LackingFlags) -> str | None:
    """Headers fail with the flags of one module or target, and another of that tool has them."""
    return (
        f"The headers may be meant only for users of `{lack.rival.name}`." if lack.rival else None
    )


@excuse("dependency-may-provide", BrokenPackageFile, Severity.WARNING)
def _dependency(broken: BrokenPackageFile) -> str | None:
    """Another package may hold the file, the target or the module that a package file names."""
    return {
        Doubt.DEPENDENCY_MAY_BRING: "A declared dependency may bring it; --with would settle that.",
        Doubt.DEPENDENCY_MAY_DEFINE: "A dependency may define it; --consumer would settle that.",
        Doubt.MAY_BE_ANOTHERS: "It may be another package's; --consumer would settle that.",
        None: None,
    }.get(broken.fault.doubt)


@excuse("tool-passes-over-it", BrokenPackageFile, Severity.WARNING, is_proof=True)
def _passed_over(broken: BrokenPackageFile) -> str | None:
    """A pkg-config file has a wrong folder that builds do without, or a wrong version."""
    return {
        Doubt.FOLDER_IS_SKIPPED: "Compilers skip such a folder, and find the headers in another.",
        Doubt.ONLY_VERSION: "Only users who ask for a version meet it.",
        None: None,
    }.get(broken.fault.doubt)
