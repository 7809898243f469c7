"""A CMake or pkg-config file names something that its users will not have."""

from collections.abc import Iterator

from headerlint.checks.package.context import PackageContext
from headerlint.checks.registry import checks
from headerlint.model.report import Finding, Severity
from headerlint.model.target import Flaw, PackageFault


@checks(PackageContext, "broken-package-file")
def check(context: PackageContext) -> Iterator[Finding]:
    for fault in context.target.package_faults or ():
        message, advice = _words(fault)
        yield Finding(
            rule="broken-package-file",
            severity=Severity.WARNING if fault.only_for else Severity.ERROR,
            path=fault.place.path,
            line=fault.place.line,
            subject=fault.subject,
            message=message,
            help=advice,
            source=fault.source,
            remarks=(f"Only users of `{fault.only_for}` meet it.",) if fault.only_for else (),
        )


def _words(fault: PackageFault) -> tuple[str, str]:
    subject = f"`{fault.subject}`"
    is_cmake = fault.place.path.endswith(".cmake")
    match fault.flaw:
        case Flaw.NOT_SHIPPED:
            return (
                f"names the {fault.role} {subject}, which is not shipped",
                "Install it, or correct the path.",
            )
        case Flaw.BUILD_MACHINE:
            here = "${CMAKE_CURRENT_LIST_DIR}" if is_cmake else "${pcfiledir}"
            how = "its target, after `find_dependency`" if is_cmake else "`Requires`"
            return (
                f"names the {fault.role} {subject}, a path of the build machine",
                f"Write the package's own paths from `{here}`, and name a dependency by {how}.",
            )
        case Flaw.UNDEFINED:
            package = fault.subject.partition("::")[0]
            return (
                f"links the target {subject}, which nothing defines",
                f"Have the config file define it, as `find_dependency({package})` may.",
            )
        case Flaw.OMITTED:
            return (
                f"does not name the include folder {subject}, which most headers need",
                "Add that folder, or write the headers' includes from a folder that is named.",
            )
