"""The libclang calls behind the hygiene harvest."""

import re
from collections.abc import Callable
from ctypes import (
    POINTER,
    PYFUNCTYPE,
    byref,
    c_int,
    c_longlong,
    c_size_t,
    c_uint,
    c_void_p,
    string_at,
)
from typing import Final, NamedTuple

from clang.cindex import Cursor, CursorKind

from headerlint.frontend.bindings import Functions, Location, Range, Signatures, String, Type, take
from headerlint.model.hygiene import Site

Visitor = PYFUNCTYPE(c_int, Cursor, Cursor, c_void_p)
_CONTINUE = 1
_SUPPRESS_INITIALIZERS = 6
_TERSE_OUTPUT = 17
_UNNAMED = re.compile(r"\((?:unnamed|anonymous|lambda)[^()]*? at .*?:\d+:\d+\)")
_NO_SCOPE = frozenset({CursorKind.TRANSLATION_UNIT.value, CursorKind.INVALID_FILE.value})
TRANSPARENT = frozenset({CursorKind.LINKAGE_SPEC.value, CursorKind.UNEXPOSED_DECL.value})
"""The kinds that `extern "C"` has had in libclang's releases."""

_NUMBER = POINTER(c_uint)
_SIGNATURES: Final[Signatures] = {
    "isCursorDefinition": (c_uint, Cursor),
    "Cursor_isFunctionInlined": (c_uint, Cursor),
    "isInvalidDeclaration": (c_uint, Cursor),
    "Cursor_isInlineNamespace": (c_uint, Cursor),
    "Cursor_isAnonymous": (c_uint, Cursor),
    "CXXMethod_isVirtual": (c_uint, Cursor),
    "isVirtualBase": (c_uint, Cursor),
    "Cursor_hasAttrs": (c_uint, Cursor),
    "getCursorLinkage": (c_int, Cursor),
    "Cursor_getStorageClass": (c_int, Cursor),
    "getCursorSemanticParent": (Cursor, Cursor),
    "getCanonicalCursor": (Cursor, Cursor),
    "getCursorType": (Type, Cursor),
    "Type_getSizeOf": (c_longlong, Type),
    "Type_getAlignOf": (c_longlong, Type),
    "Cursor_getOffsetOfField": (c_longlong, Cursor),
    "getFieldDeclBitWidth": (c_int, Cursor),
    "getSpecializedCursorTemplate": (Cursor, Cursor),
    "getCursorDefinition": (Cursor, Cursor),
    "equalLocations": (c_uint, Location, Location),
    "equalCursors": (c_uint, Cursor, Cursor),
    "Cursor_isNull": (c_int, Cursor),
    "getCanonicalType": (Type, Type),
    "visitChildren": (c_uint, Cursor, Visitor, c_void_p),
    "getCursorSpelling": (String, Cursor),
    "getCursorDisplayName": (String, Cursor),
    "getTypeSpelling": (String, Type),
    "Cursor_getMangling": (String, Cursor),
    "getCursorPrintingPolicy": (c_void_p, Cursor),
    "PrintingPolicy_setProperty": (None, c_void_p, c_int, c_uint),
    "PrintingPolicy_dispose": (None, c_void_p),
    "getCursorPrettyPrinted": (String, Cursor, c_void_p),
    "getCursorLocation": (Location, Cursor),
    "getCursorExtent": (Range, Cursor),
    "getRangeStart": (Location, Range),
    "getExpansionLocation": (None, Location, POINTER(c_void_p), _NUMBER, _NUMBER, _NUMBER),
    "getFileName": (String, c_void_p),
    "Cursor_getTranslationUnit": (c_void_p, Cursor),
    "getFileContents": (c_void_p, c_void_p, c_void_p, POINTER(c_size_t)),
    "getOverriddenCursors": (None, Cursor, POINTER(c_void_p), _NUMBER),
    "disposeOverriddenCursors": (None, c_void_p),
}
clang: Final = Functions(_SIGNATURES)


class Point(NamedTuple):
    file: int | None
    line: int
    column: int
    offset: int


def children(cursor: Cursor) -> list[Cursor]:
    found: list[Cursor] = []

    def keep(child: Cursor, _parent: Cursor, _data: object) -> int:
        found.append(child)
        return _CONTINUE

    clang.visitChildren(cursor, Visitor(keep), None)
    return found


def spelling(cursor: Cursor) -> str:
    return take(clang.getCursorSpelling(cursor))


def display_name(cursor: Cursor) -> str:
    """With a function's parameters, or a specialization's arguments."""
    return _UNNAMED.sub("(unnamed)", take(clang.getCursorDisplayName(cursor)))


def type_name(cursor: Cursor) -> str:
    """With every alias resolved, and no path of this machine."""
    spelling = clang.getTypeSpelling(clang.getCanonicalType(clang.getCursorType(cursor)))
    return _UNNAMED.sub("(unnamed)", take(spelling))


def mangling(cursor: Cursor) -> str:
    return take(clang.Cursor_getMangling(cursor))


def printed(cursor: Cursor) -> str:
    """The declaration with its macros expanded, without body or initializer."""
    policy = clang.getCursorPrintingPolicy(cursor)
    clang.PrintingPolicy_setProperty(policy, _TERSE_OUTPUT, 1)
    clang.PrintingPolicy_setProperty(policy, _SUPPRESS_INITIALIZERS, 1)
    text = take(clang.getCursorPrettyPrinted(cursor, policy))
    clang.PrintingPolicy_dispose(policy)
    return text


def scopes(cursor: Cursor) -> list[Cursor]:
    """The namespaces and classes that it belongs to, the outermost first."""
    found = []
    scope = clang.getCursorSemanticParent(cursor)
    while (kind := scope._kind_id) not in _NO_SCOPE:
        if kind not in TRANSPARENT:
            found.append(scope)
        scope = clang.getCursorSemanticParent(scope)
    return found[::-1]


def is_instantiated(cursor: Cursor) -> bool:
    """Whether the compiler made it from a template, which leaves it in the template's place."""
    place = clang.getCursorLocation(cursor)
    pattern = clang.getSpecializedCursorTemplate(cursor)
    while not clang.Cursor_isNull(pattern):
        if any(
            clang.equalLocations(place, clang.getCursorLocation(p))
            for p in (pattern, clang.getCursorDefinition(pattern))
        ):
            return True
        # A member template of a class template is made in two steps.
        further = clang.getSpecializedCursorTemplate(pattern)
        if clang.equalCursors(further, pattern):
            break
        pattern = further
    return False


def overrides(method: Cursor) -> bool:
    cursors, count = c_void_p(), c_uint()
    clang.getOverriddenCursors(method, byref(cursors), byref(count))
    if cursors:
        clang.disposeOverriddenCursors(cursors)
    return count.value > 0


def name_point(cursor: Cursor) -> Point:
    return _point(clang.getCursorLocation(cursor))


def start_point(cursor: Cursor) -> Point:
    return _point(clang.getRangeStart(clang.getCursorExtent(cursor)))


def site(point: Point, name_of: Callable[[str], str]) -> Site:
    return Site(name_of(take(clang.getFileName(point.file))), point.line, point.column)


def source(cursor: Cursor, start: Point, end: Point) -> bytes:
    """The text between two points of one file."""
    size = c_size_t()
    address = clang.getFileContents(
        clang.Cursor_getTranslationUnit(cursor), start.file, byref(size)
    )
    if not address or start.file != end.file or not start.offset < end.offset <= size.value:
        return b""
    return string_at(address + start.offset, end.offset - start.offset)


def _point(location: Location) -> Point:
    file, line, column, offset = c_void_p(), c_uint(), c_uint(), c_uint()
    clang.getExpansionLocation(location, byref(file), byref(line), byref(column), byref(offset))
    return Point(file.value, line.value, column.value, offset.value)
