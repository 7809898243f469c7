"""Takes the layouts of a header's types from its syntax tree."""

from collections.abc import Callable, Iterator

from clang.cindex import Cursor, CursorKind

from headerlint.frontend.extract import hygiene_calls as calls
from headerlint.frontend.extract.hygiene_calls import clang
from headerlint.model.hygiene import Layout, Member

TEMPLATES = frozenset(
    {CursorKind.CLASS_TEMPLATE.value, CursorKind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION.value}
)
TYPES = TEMPLATES | {
    CursorKind.STRUCT_DECL.value,
    CursorKind.CLASS_DECL.value,
    CursorKind.UNION_DECL.value,
    CursorKind.ENUM_DECL.value,
}
_METHODS = frozenset(
    {CursorKind.CXX_METHOD.value, CursorKind.DESTRUCTOR.value, CursorKind.CONVERSION_FUNCTION.value}
)
_BASE = CursorKind.CXX_BASE_SPECIFIER.value
_FIELD = CursorKind.FIELD_DECL.value
_UNKNOWN = -1


def layouts_of(cursor: Cursor, name_of: Callable[[str], str]) -> Iterator[Layout]:
    """The layout of a type, then those of the types declared inside it."""
    if not clang.isCursorDefinition(cursor) or clang.isInvalidDeclaration(cursor):
        return
    path = [*calls.scopes(cursor), cursor]
    if any(clang.Cursor_isAnonymous(scope) for scope in path):
        return
    # Asking for the size of a dependent type can crash libclang.
    concrete = not any(scope._kind_id in TEMPLATES for scope in path)
    children = calls.children(cursor)
    yield Layout(
        name="::".join(_name(scope) for scope in path),
        site=calls.site(calls.name_point(cursor), name_of),
        size=clang.Type_getSizeOf(clang.getCursorType(cursor)) if concrete else _UNKNOWN,
        alignment=clang.Type_getAlignOf(clang.getCursorType(cursor)) if concrete else _UNKNOWN,
        bases=tuple(
            "virtual " * clang.isVirtualBase(child) + calls.type_name(child)
            for child in children
            if child._kind_id == _BASE
        ),
        members=tuple(_members(children, concrete)),
        virtuals=tuple(
            calls.display_name(child)
            for child in children
            if child._kind_id in _METHODS
            and clang.CXXMethod_isVirtual(child)
            and not calls.overrides(child)
        ),
    )
    for child in children:
        if child._kind_id in TYPES:
            yield from layouts_of(child, name_of)


def _name(scope: Cursor) -> str:
    primary = scope._kind_id == CursorKind.CLASS_TEMPLATE.value
    return calls.spelling(scope) if primary else calls.display_name(scope)


def _members(children: list[Cursor], concrete: bool) -> Iterator[Member]:
    for child in children:
        if child._kind_id in TYPES and clang.Cursor_isAnonymous(child):
            # An unnamed struct or union has no layout of its own to be reported under.
            yield from _members(calls.children(child), concrete)
        elif child._kind_id == _FIELD and not clang.isInvalidDeclaration(child):
            offset = size = _UNKNOWN
            if concrete:
                offset = clang.Cursor_getOffsetOfField(child)
                width = clang.getFieldDeclBitWidth(child)
                size = width if width >= 0 else 8 * _storage(child)
            line = calls.name_point(child).line
            yield Member(calls.spelling(child), calls.type_name(child), offset, size, line)


def _storage(field: Cursor) -> int:
    # libclang gives a reference the size of what it refers to, which is no part of the layout.
    if calls.type_name(field).endswith("&"):
        return 0
    return max(int(clang.Type_getSizeOf(clang.getCursorType(field))), 0)
