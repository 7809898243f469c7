"""Makes a baseline from a run. Earlier entries that the run did not cover are kept."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from headerlint.gate.baseline import (
    Baseline,
    Entry,
    Identity,
    Inventory,
    identity_of,
    own_severity,
    without_version,
)
from headerlint.gate.inventory import shortened, tightened, updated
from headerlint.gate.matching import Comparison, Match
from headerlint.gate.patterns import FamilyGlobs, Patterns
from headerlint.gate.scope import RunScope
from headerlint.model.report import Finding, Severity


@dataclass
class _Draft:
    """An entry whose headers are still listed one by one."""

    path: str = ""
    grouped: bool = False
    affected: set[str] = field(default_factory=set)
    members: set[str] = field(default_factory=set)
    compilers: tuple[str, ...] = ()
    modes: tuple[str, ...] = ()
    severity: Severity = Severity.NOTE

    def admit(self, severity: Severity) -> None:
        self.severity = min(self.severity, severity, key=lambda each: each.rank)


def record(scope: RunScope, earlier: Baseline | None = None) -> Baseline:
    """A baseline that knows every finding of the run."""
    earlier = earlier or Baseline()
    recorder = _Recorder(scope, earlier, scope.platforms)
    for finding in scope.report.findings:
        for config in scope.configs_of(finding):
            recorder.add(finding, Match(config=config, entries=()))
    return recorder.finish({config: updated(earlier, scope, config) for config in scope.platforms})


def prune(baseline: Baseline, scope: RunScope) -> Baseline:
    """The baseline without what has been mended. It accepts nothing that it did not before."""
    comparison = Comparison(baseline, scope)
    configs = {old.name for old in baseline.configs} & set(scope.platforms)
    configs -= comparison.mismatched()
    recorder = _Recorder(scope, baseline, configs)
    for finding, matches in comparison.matches.items():
        for match in matches:
            if match.entries and match.config in configs:
                recorder.add(finding, match)
    return recorder.finish({config: tightened(baseline, scope, config) for config in configs})


class _Recorder:
    """Rewrites the entries of `configs`, and leaves those of other configs as they are."""

    def __init__(self, scope: RunScope, earlier: Baseline, configs: Iterable[str]) -> None:
        self._scope = scope
        self._earlier = earlier
        self._configs = set(configs)
        self._drafts: dict[tuple[str, Identity], _Draft] = {}

    def add(self, finding: Finding, match: Match) -> None:
        """Records the finding under the match's config, without what is new about it."""
        modes = tuple(mode for mode in finding.modes if mode not in match.new_modes)
        path = without_version(finding.path)
        blank = _Draft(path, finding.grouped, compilers=finding.compilers, modes=modes)
        draft = self._drafts.setdefault((match.config, identity_of(finding)), blank)
        draft.admit(match.was_milder or own_severity(finding))
        draft.affected |= self._scope.broken_by(finding, match.config) - match.new_headers
        draft.members |= self._scope.members_of(finding) - match.new_members

    def finish(self, inventories: Mapping[str, Inventory]) -> Baseline:
        kept = [entry for entry in self._earlier.entries if not self._absorb(entry)]
        failing: dict[str, set[str]] = defaultdict(set)
        for (config, _), draft in self._drafts.items():
            failing[config] |= draft.affected
        for entry in kept:
            if entry.config in self._configs:
                failing[entry.config] |= self._expand(entry, self._scope.shipped)
        entries = [*kept, *self._entries(failing)]

        exceptions = dict(self._earlier.exceptions)
        platforms = {platform.name: platform for platform in self._earlier.configs}
        for config in self._configs:
            globs = Patterns(g for e in entries if e.config == config for g in e.breaks.globs)
            spared = self._scope.shipped - failing[config]
            exceptions[config] = frozenset(header for header in spared if header in globs)
            platforms[config] = self._scope.platforms[config]
        baseline = Baseline(
            configs=tuple(sorted(platforms.values())),
            entries=tuple(sorted(entries)),
            exceptions={config: paths for config, paths in exceptions.items() if paths},
        )
        short = {
            c: shortened(inventory, baseline, self._scope, c)
            for c, inventory in inventories.items()
        }
        return replace(baseline, inventories={**self._earlier.inventories, **short})

    def _entries(self, failing: Mapping[str, set[str]]) -> Iterator[Entry]:
        families = FamilyGlobs(self._scope.shipped, self._scope.is_generated)
        unknown = {
            config: outside - failing[config] - self._earlier.exceptions.get(config, frozenset())
            for config, outside in self._scope.outside.items()
        }
        for (config, (rule, subject, _)), draft in self._drafts.items():
            affected: list[str] = []
            for pattern in families.shorten(draft.affected, repeats=draft.grouped):
                family = Patterns([pattern])
                members = [h for h in draft.affected if h in family] if family.globs else [pattern]
                # Each header that was never checked would have to be listed as an exception.
                if family.globs and sum(h in family for h in unknown[config]) > len(members):
                    affected += members
                else:
                    affected.append(pattern)
            yield Entry(
                rule=rule,
                subject=subject,
                path="" if draft.grouped and draft.affected else draft.path,
                grouped=draft.grouped,
                config=config,
                affected=tuple(sorted(set(affected))),
                members=families.shorten_members(draft.members),
                compilers=draft.compilers,
                modes=draft.modes,
                severity=draft.severity,
            )

    def _absorb(self, entry: Entry) -> bool:
        """Carries an earlier entry's unchecked headers into the drafts; False if it must stay."""
        if entry.config not in self._configs or not self._scope.ran(entry):
            return False
        if self._scope.sees_all_of(entry):
            return True
        checked = self._expand(entry, self._scope.checked[entry.config])
        unseen = self._expand(entry, self._scope.outside[entry.config])
        key = entry.config, entry.identity
        if not checked and key not in self._drafts:
            return False
        if unseen or not entry.affected:
            blank = _Draft(entry.path, entry.grouped, compilers=entry.compilers, modes=entry.modes)
            draft = self._drafts.setdefault(key, blank)
            draft.admit(entry.severity)
            draft.affected |= unseen
            draft.members.update(entry.members)
        return True

    def _expand(self, entry: Entry, headers: frozenset[str]) -> set[str]:
        named = headers if entry.breaks.globs else headers.intersection(entry.affected)
        spared = self._earlier.exceptions.get(entry.config, frozenset())
        return {header for header in named if header in entry.breaks} - spared
