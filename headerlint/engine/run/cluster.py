"""Runs jobs on a Dask cluster, through joblib's backend."""

import atexit
import os
import threading
from contextlib import suppress

from joblib import Parallel, delayed, parallel_config

from headerlint.engine.cache.versions import recorder_version
from headerlint.engine.run.executor import Executor
from headerlint.engine.run.jobs import Job, JobResult
from headerlint.errors import SettingsError

_CONNECT_SECONDS = 10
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
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            hint = "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
            raise SettingsError(f"no Dask scheduler answers at {address}: {error}", hint) from error
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_WAIT_SECONDS)
            versions = set(self._client.run(_version).values())
        except Exception as error:
            self.close()
            message = f"the Dask scheduler at {address} has no usable workers: {error}"
            raise SettingsError(message, _WORKERS_HINT) from error
        if versions != {recorder_version()}:
            self.close()
            raise SettingsError("a Dask worker has another version of headerlint", _WORKERS_HINT)
        self.threads: int = sum(self._client.nthreads().values())  # type: ignore[no-untyped-call]

    def run(self, job: Job) -> JobResult:
        """The scheduler sends the job to another worker if its own is lost."""
        try:
            with parallel_config("dask", client=self._client, wait_for_workers_timeout=0):
                # With n_jobs=1 joblib would do the work here.
                [result] = Parallel(n_jobs=2)([delayed(_run)(self._run_id, job)])
        except SettingsError:
            raise
        except Exception as error:
            hint = "Finished work is in the cache, so a new run goes on from there."
            raise SettingsError(f"the Dask cluster failed: {error!r}", hint) from error
        assert isinstance(result, JobResult)
        return result

    def close(self) -> None:
        with suppress(Exception):
            self._client.run(_close, self._run_id)
        self._client.close()  # type: ignore[no-untyped-call]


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
