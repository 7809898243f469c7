"""Compares what one name means in two releases."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cache, cached_property, partial

from msgspec.structs import replace

from headerlint.checks.api import abi, classes, types
from headerlint.checks.api.change import ApiRule, Breaks, Change, ChangeKind
from headerlint.checks.api.index import CONSTRUCTORS, ApiIndex
from headerlint.checks.api.macros import macro_changes
from headerlint.checks.api.signatures import Signatures, likeliest, narrowed_access
from headerlint.model.api import Api, Entity, Flag, Kind, Parameter

FUNCTIONS = (Kind.FUNCTION, Kind.CONSTRUCTOR)
TYPES = (Kind.CLASS, Kind.ENUM, Kind.ALIAS)
_VALUES = (Kind.FIELD, Kind.VARIABLE, Kind.ENUMERATOR)
_NEARBY = 25
# C++20 rewrites a comparison in terms of these.
_REWRITTEN = {"operator!=": "operator==", "operator==": "operator<=>"} | dict.fromkeys(
    ("operator<", "operator>", "operator<=", "operator>="), "operator<=>"
)


class Comparison:
    def __init__(self, old: Api, new: Api, *, layouts: bool = True, suspects: bool = False) -> None:
        """Indexes both APIs. Without `layouts`, sizes and offsets are not compared.

        With `suspects`, a declaration that differs and seems to break nobody is a change too, for
        a compile to settle.
        """
        self.old, self.new = ApiIndex(old), ApiIndex(new)
        self.signatures = Signatures(self.old, self.new)
        self.layouts = layouts
        self.suspects = suspects
        # A saved report may have no symbols, and a renamed namespace or string ABI changes all.
        self._by_symbol = (
            layouts
            and all(any(each.symbol for each in side.entities) for side in (old, new))
            and self.old.inline_namespaces.keys() <= self.new.inline_namespaces.keys()
        )
        self._is_base = cache(partial(classes.can_be_derived_from, self.old))
        self._operands_of = cache(self._find_operands)
        self._fresh_in = cache(self._find_fresh)
        self.of_name = cache(lambda scope, name: list(self._of_name(scope, name)))
        """The changes to `scope::name`, where `scope` is qualified as in the old release."""

    def of_macro(self, name: str) -> Iterator[Change]:
        old = min(self.old.macros[name], key=lambda each: Flag.UNSURE in each.flags)
        if news := self.new.macros.get(name):
            yield from macro_changes(old, news)
        elif not self.new.member("", name):
            yield self._removed(old)

    def overloads(self, scope: str, name: str) -> Sequence[Entity]:
        """What the new release has under an old name."""
        return _members(self.new, self._new_scope(scope), name)

    def _new_scope(self, scope: str) -> str:
        found = self.new.definition(scope) if scope else None
        return found.qualified if found else scope

    def _of_name(self, scope: str, name: str) -> Iterator[Change]:
        before = self.old.class_of(scope) if scope else None
        after = self.new.class_of(scope) if before else None
        if (before and not after) or name.startswith("~"):
            return  # What became of the class says it all.
        olds, news = _members(self.old, scope, name), self.overloads(scope, name)
        if any(each.kind is Kind.USING for each in news) or (
            not before and name in self.new.macros
        ):
            return
        # Nearly every function is as it was, and so needs no judging.
        kept = {self._unplaced(each) for each in news if each.kind in FUNCTIONS}
        touched = [each for each in _distinct(olds) if self._unplaced(each) not in kept]
        is_base = bool(touched and before and self._is_base(before))
        for old in touched:
            is_open = is_base and Flag.VIRTUAL in old.flags and Flag.FINAL not in old.flags
            is_usable = {Flag.PRIVATE, Flag.DELETED}.isdisjoint(old.flags) and (
                is_base or Flag.PROTECTED not in old.flags
            )
            if not (is_usable or is_open) or self._may_be_implicit(old, before, after):
                continue
            if not (rivals := likeliest(old, news) or self._operators(old)):
                yield self._removed(old, scope)
                continue
            changes = list(self._of_entity(old, rivals, before)) if is_usable else []
            if is_open and after and Flag.FINAL not in after.flags:
                changes += self.signatures.for_overriders(old, after)
            is_broken = any(c.rule in (ApiRule.CHANGED, ApiRule.REMOVED) for c in changes)
            if old.kind in FUNCTIONS and not is_broken and not (before and before.template):
                fresh = [n for n in rivals if not self.signatures.is_overload_of(n, old)]
                changes += abi.symbol_changes(old, fresh, by_symbol=self._by_symbol)
            if self.suspects and is_usable and not is_broken:
                changes += self._suspicions(old, rivals)
            yield from changes

    def _unplaced(self, entity: Entity) -> Entity:
        return replace(entity, path="", line=0, symbol=entity.symbol if self._by_symbol else "")

    def _suspicions(self, old: Entity, news: Sequence[Entity]) -> Iterator[Change]:
        """Yields what only a compile of its uses can settle, for a declaration that differs."""
        if Flag.FORWARD in old.flags or old.kind in (Kind.USING, Kind.NAMESPACE, Kind.ALIAS):
            return
        if old.name.startswith("operator") and not old.name[8:9].isidentifier():
            return  # A member and a free function are used alike, which the uses cannot show.
        if old.kind is not Kind.CLASS:
            # With `int` for a template's parameter, a use may fail for that reason alone.
            is_generic = old.template or any(types.is_dependent(t) for _, t in _types_in([old]))
            is_settled = is_generic or any(each.text == old.text for each in news)
            # Where an alias has changed, users who spell the type as the header does follow it.
            spelled, pairs = _types_in([old]), _types_in(news)
            if not (is_settled or {w for w, _ in spelled - pairs} & {w for w, _ in pairs}):
                yield _for_some_uses(ChangeKind.USE, old, news[0])
        elif (after := self.new.class_of(old.qualified)) and classes.differs(
            self.old, self.new, old, after
        ):
            names = {CONSTRUCTORS, "operator="}
            names |= {
                e.name for e in self.old.own(old) if e.kind is Kind.FIELD or Flag.PURE in e.flags
            }
            special = (change for name in names for change in self.of_name(old.qualified, name))
            if not any(c.rule in (ApiRule.CHANGED, ApiRule.REMOVED) for c in special):
                yield _for_some_uses(ChangeKind.USE, old, after)
            if self.layouts and old.qualified in self._passed_by_value:
                yield Change(ChangeKind.ABI_PASSING, old, (after,))

    @cached_property
    def _passed_by_value(self) -> set[str]:
        linked = (each for each in self.old.api.entities if each.symbol)
        return {types.parse(each).core for _, each in _types_in(linked) if not each.endswith("&")}

    def lost_specializations(self, template: Entity) -> Iterator[Change]:
        """Yields a suspicion for each specialization that its header no longer brings."""
        news = self.new.specialized.get(template.qualified, ())
        for old in self.old.specialized.get(template.qualified, ()) if self.suspects else ():
            reached = self.new.closure(old.path)
            if old.type and not any(new.type == old.type and new.path in reached for new in news):
                yield Change(ChangeKind.USE, old, (), Breaks.SOME_USES)

    def _may_be_implicit(self, old: Entity, before: Entity | None, after: Entity | None) -> bool:
        """Whether the compiler, or a base that was not read, may supply the member."""
        if not (before and after):
            return False
        if old.kind is Kind.USING:
            return True
        if old.kind is Kind.CONSTRUCTOR:
            is_copy = classes.is_implicit_copy(old)
            return is_copy and not classes.is_memberwise_copyable(self.old, before)
        if self.new.member(after.qualified, old.name) and old.name != "operator=":
            return False
        unread = self.new.unread_bases(after)
        inherits = unread if Flag.OVERRIDE in old.flags else unread - self.old.unread_bases(before)
        return bool(inherits) or self._is_implicit_assignment(old, before, after)

    def _is_implicit_assignment(self, old: Entity, before: Entity, after: Entity) -> bool:
        """Whether it is a copy or move assignment that the new class does not declare."""
        if old.name != "operator=" or not types.takes_own_type(old, before.qualified):
            return False
        return not any(
            types.takes_own_type(each, after.qualified)
            for each in self.new.member(after.qualified, old.name)
        )

    def _of_entity(
        self, old: Entity, news: Sequence[Entity], owner: Entity | None
    ) -> Iterator[Change]:
        if old.kind in FUNCTIONS:
            yield from self._of_function(old, news, owner)
            return
        if old.kind in (Kind.USING, Kind.NAMESPACE) or Flag.FORWARD in old.flags:
            return
        family = TYPES if old.kind in TYPES else (*_VALUES, Kind.CONCEPT)
        alike = [each for each in news if each.kind in (*family, Kind.NAMESPACE)]
        if not alike:
            is_pointer = "(" in old.type and old.kind is Kind.VARIABLE
            if not is_pointer:
                yield Change(ChangeKind.OTHER_KIND, old, (news[0],))
            return
        new = min(alike, key=lambda each: (Flag.FORWARD in each.flags, each.kind is not old.kind))
        if change := narrowed_access(old, new):
            yield change
        elif old.kind in TYPES:
            yield from self._of_type(old, new)
        else:
            yield from self._of_value(old, new)
        yield from self._deprecation(old, [new])

    def _of_function(
        self, old: Entity, news: Sequence[Entity], owner: Entity | None
    ) -> Iterator[Change]:
        if (
            old.name.startswith("operator")
            and not old.name[8:9].isspace()
            and not old.name[8:9].isidentifier()
        ):
            free = _as_free(old, owner)
            if any(
                not list(self.signatures.for_callers(free, [each])) for each in self._operators(old)
            ):
                return
        rivals = [each for each in news if each.kind in FUNCTIONS]
        if not rivals:
            return  # An object or a type may be called too, which a compile shows.
        if owner and old.kind is Kind.CONSTRUCTOR and classes.pure_virtuals(self.old, owner):
            old = replace(old, flags=(*old.flags, Flag.PROTECTED))
        for change in self.signatures.for_callers(old, rivals):
            if self._stood_beside(change.new[0], old):
                yield Change(ChangeKind.LOST_OVERLOAD, old, (), change.breaks)
            else:
                yield change
        same = [each for each in rivals if self.signatures.same_signature(old, each)]
        yield from self._deprecation(
            old, same or [n for n in rivals if n.takes(len(old.parameters))]
        )

    def _stood_beside(self, new: Entity, old: Entity) -> bool:
        """Whether the nearest new declaration is no successor, but another overload."""
        if old.kind is Kind.CONSTRUCTOR and types.takes_own_type(new, new.scope):
            return not types.takes_own_type(old, old.scope)
        return self.signatures.is_overload_of(new, old)

    def _operators(self, old: Entity) -> list[Entity]:
        """All operators that could serve in its place, members among them, as free functions."""
        if not old.name.startswith("operator") or old.name[8:].strip(" _")[:1].isalnum():
            return []
        owner = self.old.class_of(old.scope) if old.scope else None
        operands = [self._operand(each) for each in _as_free(old, owner).parameters]
        named = {each for each in operands if each and not each.startswith("std::")}
        related = {b for n in named if (c := self.new.class_of(n)) for b in self.new.ancestors(c)}
        simple = {types.template_name(each).rpartition("::")[2] for each in named | related}
        found = []
        for name in filter(None, (old.name, _REWRITTEN.get(old.name))):
            for each in self._free_operators(name, frozenset(simple)):
                found.append(
                    replace(each, name=old.name, type=old.type) if name != old.name else each
                )
        return list(likeliest(_as_free(old, owner), found))

    def _free_operators(self, name: str, classes_named: frozenset[str]) -> Iterator[Entity]:
        """Yields the operators of one name that take any of these classes, as free functions."""
        return (free for free, taken in self._operands_of(name) if taken & classes_named)

    def _find_operands(self, name: str) -> list[tuple[Entity, frozenset[str]]]:
        named = self.new.named.get(name, ())
        free = (_as_free(e, self.new.class_of(e.scope) if e.scope else None) for e in named)
        return [
            (each, frozenset(self._operand(p).rpartition("::")[2] for p in each.parameters))
            for each in free
        ]

    def _operand(self, parameter: Parameter) -> str:
        core = types.parse(self.signatures.renamed(parameter.type)).core
        return types.template_name(core) if types.is_named(core) else ""

    def _of_type(self, old: Entity, new: Entity) -> Iterator[Change]:
        if change := _template_change(old, new):
            yield change
        elif old.kind is Kind.ALIAS:
            if new.kind is Kind.ALIAS and old.written and not self._is_interchangeable(old, new):
                yield _for_some_uses(ChangeKind.ALIAS, old, new)
        elif Flag.FORWARD in new.flags:
            yield _for_some_uses(ChangeKind.INCOMPLETE, old, new)
        elif after := self.new.class_of(old.qualified):
            yield from self._of_class(old, after)

    def _of_class(self, before: Entity, after: Entity) -> Iterator[Change]:
        old, new = self.old, self.new
        if before.kind is Kind.ENUM and Flag.SCOPED in {*after.flags} - {*before.flags}:
            yield _for_some_uses(ChangeKind.SCOPED, before, after)
        for base in classes.lost_bases(old, new, before, after):
            yield _for_some_uses(ChangeKind.LOST_BASE, before, after, base.qualified)
        if self._is_base(before):
            if Flag.FINAL in after.flags:
                yield Change(ChangeKind.FINAL, before, (after,), Breaks.SUBCLASSES)
            else:
                yield from classes.new_pure_virtuals(old, new, self.signatures, before, after)
        if self.layouts:
            yield from abi.layout_changes(old, new, before, after)
        yield from abi.vtable_changes(old, new, before, after)

    def _of_value(self, old: Entity, new: Entity) -> Iterator[Change]:
        was, now = types.parse(old.type), types.parse(new.type)
        if old.kind is Kind.ENUMERATOR or not (old.type and new.type):
            if old.kind is new.kind and old.value != new.value:
                yield Change(ChangeKind.ABI_VALUE, old, (new,))
        elif old.kind is Kind.VARIABLE and new.kind is Kind.FIELD:
            yield _for_some_uses(ChangeKind.NOT_STATIC, old, new)
        elif now.const and not was.const:
            yield _for_some_uses(ChangeKind.CONST, old, new)
        elif not self._is_interchangeable(old, new, writes=not was.const):
            yield _for_some_uses(ChangeKind.TYPE, old, new)
        elif old.kind is Kind.VARIABLE and was.core != now.core and not was.const:
            yield Change(ChangeKind.ABI_TYPE, old, (new,), details=(new.type,))

    def _is_interchangeable(self, old: Entity, new: Entity, writes: bool = True) -> bool:
        signatures = self.signatures
        was, now = (types.as_parameter(signatures.renamed(each.type)).core for each in (old, new))
        converts = signatures.conversions.converts
        return signatures.same_type(old, new) or (
            converts(now, was) and (not writes or converts(was, now))
        )

    def _deprecation(self, old: Entity, news: Sequence[Entity]) -> Iterator[Change]:
        if (
            news
            and Flag.DEPRECATED not in old.flags
            and all(Flag.DEPRECATED in n.flags for n in news)
        ):
            # An enumerator is deprecated along with its enum.
            enum = self.new.class_of(old.scope) if old.kind is Kind.ENUMERATOR else None
            if not (enum and Flag.DEPRECATED in enum.flags):
                yield Change(ChangeKind.DEPRECATED, old, (news[0],))

    def _removed(self, old: Entity, scope: str = "") -> Change:
        found = [
            each for each in self.new.named.get(old.name, ()) if self._is_fresh(each, old.kind)
        ]
        alike = [each for each in found if self.signatures.same_signature(old, each)]
        # Many classes have a member of any common name.
        moved = alike if len(found) > 1 or self.old.class_of(old.scope) else found
        if len(moved) != 1:
            fresh = self._fresh_in(scope, old.path, old.kind)
            # A renamed declaration stays about where it was.
            at = bisect_left(fresh, old.line, key=lambda each: each.line)
            near = {each.name: each for each in fresh[max(at - _NEARBY, 0) : at + _NEARBY]}
            moved = [near[n] for n in get_close_matches(old.name, near, 1, 0.75)]
        return Change(ChangeKind.REMOVED, old, (), successor=moved[0] if moved else None)

    def _is_fresh(self, new: Entity, kind: Kind) -> bool:
        """Whether it is of this kind, open to users, and has a name that the old release lacks."""
        is_macro = new.kind is Kind.MACRO
        known = self.old.macros.get(new.name) if is_macro else self.old.member(new.scope, new.name)
        return not known and new.kind is kind and Flag.PRIVATE not in new.flags

    def _find_fresh(self, scope: str, path: str, kind: Kind) -> list[Entity]:
        """The new names of one scope and file, by line."""
        scopes, is_macro = self.new.scopes, kind is Kind.MACRO
        around = self.new.macros if is_macro else scopes.get(self._new_scope(scope), {})
        there = (each for same in around.values() if same and same[0].path == path for each in same)
        return sorted((e for e in there if self._is_fresh(e, kind)), key=lambda each: each.line)


def _members(index: ApiIndex, scope: str, name: str) -> Sequence[Entity]:
    owner = index.class_of(scope) if name == CONSTRUCTORS else None
    return classes.constructors(index, owner) if owner else index.member(scope, name)


def _types_in(entities: Iterable[Entity]) -> set[tuple[str, str]]:
    """The types of the declarations and of their parameters, each as written and as it is."""
    found = set()
    for each in entities:
        found |= {(each.written, each.type), *((p.written, p.type) for p in each.parameters)}
    return found


def _distinct(entities: Sequence[Entity]) -> list[Entity]:
    """One declaration for each thing that is declared several times, the fullest."""
    found: dict[object, Entity] = {}
    for each in sorted(
        entities,
        key=lambda e: (Flag.FORWARD in e.flags, e.kind is Kind.ALIAS, Flag.INLINE not in e.flags),
    ):
        parameters = tuple(types.as_parameter(p.type) for p in each.parameters)
        qualifiers = frozenset({Flag.CONST, Flag.LVALUE, Flag.RVALUE}.intersection(each.flags))
        found.setdefault(
            (each.kind in TYPES, parameters, qualifiers, each.kind in FUNCTIONS and each.template),
            each,
        )
    return list(found.values())


def _as_free(operator: Entity, owner: Entity | None) -> Entity:
    if not owner:
        return operator
    this = f"const {owner.qualified} &" if Flag.CONST in operator.flags else f"{owner.qualified} &"
    flags = tuple(flag for flag in operator.flags if flag is not Flag.CONST)
    return replace(
        operator, flags=flags, parameters=(Parameter("", this, this), *operator.parameters)
    )


def _for_some_uses(kind: ChangeKind, old: Entity, new: Entity, *details: str | int) -> Change:
    return Change(kind, old, (new,), Breaks.SOME_USES, details)


def _template_change(old: Entity, new: Entity) -> Change | None:
    if not old.template or not new.template:
        if old.template == new.template or new.kind is Kind.NAMESPACE:
            return None
        kind = ChangeKind.TEMPLATE if new.template else ChangeKind.NOT_TEMPLATE
        return _for_some_uses(kind, old, new)
    (fewest, most), (needed, allowed) = old.template, new.template
    if needed > fewest + (most < 0):
        return _for_some_uses(ChangeKind.NEEDS_TEMPLATE_ARGUMENTS, old, new, needed, fewest)
    if 0 <= allowed < most:
        return _for_some_uses(ChangeKind.TAKES_TEMPLATE_ARGUMENTS, old, new, allowed, most)
    return None
