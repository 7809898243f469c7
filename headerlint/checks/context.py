"""What every kind of rule context has."""

from collections.abc import Iterable, Sequence

from headerlint.model.report import Notice


class RuleContext:
    def __init__(self, configs: Iterable[str]) -> None:
        self.configs = tuple(configs)
        """The configs of a finding that names none."""
        self.modes: tuple[str, ...] = ()
        """The further mode that its findings are limited to, if any."""
        self.notices: list[Notice] = []
        self.ran: set[str] = set()
        self._skipped: set[str] = set()

    def notify(self, message: str, *, incomplete: bool = False) -> None:
        self.notices.append(Notice(message=message, incomplete=incomplete))

    def skip(self, rule: str, why: str | None = None) -> None:
        """Keeps a rule out of the report's list of those that ran."""
        self._skipped.add(rule)
        if why:
            self.notify(f"{rule} did not run: {why}.")

    def finish(self, rules: Sequence[str]) -> None:
        """Records that the check of these rules is over."""
        self.ran.update(rule for rule in rules if rule not in self._skipped)
