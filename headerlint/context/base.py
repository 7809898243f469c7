"""What every kind of rule context has."""

from collections.abc import Iterable
from typing import ClassVar

from headerlint.catalog.rules import Stage
from headerlint.model.report import Notice


class RuleContext:
    stage: ClassVar[Stage]

    def __init__(self, configs: Iterable[str]) -> None:
        self.configs = tuple(configs)
        """The configs of a finding that names none."""
        self.notices: list[Notice] = []
        self._skipped: set[str] = set()

    def notify(self, message: str, *, incomplete: bool = False) -> None:
        self.notices.append(Notice(message=message, incomplete=incomplete))

    def skip(self, rule: str, why: str | None = None) -> None:
        """Keeps a rule out of the report's list of those that ran."""
        self._skipped.add(rule)
        if why:
            self.notify(f"{rule} did not run: {why}.")

    def finish(self, rule: str) -> bool:
        """Called after each rule's check. Returns whether the rule really ran."""
        return rule not in self._skipped
