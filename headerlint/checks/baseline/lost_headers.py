"""header-removed: a header that the baseline lists is missing from the release."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Self

from headerlint.checks.api.header_removed import RULE, RemovedHeader
from headerlint.checks.api.moved import Moves
from headerlint.checks.context import RuleContext
from headerlint.checks.evidence import Evidence, Group
from headerlint.checks.registry import checks
from headerlint.context.regression import Losses
from headerlint.context.target_context import TargetContext
from headerlint.model.report import Description, SurfaceRow


class LossesContext(RuleContext):
    def __init__(self, configs: Collection[str], losses: Losses, library: TargetContext) -> None:
        super().__init__(configs)
        self.losses = losses
        self.library = library


@dataclass(frozen=True)
class ShrunkenFamily(Evidence):
    glob: str
    size: int
    left: int
    rule = RULE

    def describe(self, group: Group[Self]) -> Description:
        return Description(
            rule=RULE,
            path=self.glob,
            subject=self.glob,
            message=f"{self.size:,} such headers were shipped, and {self.left:,} are left",
            help="`headerlint diff` names those that are gone. If that is meant, write the "
            "baseline again.",
        )


@checks(LossesContext, RULE)
def check(context: LossesContext) -> Iterator[Evidence]:
    losses, surface = context.losses, context.library.surface
    moves = Moves(context.library.target.headers, losses.earlier)
    for path, statuses in sorted(losses.headers.items()):
        # A baseline keeps no roles, so the path and the settings are all that can tell.
        row = SurfaceRow(path, surface.role(path), surface.reason(path))
        is_private = surface.is_surely_private(path) or surface.is_vendored(path)
        lacked_file = path in losses.unusable
        yield RemovedHeader(row, statuses, (), lacked_file, moves.find(path), is_private)
    for glob, (size, left) in sorted(losses.families.items()):
        yield ShrunkenFamily(glob, size, left)
