"""What a rule that compares two releases is given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from headerlint.catalog.rules import Stage, load_rules
from headerlint.checks.api.moved import Move
from headerlint.checks.context import RuleContext
from headerlint.context.release import Release
from headerlint.context.run import Run
from headerlint.context.target_context import TargetContext
from headerlint.settings import Settings

T = TypeVar("T")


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
        self._shared: dict[object, Any] = {}

    def shared(self, analysis: Callable[["ReleasesContext"], T]) -> T:
        """The result of an analysis that several rules need, which runs only once."""
        if analysis not in self._shared:
            self._shared[analysis] = analysis(self)
        return cast(T, self._shared[analysis])
