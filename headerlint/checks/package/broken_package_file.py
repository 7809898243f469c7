"""A CMake or pkg-config file names something that its users will not have."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

from headerlint.checks.context import RuleContext
from headerlint.checks.evidence import Group, Observation
from headerlint.checks.registry import checks
from headerlint.context.run import Run
from headerlint.inputs.package_faults import settled
from headerlint.inputs.usage import INCLUDE_FOLDER
from headerlint.model.report import Description
from headerlint.model.target import Doubt, Entrance, Flaw, PackageFault
from headerlint.model.wording import listing


class PackageContext(RuleContext):
    """What a rule about the package as a whole is given."""

    def __init__(self, run: Run) -> None:
        super().__init__(setup.name for setup in run.setups)
        self.target = run.target
        self.has_consumer = run.settings.consumer


@dataclass(frozen=True, kw_only=True)
class BrokenPackageFile(Observation):
    fault: PackageFault

    def describe(self, group: Group[Self]) -> Description:
        description = super().describe(group)
        subjects = tuple(dict.fromkeys(each.subject for each in group.evidence))
        return replace(description, members=subjects) if subjects[1:] else description


@dataclass(frozen=True, kw_only=True)
class BrokenEntrance(Observation):
    """A fault that the users of one module or target meet, and maybe those of others."""

    entrance: Entrance

    def describe(self, group: Group[Self]) -> Description:
        description = super().describe(group)
        if others := [f"`{each.entrance.name}`" for each in group.evidence[1:]]:
            remarks = (*description.remarks, f"So do the users of {listing(others)}.")
            names = tuple(each.entrance.name for each in group.evidence)
            return replace(description, remarks=remarks, members=names)
        return description


@checks(PackageContext, "broken-package-file")
def check(context: PackageContext) -> Iterator[BrokenPackageFile]:
    faults = settled(context.target)
    if context.has_consumer:
        # The real tools say whether these are faults.
        unsure = (Doubt.DEPENDENCY_MAY_DEFINE, Doubt.MAY_BE_ANOTHERS)
        faults = [fault for fault in faults if fault.doubt not in unsure]
    if awaited := sorted({f.subject for f in faults if f.doubt is Doubt.AWAITS_DEPENDENCY}):
        context.notify(
            "The package files name files that another package must bring; give it with --with "
            f"to check that it does: {listing(awaited)}."
        )
    for fault in faults:
        if fault.doubt is not Doubt.AWAITS_DEPENDENCY:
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
    here = "${CMAKE_CURRENT_LIST_DIR}" if is_cmake else "${pcfiledir}"
    match fault.flaw:
        case Flaw.NOT_SHIPPED:
            return (
                f"names the {fault.role} {subject}, which is not shipped",
                "Install it, or correct the path.",
            )
        case Flaw.BUILD_MACHINE:
            how = "its target, after `find_dependency`" if is_cmake else "`Requires`"
            return (
                f"names the {fault.role} {subject}, a path of the build machine",
                f"Write the package's own paths from `{here}`, and name a dependency by {how}.",
            )
        case Flaw.RELATIVE:
            return (
                f"names the {fault.role} {subject}, a relative path",
                f"Write it from `{here}`, or from the install prefix.",
            )
        case Flaw.UNDEFINED:
            package = fault.subject.partition("::")[0]
            return (
                f"links the target {subject}, which nothing defines",
                f"Have the config file define it, as `find_dependency({package})` may.",
            )
        case Flaw.OMITTED if fault.role == INCLUDE_FOLDER:
            return (
                f"does not name the include folder {subject}, which most headers need",
                "Add that folder, or write the headers' includes from a folder that is named.",
            )
        case Flaw.OMITTED:
            return (
                f"does not name the folder {subject}, which holds its library",
                "Add it to `Libs` with `-L`.",
            )
        case Flaw.SYNTAX:
            return f"does not parse: {subject} {fault.role}", "Fix this line."
        case Flaw.TEMPLATE:
            return (
                f"holds {subject}, which the build did not fill in",
                "Install the configured file, not its template, and set each variable in it.",
            )
        case Flaw.UNKNOWN_COMMAND:
            is_usual = fault.subject == "find_dependency"
            return (
                f"calls {subject}, a command that nothing defines",
                "Put `include(CMakeFindDependencyMacro)` before it."
                if is_usual
                else "Define it first, or include the module that does, as `@PACKAGE_INIT@` may.",
            )
        case Flaw.ARGUMENTS:
            return f"{subject} {fault.role}", "Put the variable in quotes."
        case Flaw.MISSING_FIELD:
            return (
                f"has no {subject}, so pkg-config refuses it",
                "A module needs `Name`, `Description` and `Version`.",
            )
        case Flaw.NO_FILE:
            return (
                f"gives the target {subject} no file to link",
                "Install the export's file for each build type, such as `*-release.cmake`.",
            )
        case Flaw.NO_FOLDER:
            return (
                f"gives users of {subject} no include folder",
                "Add `$<INSTALL_INTERFACE:include>` to the target's include directories."
                if is_cmake
                else "Add `-I${includedir}` to `Cflags`.",
            )
        case Flaw.EMPTY if is_cmake:
            return (
                f"documents {subject}, and leaves it empty",
                f"Set it to the {fault.role}, written from `{here}`.",
            )
        case Flaw.EMPTY:
            return (
                f"gives {subject} with no {fault.role}, so it swallows the user's next flag",
                "Set the variable that follows it.",
            )
        case Flaw.NO_TARGET:
            return (
                f"sets {subject} to `{fault.role}`, which is no target",
                f"Write `{fault.meant}`.",
            )
        case Flaw.MISSPELT:
            return (
                f"names the {fault.role} {subject}, and the package's own is `{fault.meant}`",
                f"Write `{fault.meant}`.",
            )
