"""What a rule that compares two releases is given."""

from collections.abc import Mapping
from dataclasses import dataclass

from headerlint.analysis.moved import Move
from headerlint.analysis.target_context import TargetContext
from headerlint.catalog.rules import Stage, load_rules
from headerlint.context.base import RuleContext
from headerlint.context.run import Run
from headerlint.gate.release import Release
from headerlint.settings import Settings


@dataclass(frozen=True)
class OpenRelease:
    release: Release
    library: TargetContext
    run: Run | None = None
    """None for a saved report."""

    @property
    def compared_symbols(self) -> bool:
        """Whether its check held the headers against libraries."""
        ran = self.release.report.rules
        return any(r.stage is Stage.DECLARATIONS and r.name in ran for r in load_rules().values())


class ReleasesContext(RuleContext):
    stage = Stage.RELEASES

    def __init__(
        self,
        old: OpenRelease,
        new: OpenRelease,
        removed: Mapping[str, Move | None],
        settings: Settings,
    ) -> None:
        super().__init__(config.name for config in new.release.report.configs)
        self.old = old
        self.new = new
        self.removed = removed
        """The selected headers that are gone, each with where it probably went."""
        self.settings = settings
