"""Extracts the symbols that a header declares, and those that its inline code refers to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from headerlint.frontend import cursor
from headerlint.frontend.cursor import Cursor, clang
from headerlint.frontend.extract.symbol_references import CodeReader, User
from headerlint.frontend.extract.undefined_symbols import (
    SymbolTable,
    UndefinedSymbol,
    as_base,
    is_copy_or_move,
    is_inline,
)
from headerlint.frontend.source_manager import SourceManager
from headerlint.model.graph import reachable
from headerlint.model.symbols import Declaration, Kind, Mark, Need, Reach, Symbols

_Rank = tuple[bool, int, bool]


def extract_symbols(top_level: Sequence[Cursor], sources: SourceManager) -> Symbols:
    collector = _SymbolCollector(SymbolTable(sources))
    collector.visit(top_level, _LexicalContext())
    return collector.result()


@dataclass(frozen=True, slots=True)
class _LexicalContext:
    """Where a declaration is written, which for a friend is not where it belongs."""

    private: bool = False
    in_template: bool = False


class _SymbolCollector:
    def __init__(self, table: SymbolTable) -> None:
        self._table = table
        self._sources = table.sources
        self._reader = CodeReader(table)
        self._declarations: list[Declaration] = []
        self._users: list[User] = []
        self._defines: set[str] = set()

    def visit(self, nodes: Sequence[Cursor], scope: _LexicalContext) -> None:
        for node in nodes:
            kind = node.kind
            if kind in cursor.FUNCTIONS or kind == cursor.FUNCTION_TEMPLATE:
                self._function(node, scope)
            elif kind in cursor.RECORDS or kind in cursor.CLASS_TEMPLATES:
                self._class(node, scope)
            elif kind == cursor.VARIABLE:
                self._variable(node, scope)
            elif cursor.is_namespace_or_linkage(node):
                self.visit(cursor.children(node), scope)
            elif kind == cursor.FRIEND:
                self._friend(node, scope)

    def _declare(self, symbol: UndefinedSymbol | None) -> None:
        if symbol:
            self._declarations.append(symbol.declaration)

    def _user(self, node: Cursor, scope: _LexicalContext) -> User:
        private = scope.private or (
            clang.getCXXAccessSpecifier(node) == cursor.PRIVATE
            and not clang.CXXMethod_isVirtual(node)
        )
        in_template = (
            scope.in_template
            or node.kind == cursor.FUNCTION_TEMPLATE
            or self._table.scope_of(node).in_template
        )
        self._users.append(User(node, private, in_template))
        return self._users[-1]

    def _function(self, node: Cursor, scope: _LexicalContext) -> None:
        defined = clang.isCursorDefinition(node)
        if defined:
            self._note_definition(node)
        elif not scope.in_template:
            self._declare(self._table.specialization(node) or self._table.bodiless_inline(node))
        if clang.isInvalidDeclaration(node):
            return
        constructor = cursor.CONSTRUCTOR in (node.kind, clang.getTemplateCursorKind(node))
        code = []
        for child in cursor.children(node):
            if child.kind == cursor.PARAMETER:
                if default := clang.Cursor_getVarDeclInitializer(child):
                    code.append(default)
            elif child.kind in (cursor.COMPOUND, cursor.TRY) or (
                defined and constructor and child.kind in cursor.EXPRESSIONS
            ):
                code.append(child)
        if not code and not (defined and constructor):
            return
        user = self._user(node, scope)
        for part in code:
            self._reader.read(user, part)
        if defined and node.kind == cursor.CONSTRUCTOR and not is_copy_or_move(node):
            self._construct_parts(user, clang.getCursorSemanticParent(node))

    def _friend(self, node: Cursor, scope: _LexicalContext) -> None:
        """Visits a friend function. It is no member, so its class's access does not apply."""
        friends = [
            n
            for n in cursor.children(node)
            if n.kind in (cursor.FUNCTION, cursor.FUNCTION_TEMPLATE)
        ]
        self.visit(friends, _LexicalContext(in_template=scope.in_template))

    def _variable(self, node: Cursor, scope: _LexicalContext) -> None:
        if initializer := clang.Cursor_getVarDeclInitializer(node):
            self._reader.read(self._user(node, scope), initializer)
        if clang.isCursorDefinition(node):
            self._note_definition(node)
        elif not scope.in_template:
            self._declare(self._table.specialization(node))

    def _note_definition(self, node: Cursor) -> None:
        """Records what another header declares, where the symbol would seem to be undefined."""
        first = clang.getCanonicalCursor(node)
        if first.address == node.address or self._sources.path(first) == self._sources.path(node):
            return
        if node.kind == cursor.FUNCTION_TEMPLATE or self._table.scope_of(node).in_template:
            self._defines.add(cursor.qualified_name(node))
        elif not clang.isInvalidDeclaration(node):
            self._defines.update(cursor.manglings(node))

    def _class(self, node: Cursor, outer: _LexicalContext) -> None:
        if not clang.isCursorDefinition(node) or clang.isInvalidDeclaration(node):
            return
        scope = _LexicalContext(
            outer.private or clang.getCXXAccessSpecifier(node) == cursor.PRIVATE,
            outer.in_template or node.kind in cursor.CLASS_TEMPLATES,
        )
        members = cursor.children(node)
        if clang.getSpecializedCursorTemplate(node) and self._extern_template(node):
            return
        self.visit(members, scope)
        if not scope.in_template:
            self._table.shape(node, members)
            self._declare(self._table.class_symbol(node, Kind.VTABLE))
            self._implicit_code(node, scope)

    def _extern_template(self, node: Cursor) -> bool:
        if not self._sources.text_at(node, 0, 6).startswith(b"extern"):
            return False
        pattern = clang.getSpecializedCursorTemplate(node)
        members = cursor.children(clang.getCursorDefinition(pattern) or pattern)
        # Inline members may never be emitted, so only the others need a library's symbol.
        if any(
            member.kind in cursor.METHODS
            and not clang.Cursor_isFunctionInlined(clang.getCursorDefinition(member) or member)
            and not clang.CXXMethod_isPureVirtual(member)
            for member in members
        ):
            name, position = cursor.qualified_name(pattern), self._sources.position(node)
            mark = self._table.inside(node).mark
            self._declarations.append(Declaration(Kind.INSTANTIATION, name, *position, mark))
        return True

    def _implicit_code(self, node: Cursor, scope: _LexicalContext) -> None:
        """Records what users emit to construct and destroy an object of the class."""
        table, shape = self._table, self._table.shape(node)
        usable = [
            c
            for c in shape.constructors
            if clang.getCursorAvailability(c) != cursor.NOT_AVAILABLE and not is_copy_or_move(c)
        ]
        inline = [c for c in usable if c.kind == cursor.FUNCTION_TEMPLATE or is_inline(c)]
        if not inline and shape.constructors and not shape.inherits_constructors:
            return
        user = User(node, scope.private)
        # If every inline constructor is private, users may never construct an object.
        sure = not inline or any(clang.getCXXAccessSpecifier(c) != cursor.PRIVATE for c in inline)
        self._users.append(user)
        if vtable := table.class_symbol(node, Kind.VTABLE):
            user.use(vtable, node, sure=sure)
        elif shape.virtuals or shape.bases:
            for entry in table.vtable_contents(node):
                user.use(entry, node, sure=sure)
        if not shape.constructors and not shape.inherits_constructors:
            self._construct_parts(user, node)
        if not shape.destructor or is_inline(shape.destructor):
            for part, is_base in self._parts(node, initialized_too=True):
                inner = table.unmarked_shape(part)
                symbol = table.lookup(inner.destructor) if inner and inner.destructor else None
                user.use(as_base(symbol) if is_base else symbol, node, sure=sure)
        for member in shape.fields:
            if initializer := self._field_initializer(member):
                self._reader.read(user, initializer)

    def _field_initializer(self, member: Cursor) -> Cursor | None:
        parts = cursor.children(member)
        if not parts or parts[-1].kind not in cursor.EXPRESSIONS:
            return None
        # An expression before the name is part of the type.
        after_name = self._sources.position(parts[-1]) >= self._sources.position(member)
        return parts[-1] if after_name else None

    def _parts(self, record: Cursor, *, initialized_too: bool) -> list[tuple[Cursor, bool]]:
        """The classes of the bases and the fields, with True for a base."""
        shape = self._table.shape(record)
        parts = [(base, True) for base in shape.bases]
        for member in shape.fields if record.kind != cursor.UNION else ():
            part = cursor.record_of(clang.getCursorType(member))
            if part and (initialized_too or not self._field_initializer(member)):
                parts.append((part, False))
        return parts

    def _construct_parts(self, user: User, record: Cursor) -> None:
        """Records the default constructor of each part that a constructor does not name."""
        if user.in_template or record.address in user.constructs:
            return
        for part, is_base in self._parts(record, initialized_too=False):
            shape = self._table.unmarked_shape(part)
            if not shape or part.address in user.constructs:
                continue
            for constructor in shape.constructors:
                if clang.CXXConstructor_isDefaultConstructor(constructor):
                    symbol = self._table.lookup(constructor)
                    user.use(as_base(symbol) if is_base else symbol, user.node)

    def _reachable(self) -> set[int]:
        """The functions that the file's public code calls, directly or through private code."""
        public: set[int] = set()
        private: dict[int, set[int]] = {}
        for user in self._users:
            if user.private:
                address = clang.getCanonicalCursor(user.node).address
                private.setdefault(address, set()).update(user.calls)
            else:
                public |= user.calls
        return reachable(public, lambda address: private.get(address, ()))

    def result(self) -> Symbols:
        table, called = self._table, self._reachable()
        # Each symbol keeps one use: the one that is surest to reach a user's program.
        surest: dict[tuple[Kind, str], tuple[_Rank, UndefinedSymbol, User, Cursor, Reach]] = {}
        for user in self._users:
            unused = user.private and clang.getCanonicalCursor(user.node).address not in called
            for symbol, site, reach in user.uses:
                reach = Reach.MAYBE if unused else reach
                key = symbol.declaration.kind, symbol.declaration.symbol
                internal = symbol.declaration.mark is Mark.HIDDEN and table.is_hidden(user.node)
                rank = internal, reach.rank, user.private
                if key not in surest or rank < surest[key][0]:
                    surest[key] = rank, symbol, user, site, reach
        needs = [
            Need(
                replace(symbol.declaration, variants=()),
                self._name(user),
                self._sources.position(site)[1],
                reach,
                implicit=user.node.kind in cursor.RECORDS,
                template=symbol.template,
                internal=rank[0],
            )
            for rank, symbol, user, site, reach in surest.values()
        ]
        return Symbols(tuple(self._declarations), tuple(needs), tuple(sorted(self._defines)))

    def _name(self, user: User) -> str:
        if user.node.kind in cursor.FUNCTIONS and not user.in_template:
            return cursor.manglings(user.node)[0]
        return cursor.qualified_name(user.node)
