"""Finds the symbols that a piece of inline code refers to."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from headerlint.frontend.extract import symbols_tree as tree
from headerlint.frontend.extract.required_symbols import Ledger, Owed, is_copy_or_move
from headerlint.frontend.extract.symbols_tree import CONTINUE, RECURSE, Node, clang
from headerlint.model.symbols import Kind, Reach

_UNEVALUATED = (
    tree.SIZEOF,
    tree.STATIC_ASSERT,
    tree.TYPEDEF,
    tree.TYPE_ALIAS,
    tree.CONCEPT,
    tree.REQUIRES,
    tree.PARAMETER,
)
_CONSTEXPR_IF = re.compile(rb"if\s+constexpr")
_LOOK_BACK = 160


@dataclass(slots=True)
class User:
    """An inline function, an initializer, or a class with code that nobody wrote."""

    node: Node
    private: bool = False
    in_template: bool = False
    uses: list[tuple[Owed, Node, Reach]] = field(default_factory=list)
    """Each with the node that refers to it."""
    calls: set[int] = field(default_factory=set)
    """The addresses of the first declarations of all that it refers to."""
    constructs: set[int] = field(default_factory=set)
    """The classes whose constructors it names."""

    def use(self, owed: Owed | None, site: Node, *, sure: bool = True) -> None:
        if owed:
            reach = Reach.TEMPLATE if self.in_template else Reach.PUBLIC
            self.uses.append((owed, site, reach if sure else Reach.MAYBE))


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

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._user: User
        self._targets: dict[int, tuple[int, Owed | None, Owed | None]] = {}
        self._handlers: dict[int, Callable[[Node, Node], int]] = {
            tree.DECL_REF: self._reference,
            tree.MEMBER_REF: self._reference,
            tree.CALL: self._call,
            tree.OVERLOADS: self._overloads,
            tree.VARIABLE: self._variable,
            tree.DELETE: self._delete,
            **dict.fromkeys(tree.CASTS, self._cast),
            **dict.fromkeys((tree.IF, tree.WHILE, tree.CONDITIONAL), self._branch),
            **dict.fromkeys((tree.THROW, tree.CATCH, tree.DYNAMIC_CAST, tree.TYPEID), self._rtti),
            **dict.fromkeys(_UNEVALUATED, lambda _node, _parent: CONTINUE),
        }

    def read(self, user: User, code: Node) -> None:
        self._user = user
        self._enter(code, user.node)

    def _enter(self, node: Node, parent: Node) -> None:
        if self._visit(node, parent) == RECURSE:
            tree.walk(node, self._visit)

    def _visit(self, node: Node, parent: Node) -> int:
        handler = self._handlers.get(node.kind)
        return handler(node, parent) if handler else RECURSE

    def _use(self, owed: Owed | None, site: Node, *, sure: bool = True) -> None:
        # libclang does not tell the operand of a decltype from code.
        files = self._ledger.files
        if owed and not (
            _inside_decltype(files.text_at(site, _LOOK_BACK, 0))
            or _inside_decltype(files.macro_text_before(site, _LOOK_BACK))
        ):
            self._user.use(owed, site, sure=sure)

    def _destructor(self, record: Node | None) -> Owed | None:
        shape = self._ledger.unmarked_shape(record)
        return self._ledger.owed(shape.destructor) if shape and shape.destructor else None

    def _target(self, node: Node) -> tuple[int, Owed | None, Owed | None]:
        """A declaration's identity, its symbol, and the destructor of what calling it makes."""
        if node.address not in self._targets:
            if node.kind == tree.CONSTRUCTOR:
                made = clang.getCursorSemanticParent(node)
            else:
                made = tree.record_of(clang.getCursorResultType(node))
            first = clang.getCanonicalCursor(node).address
            self._targets[node.address] = first, self._ledger.owed(node), self._destructor(made)
        return self._targets[node.address]

    def _reference(self, node: Node, _parent: Node) -> int:
        target = clang.getCursorReferenced(node)
        if target.kind == tree.VARIABLE:
            self._use(self._ledger.owed(target), node)
        elif target.kind in tree.FUNCTIONS:
            first, owed, _ = self._target(target)
            self._user.calls.add(first)
            through_vtable = (
                owed
                and clang.CXXMethod_isVirtual(target)
                and (node.kind == tree.DECL_REF or clang.Cursor_isDynamicCall(node))
            )
            if not through_vtable:
                self._use(owed, node)
        # Below a plain name lie only its qualifier and template arguments, which are not run.
        is_resolved = node.kind == tree.DECL_REF and target and target.kind != tree.OVERLOADS
        return CONTINUE if is_resolved else RECURSE

    def _cast(self, node: Node, _parent: Node) -> int:
        for operand in tree.children(node)[-1:]:
            self._enter(operand, node)
        return CONTINUE

    def _call(self, node: Node, parent: Node) -> int:
        target = clang.getCursorReferenced(node)
        if target.kind not in tree.FUNCTIONS:
            return RECURSE
        first, owed, destructor = self._target(target)
        if target.kind == tree.CONSTRUCTOR:
            self._user.calls.add(first)
            self._user.constructs.add(clang.getCursorSemanticParent(target).address)
            self._use(owed, node)
        elif target.kind == tree.FUNCTION and not owed:
            self._factory(node, target)
        if destructor and parent.kind != tree.NEW:
            # A value that is returned is built in the caller's place, and the caller destroys it.
            self._use(destructor, node, sure=not self._is_returned(node))
        return RECURSE

    def _is_returned(self, call: Node) -> bool:
        result = tree.record_of(clang.getCursorResultType(self._user.node))
        made = tree.record_of(clang.getCursorType(call))
        return bool(result and made and result.address == made.address)

    def _factory(self, call: Node, function: Node) -> None:
        """`make_shared<T>(...)` and its kin call a constructor from inside an instantiation."""
        record = tree.record_of(clang.Cursor_getTemplateArgumentType(function, 0))
        if not record or not tree.spelling(function).startswith("make_"):
            return
        shape = self._ledger.unmarked_shape(record)
        count = clang.Cursor_getNumArguments(call)
        if not shape or shape.inherits_constructors:
            return
        if count == 1:
            argument = tree.record_of(clang.getCursorType(clang.Cursor_getArgument(call, 0)))
            if argument and argument.address == record.address:
                return
        fitting = [c for c in shape.constructors if not is_copy_or_move(c) and _takes(c, count)]
        if len(fitting) == 1:
            self._use(self._ledger.owed(fitting[0]), call)

    def _overloads(self, node: Node, _parent: Node) -> int:
        """A call with arguments of a template's types; their namespaces may offer a better one."""
        count = clang.getNumOverloadedDecls(node)
        targets = [clang.getOverloadedDecl(node, index) for index in range(min(count, 8))]
        self._user.calls.update(clang.getCanonicalCursor(target).address for target in targets)
        only = targets[0] if count == 1 else None
        if only and only.kind in tree.FUNCTIONS and not clang.CXXMethod_isVirtual(only):
            owed = self._ledger.owed(only)
            if owed and not tree.spelling(only).startswith("operator"):
                self._use(owed, node, sure=False)
        return CONTINUE

    def _variable(self, node: Node, _parent: Node) -> int:
        if initializer := clang.Cursor_getVarDeclInitializer(node):
            self._enter(initializer, node)
        return CONTINUE

    def _delete(self, node: Node, _parent: Node) -> int:
        for operand in tree.children(node):
            record = tree.record_of(clang.getCursorType(operand), indirect=True)
            shape = self._ledger.unmarked_shape(record)
            if shape and shape.destructor and not clang.CXXMethod_isVirtual(shape.destructor):
                self._use(self._ledger.owed(shape.destructor), node)
        return RECURSE

    def _rtti(self, node: Node, _parent: Node) -> int:
        operands = tree.children(node)[:1]
        if node.kind == tree.DYNAMIC_CAST:
            operands = [node, *tree.children(node)[-1:]]
        elif node.kind == tree.TYPEID:
            operands = [operand for operand in operands if operand.kind == tree.TYPE_REF]
        for operand in operands:
            record = tree.record_of(clang.getCursorType(operand), indirect=True)
            if record and self._ledger.unmarked_shape(record):
                self._use(self._ledger.table(record, Kind.TYPEINFO), node)
        return RECURSE

    def _branch(self, node: Node, _parent: Node) -> int:
        """Forget what a branch uses if its condition is constant and false."""
        uses = self._user.uses
        parts = tree.children(node)
        for index, part in enumerate(parts):
            start = len(uses)
            self._enter(part, node)
            if not index or len(uses) == start:
                continue
            taken = tree.constant(parts[0]) if len(parts) <= 3 else None
            if taken is not None and taken == (index == 2):
                del uses[start:]
            elif taken is None and _CONSTEXPR_IF.match(self._ledger.files.text_at(node, 0, 24)):
                uses[start:] = [(owed, site, Reach.MAYBE) for owed, site, _ in uses[start:]]
        return CONTINUE


def _takes(constructor: Node, count: int) -> bool:
    if constructor.kind == tree.FUNCTION_TEMPLATE:
        return True
    most = clang.Cursor_getNumArguments(constructor)
    if count >= most:
        return bool(count == most)
    return bool(clang.Cursor_getVarDeclInitializer(clang.Cursor_getArgument(constructor, count)))
