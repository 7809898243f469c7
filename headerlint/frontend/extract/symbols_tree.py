"""The part of libclang's C interface that the symbol harvest uses."""

import ctypes
from collections.abc import Callable, Iterator
from ctypes import POINTER, Structure, byref, c_int, c_size_t, c_uint, c_void_p
from dataclasses import dataclass
from typing import Final

from headerlint.frontend import bindings
from headerlint.frontend.bindings import Location, Range, String, Type, peek, take

# Cursor kinds, from clang-c/Index.h. An enum's attribute look-up is too slow for the inner loop.
UNEXPOSED_DECL, STRUCT, UNION, CLASS, FIELD, FUNCTION, VARIABLE = 1, 2, 3, 4, 6, 8, 9
PARAMETER, TYPEDEF, METHOD, NAMESPACE, LINKAGE_SPEC = 10, 20, 21, 22, 23
CONSTRUCTOR, DESTRUCTOR, CONVERSION, FUNCTION_TEMPLATE, CLASS_TEMPLATE = 24, 25, 26, 30, 31
PARTIAL_SPECIALIZATION, USING, TYPE_ALIAS, TYPE_REF, BASE = 32, 35, 36, 43, 44
MEMBER_INITIALIZER, OVERLOADS, DECL_REF, MEMBER_REF, CALL, CONDITIONAL = 47, 49, 101, 102, 103, 116
DYNAMIC_CAST, TYPEID, THROW, NEW, DELETE, SIZEOF, CONCEPT, REQUIRES = (
    125, 129, 133, 134, 135, 136, 153, 154,
)  # fmt: skip
COMPOUND, IF, WHILE, CATCH, TRY, TRANSLATION_UNIT = 202, 205, 207, 223, 224, 350
UNEXPOSED_ATTRIBUTE, VISIBILITY, DLLEXPORT, DLLIMPORT = 400, 417, 418, 419
STATIC_ASSERT, FRIEND = 602, 603

CASTS: Final = (117, 124, 126, 127, 128)
"""Every written cast but `dynamic_cast`."""
EXPRESSIONS: Final = range(100, 200)
ATTRIBUTES: Final = range(400, 500)
RECORDS: Final = frozenset({STRUCT, UNION, CLASS})
CLASS_TEMPLATES: Final = frozenset({CLASS_TEMPLATE, PARTIAL_SPECIALIZATION})
METHODS: Final = frozenset({METHOD, CONSTRUCTOR, DESTRUCTOR, CONVERSION})
FUNCTIONS: Final = METHODS | {FUNCTION}

BREAK, CONTINUE, RECURSE = 0, 1, 2
EXTERNAL_LINKAGE, NOT_AVAILABLE, PRIVATE = 4, 2, 3
_RECORD_TYPE, _INDIRECT_TYPES, _INTEGER_RESULT = 105, (101, 103, 104), 1
_IN_MACRO = 1 << 31
_INVALID_KINDS: Final = range(70, 74)


class Node(Structure):
    """A `CXCursor`. For a declaration, `address` identifies it within one translation unit."""

    _fields_ = (
        ("kind", c_int),
        ("extra", c_int),
        ("address", c_void_p),
        ("statement", c_void_p),
        ("unit", c_void_p),
    )

    def __bool__(self) -> bool:
        return self.kind not in _INVALID_KINDS


class _Token(Structure):
    _fields_ = (("numbers", c_uint * 4), ("data", c_void_p))


class _Strings(Structure):
    _fields_ = (("items", POINTER(String)), ("count", c_uint))


_VISITOR = ctypes.PYFUNCTYPE(c_int, Node, Node, ctypes.py_object)
_SIGNATURES: Final[bindings.Signatures] = {
    "visitChildren": (c_uint, Node, _VISITOR, ctypes.py_object),
    "getCursorLocation": (Location, Node),
    "getCursorExtent": (Range, Node),
    "getExpansionLocation": (None, Location, c_void_p, c_void_p, c_void_p, c_void_p),
    "getRangeStart": (Location, Range),
    "tokenize": (None, c_void_p, Range, c_void_p, c_void_p),
    "getTokenLocation": (Location, c_void_p, _Token),
    "disposeTokens": (None, c_void_p, c_void_p, c_uint),
    "getFileName": (String, c_void_p),
    "getFileContents": (c_void_p, c_void_p, c_void_p, c_void_p),
    "getCursorSpelling": (String, Node),
    "getCursorPrettyPrinted": (String, Node, c_void_p),
    "Cursor_getMangling": (String, Node),
    "Cursor_getCXXManglings": (POINTER(_Strings), Node),
    "disposeStringSet": (None, POINTER(_Strings)),
    "getCursorType": (Type, Node),
    "getCursorResultType": (Type, Node),
    "getCanonicalType": (Type, Type),
    "getPointeeType": (Type, Type),
    "getTypeDeclaration": (Node, Type),
    "Cursor_getTemplateArgumentType": (Type, Node, c_uint),
    "Cursor_getArgument": (Node, Node, c_uint),
    "getOverloadedDecl": (Node, Node, c_uint),
    "getOverriddenCursors": (None, Node, c_void_p, c_void_p),
    "disposeOverriddenCursors": (None, c_void_p),
    "Cursor_Evaluate": (c_void_p, Node),
    "EvalResult_getKind": (c_int, c_void_p),
    "EvalResult_getAsLongLong": (ctypes.c_longlong, c_void_p),
    "EvalResult_dispose": (None, c_void_p),
    **dict.fromkeys(
        (
            "getCursorReferenced",
            "getCursorDefinition",
            "getCanonicalCursor",
            "getCursorSemanticParent",
            "getSpecializedCursorTemplate",
            "Cursor_getVarDeclInitializer",
        ),
        (Node, Node),
    ),
    **dict.fromkeys(
        (
            "isInvalidDeclaration",
            "isCursorDefinition",
            "getCursorLinkage",
            "getCursorAvailability",
            "getCXXAccessSpecifier",
            "getTemplateCursorKind",
            "getNumOverloadedDecls",
            "Cursor_hasAttrs",
            "Cursor_isFunctionInlined",
            "Cursor_isInlineNamespace",
            "Cursor_isDynamicCall",
            "Cursor_getNumArguments",
            "CXXMethod_isVirtual",
            "CXXMethod_isPureVirtual",
            "CXXMethod_isDefaulted",
            "CXXConstructor_isDefaultConstructor",
            "CXXConstructor_isCopyConstructor",
            "CXXConstructor_isMoveConstructor",
        ),
        (c_int, Node),
    ),
}


clang: Final = bindings.Functions(_SIGNATURES)


@dataclass(slots=True)
class _Walk:
    visit: Callable[[Node, Node], int]
    error: BaseException | None = None


def _step(node: Node, parent: Node, state: _Walk) -> int:
    try:
        return state.visit(node, parent)
    except BaseException as error:  # ctypes would print it and go on with half a harvest
        state.error = error
        return BREAK


def _append(node: Node, _parent: Node, nodes: list[Node]) -> int:
    nodes.append(node)
    return CONTINUE


def _append_attribute(node: Node, _parent: Node, nodes: list[Node]) -> int:
    if node.kind not in ATTRIBUTES:
        return BREAK
    nodes.append(node)
    return CONTINUE


_STEP, _APPEND, _APPEND_ATTRIBUTE = map(_VISITOR, (_step, _append, _append_attribute))


def walk(node: Node, visit: Callable[[Node, Node], int]) -> None:
    """Call `visit(child, parent)` below the node, as deep as it returns RECURSE."""
    state = _Walk(visit)
    clang.visitChildren(node, _STEP, state)
    if state.error:
        raise state.error


def children(node: Node) -> list[Node]:
    nodes: list[Node] = []
    clang.visitChildren(node, _APPEND, nodes)
    return nodes


def attributes(node: Node) -> list[Node]:
    """They come first among the children, so a precompiled class's members stay unread."""
    nodes: list[Node] = []
    if clang.Cursor_hasAttrs(node):
        clang.visitChildren(node, _APPEND_ATTRIBUTE, nodes)
    return nodes


def spelling(node: Node) -> str:
    return take(clang.getCursorSpelling(node))


def ancestors(node: Node) -> Iterator[Node]:
    while (node := clang.getCursorSemanticParent(node)) and node.kind != TRANSLATION_UNIT:
        yield node


def qualified_name(node: Node) -> str:
    scopes = [
        spelling(scope)
        for scope in ancestors(node)
        if scope.kind not in (UNEXPOSED_DECL, LINKAGE_SPEC)
        and not clang.Cursor_isInlineNamespace(scope)
    ]
    return "::".join([*filter(None, reversed(scopes)), spelling(node)])


def manglings(node: Node) -> list[str]:
    """The symbols of a function or variable outside any template, the usual one first."""
    if node.kind not in (CONSTRUCTOR, DESTRUCTOR):
        return [take(clang.Cursor_getMangling(node), "replace")]
    strings = clang.Cursor_getCXXManglings(node)
    if not strings:
        return [""]
    found = strings.contents
    # Base, complete, deleting. Only a vtable refers to the third, and with it goes the vtable.
    names = [peek(found.items[i], "replace") for i in range(min(found.count, 2))]
    clang.disposeStringSet(strings)
    names = names[:1] if names and names[0].startswith("?") else names[::-1]
    return names or [""]


def overridden(method: Node) -> list[Node]:
    nodes, count = POINTER(Node)(), c_uint()
    clang.getOverriddenCursors(method, byref(nodes), byref(count))
    found = [Node.from_buffer_copy(nodes[i]) for i in range(count.value)]
    clang.disposeOverriddenCursors(nodes)
    return found


def record_of(type_: Type, *, indirect: bool = False) -> Node | None:
    """The class that a type names; with `indirect`, also through a pointer or reference."""
    type_ = clang.getCanonicalType(type_)
    if indirect and type_.kind in _INDIRECT_TYPES:
        type_ = clang.getPointeeType(type_)
    return clang.getTypeDeclaration(type_) if type_.kind == _RECORD_TYPE else None


def constant(condition: Node) -> bool | None:
    """The value of a condition that the compiler folds."""
    result = clang.Cursor_Evaluate(condition) if condition.kind in EXPRESSIONS else None
    if not result:
        return None
    known = clang.EvalResult_getKind(result) == _INTEGER_RESULT
    value = bool(clang.EvalResult_getAsLongLong(result)) if known else None
    clang.EvalResult_dispose(result)
    return value


def is_builtin(function: Node) -> bool:
    """The compiler declares a builtin where it is first used: a name with no return type."""
    return bool(clang.getCursorLocation(function).raw == clang.getCursorExtent(function).begin)


class Files:
    """Where nodes stand, with files named as records name them."""

    def __init__(self, name_of: Callable[[str], str]) -> None:
        self._name_of = name_of
        self._names: dict[int | None, str] = {None: "<built-in>"}
        self._buffers: dict[int | None, tuple[int, int]] = {None: (0, 0)}
        self._file, self._line, self._column, self._offset = c_void_p(), *map(c_uint, (0, 0, 0))
        self._results = tuple(map(byref, (self._file, self._line, self._column, self._offset)))

    def path(self, node: Node) -> str:
        clang.getExpansionLocation(clang.getCursorLocation(node), self._results[0], *[None] * 3)
        return self._name()

    def position(self, node: Node) -> tuple[str, int, int]:
        clang.getExpansionLocation(clang.getCursorLocation(node), *self._results)
        return self._name(), self._line.value, self._column.value

    def text_at(self, node: Node, before: int, after: int) -> bytes:
        """The source around the start of a node."""
        return self._text(node, clang.getRangeStart(clang.getCursorExtent(node)), before, after)

    def macro_text_before(self, node: Node, length: int) -> bytes:
        """For a node that a macro wrote, the text before it in the macro's definition."""
        extent = clang.getCursorExtent(node)
        if not extent.begin & _IN_MACRO:
            return b""
        # libclang 18 gives the place where a token is spelled through its tokenizer only.
        extent.end = extent.begin
        tokens, count = POINTER(_Token)(), c_uint()
        clang.tokenize(node.unit, extent, byref(tokens), byref(count))
        if not count.value:
            return b""
        start = clang.getTokenLocation(node.unit, tokens[0])
        clang.disposeTokens(node.unit, tokens, count)
        return self._text(node, start, length, 0)

    def _text(self, node: Node, start: Location, before: int, after: int) -> bytes:
        clang.getExpansionLocation(start, *self._results)
        file, offset = self._file.value, self._offset.value
        if file not in self._buffers:
            size = c_size_t()
            # To find a file, libclang goes through every macro expansion of the unit.
            data = clang.getFileContents(node.unit, file, byref(size))
            self._buffers[file] = data or 0, size.value
        data, length = self._buffers[file]
        first = max(0, min(offset, length) - before)
        return ctypes.string_at(data + first, min(length, offset + after) - first) if data else b""

    def _name(self) -> str:
        file = self._file.value
        if file not in self._names:
            self._names[file] = self._name_of(take(clang.getFileName(file)))
        return self._names[file]
