"""Groups what several modules or targets of one package have in common."""

from collections.abc import Hashable

from headerlint.checks.evidence import Group
from headerlint.checks.package.broken_package_file import BrokenPackageFile
from headerlint.checks.package.consumer import FailedConsumer
from headerlint.checks.package.own_flags import LackingFlags
from headerlint.model.target import Flaw
from headerlint.triage.groups import grouping, join


@grouping(BrokenPackageFile)
def _by_dependency(groups: list[Group[BrokenPackageFile]]) -> list[Group[BrokenPackageFile]]:
    """One finding for the targets that one `find_dependency` would define."""

    def dependency(group: Group[BrokenPackageFile]) -> Hashable:
        fault = group.first.fault
        package = fault.subject.partition("::")[0]
        return (fault.place.path, package) if fault.flaw is Flaw.UNDEFINED else None

    return join(groups, dependency, order=lambda each: each.subject)


@grouping(FailedConsumer)
def _by_refusal(groups: list[Group[FailedConsumer]]) -> list[Group[FailedConsumer]]:
    """One finding for the builds that a tool refuses in the same words."""
    return join(groups, lambda group: (group.first.entrance.tool, group.first.refusal))


@grouping(LackingFlags)
def _by_error(groups: list[Group[LackingFlags]]) -> list[Group[LackingFlags]]:
    """One finding for the modules, or the targets, whose users meet the same error."""
    return join(groups, lambda group: (group.first.entrance.tool, group.first.related))
