"""The run's compiles, and the further ones that judging a header may take."""

from collections.abc import Callable, Sequence

from headerlint.checks.compile.diagnosis import Diagnoser
from headerlint.context.target_context import TargetContext
from headerlint.model.facts import Facts

Record = Callable[[Sequence[str], tuple[str, ...]], Facts]
"""Compiles each of some headers alone, with flags added to the config's."""


class Compiles:
    """A verdict must not depend on what was selected, so a parent is compiled when it is needed."""

    def __init__(self, facts: Facts, context: TargetContext, record: Record) -> None:
        self.selected = Diagnoser(facts, context)
        self.headers = frozenset(context.target.headers)
        self._context = context
        self._record = record
        self._further: dict[tuple[str, tuple[str, ...]], Diagnoser] = {}

    def of(self, header: str, flags: tuple[str, ...] = ()) -> Diagnoser:
        if not flags and header in self.selected.facts.outcomes:
            return self.selected
        self.prepare([header], flags)
        return self._further[header, flags]

    def prepare(self, headers: Sequence[str], flags: tuple[str, ...] = ()) -> None:
        """Compiles several headers together, which is quicker than one by one."""
        known = () if flags else self.selected.facts.outcomes
        if new := [h for h in headers if h not in known and (h, flags) not in self._further]:
            diagnoser = Diagnoser(self._record(new, flags), self._context)
            self._further.update({(header, flags): diagnoser for header in new})

    def compiles(self, header: str, flags: tuple[str, ...] = ()) -> bool | None:
        return self.of(header, flags).facts.outcomes[header].compiles
