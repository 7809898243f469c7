"""Compiles a few headers while they are still being scanned.

With a core to spare for each, sharing cannot make them quicker, so no plan needs to be awaited.
"""

from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor

from headerlint.engine.run.jobs import JobResult
from headerlint.engine.run.workers import Workers
from headerlint.engine.scan.scan import unit_for
from headerlint.engine.scan.sources import Sources
from headerlint.model.facts import Extract

EarlyCompiles = dict[str, Future[JobResult]]
"""Running compiles by header path. Any that is not awaited ends when the workers are closed."""


def start_early(
    sources: Sources, paths: Collection[str], extract: frozenset[Extract], workers: Workers
) -> EarlyCompiles:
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
