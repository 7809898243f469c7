"""A finding's source line, split at the token that the finding is about."""

import re
from dataclasses import dataclass

from headerlint.model.report import Finding

_TOKEN = re.compile(r'<[\w./+-]+>|"[^"]*"|(?:::)?~?\w+(?:::~?\w+)*|#\s*\w+|\S')
_QUALIFIER = re.compile(r"(?:\w+::)+$")
_CONTEXT = 240
"""Characters kept on each side, since a generated header may be one line of megabytes."""


@dataclass(frozen=True, slots=True)
class Excerpt:
    before: str
    marked: str
    """Empty if no part of the line stands out."""
    after: str


def excerpt(finding: Finding) -> Excerpt | None:
    """The line without its indentation; None if the finding has none."""
    line = finding.source.rstrip()
    if not line:
        return None
    start, end = span(finding) or (0, 0)
    # The compiler points at the part of a qualified name that it could not find.
    if qualifier := _QUALIFIER.search(line, max(0, start - _CONTEXT), start):
        start = qualifier.start()
    before, marked, after = (
        part.replace("\t", "    ") for part in (line[:start], line[start:end], line[end:])
    )
    before = before.lstrip()
    if not before and not marked:
        after = after.lstrip()
    return Excerpt(
        before if len(before) <= _CONTEXT else f"...{before[-_CONTEXT:]}",
        marked,
        after if len(after) <= _CONTEXT else f"{after[:_CONTEXT]}...",
    )


def span(finding: Finding) -> tuple[int, int] | None:
    """Where the token lies in `source`, in characters. A finding's column counts bytes."""
    line = finding.source
    if not finding.column:
        name = finding.subject.rpartition("::")[2]
        named = re.search(rf"(?<!\w){re.escape(name)}(?!\w)", line) if name else None
        return named.span() if named else None
    offset = 0
    for index, char in enumerate(line):
        if offset >= finding.column - 1:
            token = _TOKEN.search(line, index, index + _CONTEXT)
            return token.span() if token else None
        # A byte that was not UTF-8 is one surrogate, which this encodes as one `?`.
        offset += len(char.encode(errors="replace"))
    return None
