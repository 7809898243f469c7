"""Compiles that share nothing."""

import os
from collections.abc import Mapping, Sequence
from functools import partial

from headerlint.engine.cache.store import Cache
from headerlint.engine.cache.versions import digest, setup_digest
from headerlint.engine.run.queue import OnProgress, TaskQueue
from headerlint.engine.run.workers import Workers
from headerlint.engine.scan.sources import Sources, text_source
from headerlint.frontend.protocol import Unit, UnitAnswer
from headerlint.model.facts import MAIN_FILE, Outcome, Probe
from headerlint.model.setup import Language, Setup
from headerlint.model.target import Target


def compile_units(
    units: Sequence[tuple[Unit, Sources, tuple[str, ...]]],
    workers: Workers,
    report: OnProgress = lambda *_: None,
) -> list[UnitAnswer]:
    """Compiles from scratch, in parallel. Each unit has its include search and extra flags."""
    answers: dict[int, UnitAnswer] = {}
    tasks = TaskQueue(report)

    def compile_one(index: int) -> None:
        unit, sources, arguments = units[index]
        [answers[index]] = workers.run(workers.job(sources, (unit,), (), arguments)).answers
        tasks.credit(1)

    for index in range(len(units)):
        tasks.add(partial(compile_one, index), index, 1)
    workers.drain(tasks, len(units))
    return [answers[index] for index in range(len(units))]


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
    units = [
        (_unit(probes[i], target), sources[probes[i].language], probes[i].arguments) for i in todo
    ]
    for index, answer in zip(todo, compile_units(units, workers, report), strict=True):
        outcomes[keys[index]] = answer.outcome
        # A flag or a macro may have led the compiler to a file that the key does not cover.
        if not answer.outcome.lost and answer.entered <= reach[index].keys():
            cache.put(keys[index], answer.outcome)
    return [outcomes[key] for key in keys]


def _reach(probe: Probe, sources: Sources) -> dict[str, bytes]:
    """The digest of every file that the probe may read, by name."""
    read = sources.reachable([text_source(probe.source)])
    return {source.name: source.digest for source in read if source.text is None}


def _key(setup: Setup, probe: Probe, files: dict[str, bytes]) -> str:
    wanted = (sorted(map(str, probe.extract)), probe.extract_from)
    inputs = (probe.source, probe.arguments, sorted(files.items()))
    return f"probe:{digest(setup_digest(setup, probe.language), wanted, inputs)}"


def _unit(probe: Probe, target: Target) -> Unit:
    own = probe.extract_from
    own_file = None if own == MAIN_FILE else os.path.abspath(target.files[own])
    return Unit(probe.source, own_file, probe.extract, probe=True)
