"""The engine's interface, which records facts about one target, under any number of configs."""

import gc
import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache, partial
from typing import Self, TypeVar

from headerlint.cxx.audience import Audience, Audiences
from headerlint.cxx.name_index import NameIndex
from headerlint.engine.cache import snapshot
from headerlint.engine.cache.results import Results
from headerlint.engine.cache.snapshot import Part
from headerlint.engine.cache.store import Cache
from headerlint.engine.cache.versions import digest, product_version, setup_digest
from headerlint.engine.options import EngineOptions, Quick
from headerlint.engine.plan.costs import Prices
from headerlint.engine.run.canary import check_toolchain, may_be_toolchains_fault
from headerlint.engine.run.jobs import Layer
from headerlint.engine.run.live_layers import NoLiveLayersError
from headerlint.engine.run.probes import compile_probes, start_early
from headerlint.engine.run.queue import OnProgress
from headerlint.engine.run.workers import Workers
from headerlint.engine.scan.builtins import Builtins
from headerlint.engine.scan.languages import better_as_c, may_be_c
from headerlint.engine.scan.scan import Scan, ask_builtins
from headerlint.engine.scan.sources import Lexed, Sources, content_digest, linked, read_source
from headerlint.engine.strategy import Strategy, Work
from headerlint.frontend.protocol import Unit
from headerlint.model.facts import Extract, Facts, Include, Outcome, Preprocessed, Probe
from headerlint.model.globs import matches
from headerlint.model.report import Progress, silent
from headerlint.model.setup import Language, Setup
from headerlint.model.target import Target

_log = logging.getLogger(__name__)
T = TypeVar("T")
SdkBound = Callable[[str, Sequence[Include]], bool]

# The scanner's sets are as wide as the tree is large, so a huge tree is taken a part at a time.
_MOST_HEADERS_AT_ONCE = 12_000
_FEWEST_WORTH_COLLECTING = 50


@dataclass
class _Recorded:
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    twice: dict[str, Outcome] = field(default_factory=dict)
    parts: list[Part] = field(default_factory=list)
    left_out: frozenset[str] = frozenset()
    """The known failures of a quick run, once it has taken a shortcut."""


class Engine:
    def __init__(
        self,
        target: Target,
        options: EngineOptions,
        progress: Progress = silent,
        prices: Prices | None = None,
    ) -> None:
        self._target = target
        self._options = options
        self._progress = progress
        self._cache = Cache(options.cache_dir, options.cache_limit_mb, enabled=options.use_cache)
        if options.use_cache and not self._cache.enabled:
            _log.warning("going on without a cache: there is no home folder, so set --cache-dir")
        self._workers = Workers(options)
        self._strategy = Strategy(options, self._workers, prices)
        self._digest_of = cache(lambda path: content_digest(read_source(path)))
        self._builtins: Callable[[Setup, Language], Builtins] = cache(
            lambda setup, language: ask_builtins(self._workers, setup, language)
        )
        self._lexed: Lexed = {}
        # Finding all that a probe may read can outlast the probe, so the last config's is kept.
        self._probed = lru_cache(len(Language))(partial(Sources, lexed=self._lexed))
        self._sound: set[Setup] = set()
        self._tree_digest: str | None = None
        self._looked_outside = False
        self.timings: dict[str, float] = {}
        """Seconds by phase."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._workers.close()
        finally:
            self._cache.close()

    @property
    def layers(self) -> str:
        """A sentence on the kind of layers that the compiles so far have used, and why."""
        return self._strategy.layers

    def try_live_layers(self, setup: Setup) -> str | None:
        """Starts a live layer. Returns why a run would use saved ones instead, or None."""
        if obstacle := self._strategy.obstacle(setup):
            return obstacle
        job = self._workers.job(Sources(setup, Language.CXX), (), (Layer("trial", Unit("")),))
        try:
            self._workers.run(replace(job, live=True))
        except NoLiveLayersError as error:
            return str(error)
        return None

    def record(
        self,
        setup: Setup,
        headers: Sequence[str],
        extract: frozenset[Extract] = frozenset(),
        sdk_bound: SdkBound | None = None,
        quick: Quick | None = None,
        *,
        from_scratch: bool = False,
    ) -> Facts:
        """Compiles each header alone; with `quick`, each that one pass over them all suspects.

        `sdk_bound` tells from a header's missing includes that it belongs to an absent backend.
        Such a header fails whatever else it holds, so only `--exact` compiles it.
        `from_scratch` is for headers that are expected to fail, on which layers would be wasted.
        """
        in_c = {header: None for header in headers if self._is_for_c(header, setup)}
        in_cxx = [header for header in headers if header not in in_c]
        as_cxx = self._record(setup, Language.CXX, in_cxx, extract, sdk_bound, quick, from_scratch)
        outcomes = {h: each for h, each in as_cxx.outcomes.items() if h not in as_cxx.left_out}
        parts: list[Part] = [
            (each, [h for h in held if h not in as_cxx.left_out]) for each, held in as_cxx.parts
        ]
        in_c = {header: None for header in in_c if header not in as_cxx.left_out}
        if setup not in self._sound and may_be_toolchains_fault(outcomes.values()):
            with self._timed("canary"):
                check_toolchain(setup, self._workers, self._cache, self._lexed)
            self._sound.add(setup)
        graph = cache(partial(snapshot.graph_of, parts))
        tried = [] if setup.language else may_be_c(outcomes, self._target.files, graph)
        as_c = self._record(setup, Language.C, [*in_c, *tried], extract, sdk_bound)
        chosen = {
            h: o for h, o in as_c.outcomes.items() if h in in_c or better_as_c(o, outcomes[h])
        }
        outcomes |= chosen
        twice = {h: each for h, each in as_cxx.twice.items() if h not in chosen}
        twice |= {h: each for h, each in as_c.twice.items() if h in chosen}
        parts = [(each, [h for h in held if h not in chosen]) for each, held in parts]
        parts += [(each, [h for h in held if h in chosen]) for each, held in as_c.parts]
        preprocessed = {h: each.headers[h].preprocessed for each, held in parts for h in held}
        headers = [header for header in headers if header in outcomes]
        return Facts(
            setup=setup,
            outcomes={header: outcomes[header] for header in headers},
            preprocessed={h: preprocessed.get(h) or Preprocessed() for h in headers},
            graph=snapshot.graph_of(parts) if chosen else graph(),
            twice=twice,
        )

    def compile(self, setup: Setup, probes: Sequence[Probe]) -> list[Outcome]:
        """Compiles each probe, from scratch unless several have one `base`."""
        with self._timed("probes"):
            report = self._reporter(f"{setup.name}: further compiles")
            sources = {language: self._probed(setup, language) for language in Language}
            return compile_probes(sources, probes, self._target, self._workers, self._cache, report)

    def scan(
        self,
        setup: Setup,
        language: Language,
        paths: Sequence[str],
        builtins: Builtins | None = None,
    ) -> Scan:
        """Preprocesses each file alone, as libclang would or the compiler that has `builtins`."""
        with self._timed("scan"), _no_collection():
            builtins = builtins or self._builtins(setup, language)
            return Scan(setup, language, builtins, paths, self._lexed)

    def includes_of(self, setup: Setup, paths: Sequence[str]) -> dict[str, list[Include]]:
        """For each source file, the include lines that it reaches, in the order met.

        Those in the target's files and in system files are left out.
        """
        with self._timed("scan"), _no_collection():
            scan = Scan(setup, Language.CXX, self._builtins(setup, Language.CXX), paths)
            return {path: scan.foreign_includes(path) for path in paths}

    def remember(
        self,
        kind: str,
        key: str,
        type_: type[T],
        compute: Callable[[], T],
        keep: Callable[[T], bool] = lambda _: True,
    ) -> T:
        """Caches the result of `compute`, anything that msgspec encodes, if `keep` accepts it.

        Nothing is kept once a header has asked for a file that no key could know of.
        """
        if not self._cache.enabled:
            return compute()
        entry = f"{kind}:{digest(product_version(), key)}"
        if (value := self._cache.get(entry, type_)) is None:
            value = compute()
            if not self._looked_outside and keep(value):
                self._cache.put(entry, value)
        return value

    def tree_digest(self) -> str:
        """A digest of the name and content of each of the target's files, and of their links."""
        if self._tree_digest is None:
            files = sorted(self._target.files.items())
            contents = [(name, self._digest_of(str(path))) for name, path in files]
            self._tree_digest = digest(contents, linked(str(path) for _, path in files))
        return self._tree_digest

    def _is_for_c(self, header: str, setup: Setup) -> bool:
        if matches(header, self._options.c_headers):
            return True
        return setup.language is Language.C and self._audiences.of(header) is not Audience.CXX

    @cached_property
    def _audiences(self) -> Audiences:
        return Audiences(self._target, NameIndex(self._target))

    def _record(
        self,
        setup: Setup,
        language: Language,
        headers: Sequence[str],
        extract: frozenset[Extract],
        sdk_bound: SdkBound | None,
        quick: Quick | None = None,
        from_scratch: bool = False,
    ) -> _Recorded:
        recorded = _Recorded()
        outcomes, parts = recorded.outcomes, recorded.parts
        if not headers:
            return recorded
        results = Results(
            self._cache, setup, language, exact=self._options.exact, quick=bool(quick)
        )
        tops = sorted({name.partition("/")[0] for name in self._target.headers if "/" in name})
        family = digest(setup_digest(setup, language), tops)
        skips = None if self._options.exact else sdk_bound

        def settle(part: Part) -> list[str]:
            """Records the outcomes that need no compile, and returns their headers."""
            scanned = {header: part[0].headers[header] for header in part[1]}
            stored = results.recall((each.digest for each in scanned.values()), extract)
            twice = results.recall((s.twice for s in scanned.values() if s.twice), frozenset())
            for header, each in scanned.items():
                if (result := twice.get(each.twice)) and not result.unless:
                    recorded.twice[header] = result.outcome
                if skips and each.missing and skips(header, each.missing):
                    bound = Outcome(compiles=False, language=language, missing=each.missing)
                    outcomes[header] = bound
                elif (result := stored.get(each.digest)) and not result.unless:
                    outcomes[header] = result.outcome
            return [header for header in scanned if header in outcomes]

        with self._timed("cache"), _no_collection():
            sources = Sources(setup, language)
            recalled = snapshot.recall(self._cache, family, sources, headers, self._digest_of)
            parts += [(part[0], settle(part)) for part in recalled]
        rest = [header for header in headers if header not in outcomes]
        count = -(-len(rest) // _MOST_HEADERS_AT_ONCE)
        for index in range(count):
            some = rest[index * len(rest) // count : (index + 1) * len(rest) // count]
            paths = {header: os.path.abspath(self._target.files[header]) for header in some}
            phase = setup.name + (f" ({index + 1} of {count})" if count > 1 else "")
            self._progress(phase, 0, 1)
            started = start_early(sources, paths.values(), extract, self._workers)
            with _no_collection():
                with self._timed("scan"):
                    builtins = self._builtins(setup, language)
                    scan = Scan(setup, language, builtins, paths.values(), self._lexed)
                    taken = snapshot.take(scan, paths)
                    snapshot.store(self._cache, family, taken)
                    parts.append((taken, list(taken.headers)))
                    settle(parts[-1])
                with self._timed("compile"):
                    report = self._reporter(phase)
                    roots = {name: scan.roots[path] for name, path in paths.items()}
                    left = {name: root for name, root in roots.items() if name not in outcomes}
                    edited = snapshot.edited(self._cache, family, roots)
                    shares = not (self._options.exact or from_scratch)
                    work = Work(scan, results.surest, extract, report, started, edited, shares)
                    if quick and not started and self._strategy.is_slow(scan, left.values()):
                        recorded.left_out = quick.known_failures
                        left = {h: s for h, s in left.items() if h not in quick.known_failures}
                        work = replace(work, results=results, quick=quick)
                    outcomes |= self._strategy.compile(work, left)
                    recorded.twice |= {h: work.twice[s] for h, s in left.items() if s in work.twice}
                del scan, work
            if len(some) > _FEWEST_WORTH_COLLECTING:
                gc.collect()
        self._looked_outside |= any(each.looked_outside for each, _ in parts)
        return recorded

    def _reporter(self, phase: str) -> OnProgress:
        return lambda done, left: self._progress(phase, done, done + left)

    @contextmanager
    def _timed(self, phase: str) -> Iterator[None]:
        start = time.perf_counter()
        try:
            yield
        finally:
            self.timings[phase] = self.timings.get(phase, 0) + time.perf_counter() - start


@contextmanager
def _no_collection() -> Iterator[None]:
    """A scan makes millions of objects and keeps them all, so collecting only costs time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
