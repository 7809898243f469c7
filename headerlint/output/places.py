"""Where a finding stands in the repository, and what identifies it there, for CI systems."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from headerlint.model.report import Finding, Place, Report
from headerlint.output.excerpt import span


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
    """By the source map; else the checked file itself, if that lies in the repository."""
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
