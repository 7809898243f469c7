"""Reads `// headerlint: ignore[rule]` comments."""

import re
from dataclasses import dataclass

from headerlint.cxx.lexer import strip_comments

_MARK = re.compile(r"headerlint:\s*ignore\b\s*(?:\[([^\]]*)\])?(.*)")
_AROUND_REASON = re.compile(r"^[\s:-]+|\s*(?:\*/.*|\\)?$")


@dataclass(frozen=True)
class IgnoreComment:
    line: int
    covers: range
    """Its own line or, if it stands alone, the next line of code; with any continuation lines."""
    rules: tuple[str, ...]
    reason: str


def ignore_comments(text: str) -> tuple[IgnoreComment, ...]:
    if "headerlint:" not in text:
        return ()
    lines = text.split("\n")
    code = strip_comments(text).split("\n")
    comments = []
    for index, line in enumerate(lines):
        mark = _MARK.search(line)
        # What is left when the comments are gone stood in a string.
        if mark is None or _MARK.search(code[index]):
            continue
        first = index
        while not code[first].strip() and first + 1 < len(lines) and lines[first + 1].strip():
            first += 1
        last = first
        while last + 1 < len(lines) and lines[last].endswith("\\"):
            last += 1
        while first > 0 and lines[first - 1].endswith("\\"):
            first -= 1
        comments.append(
            IgnoreComment(
                line=index + 1,
                covers=range(min(first, index) + 1, last + 2),
                rules=tuple(re.findall(r"[^\s,]+", mark[1] or "")),
                reason=_AROUND_REASON.sub("", mark[2]),
            )
        )
    return tuple(comments)
