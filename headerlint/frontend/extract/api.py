"""Extracts the declarations that make up a header's API. Function bodies are never entered."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from headerlint.frontend import cursor
from headerlint.frontend.bindings import Type
from headerlint.frontend.cursor import Cursor, clang
from headerlint.frontend.source_manager import SourceManager
from headerlint.model.api import Base, Entity, Flag, Kind, Parameter
from headerlint.model.facts import MAIN_FILE, is_outside

_PUBLIC, _DEPRECATED, _BASIC_NOEXCEPT, _NO_PROTOTYPE = 1, 1, 4, 110
_ACCESS = {2: (Flag.PROTECTED,), cursor.PRIVATE: (Flag.PRIVATE,)}
_REFERENCE = {1: Flag.LVALUE, 2: Flag.RVALUE}
_OUT_OF_LINE = cursor.FUNCTIONS | {cursor.FUNCTION_TEMPLATE, cursor.VARIABLE, cursor.UNEXPOSED_DECL}
_MEMBERS = (cursor.BASE, cursor.FIELD, cursor.TYPEDEF, cursor.TYPE_ALIAS)
_OTHER_ATTRIBUTE = re.compile(
    r'__attribute__\(\((?!deprecated)(?:[^()"]|\((?:[^()"]|"[^"]*")*\))*\)\)'
    r"|__declspec\(dll..port\)|\[\[(?![\w:]*deprecated).*?\]\]|\bfinal (?=.*\bfinal\b)"
)
_IS_DEPRECATED = re.compile(r"(?:\(\(|\[\[|::)deprecated\b")
_LONGEST_TEXT = 600


def extract_api(top_level: Sequence[Cursor], sources: SourceManager) -> tuple[Entity, ...]:
    """Lists the entities that a file declares.

    A probe that declares anything stands for all the target's files that it includes.
    """
    if top_level and sources.path(top_level[0]) == MAIN_FILE:
        everything = cursor.children(clang.getTranslationUnitCursor(top_level[0].unit))
        top_level = [node for node in everything if not is_outside(sources.path(node))]
    collector = _ApiCollector(sources)
    collector.visit(top_level, "")
    return tuple(collector.entities)


class _ApiCollector:
    def __init__(self, sources: SourceManager) -> None:
        self._sources = sources
        self.entities: list[Entity] = []

    def visit(self, nodes: Sequence[Cursor], scope: str, concrete: bool = True) -> None:
        """Records the entities that the nodes declare.

        `concrete` is false inside a template, where to ask for a size can crash libclang.
        """
        for node in nodes:
            kind = node.kind
            if cursor.is_namespace_or_linkage(node):
                self._namespace(node, scope)
            elif kind in cursor.TYPES:
                self._type(node, scope, concrete)
            elif kind == cursor.FRIEND:
                self._friend(node)
            elif kind in _OUT_OF_LINE and _is_out_of_line(node):
                continue
            elif kind in cursor.FUNCTIONS or kind == cursor.FUNCTION_TEMPLATE:
                self._function(node, scope, concrete=concrete)
            elif kind in (cursor.FIELD, cursor.VARIABLE):
                is_field = kind == cursor.FIELD
                offset = clang.Cursor_getOffsetOfField(node) if is_field and concrete else None
                types = _spellings(clang.getCursorType(node))
                self._add(
                    Kind.FIELD if is_field else Kind.VARIABLE, node, scope, value=offset, **types
                )
            else:
                self._other(node, scope)

    def _other(self, node: Cursor, scope: str) -> None:
        match node.kind:
            case cursor.ENUMERATOR:
                self._add(Kind.ENUMERATOR, node, scope, value=clang.getEnumConstantDeclValue(node))
            case cursor.TYPEDEF | cursor.TYPE_ALIAS:
                self._add(Kind.ALIAS, node, scope, **_aliased(node))
            case cursor.ALIAS_TEMPLATE:
                inner = cursor.children(node)
                types = next((_aliased(c) for c in inner if c.kind == cursor.TYPE_ALIAS), {})
                self._add(Kind.ALIAS, node, scope, template=_template(inner), **types)
            case cursor.UNEXPOSED_DECL:
                self._add(Kind.VARIABLE, node, scope, template=(0, -1))
            case cursor.CONCEPT_DECL:
                self._add(Kind.CONCEPT, node, scope)
            case cursor.NAMESPACE_ALIAS:
                self._add(Kind.ALIAS, node, scope, type=_namespace_named(node))
            case cursor.USING_DIRECTIVE:
                self._add(Kind.DIRECTIVE, node, scope, name="", type=_namespace_named(node))
            case cursor.USING_DECLARATION:
                target = clang.getOverloadedDecl(clang.getCursorReferenced(node), 0)
                named = cursor.qualified_name(target) if target else ""
                self._add(Kind.USING, node, scope, type=named)

    def _namespace(self, node: Cursor, scope: str) -> None:
        name = cursor.spelling(node) if node.kind == cursor.NAMESPACE else ""
        if name and clang.Cursor_isInlineNamespace(node):
            self._add(Kind.INLINE_NAMESPACE, node, scope, text=f"inline namespace {name}")
            name = ""
        self.visit(cursor.children(node), _inside(scope, name))

    def _type(self, node: Cursor, scope: str, concrete: bool) -> None:
        if _is_out_of_line(node):
            around = cursor.scopes(node)
            scope = cursor.qualified_name(around[-1]) if around else ""
            concrete = not any(each.kind in cursor.CLASS_TEMPLATES for each in around)
        is_enum, is_template = node.kind == cursor.ENUM, node.kind == cursor.CLASS_TEMPLATE
        if node.kind not in (cursor.ENUM, cursor.CLASS_TEMPLATE) and (
            "<" in cursor.display_name(node)
        ):
            types = _spellings(clang.getCursorType(node))
            is_own = clang.isCursorDefinition(node) and _has_members(node)
            text = f"struct {types['written']}"
            self._add(Kind.SPECIALIZATION, node, scope, text=text, **types if is_own else {})
            return
        defined = clang.isCursorDefinition(node) and not clang.isInvalidDeclaration(node)
        inner = cursor.children(node) if defined or is_template else []
        if clang.Cursor_isAnonymous(node):
            if is_enum or clang.Cursor_isAnonymousRecordDecl(node):
                self.visit(inner, scope, concrete)
            return
        concrete = concrete and not is_template
        flags = [Flag.FORWARD] * (not defined)
        flags += [Flag.FINAL] * any(child.kind == cursor.FINAL for child in inner)
        flags += [Flag.SCOPED] * (is_enum and clang.EnumDecl_isScoped(node))
        self._add(
            Kind.ENUM if is_enum else Kind.CLASS,
            node,
            scope,
            flags,
            template=_template(inner) if is_template else None,
            bases=tuple(
                Base(
                    _canonical(clang.getCursorType(child)),
                    clang.getCXXAccessSpecifier(child) == _PUBLIC,
                )
                for child in inner
                if child.kind == cursor.BASE
            ),
            value=clang.Type_getSizeOf(clang.getCursorType(node)) if concrete and defined else None,
        )
        self.visit(inner, _inside(scope, cursor.spelling(node)), concrete)

    def _friend(self, friend: Cursor) -> None:
        """Records a friend function, in the namespace around its class."""
        for node in cursor.children(friend):
            if node.kind in (cursor.FUNCTION, cursor.FUNCTION_TEMPLATE):
                owner = clang.getCursorSemanticParent(node)
                if owner.kind not in cursor.TYPES:
                    scope = cursor.qualified_name(node).rpartition("::")[0]
                    self._function(node, scope, is_friend=True)

    def _function(
        self, node: Cursor, scope: str, *, is_friend: bool = False, concrete: bool = False
    ) -> None:
        kind, template = node.kind, None
        if kind == cursor.FUNCTION_TEMPLATE:
            inner = cursor.children(node)
            kind, template = clang.getTemplateCursorKind(node), _template(inner)
            # The parameters of a function type in its result are among its children too.
            arguments = [
                child
                for child in inner
                if child.kind == cursor.PARAMETER
                and clang.getCursorSemanticParent(child).kind != cursor.TRANSLATION_UNIT
            ]
        elif clang.getSpecializedCursorTemplate(node):
            return
        else:
            count = clang.Cursor_getNumArguments(node)
            arguments = [clang.Cursor_getArgument(node, index) for index in range(count)]
        name, text = cursor.spelling(node), cursor.printed(node, initializers=True)
        if name.startswith("<"):  # A deduction guide.
            return
        parameters = [_parameter(each, " = " in text) for each in arguments]
        plain = tuple(each for each in parameters if not each.type.endswith("..."))
        flags = list(_function_flags(node, kind, text))
        flags += [Flag.VARIADIC] * (len(plain) < len(parameters))
        result = _spellings(clang.getCursorResultType(node))
        special = {cursor.CONSTRUCTOR: "", cursor.DESTRUCTOR: "~"}
        if kind in special:
            name = special[kind] + scope.rpartition("::")[2]
        elif kind == cursor.CONVERSION:
            name = f"operator {result['type']}"
        is_linked = {Flag.INLINE, Flag.PURE, Flag.DELETED}.isdisjoint(flags) and not template
        has_symbol = concrete and is_linked and not clang.isInvalidDeclaration(node)
        self._add(
            Kind.CONSTRUCTOR if kind == cursor.CONSTRUCTOR else Kind.FUNCTION,
            node,
            scope,
            flags,
            name=name,
            text=text,
            has_access=not is_friend,
            parameters=plain,
            template=template,
            symbol=cursor.manglings(node)[0] if has_symbol else "",
            **result,
        )

    def _add(
        self,
        kind: Kind,
        node: Cursor,
        scope: str,
        flags: Sequence[Flag] = (),
        *,
        name: str | None = None,
        text: str | None = None,
        has_access: bool = True,
        **fields: Any,
    ) -> None:
        path, line, _ = self._sources.position(node)
        if is_outside(path):
            return
        text = _tidy(cursor.printed(node) if text is None else text)
        if has_access:
            flags = (*flags, *_ACCESS.get(clang.getCXXAccessSpecifier(node), ()))
        # libclang does not give a class template's availability, nor print an alias's attributes.
        if _IS_DEPRECATED.search(text) or clang.getCursorAvailability(node) == _DEPRECATED:
            flags = (*flags, Flag.DEPRECATED)
        name = cursor.spelling(node) if name is None else name
        shown = text.removesuffix(" { }").removesuffix(" {}")[:_LONGEST_TEXT]
        self.entities.append(Entity(kind, name, scope, path, line, shown, tuple(flags), **fields))


def _has_members(specialization: Cursor) -> bool:
    """Tells a specialization that is written out from an explicit instantiation."""
    kinds = (child.kind for child in cursor.children(specialization))
    return any(kind in _OUT_OF_LINE or kind in _MEMBERS for kind in kinds)


def _function_flags(node: Cursor, kind: int, text: str) -> Iterator[Flag]:
    type_ = clang.getCursorType(node)
    if type_.kind != _NO_PROTOTYPE and clang.isFunctionTypeVariadic(type_):
        yield Flag.VARIADIC
    if clang.getCursorAvailability(node) == cursor.NOT_AVAILABLE:
        yield Flag.DELETED
    if clang.Cursor_isFunctionInlined(node) or clang.getCursorDefinition(node):
        yield Flag.INLINE
    if kind == cursor.FUNCTION:
        return
    if "explicit " in text:
        yield Flag.EXPLICIT
    if clang.CXXMethod_isStatic(node):
        yield Flag.STATIC
    if clang.CXXMethod_isConst(node):
        yield Flag.CONST
    if reference := _REFERENCE.get(clang.Type_getCXXRefQualifier(type_)):
        yield reference
    if clang.CXXMethod_isVirtual(node):
        yield Flag.VIRTUAL
        if clang.CXXMethod_isPureVirtual(node):
            yield Flag.PURE
        if cursor.overridden(node):
            yield Flag.OVERRIDE
        if any(each.kind == cursor.FINAL for each in cursor.attributes(node)):
            yield Flag.FINAL
        if clang.getCursorExceptionSpecificationType(node) == _BASIC_NOEXCEPT:
            yield Flag.NOEXCEPT


def _parameter(node: Cursor, may_have_default: bool) -> Parameter:
    text = cursor.printed(node, initializers=True) if may_have_default else ""
    default = _tidy(text.partition(" = ")[2])
    return Parameter(
        cursor.spelling(node), default=default, **_spellings(clang.getCursorType(node))
    )


def _template(inner: Sequence[Cursor]) -> tuple[int, int]:
    texts = [
        cursor.printed(each, initializers=True).partition(" = ")
        for each in inner
        if each.kind in cursor.TEMPLATE_PARAMETERS
    ]
    plain = [default for head, _, default in texts if not re.search(r"\.\.\.\s*\w*$", head)]
    return plain.count(""), len(plain) if len(plain) == len(texts) else -1


def _spellings(type_: Type) -> dict[str, Any]:
    return {"type": _canonical(type_), "written": cursor.type_spelling(type_)}


def _canonical(type_: Type) -> str:
    """Spells a canonical type, with the namespace that clang omits from a dependent template."""
    type_ = clang.getCanonicalType(type_)
    spelled = cursor.type_spelling(type_)
    head, bracket, rest = spelled.partition("<")
    if bracket and head.isidentifier() and (template := clang.getTypeDeclaration(type_)):
        return f"{cursor.qualified_name(template)}<{rest}"
    return spelled


def _aliased(node: Cursor) -> dict[str, Any]:
    return _spellings(clang.getTypedefDeclUnderlyingType(node))


def _namespace_named(node: Cursor) -> str:
    named = [each for each in cursor.children(node) if each.kind == cursor.NAMESPACE_REF]
    if not named:
        return ""
    target = clang.getCursorReferenced(named[-1])
    return (
        _namespace_named(target)
        if target.kind != cursor.NAMESPACE
        else cursor.qualified_name(target)
    )


def _is_out_of_line(node: Cursor) -> bool:
    owner, around = clang.getCursorSemanticParent(node), clang.getCursorLexicalParent(node)
    return owner.address != around.address and cursor.spelling(owner) != cursor.spelling(around)


def _inside(scope: str, name: str) -> str:
    return f"{scope}::{name}" if scope and name else scope or name


def _tidy(text: str) -> str:
    return " ".join(_OTHER_ATTRIBUTE.sub(" ", cursor.without_paths(text)).split())
