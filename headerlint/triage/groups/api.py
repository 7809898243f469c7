"""Groups the changes to an API by class or by family of names, and a vendor's uses by name."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from posixpath import dirname

from headerlint.checks.api.api_rules import PublicChange
from headerlint.checks.api.change import ApiRule, ChangeKind
from headerlint.checks.evidence import Group
from headerlint.checks.vendor.api import ApiUse, NewError
from headerlint.checks.vendor.includes import BROUGHT_BY_BUILD, FailingHeader
from headerlint.model.api import Kind
from headerlint.triage.groups import grouping, join

_MANY_IN_A_HEADER = 12
_MANY_CLASSES = 5
_ELSEWHERE = (ChangeKind.OTHER_HEADER, ChangeKind.NOT_BROUGHT)


@grouping(PublicChange)
def _by_class_or_family(groups: list[Group[PublicChange]]) -> list[Group[PublicChange]]:
    """Joins the changes of one rule and config by their class, and the others by their family."""
    owners = defaultdict(set)
    for group in groups:
        owners[_retyping(group)].add(_owner(group))
    common = {key for key, each in owners.items() if key and len(each) >= _MANY_CLASSES}
    retyped = [group for group in groups if _retyping(group) in common]
    owned = [group for group in groups if _owner(group) and _retyping(group) not in common]
    free = {group.first: group for group in groups if not _owner(group)}
    headers = join(free.values(), lambda g: (*_scope(g), g.first.change.entity.path))
    families = dict(pair for header in headers for pair in _families(header.evidence))
    return [
        *join(retyped, _retyping),
        *join(owned, lambda g: (*_scope(g), _owner(g)), name=_owner),
        *join((free[each] for each in families), lambda g: (*_scope(g), families[g.first])),
    ]


def _scope(group: Group[PublicChange]) -> tuple[str, str]:
    return group.first.rule, group.first.config


def _retyping(group: Group[PublicChange]) -> tuple[str, ...] | None:
    """For a field of another type, both types. One macro may write it into many classes."""
    old, now = group.first.change.entity, group.first.change.new
    is_retyped = old.kind is Kind.FIELD and now and now[0].type != old.type and _owner(group)
    return (*_scope(group), old.type, now[0].type) if is_retyped else None


def _owner(group: Group[PublicChange]) -> str:
    """The class or enum that changed, or whose member did; empty if there is none."""
    change, comparison = group.first.change, group.first.comparison
    entity, has_stayed = change.entity, change.new and change.kind not in _ELSEWHERE
    if entity.kind in (Kind.CLASS, Kind.ENUM) and has_stayed:
        return entity.qualified
    is_member = comparison.old.class_of(entity.scope) or comparison.new.class_of(entity.scope)
    return entity.scope if is_member else ""


def _families(changes: Sequence[PublicChange]) -> Iterator[tuple[PublicChange, Hashable]]:
    """Yields each change of one header with its family: a stem, or the header if it has many."""
    first, path = changes[0], changes[0].change.entity.path
    names = sorted({each.change.entity.name for each in changes}, key=len)
    stems = {n: next(s for s in names if f"{n}_".startswith(f"{s}_")) for n in names}
    most = 1 if path in first.releases.removed else _MANY_IN_A_HEADER
    is_whole = len(set(stems.values())) > most and first.rule != ApiRule.CHANGED
    for each in changes:
        entity = each.change.entity
        family = dirname(path), entity.scope.partition("::")[0], stems[entity.name]
        yield each, path if is_whole or each.change.kind is ChangeKind.NOT_BROUGHT else family


@grouping(FailingHeader)
def _by_dependency(groups: list[Group[FailingHeader]]) -> list[Group[FailingHeader]]:
    """Joins the includes of one package that a vendor's build brings."""
    return join(groups, lambda g: g.first.package if g.lead.excuse == BROUGHT_BY_BUILD else id(g))


@grouping(NewError)
def _by_subject(groups: list[Group[NewError]]) -> list[Group[NewError]]:
    """Joins a vendor's new errors about one name."""
    return join(groups, lambda group: group.first.subject)


@grouping(ApiUse)
def _by_name(groups: list[Group[ApiUse]]) -> list[Group[ApiUse]]:
    """Joins a vendor's uses of one name under one rule."""
    return join(groups, lambda group: (group.first.rule, group.first.use.change.entity.qualified))
