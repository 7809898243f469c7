"""Groups a fault that repeats in sibling headers: three with patterned names, or any five."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from enum import Enum
from typing import Any

from headerlint.checks.evidence import Group
from headerlint.context.siblings import in_families
from headerlint.triage.groups import E, join


def join_families(
    groups: Sequence[Group[E]],
    fault: Callable[[E], Hashable | None],
    path: Callable[[E], str],
    *,
    tie: Enum | None = None,
    order: Callable[[E], Any] | None = None,
    fix: Callable[[E], Hashable] | None = None,
    also: Callable[[E], bool] = lambda evidence: False,
) -> list[Group[E]]:
    """Joins the groups whose headers make a family with one fault. None is no fault to share.

    Families with one `fix`, which defaults to the fault, become one group, whose members go by
    `order` or else by path. `also` admits a header that is known to be in a family by other means.
    """
    paths: dict[Hashable, set[str]] = defaultdict(set)
    for group in groups:
        paths[fault(group.first)].add(path(group.first))
    members = {key: in_families(found) for key, found in paths.items() if key is not None}
    fix_of = fix or fault
    repeated = {
        (fix_of(first), path(first))
        for first in (group.first for group in groups)
        if (key := fault(first)) is not None and (path(first) in members[key] or also(first))
    }

    def shared_fix(group: Group[E]) -> Hashable | None:
        return fix_of(group.first) if (fix_of(group.first), path(group.first)) in repeated else None

    return join(groups, shared_fix, tie=tie, order=order or path)
