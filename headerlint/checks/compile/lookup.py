"""Finds the declarations that a name could mean, had their headers been included."""

from collections.abc import Iterable, Sequence

from headerlint.checks.compile.messages import Wanted
from headerlint.model.names import Declaration, Kind, NameIndex, Surroundings

Scope = tuple[str, ...]


class Lookup:
    def __init__(self, names: NameIndex) -> None:
        self._names = names
        self._found: dict[tuple[Wanted, Scope, bool], Sequence[Declaration]] = {}

    def find(self, wanted: Wanted, path: str, line: int) -> Sequence[Declaration]:
        """The declarations of one name; forward declarations only if it has no other."""
        qualified = wanted.namespace is not None
        around = Surroundings() if qualified else self._names.surroundings(path, line)
        key = (wanted, around.scope, around.hidden_scope)
        if key not in self._found:
            self._found[key] = self._find(wanted, around)
        return self._found[key]

    def _find(self, wanted: Wanted, around: Surroundings) -> Sequence[Declaration]:
        if wanted.member:
            # A message may leave out the namespaces of the class.
            owner = wanted.namespace or ()
            members = self._names.declarations(wanted.parts[0])
            return [d for d in members if d.scope[-len(owner) :] == owner]
        if wanted.namespace is not None:
            starts = [wanted.namespace]
        else:
            starts = [around.scope[:depth] for depth in range(len(around.scope), -1, -1)]
        # In `a::B::c`, the thing to include for is the last part that is no member.
        for length in range(len(wanted.parts), 0, -1):
            *qualifier, name = wanted.parts[:length]
            named = [
                declaration
                for declaration in self._names.declarations(name)
                if (wanted.definition or not declaration.member or declaration.scope in starts)
                and (declaration.kind is not Kind.NAMESPACE or len(wanted.parts) == 1)
                and (declaration.kind is not Kind.MACRO or length == 1)
            ]
            found = self._visible(named, starts, tuple(qualifier), around.hidden_scope)
            if wanted.definition:
                return [d for d in found if d.kind in (Kind.TYPE, Kind.MACRO)]
            if found:
                return [d for d in found if d.kind is not Kind.FORWARD] or found
        return ()

    def _visible(
        self, named: Sequence[Declaration], starts: Sequence[Scope], qualifier: Scope, hidden: bool
    ) -> Sequence[Declaration]:
        if not named:
            return ()
        for start in starts:
            found = [d for d in named if d.scope == (*start, *qualifier)]
            if any(d.kind is not Kind.FORWARD for d in found):
                return found
        scopes = self._with_used(starts)
        for part in qualifier:
            scopes = self._with_used((*scope, part) for scope in scopes)
        return [d for d in named if d.scope in scopes] or [
            d
            for d in named
            if hidden or self._names.surroundings(d.path, d.line).hidden_scope
            if d.kind is not Kind.MACRO
        ]

    def _with_used(self, scopes: Iterable[Scope]) -> set[Scope]:
        """The scopes, and all that using-directives bring into them."""
        directives = self._names.used_namespaces()
        found = set(scopes)
        pending = list(found)
        while pending:
            scope = pending.pop()
            for used in directives.get(scope, ()):
                meanings = {(*scope[:depth], *used) for depth in range(len(scope) + 1)} - found
                found |= meanings
                pending += meanings
        return found
