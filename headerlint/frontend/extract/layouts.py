"""Extracts the layouts of a header's types."""

from collections.abc import Iterator, Sequence

from headerlint.frontend import cursor
from headerlint.frontend.cursor import Cursor, clang
from headerlint.frontend.source_manager import SourceManager
from headerlint.model.hygiene import Layout, Member, Site

_UNKNOWN = -1


def extract_layouts(top_level: Sequence[Cursor], sources: SourceManager) -> tuple[Layout, ...]:
    types = cursor.at_namespace_scope(top_level, cursor.TYPES)
    return tuple(layout for node in types for layout in _layouts(node, sources))


def _layouts(node: Cursor, sources: SourceManager) -> Iterator[Layout]:
    """The layout of a type, then those of the types declared inside it."""
    if not clang.isCursorDefinition(node) or clang.isInvalidDeclaration(node):
        return
    path = [*cursor.scopes(node), node]
    if any(clang.Cursor_isAnonymous(scope) for scope in path):
        return
    # Asking for the size of a dependent type can crash libclang.
    concrete = not any(scope.kind in cursor.CLASS_TEMPLATES for scope in path)
    children = cursor.children(node)
    yield Layout(
        name="::".join(_name(scope) for scope in path),
        site=Site(*sources.position(node)),
        size=clang.Type_getSizeOf(clang.getCursorType(node)) if concrete else _UNKNOWN,
        alignment=clang.Type_getAlignOf(clang.getCursorType(node)) if concrete else _UNKNOWN,
        bases=tuple(
            "virtual " * clang.isVirtualBase(child) + cursor.type_name(child)
            for child in children
            if child.kind == cursor.BASE
        ),
        members=tuple(_members(children, concrete, sources)),
        virtuals=tuple(
            cursor.display_name(child)
            for child in children
            if child.kind in cursor.METHODS
            and clang.CXXMethod_isVirtual(child)
            and not cursor.overridden(child)
        ),
    )
    for child in children:
        if child.kind in cursor.TYPES:
            yield from _layouts(child, sources)


def _name(scope: Cursor) -> str:
    primary = scope.kind == cursor.CLASS_TEMPLATE
    return cursor.spelling(scope) if primary else cursor.display_name(scope)


def _members(children: list[Cursor], concrete: bool, sources: SourceManager) -> Iterator[Member]:
    for child in children:
        if child.kind in cursor.TYPES and clang.Cursor_isAnonymous(child):
            # An unnamed struct or union has no layout of its own to be reported under.
            yield from _members(cursor.children(child), concrete, sources)
        elif child.kind == cursor.FIELD and not clang.isInvalidDeclaration(child):
            offset = size = _UNKNOWN
            if concrete:
                offset = clang.Cursor_getOffsetOfField(child)
                width = clang.getFieldDeclBitWidth(child)
                size = width if width >= 0 else 8 * _storage(child)
            line = sources.position(child)[1]
            yield Member(cursor.spelling(child), cursor.type_name(child), offset, size, line)


def _storage(field: Cursor) -> int:
    # libclang gives a reference the size of what it refers to, which is no part of the layout.
    if cursor.type_name(field).endswith("&"):
        return 0
    return max(int(clang.Type_getSizeOf(clang.getCursorType(field))), 0)
