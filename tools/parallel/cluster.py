"""Workers on a Dask cluster. Dask itself runs a dead worker's jobs again."""

import contextlib
import importlib.util
import logging
import pickle
import queue
import sys
import threading
import time
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from typing import Any

import cloudpickle

from ... import __version__
from ...base.arguments import argument, wrong_value
from ...base.errors import InputError
from ...jit.faults import users_faults
from ...jit.packing import pack
from .jobs import Numbered, NumberedResults, Task, WorkerError, Workers
from .pool import RemoteTask

_SECONDS_TO_CONNECT = 10
_SECONDS_WITHOUT_WORKERS = 120


class Cluster(Workers):
    def __init__(self, source: Any, limit: int | None) -> None:
        """No more than `limit` jobs run at once."""
        address = _address_of(source)
        if importlib.util.find_spec("distributed") is None:
            raise InputError(f"{argument('cluster')} needs Dask: pip install 'anyply[cluster]'")
        logging.getLogger("distributed.client").addFilter(self._is_worth_logging)
        try:
            self._client = _connect(address)
        except (OSError, ValueError) as error:
            logging.getLogger("distributed.client").removeFilter(self._is_worth_logging)
            raise WorkerError(
                f"no Dask scheduler answers at {address} ({error}); start one with `dask scheduler`"
            ) from None
        self._address, self._limit = address, limit
        self._last_had_workers = time.monotonic()
        self._count_threads()

    def _is_worth_logging(self, record: logging.LogRecord) -> bool:
        """Dask would log the faults that we raise."""
        return record.levelno >= logging.CRITICAL

    def _count_threads(self) -> None:
        """Update `count`, since workers may join and leave."""
        self._last_counted = time.monotonic()
        if self._client.status != "running":
            raise self._scheduler_lost()
        threads = sum(self._client.nthreads().values())
        if threads:
            self._last_had_workers = self._last_counted
        elif self._last_counted - self._last_had_workers > _SECONDS_WITHOUT_WORKERS:
            raise WorkerError(f"the cluster has no workers; run `dask worker {self._address}`")
        self.count = self._limit or max(threads, 1)

    def _run(self, task: Task, jobs: Iterator[Numbered | None]) -> NumberedResults:
        from distributed.comm.core import CommClosedError

        token, run_job = uuid.uuid4().hex, _same_version_only("_run_job")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # Scattered data would die with a worker; the scheduler can run a task again.
            sent = self._client.submit(bytes, pack(task), key=token)
        is_apart = getattr(task.context, "calls_python", False)
        running: dict[Any, int] = {}  # each future's number
        finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
        try:
            self._client.run(_same_version_only("_close_run"), f"for {token}")  # refuse at once
            while True:
                # Two jobs for each thread hide the scheduler's latency.
                wanted = self._limit or 2 * self.count
                while len(running) < wanted and (job := next(jobs, None)):
                    key, packed = f"anyply-{token}-{job.number}", cloudpickle.dumps(job.value)
                    arguments = f"for {token}", sent, packed, is_apart
                    future = self._client.submit(run_job, *arguments, key=key)
                    running[future] = job.number
                    future.add_done_callback(finished.put)
                if not running:
                    return
                if time.monotonic() - self._last_counted > 1:
                    self._count_threads()
                try:
                    future = finished.get(timeout=1)
                except queue.Empty:
                    continue
                if future in running:
                    yield Numbered(running.pop(future), self._result(future))
        except (CommClosedError, CancelledError):
            raise self._scheduler_lost() from None
        finally:
            with contextlib.suppress(Exception):  # the scheduler may be gone
                self._client.cancel(list(running))
                self._client.run(_close_run, f"for {token}", on_error="ignore")

    def _result(self, future: Any) -> Any:
        from distributed import KilledWorker

        try:
            return pickle.loads(future.result())
        except KilledWorker:
            raise WorkerError("several workers died on one job; see their logs") from None

    def _scheduler_lost(self) -> WorkerError:
        return WorkerError(f"lost the Dask scheduler at {self._address}; restart it and try again")

    def close(self) -> None:
        self._client.close()
        logging.getLogger("distributed.client").removeFilter(self._is_worth_logging)


def _address_of(cluster: Any) -> str:
    of_client = getattr(getattr(cluster, "scheduler", None), "address", cluster)
    address = getattr(cluster, "scheduler_address", of_client)
    if not isinstance(address, str) or not address:
        raise wrong_value("cluster", "a Dask scheduler's address, a cluster or a client", cluster)
    return address


def _connect(address: str) -> Any:
    """On a thread, since Dask waits for ever on a port that is open and silent."""
    dask, distributed = map(importlib.import_module, ["dask", "distributed"])
    own_limit = dask.utils.parse_timedelta(dask.config.get("distributed.comm.timeouts.connect"))
    seconds, outcome = min(own_limit, _SECONDS_TO_CONNECT), queue.SimpleQueue[Any]()

    def connect() -> None:
        try:
            outcome.put(distributed.Client(address, timeout=seconds, set_as_default=False))
        except Exception as error:
            outcome.put(error)

    threading.Thread(target=connect, daemon=True).start()
    try:
        found = outcome.get(timeout=2 * seconds)
    except queue.Empty:
        raise OSError("something else listens there") from None
    if isinstance(found, Exception):
        raise found
    return found


def _same_version_only(name: str) -> Callable[..., Any]:
    """This module's function of that name, for a worker whose anyply may differ or be missing.

    An inner function is sent by value, so the check is ours. It may use no global of ours.
    """
    wanted, module = __version__, __name__

    def call(*arguments: Any, dask_worker: Any = None) -> Any:
        import distributed

        found = "no anyply"
        if "anyply" in sys.modules or importlib.util.find_spec("anyply"):
            found = f"anyply {importlib.import_module('anyply').__version__}"
        if found != f"anyply {wanted}":
            address = (dask_worker or distributed.get_worker()).address
            raise OSError(
                f"the Dask worker {address} has {found}; install anyply {wanted} there, and"
                " restart it"
            )
        return getattr(importlib.import_module(module), name)(*arguments)

    return call


# In a worker: for each run, the copies of its task that no thread is using.
_idle_tasks: dict[str, list[Task | RemoteTask]] = {}
_lock = threading.Lock()


def _run_job(token: str, packed_task: bytes, packed_job: bytes, is_apart: bool) -> bytes:
    """Users' Python runs apart, since a worker's threads share one GIL, and Dask itself draws from
    the global generators."""
    with _lock:
        copies = _idle_tasks.setdefault(token, [])
        task = copies.pop() if copies else None
    task = task or (RemoteTask(packed_task) if is_apart else pickle.loads(packed_task))
    try:
        with users_faults():  # a traceback loses its globals on the way back
            packed: bytes = cloudpickle.dumps(task.run(pickle.loads(packed_job)))
        return packed
    finally:
        with _lock:
            if is_wanted := token in _idle_tasks:
                _idle_tasks[token].append(task)
        if not is_wanted:
            task.close()


def _close_run(token: str) -> None:
    with _lock:
        copies = _idle_tasks.pop(token, [])
    for task in copies:
        task.close()
