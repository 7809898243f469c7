"""Takes from a header's syntax tree what it does to the code that includes it."""

import re
from collections.abc import Callable, Sequence

from clang.cindex import Cursor, CursorKind

from headerlint.frontend.hygiene_calls import TRANSPARENT, Point, calls
from headerlint.frontend.hygiene_layouts import TEMPLATES, TYPES, layouts_of
from headerlint.frontend.lexing import decode, identifiers, strip_comments
from headerlint.model.hygiene import Definition, Entity, Hygiene, Layout, UsingDirective

_FUNCTIONS = frozenset(
    kind.value
    for kind in (
        CursorKind.FUNCTION_DECL,
        CursorKind.CXX_METHOD,
        CursorKind.CONSTRUCTOR,
        CursorKind.DESTRUCTOR,
        CursorKind.CONVERSION_FUNCTION,
    )
)
_NAMESPACE = CursorKind.NAMESPACE.value
_UNEXPOSED = CursorKind.UNEXPOSED_DECL.value
_USING = CursorKind.USING_DIRECTIVE.value
_VARIABLE = CursorKind.VAR_DECL.value
_EXTERNAL_LINKAGE = 4
_NO_STORAGE_CLASS = 1

_INLINE = frozenset({"inline", "__inline", "__inline__"})
# Words that libclang leaves out, or spells another way, when it prints a declaration.
_UNPRINTED = frozenset({"const", "constinit", "extern", "int", "signed", "template"})
_MERGED_BY_LINKER = re.compile(r"(?:__attribute__\(\(|__declspec\(|gnu::)(?:weak|selectany|common)")
_SPECIALIZATION = re.compile(r"template\s*<\s*>")


def collect_hygiene(
    cursors: Sequence[Cursor], name_of: Callable[[str], str], *, layouts: bool
) -> Hygiene:
    """`cursors` are one file's top-level declarations; `name_of` names a file as records do."""
    walk = _Walk(name_of, layouts)
    walk.scope(cursors, top=True, is_global=True)
    return Hygiene(tuple(walk.definitions), tuple(walk.usings), tuple(walk.layouts))


class _Walk:
    """Visits namespaces only: what a class defines in its body is inline anyway."""

    def __init__(self, name_of: Callable[[str], str], wants_layouts: bool) -> None:
        self.clang = calls()
        self.name_of = name_of
        self.wants_layouts = wants_layouts
        self.definitions: list[Definition] = []
        self.usings: list[UsingDirective] = []
        self.layouts: list[Layout] = []

    def scope(self, cursors: Sequence[Cursor], *, top: bool = False, is_global: bool) -> None:
        clang = self.clang
        for cursor in cursors:
            kind = cursor._kind_id
            if kind in _FUNCTIONS:
                if clang.is_definition(cursor) and not clang.is_inlined(cursor):
                    self._function(cursor)
            elif kind == _VARIABLE:
                self._variable(cursor, top)
            elif kind == _NAMESPACE:
                # The names of an inline or unnamed namespace are visible in its parent.
                open_to_global = is_global and bool(
                    clang.is_inline_namespace(cursor) or clang.is_anonymous(cursor)
                )
                self.scope(clang.children(cursor), is_global=open_to_global)
            elif kind == _UNEXPOSED and clang.spelling(cursor):
                self._variable_template(cursor)
            elif kind in TRANSPARENT:
                self.scope(clang.children(cursor), is_global=is_global)
            elif kind == _USING and is_global:
                self._using(cursor)
            elif self.wants_layouts and kind in TYPES:
                self.layouts += layouts_of(cursor, self.name_of)

    def _using(self, cursor: Cursor) -> None:
        namespace = self.clang.printed(cursor).removeprefix("using namespace").strip(" :;")
        # An unnamed namespace brings a directive that nobody wrote.
        if namespace and "(" not in namespace:
            site = self.clang.site(self.clang.start_point(cursor), self.name_of)
            self.usings.append(UsingDirective(namespace, site))

    def _function(self, cursor: Cursor) -> None:
        if self.clang.linkage(cursor) == _EXTERNAL_LINKAGE:
            self._add(cursor, Entity.FUNCTION)

    def _variable(self, cursor: Cursor, top: bool) -> None:
        clang = self.clang
        if clang.linkage(cursor) != _EXTERNAL_LINKAGE:
            return
        if not clang.is_definition(cursor):
            # C's `int x;` is tentative, and becomes a definition at the end of the file.
            if top and clang.storage(cursor) == _NO_STORAGE_CLASS and not clang.scopes(cursor):
                self._add(cursor, Entity.VARIABLE)
            return
        specifiers = self._specifiers(cursor)
        written = identifiers(specifiers)
        conditional = "#" in specifiers
        if written & _INLINE and not conditional:
            return
        printed = identifiers(clang.printed(cursor))
        if "constexpr" in printed and "extern" not in printed:
            return  # Only being inline gives it external linkage.
        for scope in clang.scopes(cursor):
            printed |= identifiers(clang.display_name(scope))
        hidden = conditional or not specifiers or bool(written - printed - _UNPRINTED)
        self._add(cursor, Entity.VARIABLE, may_be_inline=hidden)

    def _variable_template(self, cursor: Cursor) -> None:
        """Of these, only a full specialization is a variable."""
        specifiers = self._specifiers(cursor)
        if not _SPECIALIZATION.match(specifiers) or not self.clang.is_definition(cursor):
            return
        written = identifiers(specifiers)
        # Compilers disagree about the linkage of a constant's specialization.
        if written & (_INLINE | {"const", "constexpr"}):
            return
        printed = identifiers(self.clang.printed(cursor))
        plain = "#" not in specifiers and not written - printed - _UNPRINTED
        if plain and self.clang.linkage(cursor) == _EXTERNAL_LINKAGE:
            self._add(cursor, Entity.VARIABLE)

    def _specifiers(self, cursor: Cursor) -> str:
        """The source before the declaration's name."""
        clang = self.clang
        source = clang.source(cursor, clang.start_point(cursor), clang.name_point(cursor))
        return strip_comments(decode(source))

    def _add(self, cursor: Cursor, entity: Entity, *, may_be_inline: bool = False) -> None:
        clang = self.clang
        scopes = clang.scopes(cursor)
        if any(scope._kind_id in TEMPLATES for scope in scopes) or clang.is_instantiated(cursor):
            return
        if any(clang.is_invalid(each) for each in (cursor, *scopes)) or self._is_weak(cursor):
            return
        spelling = clang.spelling(cursor)
        names = [clang.display_name(scope) for scope in scopes]
        point = clang.name_point(cursor)
        self.definitions.append(
            Definition(
                name="::".join([*names, spelling]),
                entity=entity,
                site=clang.site(point, self.name_of),
                start=clang.site(self._start(cursor, point), self.name_of),
                c_linkage=self._has_c_linkage(cursor, spelling),
                may_be_inline=may_be_inline,
            )
        )

    def _start(self, cursor: Cursor, name: Point) -> Point:
        start = self.clang.start_point(cursor)
        return start if start.file == name.file else name

    def _is_weak(self, cursor: Cursor) -> bool:
        clang = self.clang
        return bool(clang.has_attributes(cursor)) and any(
            _MERGED_BY_LINKER.search(clang.printed(declaration))
            for declaration in (cursor, clang.first_declaration(cursor))
        )

    def _has_c_linkage(self, cursor: Cursor, spelling: str) -> bool:
        if cursor._kind_id != CursorKind.FUNCTION_DECL.value:
            return False
        return self.clang.mangling(cursor) in (spelling, f"_{spelling}")
