"""The further compiles and scans that the hygiene rules ask for under one config."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from headerlint.analysis.scope import Scope
from headerlint.context.run import Run
from headerlint.model.facts import Outcome, Probe
from headerlint.model.report import HeaderRow, Notice, Status

T = TypeVar("T")


@dataclass
class Inquiry:
    run: Run
    scope: Scope
    lost: dict[str, str] = field(default_factory=dict)
    """For each header whose further compile gave no answer, why."""

    def compile(self, probes: Sequence[Probe]) -> list[Outcome]:
        return self.run.engine.compile(self.scope.facts.setup, probes) if probes else []

    def ask(self, questions: Sequence[tuple[str, Probe]]) -> list[Outcome]:
        """Compiles probes that are each about one header, and keeps note of those that are lost."""
        outcomes = self.compile([probe for _, probe in questions])
        for (header, _), outcome in zip(questions, outcomes, strict=True):
            self.note(header, outcome)
        return outcomes

    def note(self, header: str, outcome: Outcome) -> None:
        if outcome.compiles is None:
            self.lost[header] = outcome.lost or "the compiler was lost"

    def scan(self, kind: str, inputs: object, result: type[T], compute: Callable[[], T]) -> T:
        """Caches a result that rests only on the target's text and on the `repr` of `inputs`."""
        engine = self.run.engine
        return engine.remember(kind, f"{engine.tree_digest()}:{inputs!r}", result, compute)

    def take_notices(self, rule: str) -> list[Notice]:
        config = self.scope.facts.setup.name
        lost, self.lost = self.lost, {}
        return [
            Notice(
                message=f"{rule} could not check {header} under {config}: {why}.", incomplete=True
            )
            for header, why in sorted(lost.items())
        ]


def inquiries(run: Run, rows: Iterable[HeaderRow]) -> dict[str, Inquiry]:
    """One for each config of a recorded run, whose verdicts are `rows`."""
    statuses: dict[str, dict[str, Status]] = {config: {} for config in run.facts}
    for row in rows:
        # Two names of one file have one set of faults.
        is_alias = run.target.aliases.get(row.path) in run.facts[row.config].outcomes
        if row.status is not Status.EXCLUDED and not is_alias:
            statuses[row.config][row.path] = row.status
    return {
        config: Inquiry(run, Scope(facts, run.context, statuses[config]))
        for config, facts in run.facts.items()
    }
