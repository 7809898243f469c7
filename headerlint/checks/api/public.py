"""Walks the old release's public names, and gathers what changed for each."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial

from headerlint.checks.api import types
from headerlint.checks.api.change import ApiRule, Breaks, Change, ChangeKind
from headerlint.checks.api.comparison import FUNCTIONS, Comparison
from headerlint.checks.api.index import CONSTRUCTORS
from headerlint.model.api import Entity, Flag, Kind

_HIDDEN_NAMESPACE = re.compile(
    r"(?i)_.*|std|(?:\w*_)?(?:details?|internals?|priv|private)(?:_\w*)?"
)
# A library declares such a global name only to reach into the system or an interpreter.
_RESERVED = re.compile(r"_[A-Z]")
_UNOFFERED = frozenset({Flag.UNSURE, Flag.HELPER})
_UNADDED = _UNOFFERED | {Flag.PRIVATE, Flag.FORWARD, Flag.DELETED}
_NO_NAMES = (Kind.SPECIALIZATION, Kind.DIRECTIVE, Kind.INLINE_NAMESPACE, Kind.USING)
_HIDDEN_MACRO = re.compile(r"_.*|.*_|(?:\w*_)?(?:DETAILS?|INTERNAL|PRIVATE|IMPL)(?:_\w*)?")


def is_hidden(scope: str) -> bool:
    """Whether it lies in a namespace such as `detail`."""
    return any(map(_HIDDEN_NAMESPACE.fullmatch, scope.split("::")))


def _is_private(qualified: str) -> bool:
    return is_hidden(qualified.removeprefix("std::").rpartition("::")[0])


class PublicChanges:
    def __init__(
        self,
        comparison: Comparison,
        is_shipped: Callable[[str], bool],
        is_selected: Callable[[str], bool],
        may_be_unread: Callable[[str], bool],
    ) -> None:
        # `is_shipped` asks of a path in the new release, and `may_be_unread` of a name there.
        self._comparison = comparison
        self._old, self._new = comparison.old, comparison.new
        self._may_be_unread = may_be_unread
        self._public = frozenset(self._old.api.public)
        public = set(filter(is_selected, self._public))
        self._unshipped = {path for path in public if not is_shipped(path)}
        self.uncompared = public - self._unshipped - self._new.files
        """The headers that the new release has, and whose declarations could not be read there."""
        self._compared = public - self.uncompared
        self._parts = {*self._old.api.parts, *self._new.api.parts}

    def __iter__(self) -> Iterator[Change]:
        yield from self._scope("", None)
        for name, olds in self._old.macros.items():
            offered = [
                e for e in olds if e.path in self._compared and _UNOFFERED.isdisjoint(e.flags)
            ]
            if offered and not _HIDDEN_MACRO.fullmatch(name):
                changes = list(self._comparison.of_macro(name))
                yield from self._judged(changes, offered, self._new.macros.get(name, ()))
        for name, old in self._old.inline_namespaces.items():
            if old.path in self._compared and name not in self._new.inline_namespaces:
                now = (e for e in self._new.inline_namespaces.values() if e.scope == old.scope)
                yield Change(ChangeKind.ABI_NAMESPACE, old, tuple(now)[:1])

    def _scope(self, scope: str, owner: Entity | None) -> Iterator[Change]:
        declared = dict(self._old.scopes.get(scope, {}))
        if owner and owner.kind is Kind.CLASS:
            declared.setdefault(CONSTRUCTORS, [owner])
            # Users know a member of a hidden base as a member of this class.
            for base in filter(None, map(self._old.class_of, self._old.ancestors(owner))):
                if self._is_offered(base):
                    break
                inherited = self._old.scopes.get(base.qualified, {})
                declared = {name: [owner] for name in inherited} | declared
        for name, olds in declared.items():
            if olds[0].kind is Kind.NAMESPACE:
                if not _HIDDEN_NAMESPACE.fullmatch(name):
                    yield from self._scope(olds[0].qualified, None)
                continue
            if olds[0].kind is Kind.CLASS and not name.startswith("_"):
                yield from self._specializations(olds[0])
            offered = [e for e in olds if owner or e.path in self._compared]
            offered = [e for e in offered if Flag.FORWARD not in e.flags]
            if (
                not name
                or not offered
                or name.startswith("__")
                or (not scope and _RESERVED.match(name))
            ):
                continue
            changes = [
                c for c in self._comparison.of_name(scope, name) if self._is_own(c, offered, owner)
            ]
            if all(each.kind is Kind.USING for each in offered):
                changes = self._of_using(offered[0], changes)
            if owner:
                yield from changes
            else:
                yield from self._judged(changes, offered, self._new.member(scope, name))
            for each in offered:
                is_open = Flag.PRIVATE not in each.flags and each is not owner
                if each.kind in (Kind.CLASS, Kind.ENUM) and is_open:
                    yield from self._scope(each.qualified, each)
                    break

    def _specializations(self, template: Entity) -> Iterator[Change]:
        if template.template and self._new.lookup(template.qualified):
            for change in self._comparison.lost_specializations(template):
                arguments = types.QUALIFIED_NAME.findall(change.entity.type)
                if change.entity.path in self._compared and not any(map(_is_private, arguments)):
                    yield change

    def not_brought(self, umbrella: str) -> Iterator[Change]:
        """Yields the names of the headers that an umbrella listed, and no longer leads to."""
        if umbrella not in self._compared or umbrella in self._unshipped:
            return
        reached = self._new.closure(umbrella)
        dropped = self._compared.intersection(self._old.api.includes.get(umbrella, ())) - reached
        for old in (each for each in self._old.api.entities if dropped and each.path in dropped):
            is_free = (
                not (old.scope and self._old.class_of(old.scope)) and old.kind is not Kind.MACRO
            )
            if is_free and old.name and not is_hidden(old.scope) and Flag.FORWARD not in old.flags:
                news = [
                    e for e in self._new.member(old.scope, old.name) if Flag.FORWARD not in e.flags
                ]
                if news and not any(each.path in reached for each in news):
                    yield Change(ChangeKind.NOT_BROUGHT, old, (news[0],), details=(umbrella,))

    def added(self, shipped_before: Collection[str]) -> Iterator[Entity]:
        """Yields what is new to users: names, overloads and members, but none of a new class's."""
        unread = set(shipped_before) - self._old.files
        public = set(self._new.api.public) - unread
        for new in self._new.api.entities:
            owner = self._new.class_of(new.scope) if new.scope else None
            if (
                new.kind not in _NO_NAMES
                and (owner or new).path in public
                and _UNADDED.isdisjoint(new.flags)
                and not (is_hidden(new.scope) or new.name.startswith(("_", "~")))
                and (not owner or self._old.class_of(new.scope))
                and self._is_new(new)
            ):
                yield new

    def _is_new(self, new: Entity) -> bool:
        if new.kind is Kind.MACRO:
            return new.name not in self._old.macros and not _HIDDEN_MACRO.fullmatch(new.name)
        name = CONSTRUCTORS if new.kind is Kind.CONSTRUCTOR else new.name
        olds, news = (side.member(new.scope, name) for side in (self._old, self._new))
        # A function whose only overload changed is no addition.
        has_more = len({each.text for each in news}) > len({each.text for each in olds})
        is_overload = new.kind in FUNCTIONS and has_more and Flag.OVERRIDE not in new.flags
        return (not olds and (name != CONSTRUCTORS or bool(new.parameters))) or (
            is_overload
            and bool(olds)
            and not any(self._comparison.signatures.same_signature(old, new) for old in olds)
        )

    def _is_offered(self, entity: Entity) -> bool:
        return not is_hidden(entity.scope) and entity.path in self._public

    def _is_own(self, change: Change, offered: Sequence[Entity], owner: Entity | None) -> bool:
        """Whether the change is reported under this name, and not under another or not at all."""
        entity = change.entity
        if change.breaks is Breaks.SUBCLASSES and entity.kind is Kind.FUNCTION:
            base = self._old.class_of(change.new[0].scope)
            inherits = base and base not in offered and self._is_offered(base)
            return not (inherits and base in self._old.lineage(offered[0]))
        if change.kind is ChangeKind.LOST_BASE:
            base = self._old.class_of(str(change.details[0]))
            return bool(base and self._is_offered(base))
        if owner and Flag.OVERRIDE in entity.flags and change.rule is not ApiRule.ABI:
            return not any(
                self._is_offered(base)
                and any(
                    c.old
                    and c.rule is change.rule
                    and self._comparison.signatures.same_signature(c.old, entity)
                    for c in self._comparison.of_name(base.qualified, entity.name)
                )
                for base in self._old.lineage(owner)[1:]
            )
        return bool(owner) or entity.kind is not Kind.FUNCTION or entity.path in self._compared

    def _of_using(self, using: Entity, changes: list[Change]) -> list[Change]:
        """Keeps only a using-declaration's removal: its target is compared where it is declared."""
        gone = [change for change in changes if change.kind is ChangeKind.REMOVED]
        return [replace(change, old=using) for change in gone[:1]]

    def _judged(
        self, changes: Sequence[Change], offered: Sequence[Entity], news: Sequence[Entity]
    ) -> Iterator[Change]:
        """Adds what follows from the headers in which a name outside any class stands."""
        homes = {each.path for each in offered}
        if homes <= self._unshipped and self._may_be_unread(offered[0].name):
            return
        defined = [each for each in news if Flag.FORWARD not in each.flags]
        is_direct = homes.isdisjoint(self._unshipped) and homes.isdisjoint(self._parts)
        # A name that is now a namespace stands in no one header.
        for old in offered if is_direct and all(each.path for each in defined) else ():
            is_twin = partial(self._comparison.signatures.same_signature, old)
            same = list(filter(is_twin, defined)) or defined
            reached = self._new.closure(old.path)
            is_anywhere = old.kind not in FUNCTIONS and any(each.path in homes for each in defined)
            if same and not is_anywhere and not any(each.path in reached for each in same):
                yield Change(ChangeKind.OTHER_HEADER, old, (same[0],))
                break
        for change in changes:
            # The definition may have moved to a header that was not read.
            is_lost = change.new and Flag.FORWARD in change.new[0].flags
            if not (is_lost and homes & self._parts and self._may_be_unread(offered[0].name)):
                yield change
