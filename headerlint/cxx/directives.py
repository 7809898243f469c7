"""Reads single directives: what an `#if` tests, what an `#include` names, and include guards."""

import posixpath
import re
from collections.abc import Container, Iterable, Sequence
from itertools import pairwise

from headerlint.cxx.expansion import parse_definition
from headerlint.cxx.lexer import Code, Directive, decode, identifiers, lex
from headerlint.model.names import Guard

OPENING = frozenset({"if", "ifdef", "ifndef"})
ALTERNATIVE = frozenset({"elif", "elifdef", "elifndef", "else"})

_NOT_DEFINED = re.compile(r"!\s*defined\s*\(?\s*([\w$]+)\s*\)?")
_FLAG = re.compile(r"\s*[\w$]+(?:\s+1)?\s*")
_HEADER_NAME = re.compile(r'<([^>\n\0]+)>|"([^"\n\0]+)"')
_INCLUDE = re.compile(rf"\n[ \t]*#[ \t]*include[ \t]*(?:{_HEADER_NAME.pattern})")
_NAMING = re.compile(
    rb"""(?: \#[ \t]*(?:include(?:_next)?|import|embed)\b | __has_include\w*[ \t]*\( )
         [ \t]* (?: <([^>\n]+)> | "([^"\n]+)" | (?=[\w\\/]) )""",
    re.VERBOSE,
)
_MAY_EMBED = re.compile(rb"embed\b|e(?:m|mb|mbe)?\\[ \t]*[\r\n]")
_IN_PROSE = re.compile(rb"//|/\*|^[ \t]*\*|#[ \t]*(?:define|error|warning)")


def condition_of(directive: Directive) -> str:
    """The expression that an `#if` or `#elif` tests; `#ifdef X` gives `defined(X)`."""
    words = directive.rest.split()
    if not directive.name.endswith("def"):
        return " ".join(words)
    return f"{'!' * directive.name.endswith('ndef')}defined({''.join(words[:1])})"


def absent_macro(condition: str) -> str | None:
    """The macro `X`, if the whole condition is `!defined(X)`."""
    match = _NOT_DEFINED.fullmatch(condition)
    return match[1] if match else None


def only_lifts_error(text: str, macro: str) -> bool:
    """Whether all that the text does with the macro is to stop with `#error` if it is undefined."""
    # A build writes a comment like this into its config header, for a feature that it lacks.
    if re.search(rf"#\s*undef\s+{macro}\b", text):
        return False
    for piece, following in pairwise([*lex(text), None]):
        if isinstance(piece, Code):
            if macro in identifiers(piece.text):
                return False
        elif piece and piece.name != "error" and macro in identifiers(piece.rest):
            is_test = piece.name in OPENING and absent_macro(condition_of(piece)) == macro
            if not (is_test and isinstance(following, Directive) and following.name == "error"):
                return False
    return True


def guard_at(pieces: Sequence[Directive | Code], index: int) -> Guard | None:
    """The `#ifndef` at `index`, if a `#define` comes right after it."""
    match pieces[index : index + 2]:
        case [Directive() as test, Directive(line, "define", rest)] if test.name in OPENING:
            if (macro := absent_macro(condition_of(test))) and (defined := parse_definition(rest)):
                return Guard(macro, test.line, defined[0], line)
    return None


def opening_guard(text: str) -> Guard | None:
    """The first guard before any code.

    A `#define` gives a default, and is no guard, if it has parameters or a value other than 1, or
    if the `#endif` comes right after it.
    """
    pieces = lex(text)
    for index, piece in enumerate(pieces):
        if isinstance(piece, Code):
            break
        guard = guard_at(pieces, index - 1) if index else None
        if guard and _FLAG.fullmatch(piece.rest):
            match pieces[index + 1 : index + 2]:
                case [Directive(name="endif")]:
                    continue
            return guard
    return None


def is_error_directive(line: str) -> bool:
    return re.match(r"\s*#\s*error\b", line) is not None


def refuses_cxx(text: str) -> bool:
    """Whether a test of `__cplusplus` leads straight to an `#error`."""
    directives = [piece for piece in lex(text) if isinstance(piece, Directive)]
    return any("__cplusplus" in a.rest and b.name == "error" for a, b in pairwise(directives))


def header_name(operand: str) -> tuple[str, bool] | None:
    """The name behind an `#include` and whether it is quoted; None if a macro supplies it."""
    match = _HEADER_NAME.match(operand)
    return (match[1] or match[2], not match[1]) if match else None


def included_names(text: str) -> list[tuple[str, bool]]:
    """`header_name` of each `#include` line. It skips lexing, so block comments count too."""
    return [(angled or quoted, not angled) for angled, quoted in _INCLUDE.findall("\n" + text)]


def files_named(data: bytes) -> list[str]:
    """Every file that the text may include or test for. "" stands for one that a macro names."""
    names = []
    for found in _NAMING.finditer(data):
        name = found[1] or found[2] or b""
        before = data[data.rfind(b"\n", 0, found.start()) + 1 : found.start()] if not name else b""
        if not _IN_PROSE.search(before):
            names.append(name.decode(errors="surrogateescape"))
    return names


def embeds(data: bytes) -> list[tuple[int, str | None]]:
    """The line of each `#embed` and the file that it names; None if a macro supplies that."""
    if not _MAY_EMBED.search(data):
        return []
    found = (p for p in lex(decode(data)) if isinstance(p, Directive) and p.name == "embed")
    return [(each.line, name[0] if (name := header_name(each.rest)) else None) for each in found]


def include_candidates(written: str, folders: Iterable[str]) -> Iterable[str]:
    """The paths that a compiler would try for an include, in order."""
    return (posixpath.normpath(posixpath.join(folder, written)) for folder in folders)


def resolve_include(written: str, folders: Iterable[str], files: Container[str]) -> str | None:
    """The first of `files` that the include names, searching `folders` in order."""
    return next((path for path in include_candidates(written, folders) if path in files), None)
