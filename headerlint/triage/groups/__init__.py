"""Makes one finding of each cause. One module for each subject says what ties its evidence.

All evidence starts in groups of one, and `join` is the only way in which groups grow.
"""

from collections.abc import Callable, Hashable, Iterable
from enum import Enum
from typing import Any, TypeVar

from headerlint.checks.evidence import Evidence, Group

E = TypeVar("E", bound=Evidence)
Grouping = Callable[[list[Group[E]]], Iterable[Group[E]]]

GROUPINGS: dict[type[Evidence], Grouping[Any]] = {}


def grouping(evidence: type[E]) -> Callable[[Grouping[E]], Grouping[E]]:
    """Registers how evidence of this type, and of subtypes without their own way, is grouped."""
    return lambda function: GROUPINGS.setdefault(evidence, function)


def join(
    groups: Iterable[Group[E]],
    key: Callable[[Group[E]], Hashable | None],
    *,
    at_least: int = 1,
    tie: Enum | None = None,
    name: Callable[[Group[E]], str] = lambda group: "",
    order: Callable[[E], Any] = lambda evidence: 0,
) -> list[Group[E]]:
    """Joins the groups that have one key, where there are `at_least` so many. None is no key.

    A joined group has the `tie`, and the `name` of the first that went into it. Its most severe
    members come first, and equally severe ones go by `order`.
    """
    alike: dict[Hashable, list[Group[E]]] = {}
    alone: list[Group[E]] = []
    for group in groups:
        value = key(group)
        (alone if value is None else alike.setdefault(value, [])).append(group)
    joined = []
    for parts in alike.values():
        if len(parts) < at_least:
            alone += parts
            continue
        members = [member for part in parts for member in part.members]
        members.sort(key=lambda member: (member.rank, order(member.evidence)))
        joined.append(Group(tuple(members), tie, name(parts[0])))
    return [*joined, *alone]
