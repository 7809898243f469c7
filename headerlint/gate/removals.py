"""The headers that a release no longer ships."""

from collections.abc import Callable, Iterator, Mapping

from headerlint.analysis.compile.cause import CompileRule
from headerlint.analysis.moved import Move, Moves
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
    # Any other failure may pass with a backend, a dependency or an earlier include.
    unusable = {
        header
        for finding in old.report.findings
        if finding.rule == CompileRule.UNSHIPPED_INCLUDE
        for header in finding.affected
    }
    for path, move in removed.items():
        statuses = {s for s in Status for c in scope.platforms if path in scope.having(s, c)}
        severity, remarks = Severity.ERROR, []
        if not is_public(path):
            severity = Severity.NOTE
            remarks.append("It was vendored or not public.")
        elif statuses == {Status.FRAGMENT}:
            severity = Severity.WARNING
            remarks.append("It was meant to be included from another header only.")
        elif statuses == {Status.FAILED} and path in unusable:
            severity = Severity.WARNING
            remarks.append("It needed a file that was not shipped, so nobody could include it.")
        message = "this header is no longer shipped"
        advice = "Install it again, or announce its removal and accept it with an ignore."
        if move:
            message += f"; it probably moved to `{move.path}` ({move.evidence})"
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
