"""Chooses the further modes of a run, and compiles the headers in each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from headerlint.catalog.configs import load_configs
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.modes.context import ModeContext, Promise
from headerlint.checks.modes.large_parses import LargeParses
from headerlint.checks.registry import needed_extracts
from headerlint.context.auto import signs_of
from headerlint.context.choices import user_configs
from headerlint.context.coverage import Passes, coverage_of, passes_in
from headerlint.context.run import Run
from headerlint.cxx.audience import Audience
from headerlint.cxx.directives import refuses_cxx
from headerlint.errors import SettingsError
from headerlint.model.facts import Extract, Span
from headerlint.model.globs import matches
from headerlint.model.report import Coverage, Status
from headerlint.model.setup import (
    Language,
    Setup,
    is_older,
    macro_name,
    macros_of,
    newest_standard,
    standard_title,
)

_SYMBOLS = frozenset({Extract.SYMBOLS})


def mode_contexts(run: Run, configs: Sequence[ConfigContext]) -> list[ModeContext]:
    """The modes that each config's headers promise, and then the configs that `auto` infers."""
    modes = []
    for base in configs:
        if base.facts.setup.language is None:
            modes += [_as_c(base), _as_cxx(base)]
        if std := _older_standard(run, base.facts.setup):
            modes.append(_under_standard(base, std))
    return [*modes, *_inferred(configs[0])]


def check_language(run: Run) -> None:
    """Refuses a config for C if it would compile no header as C."""
    for setup in (setup for setup in run.setups if setup.language is Language.C):
        if all(run.context.audiences.of(header) is Audience.CXX for header in run.headers):
            raise SettingsError(
                f"{setup.c_std} is a standard of C, and every selected header is for C++ alone.",
                "Name a standard of C++, such as c++17.",
            )


def coverage(run: Run, modes: Sequence[ModeContext]) -> Coverage:
    """How much of the headers' text the configs and their modes have compiled."""
    signs = signs_of(run.context, load_configs(user_configs(run.settings)), run.setups[0])
    setups = (*run.setups, *run.inferred_setups)
    # The config of an architecture bears its name, and adds nothing to a run on that one.
    tried = {part for setup in setups for part in (*setup.parts, setup.triple.partition("-")[0])}
    untried = {name: each for name, each in signs.items() if name not in tried}
    passes = [passes_in(facts) for facts in (*run.facts.values(), *(m.facts for m in modes))]
    passes += (Passes(mode.together.graph, mode.together.passed) for mode in modes)
    return coverage_of(passes, run.context.names, untried)


def _clean(base: ConfigContext, language: Language) -> list[str]:
    outcomes = base.facts.outcomes
    return [h for h in base.scope.headers(Status.CLEAN) if outcomes[h].language is language]


def _as_c(base: ConfigContext) -> ModeContext:
    """Each is compiled alone, since C needs includes that C++ does not, and is quick to parse."""
    audiences = base.run.context.audiences
    headers = list(filter(audiences.is_for_c, _clean(base, Language.CXX)))
    setup = replace(base.facts.setup, language=Language.C)
    return ModeContext(base, Promise.C, "C", base.run.engine.record(setup, headers))


def _as_cxx(base: ConfigContext) -> ModeContext:
    """Shows why a C++ library's header compiles only as C, if nothing says that it is meant to."""
    library = base.run.context
    headers = [
        header
        for header in _clean(base, Language.C)
        if not matches(header, library.profile.c_headers)
        if library.audiences.of(header) is Audience.UNSAID and library.audiences.is_mostly_cxx
        if not any(refuses_cxx(base.names.text(p)) for p in base.facts.graph.closure(header))
    ]
    setup = replace(base.facts.setup, language=Language.CXX)
    return ModeContext(base, Promise.CXX, "C++", base.run.engine.record(setup, headers))


def _older_standard(run: Run, setup: Setup) -> str | None:
    """The oldest standard that the package files allow, unless the user has named a standard."""
    configs = load_configs(user_configs(run.settings))
    is_named = run.settings.std or any(configs[p].std for p in setup.parts if p in configs)
    if is_named or run.has_users_flags:
        return None
    oldest = setup.std
    for entrance in run.target.entrances:
        if entrance.std and is_older(entrance.std, oldest):
            oldest = entrance.std
    std = newest_standard([oldest, run.profile.std, *(each.std for each in run.target.supplied)])
    return std if std and is_older(std, setup.std) else None


def _under_standard(base: ConfigContext, std: str) -> ModeContext:
    run, setup = base.run, replace(base.facts.setup, std=std, language=Language.CXX)
    parses = LargeParses(base, setup)
    extract = needed_extracts(run) & _SYMBOLS
    # An alias that differs changes the symbols of all that use it.
    relinked = [
        header
        for header in (parses.readers_of(parses.changed_files) if extract else ())
        if header in parses.changed_files or _has_symbols(base, header)
    ]
    facts, together = parses.compile(parses.headers, relinked, extract)
    mode = ModeContext(base, Promise.STANDARD, standard_title(std), facts, together)
    if extract:
        mode.linked.append((setup, facts.outcomes))
        # Where one way to use the package has macros that break it, another may still not link.
        broken = [header for header, each in facts.outcomes.items() if each.compiles is False]
        if broken and (plain := _with_common_macros(run, setup)) != setup:
            mode.linked.append((plain, run.engine.record(plain, broken, extract).outcomes))
    return mode


def _has_symbols(base: ConfigContext, header: str) -> bool:
    symbols = base.facts.outcomes[header].symbols
    return bool(symbols and (symbols.declarations or symbols.needs))


def _with_common_macros(run: Run, setup: Setup) -> Setup:
    """The setup without the macros that only some of the package's modules and targets define."""
    each = [set(map(macro_name, entrance.defines)) for entrance in run.target.entrances]
    some = set.union(*each) - set.intersection(*each) - set(map(macro_name, run.settings.defines))
    kept = (word for word in setup.arguments if some.isdisjoint(macros_of([word])))
    return replace(setup, arguments=tuple(kept))


def _inferred(base: ConfigContext) -> Iterator[ModeContext]:
    """Compiles under each config of `auto` what it reads differently from the first config."""
    run = base.run
    unseen = dict(base.facts.graph.skipped)
    for setup in run.inferred_setups:
        parses = LargeParses(base, setup)
        fresh = _first_readers(base, parses, unseen)
        own = [
            header
            for header in base.scope.headers(Status.BACKEND)
            for backend in run.context.marks(header)
            if backend.name in setup.backends - base.facts.setup.backends
        ]
        is_dialect = setup.triple == base.facts.setup.triple and not any(
            word.startswith("-m") for word in {*setup.arguments} - {*base.facts.setup.arguments}
        )
        headers = parses.headers if is_dialect else parses.readers_of(parses.changed_files)
        facts, together = parses.compile(headers, [*fresh, *own], may_spare=not run.settings.exact)
        for path in parses.graph.files:
            skipped = parses.graph.skipped.get(path, frozenset())
            unseen[path] = unseen.get(path, skipped) & skipped
        yield ModeContext(base, Promise.BRANCH, setup.name, facts, together)


def _first_readers(
    base: ConfigContext, parses: LargeParses, unseen: Mapping[str, frozenset[Span]]
) -> Iterator[str]:
    """Yields a header for each file in which this config is the first to take some branch."""
    graph, known = parses.graph, set(base.facts.graph.files)
    for path in sorted(parses.changed_files):
        is_new = path not in known and path not in unseen
        if is_new or unseen.get(path, frozenset()) - graph.skipped.get(path, frozenset()):
            if path in graph.closures:
                yield path
            else:
                readers = [header for header in parses.headers if graph.reaches(header, path)]
                yield min(readers, key=lambda header: graph.closures[header].bits.bit_count())
