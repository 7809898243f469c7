"""Finds the declarations that a name could mean, had their headers been included."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from headerlint.checks.compile.missing_files import TEMPLATE
from headerlint.cxx.macro_declarations import declared_by_macros
from headerlint.cxx.name_index import NameIndex
from headerlint.frontend.diagnostics import Wanted
from headerlint.model.graph import reachable
from headerlint.model.names import NameKind, Surroundings, TextDeclaration

ScopePath = tuple[str, ...]

# What stands before a name that is being declared: `T x`, `T* x`, `T &x` or `T<U> x`.
_ENDS_TYPE = re.compile(r"(?:\w[*&]*\s+|[\w>] [*&]+|\S>[*&]*\s+)$")
_ENDS_KEYWORD = re.compile(r"\b(?:return|else|new|delete|throw|case|do|co_\w+)\s+[*&]*$")
_DECLARATOR = re.compile(r"\b(\w+)\s*[,)=;({\[]")
_TEMPLATE_HEAD = re.compile(r"template(?<!\wtemplate)\s*<[^;{>]*>?")
_PARAMETER = re.compile(r"(?<=\w)[ .]+(\w+)\s*[,>=]")


class Lookup:
    def __init__(self, names: NameIndex) -> None:
        self._names = names
        self._has_local = cache(self._find_local)
        self._by_macros = cache(lambda name: declared_by_macros(name, names))
        self._found: dict[
            tuple[Wanted, ScopePath, bool, str | None], Sequence[TextDeclaration]
        ] = {}

    def find(self, wanted: Wanted, path: str, line: int) -> Sequence[TextDeclaration]:
        """The declarations of one name; forward declarations only if it has no other."""
        qualified = wanted.namespace is not None
        if not qualified and self._is_local(wanted, path):
            return self._names.declared_as(path, wanted.parts[0])
        around = Surroundings() if qualified else self._names.surroundings(path, line)
        project = path.partition("/")[0] if not qualified and len(wanted.parts) == 1 else None
        key = (wanted, around.scope, around.hidden_scope, project)
        if key not in self._found:
            found = self._find(wanted, around, project)
            self._found[key] = [each for each in found if not TEMPLATE.search(each.path)]
        return self._found[key]

    def through_macros(self, wanted: Wanted, path: str, line: int) -> Sequence[TextDeclaration]:
        """The declarations that macro calls write. This costs more than `find`."""
        around = self._names.surroundings(path, line)
        starts = _starts(wanted, around)
        for length, part in enumerate(wanted.parts, 1):
            named = [d for d in self._by_macros(part) if not d.member]
            found = self._visible(named, starts, wanted.parts[: length - 1])
            if found := found or self._in_hidden_scope(named, around, None):
                return _defining(found)
        return ()

    def forwards(self, declaration: TextDeclaration) -> list[TextDeclaration]:
        """The forward declarations of a type in other files."""
        return [
            other
            for other in self._names.declarations(declaration.name)
            if other.kind is NameKind.FORWARD and other.scope == declaration.scope
            if other.path != declaration.path
        ]

    def by_directive(
        self, wanted: Wanted, path: str, line: int
    ) -> list[tuple[str, TextDeclaration]]:
        """Each file whose using-directive would bring the name in here, with what it would mean."""
        scope = wanted.namespace or self._names.surroundings(path, line).scope
        depths = [len(scope)] if wanted.namespace else range(len(scope), 0, -1)
        return [
            (directive.path, declaration)
            for start in (scope[:depth] for depth in depths)
            for directive in self._names.using_directives().get(start, ())
            for scopes in [self._with_used(_meanings(start, directive.namespace))]
            for declaration in self._names.declarations(wanted.parts[0])
            if declaration.scope in scopes and declaration.kind is not NameKind.FORWARD
        ]

    def _is_local(self, wanted: Wanted, path: str) -> bool:
        """Whether the file itself declares the name, in a declaration that an error dropped."""
        is_bare = len(wanted.parts) == 1 and not wanted.definition
        return is_bare and self._has_local(wanted.parts[0], path)

    def _find_local(self, name: str, path: str) -> bool:
        if not name[0].islower():
            heads = _TEMPLATE_HEAD.findall("\n".join(self._names.code(path)))
            return any(name in _PARAMETER.findall(head) for head in heads if name in head)
        before = (
            line[: found.start()]
            for line in self._names.code(path)
            if name in line
            for found in _DECLARATOR.finditer(line)
            if found[1] == name
        )
        return any(_ENDS_TYPE.search(text) and not _ENDS_KEYWORD.search(text) for text in before)

    def _find(
        self, wanted: Wanted, around: Surroundings, project: str | None
    ) -> Sequence[TextDeclaration]:
        if wanted.member:
            return self._members(wanted.namespace or (), wanted.parts[0])
        starts = _starts(wanted, around)
        whole = len(wanted.parts)
        # Lower-case qualifiers are mostly namespaces, whose names stand all over the tree.
        likely = next((n for n, part in enumerate(wanted.parts, 1) if not part.islower()), whole)
        if likely > 1 and not wanted.definition:
            named = self._named(wanted, likely, starts)
            if found := self._visible(named, starts, wanted.parts[: likely - 1]):
                return _defining(found)
        # In `a::B::c`, the thing to include for is the first part that is no namespace.
        for length in range(whole if wanted.definition else 1, whole + 1):
            named = self._named(wanted, length, starts)
            found = self._visible(named, starts, wanted.parts[: length - 1])
            found = found or self._in_hidden_scope(named, around, project)
            if wanted.definition:
                return [d for d in found if d.kind in (NameKind.TYPE, NameKind.MACRO)]
            if found:
                return _defining(found)
        return ()

    def _named(
        self, wanted: Wanted, length: int, starts: Sequence[ScopePath]
    ) -> list[TextDeclaration]:
        """The declarations, in any scope, that the first `length` parts of a name may mean."""
        name, is_whole = wanted.parts[length - 1], length == len(wanted.parts)
        named = [
            declaration
            for declaration in self._names.declarations(name)
            if wanted.definition or not declaration.member or declaration.scope in starts
            if declaration.kind is not NameKind.MACRO or length == 1
            if declaration.kind is not NameKind.VALUE or is_whole
        ]
        if wanted.may_be_namespace and is_whole:
            named += self._names.namespaces(name)
        return named

    def _members(self, owner: ScopePath, name: str) -> Sequence[TextDeclaration]:
        """A class's members of one name. `owner` may lack its namespaces, as in messages."""
        types = self._names.declarations(owner[-1]) if owner else ()
        return [
            member
            for path in sorted({d.path for d in types if d.kind is NameKind.TYPE})
            for member in self._names.declared_as(path, name)
            if member.scope[-len(owner) :] == owner
        ]

    def _visible(
        self, named: Sequence[TextDeclaration], starts: Sequence[ScopePath], qualifier: ScopePath
    ) -> Sequence[TextDeclaration]:
        if not named:
            return ()
        for start in starts:
            found = [d for d in named if d.scope == (*start, *qualifier)]
            if any(d.kind is not NameKind.FORWARD for d in found):
                return found
        scopes = self._with_used(starts)
        for part in qualifier:
            scopes = self._with_used((*scope, part) for scope in scopes)
        return [d for d in named if d.scope in scopes]

    def _in_hidden_scope(
        self, named: Sequence[TextDeclaration], around: Surroundings, project: str | None
    ) -> Sequence[TextDeclaration]:
        """The declarations that fit where a macro opens the namespace: those of one project."""
        return [
            d
            for d in named
            if d.kind is not NameKind.MACRO and not d.member
            if project is None or "/" not in d.path or d.path.startswith(f"{project}/")
            if around.hidden_scope or self._is_in_opened_scope(d, around)
        ]

    def _is_in_opened_scope(self, declaration: TextDeclaration, around: Surroundings) -> bool:
        """Whether a macro opens its outer namespace, and its inner ones enclose the use too."""
        return declaration.hidden_scope and (
            not around.scope or set(declaration.scope) <= set(around.scope)
        )

    def _with_used(self, scopes: Iterable[ScopePath]) -> set[ScopePath]:
        """The scopes, and all that using-directives bring into them."""
        directives = self._names.using_directives()

        def used_in(scope: ScopePath) -> Iterable[ScopePath]:
            # Standard names come from the catalog; a library's additions to `std` are ignored.
            for used in {each.namespace for each in directives.get(scope, ())} - {("std",)}:
                yield from _meanings(scope, used)

        return reachable(scopes, used_in)


def _starts(wanted: Wanted, around: Surroundings) -> list[ScopePath]:
    """The scopes in which the lookup of a name begins, innermost first."""
    if wanted.namespace is not None:
        return [wanted.namespace]
    return [around.scope[:depth] for depth in range(len(around.scope), -1, -1)]


def _meanings(scope: ScopePath, namespace: ScopePath) -> set[ScopePath]:
    return {(*scope[:depth], *namespace) for depth in range(len(scope) + 1)}


def _defining(found: Sequence[TextDeclaration]) -> Sequence[TextDeclaration]:
    return [d for d in found if d.kind is not NameKind.FORWARD] or found
