"""Groups what several modules or targets of one package have in common."""

from headerlint.checks.evidence import Group
from headerlint.checks.package.consumer import FailedConsumer
from headerlint.checks.package.own_flags import LackingFlags
from headerlint.triage.groups import grouping, join


@grouping(FailedConsumer)
def _by_refusal(groups: list[Group[FailedConsumer]]) -> list[Group[FailedConsumer]]:
    """One finding for the builds that a tool refuses in the same words."""
    return join(groups, lambda group: (group.first.entrance.tool, group.first.refusal))


@grouping(LackingFlags)
def _by_error(groups: list[Group[LackingFlags]]) -> list[Group[LackingFlags]]:
    """One finding for the modules, or the targets, whose users meet the same error."""
    return join(groups, lambda group: (group.first.entrance.tool, group.first.related))
