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
from analytics.jobs.lanes import Ticket
from analytics.jobs.pool import Interrupted
from analytics.jobs.worker import PROGRESS_SECONDS, Worker, deliver, run_task
from analytics.storage.tables import load_table
from analytics.version import source_hash

CONNECT_SECONDS = 10
CENSUS_SECONDS = 1
ATTEMPTS = 3
LOST = "The cluster lost this fit along with its workers. Your saved work is safe. Try again."
LOSSES = (CancelledError, distributed.KilledWorker, OSError, RuntimeError)
log = logging.getLogger(__name__)
_thread = threading.local()


class Cluster:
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
        self._mailboxes: dict[str, Path] = {}
        self._topic = f"chalkfit-{uuid4().hex}"
        self._client.subscribe_topic(self._topic, self._on_progress)
        self._count_workers()
        threading.Thread(target=self._keep_count, daemon=True).start()

    def schedule(self, ticket: Ticket) -> Future[Any]:
        result: Future[Any] = Future()  # left pending, so that it can be cancelled

        def attend() -> None:
            with suppress(InvalidStateError):  # cancelled meanwhile
                try:
                    result.set_result(self._call(ticket, result))
                except Exception as error:
                    result.set_exception(error)

        threading.Thread(target=attend, daemon=True).start()
        return result

    def forget(self, table: Path) -> None:
        """Delete the cluster's copies of a table."""
        if self._tables.pop(table, None):
            with suppress(*LOSSES):
                self._client.run(_delete_copy, table.name, on_error="ignore")

    def close(self) -> None:
        self._closed.set()
        for table in list(self._tables):
            self.forget(table)
        self._client.close()

    def _call(self, ticket: Ticket, result: Future[Any]) -> Any:
        # Pickled here, so that only the child imports the method. A table goes by its name.
        tables = [it for it in ticket.arguments if isinstance(it, Path)]
        places = {at: it.name for at, it in enumerate(ticket.arguments) if isinstance(it, Path)}
        arguments = [None if at in places else it for at, it in enumerate(ticket.arguments)]
        call = pickle.dumps((ticket.function, arguments, places))
        for _ in range(ATTEMPTS):
            if not self.size or result.cancelled():
                break
            name = f"chalkfit-{uuid4().hex}"
            self._mailboxes[name] = ticket.mailbox
            try:
                contents = {it.name: self._scattered(it) for it in tables}
                order = (name, self._topic, source_hash(), ticket.time_limit)
                task = self._client.submit(_supervise, *order, call, contents, key=name)
                try:
                    error, value = pickle.loads(self._await(task, result))
                finally:
                    task.release()  # or Dask would run it again on losing the worker, cancelled or not
            except LOSSES as loss:
                log.warning("The cluster lost a fit: %r", loss)
                continue
            finally:
                del self._mailboxes[name]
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
        with suppress(*LOSSES):
            task.result(CONNECT_SECONDS)
            stop.clear()
        raise Interrupted("Cancelled.")

    def _scattered(self, table: Path) -> distributed.Future:
        """A table travels once, and again only if every worker that held it has gone."""
        with self._lock:
            if table not in self._tables or self._tables[table].status != "finished":
                if not table.exists():
                    load_table(table)  # which says that it is lost
                self._tables[table] = self._client.scatter(
                    table.read_bytes(), broadcast=True, hash=False, direct=False
                )
            return self._tables[table]

    def _on_progress(self, event: tuple[float, dict[str, Any]]) -> None:
        if mailbox := self._mailboxes.get(event[1]["name"]):
            deliver(mailbox, event[1]["progress"])

    def _keep_count(self) -> None:
        while not self._closed.wait(CENSUS_SECONDS):
            self._count_workers()

    def _count_workers(self) -> None:
        try:
            connected = self._client.status == "running"
            self.size = sum(self._client.nthreads().values()) if connected else 0
        except Exception:  # however the scheduler went, it has no workers for us
            self.size = 0


def _supervise(
    name: str, topic: str, version: str, limit: float, call: bytes, contents: dict[str, bytes]
) -> bytes:
    """On a Dask worker: run one call in this thread's child, and pass on its progress."""
    worker = distributed.get_worker()
    if version != source_hash():
        text = (
            f"The cluster's worker {worker.name} has another version of Chalkfit or its libraries."
        )
        return pickle.dumps((InputError(f"{text} Install the same on every machine."), None))
    if not hasattr(_thread, "child"):
        multiprocessing.current_process().daemon = False  # or it may have no children
        _thread.child = Worker()
    folder = Path(worker.local_directory)
    for table, content in contents.items():
        if not (folder / table).exists():
            (draft := folder / f"{name}.table").write_bytes(content)
            draft.replace(folder / table)

    mailbox, stop = folder / name, distributed.Event(name)
    running = _thread.child.schedule(run_task, _unpack, (call, folder), mailbox, time_limit=limit)
    while not wait([running], PROGRESS_SECONDS).done and not (stop.is_set() and running.cancel()):
        with suppress(OSError):
            worker.log_event(topic, {"name": name, "progress": mailbox.read_bytes()})
    mailbox.unlink(missing_ok=True)
    error = Interrupted("Cancelled.") if running.cancelled() else running.exception()
    return pickle.dumps((error, None)) if error else running.result()


def _unpack(call: bytes, folder: Path) -> bytes:
    function, arguments, places = pickle.loads(call)
    for at, table in places.items():
        arguments[at] = folder / table
    return pickle.dumps((None, function(*arguments)))


def _delete_copy(name: str, dask_worker: distributed.Worker) -> None:
    Path(dask_worker.local_directory, name).unlink(missing_ok=True)
