"""A release's API: what its headers declare. Saved reports hold these records, so only add."""

from enum import StrEnum

from msgspec import Struct


class Kind(StrEnum):
    CLASS = "class"
    SPECIALIZATION = "specialization"
    """Of the class template of this name. Its members are not recorded."""
    ENUM = "enum"
    ENUMERATOR = "enumerator"
    FUNCTION = "function"
    CONSTRUCTOR = "constructor"
    FIELD = "field"
    VARIABLE = "variable"
    CONCEPT = "concept"
    ALIAS = "alias"
    """A typedef, or an alias of a type or a namespace."""
    USING = "using"
    """A using-declaration."""
    DIRECTIVE = "directive"
    """A using-directive, which has no name."""
    NAMESPACE = "namespace"
    INLINE_NAMESPACE = "inline-namespace"
    MACRO = "macro"


class Flag(StrEnum):
    PROTECTED = "protected"
    PRIVATE = "private"
    DEPRECATED = "deprecated"
    FORWARD = "forward"
    """A class or an enum that is declared without its definition."""
    SCOPED = "scoped"
    FINAL = "final"
    STATIC = "static"
    CONST = "const"
    LVALUE = "&"
    RVALUE = "&&"
    NOEXCEPT = "noexcept"
    VIRTUAL = "virtual"
    PURE = "pure"
    OVERRIDE = "override"
    """It overrides a base's function, whether or not it says so."""
    EXPLICIT = "explicit"
    DELETED = "deleted"
    IMPLICIT = "implicit"
    INLINE = "inline"
    """The header defines it, so that no library has to."""
    VARIADIC = "variadic"
    """It takes any number of arguments after its `parameters`."""
    CALLABLE = "callable"
    """A function-like macro."""
    HELPER = "helper"
    """A macro that only adapts the library's own code to the compiler."""
    UNSURE = "unsure"
    """A macro that may not be defined for users: it is conditional, or `#undef` names it."""


class Parameter(Struct, frozen=True, omit_defaults=True, gc=False):
    name: str = ""
    type: str = ""
    """Canonical. A template's parameter is `type-parameter-DEPTH-INDEX`."""
    written: str = ""
    """The type as the header spells it."""
    default: str = ""


class Base(Struct, frozen=True, omit_defaults=True, gc=False):
    type: str
    public: bool = True


class Entity(Struct, frozen=True, omit_defaults=True, gc=False):
    """One declaration."""

    kind: Kind
    name: str
    scope: str = ""
    """The namespaces and classes around it, without inline namespaces or template arguments."""
    path: str = ""
    line: int = 0
    text: str = ""
    """The declaration on one line, without a body."""
    flags: tuple[Flag, ...] = ()
    type: str = ""
    """A variable's canonical type, a function's result, or what an alias stands for."""
    written: str = ""
    """That type as the header spells it."""
    parameters: tuple[Parameter, ...] = ()
    template: tuple[int, int] | None = None
    """The fewest and the most template arguments; the most is -1 if there is a pack."""
    bases: tuple[Base, ...] = ()
    value: int | None = None
    """An enumerator's value, a type's size in bytes, or a field's offset in bits."""
    symbol: str = ""
    """Of a function that a library must define, outside any template."""

    @property
    def qualified(self) -> str:
        return f"{self.scope}::{self.name}" if self.scope else self.name

    def takes(self, count: int) -> bool:
        """Whether a call may give it this many arguments."""
        most = count if Flag.VARIADIC in self.flags else len(self.parameters)
        return sum(not each.default for each in self.parameters) <= count <= most


class Api(Struct, frozen=True, kw_only=True):
    """The API under one config."""

    entities: tuple[Entity, ...]
    files: tuple[str, ...]
    """The files whose declarations were read."""
    public: tuple[str, ...]
    """Those of them that are selected, and that the library offers to its users."""
    parts: tuple[str, ...] = ()
    """Those of them that users get only through another header."""
    includes: dict[str, tuple[str, ...]] = {}
    """For each file, the library's files that it includes directly."""
