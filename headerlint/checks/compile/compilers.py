"""Compiles the headers that libclang accepts again in batches, mostly with a real compiler."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from headerlint.checks.compile.batches import Batches
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scanning import has_same_library, own_builtins, own_setup
from headerlint.checks.compile.sifting import Batch, sift
from headerlint.checks.compile.verdicts import judge
from headerlint.checks.context import RuleContext
from headerlint.context.run import Run
from headerlint.engine.cache import snapshot
from headerlint.engine.run.limits import default_jobs, default_memory_limit
from headerlint.errors import SettingsError
from headerlint.frontend.compilers.compiler import Compiler, Invocation, UnfitError, without_werror
from headerlint.frontend.compilers.messages import Reader
from headerlint.frontend.compilers.process import Runner
from headerlint.model.facts import Facts, Outcome, Probe
from headerlint.model.report import CompilerRow, Notice, Status
from headerlint.model.setup import Language, Setup
from headerlint.model.wording import count, listing

CHEAP_SECONDS = 30
"""Headers that libclang would compile alone in this time get no batch, and so no batch's gaps."""


class CompilerContext(RuleContext):
    """What one `--compiler` makes of the headers that libclang accepts under one config."""

    def __init__(self, libclangs: ConfigContext, invocation: Invocation) -> None:
        super().__init__(libclangs.configs)
        self.run = libclangs.run
        name, config = invocation.compiler.name, invocation.setup.name
        facts = _record(libclangs, invocation)
        lost = {h: each.lost for h, each in facts.outcomes.items() if each.compiles is None}
        failed = tuple(sorted(h for h, each in facts.outcomes.items() if each.compiles is False))
        checked = len(facts.outcomes) - len(lost)
        self.row = CompilerRow(name=name, config=config, checked=checked, failed=failed)
        record = partial(_record_further, self.run, invocation)
        self.verdicts = judge(facts, self.run.context, record) if failed else None
        rows = self.verdicts.rows if self.verdicts else ()
        exempt = (row for row in rows if row.status in (Status.BACKEND, Status.FRAGMENT))
        if headers := [row.path for row in exempt if row.compiles is False]:
            why = "which are no faults, as each is a backend's header or a fragment"
            self.notify(f"{name} also rejects {listing(headers)}, {why}.")
        lost |= {row.path: row.reason for row in rows if row.status is Status.UNCHECKED}
        for reason in sorted(set(lost.values()), key=str):
            headers = sorted(header for header, why in lost.items() if why == reason)
            which = f"{count(len(headers), 'header')} under {config} ({listing(headers)})"
            self.notify(f"{name} gave no verdict on {which}: {reason}.", incomplete=True)


def compiler_contexts(
    configs: Sequence[ConfigContext], invocations: Sequence[Invocation]
) -> list[CompilerContext]:
    """Compiles each config's headers with the compilers that stand for it."""
    return [
        CompilerContext(config, invocation)
        for config in configs
        for invocation in invocations
        if invocation.setup.name == config.facts.setup.name
    ]


def fit(compiler: Compiler, setups: Sequence[Setup]) -> tuple[list[Invocation], dict[str, str]]:
    """The compiler under each config that it can stand for, and by config why it cannot."""
    fitting, refusals = [], {}
    for setup in setups:
        try:
            fitting.append(Invocation(compiler, setup))
        except UnfitError as why:
            refusals[setup.name] = f"{compiler.name} cannot stand for {setup.name}: {why}."
    return fitting, refusals


def fit_compilers(run: Run) -> tuple[list[Invocation], list[Notice]]:
    """Pairs each `--compiler` with the configs that it can stand for, and says what is left."""
    fits = [fit(compiler, run.setups) for compiler in run.compilers]
    for invocations, refusals in fits:
        if not invocations:
            raise SettingsError(
                f"--compiler: {refusals[run.setups[0].name]}",
                "Name a compiler for that platform, or with --config a platform for this compiler.",
            )
    fitting = [each for invocations, _ in fits for each in invocations]
    covered = {each.setup.name for each in fitting}
    notices = [
        Notice(message=refusals[setup.name], incomplete=setup.name not in covered)
        for setup in run.setups
        for _, refusals in fits
        if setup.name in refusals
    ]
    return fitting, [*notices, *(notice for each in fitting for notice in differences(each))]


def differences(invocation: Invocation) -> Iterator[Notice]:
    """Where a compiler departs from the config that it stands for."""
    compiler, setup = invocation.compiler, invocation.setup
    if compiler.stdlib != setup.stdlib:
        uses = f"{compiler.name} uses {compiler.stdlib}, and {setup.name} uses {setup.stdlib}."
        yield Notice(message=uses)
    if invocation.dropped:
        options = listing(invocation.dropped)
        yield Notice(message=f"{compiler.name} ran without {options}, which it does not know.")


def _record(context: ConfigContext, invocation: Invocation) -> Facts:
    """What the compiler makes of the headers that libclang accepts."""
    outcomes: dict[str, Outcome] = {}
    parts: list[snapshot.Part] = []
    for batches, settled in compile_in_batches(context, invocation):
        for batch, outcome in settled:
            outcomes |= dict.fromkeys(batch, replace(outcome, later_errors=()))
        # Only the diagnosis of a failure reads the include graph, which is costly to build.
        if any(outcome.compiles is False for _, outcome in settled):
            taken = snapshot.take(batches.scan, batches.paths)
            parts.append((taken, list(taken.headers)))
    return replace(context.facts, outcomes=outcomes, graph=snapshot.graph_of(parts), twice={})


def _record_further(
    run: Run, invocation: Invocation, headers: Sequence[str], flags: tuple[str, ...]
) -> Facts:
    """Compiles headers that were not selected, such as a fragment's parent, for the diagnosis."""
    setup = replace(invocation.setup, arguments=(*invocation.setup.arguments, *flags))
    libclangs = run.engine.record(setup, headers)
    own = _record(ConfigContext(run, libclangs), Invocation(invocation.compiler, setup))
    return replace(libclangs, outcomes={**libclangs.outcomes, **own.outcomes})


def libclangs_batches(context: ConfigContext) -> Iterator[tuple[Language, Batches]]:
    """The headers that compile alone, by language."""
    run, outcomes = context.run, context.facts.outcomes
    for language in Language:
        paths = {
            header: os.path.abspath(run.target.files[header])
            for header, outcome in outcomes.items()
            if outcome.compiles and outcome.language is language
        }
        if paths:
            scan = run.engine.scan(context.facts.setup, language, list(paths.values()))
            yield language, Batches(scan, paths)


def compile_in_batches(
    context: ConfigContext, invocation: Invocation | None, warnings: Sequence[str] = ()
) -> Iterator[tuple[Batches, list[tuple[Batch, Outcome]]]]:
    """Yields each language's plan and what `sift` makes of it. No invocation means libclang.

    With `warnings`, those flags are added, and no warning is an error.
    """
    run = context.run
    for language, batches in libclangs_batches(context):
        if invocation is None:
            compile_all = partial(_with_libclang, context, language, batches, warnings)
        else:
            libclangs, batches = batches, _own_batches(run, invocation, language, batches.paths)
            # A missing include hides no warning, so only a verdict needs the stricter plan.
            if not warnings:
                same = language is Language.C or has_same_library(invocation)
                batches.compare(libclangs, same_library=same)
            del libclangs
            compile_all = partial(_with_compiler, run, invocation, language, batches, warnings)
        is_cheap = not warnings and batches.seconds_alone(batches.paths) <= CHEAP_SECONDS
        yield batches, sift(batches, compile_all, exact=run.settings.exact or is_cheap)


def compile_alone(
    run: Run, invocation: Invocation, language: Language, headers: Sequence[str]
) -> list[Outcome]:
    """Compiles each header by itself with a real compiler."""
    paths = {header: os.path.abspath(run.target.files[header]) for header in headers}
    batches = _own_batches(run, invocation, language, paths)
    return _with_compiler(run, invocation, language, batches, (), [[header] for header in headers])


def _own_batches(
    run: Run, invocation: Invocation, language: Language, paths: Mapping[str, str]
) -> Batches:
    setup, builtins = own_setup(invocation, language), own_builtins(invocation, language)
    return Batches(run.engine.scan(setup, language, list(paths.values()), builtins), paths)


def _with_libclang(
    context: ConfigContext,
    language: Language,
    batches: Batches,
    warnings: Sequence[str],
    todo: Sequence[Batch],
) -> list[Outcome]:
    setup = context.facts.setup
    lenient = replace(setup, arguments=(*warnings, *without_werror(setup.arguments)))
    probes = [Probe(source=batches.source(batch), language=language) for batch in todo]
    return context.run.engine.compile(lenient, probes)


def _with_compiler(
    run: Run,
    invocation: Invocation,
    language: Language,
    batches: Batches,
    warnings: Sequence[str],
    todo: Sequence[Batch],
) -> list[Outcome]:
    compiler, settings = invocation.compiler, run.settings
    memory = (settings.memory_limit_mb or 0) << 20 or default_memory_limit(settings.jobs or 1)
    runner = Runner(settings.jobs or default_jobs(), settings.timeout, memory)
    command = invocation.warn(language, warnings) if warnings else invocation.check(language)
    reader = Reader(compiler.family, batches.scan.sources.naming, run.context.names.source_line)
    # The digests name each file by its path under a folder, so the folders may move.
    folders = {str(folder.path): folder.label for folder in invocation.folders}
    flags = [folders.get(word, word) for word in command]
    sources = {batch[0]: batches.source(batch) for batch in todo}
    done, total = 0, sum(map(len, todo))

    def compile_one(batch: Batch) -> Outcome:
        source, digests = sources[batch[0]], batches.digests(batch)

        def compute() -> Outcome:
            outcome = reader.outcome(runner.run(command, source), language)
            return outcome if warnings else replace(outcome, warnings=())

        if any(map(batches.reads_stray_file, batch)):
            return Outcome(compiles=None, lost="it includes a file outside the archive")
        if digests is None:
            return compute()
        key = ascii((compiler.identity, flags, source, digests))
        return run.engine.remember("compiler", key, Outcome, compute, lambda each: not each.lost)

    def report(batch: Batch) -> None:
        nonlocal done
        done += len(batch)
        run.progress(f"{invocation.setup.name}: {compiler.name}", done, total)

    report([])
    return runner.map(compile_one, todo, report)
