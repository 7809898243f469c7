"""Compares a class as a whole: its bases, its pure virtuals and its constructors."""

from collections.abc import Iterator, Sequence

from headerlint.checks.api import types
from headerlint.checks.api.change import Breaks, Change, ChangeKind
from headerlint.checks.api.conversions import Conversions
from headerlint.checks.api.index import CONSTRUCTORS, ApiIndex
from headerlint.checks.api.signatures import Signatures
from headerlint.model.api import Entity, Flag, Kind, Parameter
from headerlint.model.graph import walk


def constructors(index: ApiIndex, owner: Entity) -> Sequence[Entity]:
    """The constructors that a class declares or inherits, and those that the compiler adds."""

    def implicit(text: str, *parameters: Parameter) -> Entity:
        where = owner.qualified, owner.path, owner.line
        text = f"{owner.name}({text}) /* implicit */"
        flags = (Flag.INLINE, Flag.IMPLICIT)
        return Entity(Kind.CONSTRUCTOR, owner.name, *where, text, flags, "void", "void", parameters)

    found = list(index.member(owner.qualified, CONSTRUCTORS))
    own = index.scopes.get(owner.qualified, {}).get(CONSTRUCTORS, ())
    if all(each.kind is Kind.USING for each in own):
        found.append(implicit(""))
    conversions = Conversions(index)
    if not any(conversions.special_constructor(owner, each) for each in ("&", "&&")):
        spelled = f"const {owner.qualified} &"
        found.append(implicit(f"const {owner.name} &", Parameter("", spelled, spelled)))
    return found


def differs(old: ApiIndex, new: ApiIndex, before: Entity, after: Entity) -> bool:
    """Whether a class has other bases, fields or special members, on which its uses depend."""

    def shape(index: ApiIndex, owner: Entity) -> object:
        return owner.bases, [
            (each.text, each.type, each.flags)
            for each in index.own(owner)
            if each.kind in (Kind.FIELD, Kind.CONSTRUCTOR)
            or each.name.startswith(("~", "operator="))
        ]

    return shape(old, before) != shape(new, after)


def is_implicit_copy(constructor: Entity) -> bool:
    return Flag.IMPLICIT in constructor.flags and bool(constructor.parameters)


def is_memberwise_copyable(index: ApiIndex, owner: Entity) -> bool:
    """Whether the copy constructor that the compiler adds to it surely works."""

    def parts(each: Entity) -> list[str]:
        fields = [member.type for member in index.own(each) if member.kind is Kind.FIELD]
        return [types.parse(spelled).core for spelled in (*fields, *(b.type for b in each.bases))]

    held = walk([owner], lambda each: filter(None, map(index.class_of, parts(each))))
    cores = (core for each, _ in held for core in parts(each))
    return all(map(Conversions(index).is_copyable, cores)) and not pure_virtuals(index, owner)


def can_be_derived_from(index: ApiIndex, owner: Entity) -> bool:
    usable = (
        each
        for each in constructors(index, owner)
        if {Flag.PRIVATE, Flag.DELETED}.isdisjoint(each.flags) and not is_implicit_copy(each)
    )
    return owner.kind is Kind.CLASS and Flag.FINAL not in owner.flags and any(usable)


def pure_virtuals(index: ApiIndex, owner: Entity) -> list[Entity]:
    """The virtual functions that a subclass has to override."""
    last: dict[object, Entity] = {}
    for each in index.virtuals(owner):
        signature = tuple(types.as_parameter(p.type) for p in each.parameters)
        last.setdefault((each.name, signature, Flag.CONST in each.flags), each)
    # In a template, an override and the function that it overrides spell their types differently.
    loose = {e.name for e in last.values() if Flag.PURE not in e.flags}
    return [
        each
        for each in last.values()
        if Flag.PURE in each.flags
        and not (each.name in loose and any(types.is_dependent(p.type) for p in each.parameters))
    ]


def new_pure_virtuals(
    old: ApiIndex, new: ApiIndex, signatures: Signatures, before: Entity, after: Entity
) -> Iterator[Change]:
    had = list(old.virtuals(before))
    was_pure = pure_virtuals(old, before)
    now = list(new.virtuals(after))
    # One whose signature changed is reported as that.
    changed = {a.name for a in was_pure if not any(signatures.same_signature(a, b) for b in now)}
    for each in pure_virtuals(new, after):
        if each.name in changed or any(signatures.same_signature(a, each) for a in was_pure):
            continue
        former = next((a for a in had if signatures.same_signature(a, each)), None)
        if former or not old.unread_bases(before) - new.unread_bases(after):
            kind = ChangeKind.PURE if former else ChangeKind.NEW_PURE
            yield Change(kind, former, (each,), Breaks.SUBCLASSES)


def lost_bases(old: ApiIndex, new: ApiIndex, before: Entity, after: Entity) -> Iterator[Entity]:
    """The direct public bases that still exist, and that it no longer converts to."""
    if new.unread_bases(after) - old.unread_bases(before):
        return
    kept = {each.qualified for each in map(new.class_of, new.ancestors(after)) if each}
    for base in before.bases:
        known = new.class_of(base.type) if base.public else None
        if known and known.qualified not in (*kept, after.qualified):
            yield known
