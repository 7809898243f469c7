"""Compiles that need no plan: probes, and a few headers."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from headerlint.engine.cache.store import Cache
from headerlint.engine.cache.versions import digest, setup_digest
from headerlint.engine.plan.errors import END_MARK
from headerlint.engine.run.jobs import Job, JobResult, Layer
from headerlint.engine.run.queue import OnProgress, TaskQueue
from headerlint.engine.run.workers import Workers
from headerlint.engine.scan.scan import Scan, unit_for
from headerlint.engine.scan.sources import Source, Sources, text_source
from headerlint.frontend.protocol import Unit, UnitAnswer
from headerlint.model.facts import MAIN_FILE, Extract, Outcome, Probe
from headerlint.model.setup import Language, Setup
from headerlint.model.target import Target

EarlyCompiles = dict[str, Future[JobResult]]
"""Running compiles by header path. Any that is not awaited ends when the workers are closed."""


def compile_units(
    units: Sequence[tuple[Unit, Sources, tuple[str, ...]]],
    workers: Workers,
    report: OnProgress = lambda *_: None,
) -> list[UnitAnswer]:
    """Compiles from scratch, in parallel. Each unit has its include search and extra flags."""
    jobs = [workers.job(sources, (unit,), (), arguments) for unit, sources, arguments in units]
    return [result.answers[0] for result in _run_all(jobs, workers, report)]


def _run_all(jobs: Sequence[Job], workers: Workers, report: OnProgress) -> list[JobResult]:
    results: dict[int, JobResult] = {}
    tasks = TaskQueue(report)

    def run_one(index: int) -> None:
        results[index] = workers.run(jobs[index])
        tasks.credit(1)

    for index in range(len(jobs)):
        tasks.add(partial(run_one, index), index, 1)
    workers.drain(tasks, len(jobs))
    return [results[index] for index in range(len(jobs))]


def compile_probes(
    sources: Mapping[Language, Sources],
    probes: Sequence[Probe],
    target: Target,
    workers: Workers,
    cache: Cache,
    report: OnProgress,
) -> list[Outcome]:
    reach = [_reach(probe, sources[probe.language]) for probe in probes]
    keys = [
        _key(sources[p.language].setup, p, files) for p, files in zip(probes, reach, strict=True)
    ]
    outcomes = cache.get_many(keys, Outcome)
    todo = list({key: index for index, key in enumerate(keys) if key not in outcomes}.values())
    jobs = [_job(probes[i], sources[probes[i].language], target, workers) for i in todo]
    for index, answer in zip(todo, _on_bases(jobs, workers, report), strict=True):
        outcomes[keys[index]] = answer.outcome
        # A flag or a macro may have led the compiler to a file that the key does not cover.
        if not answer.outcome.lost and answer.entered <= reach[index].keys():
            cache.put(keys[index], answer.outcome)
    return [outcomes[key] for key in keys]


def _on_bases(jobs: Sequence[Job], workers: Workers, report: OnProgress) -> list[UnitAnswer]:
    """Runs jobs of one unit each. A base is kept only if several have it, and if it compiles."""
    names = [job.layers[0].name if job.layers else "" for job in jobs]
    users = Counter(filter(None, names))
    builds = {
        name: replace(job, request=replace(job.request, units=()))
        for name, job in zip(names, jobs, strict=True)
        if users[name] > 1
    }
    built = zip(builds, _run_all(list(builds.values()), workers, report), strict=True)
    sound = {name for name, each in built if each.layer and each.layer.outcome.compiles}
    jobs = [j if n in sound else replace(j, layers=()) for n, j in zip(names, jobs, strict=True)]
    results = _run_all(jobs, workers, report)
    for name in sound:
        workers.run(replace(builds[name], layers=(), discard=(name,)))
    return [result.answers[0] for result in results]


def _reach(probe: Probe, sources: Sources) -> dict[str, bytes]:
    """The digest of every file that the probe may read, by name."""
    read = sources.reachable([text_source(probe.source)])
    return {source.name: source.digest for source in read if source.text is None}


def _key(setup: Setup, probe: Probe, files: dict[str, bytes]) -> str:
    wanted = (sorted(map(str, probe.extract)), probe.extract_from, probe.unabridged)
    inputs = (probe.source, probe.base, probe.arguments, sorted(files.items()))
    return f"probe:{digest(setup_digest(setup, probe.language), wanted, inputs)}"


def _job(probe: Probe, sources: Sources, target: Target, workers: Workers) -> Job:
    own = probe.extract_from
    own_file = None if own == MAIN_FILE else os.path.abspath(target.files[own])
    unit = Unit(probe.source, own_file, probe.extract, probe=True, unabridged=probe.unabridged)
    job = workers.job(sources, (unit,), (), probe.arguments)
    if not probe.base:
        return job
    name = f"base-{digest(probe.base, job.request.arguments, probe.language)}"
    return replace(job, layers=(Layer(name, Unit(probe.base)),))


def compile_marked(scan: Scan, workers: Workers, sources: Iterable[Source]) -> list[Outcome]:
    """Compiles each file with an error of our own between the parse and the instantiations."""
    texts = (scan.unit_for(source, frozenset()).source for source in sources)
    mark = f'_Static_assert(0, "{END_MARK}");\n'
    units = [(Unit(text + mark), scan.sources, ()) for text in texts]
    return [answer.outcome for answer in compile_units(units, workers)]


def start_early(
    sources: Sources, paths: Collection[str], extract: frozenset[Extract], workers: Workers
) -> EarlyCompiles:
    """Compiles a few headers while they are still being scanned.

    With a core to spare for each, sharing cannot make them quicker, so no plan needs to be awaited.
    """
    # Only the scan finds the includes whose letter case is wrong.
    if len(paths) >= workers.count or sources.setup.ignore_case or workers.are_remote:
        return {}
    pool = ThreadPoolExecutor(workers.count)
    started = {
        header.path: pool.submit(
            workers.run, workers.job(sources, (unit_for(sources, header, extract),))
        )
        for header in map(sources.at_path, paths)
        if sources.main_file([header])
    }
    pool.shutdown(wait=False)
    return started
