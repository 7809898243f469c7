"""Where in a header's text each kind of fix goes."""

import re

from headerlint.cxx.branches import WHOLE_FILE, with_branches
from headerlint.cxx.directives import opening_guard
from headerlint.cxx.edits import Edit
from headerlint.cxx.lexer import Code, lex, strip_comments
from headerlint.model.hygiene import Definition

_BEFORE_SPECIFIERS = re.compile(rb'(?:\s*(?:template\s*<\s*>|\[\[.*?\]\]|extern\s*"[C+]+"))*\s*')


def add_include(text: str, include: str, used_on: int) -> Edit:
    """Adds an include after the last leading one that is active whenever line `used_on` is."""
    pieces = with_branches(lex(text))
    use = next((branch for piece, branch in reversed(pieces) if piece.line <= used_on), WHOLE_FILE)
    guard = opening_guard(text)
    anchor = None
    for piece, branch in pieces:
        # Code in a branch of its own, such as `extern "C" {`, ends the opening as well.
        if isinstance(piece, Code) or piece.line >= used_on:
            break
        opens = piece.name == "include" or (piece.name, piece.rest) == ("pragma", "once")
        is_read = branch is WHOLE_FILE or branch in use.nesting
        if is_read and (opens or (guard and piece.line == guard.define_line)):
            anchor = piece.line
    line = _first_line(text) if anchor is None else _line_after(text, anchor)
    return Edit(line, 0, f"#include {include}")


def add_pragma_once(text: str) -> Edit:
    return Edit(_first_line(text), 0, "#pragma once")


def add_specifier(data: bytes, definition: Definition, specifier: str) -> Edit | None:
    """Puts a specifier, such as `inline`, before a definition.

    Gives None if a macro writes the definition, as its other uses may need it as it is.
    """
    start = definition.start
    if start == definition.site:
        return None
    lines = data.splitlines(keepends=True)
    before = b"".join(lines[: start.line - 1])
    skipped = _BEFORE_SPECIFIERS.match(data, len(before) + start.column - 1)
    assert skipped
    head = (data[: skipped.end()] + b".").splitlines()
    return Edit(len(head), len(head[-1]), f"{specifier} ")


def rename(data: bytes, line: int, old: str, new: str) -> Edit | None:
    name = old.encode(errors="surrogateescape")
    match = re.search(rb"\b%s\b" % re.escape(name), data.splitlines()[line - 1])
    return Edit(line, match.start() + 1, new, len(name)) if match else None


def _first_line(text: str) -> int:
    """The line after a file's opening comments, but above a comment on its first declaration."""
    lines, code = text.split("\n"), strip_comments(text).split("\n")
    first = next((index for index, line in enumerate(code) if line.strip()), 0)
    while first and lines[first - 1].strip() and not code[first].lstrip().startswith("#"):
        first -= 1
    # A comment that reaches into the line leaves no safe place but the very top.
    return 1 if _in_comment(lines[:first]) else first + 1


def _line_after(text: str, line: int) -> int:
    lines = text.split("\n")
    while line < len(lines) and (lines[line - 1].endswith("\\") or _in_comment(lines[:line])):
        line += 1
    return line + 1


def _in_comment(lines: list[str]) -> bool:
    return not strip_comments("\n".join([*lines, ";"])).endswith(";")
