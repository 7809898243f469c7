"""Takes a header's link-time promises and needs from its syntax tree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from clang.cindex import Cursor

from headerlint.frontend.extract import symbols_tree as tree
from headerlint.frontend.extract.references import CodeReader, User
from headerlint.frontend.extract.required_symbols import (
    Ledger,
    Owed,
    as_base,
    is_copy_or_move,
    is_inline,
)
from headerlint.frontend.extract.symbols_tree import Files, Node, clang
from headerlint.model.symbols import Declaration, Kind, Mark, Need, Reach, Symbols


def collect_symbols(cursors: Sequence[Cursor], name_of: Callable[[str], str]) -> Symbols:
    """`cursors` are one file's top-level declarations; `name_of` names a file as records do."""
    collector = _Collector(Ledger(Files(name_of)))
    collector.visit([Node.from_buffer_copy(cursor) for cursor in cursors], _Scope())
    return collector.result()


@dataclass(frozen=True, slots=True)
class _Scope:
    """Where a declaration is written, which for a friend is not where it belongs."""

    private: bool = False
    in_template: bool = False


class _Collector:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._files = ledger.files
        self._reader = CodeReader(ledger)
        self._declarations: list[Declaration] = []
        self._users: list[User] = []
        self._defines: set[str] = set()

    def visit(self, nodes: list[Node], scope: _Scope) -> None:
        for node in nodes:
            kind = node.kind
            if kind in tree.FUNCTIONS or kind == tree.FUNCTION_TEMPLATE:
                self._function(node, scope)
            elif kind in tree.RECORDS or kind in tree.CLASS_TEMPLATES:
                self._class(node, scope)
            elif kind in (tree.NAMESPACE, tree.LINKAGE_SPEC):
                self.visit(tree.children(node), scope)
            elif kind == tree.VARIABLE:
                self._variable(node, scope)
            elif kind == tree.UNEXPOSED_DECL and not tree.spelling(node):
                # `extern "C"` in older libclangs; a variable template has a name.
                self.visit(tree.children(node), scope)
            elif kind == tree.FRIEND:
                self._friend(node, scope)

    def _declare(self, owed: Owed | None) -> None:
        if owed:
            self._declarations.append(owed.declaration)

    def _user(self, node: Node, scope: _Scope) -> User:
        private = scope.private or (
            clang.getCXXAccessSpecifier(node) == tree.PRIVATE
            and not clang.CXXMethod_isVirtual(node)
        )
        in_template = (
            scope.in_template
            or node.kind == tree.FUNCTION_TEMPLATE
            or self._ledger.scope_of(node).in_template
        )
        self._users.append(User(node, private, in_template))
        return self._users[-1]

    def _function(self, node: Node, scope: _Scope) -> None:
        defined = clang.isCursorDefinition(node)
        if defined:
            self._note_definition(node)
        elif not scope.in_template:
            self._declare(self._ledger.specialization(node))
        if clang.isInvalidDeclaration(node):
            return
        constructor = tree.CONSTRUCTOR in (node.kind, clang.getTemplateCursorKind(node))
        code = []
        for child in tree.children(node):
            if child.kind == tree.PARAMETER:
                if default := clang.Cursor_getVarDeclInitializer(child):
                    code.append(default)
            elif child.kind in (tree.COMPOUND, tree.TRY) or (
                defined and constructor and child.kind in tree.EXPRESSIONS
            ):
                code.append(child)
        if not code and not (defined and constructor):
            return
        user = self._user(node, scope)
        for part in code:
            self._reader.read(user, part)
        if defined and node.kind == tree.CONSTRUCTOR and not is_copy_or_move(node):
            self._construct_parts(user, clang.getCursorSemanticParent(node))

    def _friend(self, node: Node, scope: _Scope) -> None:
        """A friend is no member: its class's access does not apply to it."""
        friends = [
            n for n in tree.children(node) if n.kind in (tree.FUNCTION, tree.FUNCTION_TEMPLATE)
        ]
        self.visit(friends, _Scope(in_template=scope.in_template))

    def _variable(self, node: Node, scope: _Scope) -> None:
        if initializer := clang.Cursor_getVarDeclInitializer(node):
            self._reader.read(self._user(node, scope), initializer)
        if clang.isCursorDefinition(node):
            self._note_definition(node)
        elif not scope.in_template:
            self._declare(self._ledger.specialization(node))

    def _note_definition(self, node: Node) -> None:
        """The header that declares it may not include this one, and so seem to owe a symbol."""
        first = clang.getCanonicalCursor(node)
        if first.address == node.address or self._files.path(first) == self._files.path(node):
            return
        if node.kind == tree.FUNCTION_TEMPLATE or self._ledger.scope_of(node).in_template:
            self._defines.add(tree.qualified_name(node))
        elif not clang.isInvalidDeclaration(node):
            self._defines.update(tree.manglings(node))

    def _class(self, node: Node, outer: _Scope) -> None:
        if not clang.isCursorDefinition(node) or clang.isInvalidDeclaration(node):
            return
        scope = _Scope(
            outer.private or clang.getCXXAccessSpecifier(node) == tree.PRIVATE,
            outer.in_template or node.kind in tree.CLASS_TEMPLATES,
        )
        members = tree.children(node)
        if clang.getSpecializedCursorTemplate(node) and self._extern_template(node):
            return
        self.visit(members, scope)
        if not scope.in_template:
            self._ledger.shape(node, members)
            self._declare(self._ledger.table(node, Kind.VTABLE))
            self._implicit_code(node, scope)

    def _extern_template(self, node: Node) -> bool:
        if not self._files.text_at(node, 0, 6).startswith(b"extern"):
            return False
        pattern = clang.getSpecializedCursorTemplate(node)
        members = tree.children(clang.getCursorDefinition(pattern) or pattern)
        # Inline members may never be emitted, so only the others show that a symbol is owed.
        if any(
            member.kind in tree.METHODS
            and not clang.Cursor_isFunctionInlined(clang.getCursorDefinition(member) or member)
            and not clang.CXXMethod_isPureVirtual(member)
            for member in members
        ):
            name, position = tree.qualified_name(pattern), self._files.position(node)
            mark = self._ledger.inside(node).mark
            self._declarations.append(Declaration(Kind.INSTANTIATION, name, *position, mark))
        return True

    def _implicit_code(self, node: Node, scope: _Scope) -> None:
        """What users emit to make and destroy an object, when the header lets them."""
        ledger, shape = self._ledger, self._ledger.shape(node)
        usable = [
            c
            for c in shape.constructors
            if clang.getCursorAvailability(c) != tree.NOT_AVAILABLE and not is_copy_or_move(c)
        ]
        inline = [c for c in usable if c.kind == tree.FUNCTION_TEMPLATE or is_inline(c)]
        if not inline and shape.constructors and not shape.inherits_constructors:
            return
        user = User(node, scope.private)
        # With private constructors only, it is made only if other inline code makes it.
        sure = not inline or any(clang.getCXXAccessSpecifier(c) != tree.PRIVATE for c in inline)
        self._users.append(user)
        if table := ledger.table(node, Kind.VTABLE):
            user.use(table, node, sure=sure)
        elif shape.virtuals or shape.bases:
            for entry in ledger.vtable_contents(node):
                user.use(entry, node, sure=sure)
        if not shape.constructors and not shape.inherits_constructors:
            self._construct_parts(user, node)
        if not shape.destructor or is_inline(shape.destructor):
            for part, is_base in self._parts(node, initialized_too=True):
                inner = ledger.unmarked_shape(part)
                owed = ledger.owed(inner.destructor) if inner and inner.destructor else None
                user.use(as_base(owed) if is_base else owed, node, sure=sure)
        for member in shape.fields:
            if initializer := self._field_initializer(member):
                self._reader.read(user, initializer)

    def _field_initializer(self, member: Node) -> Node | None:
        parts = tree.children(member)
        if not parts or parts[-1].kind not in tree.EXPRESSIONS:
            return None
        # An expression before the name is part of the type.
        after_name = self._files.position(parts[-1]) >= self._files.position(member)
        return parts[-1] if after_name else None

    def _parts(self, record: Node, *, initialized_too: bool) -> list[tuple[Node, bool]]:
        """The classes of the bases and the fields, with True for a base."""
        shape = self._ledger.shape(record)
        parts = [(base, True) for base in shape.bases]
        for member in shape.fields if record.kind != tree.UNION else ():
            part = tree.record_of(clang.getCursorType(member))
            if part and (initialized_too or not self._field_initializer(member)):
                parts.append((part, False))
        return parts

    def _construct_parts(self, user: User, record: Node) -> None:
        """A constructor calls the default constructor of each part that it does not name."""
        if user.in_template or record.address in user.constructs:
            return
        for part, is_base in self._parts(record, initialized_too=False):
            shape = self._ledger.unmarked_shape(part)
            if not shape or part.address in user.constructs:
                continue
            for constructor in shape.constructors:
                if clang.CXXConstructor_isDefaultConstructor(constructor):
                    owed = self._ledger.owed(constructor)
                    user.use(as_base(owed) if is_base else owed, user.node)

    def _reachable(self) -> set[int]:
        """The functions that the file's public code calls, directly or through private code."""
        private: dict[int, list[User]] = {}
        for user in self._users:
            if user.private:
                private.setdefault(clang.getCanonicalCursor(user.node).address, []).append(user)
        pending = [user for user in self._users if not user.private]
        called: set[int] = set()
        while pending:
            for address in pending.pop().calls - called:
                called.add(address)
                pending += private.get(address, ())
        return called

    def result(self) -> Symbols:
        ledger, called = self._ledger, self._reachable()
        surest: dict[tuple[Kind, str], tuple[tuple[bool, int, bool], Owed, User, Node, Reach]] = {}
        for user in self._users:
            unused = user.private and clang.getCanonicalCursor(user.node).address not in called
            for owed, site, reach in user.uses:
                reach = Reach.MAYBE if unused else reach
                key = owed.declaration.kind, owed.declaration.symbol
                internal = owed.declaration.mark is Mark.HIDDEN and ledger.is_hidden(user.node)
                rank = internal, reach.rank, user.private
                if key not in surest or rank < surest[key][0]:
                    surest[key] = rank, owed, user, site, reach
        needs = [
            Need(
                replace(owed.declaration, variants=()),
                self._name(user),
                self._files.position(site)[1],
                reach,
                implicit=user.node.kind in tree.RECORDS,
                template=owed.template,
                internal=rank[0],
            )
            for rank, owed, user, site, reach in surest.values()
        ]
        return Symbols(tuple(self._declarations), tuple(needs), tuple(sorted(self._defines)))

    def _name(self, user: User) -> str:
        if user.node.kind in tree.FUNCTIONS and not user.in_template:
            return tree.manglings(user.node)[0]
        return tree.qualified_name(user.node)
