"""The changes that leave sources compiling, and break what was built from them."""

from collections.abc import Iterator, Sequence
from operator import eq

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
            elif (widths := (_width(field), _width(now)))[0] != widths[1] and all(widths):
                yield Change(ChangeKind.ABI_WIDTH, field, (now,), details=widths)
            elif field.type != now.type and types.is_arithmetic(field.type):
                yield Change(ChangeKind.ABI_TYPE, field, (now,), details=(now.written,))


def _width(field: Entity) -> str:
    """That of a bit-field, as it is written; empty for another field."""
    return field.text.partition(" : ")[2].partition(" ")[0]


def vtable_changes(old: ApiIndex, new: ApiIndex, before: Entity, after: Entity) -> Iterator[Change]:
    had, has = _slots(old, before), _slots(new, after)
    # A slot that is added at the end moves nothing, unless users' subclasses have vtables too.
    has_grown = len(has) > len(had) and Flag.FINAL not in before.flags
    if has_grown or moves_a_slot(old, new, before, after):
        added = [each for each in has if all(each.name != slot.name for slot in had)]
        kind = ChangeKind.ABI_VTABLE_SLOT if added else ChangeKind.ABI_VTABLE
        yield Change(kind, before, (after, *added), details=tuple(each.name for each in added))


def moves_a_slot(old: ApiIndex, new: ApiIndex, before: Entity, after: Entity) -> bool:
    """Whether a call through the old vtable reaches another function. New last slots move none."""
    had = _slots(old, before)
    has = _slots(new, after)[: len(had)]
    texts = [each.text for each in had], [each.text for each in has]
    are_swapped = texts[0] != texts[1] and sorted(texts[0]) == sorted(texts[1])
    return are_swapped or [each.name for each in had] != [each.name for each in has]


def symbol_changes(old: Entity, news: Sequence[Entity], *, by_symbol: bool) -> Iterator[Change]:
    """Yields what changed in the symbol of a library's function that old sources can still call."""
    if old.template or not {Flag.INLINE, Flag.PURE}.isdisjoint(old.flags):
        return
    same = [new for new in news if _mangled(new) == _mangled(old) and not new.template]
    if by_symbol and old.symbol and any(new.symbol for new in news):
        same = [new for new in news if new.symbol == old.symbol]
    if not same:
        callable_ = [new for new in news if new.takes(len(old.parameters))]
        callable_.sort(key=lambda new: -sum(map(eq, _parameters(old), _parameters(new))))
        yield Change(ChangeKind.ABI_SYMBOL, old, tuple(callable_[:1]))
    elif _returned(same[0]) != _returned(old):
        yield Change(ChangeKind.ABI_RESULT, old, (same[0],))
    elif (Flag.STATIC in old.flags) != (Flag.STATIC in same[0].flags):
        yield Change(ChangeKind.ABI_STATIC, old, (same[0],))


def _returned(function: Entity) -> object:
    """Its result, as far as that matters to built code, to which all pointers are alike."""
    result = types.parse(function.type)
    return "*" if result.reference or result.core.endswith("*") else result.core


def _mangled(function: Entity) -> object:
    qualifiers = {Flag.CONST, Flag.LVALUE, Flag.RVALUE}.intersection(function.flags)
    return function.scope, _parameters(function), qualifiers


def _parameters(function: Entity) -> list[types.Type]:
    return [types.as_parameter(each.type) for each in function.parameters]


def _slots(index: ApiIndex, owner: Entity) -> list[Entity]:
    """The functions that the class adds to its first base's vtable.

    An override of a later base's function is among them, since that base has a table of its own.
    """
    inherited = {each.name for base in _first_bases(index, owner) for each in index.own(base)}
    has_others = len(owner.bases) > 1 and not index.unread_bases(owner)
    return [
        each
        for each in index.own(owner)
        if Flag.VIRTUAL in each.flags
        if Flag.OVERRIDE not in each.flags
        or (has_others and each.name not in inherited and not each.name.startswith("~"))
    ]


def _first_bases(index: ApiIndex, owner: Entity) -> list[Entity]:
    """The first polymorphic base, whose vtable the class continues, with all its ancestors."""
    bases = filter(None, (index.class_of(base.type) for base in owner.bases))
    return next((index.lineage(base) for base in bases if any(index.virtuals(base))), [])
