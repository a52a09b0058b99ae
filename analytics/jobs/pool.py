"""The queue in front of the workers. It is fair between owners, and keeps room for short calls.

Nobody knows how long a call will take until one like it has run. So while long calls hold the main
workers, others are tried on spare `quick` ones, and pre-empted if they run long while others wait.
"""

import math
import shutil
import threading
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4
from weakref import WeakValueDictionary

from analytics.errors import InputError
from analytics.jobs.executors import Executor, LocalExecutor, WorkerCall
from analytics.jobs.worker import CRASHES
from analytics.storage import quotas

TIME_LIMIT = 600.0
SLOW_SECONDS = 0.5  # once a call has run this long, those behind it may use the quick workers
LONG_SECONDS = 2.0  # a call that runs this long has no right to a quick worker
HOLD_SECONDS = 0.3  # a call may wait this long for a busy worker, rather than for one to start
TICK_SECONDS = 0.1
MAX_HISTORY = 10_000


class Interrupted(InputError):
    """Work that was stopped from outside, so that trying again may succeed."""


class Pool:
    def __init__(
        self, workers: int, progress_folder: Path, cluster: Executor | None = None
    ) -> None:
        self.cluster = cluster
        self.main, self.quick = LocalExecutor(workers), LocalExecutor(1 + workers // 8)
        self._lock, self._closed = threading.RLock(), threading.Event()
        self._calls: dict[str, WorkerCall] = {}  # waiting and running, oldest first
        # A result is shared for as long as a job holds it, which covers its way into the cache.
        self._finished: WeakValueDictionary[str, WorkerCall] = WeakValueDictionary()
        self._was_long: dict[str, bool] = {}  # by kind, and by family
        self._progress_folder = progress_folder
        shutil.rmtree(progress_folder, ignore_errors=True)  # those of a server that was killed
        progress_folder.mkdir(mode=0o700, exist_ok=True)
        self.main.warm(1)
        threading.Thread(target=self._monitor, daemon=True).start()

    def submit(
        self,
        owner: str,
        function: Callable[..., Any],
        *arguments: Any,
        key: str | None = None,
        time_limit: float | None = None,
        kind: str = "",
        family: str = "",
        portable: bool = False,
    ) -> WorkerCall:
        """Queue a call, or join one with the same `key`. `WorkerCall` explains the settings."""
        name = uuid4().hex
        key, limit = key or name, time_limit or TIME_LIMIT
        file, kind = self._progress_folder / name, kind or key
        new = WorkerCall(
            owner, key, function, arguments, limit, file, kind, family or kind, portable
        )
        with self._lock:
            call = self._finished.get(key) or self._calls.setdefault(key, new)
            call.waiters += 1
            self._dispatch()
        return call

    def withdraw(self, *calls: WorkerCall) -> None:
        """Stop waiting. A call itself stops only when nobody waits for it."""
        with self._lock:
            # The waiting ones go first, or each would take the worker that the last one freed.
            for call in sorted(calls, key=lambda call: bool(call.running)):
                call.waiters -= 1
                if call.waiters or call.result.done():
                    continue
                if call.running:
                    call.running.cancel()
                else:
                    del self._calls[call.key]

    def queue_position(self, call: WorkerCall) -> int:
        """A waiting call's position, from 1, given that owners take turns."""
        with self._lock:
            turns = Counter(other.owner for other in self._running)
            order = {}
            for age, other in enumerate(self._waiting):
                order[other] = (turns[other.owner], age)
                turns[other.owner] += 1
        return 1 + sum(turn < order.get(call, (0, 0)) for turn in order.values())

    def close(self) -> None:
        with self._lock:
            self._closed.set()
        for executor in filter(None, (self.main, self.quick, self.cluster)):
            executor.close()

    @property
    def _running(self) -> list[WorkerCall]:
        return [call for call in self._calls.values() if call.running]

    @property
    def _waiting(self) -> list[WorkerCall]:
        return [call for call in self._calls.values() if not call.running]

    def _monitor(self) -> None:
        while not self._closed.wait(TICK_SECONDS):
            with self._lock:
                for call in self._running:
                    if call.started_at is None and call.progress_file.exists():
                        call.started_at = time.monotonic()  # not before: a new worker must start up
                    if call.seconds > LONG_SECONDS:
                        self._record_duration(call)
                        self._preempt_if_blocking(call)
                self._dispatch()

    def _dispatch(self) -> None:
        while not self._closed.is_set() and (chosen := self._choose()):
            call, executor = chosen
            call.executor, call.running = executor, executor.schedule(call)
            call.running.add_done_callback(partial(self._finish, call))

    def _choose(self) -> tuple[WorkerCall, Executor] | None:
        """The oldest call of the owner who has the fewest running, and an executor with room."""
        running = self._running
        load = Counter(call.executor for call in running)
        remote = self.cluster if self.cluster and self.cluster.size else self.main
        executors = [self.main, remote]
        if any(call.seconds > SLOW_SECONDS or self._was_long.get(call.kind) for call in running):
            executors.append(self.quick)
        if not (free := {executor for executor in executors if load[executor] < executor.size}):
            return None
        owners = Counter(call.owner for call in running)
        held = Counter((call.owner, call.executor) for call in running)

        def has_room(call: WorkerCall, executor: Executor) -> bool:
            # Its owner's last call may well end before another worker has done its imports.
            is_new = time.monotonic() - call.queued_at < HOLD_SECONDS
            if (
                executor is self.main
                and is_new
                and 0 < self.main.ready <= held[call.owner, executor]
            ):
                return False
            share = quotas.SHARE_OF_WORKERS if quotas.is_student(call.owner) else 1
            return executor in free and held[call.owner, executor] < math.ceil(
                share * executor.size
            )

        waiting = self._waiting
        for call in sorted(waiting, key=lambda call: owners[call.owner]):
            if has_room(call, executor := remote if call.portable else self.main):
                return call, executor
        short = [
            call for call in waiting if has_room(call, self.quick) and self._may_be_short(call)
        ]
        short.sort(key=lambda call: (owners[call.owner], self._chance_long(call)))
        return (short[0], self.quick) if short else None

    def _may_be_short(self, call: WorkerCall) -> bool:
        return not call.preempted and not self._was_long.get(call.kind)

    def _chance_long(self, call: WorkerCall) -> float:
        """0 if the last call like it was short, 1 if that was long, and a half if none has run."""
        return self._was_long.get(call.kind, self._was_long.get(call.family, 0.5))

    def _record_duration(self, call: WorkerCall) -> None:
        if len(self._was_long) > MAX_HISTORY:
            self._was_long.clear()
        self._was_long[call.kind] = self._was_long[call.family] = call.seconds > LONG_SECONDS

    def _preempt_if_blocking(self, call: WorkerCall) -> None:
        others = [other for other in self._waiting if other.owner != call.owner]
        if call.running and call.executor is self.quick and any(map(self._may_be_short, others)):
            call.preempted = True
            call.running.cancel()

    def _finish(self, call: WorkerCall, done: Future[Any]) -> None:
        with self._lock:
            with suppress(OSError):
                call.progress_file.unlink()
            if done.cancelled() and call.waiters:  # it keeps its place in the queue
                call.progress_file = call.progress_file.with_name(uuid4().hex)
            elif error := _error_of(done, call):
                self._calls.pop(call.key).result.set_exception(error)
            else:
                self._record_duration(call)
                self._finished[call.key] = self._calls.pop(call.key)
                call.result.set_result(done.result())
            call.running = call.executor = call.started_at = None
            self._dispatch()


def _error_of(done: Future[Any], call: WorkerCall) -> BaseException | None:
    if done.cancelled():
        return Interrupted("Cancelled.")
    error = done.exception()
    if isinstance(error, TimeoutError):
        return Interrupted(
            f"Stopped at the time limit of {call.time_limit:g} seconds. "
            "Use fewer rows or inputs, or a simpler model."
        )
    if isinstance(error, (*CRASHES, MemoryError)):
        return Interrupted(
            "The worker stopped unexpectedly, perhaps for lack of memory. Your saved work is safe. "
            "Try again, with fewer rows or inputs if it recurs."
        )
    return error
