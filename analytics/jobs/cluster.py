"""Sends fits to a Dask cluster.

Dask can neither stop nor time a running task, and it reruns one that crashes. So each Dask thread
hands its call to a child process, as the local pool does. Only the web host saves anything.
"""

import logging
import multiprocessing
import pickle
import threading
from concurrent.futures import CancelledError, Future, InvalidStateError, wait
from contextlib import suppress
from pathlib import Path
from typing import Any
from uuid import uuid4

import distributed

from analytics.errors import InputError
from analytics.jobs.allowance import run_within
from analytics.jobs.budget import default_budget
from analytics.jobs.executors import WorkerCall
from analytics.jobs.pool import Interrupted, limit_passed
from analytics.jobs.worker import PROGRESS_SECONDS, Worker, run_task, write_progress
from analytics.runtime.clock import running_time
from analytics.storage import quotas
from analytics.storage.tables import load_table
from analytics.version import source_hash

CONNECT_SECONDS = 10
POLL_SECONDS = 1
ATTEMPTS = 3
LOST = "The cluster lost this fit along with its workers. Your saved work is safe. Try again."
CLUSTER_ERRORS = (CancelledError, distributed.KilledWorker, OSError, RuntimeError)
log = logging.getLogger(__name__)
_thread = threading.local()


class TableName(str):
    """Stands for a table's path, which differs from machine to machine."""


class Cluster:
    """An executor whose workers are a Dask scheduler's."""

    def __init__(self, address: str) -> None:
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from error
        self.size = 0  # while there is no worker, fits run on this machine
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._tables: dict[Path, distributed.Future] = {}
        self._progress_files: dict[str, Path] = {}
        self._topic = f"chalkfit-{uuid4().hex}"
        self._client.subscribe_topic(self._topic, self._on_progress)
        self._count_workers()
        threading.Thread(target=self._poll_workers, daemon=True).start()

    def schedule(self, call: WorkerCall) -> Future[Any]:
        result: Future[Any] = Future()  # left pending, so that it can be cancelled

        def run() -> None:
            with suppress(InvalidStateError):  # cancelled meanwhile
                try:
                    result.set_result(self._run_remotely(call, result))
                except Exception as error:
                    result.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return result

    def forget(self, table: Path) -> None:
        """Delete the cluster's copies of a table."""
        if self._tables.pop(table, None):
            with suppress(*CLUSTER_ERRORS):
                self._client.run(_delete_copy, table.name, on_error="ignore")

    def close(self) -> None:
        self._closed.set()
        for table in list(self._tables):
            self.forget(table)
        self._client.close()

    def _run_remotely(self, call: WorkerCall, result: Future[Any]) -> Any:
        # Pickled here, so that only the child imports the method. A table goes by its name.
        tables = [value for value in call.arguments if isinstance(value, Path)]
        arguments = [
            TableName(value.name) if isinstance(value, Path) else value for value in call.arguments
        ]
        pickled = pickle.dumps((call.function, arguments))
        for _ in range(ATTEMPTS):
            if not self.size or result.cancelled():
                break
            name = f"chalkfit-{uuid4().hex}"
            self._progress_files[name] = call.progress_file
            try:
                contents = {table.name: self._scatter(table) for table in tables}
                allowance = call.allowance if quotas.is_student(call.owner) else None
                header = (name, self._topic, source_hash(), call.time_limit, allowance)
                task = self._client.submit(_supervise, *header, pickled, contents, key=name)
                try:
                    error, value = pickle.loads(self._await(task, result))
                finally:
                    task.release()  # or Dask would run it again on losing the worker, cancelled or not
            except CLUSTER_ERRORS as loss:
                log.warning("The cluster lost a fit: %r", loss)
                continue
            finally:
                del self._progress_files[name]
            if error:
                raise error
            return value
        raise Interrupted(LOST)

    def _await(self, task: distributed.Future, result: Future[Any]) -> bytes:
        while self.size and not result.cancelled():
            with suppress(TimeoutError):
                answer: bytes = task.result(PROGRESS_SECONDS)
                return answer
        if not result.cancelled():
            raise Interrupted(LOST)
        stop = distributed.Event(task.key, self._client)
        stop.set()
        with suppress(*CLUSTER_ERRORS):
            task.result(CONNECT_SECONDS)
            stop.clear()
        raise Interrupted("Cancelled.")

    def _scatter(self, table: Path) -> distributed.Future:
        """Send a table to the workers once, and again only if every worker that held it has gone."""
        with self._lock:
            if table not in self._tables or self._tables[table].status != "finished":
                if not table.exists():
                    load_table(table)  # which says that it is lost
                self._tables[table] = self._client.scatter(
                    table.read_bytes(), broadcast=True, hash=False, direct=False
                )
            return self._tables[table]

    def _on_progress(self, event: tuple[float, dict[str, Any]]) -> None:
        if progress_file := self._progress_files.get(event[1]["name"]):
            write_progress(progress_file, event[1]["progress"])

    def _poll_workers(self) -> None:
        while not self._closed.wait(POLL_SECONDS):
            self._count_workers()

    def _count_workers(self) -> None:
        try:
            connected = self._client.status == "running"
            self.size = sum(self._client.nthreads().values()) if connected else 0
        except Exception:  # however the scheduler went, it has no workers for us
            self.size = 0


def _supervise(
    name: str,
    topic: str,
    version: str,
    time_limit: float,
    allowance: float | None,
    call: bytes,
    contents: dict[str, bytes],
) -> bytes:
    """On a Dask worker: run one call in this thread's child, and pass on its progress."""
    worker = distributed.get_worker()
    if version != source_hash():
        text = f"The cluster's worker {worker.name} has another version of Chalkfit or its"
        return pickle.dumps(
            (InputError(f"{text} libraries. Install the same on every machine."), None)
        )
    if not hasattr(_thread, "child"):
        multiprocessing.current_process().daemon = False  # or it may have no children
        _thread.child = Worker()
    folder = Path(worker.local_directory)
    for table, content in contents.items():
        if not (folder / table).exists():
            (draft := folder / f"{name}.table").write_bytes(content)
            draft.replace(folder / table)

    progress_file, stop = folder / name, distributed.Event(name)
    allowance = allowance or default_budget()  # the teacher's goes by this machine's size
    child, began, reason = _thread.child, running_time(), None
    running = child.schedule(run_task, _run_pickled, (call, folder, allowance), progress_file)
    while not wait([running], PROGRESS_SECONDS).done:
        now = running_time()
        began = began if running.running() else now  # a new child must start up first
        reason = limit_passed(now - began, time_limit, child.memory, allowance)
        if (reason or stop.is_set()) and running.cancel():
            break
        with suppress(OSError):
            worker.log_event(topic, {"name": name, "progress": progress_file.read_bytes()})
    progress_file.unlink(missing_ok=True)
    error = (reason or Interrupted("Cancelled.")) if running.cancelled() else running.exception()
    return pickle.dumps((error, None)) if error else running.result()


def _run_pickled(call: bytes, folder: Path, allowance: float) -> bytes:
    function, arguments = pickle.loads(call)
    arguments = [folder / value if isinstance(value, TableName) else value for value in arguments]
    return pickle.dumps((None, run_within(allowance, None, function, *arguments)))


def _delete_copy(name: str, dask_worker: distributed.Worker) -> None:
    Path(dask_worker.local_directory, name).unlink(missing_ok=True)
