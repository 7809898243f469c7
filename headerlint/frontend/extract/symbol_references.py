"""Finds the symbols that a piece of inline code refers to."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from headerlint.frontend import cursor
from headerlint.frontend.cursor import CONTINUE, RECURSE, Cursor, clang
from headerlint.frontend.extract.undefined_symbols import (
    SymbolTable,
    UndefinedSymbol,
    is_copy_or_move,
)
from headerlint.model.symbols import Kind, Reach

_UNEVALUATED = (
    cursor.SIZEOF,
    cursor.STATIC_ASSERT,
    cursor.TYPEDEF,
    cursor.TYPE_ALIAS,
    cursor.CONCEPT,
    cursor.REQUIRES,
    cursor.PARAMETER,
)
_CONSTEXPR_IF = re.compile(rb"if\s+constexpr")
_LOOK_BACK = 160


@dataclass(slots=True)
class User:
    """Code that uses symbols: an inline function, an initializer or a class's implicit members."""

    node: Cursor
    private: bool = False
    in_template: bool = False
    uses: list[tuple[UndefinedSymbol, Cursor, Reach]] = field(default_factory=list)
    """Each symbol, the node that refers to it, and how certain the reference is."""
    calls: set[int] = field(default_factory=set)
    """The addresses of the first declarations of all that it refers to."""
    constructs: set[int] = field(default_factory=set)
    """The classes whose constructors it names."""

    def use(self, symbol: UndefinedSymbol | None, site: Cursor, *, sure: bool = True) -> None:
        if symbol:
            reach = Reach.TEMPLATE if self.in_template else Reach.PUBLIC
            self.uses.append((symbol, site, reach if sure else Reach.MAYBE))


def _inside_decltype(before: bytes) -> bool:
    start = before.rfind(b"decltype(")
    depth = 0
    for character in before[start + len(b"decltype") :] if start >= 0 else b"":
        depth += (character == ord("(")) - (character == ord(")"))
        if not depth:
            break
    return depth > 0


class CodeReader:
    """Follows the code that a compiler emits even without optimisation."""

    def __init__(self, table: SymbolTable) -> None:
        self._table = table
        self._user: User
        self._targets: dict[int, tuple[int, UndefinedSymbol | None, UndefinedSymbol | None]] = {}
        self._handlers: dict[int, Callable[[Cursor, Cursor], int]] = {
            cursor.DECL_REF: self._reference,
            cursor.MEMBER_REF: self._reference,
            cursor.CALL: self._call,
            cursor.OVERLOADS: self._overloads,
            cursor.VARIABLE: self._variable,
            cursor.DELETE: self._delete,
            **dict.fromkeys(cursor.CASTS, self._cast),
            **dict.fromkeys((cursor.IF, cursor.WHILE, cursor.CONDITIONAL), self._branch),
            **dict.fromkeys(
                (cursor.THROW, cursor.CATCH, cursor.DYNAMIC_CAST, cursor.TYPEID), self._rtti
            ),
            **dict.fromkeys(_UNEVALUATED, lambda _node, _parent: CONTINUE),
        }

    def read(self, user: User, code: Cursor) -> None:
        self._user = user
        self._enter(code, user.node)

    def _enter(self, node: Cursor, parent: Cursor) -> None:
        if self._visit(node, parent) == RECURSE:
            cursor.walk(node, self._visit)

    def _visit(self, node: Cursor, parent: Cursor) -> int:
        handler = self._handlers.get(node.kind)
        return handler(node, parent) if handler else RECURSE

    def _use(self, symbol: UndefinedSymbol | None, site: Cursor, *, sure: bool = True) -> None:
        # libclang does not tell the operand of a decltype from code.
        sources = self._table.sources
        if symbol and not (
            _inside_decltype(sources.text_at(site, _LOOK_BACK, 0))
            or _inside_decltype(sources.macro_text_before(site, _LOOK_BACK))
        ):
            self._user.use(symbol, site, sure=sure)

    def _destructor(self, record: Cursor | None) -> UndefinedSymbol | None:
        shape = self._table.unmarked_shape(record)
        return self._table.lookup(shape.destructor) if shape and shape.destructor else None

    def _target(self, node: Cursor) -> tuple[int, UndefinedSymbol | None, UndefinedSymbol | None]:
        """A function's canonical address, its symbol, and the destructor of its result."""
        if node.address not in self._targets:
            if node.kind == cursor.CONSTRUCTOR:
                made = clang.getCursorSemanticParent(node)
            else:
                made = cursor.record_of(clang.getCursorResultType(node))
            first = clang.getCanonicalCursor(node).address
            self._targets[node.address] = first, self._table.lookup(node), self._destructor(made)
        return self._targets[node.address]

    def _reference(self, node: Cursor, _parent: Cursor) -> int:
        target = clang.getCursorReferenced(node)
        if target.kind == cursor.VARIABLE:
            self._use(self._table.lookup(target), node)
        elif target.kind in cursor.FUNCTIONS:
            first, symbol, _ = self._target(target)
            self._user.calls.add(first)
            through_vtable = (
                symbol
                and clang.CXXMethod_isVirtual(target)
                and (node.kind == cursor.DECL_REF or clang.Cursor_isDynamicCall(node))
            )
            if not through_vtable:
                self._use(symbol, node)
        # A resolved name's children are its qualifier and template arguments, which emit no code.
        is_resolved = node.kind == cursor.DECL_REF and target and target.kind != cursor.OVERLOADS
        return CONTINUE if is_resolved else RECURSE

    def _cast(self, node: Cursor, _parent: Cursor) -> int:
        for operand in cursor.children(node)[-1:]:
            self._enter(operand, node)
        return CONTINUE

    def _call(self, node: Cursor, parent: Cursor) -> int:
        target = clang.getCursorReferenced(node)
        if target.kind not in cursor.FUNCTIONS:
            return RECURSE
        first, symbol, destructor = self._target(target)
        if target.kind == cursor.CONSTRUCTOR:
            self._user.calls.add(first)
            self._user.constructs.add(clang.getCursorSemanticParent(target).address)
            self._use(symbol, node)
        elif target.kind == cursor.FUNCTION and not symbol:
            self._factory(node, target)
        if destructor and parent.kind != cursor.NEW:
            # A returned value is built in the caller's storage, and the caller destroys it.
            self._use(destructor, node, sure=not self._is_returned(node))
        return RECURSE

    def _is_returned(self, call: Cursor) -> bool:
        result = cursor.record_of(clang.getCursorResultType(self._user.node))
        made = cursor.record_of(clang.getCursorType(call))
        return bool(result and made and result.address == made.address)

    def _factory(self, call: Cursor, function: Cursor) -> None:
        """Records the constructor that `make_shared<T>(...)` or the like calls on instantiation."""
        record = cursor.record_of(clang.Cursor_getTemplateArgumentType(function, 0))
        if not record or not cursor.spelling(function).startswith("make_"):
            return
        shape = self._table.unmarked_shape(record)
        count = clang.Cursor_getNumArguments(call)
        if not shape or shape.inherits_constructors:
            return
        if count == 1:
            argument = cursor.record_of(clang.getCursorType(clang.Cursor_getArgument(call, 0)))
            if argument and argument.address == record.address:
                return
        fitting = [c for c in shape.constructors if not is_copy_or_move(c) and _takes(c, count)]
        if len(fitting) == 1:
            self._use(self._table.lookup(fitting[0]), call)

    def _overloads(self, node: Cursor, _parent: Cursor) -> int:
        """Records a dependent call, as uncertain: lookup by its arguments may find a better one."""
        count = clang.getNumOverloadedDecls(node)
        targets = [clang.getOverloadedDecl(node, index) for index in range(min(count, 8))]
        self._user.calls.update(clang.getCanonicalCursor(target).address for target in targets)
        only = targets[0] if count == 1 else None
        if only and only.kind in cursor.FUNCTIONS and not clang.CXXMethod_isVirtual(only):
            symbol = self._table.lookup(only)
            if symbol and not cursor.spelling(only).startswith("operator"):
                self._use(symbol, node, sure=False)
        return CONTINUE

    def _variable(self, node: Cursor, _parent: Cursor) -> int:
        if initializer := clang.Cursor_getVarDeclInitializer(node):
            self._enter(initializer, node)
        return CONTINUE

    def _delete(self, node: Cursor, _parent: Cursor) -> int:
        for operand in cursor.children(node):
            record = cursor.record_of(clang.getCursorType(operand), indirect=True)
            shape = self._table.unmarked_shape(record)
            if shape and shape.destructor and not clang.CXXMethod_isVirtual(shape.destructor):
                self._use(self._table.lookup(shape.destructor), node)
        return RECURSE

    def _rtti(self, node: Cursor, _parent: Cursor) -> int:
        operands = cursor.children(node)[:1]
        if node.kind == cursor.DYNAMIC_CAST:
            operands = [node, *cursor.children(node)[-1:]]
        elif node.kind == cursor.TYPEID:
            operands = [operand for operand in operands if operand.kind == cursor.TYPE_REF]
        for operand in operands:
            record = cursor.record_of(clang.getCursorType(operand), indirect=True)
            if record and self._table.unmarked_shape(record):
                self._use(self._table.class_symbol(record, Kind.TYPEINFO), node)
        return RECURSE

    def _branch(self, node: Cursor, _parent: Cursor) -> int:
        """Forget what a branch uses if its condition is constant and false."""
        uses = self._user.uses
        parts = cursor.children(node)
        for index, part in enumerate(parts):
            start = len(uses)
            self._enter(part, node)
            if not index or len(uses) == start:
                continue
            taken = cursor.constant(parts[0]) if len(parts) <= 3 else None
            if taken is not None and taken == (index == 2):
                del uses[start:]
            elif taken is None and _CONSTEXPR_IF.match(self._table.sources.text_at(node, 0, 24)):
                uses[start:] = [(symbol, site, Reach.MAYBE) for symbol, site, _ in uses[start:]]
        return CONTINUE


def _takes(constructor: Cursor, count: int) -> bool:
    if constructor.kind == cursor.FUNCTION_TEMPLATE:
        return True
    most = clang.Cursor_getNumArguments(constructor)
    if count >= most:
        return bool(count == most)
    return bool(clang.Cursor_getVarDeclInitializer(clang.Cursor_getArgument(constructor, count)))
