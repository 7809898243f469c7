"""Tells the findings that a baseline knows from those that are new."""

from collections import defaultdict
from dataclasses import dataclass, replace

from headerlint.catalog.rules import Stage, Trait, get_rule, has_trait
from headerlint.gate.baseline import Baseline, Entry, names_of, own_severity, without_version
from headerlint.gate.namespaces import with_current_versions
from headerlint.gate.patterns import Patterns
from headerlint.gate.scope import RunScope
from headerlint.gate.shipped import for_release
from headerlint.gate.upgrading import Upgrade
from headerlint.model.report import Finding, Severity
from headerlint.model.wording import listing
from headerlint.triage.severity import without_force


@dataclass(frozen=True, kw_only=True)
class Match:
    """One finding under one config, with the baseline entries that cover it and what they miss."""

    config: str
    entries: tuple[Entry, ...]
    """Empty if the cause is unknown under this config."""
    new_headers: frozenset[str] = frozenset()
    new_members: frozenset[str] = frozenset()
    new_modes: frozenset[str] = frozenset()
    was_milder: Severity | None = None
    """The severity at which the cause is known, if it now counts for more."""
    known: bool = False


class Comparison:
    """Matches a run's findings against a baseline's entries."""

    def __init__(self, baseline: Baseline, scope: RunScope) -> None:
        self._baseline = baseline = with_current_versions(for_release(baseline, scope), scope)
        self._scope = scope
        self._by_name: dict[tuple[str, str], list[Entry]] = defaultdict(list)
        self._by_glob: list[tuple[str, Patterns, Entry]] = []
        for entry in baseline.entries:
            for name in {entry.subject, *entry.members}:
                self._by_name[entry.rule, name].append(entry)
            if globs := Patterns((entry.subject, *entry.members)).globs:
                self._by_glob.append((entry.rule, Patterns(globs), entry))
        self.upgrades = {
            config: Upgrade(baseline, scope, config)
            for config, inventory in baseline.inventories.items()
            if config in scope.platforms and any(map(inventory.is_revised, scope.report.rules))
        }
        findings = scope.report.findings
        self._causes = {finding: self._entries_for(finding) for finding in findings}
        self.matches = {
            finding: tuple(self._match(finding, config) for config in scope.configs_of(finding))
            for finding in findings
        }

    def marked(self) -> tuple[Finding, ...]:
        """The findings, each either baselined or, if its cause is known, saying what is new."""
        return tuple(map(self._mark, self._scope.report.findings))

    def stale(self) -> tuple[Entry, ...]:
        """The entries whose finding this run looked for and did not report."""
        if not self._scope.report.complete or self._scope.report.quick:
            return ()
        met = {e for found in self.matches.values() for match in found for e in match.entries}
        return tuple(
            entry
            for entry in self._baseline.entries
            if entry not in met
            and entry.config not in self.mismatched()
            and self._scope.sees_all_of(entry)
            and (entry.config not in self.upgrades or self.upgrades[entry.config].is_mended(entry))
        )

    def mismatched(self) -> set[str]:
        """The configs that now stand for another platform or C++ library."""
        now = self._scope.platforms
        return {old.name for old in self._baseline.configs if now.get(old.name, old) != old}

    def _entries_for(self, finding: Finding) -> list[Entry]:
        """The entries for the same cause, under any config."""
        # A group is named after its class or its first member, so its name changes with its size.
        names = sorted(map(without_version, {finding.subject, *names_of(finding)}))
        found = [entry for name in names for entry in self._by_name.get((finding.rule, name), ())]
        for rule, globs, entry in self._by_glob:
            if rule == finding.rule and any(name in globs for name in names):
                found.append(entry)
        return [entry for entry in dict.fromkeys(found) if _is_at(entry, finding)]

    def _match(self, finding: Finding, config: str) -> Match:
        match = self._match_as_written(finding, config)
        upgrade = self.upgrades.get(config)
        if upgrade is None or (entries := upgrade.covering(finding)) is None:
            return match
        return Match(config=config, entries=(*match.entries, *entries), known=True)

    def _match_as_written(self, finding: Finding, config: str) -> Match:
        causes = self._causes[finding]
        entries = [entry for entry in causes if entry.config == config]
        if not finding.line and not finding.affected:
            # A fault of a whole file, such as a library, is the same one under every config.
            entries = entries or causes
        if not entries:
            return Match(config=config, entries=())
        names = Patterns(name for entry in entries for name in (entry.subject, *entry.members))
        broken = self._scope.broken_by(finding, config)
        members = self._scope.members_of(finding) - {entry.path for entry in entries}
        if any(_stood_for_whole_header(entry, finding) for entry in entries):
            members = set()
        new_headers = frozenset(h for h in broken if not self._baseline.allows(h, config))
        new_members = frozenset(m for m in members if not self._is_listed(m, names, config))
        new_modes = self._new_modes(finding, entries, config)
        # A finding has the highest severity of its configs.
        worst = min((entry.severity for entry in causes), key=lambda severity: severity.rank)
        was_milder = worst if own_severity(finding).rank < worst.rank else None
        return Match(
            config=config,
            entries=tuple(entries),
            new_headers=new_headers,
            new_members=new_members,
            new_modes=new_modes,
            was_milder=was_milder,
            known=not (new_headers or new_members or new_modes or was_milder),
        )

    def _is_listed(self, member: str, names: Patterns, config: str) -> bool:
        """Whether the names have it, or a glob does and it is no hand-written header."""
        if names.has_name(member) or member not in names:
            return names.has_name(member)
        inventory = self._baseline.inventories.get(config)
        is_header = bool(inventory and inventory.whole) and member in self._scope.shipped
        return not is_header or self._scope.is_generated(member)

    def _new_modes(self, finding: Finding, entries: list[Entry], config: str) -> frozenset[str]:
        """The modes that the baseline's writer compiled, and in which it did not see the fault."""
        inventory = self._baseline.inventories.get(config)
        if inventory is None or not all(entry.modes for entry in entries):
            return frozenset()
        return inventory.modes.intersection(finding.modes).difference(*(e.modes for e in entries))

    def _mark(self, finding: Finding) -> Finding:
        found = self.matches[finding]
        if all(match.known for match in found):
            return replace(finding, baselined=True)
        if all(match.known or self._was_out_of_sight(finding, match.config) for match in found):
            return without_force(finding, self._scope.report.fail_on)
        known_under = {entry.config for entry in self._causes[finding]}
        headers = {header for match in found for header in match.new_headers}
        members = {member for match in found for member in match.new_members}
        further = [match.config for match in found if match.config not in known_under]
        remarks = []
        if known_under and further:
            before, now = listing(sorted(known_under)), listing(sorted(further))
            remarks.append(f"Known under {before}, but new under {now}.")
        if headers:
            remarks.append(f"A known cause, but it now also breaks {listing(sorted(headers))}.")
        if members:
            remarks.append(f"Known in part. New: {listing(sorted(f'`{m}`' for m in members))}.")
        if modes := {mode for match in found for mode in match.new_modes}:
            remarks.append(f"A known cause, but it now also shows as {listing(sorted(modes))}.")
        if was := next((match.was_milder for match in found if match.was_milder), None):
            remarks.append(f"A known cause, but it was only a {was}.")
        return replace(
            finding, baselined=False, remarks=tuple(dict.fromkeys((*remarks, *finding.remarks)))
        )

    def _was_out_of_sight(self, finding: Finding, config: str) -> bool:
        """Whether the baseline's writer could not have seen the fault."""
        inventory = self._baseline.inventories.get(config)
        if inventory and finding.modes and inventory.modes.isdisjoint(finding.modes):
            return True
        return config in self.upgrades and self.upgrades[config].may_have_missed(finding)


def _stood_for_whole_header(entry: Entry, finding: Finding) -> bool:
    """Whether the finding has left the entry's family, of which only the first has names listed."""
    is_hygiene = get_rule(finding.rule).stage is Stage.HEADERS and not has_trait(
        finding.rule, Trait.BREAKS_HEADERS
    )
    has_left = entry.grouped and not finding.grouped and finding.path != entry.path
    return is_hygiene and has_left and finding.path in Patterns(entry.members)


def _is_at(entry: Entry, finding: Finding) -> bool:
    """Whether both have the same location, given that a family may grow or shrink to one header."""
    if entry.path == without_version(finding.path):
        return True
    if (finding.grouped or entry.grouped) and set(names_of(finding)) & set(entry.members):
        return True
    if finding.grouped and entry.grouped:
        return bool(finding.subject) or entry.breaks_any(finding.affected)
    if finding.grouped:
        elsewhere = (*finding.affected, *(related.path for related in finding.related))
        return entry.path in elsewhere or entry.breaks_any(finding.affected)
    if entry.grouped:
        is_member = finding.subject in entry.members or finding.path in Patterns(entry.members)
        return is_member or entry.breaks_any((finding.path, *finding.affected))
    siblings = Patterns(glob for glob in entry.breaks.globs if entry.path in Patterns([glob]))
    return bool(finding.subject) and finding.path in siblings
