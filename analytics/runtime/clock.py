"""The clock for every time limit. It stands still while the computer sleeps.

The wall clock can be set, and on Windows even the monotonic one runs during sleep. So this one adds
up the gaps between its own readings, and of a long gap it counts only the processor time used.
Work that computes may read it as seldom as it likes. Work that waits must read it every tick.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic, process_time

TICK_SECONDS = 0.1
LONG_GAP_SECONDS = 1.0


def counted(gap: float, used: float) -> float:
    """How much counts of a gap between readings, in which `used` seconds of processor time passed."""
    return max(0, gap if gap < LONG_GAP_SECONDS else min(gap, used))


class RunningClock:
    def __init__(self) -> None:
        self._lock, self._seconds = threading.Lock(), 0.0
        self._read_at, self._used = monotonic(), process_time()

    def __call__(self) -> float:
        """Seconds from an arbitrary start."""
        with self._lock:
            read_at, used = monotonic(), process_time()
            self._seconds += counted(read_at - self._read_at, used - self._used)
            self._read_at, self._used = read_at, used
            return self._seconds


running_time = RunningClock()


@contextmanager
def ticking() -> Iterator[None]:
    """Keep the clock going, for work that may wait on other processes."""
    ended = threading.Event()

    def tick() -> None:
        while not ended.wait(TICK_SECONDS):
            running_time()

    threading.Thread(target=tick, daemon=True).start()
    try:
        yield
    finally:
        ended.set()
