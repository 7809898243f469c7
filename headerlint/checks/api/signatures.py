"""Compares an old function with the new overloads of its name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from heapq import nlargest

from headerlint.checks.api import types
from headerlint.checks.api.change import Breaks, Change, ChangeKind
from headerlint.checks.api.conversions import Conversions
from headerlint.checks.api.index import CONSTRUCTORS, ApiIndex
from headerlint.model.api import Entity, Flag, Kind, Parameter
from headerlint.model.wording import count

_MOST_OVERLOADS = 64
_QUALIFIERS = frozenset({Flag.CONST, Flag.LVALUE, Flag.RVALUE})
_LITERAL = re.compile(r'true|false|-?\d[\d.]*(?:[eE][-+]?\d+)?(?=[uUlLfF]*$)|"[^"]*"')


class Signatures:
    def __init__(self, old: ApiIndex, new: ApiIndex) -> None:
        self._old, self._new = old, new
        self._inline = {e.name for side in (old, new) for e in side.inline_namespaces.values()}
        self.conversions = Conversions(new)
        self.renamed = cache(self._renamed)
        self._forerunners = cache(self._find_forerunners)

    def same_type(self, old: Entity | Parameter, new: Entity | Parameter) -> bool:
        """Whether both have one type, or spell it alike through an alias that changed."""
        read = types.as_parameter if isinstance(old, Parameter) else types.parse
        return read(old.written) == read(new.written) or (
            read(self.renamed(old.type)) == read(self.renamed(new.type))
        )

    def same_signature(self, old: Entity, new: Entity) -> bool:
        """Whether a function that is declared as `old` is overrides `new`."""
        return (
            old.name == new.name
            and len(old.parameters) == len(new.parameters)
            and _QUALIFIERS.intersection(old.flags) == _QUALIFIERS.intersection(new.flags)
            and all(
                self.same_type(a, b) or (types.is_dependent(a.type + b.type))
                for a, b in zip(old.parameters, new.parameters, strict=True)
            )
        )

    def yields(self, new: str, old: str) -> bool:
        """Whether a result or a variable of the new type serves where one of the old did."""
        given, wanted = types.parse(self.renamed(new)), types.parse(self.renamed(old))
        return wanted.core == "void" or self.conversions.binds(given, wanted)

    def for_callers(self, old: Entity, news: Sequence[Entity]) -> Iterator[Change]:
        same = [new for new in news if self.same_signature(old, new)]
        if strictly := [
            new for new in same if all(map(self.same_type, old.parameters, new.parameters))
        ]:
            # It wins over the other overloads, also if it is deleted or private.
            news = [*strictly, *(new for new in news if not strictly[0].takes(_fewest(old)))]
        for number in range(len(old.parameters), _fewest(old) - 1, -1):
            objections = [each for new in news if (each := self.objection(old, new, number))]
            if len(objections) == len(news):
                ranks = [(not self.is_overload_of(new, old), _likeness(old, new)) for new in news]
                nearest = ranks.index(max(ranks))
                fits = [new for new in news if new.takes(number)]
                is_total = all(_refusal(old, new) for new in fits)
                breaks = Breaks.CALLS if is_total else Breaks.SOME_USES
                yield replace(objections[nearest], breaks=breaks)
                return
        takers = [n for n in news if not self.objection(old, n, len(old.parameters))]
        if len(takers) == 1 and (change := _silent_change(old, takers[0])):
            yield change

    def for_overriders(self, old: Entity, owner: Entity) -> Iterator[Change]:
        """Yields what breaks the overrides of `old`. `owner` is its class in the new release."""
        namesakes = [each for each in self._new.virtuals(owner) if each.name == old.name]
        new = next((each for each in namesakes if self.same_signature(old, each)), None)
        if new is None:
            if Flag.OVERRIDE in old.flags and self._new.unread_bases(owner):
                return
            members = self._new.member(owner.qualified, old.name)
            new = next((each for each in members if self.same_signature(old, each)), None)
            kind = ChangeKind.VIRTUAL_SIGNATURE if namesakes and not new else ChangeKind.NOT_VIRTUAL
            new = new or max(namesakes or members, key=lambda e: _likeness(old, e), default=None)
        elif Flag.FINAL in new.flags:
            kind = ChangeKind.FINAL
        elif Flag.NOEXCEPT in new.flags and Flag.NOEXCEPT not in old.flags:
            kind = ChangeKind.VIRTUAL_NOEXCEPT
        elif not self._is_covariant(old, new):
            kind = ChangeKind.VIRTUAL_RESULT
        else:
            return
        yield Change(kind, old, (new,) if new else (), Breaks.OVERRIDES)

    def is_overload_of(self, new: Entity, old: Entity) -> bool:
        """Whether `new` stood beside `old` in the old release already."""
        name = CONSTRUCTORS if old.kind is Kind.CONSTRUCTOR else old.name
        beside = (each for each in self._forerunners(old.scope, name, new) if each.text != old.text)
        return any(beside) and not self.same_signature(old, new)

    def _find_forerunners(self, scope: str, name: str, new: Entity) -> list[Entity]:
        """The old overloads that have the signature of `new`."""
        olds = likeliest(new, self._old.member(scope, name))
        return [each for each in olds if self.same_signature(each, new)]

    def _is_covariant(self, old: Entity, new: Entity) -> bool:
        if self.same_type(old, new) or types.is_dependent(old.type + new.type):
            return True
        indirect = old.type.endswith(("*", "&")) and old.type[-1] == new.type[-1]
        return indirect and self.yields(old.type, new.type)

    def objection(self, old: Entity, new: Entity, number: int) -> Change | None:
        """Why `new` cannot take a call of `old` with so many arguments; None if it can."""

        def because(kind: ChangeKind, *details: str | int) -> Change:
            return Change(kind, old, (new,), details=details)

        if refusal := _refusal(old, new):
            return refusal
        if not new.takes(number):
            return because(ChangeKind.ARGUMENTS, count(number, "argument"))
        if Flag.VARIADIC in old.flags and Flag.VARIADIC not in new.flags and not old.template:
            return because(ChangeKind.NOT_VARIADIC)
        for position, (a, b) in enumerate(
            zip(old.parameters[:number], new.parameters, strict=False), 1
        ):
            given, wanted = (types.as_parameter(self.renamed(each.type)) for each in (a, b))
            if not (self.same_type(a, b) or self.conversions.binds(given, wanted)):
                return because(ChangeKind.PARAMETER_TYPE, position, a.written, b.written)
        if not (self.same_type(old, new) or self.yields(new.type, old.type)):
            return because(ChangeKind.RESULT)
        if (
            Flag.CONST in old.flags
            and old.scope == new.scope
            and not {Flag.CONST, Flag.STATIC} & {*new.flags}
        ):
            return because(ChangeKind.NOT_CONST)
        if {Flag.LVALUE, Flag.RVALUE}.isdisjoint(old.flags) and Flag.RVALUE in new.flags:
            return because(ChangeKind.RVALUE_ONLY)
        if Flag.EXPLICIT in new.flags and Flag.EXPLICIT not in old.flags and number < 2:
            # A subclass names its base's constructor, and so converts nothing.
            converts = old.kind is not Kind.CONSTRUCTOR or (
                number and Flag.PROTECTED not in old.flags
            )
            return because(ChangeKind.EXPLICIT) if converts else None
        if Flag.STATIC in old.flags and Flag.STATIC not in new.flags:
            return because(ChangeKind.NOT_STATIC)
        return None

    def _renamed(self, spelled: str) -> str:
        """The type in the new release's terms, where a class may have left an alias behind."""

        def current(found: re.Match[str]) -> str:
            name = "::".join(part for part in found[0].split("::") if part not in self._inline)
            for each in self._new.lookup(name):
                if each.kind in (Kind.CLASS, Kind.ENUM):
                    return each.qualified
                if each.kind in (Kind.ALIAS, Kind.USING):
                    is_plain = each.type and not each.template
                    return each.type if is_plain else "type-parameter-of-alias"
            return name

        return types.QUALIFIED_NAME.sub(current, spelled)


def likeliest(function: Entity, overloads: Sequence[Entity]) -> Sequence[Entity]:
    """The overloads, or of very many those that share most parameter types with the function."""
    if len(overloads) <= _MOST_OVERLOADS:
        return overloads
    own = {each.type for each in function.parameters}
    return nlargest(
        _MOST_OVERLOADS, overloads, key=lambda other: sum(p.type in own for p in other.parameters)
    )


def narrowed_access(old: Entity, new: Entity) -> Change | None:
    for flag, breaks in ((Flag.PRIVATE, Breaks.EVERY_USE), (Flag.PROTECTED, Breaks.SOME_USES)):
        if flag in new.flags and flag not in old.flags:
            return Change(ChangeKind.ACCESS, old, (new,), breaks, (flag,))
    return None


def _refusal(old: Entity, new: Entity) -> Change | None:
    is_deleted = Flag.DELETED in new.flags
    return Change(ChangeKind.DELETED, old, (new,)) if is_deleted else narrowed_access(old, new)


def _fewest(function: Entity) -> int:
    return sum(not each.default for each in function.parameters)


def _likeness(old: Entity, new: Entity) -> tuple[int, int]:
    shared = sum(
        (types.as_parameter(a.type) == types.as_parameter(b.type)) + (a.name == b.name)
        for a, b in zip(old.parameters, new.parameters, strict=False)
    )
    return shared, -abs(len(old.parameters) - len(new.parameters))


def _silent_change(old: Entity, new: Entity) -> Change | None:
    names = [each.name for each in new.parameters]
    for position, (a, b) in enumerate(zip(old.parameters, new.parameters, strict=False), 1):
        # A name of one or two letters says too little about an argument's meaning.
        if len(a.name) > 2 and a.name != b.name and a.name in names:
            moved = position, a.name, b.name
            return Change(ChangeKind.PARAMETER_ORDER, old, (new,), Breaks.MEANING, moved)
        before, after = _value(a.default), _value(b.default)
        if None not in (before, after) and before != after:
            defaults = b.name or position, a.default, b.default
            return Change(ChangeKind.DEFAULT, old, (new,), Breaks.MEANING, defaults)
    return None


def _value(default: str) -> float | str | None:
    if not (found := _LITERAL.match(default)) or default[found.end() :].strip("uUlLfF"):
        return None
    text = {"true": "1", "false": "0"}.get(found[0], found[0])
    return text if text.startswith('"') else float(text)
