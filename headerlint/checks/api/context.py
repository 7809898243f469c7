"""What a rule that compares two releases is given."""

from collections.abc import Mapping

from headerlint.checks.api.change import Change
from headerlint.checks.api.comparison import Comparison
from headerlint.checks.api.moved import Move
from headerlint.checks.context import RuleContext
from headerlint.context.release import OpenRelease
from headerlint.model.report import ApiChange
from headerlint.settings import Settings


class ReleasesContext(RuleContext):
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
        self.changes: dict[str, tuple[Comparison, list[Change]]] = {}
        """By config, what the rules about the API found, whichever of them are enabled."""
        self.added: dict[ApiChange, None] = {}
        """The public declarations that are new."""
