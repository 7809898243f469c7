"""Changes to a file's bytes, and the unified diff that holds them."""

import codecs
import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass

_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_LINE_END = re.compile(rb"\r\n|\n|\r")
_NEEDS_QUOTES = re.compile(rb'[\x00-\x1f\x7f"\\]')


@dataclass(frozen=True, order=True)
class Edit:
    """Counts lines and byte columns from 1, as a compiler does, in the file as it is shipped."""

    line: int
    column: int
    """0 puts `text` on a line of its own above."""
    text: str
    replaces: int = 0
    """How many bytes."""


def apply_edits(data: bytes, edits: Iterable[Edit]) -> bytes:
    """Edits a file's bytes, keeping its encoding, its byte-order mark and its kind of line end."""
    mark = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    first_end = _LINE_END.search(data)
    newline = first_end[0] if first_end else b"\n"
    lines = data[len(mark) :].splitlines(keepends=True)
    for edit in sorted(set(edits), reverse=True):
        text = edit.text.encode(errors="surrogateescape")
        if edit.line > len(lines):
            if lines and not lines[-1].endswith((b"\n", b"\r")):
                lines[-1] += newline
            lines.append(b"")
        index = min(edit.line, len(lines)) - 1
        if edit.column == 0:
            lines[index] = text + newline + lines[index]
        else:
            start = edit.column - 1 - (len(mark) if index == 0 else 0)
            lines[index] = lines[index][:start] + text + lines[index][start + edit.replaces :]
    return mark + b"".join(lines)


def shipped_line(line: int, edits: Iterable[Edit]) -> int:
    """The number that a line of the edited file had before."""
    for edit in sorted(set(edits)):
        if edit.column == 0 and edit.line < line:
            line -= 1
    return line


def unified_diff(path: str, old: bytes, new: bytes) -> bytes:
    """Writes a diff for `patch -p1` and `git apply`, which both end a line at `\\n` alone."""
    lines = difflib.diff_bytes(
        difflib.unified_diff,
        _LINE.findall(old),
        _LINE.findall(new),
        _label(f"a/{path}"),
        _label(f"b/{path}"),
    )
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in lines
    )


def _label(path: str) -> bytes:
    name = path.encode(errors="surrogateescape")
    if _NEEDS_QUOTES.search(name):
        return b'"%s"' % _NEEDS_QUOTES.sub(lambda match: b"\\%03o" % match[0][0], name)
    # Without a tab behind it, a name ends at its first space.
    return name + b"\t" if b" " in name else name
