"""The changes that leave sources compiling, and break what was built from them."""

from collections.abc import Iterator, Sequence

from headerlint.checks.api import types
from headerlint.checks.api.change import Change, ChangeKind
from headerlint.checks.api.index import ApiIndex
from headerlint.model.api import Entity, Flag, Kind


def layout_changes(old: ApiIndex, new: ApiIndex, before: Entity, after: Entity) -> Iterator[Change]:
    sizes = before.value or 0, after.value or 0
    if min(sizes) <= 0:
        return
    if sizes[0] != sizes[1]:
        yield Change(ChangeKind.ABI_SIZE, before, (after,))
        return
    fields = {each.name: each for each in new.own(after) if each.kind is Kind.FIELD}
    for field in old.own(before):
        if field.kind is Kind.FIELD and field.name and (now := fields.get(field.name)):
            if field.value != now.value:
                offsets = (field.value or 0) // 8, (now.value or 0) // 8
                yield Change(ChangeKind.ABI_OFFSET, field, (now,), details=offsets)
            elif field.type != now.type and types.is_arithmetic(field.type):
                yield Change(ChangeKind.ABI_TYPE, field, (now,), details=(now.written,))


def vtable_changes(old: ApiIndex, new: ApiIndex, before: Entity, after: Entity) -> Iterator[Change]:
    had, has = _slots(old, before), _slots(new, after)
    names = [each.name for each in had], [each.name for each in has]
    # A slot that is added at the end moves nothing, unless users' subclasses have vtables too.
    if names[0] != names[1][: len(had) if Flag.FINAL in before.flags else None]:
        added = [each for each in has if each.name not in names[0]]
        kind = ChangeKind.ABI_VTABLE_SLOT if added else ChangeKind.ABI_VTABLE
        yield Change(kind, before, (after, *added), details=tuple(each.name for each in added))


def symbol_changes(old: Entity, news: Sequence[Entity]) -> Iterator[Change]:
    """Yields what changed in the symbol of a library's function that old sources can still call."""
    if old.template or not {Flag.INLINE, Flag.PURE}.isdisjoint(old.flags):
        return
    same = [new for new in news if _mangled(new) == _mangled(old) and not new.template]
    if not same:
        callable_ = tuple(new for new in news if new.takes(len(old.parameters)))
        yield Change(ChangeKind.ABI_SYMBOL, old, callable_[:1])
    elif types.parse(same[0].type) != types.parse(old.type):
        yield Change(ChangeKind.ABI_RESULT, old, (same[0],))
    elif (Flag.STATIC in old.flags) != (Flag.STATIC in same[0].flags):
        yield Change(ChangeKind.ABI_STATIC, old, (same[0],))


def _mangled(function: Entity) -> object:
    parameters = [types.as_parameter(each.type) for each in function.parameters]
    return function.scope, parameters, {Flag.CONST, Flag.LVALUE, Flag.RVALUE} & {*function.flags}


def _slots(index: ApiIndex, owner: Entity) -> list[Entity]:
    own = (each for each in index.own(owner) if Flag.VIRTUAL in each.flags)
    return [each for each in own if Flag.OVERRIDE not in each.flags]
