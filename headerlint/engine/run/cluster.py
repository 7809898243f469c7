"""Runs jobs on a Dask cluster, through joblib's backend."""

import atexit
import logging
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from joblib import Parallel, delayed
from joblib._dask import DaskDistributedBackend

from headerlint.engine.cache.versions import recorder_version
from headerlint.engine.run.executor import Executor
from headerlint.engine.run.jobs import Job, JobResult
from headerlint.errors import SettingsError

T = TypeVar("T")
_log = logging.getLogger(__name__)
_CONNECT_SECONDS = 10
_POLL_SECONDS = 2
_WORKER_WAIT_SECONDS = 30
_WORKERS_HINT = (
    "Each worker needs this version of headerlint, and must see the target and the toolchain at "
    "the same paths as this machine does."
)

_executors: dict[str, Executor] = {}
_executors_lock = threading.Lock()


class Cluster:
    def __init__(self, address: str, run_id: str) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            hint = 'Install the extra from your checkout: pip install ".[dask]"'
            raise SettingsError("--scheduler needs Dask, which is not installed", hint) from error
        self._run_id = run_id
        self._address = address
        self._without_workers = threading.Lock()
        self._failure: str | None = None
        try:
            # Dask's own timeout does not cover a port that accepts and never answers.
            connecting = _in_background(partial(Client, address, timeout=_CONNECT_SECONDS))
            self._client: Any = connecting.result(_CONNECT_SECONDS * 2)
        except (OSError, ValueError) as error:
            hint = "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
            cause = str(error) or "the port is open, but silent"
            raise SettingsError(f"no Dask scheduler answers at {address}: {cause}", hint) from error
        try:
            self._await_workers()
            asking = _in_background(partial(self._client.run, _version))
            versions = set(asking.result(_WORKER_WAIT_SECONDS).values())
        except Exception as error:
            self.close()
            message = f"the Dask scheduler at {address} has no usable workers: {error}"
            raise SettingsError(message, _WORKERS_HINT) from error
        if versions != {recorder_version()}:
            self.close()
            raise SettingsError("a Dask worker has another version of headerlint", _WORKERS_HINT)
        self.threads = self._count_threads()

    def run(self, job: Job) -> JobResult:
        """Runs a job on the cluster. The scheduler tries another worker if the first is lost."""
        running = _in_background(partial(self._submit, job))
        try:
            while not wait([running], _POLL_SECONDS).done:
                self._await_workers()
            return running.result()
        except SettingsError:
            raise
        except Exception as error:
            hint = "Finished work is in the cache, so a new run goes on from there."
            raise SettingsError(
                f"the Dask cluster failed: {str(error) or repr(error)}", hint
            ) from error

    def close(self) -> None:
        with suppress(Exception):
            _in_background(partial(self._client.run, _close, self._run_id)).result(_CONNECT_SECONDS)
        with suppress(Exception):
            self._client.close(timeout=_CONNECT_SECONDS)

    def _submit(self, job: Job) -> JobResult:
        backend = _RemoteBackend(client=self._client, wait_for_workers_timeout=0)
        [result] = Parallel(n_jobs=2, backend=backend)([delayed(_run)(self._run_id, job)])
        assert isinstance(result, JobResult)
        return result

    def _count_threads(self) -> int:
        counts = _in_background(self._client.nthreads).result(_WORKER_WAIT_SECONDS)
        return int(sum(counts.values()))

    def _await_workers(self) -> None:
        """Returns once the scheduler has a worker. It would keep a job queued for ever."""
        with self._without_workers:
            if not self._failure and not self._count_threads():
                wording = "waiting up to %g s for a worker to join the Dask scheduler at %s"
                _log.warning(wording, _WORKER_WAIT_SECONDS, self._address)
                deadline = time.monotonic() + _WORKER_WAIT_SECONDS
                while not self._failure and not self._count_threads():
                    time.sleep(_POLL_SECONDS / 10)
                    if time.monotonic() > deadline:
                        self._failure = f"no worker joined in {_WORKER_WAIT_SECONDS:g} s"
            if self._failure:
                raise TimeoutError(self._failure)


class _RemoteBackend(DaskDistributedBackend):  # type: ignore[misc]
    def effective_n_jobs(self, n_jobs: int) -> int:
        """Keeps the number asked for: told of one thread, joblib would work on this machine."""
        return n_jobs


def _in_background(call: Callable[[], T]) -> Future[T]:
    """Runs a call that may never return, on a thread that will not keep the program alive."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def _version() -> str:
    return recorder_version()


def _run(run_id: str, job: Job) -> JobResult:
    with _executors_lock:
        if run_id not in _executors:
            _executors[run_id] = Executor(run_id)
            atexit.register(_close, run_id)
        executor = _executors[run_id]
    for folder in job.request.search:
        if folder.path.is_absolute() and not os.path.isdir(folder.path):
            raise SettingsError(f"a Dask worker cannot see {folder.path}", _WORKERS_HINT)
    return executor.run(job)


def _close(run_id: str) -> None:
    with _executors_lock:
        executor = _executors.pop(run_id, None)
    if executor:
        executor.close()
