"""The symbols that the headers declare only under an older standard, against the libraries."""

from collections.abc import Iterator, Mapping

from headerlint.checks.link.context import LinkContext
from headerlint.checks.link.declarations import DeclarationsContext
from headerlint.checks.link.gaps import INLINE_NEEDS, NOT_EXPORTED, Gap
from headerlint.checks.modes.context import ModeContext
from headerlint.checks.registry import checks
from headerlint.model.facts import Outcome
from headerlint.model.setup import Setup
from headerlint.model.symbols import Symbols


class ModeDeclarations(DeclarationsContext):
    def __init__(
        self, link: LinkContext, mode: ModeContext, setup: Setup, outcomes: Mapping[str, Outcome]
    ) -> None:
        before = mode.base.facts.outcomes
        compiled = {header: each for header, each in outcomes.items() if each.compiles}
        super().__init__(link, setup, {**before, **compiled})
        self.modes = mode.modes
        everything = [each.symbols or Symbols() for each in before.values()]
        self.known = {d.symbol for each in everything for d in each.declarations}
        self.known |= {need.declaration.symbol for each in everything for need in each.needs}


@checks(ModeDeclarations, NOT_EXPORTED, INLINE_NEEDS)
def check(context: ModeDeclarations) -> Iterator[Gap]:
    return (gap for gap in context.gaps() if gap.declaration.symbol not in context.known)
