"""Compiles clean headers in another mode: many in one parse, and only the suspects alone.

A mode looks for faults of dialect, which another header in the same file cannot hide. It could hide
a forgotten include, so the caller names the headers that have code which no compile has seen yet.
"""

import logging
import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property

from headerlint.checks.compile.batches import Batches
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.sifting import site
from headerlint.checks.compile.verdicts import sdk_bound
from headerlint.engine.cache import snapshot
from headerlint.model.facts import Extract, Facts, IncludeGraph, Outcome, Probe
from headerlint.model.report import Status
from headerlint.model.setup import Language, Setup

_log = logging.getLogger(__name__)
_ROUNDS = 3
"""A compiler stops after so many errors, so what is left of a failed parse is tried again."""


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
    ) -> tuple[Facts, list[str]]:
        """The facts of the headers that were compiled alone, and the other headers, which pass."""
        suspects, passed = {*alone, *filter(self._spoils_parse, together)}, []
        todo = [header for header in together if header not in suspects]
        for _ in range(_ROUNDS):
            plan = self._batches.plan(todo)
            probes = [Probe(source=self._batches.source(batch)) for batch in plan]
            outcomes = self._run.engine.compile(self._setup, probes) if probes else []
            todo = []
            for batch, outcome in zip(plan, outcomes, strict=True):
                if outcome.compiles:
                    passed += batch
                    continue
                blamed = self._blamed(batch, outcome) or batch
                _log.debug("a parse of %d fails, with %d suspects", len(batch), len(blamed))
                suspects.update(blamed)
                todo += (header for header in batch if header not in suspects)
        bound = sdk_bound(self._run.context, self._setup)
        facts = self._run.engine.record(self._setup, sorted({*suspects, *todo}), extract, bound)
        return facts, sorted(passed)

    def _spoils_parse(self, header: str) -> bool:
        """Whether the header is bound to fail, or to be read again by another and fail then."""
        twice = self._base.facts.twice.get(header)
        return self._batches.is_stopped(header) or (twice is not None and not twice.compiles)

    def _blamed(self, batch: Iterable[str], outcome: Outcome) -> list[str]:
        paths = {*map(site, outcome.errors), *(line.path for line in outcome.missing)}
        return [h for h in batch if any(self._batches.reads(h, path) for path in paths)]
