"""What a rule about headers is given: one config's records, and a way to compile more."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeVar

from headerlint.checks.compile.scope import ConfigScope
from headerlint.checks.compile.verdicts import Verdicts, judge, sdk_bound
from headerlint.checks.context import RuleContext
from headerlint.context.run import Run
from headerlint.model.facts import Extract, Facts, Outcome, Probe
from headerlint.model.report import Status
from headerlint.model.wording import listing

T = TypeVar("T")


class ConfigContext(RuleContext):
    def __init__(self, run: Run, facts: Facts) -> None:
        super().__init__([facts.setup.name])
        self.run = run
        self.facts = facts
        self.names = run.context.names
        self._lost: dict[str, str] = {}
        """For each header whose further compile gave the current rule no answer, why."""

    @cached_property
    def verdicts(self) -> Verdicts:
        """Each header's status, and the causes of the failures."""
        return judge(self.facts, self.run.context, self.record)

    def record(self, headers: Sequence[str], flags: tuple[str, ...]) -> Facts:
        """Compiles further headers alone, with flags added to the config's."""
        setup = self.facts.setup
        return self.run.engine.record(replace(setup, arguments=(*setup.arguments, *flags)), headers)

    @cached_property
    def scope(self) -> ConfigScope:
        aliases = self.run.target.aliases
        statuses = {
            row.path: row.status
            for row in self.verdicts.rows
            # Two names of one file have one set of faults.
            if row.status is not Status.EXCLUDED
            and aliases.get(row.path) not in self.facts.outcomes
        }
        return ConfigScope(self.facts, self.run.context, statuses)

    def compile(self, probes: Sequence[Probe]) -> list[Outcome]:
        return self.run.engine.compile(self.facts.setup, probes) if probes else []

    def ask(self, questions: Sequence[tuple[str, Probe]]) -> list[Outcome]:
        """Compiles probes that are each about one header, and reports those that get no answer."""
        outcomes = self.compile([probe for _, probe in questions])
        for (header, _), outcome in zip(questions, outcomes, strict=True):
            self.note_lost(header, outcome)
        return outcomes

    def note_lost(self, header: str, outcome: Outcome) -> None:
        """Makes the run incomplete if the compiler crashed or went over a limit."""
        if outcome.compiles is None:
            self._lost[header] = outcome.lost or "the compiler was lost"

    def remember(self, kind: str, inputs: object, result: type[T], compute: Callable[[], T]) -> T:
        """Caches a result that rests only on the target's text and on the `repr` of `inputs`."""
        engine = self.run.engine
        return engine.remember(kind, f"{engine.tree_digest()}:{inputs!r}", result, compute)

    def finish(self, rules: Sequence[str]) -> None:
        config, rule = self.facts.setup.name, listing(rules)
        for header, why in sorted(self._lost.items()):
            self.notify(f"{rule} could not check {header} under {config}: {why}.", incomplete=True)
        self._lost.clear()
        super().finish(rules)


def record_run(run: Run, extract: frozenset[Extract] = frozenset()) -> Mapping[str, Facts]:
    """Compiles the selected headers under each config."""
    return run.record(extract, partial(sdk_bound, run.context))


def config_contexts(run: Run) -> list[ConfigContext]:
    """One for each config of a recorded run."""
    return [ConfigContext(run, facts) for facts in run.facts.values()]
