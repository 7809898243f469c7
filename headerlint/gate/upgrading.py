"""Matches the findings of the rules that have been revised since a baseline was written.

Revisions group, name and classify the same faults differently, so here a finding is matched by what
it breaks and by its names. An entry whose names no finding bears any more is *renamed*: it covers
whatever of its kind is now reported in its place.
"""

from collections.abc import Iterable
from functools import cached_property

from headerlint.catalog.rules import Stage, Trait, get_rule, has_trait, load_rules
from headerlint.context.regression import CompileResult
from headerlint.gate.baseline import Baseline, Entry, names_of, without_version
from headerlint.gate.patterns import Patterns
from headerlint.gate.scope import RunScope
from headerlint.model.report import Finding, Status


class Upgrade:
    """The baseline's entries under one config, against this release's findings."""

    def __init__(self, baseline: Baseline, scope: RunScope, config: str) -> None:
        self._baseline = baseline
        self._scope = scope
        self._config = config
        self._inventory = baseline.inventories[config]
        self._entries = [entry for entry in baseline.entries if entry.config == config]
        self._nearby = {
            finding: self._entries_near(finding)
            for finding in scope.report.findings
            if config in scope.configs_of(finding)
        }

    def covering(self, finding: Finding) -> tuple[Entry, ...] | None:
        """The entries that know the finding's faults, or None if any of those is new.

        No entry is needed for a fault in a header that the other release could not compile.
        """
        nearby, is_revised = self._nearby[finding], self._inventory.is_revised(finding.rule)
        if not is_revised:
            nearby = [entry for entry in nearby if self._inventory.is_revised(entry.rule)]
            if not nearby:
                return None
        broken = self._scope.broken_by(finding, self._config)
        # A header that failed only for an ignored name was in no entry.
        if not finding.ignored_names and not all(map(self._did_not_compile, broken)):
            return None
        named = tuple(entry for entry in nearby if _shares_name(entry, finding))
        renamed = tuple(e for e in nearby if e in self._renamed and _may_become(e, finding))
        known = _names(named)
        # Releases differ in how many names they trace to one missing include.
        is_same_include = bool(named and finding.needs)
        if renamed or is_same_include or all(_is_among(name, known) for name in _faults(finding)):
            return (*named, *renamed)
        if broken:
            was_set_aside = not any(self._baseline.allows(h, self._config) for h in broken)
            return () if was_set_aside and not finding.ignored_names else None
        is_clean = finding.path in self._scope.having(Status.CLEAN, self._config)
        return () if is_clean and self._did_not_compile(finding.path) else None

    def may_have_missed(self, finding: Finding) -> bool:
        """Whether the finding's rule is new or finds more, and the fault may be as old."""
        if finding.rule not in load_rules() or has_trait(finding.rule, Trait.REMOVAL):
            return False
        revision = self._inventory.revisions.get(finding.rule)
        if revision is not None and not get_rule(finding.rule).finds_more_than(revision):
            return False
        if broken := self._scope.broken_by(finding, self._config):
            # Any writer saw whether a header compiles.
            return all(map(self._did_not_compile, broken))
        return revision is None or not self._is_added(finding.path)

    def _is_added(self, path: str) -> bool:
        is_header = bool(self._inventory.headers) and path in self._scope.selected
        return is_header and self._baseline.result(path, self._config) is None

    def is_mended(self, entry: Entry) -> bool:
        """Whether every header that it broke compiles. One may fail with no finding to say so."""
        unclean = self._scope.shipped - self._scope.having(Status.CLEAN, self._config)
        return not entry.breaks_any(unclean)

    def _did_not_compile(self, header: str) -> bool:
        return self._baseline.result(header, self._config) in (
            CompileResult.FRAGMENT,
            CompileResult.BROKEN,
        )

    @cached_property
    def _renamed(self) -> set[Entry]:
        named = {e for f, near in self._nearby.items() for e in near if _shares_name(e, f)}
        return set(self._entries) - named

    def _entries_near(self, finding: Finding) -> list[Entry]:
        """The entries that could be about the same faults."""
        if broken := self._scope.broken_by(finding, self._config):
            return [entry for entry in self._entries if entry.breaks_any(broken)]
        # A finding for several files may have gained one, which its names would not show.
        files = self._scope.members_of(finding).difference(names_of(finding))
        files.add(without_version(finding.path))
        if not _is_about_symbols(finding.rule):
            return [e for e in self._entries if e.rule == finding.rule and files == {e.path}]
        # A symbol is the same one wherever it is reported.
        symbols = (entry for entry in self._entries if _is_about_symbols(entry.rule))
        return [entry for entry in symbols if files == {entry.path} or _shares_name(entry, finding)]


def are_kin(rule: str, other: str) -> bool:
    """Whether one release may report under `rule` what another reports under `other`."""
    break_headers = all(has_trait(each, Trait.BREAKS_HEADERS) for each in (rule, other))
    return break_headers or (_is_about_symbols(rule) and _is_about_symbols(other))


def _may_become(entry: Entry, finding: Finding) -> bool:
    """Whether the finding could be the entry's fault. Every revision sees a missing file."""
    return has_trait(entry.rule, Trait.MISSING_FILE) or not has_trait(
        finding.rule, Trait.MISSING_FILE
    )


def former_rule(rule: str, name: str) -> str | None:
    """The rule under which the first release may have reported this name.

    It traced few of a library's own names to a missing include, and called the rest plain errors.
    """
    known = load_rules().get(rule)
    return known.formerly if known and not name.startswith("std::") else None


def _is_about_symbols(rule: str) -> bool:
    rules = load_rules()
    return rule in rules and rules[rule].stage is Stage.DECLARATIONS


def _faults(finding: Finding) -> tuple[str, ...]:
    return names_of(finding) or (finding.subject,)


def _names(entries: Iterable[Entry]) -> Patterns:
    return Patterns(name for entry in entries for name in (entry.subject, *entry.members))


def _is_among(name: str, known: Patterns) -> bool:
    return without_version(name) in known


def _shares_name(entry: Entry, finding: Finding) -> bool:
    return any(_is_among(name, entry.names) for name in _faults(finding))
