"""What a header imposes on its includers: definitions, using-directives and type layouts."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True, order=True, slots=True)
class Site:
    """A place in a file; inside a macro, where the macro was used. Columns count bytes."""

    path: str
    line: int
    column: int


class Entity(StrEnum):
    FUNCTION = "function"
    VARIABLE = "variable"


@dataclass(frozen=True, slots=True, kw_only=True)
class Definition:
    """A function or variable that every object file which includes the header will hold."""

    name: str
    """Qualified, without parameters."""
    entity: Entity
    site: Site
    """The position of its name."""
    start: Site
    """The position of its first token, which is `site` when a macro writes the definition."""
    c_linkage: bool = False
    may_be_inline: bool = False
    """A variable's specifiers hold a macro, and libclang cannot say if that means `inline`."""


@dataclass(frozen=True, slots=True)
class UsingDirective:
    """A `using namespace` that acts on the global namespace."""

    namespace: str
    site: Site


@dataclass(frozen=True, slots=True)
class UsingDeclaration:
    """A `using a::b` that puts a name into the global namespace."""

    name: str
    """Qualified, as written."""
    site: Site


@dataclass(frozen=True, slots=True)
class Member:
    """A data member. Its offset and size are in bits, and negative in a template."""

    name: str
    type: str
    offset: int
    size: int
    line: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Layout:
    """The layout of a class, union, enumeration or class template."""

    name: str
    site: Site
    size: int
    """In bytes; negative for a template."""
    alignment: int
    bases: tuple[str, ...] = ()
    members: tuple[Member, ...] = ()
    virtuals: tuple[str, ...] = ()
    """The virtual functions that it adds to its bases', in the order of their slots."""


@dataclass(frozen=True, slots=True)
class Specialization:
    """An explicit or partial specialization of a class or variable template in `std`."""

    template: str
    """Qualified, without arguments."""
    site: Site


@dataclass(frozen=True, slots=True)
class Hygiene:
    definitions: tuple[Definition, ...] = ()
    specializations: tuple[Specialization, ...] = ()
    usings: tuple[UsingDirective, ...] = ()
    used_names: tuple[UsingDeclaration, ...] = ()
