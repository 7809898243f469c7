"""Compiles the headers that libclang accepts again in batches, mostly with a real compiler."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from headerlint.checks.compile.batches import Batches
from headerlint.checks.compile.context import ConfigContext
from headerlint.checks.compile.scanning import has_same_library, own_builtins, own_setup
from headerlint.checks.compile.sifting import Batch, sift
from headerlint.checks.compile.verdicts import judge
from headerlint.context.run import Run
from headerlint.engine.cache import snapshot
from headerlint.errors import SettingsError
from headerlint.frontend.compilers.compiler import Invocation, UnfitError, without_werror
from headerlint.frontend.compilers.messages import Reader
from headerlint.frontend.compilers.process import Runner
from headerlint.model.facts import Facts, Outcome, Probe
from headerlint.model.report import CompilerRow, Finding, Notice, Status
from headerlint.model.setup import Language
from headerlint.model.wording import count, listing


@dataclass
class CompilerResults:
    rows: list[CompilerRow] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)


def fit_compilers(run: Run) -> tuple[list[Invocation], list[Notice]]:
    """Pairs each `--compiler` with the configs that it can stand for, and says what is left."""
    fitting: list[Invocation] = []
    refusals: dict[str, list[str]] = {setup.name: [] for setup in run.setups}
    for compiler in run.compilers:
        for setup in run.setups:
            try:
                fitting.append(Invocation(compiler, setup))
            except UnfitError as why:
                refusals[setup.name].append(
                    f"{compiler.name} cannot stand for {setup.name}: {why}."
                )
        if not any(each.compiler is compiler for each in fitting):
            raise SettingsError(
                f"--compiler: {refusals[run.setups[0].name][-1]}",
                "Name a compiler for that platform, or with --config a platform for this compiler.",
            )
    covered = {each.setup.name for each in fitting}
    notices = [
        Notice(message=message, incomplete=config not in covered)
        for config, messages in refusals.items()
        for message in messages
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


def runner_for(run: Run) -> Runner:
    return Runner(run.settings.jobs, run.settings.timeout, run.settings.memory_limit_mb)


def check_with_compilers(run: Run, configs: Sequence[ConfigContext]) -> CompilerResults:
    """The failures that only a `--compiler` shows."""
    invocations, notices = fit_compilers(run)
    results = CompilerResults(notices=notices)
    for context in configs:
        for invocation in invocations:
            if invocation.setup.name == context.facts.setup.name:
                _check(context, invocation, results)
    return results


def _check(context: ConfigContext, invocation: Invocation, results: CompilerResults) -> None:
    name, config = invocation.compiler.name, invocation.setup.name
    facts = _record(context, invocation)
    lost = {header: each.lost for header, each in facts.outcomes.items() if each.compiles is None}
    failed = sorted(header for header, each in facts.outcomes.items() if each.compiles is False)
    checked = len(facts.outcomes) - len(lost)
    results.rows.append(
        CompilerRow(name=name, config=config, checked=checked, failed=tuple(failed))
    )
    if failed:
        lost |= _diagnose(context.run, invocation, facts, results)
    results.notices += unanswered(f"{name} gave no verdict on", config, lost)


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
    """For the diagnosis, which may ask about a fragment's parent that was not selected."""
    setup = replace(invocation.setup, arguments=(*invocation.setup.arguments, *flags))
    libclangs = run.engine.record(setup, headers)
    own = _record(ConfigContext(run, libclangs), Invocation(invocation.compiler, setup))
    return replace(libclangs, outcomes={**libclangs.outcomes, **own.outcomes})


def _diagnose(
    run: Run, invocation: Invocation, facts: Facts, results: CompilerResults
) -> dict[str, str | None]:
    """Adds the causes of the failures. Returns the headers that have none, each with why."""
    name = invocation.compiler.name
    verdicts = judge(facts, run.context, partial(_record_further, run, invocation))
    results.findings += (
        replace(finding, compilers=(name,), help=finding.help.replace(_REPRO, _ALONE % name))
        for finding in verdicts.findings
        if finding.rule in run.rules
    )
    excused = (row for row in verdicts.rows if row.status in (Status.BACKEND, Status.FRAGMENT))
    if headers := [row.path for row in excused if row.compiles is False]:
        why = "which are no faults, as each is a backend's header or a fragment"
        results.notices.append(Notice(message=f"{name} also rejects {listing(headers)}, {why}."))
    return {row.path: row.reason for row in verdicts.rows if row.status is Status.UNCHECKED}


_REPRO = "`headerlint repro` prints a command that shows the error"
_ALONE = "%s shows the error in a file that includes only the header"


def unanswered(opening: str, config: str, reasons: Mapping[str, str | None]) -> Iterator[Notice]:
    """Makes the run incomplete, with one notice for each reason."""
    for reason in sorted(set(reasons.values()), key=str):
        headers = sorted(header for header, why in reasons.items() if why == reason)
        message = f"{opening} {count(len(headers), 'header')} under {config} ({listing(headers)})"
        yield Notice(message=f"{message}: {reason}.", incomplete=True)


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
    """For each language, its plan and what `sift` makes of it. No invocation means libclang.

    With `warnings`, those flags are added, and no warning is an error.
    """
    run = context.run
    for language, batches in libclangs_batches(context):
        if invocation is None:
            compile_all = partial(_with_libclang, context, language, batches, warnings)
        else:
            setup, builtins = own_setup(invocation, language), own_builtins(invocation, language)
            scan = run.engine.scan(setup, language, list(batches.paths.values()), builtins)
            libclangs, batches = batches, Batches(scan, batches.paths)
            # A missing include hides no warning, so only a verdict needs the stricter plan.
            if not warnings:
                same = language is Language.C or has_same_library(invocation)
                batches.compare(libclangs, same_library=same)
            del libclangs
            compile_all = partial(_with_compiler, run, invocation, language, batches, warnings)
        yield batches, sift(batches, compile_all, exact=run.settings.exact)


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
    compiler, runner = invocation.compiler, runner_for(run)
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
