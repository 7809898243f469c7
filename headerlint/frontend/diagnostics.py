"""Reads what a compiler's errors and notes say. No other code depends on their wording.

The wording is clang's: `compilers.messages` puts that of GCC and nvcc into it first.
"""

import re
from dataclasses import dataclass, replace
from enum import Enum
from typing import TYPE_CHECKING

from headerlint.cxx.lexer import strip_comments
from headerlint.model.facts import Diagnostic, Note, Position, is_outside

if TYPE_CHECKING:
    from headerlint.cxx.name_index import NameIndex

_UNDECLARED = re.compile(
    r"(?:unknown (?:type|template|class) name|use of undeclared (?:identifier|template)"
    r"|no (?:type|member|template|namespace|struct|class|union|enum) named"
    r"|no variable template matches .*|call to (?:undeclared (?:library )?)?function"
    r"|function-like macro) '(?P<name>\w+)'"
    r"(?: in (?:namespace '(?P<namespace>[^']+)'|(?P<top>the global namespace)|'(?P<type>[^']+)'))?"
)
_NAME_AT_POSITION = re.compile(
    r"expected (?:class|namespace) name|expected a type$|expected a class or namespace"
    r"|explicit (?:specialization|instantiation) of undeclared template"
    r"|no function template matches function template specialization"
)
_INCOMPLETE = re.compile(r"incomplete|undefined template")
_INCOMPLETE_TYPE = re.compile(
    r"(?:incomplete (?:\w+ )?type(?: of)?|undefined template|definition of type) "
    r"'([^']+)'(?: \(aka '([^']+)'\))?"
)
_FORWARD = re.compile(r"forward declaration of '([^']+)'")
_TYPE_NAME = re.compile(r"(?:(?:const|volatile|class|struct|union|enum) )*([\w:]+)")
_LIBRARY_INLINE_NAMESPACE = re.compile(r"__(?:cxx11|\d+|fs)")
_NEEDS_HEADER = {
    "you need to include <typeinfo>": "type_info",
    "std::initializer_list was not found": "initializer_list",
    "'std::strong_ordering' was not found": "strong_ordering",
    "'std::partial_ordering' was not found": "partial_ordering",
    "std::coroutine_traits type was not found": "coroutine_traits",
}
_STREAM_OPERAND = re.compile(r"invalid operands to binary expression \('(?:std::)?([io]stream)'")
_NAMES_NAMESPACE = re.compile(r"using\s+namespace\b|namespace\s+\w+\s*=")
_QUALIFIED = re.compile(r"\w+(?:\s*::\s*(?!template\b)\w+)*")


class Kind(Enum):
    """A kind of error or note, with the pattern of its message. A message may be of several."""

    BAD_SYNTAX = r"^(?:expected |extraneous |a type specifier is required)"
    PARSER_LOST = r"^(?:expected|a type)"
    """After it, the parser reads the code that follows wrongly."""
    UNCLOSED_PARENTHESIS = r"^expected '\)'$"
    LATE_SPECIALIZATION = r"^explicit specialization of .* after instantiation"
    """clang drops it, so the code that follows gets the primary template."""
    FOLLOW_ON = (
        r"no (?:matching|viable|member|type|template) |marked 'override'|only virtual member"
        r"|out-of-line de|does not name a|incomplete|abstract class|deleted|constant expression"
        r"|cannot (?:initialize|convert|be overloaded)|invalid operands"
        r"|not a (?:direct|class|function)|ambiguous|redefinition|redeclared|too many errors"
        r"|no return statement"
    )
    """What clang says of sound code, once a declaration that it relies on has been dropped."""
    FOUND_ONLY_WITH_QUOTES = r"^'(.+)' file not found with <angled> include"
    CAUSED_BY_LAYERS = r"after instantiation|nested too deeply"
    """A layer instantiates its templates sooner than a plain compile, and nests includes deeper."""
    INSTANTIATED_HERE = r"(?:requested|required|needed) here|^in (?:instantiation|call to)|^while"
    POINTS_HERE = r"here"
    IN_INSTANTIATION = r"^in instantiation of "
    IN_FUNCTION_INSTANTIATION = r"^in instantiation of (?:member function|function template)"
    EXPANDED_FROM = r"^expanded from"
    EXPANDED_FROM_MACRO = r"^expanded from macro '(\w+)'$"
    ABOUT_MACRO = r"^macro '(\w+)' defined here$"
    ABOUT_CONSTRUCTOR = r"constructor|conver(?:sion|t)|initializ"
    DEFINED_TWICE = r"redefinition|redeclar|conflict|cannot be overloaded"
    FOLLOWS_NON_INLINE = r"follows non-inline definition"
    MISREAD_DECLARATION = r"^(?:expected|extraneous|variable has incomplete type)"
    NAME_REPLACED = (
        r"expected|macro invocation|cannot combine|does not declare|requires a name|not allowed"
    )
    """What clang says where a macro has replaced a name."""

    def matches(self, said: Diagnostic | Note) -> bool:
        """Whether the message is of this kind."""
        return re.search(self.value, said.message) is not None

    def subject(self, said: Diagnostic | Note) -> str | None:
        """What a message of this kind names; None for a message of another kind."""
        found = re.search(self.value, said.message)
        return found and found[1]


def quoted(said: Diagnostic | Note) -> list[str]:
    """The names, types and code that a message has in quotes."""
    return re.findall(r"'([^']*)'", said.message)


def quoted_name(error: Diagnostic) -> str | None:
    """The first name that the message quotes, without its namespace."""
    match = re.search(r"'(?:[\w:]+::)?([A-Za-z_]\w*)'", error.message.partition(" (")[0])
    return match[1] if match else None


def redefines_itself(error: Diagnostic) -> bool:
    """Whether it is a redefinition whose previous definition is the same line, read before."""
    return "redefinition" in error.message and any(
        note.position == error.position and "previous" in note.message for note in error.notes
    )


def mentions(said: Diagnostic | Note, name: str) -> bool:
    """Whether a message has this name or path as a whole word."""
    return re.search(rf"(?<![\w/]){re.escape(name)}(?![\w/])", said.message) is not None


@dataclass(frozen=True, slots=True)
class Wanted:
    """A name that the compiler did not find."""

    parts: tuple[str, ...]
    """From the first part that was not found to the end of the name as written."""
    namespace: tuple[str, ...] | None = None
    """Where it was looked for, if the name was qualified."""
    definition: bool = False
    """It is declared, but its definition was needed."""
    may_be_namespace: bool = False
    member: bool = False
    """`namespace` is a class or an enum."""

    @property
    def written(self) -> str:
        return "::".join((*(self.namespace or ()), *self.parts))


def wanted_name(error: Diagnostic, names: "NameIndex") -> Wanted | None:
    """The name that an error is about, if the compiler did not find it or its definition."""
    wanted = _read(error, names)
    line = names.source_line(error.position.path, error.position.line)
    if wanted is not None and _NAMES_NAMESPACE.search(strip_comments(line)):
        return replace(wanted, may_be_namespace=True)
    return wanted


def _read(error: Diagnostic, names: "NameIndex") -> Wanted | None:
    if found := _UNDECLARED.match(error.message):
        if "that is neither visible" in error.message:
            return None
        if found["type"]:
            owner = _TYPE_NAME.match(found["type"])
            return owner and Wanted((found["name"],), _split(owner[1]), member=True)
        namespace = _split(found["namespace"]) if found["namespace"] else None
        parts = _spelled(found["name"], error, names)
        return Wanted(parts, () if found["top"] else namespace)
    if _NAME_AT_POSITION.match(error.message):
        return wanted_at(error.position, names)
    if _INCOMPLETE.search(error.message):
        return _incomplete(error)
    for phrase, name in _NEEDS_HEADER.items():
        if phrase in error.message:
            return Wanted((name,), ("std",))
    return None


def wanted_stream(error: Diagnostic) -> Wanted | None:
    """The stream of a failed `<<` or `>>`: with only `<iosfwd>`, clang blames the operands."""
    found = _STREAM_OPERAND.match(error.message)
    return found and Wanted((found[1],), ("std",))


def instantiation_points(error: Diagnostic) -> list[Position]:
    """The library's lines that led to the error, from the error outwards."""
    notes = (note.position for note in error.notes if Kind.INSTANTIATED_HERE.matches(note))
    return [position for position in (error.position, *notes) if not is_outside(position.path)]


def macro_bodies(error: Diagnostic) -> list[Position]:
    """Where the erroneous tokens are spelled, if they come from the library's macros."""
    return [
        note.position
        for note in error.notes
        if Kind.EXPANDED_FROM.matches(note) and not is_outside(note.position.path)
    ]


def _split(qualified: str) -> tuple[str, ...]:
    parts = (part.strip() for part in qualified.split("::"))
    return tuple(part for part in parts if part and not _LIBRARY_INLINE_NAMESPACE.fullmatch(part))


def _around(position: Position, names: "NameIndex") -> tuple[str, str]:
    """The line's text before and from a position, whose column counts bytes."""
    line = names.source_line(position.path, position.line).encode(errors="surrogateescape")
    start = max(position.column - 1, 0)
    return line[:start].decode(errors="replace"), line[start:].decode(errors="replace")


def _spelled(name: str, error: Diagnostic, names: "NameIndex") -> tuple[str, ...]:
    """The name with the parts that follow it: clang stops at the first that it does not know."""
    for position in (error.position, *macro_bodies(error)):
        rest = _around(position, names)[1]
        for found in _QUALIFIED.finditer(rest):
            parts = _split(found[0])
            if name in parts:
                return parts[parts.index(name) :]
    return (name,)


def wanted_at(position: Position, names: "NameIndex") -> Wanted | None:
    """The name that is written at a position, with its qualifiers."""
    before, rest = _around(position, names)
    found = _QUALIFIED.match(rest)
    if found is None:
        return None
    qualifier = re.search(r"(?:\w+::)*$", before)
    return Wanted(_split((qualifier[0] if qualifier else "") + found[0]))


def _incomplete(error: Diagnostic) -> Wanted | None:
    # A message spells the type as the code did; the note has its full name.
    spellings = [found[1] for note in error.notes if (found := _FORWARD.match(note.message))]
    if not spellings and (found := _INCOMPLETE_TYPE.search(error.message)):
        spellings = [found[2] or found[1]]
    name = _TYPE_NAME.match(spellings[0]) if spellings else None
    if name is None or name[1] == "void":
        return None
    return Wanted(_split(name[1]), definition=True)
