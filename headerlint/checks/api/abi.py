"""The changes that leave sources compiling, and break what was built from them."""

from collections.abc import Iterator, Sequence

from headerlint.checks.api import types
from headerlint.checks.api.change import ApiRule, Change
from headerlint.checks.api.index import ApiIndex
from headerlint.model.api import Entity, Flag, Kind


def layout_changes(old: ApiIndex, new: ApiIndex, before: Entity, after: Entity) -> Iterator[Change]:
    sizes = before.value or 0, after.value or 0
    if min(sizes) <= 0:
        return
    if sizes[0] != sizes[1]:
        what = f"takes {sizes[1]} bytes, where it took {sizes[0]}"
        yield Change(ApiRule.ABI, before, (after,), what)
        return
    fields = {each.name: each for each in new.own(after) if each.kind is Kind.FIELD}
    for field in old.own(before):
        if field.kind is Kind.FIELD and field.name and (now := fields.get(field.name)):
            if field.value != now.value:
                what = (
                    f"is at byte {(now.value or 0) // 8}, where it was at {(field.value or 0) // 8}"
                )
                yield Change(ApiRule.ABI, field, (now,), what)
            elif field.type != now.type and types.is_arithmetic(field.type):
                yield Change(ApiRule.ABI, field, (now,), f"is now of type `{now.written}`")


def vtable_changes(old: ApiIndex, new: ApiIndex, before: Entity, after: Entity) -> Iterator[Change]:
    had, has = _slots(old, before), _slots(new, after)
    names = [each.name for each in had], [each.name for each in has]
    # A slot that is added at the end moves nothing, unless users' subclasses have vtables too.
    if names[0] != names[1][: len(had) if Flag.FINAL in before.flags else None]:
        added = [each for each in has if each.name not in names[0]]
        what = (
            f"has another vtable, with `{added[0].name}` added" if added else "has another vtable"
        )
        yield Change(ApiRule.ABI, before, (after, *added), what)


def symbol_changes(old: Entity, news: Sequence[Entity]) -> Iterator[Change]:
    """For a function that the library defines, and that old sources can still call."""
    if old.template or not {Flag.INLINE, Flag.PURE}.isdisjoint(old.flags):
        return
    same = [new for new in news if _mangled(new) == _mangled(old) and not new.template]
    if not same:
        callable_ = tuple(new for new in news if new.takes(len(old.parameters)))
        yield Change(ApiRule.ABI, old, callable_[:1], "has another symbol or signature")
    elif types.parse(same[0].type) != types.parse(old.type):
        yield Change(ApiRule.ABI, old, (same[0],), f"now returns `{same[0].type}`")
    elif (Flag.STATIC in old.flags) != (Flag.STATIC in same[0].flags):
        yield Change(ApiRule.ABI, old, (same[0],), "is now static")


def _mangled(function: Entity) -> object:
    parameters = [types.as_parameter(each.type) for each in function.parameters]
    return function.scope, parameters, {Flag.CONST, Flag.LVALUE, Flag.RVALUE} & {*function.flags}


def _slots(index: ApiIndex, owner: Entity) -> list[Entity]:
    own = (each for each in index.own(owner) if Flag.VIRTUAL in each.flags)
    return [each for each in own if Flag.OVERRIDE not in each.flags]
