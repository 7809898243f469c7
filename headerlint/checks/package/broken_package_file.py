"""A CMake or pkg-config file names something that its users will not have."""

from collections.abc import Iterator
from dataclasses import dataclass

from headerlint.checks.context import RuleContext
from headerlint.checks.evidence import Observation
from headerlint.checks.registry import checks
from headerlint.context.run import Run
from headerlint.model.target import Flaw, PackageFault


class PackageContext(RuleContext):
    """What a rule about the package as a whole is given."""

    def __init__(self, run: Run) -> None:
        super().__init__(setup.name for setup in run.setups)
        self.target = run.target


@dataclass(frozen=True, kw_only=True)
class BrokenPackageFile(Observation):
    fault: PackageFault


@checks(PackageContext, "broken-package-file")
def check(context: PackageContext) -> Iterator[BrokenPackageFile]:
    for fault in context.target.package_faults or ():
        message, advice = _words(fault)
        yield BrokenPackageFile(
            rule="broken-package-file",
            path=fault.place.path,
            line=fault.place.line,
            subject=fault.subject,
            message=message,
            help=advice,
            source=fault.source,
            fault=fault,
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
