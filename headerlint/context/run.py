"""One target, opened with its settings: what every job starts from."""

import gc
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from headerlint.catalog.backends import Backend
from headerlint.catalog.configs import load_configs
from headerlint.catalog.profiles import Profile, get_profile
from headerlint.context import choices
from headerlint.context.auto import configs_shown
from headerlint.context.target_context import TargetContext
from headerlint.cxx.file_queries import Exchange, Memo
from headerlint.cxx.name_index import NameIndex
from headerlint.engine import Engine, EngineOptions, Quick
from headerlint.engine.cache.store import Cache
from headerlint.engine.cache.versions import digest, product_version
from headerlint.inputs import open_target
from headerlint.inputs.projects import Revision
from headerlint.model.facts import Extract, Facts, Include
from headerlint.model.report import ConfigRow, Progress, SourceMap, silent
from headerlint.model.setup import Language, Setup
from headerlint.model.target import Target
from headerlint.settings import Settings

if TYPE_CHECKING:
    from headerlint.frontend.compilers.compiler import Compiler

Source = str | os.PathLike[str] | Target | None
"""A path, an open target, or None for the settings' own `target` or `package`."""


@dataclass(kw_only=True)
class Run:
    target: Target
    settings: Settings
    profile: Profile
    """The library's, with what the settings add to it."""
    backends: Mapping[str, Backend]
    engine: Engine
    setups: tuple[Setup, ...]
    headers: tuple[str, ...]
    """The selected headers, sorted."""
    excluded: tuple[str, ...] = ()
    """Those that `only` selects and `exclude` takes away."""
    rules: frozenset[str]
    """The enabled rules."""
    quick: Mapping[str, Quick] = field(default_factory=dict)
    """By config; empty unless the run is a quick check."""
    known_faults: frozenset[tuple[str, str]] = frozenset()
    """The rule and the header of each finding that a quick check need not confirm again."""
    progress: Progress = silent
    has_users_flags: bool = False
    """The flags are a real user's, so no older standard that the package allows is tried."""
    memos: Exchange | None = None
    facts: Mapping[str, Facts] = field(default_factory=dict)
    """By config, in the order of `setups`; filled by `record`."""

    @property
    def partial(self) -> bool:
        return len(self.headers) < len(self.target.headers)

    @property
    def selected(self) -> frozenset[str]:
        """The rules that the user asked for. Some do only their cheap part unless asked."""
        named = self.settings.select
        return self.rules if choices.ALL_RULES in named else self.rules.intersection(named)

    @property
    def has_libraries(self) -> bool:
        """Whether the link rules have anything to read."""
        return self.settings.link and bool(self.target.libraries or self.settings.libs)

    @property
    def config_rows(self) -> tuple[ConfigRow, ...]:
        return tuple(
            ConfigRow(
                name=setup.name,
                target=setup.triple,
                arguments=(
                    f"-std={setup.c_std if setup.language is Language.C else setup.std}",
                    *setup.arguments,
                ),
                stdlib=setup.stdlib,
                releases=setup.releases,
                inferred=setup not in self.setups,
            )
            for setup in (*self.setups, *self.inferred_setups)
        )

    @cached_property
    def inferred_setups(self) -> tuple[Setup, ...]:
        """The further configs that `--config auto` takes, which differ from those named."""
        if choices.AUTO not in choices.config_names(self.settings):
            return ()
        configs = load_configs(choices.user_configs(self.settings))
        names = tuple(configs_shown(self.context, configs, self.setups[0]))
        known = {setup.flags() for setup in self.setups}
        further = replace(self.settings, configs=names)
        setups = choices.choose_setups(self.target, self.profile, further) if names else ()
        return tuple(setup for setup in setups if setup.flags() not in known)

    @cached_property
    def context(self) -> TargetContext:
        return TargetContext(
            target=self.target,
            profile=self.profile,
            backends=self.backends,
            names=NameIndex(self.target, self.memos),
            is_config_named=bool(self.settings.configs),
        )

    @cached_property
    def compilers(self) -> list["Compiler"]:
        """Those of `--compiler`."""
        if not self.settings.compilers:
            return []
        from headerlint.frontend.compilers.compiler import find_compilers

        return find_compilers(self.settings.compilers, self.settings.timeout)

    @property
    def source_map(self) -> SourceMap:
        offset = self.settings.source_line_offset
        if self.target.build:
            return SourceMap()  # The install rules say where each file comes from.
        return SourceMap(
            self.profile.source_map, self.target.line_offset if offset is None else offset
        )

    def record(
        self,
        extract: frozenset[Extract],
        sdk_bound: Callable[[Setup], Callable[[str, Sequence[Include]], bool]],
    ) -> Mapping[str, Facts]:
        """Compiles the selected headers under each config.

        `sdk_bound` tells the engine which headers are a backend's from their missing files alone.
        """

        def under(setup: Setup) -> Facts:
            bound, quick = sdk_bound(setup), self.quick.get(setup.name)
            return self.engine.record(setup, self.headers, extract, bound, quick)

        self.facts = {setup.name: under(setup) for setup in self.setups}
        return self.facts


@contextmanager
def open_source(
    source: Source, settings: Settings, revision: Revision | None = None
) -> Iterator[Target]:
    """Opens the target alone, for a job that compiles nothing."""
    if isinstance(source, Target):
        yield source
        return
    package = settings.package if source is None else None
    with open_target(
        settings.target if source is None and package is None else source,
        package=package,
        profile=settings.profile,
        roots=settings.roots,
        libraries=settings.link,
        supplied=settings.with_targets,
        configure=settings.configure_args if settings.configure else None,
        revision=revision,
    ) as target:
        yield target


@contextmanager
def open_run(
    source: Source,
    settings: Settings,
    progress: Progress = silent,
    *,
    default_config: str | None = None,
) -> Iterator[Run]:
    """Opens the target and the engine. Bad input is refused here, before any long work."""
    rules = choices.choose_rules(settings)
    backends = choices.choose_backends(settings)
    with _rare_collections(), open_source(source, settings) as target:
        profile = choices.lay_over(get_profile(target.profile), settings)
        headers, excluded = choices.choose_headers(target, settings)
        setups = choices.choose_setups(target, profile, settings, default_config)
        options = replace(engine_options(settings), c_headers=profile.c_headers)
        with (
            Engine(target, options, progress=progress) as engine,
            _open_memos(target, settings) as memos,
        ):
            yield Run(
                target=target,
                settings=settings,
                profile=profile,
                backends=backends,
                engine=engine,
                setups=setups,
                headers=headers,
                excluded=excluded,
                rules=rules,
                progress=progress,
                memos=memos,
            )


@contextmanager
def _rare_collections() -> Iterator[None]:
    """Collects garbage rarely: a run makes millions of objects and keeps most."""
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def engine_options(settings: Settings) -> EngineOptions:
    return EngineOptions(
        jobs=settings.jobs,
        exact=settings.exact,
        cache_dir=settings.cache_dir,
        use_cache=settings.cache,
        cache_limit_mb=settings.cache_limit_mb,
        timeout=settings.timeout,
        memory_limit_mb=settings.memory_limit_mb,
        live_layers=settings.live_layers,
        scheduler=settings.scheduler,
    )


@contextmanager
def _open_memos(target: Target, settings: Settings) -> Iterator[Exchange | None]:
    """Caches the name index's answers, so that the next run parses only the files that changed."""
    if not settings.cache:
        yield None
        return
    filled: dict[str, Memo] = {}
    with closing(Cache(settings.cache_dir, settings.cache_limit_mb)) as cache:

        def exchange(memo: Memo) -> Memo | None:
            # A memo checks its files by digest, so the key need only find a similar tree.
            tops = sorted({path.partition("/")[0] for path in target.headers if "/" in path})
            key = f"names:{digest(product_version(), tops, settings.only, settings.configs)}"
            filled.setdefault(key, memo)
            return cache.get(key, Memo)

        yield exchange
        cache.put_many(filled)
