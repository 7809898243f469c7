"""Extracts a header's non-inline definitions, global `using`s and `std` specializations."""

import re
from collections.abc import Sequence

from headerlint.cxx.lexer import decode, identifiers, strip_comments
from headerlint.frontend import cursor
from headerlint.frontend.cursor import Cursor, clang
from headerlint.frontend.source_manager import SourceManager
from headerlint.model.hygiene import (
    Definition,
    Entity,
    Hygiene,
    Site,
    Specialization,
    UsingDeclaration,
    UsingDirective,
)

_USINGS = frozenset({cursor.USING_DIRECTIVE, cursor.USING_DECLARATION})
_KINDS = cursor.FUNCTIONS | _USINGS | {cursor.VARIABLE, cursor.UNEXPOSED_DECL}
_CLASSES = cursor.RECORDS | {cursor.PARTIAL_SPECIALIZATION}
_INLINE = frozenset({"inline", "__inline", "__inline__"})
# Words that libclang leaves out, or spells another way, when it prints a declaration.
_UNPRINTED = frozenset({"const", "constinit", "extern", "int", "signed", "template"})
_MERGED_BY_LINKER = re.compile(r"(?:__attribute__\(\(|__declspec\(|gnu::)(?:weak|selectany|common)")
_INSTANTIATION = re.compile(r"(?:extern\s+)?template\s+\w")
_SPECIALIZATION = re.compile(r"template\s*<\s*>")


def extract_hygiene(top_level: Sequence[Cursor], sources: SourceManager) -> Hygiene:
    """Collects a file's definitions, specializations and uses of `using` outside classes.

    Classes are not entered, because what a class defines in its body is inline.
    """
    found = _HygieneCollector(sources)
    for node in cursor.at_namespace_scope(top_level, _KINDS | _CLASSES):
        if node.kind in cursor.FUNCTIONS:
            found.function(node)
        elif node.kind == cursor.VARIABLE:
            found.variable(node, top_level)
        elif node.kind == cursor.UNEXPOSED_DECL:
            found.variable_template(node)
            found.specialization(node)
        elif node.kind in _CLASSES:
            if clang.getSpecializedCursorTemplate(node):
                found.specialization(node)
        else:
            found.using(node)
    return Hygiene(
        definitions=tuple(found.definitions),
        specializations=tuple(found.specializations),
        usings=tuple(found.usings),
        used_names=tuple(found.used_names),
    )


class _HygieneCollector:
    def __init__(self, sources: SourceManager) -> None:
        self._sources = sources
        self.definitions: list[Definition] = []
        self.usings: list[UsingDirective] = []
        self.used_names: list[UsingDeclaration] = []
        self.specializations: list[Specialization] = []

    def specialization(self, node: Cursor) -> None:
        name = cursor.qualified_name(node)
        # An explicit instantiation names a specialization too, but starts with a bare `template`.
        if name.startswith("std::") and not _INSTANTIATION.match(self._specifiers(node)):
            self.specializations.append(Specialization(name, Site(*self._sources.position(node))))

    def using(self, node: Cursor) -> None:
        # The names of an inline or unnamed namespace are visible in its parent.
        if not all(
            clang.Cursor_isInlineNamespace(scope) or clang.Cursor_isAnonymous(scope)
            for scope in cursor.scopes(node)
        ):
            return
        if node.kind == cursor.USING_DECLARATION:
            name = cursor.printed(node).split()[-1].strip(":;")
            self.used_names.append(UsingDeclaration(name, Site(*self._sources.position(node))))
            return
        namespace = cursor.printed(node).removeprefix("using namespace").strip(" :;")
        # An unnamed namespace brings a directive that nobody wrote.
        if namespace and "(" not in namespace:
            self.usings.append(UsingDirective(namespace, Site(*self._sources.start(node))))

    def function(self, node: Cursor) -> None:
        if (
            not clang.Cursor_isFunctionInlined(node)
            and clang.isCursorDefinition(node)
            and cursor.has_external_linkage(node)
        ):
            self._add(node, Entity.FUNCTION)

    def variable(self, node: Cursor, top_level: Sequence[Cursor]) -> None:
        if not cursor.has_external_linkage(node):
            return
        if not clang.isCursorDefinition(node):
            # C's `int x;` is tentative, and becomes a definition at the end of the file.
            plain = clang.Cursor_getStorageClass(node) == cursor.NO_STORAGE_CLASS
            if plain and not cursor.scopes(node) and node in top_level:
                self._add(node, Entity.VARIABLE)
            return
        # libclang cannot say whether a variable is inline, so the source has to.
        specifiers = self._specifiers(node)
        written = identifiers(specifiers)
        conditional = "#" in specifiers
        if written & _INLINE and not conditional:
            return
        printed = identifiers(cursor.printed(node))
        if "constexpr" in printed and "extern" not in printed:
            return  # A constexpr variable has external linkage only if it is inline.
        for scope in cursor.scopes(node):
            printed |= identifiers(cursor.display_name(scope))
        has_macro = conditional or not specifiers or bool(written - printed - _UNPRINTED)
        self._add(node, Entity.VARIABLE, may_be_inline=has_macro)

    def variable_template(self, node: Cursor) -> None:
        """Records an explicit specialization of a variable template: no other defines one."""
        specifiers = self._specifiers(node)
        if not _SPECIALIZATION.match(specifiers) or not clang.isCursorDefinition(node):
            return
        written = identifiers(specifiers)
        # Compilers disagree about the linkage of a constant's specialization.
        if written & (_INLINE | {"const", "constexpr"}):
            return
        printed = identifiers(cursor.printed(node))
        plain = "#" not in specifiers and not written - printed - _UNPRINTED
        if plain and cursor.has_external_linkage(node):
            self._add(node, Entity.VARIABLE)

    def _specifiers(self, node: Cursor) -> str:
        return strip_comments(decode(self._sources.text_before_name(node)))

    def _add(self, node: Cursor, entity: Entity, *, may_be_inline: bool = False) -> None:
        scopes = cursor.scopes(node)
        if (
            any(scope.kind in cursor.CLASS_TEMPLATES for scope in scopes)
            or cursor.is_instantiated(node)
            or any(map(clang.isInvalidDeclaration, (node, *scopes)))
            or _is_merged_by_linker(node)
        ):
            return
        name = cursor.spelling(node)
        site, start = Site(*self._sources.position(node)), Site(*self._sources.start(node))
        c_linkage = node.kind == cursor.FUNCTION and cursor.manglings(node)[0] in (name, f"_{name}")
        self.definitions.append(
            Definition(
                name="::".join([*map(cursor.display_name, scopes), name]),
                entity=entity,
                site=site,
                start=start if start.path == site.path else site,
                c_linkage=c_linkage,
                may_be_inline=may_be_inline,
            )
        )


def _is_merged_by_linker(node: Cursor) -> bool:
    return bool(clang.Cursor_hasAttrs(node)) and any(
        _MERGED_BY_LINKER.search(cursor.printed(declaration))
        for declaration in (node, clang.getCanonicalCursor(node))
    )
