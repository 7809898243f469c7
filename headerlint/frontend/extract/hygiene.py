"""Takes from a header's syntax tree what it does to the code that includes it."""

import re
from collections.abc import Callable, Sequence

from clang.cindex import Cursor, CursorKind

from headerlint.cxx.lexer import decode, identifiers, strip_comments
from headerlint.frontend.extract import hygiene_calls as calls
from headerlint.frontend.extract.hygiene_calls import TRANSPARENT, Point, Visitor, clang
from headerlint.frontend.extract.layouts import TEMPLATES, TYPES, layouts_of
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
_PASS, _ENTER = 1, 2
_NOTHING = Hygiene()

_INLINE = frozenset({"inline", "__inline", "__inline__"})
# Words that libclang leaves out, or spells another way, when it prints a declaration.
_UNPRINTED = frozenset({"const", "constinit", "extern", "int", "signed", "template"})
_MERGED_BY_LINKER = re.compile(r"(?:__attribute__\(\(|__declspec\(|gnu::)(?:weak|selectany|common)")
_SPECIALIZATION = re.compile(r"template\s*<\s*>")


def collect_hygiene(
    cursors: Sequence[Cursor], name_of: Callable[[str], str], *, layouts: bool
) -> Hygiene:
    """`cursors` are one file's top-level declarations; `name_of` names a file as records do."""
    visitor = _sift_with_types if layouts else _sift
    for cursor in cursors:
        if _keep(cursor, layouts) == _ENTER:
            clang.visitChildren(cursor, visitor, None)
    if not _kept:
        return _NOTHING
    found = _Extraction(name_of)
    kept, _kept[:] = _kept.copy(), ()
    top = set(map(id, cursors))
    for cursor in kept:
        found.take(cursor, top=id(cursor) in top)
    return Hygiene(tuple(found.definitions), tuple(found.usings), tuple(found.layouts))


def _keep(cursor: Cursor, with_types: bool) -> int:
    """Enters namespaces only: what a class defines in its body is inline anyway.

    Most headers have nothing to keep. Their harvest is only this, in a forked process that must
    copy each page that it touches, so it makes no object and no callback of its own.
    """
    kind = cursor._kind_id
    if kind in _FUNCTIONS:
        if not clang.Cursor_isFunctionInlined(cursor) and clang.isCursorDefinition(cursor):
            _kept.append(cursor)
    elif kind == _UNEXPOSED and calls.spelling(cursor):
        _kept.append(cursor)
    elif kind == _NAMESPACE or kind in TRANSPARENT:
        return _ENTER
    elif kind in (_VARIABLE, _USING) or (with_types and kind in TYPES):
        _kept.append(cursor)
    return _PASS


_kept: list[Cursor] = []
_sift = Visitor(lambda cursor, _parent, _data: _keep(cursor, False))
_sift_with_types = Visitor(lambda cursor, _parent, _data: _keep(cursor, True))


class _Extraction:
    def __init__(self, name_of: Callable[[str], str]) -> None:
        self.name_of = name_of
        self.definitions: list[Definition] = []
        self.usings: list[UsingDirective] = []
        self.layouts: list[Layout] = []

    def take(self, cursor: Cursor, *, top: bool) -> None:
        kind = cursor._kind_id
        if kind in _FUNCTIONS:
            self._function(cursor)
        elif kind == _VARIABLE:
            self._variable(cursor, top)
        elif kind == _UNEXPOSED:
            self._variable_template(cursor)
        elif kind != _USING:
            self.layouts += layouts_of(cursor, self.name_of)
        # The names of an inline or unnamed namespace are visible in its parent.
        elif all(
            clang.Cursor_isInlineNamespace(s) or clang.Cursor_isAnonymous(s)
            for s in calls.scopes(cursor)
        ):
            self._using(cursor)

    def _using(self, cursor: Cursor) -> None:
        namespace = calls.printed(cursor).removeprefix("using namespace").strip(" :;")
        # An unnamed namespace brings a directive that nobody wrote.
        if namespace and "(" not in namespace:
            site = calls.site(calls.start_point(cursor), self.name_of)
            self.usings.append(UsingDirective(namespace, site))

    def _function(self, cursor: Cursor) -> None:
        if clang.getCursorLinkage(cursor) == _EXTERNAL_LINKAGE:
            self._add(cursor, Entity.FUNCTION)

    def _variable(self, cursor: Cursor, top: bool) -> None:
        if clang.getCursorLinkage(cursor) != _EXTERNAL_LINKAGE:
            return
        if not clang.isCursorDefinition(cursor):
            # C's `int x;` is tentative, and becomes a definition at the end of the file.
            if (
                top
                and clang.Cursor_getStorageClass(cursor) == _NO_STORAGE_CLASS
                and not calls.scopes(cursor)
            ):
                self._add(cursor, Entity.VARIABLE)
            return
        specifiers = self._specifiers(cursor)
        written = identifiers(specifiers)
        conditional = "#" in specifiers
        if written & _INLINE and not conditional:
            return
        printed = identifiers(calls.printed(cursor))
        if "constexpr" in printed and "extern" not in printed:
            return  # Only being inline gives it external linkage.
        for scope in calls.scopes(cursor):
            printed |= identifiers(calls.display_name(scope))
        hidden = conditional or not specifiers or bool(written - printed - _UNPRINTED)
        self._add(cursor, Entity.VARIABLE, may_be_inline=hidden)

    def _variable_template(self, cursor: Cursor) -> None:
        """Of these, only a full specialization is a variable."""
        specifiers = self._specifiers(cursor)
        if not _SPECIALIZATION.match(specifiers) or not clang.isCursorDefinition(cursor):
            return
        written = identifiers(specifiers)
        # Compilers disagree about the linkage of a constant's specialization.
        if written & (_INLINE | {"const", "constexpr"}):
            return
        printed = identifiers(calls.printed(cursor))
        plain = "#" not in specifiers and not written - printed - _UNPRINTED
        if plain and clang.getCursorLinkage(cursor) == _EXTERNAL_LINKAGE:
            self._add(cursor, Entity.VARIABLE)

    def _specifiers(self, cursor: Cursor) -> str:
        """The source before the declaration's name."""
        source = calls.source(cursor, calls.start_point(cursor), calls.name_point(cursor))
        return strip_comments(decode(source))

    def _add(self, cursor: Cursor, entity: Entity, *, may_be_inline: bool = False) -> None:
        scopes = calls.scopes(cursor)
        if any(scope._kind_id in TEMPLATES for scope in scopes) or calls.is_instantiated(cursor):
            return
        if any(clang.isInvalidDeclaration(each) for each in (cursor, *scopes)) or self._is_weak(
            cursor
        ):
            return
        spelling = calls.spelling(cursor)
        names = [calls.display_name(scope) for scope in scopes]
        point = calls.name_point(cursor)
        self.definitions.append(
            Definition(
                name="::".join([*names, spelling]),
                entity=entity,
                site=calls.site(point, self.name_of),
                start=calls.site(self._start(cursor, point), self.name_of),
                c_linkage=self._has_c_linkage(cursor, spelling),
                may_be_inline=may_be_inline,
            )
        )

    def _start(self, cursor: Cursor, name: Point) -> Point:
        start = calls.start_point(cursor)
        return start if start.file == name.file else name

    def _is_weak(self, cursor: Cursor) -> bool:
        return bool(clang.Cursor_hasAttrs(cursor)) and any(
            _MERGED_BY_LINKER.search(calls.printed(declaration))
            for declaration in (cursor, clang.getCanonicalCursor(cursor))
        )

    def _has_c_linkage(self, cursor: Cursor, spelling: str) -> bool:
        if cursor._kind_id != CursorKind.FUNCTION_DECL.value:
            return False
        return calls.mangling(cursor) in (spelling, f"_{spelling}")
