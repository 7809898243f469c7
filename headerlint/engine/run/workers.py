"""Runs jobs side by side, through joblib."""

import secrets
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from headerlint.engine.options import EngineOptions
from headerlint.engine.run.executor import Executor
from headerlint.engine.run.jobs import Job, JobResult, Layer
from headerlint.engine.run.limits import default_jobs, default_memory_limit, usable_memory
from headerlint.engine.run.queue import TaskQueue
from headerlint.engine.scan.sources import Sources
from headerlint.frontend.protocol import Request, Unit

if TYPE_CHECKING:
    from headerlint.engine.run.cluster import Cluster

_OWN_TIMEOUT = 120
_OWN_MEMORY = 1 << 30


class Workers:
    """The compilers are processes of their own, so a thread is enough to drive each."""

    def __init__(self, options: EngineOptions) -> None:
        self._options = options
        self.local = Executor(secrets.token_hex(8))
        self._cluster: Cluster | None = None
        if options.scheduler:
            from headerlint.engine.run import cluster

            self._cluster = cluster.Cluster(options.scheduler, secrets.token_hex(8))

    @property
    def are_remote(self) -> bool:
        return self._cluster is not None

    @cached_property
    def count(self) -> int:
        return self._options.jobs or (self._cluster.threads if self._cluster else default_jobs())

    def job(
        self,
        sources: Sources,
        units: tuple[Unit, ...],
        layers: tuple[Layer, ...] = (),
        arguments: tuple[str, ...] = (),
    ) -> Job:
        setup, language = sources.setup, sources.language
        request = Request(
            arguments=(*setup.command(language), *arguments),
            search=setup.search,
            archive=setup.archive,
            language=language,
            units=units,
            aliases=tuple(sources.aliases.copy().items()),
            timeout=self._options.timeout,
        )
        return Job(
            request=request, layers=layers, libclang=setup.libclang, memory_limit=self._memory_limit
        )

    def run(self, job: Job) -> JobResult:
        """Waits for one job. Meant to be called from the threads of `drain`."""
        return self._cluster.run(job) if self._cluster else self.local.run(job)

    def relax_limits(self, job: Job) -> Job:
        """Raises the limits for a compile of our own, which those for a header must not fail."""
        request = replace(job.request, timeout=max(job.request.timeout, _OWN_TIMEOUT))
        return replace(job, request=request, memory_limit=max(job.memory_limit, _OWN_MEMORY))

    def widen_limits(self, job: Job) -> Job:
        """Raises the limits for a compile of many headers, to a worker's share of the memory."""
        job = self.relax_limits(job)
        return replace(job, memory_limit=max(job.memory_limit, usable_memory() // self.count))

    def drain(self, tasks: TaskQueue, most: int | None = None) -> None:
        """Runs the queued tasks on up to `most` threads."""
        if not tasks:
            return
        if most == 1 or (threads := min(self.count, most or self.count)) == 1:
            tasks.work()
            return
        from joblib import Parallel, delayed

        parallel = Parallel(threads, backend="threading", return_as="generator_unordered")
        try:
            list(parallel(delayed(tasks.work)() for _ in range(threads)))
        except BaseException:
            tasks.stop()
            raise

    def close(self) -> None:
        self.local.close()
        if self._cluster:
            self._cluster.close()

    @cached_property
    def _memory_limit(self) -> int:
        if self._options.memory_limit_mb:
            return self._options.memory_limit_mb << 20
        # The default number of jobs leaves each its share already.
        return default_memory_limit(1 if self._cluster else self._options.jobs or 1)
