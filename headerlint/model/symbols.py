"""The symbols that a header declares, and those that its inline code refers to.

Symbols are spelled as the compiler mangles them for the config. Readable names come from
demangling the few that turn out to be missing.
"""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    FUNCTION = "function"
    """At namespace scope."""
    VARIABLE = "variable"
    MEMBER = "member"
    """A member function or a static data member."""
    VTABLE = "vtable"
    """libclang cannot mangle a class, so `symbol` is that of the class's key function."""
    TYPEINFO = "typeinfo"
    """`symbol` is that of the key function, as for a vtable."""
    INSTANTIATION = "instantiation"
    """An `extern template class`; `symbol` is the template's qualified name."""


class Mark(StrEnum):
    """The visibility or DLL attribute of a declaration, its class or its namespace."""

    NONE = "none"
    EXPORT = "export"
    HIDDEN = "hidden"


class Reach(StrEnum):
    """How surely a user of the header ends up with a reference, the surest first."""

    PUBLIC = "public"
    TEMPLATE = "template"
    """In every instantiation of a template."""
    MAYBE = "maybe"
    """In some instantiations, or through private code that no code in the same file calls."""

    @property
    def rank(self) -> int:
        return _RANKS[self]


_RANKS = {reach: rank for rank, reach in enumerate(Reach)}


@dataclass(frozen=True, slots=True)
class Declaration:
    """Something with external linkage that the header declares and does not define."""

    kind: Kind
    symbol: str
    path: str
    line: int
    column: int
    mark: Mark = Mark.NONE
    private: bool = False
    variants: tuple[str, ...] = ()
    """The other symbols of a constructor or destructor."""
    class_line: int = 0
    """Where a member's class is named."""
    protected: bool = False
    overrides: bool = False
    """It overrides a virtual function, so callers can reach it through the vtable."""
    inline: bool = False
    """It is declared `inline`, and its header brings no definition."""
    thread_local: bool = False
    is_data: bool = False
    dllimport: bool = False
    final: bool = False
    """For a vtable, that its class is final."""


@dataclass(frozen=True, slots=True)
class Need:
    """A symbol that the header's inline code refers to."""

    declaration: Declaration
    """Its `variants` are left out."""
    user: str
    """The symbol of the inline function, or else a qualified name."""
    line: int
    reach: Reach = Reach.PUBLIC
    implicit: bool = False
    """The reference is in the implicit code that constructs or destroys the class `user`."""
    template: str = ""
    """If it is an instance of a template that has no definition in sight, the template's name."""
    internal: bool = False
    """Both the symbol and the code that uses it have hidden visibility."""


@dataclass(frozen=True, slots=True)
class Symbols:
    declarations: tuple[Declaration, ...] = ()
    needs: tuple[Need, ...] = ()
    """One for each symbol: the use with the surest `reach`."""
    defines: tuple[str, ...] = ()
    """What another file declares and this one defines: symbols, and the names of templates."""
