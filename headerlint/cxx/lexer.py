"""Splits C and C++ text into directives and the code between them."""

import re
from typing import NamedTuple

from headerlint.model import files as plain_text

# Stands for a line break that does not end a logical line: a splice, or one inside a comment or
# a raw string. It is white space to `str.split` and `\s`, and no real source holds it.
_SOFT_BREAK = "\x1f"

_STRING = r'"(?:[^"\\\n]|\\.)*"'
# Each loop can match a text in one way only, so a failure takes linear time. Possessive groups
# would say so more briefly, but Python 3.11.2 (Debian 12) matches them wrongly.
_COMMENT_OR_LITERAL = re.compile(
    r"/(?:/[^\n]*|\*[^*]*(?:\*(?!/)[^*]*)*(?:\*/)?)"
    r'|"(?:(?<=R")([^\s()\\]{0,16})\(.*?\)\1"|[^"\\\n]*(?:\\[^\n][^"\\\n]*)*")'
    # A quote after a digit separates digits, as in 1'000.
    r"|'(?:(?<![0-9a-fA-F]')|(?<=u8'))(?:[^'\\\n]|\\[^\n])*'",
    re.DOTALL,
)
_SPLICE = re.compile(r"\\[ \t]*\n")
_SPLIT_WORD = re.compile(r"\x1f(?<=\S\x1f)\x1f*\S[\S\x1f]*")
_DIRECTIVE = re.compile(r"\n[^\S\n]*(?:#|%:)[^\S\n]*(\w*)([^\n]*)")
_STRINGS = re.compile(_STRING)
_LITERAL = re.compile(rf"{_STRING}|'(?:(?<![0-9a-fA-F]')|(?<=u8'))(?:[^'\\\n]|\\.)+'")
_IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*", re.ASCII)
_TOKEN = re.compile(
    rf"(?:u8|[LuU])?(?:{_STRING}|'(?:[^'\\]|\\.)+')|[A-Za-z_$][\w$]*|\.?\d(?:[eEpP][+-]|[\w.'])*"
    r"|##|\.\.\.|::|<<|>>|&&|\|\||[<>=!]=|\S"
)


class Directive(NamedTuple):
    line: int
    name: str
    """Such as `include` or `ifdef`."""
    rest: str
    """The rest of its logical line, without comments."""


class Code(NamedTuple):
    line: int
    text: str
    """Without comments; its first line is `line`."""


def decode(data: bytes) -> str:
    """Source text with `\\n` line ends, which is what `lex` expects."""
    text = plain_text.decode(data)
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def strip_comments(text: str) -> str:
    """The text with a space for each comment, and every line where it was."""
    return _logical_lines(text).replace(_SOFT_BREAK, "\n")


def lex(text: str) -> list[Directive | Code]:
    """The directives and the runs of code, in order. Blank runs are left out."""
    text = "\n" + _logical_lines(text)
    soft = _SOFT_BREAK in text
    pieces: list[Directive | Code] = []
    line = 0
    parts = _DIRECTIVE.split(text)
    for index in range(0, len(parts), 3):
        if code := parts[index]:
            if soft:
                code = code.replace(_SOFT_BREAK, "\n")
            if not code.isspace():
                pieces.append(Code(line + 1, code[1:]))
            line += code.count("\n")
        if index + 1 < len(parts):
            line += 1
            rest = parts[index + 2]
            breaks = rest.count(_SOFT_BREAK) if soft else 0
            if breaks:
                rest = rest.replace(_SOFT_BREAK, " ")
            pieces.append(Directive(line, parts[index + 1], rest.strip()))
            line += breaks
    return pieces


def tokens(text: str) -> list[str]:
    """The preprocessing tokens of text that holds no comment."""
    return _TOKEN.findall(text)


def content(text: str) -> list[str]:
    """A file's tokens, so that two copies compare equal whatever their comments and spacing."""
    lines = (p.text if isinstance(p, Code) else f"{p.name} {p.rest}" for p in lex(text))
    return [token for line in lines for token in tokens(line)]


def identifiers(text: str) -> set[str]:
    """The names in text that holds no comment, leaving out what stands in strings."""
    return set(_IDENTIFIER.findall(_STRINGS.sub(" ", text) if '"' in text else text))


def empty_literals(text: str) -> str:
    """Text that holds no comment, with `""` for each string or character on one line."""
    return _LITERAL.sub('""', text) if '"' in text or "'" in text else text


def _logical_lines(text: str) -> str:
    if "\\" in text:
        text = _SPLIT_WORD.sub(_rejoin, _SPLICE.sub(_SOFT_BREAK, text))
    return _COMMENT_OR_LITERAL.sub(_blank_comment, text)


def _rejoin(match: re.Match[str]) -> str:
    """Joins a token that a splice divides, and moves the line break to the next white space."""
    return match.group().replace(_SOFT_BREAK, "") + _SOFT_BREAK * match.group().count(_SOFT_BREAK)


def _blank_comment(match: re.Match[str]) -> str:
    found = match.group()
    if found[0] != "/":
        return found.replace("\n", _SOFT_BREAK)
    breaks = found.count("\n") + found.count(_SOFT_BREAK)
    if not breaks:
        return " "
    # A comment that starts a line ends it too, so that a directive behind it keeps its own line.
    start = match.start()
    before = match.string[match.string.rfind("\n", 0, start) + 1 : start]
    return ("\n" if not before or before.isspace() else _SOFT_BREAK) * breaks + " "
