"""Finds the symbols that headers declare and leave for a library to define."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from headerlint.frontend import cursor
from headerlint.frontend.bindings import take
from headerlint.frontend.cursor import Cursor, clang
from headerlint.frontend.source_manager import SourceManager
from headerlint.model.facts import is_outside
from headerlint.model.graph import reachable
from headerlint.model.symbols import Declaration, Kind, Mark

_PROTECTED = 2


@dataclass(frozen=True, slots=True)
class UndefinedSymbol:
    declaration: Declaration
    template: str = ""
    """The qualified name of the template that it is an instance of."""


@dataclass(frozen=True, slots=True)
class DeclContext:
    """What a class or a namespace means for the declarations in it."""

    mark: Mark = Mark.NONE
    nested_mark: Mark = Mark.NONE
    """What a class in it inherits: visibility passes on, and dllimport does not."""
    private: bool = False
    in_template: bool = False
    """It is in a template or an invalid class, so nothing in it can be mangled."""
    class_line: int = 0


@dataclass(slots=True)
class Shape:
    """The members of a class that code can use without naming them."""

    bases: list[Cursor] = field(default_factory=list)
    fields: list[Cursor] = field(default_factory=list)
    virtuals: list[Cursor] = field(default_factory=list)
    constructors: list[Cursor] = field(default_factory=list)
    destructor: Cursor | None = None
    inherits_constructors: bool = False


def _own_mark(node: Cursor) -> tuple[Mark | None, bool]:
    """The node's export attribute, and whether classes nested in it inherit that."""
    for attribute in cursor.attributes(node):
        if attribute.kind == cursor.VISIBILITY:
            return Mark.HIDDEN if cursor.spelling(attribute) == "hidden" else Mark.EXPORT, True
        if attribute.kind in (cursor.DLLIMPORT, cursor.DLLEXPORT):
            return Mark.EXPORT, False
    return None, True


def _has(node: Cursor, attribute: int) -> bool:
    return any(each.kind == attribute for each in cursor.attributes(node))


def is_copy_or_move(constructor: Cursor) -> bool:
    return bool(
        clang.CXXConstructor_isCopyConstructor(constructor)
        or clang.CXXConstructor_isMoveConstructor(constructor)
    )


def is_inline(function: Cursor) -> bool:
    """Whether users compile the function themselves."""
    return bool(clang.Cursor_isFunctionInlined(function) or clang.getCursorDefinition(function))


def _is_weak(node: Cursor) -> bool:
    if all(attribute.kind != cursor.UNEXPOSED_ATTRIBUTE for attribute in cursor.attributes(node)):
        return False
    printed = take(clang.getCursorPrettyPrinted(node, None))
    return "((weak" in printed or "::weak" in printed


def _is_undefined(node: Cursor) -> bool:
    if node.kind == cursor.VARIABLE:
        # A constant with its value in the class is used without an address.
        if clang.Cursor_getVarDeclInitializer(node) or clang.getCursorDefinition(node):
            return False
    elif node.kind not in cursor.FUNCTIONS or is_inline(node):
        return False
    # Every derived class calls a destructor, even a pure one.
    if node.kind != cursor.DESTRUCTOR and clang.CXXMethod_isPureVirtual(node):
        return False
    return (
        cursor.has_external_linkage(node)
        and clang.getCursorAvailability(node) != cursor.NOT_AVAILABLE
        and not clang.isInvalidDeclaration(node)
    )


class SymbolTable:
    """The undefined symbols, scopes and classes of one translation unit, each found once."""

    def __init__(self, sources: SourceManager) -> None:
        self.sources = sources
        self._symbols: dict[int, UndefinedSymbol | None] = {}
        self._shapes: dict[int, Shape] = {}
        self._unmarked: dict[int, Shape | None] = {}
        self._scopes: dict[int, DeclContext] = {}

    def lookup(self, node: Cursor) -> UndefinedSymbol | None:
        """The symbol of a function or variable that the target declares and does not define."""
        if node.address not in self._symbols:
            self._symbols[node.address] = self._find(node)
        return self._symbols[node.address]

    def _find(self, node: Cursor) -> UndefinedSymbol | None:
        if not _is_undefined(node):
            return None
        first = clang.getCanonicalCursor(node)
        if is_outside(self.sources.path(first)) or _is_weak(node):
            return None
        if node.kind == cursor.FUNCTION and cursor.is_builtin(first):
            return None
        pattern = node
        while further := clang.getSpecializedCursorTemplate(pattern):
            pattern = further
            if clang.getCursorDefinition(pattern):
                return None
        return self._describe(node, pattern)

    def _describe(self, node: Cursor, pattern: Cursor) -> UndefinedSymbol | None:
        scope = self.scope_of(node)
        symbol, *variants = [""] if scope.in_template else cursor.manglings(node)
        if not symbol:
            return None
        kind = Kind.VARIABLE if node.kind == cursor.VARIABLE else Kind.FUNCTION
        access = clang.getCXXAccessSpecifier(node) if scope.class_line else None
        mark = _own_mark(node)[0] or scope.mark
        owners = (node, clang.getCursorSemanticParent(node)) if mark is Mark.EXPORT else ()
        declaration = Declaration(
            Kind.MEMBER if scope.class_line else kind,
            symbol,
            *self.sources.position(node),
            mark=mark,
            is_data=kind is Kind.VARIABLE,
            dllimport=any(_has(each, cursor.DLLIMPORT) for each in owners),
            private=scope.private or access == cursor.PRIVATE,
            variants=tuple(variants),
            class_line=scope.class_line,
            protected=access == _PROTECTED,
            overrides=node.kind == cursor.METHOD and bool(cursor.overridden(node)),
            thread_local=kind is Kind.VARIABLE and bool(clang.getCursorTLSKind(node)),
        )
        return UndefinedSymbol(
            declaration, "" if pattern is node else cursor.qualified_name(pattern)
        )

    def specialization(self, node: Cursor) -> UndefinedSymbol | None:
        """Like `lookup`, but `template <> int f<int>();` counts even if `f` has a definition."""
        if found := self.lookup(node):
            return found
        if not clang.getSpecializedCursorTemplate(node) or not _is_undefined(node):
            return None
        if not self.sources.text_at(node, 0, 8).startswith(b"template"):
            return None
        self._symbols[node.address] = found = self._describe(node, node)
        return found

    def bodiless_inline(self, node: Cursor) -> UndefinedSymbol | None:
        """A function that is declared `inline` and never defined in this translation unit."""
        is_promise = (
            node.kind in cursor.FUNCTIONS
            and clang.Cursor_isFunctionInlined(node)
            and not clang.getCursorDefinition(node)
            # A `constexpr` function is inline too, and often has no body on purpose.
            and b"inline" in self.sources.text_before_name(node).split()
            and cursor.has_external_linkage(node)
            and not clang.isInvalidDeclaration(node)
            and not cursor.printed(node).endswith(("= default", "= delete", "= 0"))
        )
        if not is_promise or not (found := self._describe(node, node)):
            return None
        return UndefinedSymbol(replace(found.declaration, inline=True))

    def is_hidden(self, node: Cursor) -> bool:
        return (_own_mark(node)[0] or self.scope_of(node).mark) is Mark.HIDDEN

    def scope_of(self, node: Cursor) -> DeclContext:
        return self.inside(clang.getCursorSemanticParent(node))

    def inside(self, node: Cursor) -> DeclContext:
        if not node or node.kind == cursor.TRANSLATION_UNIT:
            return DeclContext()
        if node.address not in self._scopes:
            self._scopes[node.address] = self._enter(node, self.scope_of(node))
        return self._scopes[node.address]

    def _enter(self, node: Cursor, outer: DeclContext) -> DeclContext:
        if node.kind in cursor.CLASS_TEMPLATES or node.kind == cursor.FUNCTION_TEMPLATE:
            return replace(outer, in_template=True)
        mark, passes_on = _own_mark(node)
        is_class = node.kind in cursor.RECORDS
        return DeclContext(
            mark or outer.nested_mark,
            mark if mark and passes_on else outer.nested_mark,
            outer.private or (is_class and clang.getCXXAccessSpecifier(node) == cursor.PRIVATE),
            # Mangling a member of a broken class can crash the compiler.
            outer.in_template or (is_class and bool(clang.isInvalidDeclaration(node))),
            self.sources.position(node)[1] if is_class else 0,
        )

    def shape(self, record: Cursor, members: list[Cursor] | None = None) -> Shape:
        if (shape := self._shapes.get(record.address)) is not None:
            return shape
        shape = self._shapes[record.address] = Shape()
        for member in cursor.children(record) if members is None else members:
            kind = member.kind
            if kind == cursor.BASE:
                if base := cursor.record_of(clang.getCursorType(member)):
                    shape.bases.append(base)
            elif kind == cursor.FIELD:
                shape.fields.append(member)
            elif kind == cursor.CONSTRUCTOR or (
                kind == cursor.FUNCTION_TEMPLATE
                and clang.getTemplateCursorKind(member) == cursor.CONSTRUCTOR
            ):
                shape.constructors.append(member)
            elif kind == cursor.USING_DECLARATION:
                shape.inherits_constructors |= cursor.spelling(member) == cursor.spelling(record)
            elif kind in cursor.METHODS:
                if kind == cursor.DESTRUCTOR:
                    shape.destructor = member
                if clang.CXXMethod_isVirtual(member):
                    shape.virtuals.append(member)
        return shape

    def unmarked_shape(self, record: Cursor | None) -> Shape | None:
        """The shape of a class of the target that is not marked for export.

        The members of a marked class are checked where it is declared. Reading them again for
        each use would load the largest classes from the precompiled header thousands of times.
        """
        if not record:
            return None
        if record.address not in self._unmarked:
            plain = (
                clang.isCursorDefinition(record)
                and not is_outside(self.sources.path(record))
                and self.inside(record).mark is not Mark.EXPORT
            )
            self._unmarked[record.address] = self.shape(record) if plain else None
        return self._unmarked[record.address]

    def class_symbol(self, record: Cursor, kind: Kind) -> UndefinedSymbol | None:
        """The vtable or typeinfo, if the Itanium ABI leaves it to the library.

        It goes with the key function: the first virtual that is neither pure nor inline.
        """
        for method in self.shape(record).virtuals:
            if clang.CXXMethod_isPureVirtual(method) or not (key := self.lookup(method)):
                continue
            if key.declaration.symbol.startswith("?"):
                return None
            scope, position = self.inside(record), self.sources.position(record)
            symbol, line = key.declaration.symbol, scope.class_line
            table = Declaration(kind, symbol, *position, scope.mark, scope.private, (), line)
            return UndefinedSymbol(replace(table, final=_has(record, cursor.FINAL)))
        return None

    def vtable_contents(self, record: Cursor) -> list[UndefinedSymbol]:
        """What the vtable refers to, for a class whose users emit it themselves."""
        found: list[UndefinedSymbol | None] = []
        replaced: set[int] = set()
        classes = {record.address: record}

        def visit(address: int) -> Iterator[int]:
            current = classes[address]
            if is_outside(self.sources.path(current)):
                return
            # An instantiation shows no members; its template does.
            if not cursor.children(current):
                current = clang.getSpecializedCursorTemplate(current) or current
            shape = self.shape(current)
            for method in shape.virtuals:
                replaced.update(other.address for other in cursor.overridden(method))
                inherited_destructor = method.kind == cursor.DESTRUCTOR and current is not record
                if method.address not in replaced and not inherited_destructor:
                    found.append(self.lookup(method))
            yield from (classes.setdefault(base.address, base).address for base in shape.bases)

        reachable([record.address], visit)
        for base in self.shape(record).bases:
            found.append(self.class_symbol(base, Kind.TYPEINFO))
        return [symbol for symbol in found if symbol]


def as_base(symbol: UndefinedSymbol | None) -> UndefinedSymbol | None:
    """The base-object variant of a constructor or destructor, which a derived class calls."""
    if not symbol or not symbol.declaration.variants:
        return symbol
    return replace(
        symbol, declaration=replace(symbol.declaration, symbol=symbol.declaration.variants[0])
    )
