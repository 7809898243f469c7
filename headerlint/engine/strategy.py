"""Chooses how the headers of a scan are compiled: from scratch, on layers, or after one pass."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from operator import or_

from headerlint.engine.cache.results import Result, Results
from headerlint.engine.options import EngineOptions, Quick
from headerlint.engine.plan.costs import LIVE_PRICES, CostModel, Prices
from headerlint.engine.quick.one_pass import one_pass
from headerlint.engine.quick.suspects import confirmed
from headerlint.engine.run.live_layers import NoLiveLayersError, obstacle_to_live_layers
from headerlint.engine.run.probes import EarlyCompiles, compile_units
from headerlint.engine.run.queue import OnProgress
from headerlint.engine.run.rounds import Rounds
from headerlint.engine.run.workers import Workers
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.engine.scan.sources import Source
from headerlint.model.facts import Extract, Outcome
from headerlint.model.setup import Setup

_log = logging.getLogger(__name__)
# No one tree of layers suits all headers, so a default run parses a file about this often.
_PARSES_OF_A_FILE = 4


@dataclass(frozen=True)
class Work:
    """What all the compiles of one scan have in common."""

    scan: Scan
    results: Results
    extract: frozenset[Extract]
    report: OnProgress
    started: EarlyCompiles
    edited: list[Source]
    may_share: bool
    quick: Quick | None = None
    twice: dict[Source, Outcome] = field(default_factory=dict)
    """Is filled with the outcomes of including unguarded headers twice."""


class Strategy:
    def __init__(self, options: EngineOptions, workers: Workers, prices: Prices | None) -> None:
        self._options = options
        self._workers = workers
        self._prices = prices
        self._live_failure: str | None = None
        self._layers_used: str | None = None
        self._rounds: Rounds | None = None
        """Those of the present scan. A quick run asks them several times, on the same layers."""

    @property
    def layers(self) -> str:
        cause = "--exact is set" if self._options.exact else "there was too little to compile"
        return f"The run used {self._layers_used or f'no layers, because {cause}'}."

    def compile(self, work: Work, sources: dict[str, Source]) -> dict[str, Outcome]:
        scan, extract, report = work.scan, work.extract, work.report
        writable = {s: None for s in sources.values() if scan.sources.main_file([s])}
        scanned = [visit for source in writable if (visit := scan.alone(source))]
        headers = [visit.source for visit in scanned]
        self._rounds = None
        if work.quick:
            found = self._quickly(work, scanned, work.quick)
        elif not work.may_share or work.started or self._is_small(scan, scanned):
            found = self._in_rounds(work, headers, {})
        else:
            found = self._with_second_includes(work, headers, {})
        self._close_rounds()
        if unscanned := [source for source in writable if not scan.alone(source)]:
            _log.debug("not scanned, so compiled from scratch: %r", [s.name for s in unscanned])
        units = [(scan.unit_for(source, extract), scan.sources, ()) for source in unscanned]
        answers = compile_units(units, self._workers, report)
        found |= {source: each.outcome for source, each in zip(unscanned, answers, strict=True)}
        unwritable = Outcome(compiles=None, lost="its path cannot be written in an #include line")
        found |= {source: unwritable for source in sources.values() if source not in writable}
        return {name: found[source] for name, source in sources.items() if source in found}

    def is_slow(self, scan: Scan, headers: Iterable[Source]) -> bool:
        """Whether a default run over the headers would take long enough to call for shortcuts."""
        prices = self._prices or Prices()
        seconds = CostModel(scan.scanner.readings, prices).seconds
        readings = [visit.readings for visit in map(scan.alone, headers) if visit]
        shared = _PARSES_OF_A_FILE * seconds(reduce(or_, readings, 0))
        estimate = min(sum(map(seconds, readings)), shared) + prices.header * len(readings)
        _log.debug("a default run would take about %.0f CPU seconds", estimate)
        return estimate / self._workers.count >= prices.quick_from

    def _is_small(self, scan: Scan, headers: Sequence[Visit]) -> bool:
        prices = self._prices or Prices()
        seconds = CostModel(scan.scanner.readings, prices).seconds
        return sum(seconds(header.readings) for header in headers) <= prices.from_scratch

    def _quickly(self, work: Work, headers: Sequence[Visit], quick: Quick) -> dict[Source, Outcome]:
        scan = work.scan
        result = one_pass(scan, self._workers, headers, quick, work.extract, work.report)
        confirm = partial(self._with_second_includes, work)
        found = confirmed(scan, headers, result, quick, confirm)
        trusted = {s: each for s, each in result.cleared.items() if found.get(s) is each}
        rounds = self._rounds = self._rounds or self._new_rounds(work, live=False)
        rounds.trust(trusted)
        # The pass hides two files from each other even where a header includes both.
        found |= rounds.cross_check(trusted)
        cleared = [source for source, each in trusted.items() if found[source] is each]
        work.results.store({scan.digest(s): Result(found[s]) for s in cleared}, work.extract)
        passed = Outcome(compiles=True, language=scan.sources.language)
        mains = {s: main for s, main in scan.twice_of(cleared).items() if s in result.repeatable}
        work.twice.update(dict.fromkeys(mains, passed))
        work.results.store({scan.digest(m): Result(passed) for m in mains.values()}, frozenset())
        return found

    def _with_second_includes(
        self, work: Work, headers: Sequence[Source], trusted: Mapping[Source, Outcome]
    ) -> dict[Source, Outcome]:
        """Also includes each unguarded header twice, which is cheap while its layer is there."""
        # A baseline may know the fault, and then nobody asks.
        known = work.quick.known_clean if work.quick else ()
        mains = work.scan.twice_of(source for source in headers if source.name not in known)
        found = self._in_rounds(work, [*headers, *mains.values()], trusted)
        work.twice.update({s: found[main] for s, main in mains.items() if not found[main].lost})
        return {source: found[source] for source in headers}

    def _in_rounds(
        self, work: Work, headers: Sequence[Source], trusted: Mapping[Source, Outcome]
    ) -> dict[Source, Outcome]:
        asked = set(headers)
        edited = [source for source in work.edited if source in asked]
        while True:
            obstacle = self.obstacle(work.scan.setup)
            rounds = self._rounds = self._rounds or self._new_rounds(work, live=not obstacle)
            rounds.trust(trusted)
            try:
                found = rounds.outcomes(headers, work.started, edited)
                break
            except NoLiveLayersError as error:
                _log.debug("starting again on saved layers: %r", str(error))
                self._live_failure, self._rounds = str(error), None
        if rounds.has_layers:
            live = "live layers, because this build of libclang and this machine allow them"
            self._layers_used = f"saved layers, because {obstacle}" if obstacle else live
        return found

    def _close_rounds(self) -> None:
        rounds, self._rounds = self._rounds, None
        if rounds:
            rounds.close()

    def _new_rounds(self, work: Work, *, live: bool) -> Rounds:
        prices = replace(self._prices or (LIVE_PRICES if live else Prices()), live=live)
        return Rounds(
            work.scan,
            self._workers,
            work.results,
            work.extract,
            prices if work.may_share else None,
            work.report,
            quick=bool(work.quick),
        )

    def obstacle(self, setup: Setup) -> str | None:
        """Why live layers cannot be used, as far as is known."""
        jobs = self._workers.count
        return self._live_failure or obstacle_to_live_layers(self._options, setup.libclang, jobs)
