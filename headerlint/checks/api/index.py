"""Looks names up in one release's API, through aliases, using-directives and bases."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from headerlint.checks.api import types
from headerlint.model.api import Api, Entity, Flag, Kind
from headerlint.model.graph import reachable, walk

CONSTRUCTORS = "(constructor)"
"""The name under which a class holds its constructors, whatever alias leads to it."""
_ACCESS = (Flag.PROTECTED, Flag.PRIVATE)
_SCOPES = (Kind.CLASS, Kind.ENUM, Kind.NAMESPACE)


class ApiIndex:
    def __init__(self, api: Api) -> None:
        self.api = api
        self.files = frozenset(api.files)
        self.scopes: dict[str, dict[str, list[Entity]]] = defaultdict(dict)
        """What each namespace, class and enum declares itself, by name."""
        self.macros: dict[str, list[Entity]] = defaultdict(list)
        self.named: dict[str, list[Entity]] = defaultdict(list)
        """By their unqualified name."""
        self.inline_namespaces: dict[str, Entity] = {}
        self.specialized: dict[str, list[Entity]] = {}
        """By the name of their template."""
        self._enumerators: dict[str, list[Entity]] = defaultdict(list)
        for entity in api.entities:
            self._add(entity)
        for scope in list(self.scopes):
            self._add_namespaces(scope)
        self.member = cache(self._member)
        self.definition = cache(self._definition)
        self.closure = cache(self._closure)
        self.own = cache(self._own)
        self._open: set[tuple[str, str]] = set()

    def lookup(self, qualified: str) -> Sequence[Entity]:
        scope, _, name = qualified.rpartition("::")
        owner = self.definition(scope) if scope else None
        return self.member(owner.qualified if owner else scope, name)

    def class_of(self, core: str) -> Entity | None:
        """The definition of the class or the enum that a type names, if it was read."""
        found = self.definition(types.template_name(core))
        return found if found and found.kind is not Kind.NAMESPACE else None

    def _own(self, owner: Entity) -> Sequence[Entity]:
        """A class's own members, in the order of their declarations."""
        members = self.scopes.get(owner.qualified, {}).values()
        return sorted((each for alike in members for each in alike), key=lambda each: each.line)

    def ancestors(self, owner: Entity, *, public: bool = True) -> list[str]:
        """The types of its direct and indirect bases, the nearest first."""

        def bases(each: Entity) -> list[str]:
            return [base.type for base in each.bases if base.public or not public]

        known = walk([owner], lambda each: filter(None, map(self.class_of, bases(each))))
        return [base for each, _ in known for base in bases(each)]

    def lineage(self, owner: Entity) -> list[Entity]:
        """The class, and those of its ancestors that were read."""
        return [owner, *filter(None, map(self.class_of, self.ancestors(owner, public=False)))]

    def unread_bases(self, owner: Entity) -> set[str]:
        """The ancestors that may have any member."""
        return {
            types.template_name(base)
            for base in self.ancestors(owner)
            if not (known := self.class_of(base)) or known.qualified in self.specialized
        }

    def virtuals(self, owner: Entity) -> Iterator[Entity]:
        """Yields the virtual functions of the class, and then those of its ancestors."""
        for each in self.lineage(owner):
            for member in self.own(each):
                if Flag.VIRTUAL in member.flags and not member.name.startswith("~"):
                    yield member

    def _add(self, entity: Entity) -> None:
        if entity.kind is Kind.MACRO:
            self.macros[entity.name].append(entity)
        elif entity.kind is Kind.INLINE_NAMESPACE:
            self.inline_namespaces[entity.qualified] = entity
        elif entity.kind is Kind.SPECIALIZATION:
            self.specialized.setdefault(entity.qualified, []).append(entity)
        else:
            inherits = entity.kind is Kind.USING and (
                types.template_name(entity.name) == entity.scope.rpartition("::")[2]
                or types.is_dependent(entity.name)
            )
            name = CONSTRUCTORS if entity.kind is Kind.CONSTRUCTOR or inherits else entity.name
            self.scopes[entity.scope].setdefault(name, []).append(entity)
            self.named[entity.name].append(entity)
            if entity.kind is Kind.ENUMERATOR:
                self._enumerators[entity.name].append(entity)

    def _add_namespaces(self, scope: str) -> None:
        while scope:
            scope, _, name = scope.rpartition("::")
            self.scopes[scope].setdefault(name, [Entity(Kind.NAMESPACE, name, scope)])

    def _member(self, scope: str, name: str) -> Sequence[Entity]:
        """What `scope::name` finds. A using-declaration stays only if its target was not read."""
        if (scope, name) in self._open:
            return ()
        self._open.add((scope, name))
        try:
            own = self.scopes.get(scope, {}).get(name, ())
            found = [each for entity in own for each in self._through_using(entity)]
            return found or next(filter(None, self._elsewhere(scope, name)), ())
        finally:
            self._open.remove((scope, name))

    def _through_using(self, entity: Entity) -> Sequence[Entity]:
        is_known = entity.kind is Kind.USING and entity.type
        access = [flag for flag in entity.flags if flag in _ACCESS]
        return [
            replace(
                each,
                path=entity.path,
                line=entity.line,
                flags=(*access, *(flag for flag in each.flags if flag not in _ACCESS)),
            )
            for each in (self.lookup(entity.type) if is_known else ())
        ] or [entity]

    def _elsewhere(self, scope: str, name: str) -> Iterator[Sequence[Entity]]:
        yield [
            each
            for each in self._enumerators.get(name, ())
            if each.scope.rpartition("::")[0] == scope
            and (enum := self.definition(each.scope))
            and enum.kind is Kind.ENUM
            and Flag.SCOPED not in enum.flags
        ]
        directives = self.scopes.get(scope, {}).get("", ())
        yield [each for used in directives for each in self.member(used.type, name)]
        owner = self.definition(scope) if scope and name != CONSTRUCTORS else None
        for base in owner.bases if owner else ():
            if base.public and (known := self.class_of(base.type)):
                yield self.member(known.qualified, name)

    def _definition(self, qualified: str) -> Entity | None:
        """The class, enum or namespace that a name leads to."""
        seen = set()
        while qualified not in seen:
            seen.add(qualified)
            found = self.lookup(qualified)
            for each in found:
                if each.kind in _SCOPES and Flag.FORWARD not in each.flags:
                    return each
            aliases = (each.type for each in found if each.kind is Kind.ALIAS and each.type)
            qualified = types.template_name(types.parse(next(aliases, qualified)).core)
        return None

    def _closure(self, header: str) -> frozenset[str]:
        return frozenset(reachable([header], lambda path: self.api.includes.get(path, ())))
