"""What a run looked at, and so what it can say is gone."""

from collections.abc import Iterable

from headerlint.analysis.compile.cause import CompileRule
from headerlint.gate.baseline import Entry, Platform, names_of, without_version
from headerlint.model.report import Finding, Report, Status

_BREAK_HEADERS = frozenset(CompileRule)
_LIST_THEIR_LIBRARIES = frozenset({"needed-library-missing", "symbol-version-too-new"})
# These run over whole libraries or whole releases, whichever headers are selected.
ABOUT_LIBRARIES = frozenset(
    {"abi-mismatch", "library-undefined-symbol", "needed-library-missing", "symbol-version-too-new"}
)
# These may stand in one header because of what another one holds.
_ACROSS_HEADERS = frozenset(
    {"include-guard", "inline-needs-hidden-symbol", "symbol-in-backend-library"}
)


class Scope:
    """`shipped` is every header of the target, selected or not."""

    def __init__(self, report: Report, shipped: Iterable[str] = ()) -> None:
        self.report = report
        self.selected = frozenset(row.path for row in report.headers)
        self.shipped = self.selected.union(shipped)
        self._narrowed = self.selected != self.shipped
        self.platforms = {
            row.name: Platform(name=row.name, target=row.target, stdlib=row.stdlib)
            for row in report.configs
        }
        self._by_status: dict[tuple[str, Status], set[str]] = {
            (config, status): set() for config in self.platforms for status in Status
        }
        for row in report.headers:
            self._by_status.setdefault((row.config, row.status), set()).add(row.path)
        self.checked = {config: self._checked(config) for config in self.platforms}
        self.outside = {config: self.shipped - self.checked[config] for config in self.platforms}

    def having(self, status: Status, config: str) -> set[str]:
        return self._by_status.get((config, status), set())

    def configs_of(self, finding: Finding) -> tuple[str, ...]:
        return finding.configs or tuple(self.platforms)

    def broken_by(self, finding: Finding, config: str) -> set[str]:
        """A finding's `affected` gathers all configs; these are the headers that fail under one."""
        if finding.rule not in _BREAK_HEADERS:
            return set()
        return self.having(Status.FAILED, config).intersection(finding.affected)

    def members_of(self, finding: Finding) -> set[str]:
        """What a finding gathers, beside the headers that it breaks: names, headers, libraries."""
        members = set(names_of(finding))
        if finding.grouped and not any(self.broken_by(finding, c) for c in self.platforms):
            members.update(finding.affected)
        if finding.grouped and finding.rule in _LIST_THEIR_LIBRARIES:
            libraries = (finding.path, *(related.path for related in finding.related))
            members.update(map(without_version, libraries))
        return members

    def ran(self, entry: Entry) -> bool:
        return entry.config in self.platforms and entry.rule in self.report.rules

    def sees_all_of(self, entry: Entry) -> bool:
        """Whether the run would have met the entry's finding, wherever it still occurs."""
        if not self.ran(entry):
            return False
        outside, checked = self.outside[entry.config], self.checked[entry.config]
        if not outside or entry.rule in ABOUT_LIBRARIES:
            return True
        if entry.affected:
            if any(header in entry.breaks for header in outside):
                return False
            return not self._narrowed or any(header in entry.breaks for header in checked)
        if not self._narrowed:
            return entry.path not in outside
        return entry.path in checked and not entry.grouped and entry.rule not in _ACROSS_HEADERS

    def _checked(self, config: str) -> frozenset[str]:
        verdicts = (s for s in Status if s not in (Status.EXCLUDED, Status.UNCHECKED))
        return frozenset().union(*(self.having(status, config) for status in verdicts))
