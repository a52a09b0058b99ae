"""How much memory the workers' calls may take, and which call gives way when they take more.

A call's memory is what its worker holds beyond that of a worker which has just started.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from analytics.jobs.executors import WorkerCall
from analytics.runtime.memory import FLOAT_BYTES, GB, MB
from analytics.storage import quotas

SHARE_OF_MACHINE = 0.5
STUDENT_BYTES, STUDENT_SHARE = 1.5 * GB, 1 / 3  # of the budget; a student gets the smaller
TABLE_COPIES = 12  # an automatic comparison's arrays, in copies of its table as floats
ROW_OVERHEAD = 10  # floats beside a row's own, such as its weight, its part and its predictions
SMALL_BYTES = 100 * MB  # a call that adds less to its worker neither gives way nor makes another
CONTAINER_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)


def default_budget() -> float:
    sizes = [psutil.virtual_memory().total]
    for path in CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # no container, or the limit is "max"
            sizes.append(int(path.read_text("utf-8")))
    return SHARE_OF_MACHINE * min(sizes)


@lru_cache(maxsize=1_024)
def _allowance_for(table: Path) -> int:
    """What it takes to fit the usual models to a table."""
    with suppress(OSError, pa.ArrowInvalid):  # the call itself will say that it is lost
        about = pq.read_metadata(table)
        return int(TABLE_COPIES * about.num_rows * (about.num_columns + ROW_OVERHEAD) * FLOAT_BYTES)
    return 0


@dataclass(frozen=True)
class MemoryBudget:
    total: float  # bytes, for all the calls that are running
    given_tables: Callable[[str], Sequence[Path]] = lambda student: ()  # by their teacher

    def allowance(self, owner: str) -> float:
        """For one owner's running calls together."""
        if not quotas.is_student(owner):
            return self.total
        usual = min(STUDENT_BYTES, STUDENT_SHARE * self.total)
        return min(self.total, max([usual, *map(_allowance_for, self.given_tables(owner))]))

    def has_room(self, call: WorkerCall, running: Sequence[WorkerCall]) -> bool:
        """A call that has had to give way waits until what it took then is free."""
        large = [other for other in running if other.peak - other.inherited > SMALL_BYTES]
        return not call.gave_way or all(
            call.peak + sum(other.peak for other in sharing) <= limit
            for sharing, limit in self._limits(call, large)
            if sharing
        )

    def next_to_give_way(self, running: Sequence[WorkerCall]) -> WorkerCall | None:
        """Of calls that fit alone but not together, the largest. It goes back to the queue.

        A student's goes before the teacher's, and one that has given way before goes last.
        """
        large = [call for call in running if call.memory - call.inherited > SMALL_BYTES]
        crowded = [
            call
            for call in large
            for sharing, limit in self._limits(call, large)
            if len(sharing) > 1 and sum(own.memory for own in sharing) > limit
        ]
        return max(
            crowded,
            key=lambda call: (quotas.is_student(call.owner), not call.gave_way, call.memory),
            default=None,
        )

    def _limits(
        self, call: WorkerCall, large: list[WorkerCall]
    ) -> Iterator[tuple[list[WorkerCall], float]]:
        """The large calls that share this one's allowance, and then those that share the budget.

        One that the teacher has joined has another allowance, so it is no longer the student's.
        """
        account = call.owner, call.allowance
        yield (
            [other for other in large if (other.owner, other.allowance) == account],
            call.allowance,
        )
        yield large, self.total
