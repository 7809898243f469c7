"""Where names are declared, read from the text alone.

A backend's headers cannot be compiled without its SDK, and some names exist only under a guard,
so these records come from tokens and conditionals, whatever the config.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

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


class NameIndex(Protocol):
    """The target's files as text. A path that it does not hold reads as an empty file."""

    def text(self, path: str) -> str: ...

    def source_line(self, path: str, line: int) -> str: ...

    def column(self, path: str, line: int, compiler_column: int) -> int:
        """Converts a compiler's column, which counts a byte-order mark, to one in `source_line`."""

    def code(self, path: str) -> Sequence[str]:
        """A file's lines without their comments."""

    def words(self, path: str) -> Mapping[Conditions, frozenset[str]]:
        """The identifiers in a file's code, by the conditions that they stand under."""

    def mentioning(self, word: str, folder: str | None = None) -> Sequence[str]:
        """The files whose text holds this identifier, sorted; only those right in `folder`."""

    def is_everyday(self, word: str) -> bool:
        """Whether so many files hold the word that it points to none of them."""

    def declarations(self, name: str) -> Sequence[TextDeclaration]:
        """Every declaration of an unqualified name, except namespaces and local names."""

    def namespaces(self, name: str) -> Sequence[TextDeclaration]: ...

    def declared_in(self, path: str) -> Sequence[TextDeclaration]: ...

    def declared_as(self, path: str, name: str) -> Sequence[TextDeclaration]:
        """A file's declarations of one name, which cost far less than all of them."""

    def declared_around(self, path: str, line: int) -> Sequence[TextDeclaration]:
        """The declarations that a line is part of."""

    def surroundings(self, path: str, line: int) -> Surroundings: ...

    def using_directives(self) -> Mapping[tuple[str, ...], Sequence[UsedNamespace]]:
        """By the namespace that they stand in."""

    def includes(self, path: str) -> Sequence[IncludeLine]: ...

    def includers(self, path: str) -> Sequence[IncludeLine]:
        """The lines of other files that include this one."""

    def tested_macros(self) -> Mapping[str, int]:
        """For each macro that an `#if`, `#ifdef` or `#elif` tests, in how many files."""

    def spelling(self, path: str) -> str:
        """The shortest way to name a file in `#include <...>`."""

    def ignoring_case(self, includer: str, written: str) -> str | None:
        """The file that an include would find if case did not matter."""


Declaration = TextDeclaration
Kind = NameKind
