"""Which declarations stand for a symbol that some library must hold."""

from dataclasses import dataclass, field, replace

from headerlint.frontend.bindings import take
from headerlint.frontend.extract import symbols_tree as tree
from headerlint.frontend.extract.symbols_tree import Files, Node, clang
from headerlint.model.facts import is_outside
from headerlint.model.symbols import Declaration, Kind, Mark


@dataclass(frozen=True, slots=True)
class Owed:
    declaration: Declaration
    template: str = ""


@dataclass(frozen=True, slots=True)
class Scope:
    """What a class or a namespace means for the declarations in it."""

    mark: Mark = Mark.NONE
    nested_mark: Mark = Mark.NONE
    """What a class in it inherits: visibility passes on, and dllimport does not."""
    private: bool = False
    in_template: bool = False
    """Nothing in it has a symbol."""
    class_line: int = 0


@dataclass(slots=True)
class Shape:
    """The members of a class that code can use without naming them."""

    bases: list[Node] = field(default_factory=list)
    fields: list[Node] = field(default_factory=list)
    virtuals: list[Node] = field(default_factory=list)
    constructors: list[Node] = field(default_factory=list)
    destructor: Node | None = None
    inherits_constructors: bool = False


def _own_mark(node: Node) -> tuple[Mark | None, bool]:
    """The node's export attribute, and whether classes nested in it inherit that."""
    for attribute in tree.attributes(node):
        if attribute.kind == tree.VISIBILITY:
            return Mark.HIDDEN if tree.spelling(attribute) == "hidden" else Mark.EXPORT, True
        if attribute.kind in (tree.DLLIMPORT, tree.DLLEXPORT):
            return Mark.EXPORT, False
    return None, True


def is_copy_or_move(constructor: Node) -> bool:
    return bool(
        clang.CXXConstructor_isCopyConstructor(constructor)
        or clang.CXXConstructor_isMoveConstructor(constructor)
    )


def is_inline(function: Node) -> bool:
    """Whether users compile the function themselves."""
    return bool(clang.Cursor_isFunctionInlined(function) or clang.getCursorDefinition(function))


def _is_weak(node: Node) -> bool:
    if all(attribute.kind != tree.UNEXPOSED_ATTRIBUTE for attribute in tree.attributes(node)):
        return False
    printed = take(clang.getCursorPrettyPrinted(node, None))
    return "((weak" in printed or "::weak" in printed


def _may_owe(node: Node) -> bool:
    if node.kind == tree.VARIABLE:
        # A constant with its value in the class is used without an address.
        if clang.Cursor_getVarDeclInitializer(node) or clang.getCursorDefinition(node):
            return False
    elif node.kind not in tree.FUNCTIONS or is_inline(node):
        return False
    # Every derived class calls a destructor, even a pure one.
    if node.kind != tree.DESTRUCTOR and clang.CXXMethod_isPureVirtual(node):
        return False
    return (
        clang.getCursorLinkage(node) == tree.EXTERNAL_LINKAGE
        and clang.getCursorAvailability(node) != tree.NOT_AVAILABLE
        and not clang.isInvalidDeclaration(node)
    )


class Ledger:
    """Answers for one translation unit, each worked out once."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self._owed: dict[int, Owed | None] = {}
        self._shapes: dict[int, Shape] = {}
        self._unmarked: dict[int, Shape | None] = {}
        self._scopes: dict[int, Scope] = {}

    def owed(self, node: Node) -> Owed | None:
        """The symbol of a function or variable that the target declares and does not define."""
        if node.address not in self._owed:
            self._owed[node.address] = self._find(node)
        return self._owed[node.address]

    def _find(self, node: Node) -> Owed | None:
        if not _may_owe(node):
            return None
        first = clang.getCanonicalCursor(node)
        if is_outside(self.files.path(first)) or _is_weak(node):
            return None
        if node.kind == tree.FUNCTION and tree.is_builtin(first):
            return None
        pattern = node
        while further := clang.getSpecializedCursorTemplate(pattern):
            pattern = further
            if clang.getCursorDefinition(pattern):
                return None
        return self._describe(node, pattern)

    def _describe(self, node: Node, pattern: Node) -> Owed | None:
        scope = self.scope_of(node)
        symbol, *variants = [""] if scope.in_template else tree.manglings(node)
        if not symbol:
            return None
        kind = Kind.VARIABLE if node.kind == tree.VARIABLE else Kind.FUNCTION
        private = scope.class_line and clang.getCXXAccessSpecifier(node) == tree.PRIVATE
        declaration = Declaration(
            Kind.MEMBER if scope.class_line else kind,
            symbol,
            *self.files.position(node),
            mark=_own_mark(node)[0] or scope.mark,
            private=scope.private or bool(private),
            variants=tuple(variants),
            class_line=scope.class_line,
        )
        return Owed(declaration, "" if pattern is node else tree.qualified_name(pattern))

    def specialization(self, node: Node) -> Owed | None:
        """For a declaration met in the file: `template <> int f<int>();` owes its own symbol."""
        if found := self.owed(node):
            return found
        if not clang.getSpecializedCursorTemplate(node) or not _may_owe(node):
            return None
        if not self.files.text_at(node, 0, 8).startswith(b"template"):
            return None
        self._owed[node.address] = found = self._describe(node, node)
        return found

    def is_hidden(self, node: Node) -> bool:
        return (_own_mark(node)[0] or self.scope_of(node).mark) is Mark.HIDDEN

    def scope_of(self, node: Node) -> Scope:
        return self.inside(clang.getCursorSemanticParent(node))

    def inside(self, node: Node) -> Scope:
        if not node or node.kind == tree.TRANSLATION_UNIT:
            return Scope()
        if node.address not in self._scopes:
            self._scopes[node.address] = self._enter(node, self.scope_of(node))
        return self._scopes[node.address]

    def _enter(self, node: Node, outer: Scope) -> Scope:
        if node.kind in tree.CLASS_TEMPLATES or node.kind == tree.FUNCTION_TEMPLATE:
            return replace(outer, in_template=True)
        mark, passes_on = _own_mark(node)
        is_class = node.kind in tree.RECORDS
        return Scope(
            mark or outer.nested_mark,
            mark if mark and passes_on else outer.nested_mark,
            outer.private or (is_class and clang.getCXXAccessSpecifier(node) == tree.PRIVATE),
            # Mangling a member of a broken class can crash the compiler.
            outer.in_template or (is_class and bool(clang.isInvalidDeclaration(node))),
            self.files.position(node)[1] if is_class else 0,
        )

    def shape(self, record: Node, members: list[Node] | None = None) -> Shape:
        if (shape := self._shapes.get(record.address)) is not None:
            return shape
        shape = self._shapes[record.address] = Shape()
        for member in tree.children(record) if members is None else members:
            kind = member.kind
            if kind == tree.BASE:
                if base := tree.record_of(clang.getCursorType(member)):
                    shape.bases.append(base)
            elif kind == tree.FIELD:
                shape.fields.append(member)
            elif kind == tree.CONSTRUCTOR or (
                kind == tree.FUNCTION_TEMPLATE
                and clang.getTemplateCursorKind(member) == tree.CONSTRUCTOR
            ):
                shape.constructors.append(member)
            elif kind == tree.USING:
                shape.inherits_constructors |= tree.spelling(member) == tree.spelling(record)
            elif kind in tree.METHODS:
                if kind == tree.DESTRUCTOR:
                    shape.destructor = member
                if clang.CXXMethod_isVirtual(member):
                    shape.virtuals.append(member)
        return shape

    def unmarked_shape(self, record: Node | None) -> Shape | None:
        """The shape of a class of the target that is not marked for export.

        A marked class answers for its members where it is declared. Reading them again for each
        use would load the largest classes from the precompiled header thousands of times.
        """
        if not record:
            return None
        if record.address not in self._unmarked:
            plain = (
                clang.isCursorDefinition(record)
                and not is_outside(self.files.path(record))
                and self.inside(record).mark is not Mark.EXPORT
            )
            self._unmarked[record.address] = self.shape(record) if plain else None
        return self._unmarked[record.address]

    def table(self, record: Node, kind: Kind) -> Owed | None:
        """The vtable or typeinfo, if the Itanium ABI leaves it to the library.

        It goes with the key function: the first virtual that is neither pure nor inline.
        """
        for method in self.shape(record).virtuals:
            if clang.CXXMethod_isPureVirtual(method) or not (key := self.owed(method)):
                continue
            if key.declaration.symbol.startswith("?"):
                return None
            scope, position = self.inside(record), self.files.position(record)
            symbol, line = key.declaration.symbol, scope.class_line
            return Owed(Declaration(kind, symbol, *position, scope.mark, scope.private, (), line))
        return None

    def vtable_contents(self, record: Node) -> list[Owed]:
        """What the vtable refers to, for a class whose users emit it themselves."""
        found: list[Owed | None] = []
        replaced: set[int] = set()
        pending, seen = [record], set()
        while pending:
            current = pending.pop(0)
            if current.address in seen or is_outside(self.files.path(current)):
                continue
            seen.add(current.address)
            if not tree.children(current):  # An instantiation shows no members; its template does.
                current = clang.getSpecializedCursorTemplate(current) or current
            shape = self.shape(current)
            for method in shape.virtuals:
                replaced.update(other.address for other in tree.overridden(method))
                inherited_destructor = method.kind == tree.DESTRUCTOR and current is not record
                if method.address not in replaced and not inherited_destructor:
                    found.append(self.owed(method))
            pending += shape.bases
        for base in self.shape(record).bases:
            found.append(self.table(base, Kind.TYPEINFO))
        return [owed for owed in found if owed]


def as_base(owed: Owed | None) -> Owed | None:
    """A derived class calls the base-object variant of a constructor or destructor."""
    if not owed or not owed.declaration.variants:
        return owed
    return replace(owed, declaration=replace(owed.declaration, symbol=owed.declaration.variants[0]))
