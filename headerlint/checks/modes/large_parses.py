"""Compiles clean headers in another mode: many in one parse, and only the suspects alone.

A mode looks for faults of dialect, which another header in the same file cannot hide. It could hide
a forgotten include, so the caller names the headers that have code which no compile has seen yet.
"""

import logging
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from headerlint.checks.compile.batches import Batches
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.sifting import blamed_files, site
from headerlint.checks.compile.verdicts import sdk_bound
from headerlint.engine.cache import snapshot
from headerlint.model.facts import Extract, Facts, IncludeGraph, Outcome, Probe
from headerlint.model.report import Status
from headerlint.model.setup import Language, Setup

_log = logging.getLogger(__name__)
_ROUNDS = 3
"""One error can hide another, so what is left of a failed parse is tried again."""
_MOST_SECONDS_ALONE = 600
"""Suspects that would take no more CPU time from scratch are all compiled alone."""

Suspects = dict[str, tuple[str, ...]]
"""By header, the files that it reads and that had errors in a large parse; none if not known."""


@dataclass(frozen=True)
class Together:
    """What large parses showed of the headers that were not compiled alone."""

    graph: IncludeGraph = field(default_factory=IncludeGraph)
    passed: Sequence[str] = ()
    spared: Mapping[str, str] = field(default_factory=dict)
    """The headers that have no verdict, each with the broken file that it includes."""


class LargeParses:
    """The headers that are clean as C++ under `base`, as another setup reads them."""

    def __init__(self, base: ConfigContext, setup: Setup) -> None:
        self._base = base
        self._run = base.run
        self._setup = replace(setup, language=Language.CXX)
        outcomes = base.facts.outcomes
        clean = base.scope.headers(Status.CLEAN)
        self.headers = [h for h in clean if outcomes[h].language is Language.CXX]
        paths = {h: os.path.abspath(self._run.target.files[h]) for h in self.headers}
        scan = self._run.engine.scan(self._setup, Language.CXX, list(paths.values()))
        self._batches = Batches(scan, paths)

    @cached_property
    def graph(self) -> IncludeGraph:
        taken = snapshot.take(self._batches.scan, self._batches.paths)
        return snapshot.graph_of([(taken, list(taken.headers))])

    @cached_property
    def changed_files(self) -> set[str]:
        """The target's files that take other branches than under the base, or lack an include."""
        before, now = self._base.facts.graph, self.graph
        known = set(before.files)
        return {
            path
            for path in self._run.target.files.keys() & now.files
            if path not in known
            or now.skipped.get(path) != before.skipped.get(path)
            or any(line.resolved is None for line in now.includes.get(path, ()))
        }

    def readers_of(self, paths: Collection[str]) -> list[str]:
        """The headers that are among these files, or include one."""
        return [h for h in self.headers if not self.graph.closure(h).isdisjoint(paths)]

    def compile(
        self,
        together: Collection[str],
        alone: Iterable[str] = (),
        extract: frozenset[Extract] = frozenset(),
        *,
        may_spare: bool = False,
    ) -> tuple[Facts, Together]:
        """The facts of the headers that were compiled alone, and what is known of the others.

        With `may_spare`, the many includers of a broken file are not each compiled alone.
        """
        suspects = {*alone, *filter(self._spoils_parse, together)}
        passed, failed = self._parse([header for header in together if header not in suspects])
        spared: dict[str, str] = {}
        if may_spare and failed and self._batches.seconds_alone(failed) > _MOST_SECONDS_ALONE:
            spared = self._spared(failed, extract)
        facts = self._record({*suspects, *failed} - spared.keys(), extract)
        return facts, Together(self.graph, sorted(passed), spared)

    def _parse(self, headers: Sequence[str]) -> tuple[list[str], Suspects]:
        """The headers that pass in a large parse, and the others."""
        passed: list[str] = []
        failed: Suspects = {}
        for _ in range(_ROUNDS):
            plan = self._batches.plan(headers)
            probes = [Probe(source=self._batches.source(batch), unabridged=True) for batch in plan]
            outcomes = self._run.engine.compile(self._setup, probes) if probes else []
            headers = []
            for batch, outcome in zip(plan, outcomes, strict=True):
                if outcome.compiles:
                    passed += batch
                    continue
                blamed = self._blamed(batch, outcome) or dict.fromkeys(batch, ())
                _log.debug("a parse of %d fails, with %d suspects", len(batch), len(blamed))
                failed |= blamed
                headers += (header for header in batch if header not in blamed)
        return passed, failed | dict.fromkeys(headers, ())

    def _spoils_parse(self, header: str) -> bool:
        """Whether the header is bound to fail, or to be read again by another and fail then."""
        twice = self._base.facts.twice.get(header)
        return self._batches.is_stopped(header) or (twice is not None and not twice.compiles)

    def _blamed(self, batch: Iterable[str], outcome: Outcome) -> Suspects:
        paths = blamed_files(outcome)
        read = {h: tuple(path for path in paths if self._batches.reads(h, path)) for h in batch}
        # A parse that lacks a file has not shown all of its errors.
        return {h: () if outcome.missing else files for h, files in read.items() if files}

    def _spared(self, suspects: Suspects, extract: frozenset[Extract]) -> dict[str, str]:
        """The suspects that could only repeat known errors, each with a file that has one.

        A file's errors are known once its smallest and its largest includer both show one alone.
        The largest would pass if the file only lacked what its includers give it. An entry point
        is never spared.
        """
        readers: defaultdict[str, list[str]] = defaultdict(list)
        for header in self._batches.in_order(suspects):
            for path in suspects[header]:
                readers[path].append(header)
        surface, samples = self._run.context.surface, {}
        for path, headers in readers.items():
            # A fault counts only if it breaks a public header.
            public = list(filter(surface.is_public, headers)) or headers
            samples[path] = {headers[0], public[0], public[-1]}
        tried = set().union(*samples.values())
        outcomes = self._record(tried, extract, from_scratch=True).outcomes
        known = {
            path
            for path, headers in samples.items()
            if all(path in map(site, outcomes[header].errors) for header in headers)
        }
        _log.debug("%d of %d files fail in each includer that was tried", len(known), len(readers))
        kept = tried.union(surface.entry_points)
        return {
            header: paths[0]
            for header, paths in suspects.items()
            if paths and known.issuperset(paths) and header not in kept
        }

    def _record(
        self, headers: Iterable[str], extract: frozenset[Extract], *, from_scratch: bool = False
    ) -> Facts:
        engine, bound = self._run.engine, sdk_bound(self._run.context, self._setup)
        return engine.record(
            self._setup, sorted(headers), extract, bound, from_scratch=from_scratch
        )
