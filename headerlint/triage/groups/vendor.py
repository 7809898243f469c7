"""Groups a vendor's uses of what changed."""

from headerlint.checks.evidence import Group
from headerlint.checks.vendor.api import ApiUse
from headerlint.triage.groups import grouping, join


@grouping(ApiUse)
def _by_name(groups: list[Group[ApiUse]]) -> list[Group[ApiUse]]:
    """Joins the uses of one name under one rule."""
    return join(groups, lambda group: (group.first.rule, group.first.use.change.entity.qualified))
