"""The queue in front of the workers. It is fair between owners, and keeps room for short calls.

Nobody knows how long a call will take until one like it has run. So while long calls hold the main
workers, others are tried on spare `quick` ones, and pre-empted if they run long while others wait.

The pool also stops a call that passes its time limit or its allowance of memory.
"""

import math
import shutil
import threading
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
from analytics.jobs.allowance import over_allowance
from analytics.jobs.budget import MemoryBudget, default_budget
from analytics.jobs.executors import Executor, LocalExecutor, WorkerCall
from analytics.jobs.worker import CRASHES
from analytics.runtime.clock import TICK_SECONDS, running_time
from analytics.runtime.memory import USE_LESS, OverAllowance
from analytics.runtime.pickling import is_lost
from analytics.storage import quotas

TIME_LIMIT = 600.0
SLOW_SECONDS = 0.5  # once a call has run this long, those behind it may use the quick workers
LONG_SECONDS = 2.0  # a call that runs this long has no right to a quick worker
HOLD_SECONDS = 0.3  # a call may wait this long for a busy worker, rather than for one to start
BARRED_SECONDS = 30  # from the quick workers, for a student whose call has cost one its process
MAX_HISTORY = 10_000


class Interrupted(InputError):
    """Work that was stopped from outside, so that trying again may succeed."""


class Pool:
    def __init__(
        self,
        workers: int,
        progress_folder: Path,
        cluster: Executor | None = None,
        budget: MemoryBudget | None = None,
        models: Path | None = None,
    ) -> None:
        """`models` is a folder for those that are too large to pass through this process."""
        self.cluster, self.budget = cluster, budget or MemoryBudget(default_budget())
        models = None if cluster else models  # another machine could not read them
        self.main = LocalExecutor(workers, models)
        self.quick = LocalExecutor(1 + workers // 8, models)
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
        allowance = self.budget.allowance(owner)
        new = WorkerCall(
            owner, key, function, arguments, limit, file, kind, family or kind, portable, allowance
        )
        with self._lock:
            if (finished := self._finished.get(key)) and is_lost(finished.result.result()):
                del self._finished[key]
            call = self._finished.get(key) or self._calls.setdefault(key, new)
            call.waiters += 1
            call.allowance = max(call.allowance, allowance)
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
            now = running_time()
            with self._lock:
                self._enforce_limits()
                for call in self._running:
                    if call.started_at is None and call.has_begun:
                        call.started_at = now  # not before: a new worker must start up
                    if call.seconds > LONG_SECONDS:
                        self._record_duration(call)
                        self._preempt_if_blocking(call)
                self._dispatch()

    def _enforce_limits(self) -> None:
        """On this machine. A cluster's workers watch their own calls."""
        for call in self._running:
            if call.worker and call.running:
                call.memory = call.worker.memory
                call.peak = max(call.peak, call.memory)
                call.stopped_for = limit_passed(
                    call.seconds, call.time_limit, call.memory, call.allowance
                )
                if call.stopped_for:
                    call.granted = call.allowance
                    call.running.cancel()
        is_short = self.main.memory + self.quick.memory > self.budget.total
        for executor in (self.main, self.quick):
            executor.shrink_idle(at_once=is_short)
        if (largest := self.budget.next_to_give_way(self._running)) and largest.running:
            largest.gave_way = True
            largest.running.cancel()

    def _dispatch(self) -> None:
        while not self._closed.is_set() and (chosen := self._choose()):
            call, executor = chosen
            call.granted = call.allowance
            call.executor, call.running = executor, executor.schedule(call)
            call.running.add_done_callback(partial(self._finish, call))

    def _choose(self) -> tuple[WorkerCall, Executor] | None:
        """The oldest call of the owner who has the fewest running, and an executor with room."""
        running = self._running
        # A worker that a student's call has cost its process stays theirs until it has started again.
        # However often that happens, the other workers are left to the class.
        places = [(call.owner, call.executor) for call in running]
        for local in (self.main, self.quick):
            places += [(owner, local) for owner in local.restarts if quotas.is_student(owner)]
        held, load = Counter(places), Counter(executor for _, executor in places)
        remote = self.cluster if self.cluster and self.cluster.size else self.main
        executors = [self.main, remote]
        if any(call.seconds > SLOW_SECONDS or self._was_long.get(call.kind) for call in running):
            executors.append(self.quick)
        if not (free := {executor for executor in executors if load[executor] < executor.size}):
            return None
        owners = Counter(owner for owner, _ in places)

        def has_room(call: WorkerCall, executor: Executor) -> bool:
            # Its owner's last call may well end before another worker has done its imports.
            is_new = running_time() - call.queued_at < HOLD_SECONDS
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

        waiting = [call for call in self._waiting if self.budget.has_room(call, running)]
        for call in sorted(waiting, key=lambda call: owners[call.owner]):
            if has_room(call, executor := remote if call.portable else self.main):
                return call, executor
        short = [
            call for call in waiting if has_room(call, self.quick) and self._may_be_short(call)
        ]
        short.sort(key=lambda call: (owners[call.owner], self._chance_long(call)))
        return (short[0], self.quick) if short else None

    def _may_be_short(self, call: WorkerCall) -> bool:
        if quotas.is_student(call.owner) and self.quick.since_restart(call.owner) < BARRED_SECONDS:
            return False
        return not (call.preempted or call.gave_way or self._was_long.get(call.kind))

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
            error = call.stopped_for if done.cancelled() else done.exception()
            is_allowed_more = isinstance(error, OverAllowance) and call.allowance > call.granted
            if call.waiters and (is_allowed_more or (done.cancelled() and not error)):
                # It keeps its place in the queue.
                call.progress_file = call.progress_file.with_name(uuid4().hex)
            elif error or done.cancelled():
                self._calls.pop(call.key).result.set_exception(_explained(error))
            else:
                self._record_duration(call)
                self._finished[call.key] = self._calls.pop(call.key)
                call.result.set_result(done.result())
            call.running = call.executor = call.worker = call.started_at = call.stopped_for = None
            call.memory = 0
            self._dispatch()


def limit_passed(
    seconds: float, time_limit: float, memory: int, allowance: float
) -> Exception | None:
    """Why a running call must stop, if it must."""
    if seconds > time_limit:
        return Interrupted(f"Stopped at the time limit of {time_limit:g} seconds. {USE_LESS}")
    return over_allowance(allowance) if memory > allowance else None


def _explained(error: BaseException | None) -> BaseException:
    if error is None:
        return Interrupted("Cancelled.")
    if isinstance(error, OverAllowance):
        return Interrupted(str(error))
    if isinstance(error, (*CRASHES, MemoryError)):
        return Interrupted(
            "The worker stopped unexpectedly, perhaps for lack of memory. Your saved work is safe. "
            "Try again, with fewer rows or inputs if it recurs."
        )
    return error
