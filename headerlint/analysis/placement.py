"""Where in a header's text each kind of fix goes."""

import re

from headerlint.analysis.edits import Edit
from headerlint.cxx.hygiene_text import opening_guard
from headerlint.cxx.lexer import Code, Directive, lex, strip_comments
from headerlint.model.hygiene import Definition

_BEFORE_SPECIFIERS = re.compile(rb'(?:\s*(?:template\s*<\s*>|\[\[.*?\]\]|extern\s*"[C+]+"))*\s*')

Branch = tuple[int, ...]
"""The lines of the `#if`, `#elif` and `#else` directives that hold a place."""


def add_include(text: str, include: str, used_on: int) -> Edit:
    """Behind the last of the opening includes that is read whenever line `used_on` is."""
    pieces = _with_branches(text)
    use = next((branch for piece, branch in reversed(pieces) if piece.line <= used_on), ())
    guard = opening_guard(text)
    anchor = None
    for piece, branch in pieces:
        # Code in a branch of its own, such as `extern "C" {`, ends the opening as well.
        if isinstance(piece, Code) or piece.line >= used_on:
            break
        opens = piece.name == "include" or (piece.name, piece.rest) == ("pragma", "once")
        if (opens or (guard and piece.line == guard.define_line)) and use[: len(branch)] == branch:
            anchor = piece.line
    line = _first_line(text) if anchor is None else _line_after(text, anchor)
    return Edit(line, 0, f"#include {include}")


def add_pragma_once(text: str) -> Edit:
    return Edit(_first_line(text), 0, "#pragma once")


def add_specifier(data: bytes, definition: Definition, specifier: str) -> Edit | None:
    """None if a macro writes the definition, as its other uses may need it as it is."""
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


def _with_branches(text: str) -> list[tuple[Directive | Code, Branch]]:
    pieces = []
    branch: Branch = ()
    for piece in lex(text):
        if isinstance(piece, Directive):
            if piece.name.startswith(("el", "endif")):
                branch = branch[:-1]
            if piece.name.startswith(("if", "el")):
                branch = (*branch, piece.line)
        pieces.append((piece, branch))
    return pieces


def _first_line(text: str) -> int:
    """The first behind the comments that a file opens with, and above the first one's own."""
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
