"""The libclang calls behind the hygiene harvest.

The `clang` package lacks several of them, and wraps the rest in checks that cost more than the
call. The harvest looks at every declaration of a library, so it has prototypes of its own.
"""

import os
import re
from collections.abc import Callable
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    byref,
    c_char_p,
    c_int,
    c_longlong,
    c_size_t,
    c_uint,
    c_void_p,
    string_at,
)
from functools import cache
from typing import Any, NamedTuple

from clang.cindex import Cursor, CursorKind, SourceLocation, SourceRange, Type, conf

from headerlint.model.hygiene import Site


class _String(Structure):
    _fields_ = (("data", c_void_p), ("flags", c_uint))


_Visitor = CFUNCTYPE(c_int, Cursor, Cursor, c_void_p)
_CONTINUE = 1
_SUPPRESS_INITIALIZERS = 6
_TERSE_OUTPUT = 17
_UNNAMED = re.compile(r"\((?:unnamed|anonymous|lambda)[^()]*? at .*?:\d+:\d+\)")
_NO_SCOPE = frozenset({CursorKind.TRANSLATION_UNIT.value, CursorKind.INVALID_FILE.value})
TRANSPARENT = frozenset({CursorKind.LINKAGE_SPEC.value, CursorKind.UNEXPOSED_DECL.value})
"""The kinds that `extern "C"` has had in libclang's releases."""


def _bind(name: str, result: Any, *parameters: Any) -> Any:
    # Indexing gives a new function object, so the `clang` package's own stays as it is.
    function = conf.lib[f"clang_{name}"]
    function.restype = result
    function.argtypes = parameters
    return function


class Point(NamedTuple):
    file: int | None
    line: int
    column: int
    offset: int


class Calls:
    def __init__(self) -> None:
        number = POINTER(c_uint)
        self.is_definition = _bind("isCursorDefinition", c_uint, Cursor)
        self.is_inlined = _bind("Cursor_isFunctionInlined", c_uint, Cursor)
        self.is_invalid = _bind("isInvalidDeclaration", c_uint, Cursor)
        self.is_inline_namespace = _bind("Cursor_isInlineNamespace", c_uint, Cursor)
        self.is_anonymous = _bind("Cursor_isAnonymous", c_uint, Cursor)
        self.is_virtual = _bind("CXXMethod_isVirtual", c_uint, Cursor)
        self.is_virtual_base = _bind("isVirtualBase", c_uint, Cursor)
        self.has_attributes = _bind("Cursor_hasAttrs", c_uint, Cursor)
        self.linkage = _bind("getCursorLinkage", c_int, Cursor)
        self.storage = _bind("Cursor_getStorageClass", c_int, Cursor)
        self.parent = _bind("getCursorSemanticParent", Cursor, Cursor)
        self.first_declaration = _bind("getCanonicalCursor", Cursor, Cursor)
        self.type = _bind("getCursorType", Type, Cursor)
        self.size = _bind("Type_getSizeOf", c_longlong, Type)
        self.alignment = _bind("Type_getAlignOf", c_longlong, Type)
        self.offset = _bind("Cursor_getOffsetOfField", c_longlong, Cursor)
        self.bit_width = _bind("getFieldDeclBitWidth", c_int, Cursor)
        self._template = _bind("getSpecializedCursorTemplate", Cursor, Cursor)
        self._definition = _bind("getCursorDefinition", Cursor, Cursor)
        self._same = _bind("equalLocations", c_uint, SourceLocation, SourceLocation)
        self._equal = _bind("equalCursors", c_uint, Cursor, Cursor)
        self._is_null = _bind("Cursor_isNull", c_int, Cursor)
        self._canonical = _bind("getCanonicalType", Type, Type)
        self._visit = _bind("visitChildren", c_uint, Cursor, _Visitor, c_void_p)
        self._characters = _bind("getCString", c_char_p, _String)
        self._dispose = _bind("disposeString", None, _String)
        self._spelling = _bind("getCursorSpelling", _String, Cursor)
        self._display_name = _bind("getCursorDisplayName", _String, Cursor)
        self._type_spelling = _bind("getTypeSpelling", _String, Type)
        self._mangling = _bind("Cursor_getMangling", _String, Cursor)
        self._policy = _bind("getCursorPrintingPolicy", c_void_p, Cursor)
        self._set_policy = _bind("PrintingPolicy_setProperty", None, c_void_p, c_int, c_uint)
        self._dispose_policy = _bind("PrintingPolicy_dispose", None, c_void_p)
        self._print = _bind("getCursorPrettyPrinted", _String, Cursor, c_void_p)
        self._location = _bind("getCursorLocation", SourceLocation, Cursor)
        self._extent = _bind("getCursorExtent", SourceRange, Cursor)
        self._range_start = _bind("getRangeStart", SourceLocation, SourceRange)
        self._expansion = _bind(
            "getExpansionLocation", None, SourceLocation, POINTER(c_void_p), number, number, number
        )
        self._file_name = _bind("getFileName", _String, c_void_p)
        self._unit = _bind("Cursor_getTranslationUnit", c_void_p, Cursor)
        self._contents = _bind("getFileContents", c_void_p, c_void_p, c_void_p, POINTER(c_size_t))
        self._overridden = _bind("getOverriddenCursors", None, Cursor, POINTER(c_void_p), number)
        self._dispose_overridden = _bind("disposeOverriddenCursors", None, c_void_p)

    def children(self, cursor: Cursor) -> list[Cursor]:
        found: list[Cursor] = []

        def keep(child: Cursor, _parent: Cursor, _data: object) -> int:
            found.append(child)
            return _CONTINUE

        self._visit(cursor, _Visitor(keep), None)
        return found

    def spelling(self, cursor: Cursor) -> str:
        return self._text(self._spelling(cursor))

    def display_name(self, cursor: Cursor) -> str:
        """With a function's parameters, or a specialization's arguments."""
        return _UNNAMED.sub("(unnamed)", self._text(self._display_name(cursor)))

    def type_name(self, cursor: Cursor) -> str:
        """With every alias resolved, and no path of this machine."""
        spelling = self._type_spelling(self._canonical(self.type(cursor)))
        return _UNNAMED.sub("(unnamed)", self._text(spelling))

    def mangling(self, cursor: Cursor) -> str:
        return self._text(self._mangling(cursor))

    def printed(self, cursor: Cursor) -> str:
        """The declaration with its macros expanded, without body or initializer."""
        policy = self._policy(cursor)
        self._set_policy(policy, _TERSE_OUTPUT, 1)
        self._set_policy(policy, _SUPPRESS_INITIALIZERS, 1)
        text = self._text(self._print(cursor, policy))
        self._dispose_policy(policy)
        return text

    def scopes(self, cursor: Cursor) -> list[Cursor]:
        """The namespaces and classes that it belongs to, the outermost first."""
        found = []
        scope = self.parent(cursor)
        while (kind := scope._kind_id) not in _NO_SCOPE:
            if kind not in TRANSPARENT:
                found.append(scope)
            scope = self.parent(scope)
        return found[::-1]

    def is_instantiated(self, cursor: Cursor) -> bool:
        """Whether the compiler made it from a template, which leaves it in the template's place."""
        place = self._location(cursor)
        pattern = self._template(cursor)
        while not self._is_null(pattern):
            if any(
                self._same(place, self._location(p)) for p in (pattern, self._definition(pattern))
            ):
                return True
            # A member template of a class template is made in two steps.
            further = self._template(pattern)
            if self._equal(further, pattern):
                break
            pattern = further
        return False

    def overrides(self, method: Cursor) -> bool:
        cursors, count = c_void_p(), c_uint()
        self._overridden(method, byref(cursors), byref(count))
        if cursors:
            self._dispose_overridden(cursors)
        return count.value > 0

    def name_point(self, cursor: Cursor) -> Point:
        return self._point(self._location(cursor))

    def start_point(self, cursor: Cursor) -> Point:
        return self._point(self._range_start(self._extent(cursor)))

    def site(self, point: Point, name_of: Callable[[str], str]) -> Site:
        return Site(name_of(self._text(self._file_name(point.file))), point.line, point.column)

    def source(self, cursor: Cursor, start: Point, end: Point) -> bytes:
        """The text between two points of one file."""
        size = c_size_t()
        address = self._contents(self._unit(cursor), start.file, byref(size))
        if not address or start.file != end.file or not start.offset < end.offset <= size.value:
            return b""
        return string_at(address + start.offset, end.offset - start.offset)

    def _point(self, location: SourceLocation) -> Point:
        file, line, column, offset = c_void_p(), c_uint(), c_uint(), c_uint()
        self._expansion(location, byref(file), byref(line), byref(column), byref(offset))
        return Point(file.value, line.value, column.value, offset.value)

    def _text(self, string: _String) -> str:
        text = os.fsdecode(self._characters(string) or b"")
        self._dispose(string)
        return text


@cache
def calls() -> Calls:
    """Bound on first use, because a setting may name the libclang to load."""
    return Calls()
