"""libclang's cursors: their kinds, the C functions that take them, and common questions.

`clang.NAME(...)` calls `clang_NAME` of clang-c/Index.h. To use another function, add its signature.
"""

import re
from collections.abc import Callable, Container, Iterable
from ctypes import (
    POINTER,
    PYFUNCTYPE,
    Structure,
    byref,
    c_int,
    c_longlong,
    c_uint,
    c_void_p,
    py_object,
)
from dataclasses import dataclass
from typing import Final

from headerlint.frontend import bindings
from headerlint.frontend.bindings import Location, Range, String, Type, peek, take

# Cursor kinds, from clang-c/Index.h. An enum's attribute look-up is too slow for the inner loop.
UNEXPOSED_DECL, STRUCT, UNION, CLASS, ENUM, FIELD, FUNCTION, VARIABLE = 1, 2, 3, 4, 5, 6, 8, 9
PARAMETER, TYPEDEF, METHOD, NAMESPACE, LINKAGE_SPEC = 10, 20, 21, 22, 23
CONSTRUCTOR, DESTRUCTOR, CONVERSION, FUNCTION_TEMPLATE, CLASS_TEMPLATE = 24, 25, 26, 30, 31
PARTIAL_SPECIALIZATION, USING_DIRECTIVE, USING_DECLARATION, TYPE_ALIAS = 32, 34, 35, 36
TYPE_REF, BASE, OVERLOADS, DECL_REF, MEMBER_REF, CALL, CONDITIONAL = 43, 44, 49, 101, 102, 103, 116
DYNAMIC_CAST, TYPEID, THROW, NEW, DELETE, SIZEOF = 125, 129, 133, 134, 135, 136
CONCEPT, REQUIRES = 153, 154
COMPOUND, IF, WHILE, CATCH, TRY, TRANSLATION_UNIT = 202, 205, 207, 223, 224, 350
UNEXPOSED_ATTRIBUTE, VISIBILITY, DLLEXPORT, DLLIMPORT = 400, 417, 418, 419
MACRO_DEFINITION, STATIC_ASSERT, FRIEND = 501, 602, 603
ENUMERATOR, NAMESPACE_ALIAS, NAMESPACE_REF, FINAL = 7, 33, 46, 404
ALIAS_TEMPLATE, CONCEPT_DECL = 601, 604

CASTS: Final = (117, 124, 126, 127, 128)
"""Every written cast but `dynamic_cast`."""
TEMPLATE_PARAMETERS: Final = (27, 28, 29)
EXPRESSIONS: Final = range(100, 200)
ATTRIBUTES: Final = range(400, 500)
RECORDS: Final = frozenset({STRUCT, UNION, CLASS})
CLASS_TEMPLATES: Final = frozenset({CLASS_TEMPLATE, PARTIAL_SPECIALIZATION})
TYPES: Final = RECORDS | CLASS_TEMPLATES | {ENUM}
METHODS: Final = frozenset({METHOD, CONSTRUCTOR, DESTRUCTOR, CONVERSION})
FUNCTIONS: Final = METHODS | {FUNCTION}

BREAK, CONTINUE, RECURSE = 0, 1, 2
NO_STORAGE_CLASS, NOT_AVAILABLE, PRIVATE = 1, 2, 3
_EXTERNAL_LINKAGE, _RECORD_TYPE, _INDIRECT_TYPES, _INTEGER_RESULT = 4, 105, (101, 103, 104), 1
_SUPPRESS_INITIALIZERS, _TERSE_OUTPUT = 6, 17
_INVALID_KINDS: Final = range(70, 74)
_UNNAMED = re.compile(r"\((?:unnamed|anonymous|lambda)[^()]*? at .*?:\d+:\d+\)")


class Cursor(Structure):
    """A `CXCursor`, false if null. `address` identifies a declaration in its translation unit."""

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


_VISITOR = PYFUNCTYPE(c_int, Cursor, Cursor, py_object)
_SIGNATURES: Final[bindings.Signatures] = {
    "getTranslationUnitCursor": (Cursor, c_void_p),
    "visitChildren": (c_uint, Cursor, _VISITOR, py_object),
    "equalCursors": (c_uint, Cursor, Cursor),
    "equalLocations": (c_uint, Location, Location),
    "getCursorLocation": (Location, Cursor),
    "getCursorExtent": (Range, Cursor),
    "getExpansionLocation": (None, Location, c_void_p, c_void_p, c_void_p, c_void_p),
    "getRangeStart": (Location, Range),
    "tokenize": (None, c_void_p, Range, c_void_p, c_void_p),
    "getSpellingLocation": (None, Location, c_void_p, c_void_p, c_void_p, c_void_p),
    "getTokenSpelling": (String, c_void_p, _Token),
    "disposeTokens": (None, c_void_p, c_void_p, c_uint),
    "getFileName": (String, c_void_p),
    "getFileContents": (c_void_p, c_void_p, c_void_p, c_void_p),
    "getCursorSpelling": (String, Cursor),
    "getCursorDisplayName": (String, Cursor),
    "getCursorPrintingPolicy": (c_void_p, Cursor),
    "PrintingPolicy_setProperty": (None, c_void_p, c_int, c_uint),
    "PrintingPolicy_dispose": (None, c_void_p),
    "getCursorPrettyPrinted": (String, Cursor, c_void_p),
    "Cursor_getMangling": (String, Cursor),
    "Cursor_getCXXManglings": (POINTER(_Strings), Cursor),
    "disposeStringSet": (None, POINTER(_Strings)),
    "getCursorType": (Type, Cursor),
    "getCursorResultType": (Type, Cursor),
    "getCanonicalType": (Type, Type),
    "getPointeeType": (Type, Type),
    "getTypedefDeclUnderlyingType": (Type, Cursor),
    "getEnumConstantDeclValue": (c_longlong, Cursor),
    "Type_getCXXRefQualifier": (c_int, Type),
    "isFunctionTypeVariadic": (c_uint, Type),
    "getTypeSpelling": (String, Type),
    "Type_getSizeOf": (c_longlong, Type),
    "Type_getAlignOf": (c_longlong, Type),
    "Cursor_getOffsetOfField": (c_longlong, Cursor),
    "getTypeDeclaration": (Cursor, Type),
    "Cursor_getTemplateArgumentType": (Type, Cursor, c_uint),
    "Cursor_getArgument": (Cursor, Cursor, c_uint),
    "getOverloadedDecl": (Cursor, Cursor, c_uint),
    "getOverriddenCursors": (None, Cursor, c_void_p, c_void_p),
    "disposeOverriddenCursors": (None, c_void_p),
    "Cursor_Evaluate": (c_void_p, Cursor),
    "EvalResult_getKind": (c_int, c_void_p),
    "EvalResult_getAsLongLong": (c_longlong, c_void_p),
    "EvalResult_dispose": (None, c_void_p),
    **dict.fromkeys(
        (
            "getCursorReferenced",
            "getCursorDefinition",
            "getCanonicalCursor",
            "getCursorSemanticParent",
            "getCursorLexicalParent",
            "getSpecializedCursorTemplate",
            "Cursor_getVarDeclInitializer",
        ),
        (Cursor, Cursor),
    ),
    **dict.fromkeys(
        (
            "isInvalidDeclaration",
            "isCursorDefinition",
            "getCursorLinkage",
            "getCursorTLSKind",
            "getCursorAvailability",
            "getCXXAccessSpecifier",
            "getTemplateCursorKind",
            "getNumOverloadedDecls",
            "getFieldDeclBitWidth",
            "isVirtualBase",
            "Cursor_getStorageClass",
            "Cursor_hasAttrs",
            "Cursor_isAnonymous",
            "Cursor_isMacroFunctionLike",
            "Cursor_isFunctionInlined",
            "Cursor_isInlineNamespace",
            "Cursor_isDynamicCall",
            "Cursor_getNumArguments",
            "getCursorExceptionSpecificationType",
            "Cursor_isAnonymousRecordDecl",
            "EnumDecl_isScoped",
            "CXXMethod_isConst",
            "CXXMethod_isStatic",
            "CXXMethod_isVirtual",
            "CXXMethod_isPureVirtual",
            "CXXConstructor_isDefaultConstructor",
            "CXXConstructor_isCopyConstructor",
            "CXXConstructor_isMoveConstructor",
        ),
        (c_int, Cursor),
    ),
}
clang: Final = bindings.Functions(_SIGNATURES)


@dataclass(slots=True)
class _Traversal:
    visit: Callable[[Cursor, Cursor], int]
    error: BaseException | None = None


def _step(node: Cursor, parent: Cursor, state: _Traversal) -> int:
    try:
        return state.visit(node, parent)
    except BaseException as error:  # ctypes would only print it, and the facts would be partial.
        state.error = error
        return BREAK


def _append(node: Cursor, _parent: Cursor, nodes: list[Cursor]) -> int:
    nodes.append(node)
    return CONTINUE


def _append_attribute(node: Cursor, _parent: Cursor, nodes: list[Cursor]) -> int:
    if node.kind not in ATTRIBUTES:
        return BREAK
    nodes.append(node)
    return CONTINUE


_STEP, _APPEND, _APPEND_ATTRIBUTE = map(_VISITOR, (_step, _append, _append_attribute))


def walk(node: Cursor, visit: Callable[[Cursor, Cursor], int]) -> None:
    """Call `visit(child, parent)` below the node, as deep as it returns RECURSE."""
    state = _Traversal(visit)
    clang.visitChildren(node, _STEP, state)
    if state.error:
        raise state.error


def children(node: Cursor) -> list[Cursor]:
    nodes: list[Cursor] = []
    clang.visitChildren(node, _APPEND, nodes)
    return nodes


def at_namespace_scope(top_level: Iterable[Cursor], kinds: Container[int]) -> list[Cursor]:
    """The declarations of these kinds, in source order, through namespaces and `extern "C"`."""
    found: list[Cursor] = []

    def visit(node: Cursor, _parent: Cursor) -> int:
        if is_namespace_or_linkage(node):
            return RECURSE
        if node.kind in kinds:
            found.append(node)
        return CONTINUE

    for node in top_level:
        if visit(node, node) == RECURSE:
            walk(node, visit)
    return found


def is_namespace_or_linkage(node: Cursor) -> bool:
    # Older libclangs leave `extern "C"` unexposed. So is a variable template, but it has a name.
    kind = node.kind
    return kind in (NAMESPACE, LINKAGE_SPEC) or (kind == UNEXPOSED_DECL and not spelling(node))


def tokens(node: Cursor, extent: Range) -> list[_Token]:
    """The tokens of a range in the node's translation unit."""
    array, count = POINTER(_Token)(), c_uint()
    clang.tokenize(node.unit, extent, byref(array), byref(count))
    found = [_Token.from_buffer_copy(array[i]) for i in range(count.value)]
    clang.disposeTokens(node.unit, array, count)
    return found


def attributes(node: Cursor) -> list[Cursor]:
    """A node's attributes. They come first, so stopping early loads no precompiled member."""
    nodes: list[Cursor] = []
    if clang.Cursor_hasAttrs(node):
        clang.visitChildren(node, _APPEND_ATTRIBUTE, nodes)
    return nodes


def spelling(node: Cursor) -> str:
    return take(clang.getCursorSpelling(node))


def display_name(node: Cursor) -> str:
    """The name, with a function's parameters or a specialization's arguments."""
    return without_paths(take(clang.getCursorDisplayName(node)))


def type_name(node: Cursor) -> str:
    """The node's canonical type."""
    return type_spelling(clang.getCanonicalType(clang.getCursorType(node)))


def type_spelling(type_: Type) -> str:
    return without_paths(take(clang.getTypeSpelling(type_)))


def without_paths(text: str) -> str:
    """Drops the path by which clang names an unnamed type."""
    return _UNNAMED.sub("(unnamed)", text) if " at " in text else text


def printed(node: Cursor, *, initializers: bool = False) -> str:
    """The declaration with its macros expanded, and without a body."""
    policy = clang.getCursorPrintingPolicy(node)
    clang.PrintingPolicy_setProperty(policy, _TERSE_OUTPUT, 1)
    clang.PrintingPolicy_setProperty(policy, _SUPPRESS_INITIALIZERS, not initializers)
    text = take(clang.getCursorPrettyPrinted(node, policy))
    clang.PrintingPolicy_dispose(policy)
    return text


def scopes(node: Cursor) -> list[Cursor]:
    """The namespaces and classes that a declaration belongs to, the outermost first."""
    found = []
    while (node := clang.getCursorSemanticParent(node)) and node.kind != TRANSLATION_UNIT:
        if node.kind not in (UNEXPOSED_DECL, LINKAGE_SPEC):
            found.append(node)
    return found[::-1]


def qualified_name(node: Cursor) -> str:
    """The name as users write it: without inline or unnamed namespaces, or template arguments."""
    names = [spelling(scope) for scope in scopes(node) if not clang.Cursor_isInlineNamespace(scope)]
    return "::".join([*filter(None, names), spelling(node)])


def manglings(node: Cursor) -> list[str]:
    """The symbols of a function or variable outside any template, the usual one first."""
    if node.kind not in (CONSTRUCTOR, DESTRUCTOR):
        return [take(clang.Cursor_getMangling(node), "replace")]
    strings = clang.Cursor_getCXXManglings(node)
    if not strings:
        return [""]
    found = strings.contents
    # The order is base, complete, deleting. The third is left out: only the vtable refers to it.
    names = [peek(found.items[i], "replace") for i in range(min(found.count, 2))]
    clang.disposeStringSet(strings)
    names = names[:1] if names and names[0].startswith("?") else names[::-1]
    return names or [""]


def overridden(method: Cursor) -> list[Cursor]:
    nodes, count = POINTER(Cursor)(), c_uint()
    clang.getOverriddenCursors(method, byref(nodes), byref(count))
    found = [Cursor.from_buffer_copy(nodes[i]) for i in range(count.value)]
    clang.disposeOverriddenCursors(nodes)
    return found


def record_of(type_: Type, *, indirect: bool = False) -> Cursor | None:
    """The class that a type names; with `indirect`, also through a pointer or reference."""
    type_ = clang.getCanonicalType(type_)
    if indirect and type_.kind in _INDIRECT_TYPES:
        type_ = clang.getPointeeType(type_)
    return clang.getTypeDeclaration(type_) if type_.kind == _RECORD_TYPE else None


def constant(condition: Cursor) -> bool | None:
    """The value of a condition that the compiler folds."""
    result = clang.Cursor_Evaluate(condition) if condition.kind in EXPRESSIONS else None
    if not result:
        return None
    known = clang.EvalResult_getKind(result) == _INTEGER_RESULT
    value = bool(clang.EvalResult_getAsLongLong(result)) if known else None
    clang.EvalResult_dispose(result)
    return value


def has_external_linkage(node: Cursor) -> bool:
    return bool(clang.getCursorLinkage(node) == _EXTERNAL_LINKAGE)


def is_instantiated(node: Cursor) -> bool:
    """Whether a node is instantiated from a template, and so has that template's location.

    An explicit specialization has its own.
    """
    location = clang.getCursorLocation(node)
    # A member template of a class template is instantiated in two steps.
    while pattern := clang.getSpecializedCursorTemplate(node):
        for each in (pattern, clang.getCursorDefinition(pattern)):
            if clang.equalLocations(location, clang.getCursorLocation(each)):
                return True
        if clang.equalCursors(pattern, node):
            break
        node = pattern
    return False


def is_builtin(function: Cursor) -> bool:
    """Whether the compiler declared the function where it is first used, with no return type."""
    return bool(clang.getCursorLocation(function).raw == clang.getCursorExtent(function).begin)
