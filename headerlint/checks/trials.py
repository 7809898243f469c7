"""Compiles patched headers, and keeps only the fixes that do good and no harm."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from headerlint.catalog.rules import Trait, has_trait, load_rules
from headerlint.checks.compile.context import ConfigContext, record_run
from headerlint.checks.fixes import Fault, Fix, Patch, edits_by_file, faults_of
from headerlint.checks.registry import has_fix, needed_extracts, propose_fixes
from headerlint.context.bisection import shortest_failing
from headerlint.context.copy import Copy
from headerlint.context.run import Run
from headerlint.cxx.edits import apply_edits, shipped_line
from headerlint.model.facts import Facts, Outcome
from headerlint.model.report import Finding

_ROUNDS = 5
"""One missing include can hide the need for the next."""

Judge = Callable[[Run, Collection[str]], tuple[list[Finding], bool]]
"""Gives these rules' findings in a recorded run, and whether every compile gave an answer."""


@dataclass(frozen=True)
class _Trial:
    facts: Mapping[str, Facts]
    findings: list[Finding]
    complete: bool = True


def _patched_files(run: Run, fixes: Iterable[Fix]) -> dict[str, bytes]:
    return {
        path: apply_edits(run.target.files[path].read_bytes(), edits)
        for path, edits in sorted(edits_by_file(fixes).items())
    }


def proposed_fixes(contexts: dict[str, ConfigContext], findings: Sequence[Finding]) -> list[Fix]:
    """The fixes that the rules propose under any config, each once, in order."""
    # An include goes in once, wherever each config would put it. Overloads share a fault.
    proposed = {
        (fix.fault, () if fix.fault.breaks_header else fix.edits): fix
        for config, context in reversed(contexts.items())
        for fix in propose_fixes(context, [f for f in findings if config in f.configs])
    }
    return sorted(proposed.values(), key=lambda fix: (fix.fault, fix.edits))


class Trials:
    def __init__(
        self, run: Run, copy: Copy, contexts: Mapping[str, ConfigContext], judge: Judge
    ) -> None:
        self._run = run
        self._copy = copy
        self._contexts = contexts
        self._judge = judge
        self._compile_rules = {
            rule for rule in load_rules() if has_trait(rule, Trait.BREAKS_HEADERS) and has_fix(rule)
        }

    def prove(self, fixes: Sequence[Fix]) -> Patch:
        """Finds the fixes that hold up together. Dropping one can undo another, so it goes on."""
        patch = Patch(tried=self._complete(fixes))
        while fixes := patch.offered:
            refused = self._useless(fixes, self._try(fixes, {fix.header for fix in fixes}))
            if not refused:
                trial = self._try(fixes, self._dependants(fixes), judged=False)
                refused = self._harmful(fixes, trial)
            if not refused:
                return replace(patch, mended=self._newly_compiling(trial))
            patch.refused |= refused
        return patch

    def _complete(self, fixes: Sequence[Fix]) -> list[Fix]:
        """Adds the includes whose need shows only once the first ones are there."""
        fixes = list(fixes)
        for _ in range(_ROUNDS):
            known = {fix.fault for fix in fixes}
            more = self._further(fixes, self._try(fixes, {fix.header for fix in fixes}))
            if not (new := {fix.fault: fix for fix in more if fix.fault not in known}):
                break
            fixes += new.values()
        return fixes

    def _try(self, fixes: Sequence[Fix], headers: Collection[str], judged: bool = True) -> _Trial:
        with self._copy.run_on(_patched_files(self._run, fixes), sorted(headers)) as run:
            # With the main run's extracts, whatever the patch leaves alone comes from the cache.
            facts = record_run(run, needed_extracts(self._run))
            if not judged:
                return _Trial(facts, [])
            # A fix of one rule may uncover a fault that the compile rules can fix in turn.
            rules = {fix.fault.rule for fix in fixes} | self._compile_rules
            return _Trial(facts, *self._judge(run, rules))

    def _dependants(self, fixes: Sequence[Fix]) -> set[str]:
        changed = {fix.fault.path for fix in fixes}
        found = changed | {a for a, real in self._run.target.aliases.items() if real in changed}
        for context in self._contexts.values():
            found |= context.scope.including(found)
        return found.intersection(self._run.headers)

    def _further(self, fixes: Sequence[Fix], trial: _Trial) -> Iterable[Fix]:
        edits = edits_by_file(fixes)
        for finding in trial.findings:
            # Only where a fix is under way: the user may have silenced the rest.
            needs = tuple(
                replace(need, line=shipped_line(need.line, edits[need.path]))
                for need in finding.needs
                if need.path in edits
            )
            if needs:
                context = self._contexts[finding.configs[0]]
                yield from propose_fixes(context, [replace(finding, needs=needs)])

    def _useless(self, fixes: Sequence[Fix], trial: _Trial) -> dict[Fault, str]:
        left = {fault for finding in trial.findings for fault in faults_of(finding)}
        refused = {fix.fault: "the fault stays" for fix in fixes if fix.fault in left}
        no_better = defaultdict(list)
        for fix in fixes:
            if not fix.fault.breaks_header and not trial.complete:
                refused[fix.fault] = "the compiler gave no answer"
            changes = self._changes(trial, fix.header)
            if min(changes) < 0 or (fix.fault.breaks_header and max(changes) == 0):
                no_better[fix.header].append(fix)
        for header, tried in no_better.items():
            for fix in self._idle(tried, header):
                refused.setdefault(fix.fault, f"{header} comes out no better")
        return refused

    def _harmful(self, fixes: Sequence[Fix], trial: _Trial) -> dict[Fault, str]:
        refused: dict[Fault, str] = {}
        for config, facts in trial.facts.items():
            before = self._run.facts[config]
            for header, outcome in facts.outcomes.items():
                if not _breaks(before.outcomes[header], outcome):
                    continue
                read = before.graph.closure(header) | facts.graph.closure(header)
                originals = {self._run.target.aliases.get(path, path) for path in read}
                suspects = [fix for fix in fixes if fix.fault.path in originals]
                if not any(fix.fault in refused for fix in suspects):
                    for fix in self._culprits(suspects, header):
                        refused[fix.fault] = f"it breaks {header}"
        return refused

    def _idle(self, fixes: Sequence[Fix], header: str) -> Sequence[Fix]:
        """Of a header's fixes that fail together, those that do nothing for it alone."""
        if len(fixes) == 1:
            return fixes
        idle = [fix for fix in fixes if max(self._effect([fix], header)) <= 0]
        return idle or fixes

    def _culprits(self, suspects: Sequence[Fix], header: str) -> Sequence[Fix]:
        """Bisects for one fix that breaks the header, given those before it."""
        return shortest_failing(suspects, lambda some: min(self._effect(some, header)) < 0)[-1:]

    def _effect(self, fixes: Sequence[Fix], header: str) -> list[int]:
        return self._changes(self._try(fixes, [header], judged=False), header)

    def _changes(self, trial: _Trial, header: str) -> list[int]:
        return [
            _progress(self._run.facts[config].outcomes[header], facts.outcomes[header])
            for config, facts in trial.facts.items()
        ]

    def _newly_compiling(self, trial: _Trial) -> set[str]:
        return {
            header
            for config, facts in trial.facts.items()
            for header, outcome in facts.outcomes.items()
            if outcome.compiles and self._run.facts[config].outcomes[header].compiles is False
        }


def _breaks(before: Outcome, after: Outcome) -> bool:
    lacks_more = {m.written for m in after.missing} - {m.written for m in before.missing}
    if before.compiles is None:
        return False
    return after.compiles is None or bool(lacks_more) or (before.compiles and not after.compiles)


def _progress(before: Outcome, after: Outcome) -> int:
    """Positive if the header came out better, and negative if worse."""
    if _breaks(before, after):
        return -1
    if before.compiles or before.compiles is None:
        return 0
    count_before, count_after = (len(o.errors) + len(o.later_errors) for o in (before, after))
    return int(bool(after.compiles) or count_after < count_before)
