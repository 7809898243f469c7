"""Finds names, keywords and pragmas by how they are spelled, without parsing declarations."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from headerlint.cxx.branches import with_branches
from headerlint.cxx.file_queries import whole_word
from headerlint.cxx.lexer import Code, Directive, empty_literals, lex, strip_comments, tokens

_NAME = re.compile(rb"[A-Za-z_]\w*")
_MACRO = re.compile(r"\b[A-Z][A-Z0-9_]{2,}\b")
_STANDARD = re.compile(r"(?<![\w.:])(?<!->)(?:::)?(std::\w+|\w+_t\b|[A-Z]\w+\b|[a-z]\w+(?=\s*\())")
_IN_STD = re.compile(r"\bnamespace\s+std\b|\b(?:struct|class|bool)\s+(?:::)?std::\w+\s*<")
_ONLY_CXX = re.compile(r"^\s*(?:namespace|template|class)\b", re.MULTILINE)
_EMPTY_SCOPES = re.compile(r'(?:(?:inline\s+)?namespace\b[\w\s:]*|extern\s*"C(?:\+\+)?"\s*)\{|[};]')
_FORTRAN = re.compile(
    r"^[ \t]*(?:integer|real|logical|complex|character|double\s+precision|parameter|external)\b",
    re.IGNORECASE | re.MULTILINE,
)
_FORTRAN_COMMENT = re.compile(r"^[Cc*](?!\w).*|!.*", re.MULTILINE)
_MESSAGE = re.compile(r"\s*#\s*(?:warning|pragma\s+(?:message|GCC\s+warning))\b")


def column_of(name: str, line: str) -> int:
    """The byte column of a name, or else of its last part; 0 if the line holds neither."""
    for spelling in (name, name.rpartition("::")[2]):
        if spelling and (match := re.search(rf"(?<!\w){re.escape(spelling)}(?!\w)", line)):
            return len(line[: match.start()].encode(errors="surrogateescape")) + 1
    return 0


def name_at(line: str, column: int) -> str | None:
    """The identifier that starts at a byte column."""
    match = _NAME.match(line.encode(errors="surrogateescape"), max(column - 1, 0))
    return match[0].decode() if match else None


def macro_like_names(code: str) -> list[str]:
    """The names in capitals, in text that holds no comment."""
    return _MACRO.findall(empty_literals(code))


def standard_like_names(text: str) -> Iterator[tuple[str, int]]:
    """Yields each name that could be a standard one, with its first line between two directives.

    A bare word in lower case counts only if it is called or ends in `_t`.
    """
    for piece in lex(text):
        if isinstance(piece, Code):
            code, line, at = empty_literals(piece.text), piece.line, 0
            seen = set()
            for found in _STANDARD.finditer(code):
                if found[1] not in seen:
                    seen.add(found[1])
                    line, at = line + code.count("\n", at, found.start()), found.start()
                    yield found[1], line


def has_declarations(pieces: Iterable[Directive | Code]) -> bool:
    """Whether they have more code than the braces of namespaces and of `extern "C"`."""
    code = (piece.text for piece in pieces if isinstance(piece, Code))
    return any(_EMPTY_SCOPES.sub("", each).strip() for each in code)


def offers_something(pieces: Sequence[Directive | Code], helpers: Collection[str]) -> bool:
    """Whether they declare something, choose an include, or define a macro that is no guard.

    The macros among `helpers` do not count.
    """

    def is_offered(definition: str, is_conditional: bool) -> bool:
        words = tokens(definition)
        return (is_conditional or len(words) > 1) and not set(words[:1]) & set(helpers)

    return has_declarations(pieces) or any(
        (piece.name == "include" and branch.conditions)
        or (piece.name == "define" and is_offered(piece.rest, bool(branch.conditions)))
        for piece, branch in with_branches(pieces)
        if isinstance(piece, Directive)
    )


def weak_names(text: str) -> set[str]:
    """The names that `#pragma weak` is given."""
    pragmas = (p for p in lex(text) if isinstance(p, Directive) and p.name == "pragma")
    words = (tokens(pragma.rest) for pragma in pragmas)
    return {name for each in words if each[:1] == ["weak"] for name in each[1:2]}


def has_name(text: str, name: str) -> bool:
    """Whether the name stands anywhere but in comments."""
    return name in text and whole_word(name).search(strip_comments(text)) is not None


def may_add_to_std(text: str) -> bool:
    """Whether it opens `namespace std`, or seems to specialize one of its templates."""
    return _IN_STD.search(strip_comments(text)) is not None


def looks_like_cxx(text: str) -> bool:
    """Whether a line of code starts with a keyword that C lacks."""
    return _ONLY_CXX.search(strip_comments(text)) is not None


def looks_like_fortran(text: str) -> bool:
    """Whether it has Fortran's declarations, and no statement or block of C."""
    if not _FORTRAN.search(text):
        return False
    code = _FORTRAN_COMMENT.sub("", strip_comments(text))
    return _FORTRAN.search(code) is not None and not any(mark in code for mark in ";{")


def tells_to_define(text: str, macro: str) -> bool:
    """Whether a comment says that the reader must or should define the macro."""
    return re.search(rf"\b(?:must|should|to) define\W+{macro}\b", text) is not None


def is_message_directive(line: str) -> bool:
    """Whether it is a `#warning`, or a pragma that prints a message."""
    return _MESSAGE.match(line) is not None
