"""Declarations, guards and uses of names, read from the text alone.

A backend's headers cannot be compiled without its SDK, and some names exist only under a guard,
so these records come from tokens and conditionals, whatever the config.
"""

from dataclasses import dataclass
from enum import StrEnum

Conditions = tuple[str, ...]
"""The `#if` expressions that must all hold for a line to be read; never the include guard."""


class NameKind(StrEnum):
    TYPE = "type"
    """The definition of a class or an enum, or an alias."""
    FORWARD = "forward"
    VALUE = "value"
    """A function, a variable or an enumerator."""
    USING = "using"
    """A using-declaration, which brings in a name from elsewhere."""
    MACRO = "macro"
    NAMESPACE = "namespace"


@dataclass(frozen=True, slots=True, kw_only=True)
class TextDeclaration:
    name: str
    scope: tuple[str, ...]
    """The namespaces and classes around it, outermost first."""
    kind: NameKind
    path: str
    line: int
    last_line: int
    conditions: Conditions = ()
    member: bool = False
    """It stands in a class or a scoped enum."""
    hidden_scope: bool = False
    """A macro opens a namespace in its file, so `scope` may lack names."""

    @property
    def qualified(self) -> str:
        return "::".join((*self.scope, self.name))


@dataclass(frozen=True, slots=True, kw_only=True)
class IncludeLine:
    """An `#include` as it stands in the text, active or not."""

    path: str
    line: int
    written: str
    quoted: bool
    resolved: str | None
    """The target's file that it names, if any."""
    conditions: Conditions = ()
    after_code: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Surroundings:
    """The scope and the `#if` conditions of one line."""

    scope: tuple[str, ...] = ()
    conditions: Conditions = ()
    in_braces: bool = False
    """It is inside a namespace, a class, a function or an initialiser."""
    hidden_scope: bool = False
    """A macro opens a namespace in this file, so `scope` may lack names."""


@dataclass(frozen=True, slots=True)
class UsedNamespace:
    namespace: tuple[str, ...]
    """As written."""
    path: str


@dataclass(frozen=True, slots=True)
class Guard:
    """The `#ifndef` that a header opens with."""

    macro: str
    line: int
    defined: str | None
    """The macro of the `#define` that follows it, which a typo makes differ from `macro`."""
    define_line: int


@dataclass(frozen=True, slots=True)
class Mention:
    """A line on which a macro of this name would be expanded."""

    name: str
    path: str
    line: int


@dataclass(frozen=True, slots=True)
class Switch:
    """A macro that users may set, and the files whose types' layout it could change."""

    macro: str
    values: tuple[str, ...]
    """The values that are worth trying."""
    paths: tuple[str, ...]
    tested_in: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Reference:
    """A name that a macro's body needs to be declared."""

    parts: tuple[str, ...]
    """Split at `::`."""

    def __str__(self) -> str:
        return "::".join(self.parts)
