"""The headers that a release no longer ships."""

from collections.abc import Callable, Iterator, Mapping

from headerlint.checks.moved import Move, Moves
from headerlint.gate.release import Release
from headerlint.gate.scope import Scope
from headerlint.model.report import Finding, Severity, Status

HEADER_REMOVED = "header-removed"


def find_removed(old: Release, new: Release) -> dict[str, Move | None]:
    """The selected headers that are gone, each with where it probably went."""
    moves = Moves(new.shipped, old.shipped, new.read, old.read)
    selected = {row.path for row in old.report.headers if row.status is not Status.EXCLUDED}
    return {path: moves.find(path) for path in sorted(selected - new.shipped) if new.covers(path)}


def removal_findings(
    old: Release, removed: Mapping[str, Move | None], is_public: Callable[[str], bool]
) -> Iterator[Finding]:
    scope = Scope(old.report)
    for path, move in removed.items():
        severity, remarks = Severity.ERROR, []
        statuses = {s for s in Status for c in scope.platforms if path in scope.having(s, c)}
        if not is_public(path):
            severity = Severity.NOTE
            remarks.append("It was vendored or not public.")
        elif statuses <= {Status.FAILED, Status.FRAGMENT}:
            severity = Severity.WARNING
            remarks.append("It could not be included alone before either.")
        message = f"`{path}` is no longer shipped."
        advice = "Install it again, or announce its removal and accept it with an ignore."
        if move:
            message += f" It probably moved to `{move.path}` ({move.evidence})."
            advice = f"Keep a header at the old path that holds `#include <{move.path}>`."
        yield Finding(
            rule=HEADER_REMOVED,
            severity=severity,
            path=path,
            subject=path,
            message=message,
            help=advice,
            configs=tuple(scope.platforms),
            remarks=tuple(remarks),
        )
