"""header-removed: a header that an earlier release shipped is missing from this one."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from headerlint.catalog.rules import Trait, has_trait
from headerlint.checks.api.context import ReleasesContext
from headerlint.checks.api.moved import Move
from headerlint.checks.evidence import Evidence, Group
from headerlint.checks.registry import checks
from headerlint.model.report import Description, Role, Status, SurfaceRow

RULE = "header-removed"


@dataclass(frozen=True)
class RemovedHeader(Evidence):
    surface: SurfaceRow
    """Its path, and its role in the old release."""
    statuses: set[Status]
    """How it compiled there, under every config."""
    configs: tuple[str, ...]
    lacked_file: bool
    """It included a file that was not shipped."""
    move: Move | None
    is_surely_private: bool
    rule = RULE

    def describe(self, group: Group[Self]) -> Description:
        message = "this header is no longer shipped"
        advice = "Install it again, or announce its removal and accept it with an ignore."
        if move := self.move:
            message += f"; it probably moved to `{move.path}` ({move.evidence})"
            advice = f"Keep a header at the old path that holds `#include <{move.path}>`."
        return Description(
            rule=RULE,
            path=self.surface.path,
            subject=self.surface.path,
            message=message,
            help=advice,
            configs=self.configs,
            remarks=(group.lead.reason,) if group.lead.reason else (),
        )


@checks(ReleasesContext, RULE)
def check(context: ReleasesContext) -> Iterator[RemovedHeader]:
    old, surface = context.old.release.report, context.old.library.surface
    statuses = defaultdict(set)
    for header in old.headers:
        statuses[header.path].add(header.status)
    # A saved report has no headers to read, so its rows are all that is known of their roles.
    rows = {row.path: row for row in old.surface}
    configs = tuple(config.name for config in old.configs)
    unshipped = (f for f in old.findings if has_trait(f.rule, Trait.OWN_MISSING_FILE))
    lacking = {header for finding in unshipped for header in finding.affected}
    for path, move in context.removed.items():
        row = rows.get(path) or SurfaceRow(path, surface.role(path), surface.reason(path))
        is_private = row.role is not Role.PART and surface.is_surely_private(path)
        is_private = is_private or row.role is Role.VENDORED
        yield RemovedHeader(row, statuses[path], configs, path in lacking, move, is_private)
