"""How a worker keeps a call within its allowance of memory, and tidies up afterwards."""

import gc
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa

from analytics.jobs.worker import resident_bytes
from analytics.runtime.memory import (
    MB,
    RESULT_SHARE,
    USE_LESS,
    OverAllowance,
    allowing,
    check_result_size,
    clear_frames,
    size_text,
)
from analytics.runtime.pickling import large_pickles_in, pickled_size
from analytics.storage.tables import load_table

LARGE_GROWTH = 100 * MB  # after a call that adds less, a worker has nothing worth freeing
_large_tables: set[Path] = set()  # those that `load_table` may still hold


def run_within(
    allowance: float, models: Path | None, function: Callable[..., Any], *arguments: Any
) -> Any:
    """Run a call. Any large model that it makes goes in the folder `models`, under its table."""
    tables = [value for value in arguments if isinstance(value, Path)]
    if tables and not _large_tables.issubset(tables):
        _large_tables.clear()
        load_table.cache_clear()  # or they would count against this call
        _free_memory()
    before = resident_bytes()
    folder = models / tables[0].stem if models and tables else None
    try:
        with allowing(allowance), large_pickles_in(folder):
            result = function(*arguments)
            if resident_bytes() > RESULT_SHARE * allowance:
                check_result_size(pickled_size(result), "The result", "Use fewer rows.")
        return result
    except Exception as error:
        clear_frames(error)  # whose arrays would last until the next call
        raise
    finally:
        if resident_bytes() - before > LARGE_GROWTH:
            _large_tables.update(tables)
            _free_memory()


def over_allowance(allowance: float) -> OverAllowance:
    """For a call that was stopped, since no estimate foresaw its size."""
    return OverAllowance(
        f"Stopped, since it needed more memory than your allowance, which is "
        f"{size_text(allowance)}. Your saved work is safe. {USE_LESS}"
    )


def _free_memory() -> None:
    gc.collect()
    pa.default_memory_pool().release_unused()
