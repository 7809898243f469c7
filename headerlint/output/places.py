"""Where a finding stands: in its source line, and in the repository for CI systems."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from headerlint.model.report import Finding, Place, Report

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


def anchor(finding: Finding, report: Report) -> Place:
    """The line to annotate: a vendor's own, since the library is not in their repository."""
    if finding.used_at:
        return vendor_place(finding.used_at[0], report)
    return source_place(finding.path, finding.line, report)


def anchor_column(finding: Finding) -> int:
    """The column at the anchor, in characters; 0 if it has none."""
    if finding.used_at or not finding.line or not finding.column:
        return 0
    token = span(finding)
    return token[0] + 1 if token else finding.column


def source_place(path: str, line: int, report: Report) -> Place:
    """Finds a line in the repository: by the source map, or else in the checked file itself."""
    mapped = report.source_map.path(path)
    here = from_working_directory(path, report)
    # A copy that was installed under the checkout gives way to the source that it came from.
    if here and mapped == path and not os.path.isfile(path):
        return Place(here, line)
    return Place(mapped, report.source_map.line(line))


def vendor_place(place: Place, report: Report) -> Place:
    return Place(from_working_directory(place.path, report) or place.path, place.line)


def from_working_directory(path: str, report: Report) -> str | None:
    """The path by which the file is opened from here, if it lies under the working directory."""
    if path not in report.on_disk:
        return None
    try:
        return report.on_disk[path].absolute().relative_to(Path.cwd()).as_posix()
    except (ValueError, OSError):
        return None


def with_unique_keys(findings: Iterable[Finding]) -> Iterator[tuple[Finding, str]]:
    """Each finding with its fingerprint, numbered where it repeats: CI systems drop repeats."""
    seen: Counter[str] = Counter()
    for finding in findings:
        key = finding.fingerprint
        seen[key] += 1
        yield finding, key if seen[key] == 1 else f"{key}:{seen[key]}"
