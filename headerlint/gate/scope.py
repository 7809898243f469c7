"""Which headers, configs and rules a run covered. Only within those can a fault count as fixed."""

from collections.abc import Iterable
from functools import cache

from headerlint.catalog.rules import Trait, has_trait
from headerlint.context.target_context import TargetContext
from headerlint.gate.baseline import ConfigPlatform, Entry, names_of, without_version
from headerlint.model.globs import matches
from headerlint.model.report import Finding, Report, Status


class RunScope:
    """A report, indexed by config. `shipped` is every header of the target, selected or not.

    Without `library`, no header counts as generated, and none has any text.
    """

    def __init__(
        self, report: Report, shipped: Iterable[str] = (), library: TargetContext | None = None
    ) -> None:
        self.report = report
        self.is_generated = cache(lambda path: bool(library and library.is_generated(path)))
        self._library = library
        self.selected = frozenset(row.path for row in report.headers)
        self.shipped = self.selected.union(shipped)
        self._narrowed = self.selected != self.shipped
        self.platforms = {
            row.name: ConfigPlatform(
                name=row.name, target=row.target, stdlib=row.stdlib, releases=row.releases
            )
            for row in report.configs
        }
        self._by_status: dict[tuple[str, Status], set[str]] = {
            (config, status): set() for config in self.platforms for status in Status
        }
        for row in report.headers:
            self._by_status.setdefault((row.config, row.status), set()).add(row.path)
        self.checked = {config: self._checked(config) for config in self.platforms}
        self.outside = {config: self.shipped - self.checked[config] for config in self.platforms}

    def text(self, path: str) -> str:
        return self._library.names.text(path) if self._library else ""

    def having(self, status: Status, config: str) -> set[str]:
        return self._by_status.get((config, status), set())

    def selects(self, glob: str) -> bool:
        """Whether the run speaks for the family of headers, even if none of them is left."""
        only = self.report.only
        return not only or matches(glob, only) or any(matches(h, (glob,)) for h in self.selected)

    def configs_of(self, finding: Finding) -> tuple[str, ...]:
        return finding.configs or tuple(self.platforms)

    def broken_by(self, finding: Finding, config: str) -> set[str]:
        """The headers that the finding breaks under one config; `affected` spans all configs."""
        if finding.compilers or finding.modes or not has_trait(finding.rule, Trait.BREAKS_HEADERS):
            return set()
        return self.having(Status.FAILED, config).intersection(finding.affected)

    def members_of(self, finding: Finding) -> set[str]:
        """The names, headers and libraries that a finding stands for, except broken headers."""
        members = set(names_of(finding))
        breaks = any(self.broken_by(finding, config) for config in self.platforms)
        if finding.compilers or finding.modes or (finding.grouped and not breaks):
            members.update(finding.affected)
        if finding.grouped and has_trait(finding.rule, Trait.LISTS_LIBRARIES):
            libraries = (finding.path, *(related.path for related in finding.related))
            members.update(map(without_version, libraries))
        return members

    def ran(self, entry: Entry) -> bool:
        compilers = {row.name for row in self.report.compilers if row.config == entry.config}
        return (
            entry.config in self.platforms
            and entry.rule in self.report.rules
            and compilers.issuperset(entry.compilers)
            and self.modes(entry.config).issuperset(entry.modes)
        )

    def modes(self, config: str) -> frozenset[str]:
        return frozenset(row.name for row in self.report.modes if row.config == config)

    def sees_all_of(self, entry: Entry) -> bool:
        """Whether the run would have reported the entry's finding, wherever it still occurs."""
        if not self.ran(entry):
            return False
        outside, checked = self.outside[entry.config], self.checked[entry.config]
        if not outside or has_trait(entry.rule, Trait.ABOUT_LIBRARIES):
            return True
        if entry.affected:
            if any(header in entry.breaks for header in outside):
                return False
            return not self._narrowed or any(header in entry.breaks for header in checked)
        if not self._narrowed:
            return entry.path not in outside
        across = entry.compilers or entry.modes or has_trait(entry.rule, Trait.ACROSS_HEADERS)
        local = not entry.grouped and not across
        return local and entry.path in checked

    def _checked(self, config: str) -> frozenset[str]:
        verdicts = (s for s in Status if s not in (Status.EXCLUDED, Status.UNCHECKED))
        return frozenset().union(*(self.having(status, config) for status in verdicts))
