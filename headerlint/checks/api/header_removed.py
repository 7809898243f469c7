"""header-removed: a header that an earlier release shipped is missing from this one."""

from collections.abc import Iterator

from headerlint.catalog.rules import get_rule
from headerlint.checks.api.context import ReleasesContext
from headerlint.checks.compile.cause import CompileRule
from headerlint.checks.registry import checks
from headerlint.gate.scope import RunScope
from headerlint.model.report import Finding, Role, Severity, Status, SurfaceRow

RULE = "header-removed"
_NOT_FOR_USERS = (Role.INTERNAL, Role.TEST_SUPPORT, Role.VENDORED)


@checks(ReleasesContext, RULE)
def check(context: ReleasesContext) -> Iterator[Finding]:
    old = context.old.release
    scope = RunScope(old.report)
    # Any other failure may pass with a backend, a dependency or an earlier include.
    unusable = {
        header
        for finding in old.report.findings
        if finding.rule == CompileRule.UNSHIPPED_INCLUDE
        for header in finding.affected
    }
    # A saved report has no headers to read, so its rows are all that is known of their roles.
    rows = {row.path: row for row in old.report.surface}
    surface = context.old.library.surface
    for path, move in context.removed.items():
        statuses = {s for s in Status for c in scope.platforms if path in scope.having(s, c)}
        severity, remarks = get_rule(RULE).severity, []
        row = rows.get(path) or SurfaceRow(path, surface.role(path), surface.reason(path))
        if row.role in _NOT_FOR_USERS:
            severity = Severity.NOTE
            remarks.append(f"It was not public: {row.reason}.")
        elif row.role is Role.PART or statuses == {Status.FRAGMENT}:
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
            rule=RULE,
            severity=severity,
            path=path,
            subject=path,
            message=message,
            help=advice,
            configs=tuple(scope.platforms),
            remarks=tuple(remarks),
        )
