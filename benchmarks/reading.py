"""Reading clean CSV files beside pandas, and the memory to go on and fit a tree.

Arrow's own reader is timed too, as the least that reading with Arrow can cost. It checks nothing.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from analytics import read_table
from benchmarks.harness import SIZES, Result, as_classes, mixed, seconds

ROWS = 1_000_000
# What the workers do between an upload and a tree on the board, in one fresh process.
WHOLE_JOB = """
import pathlib, resource, sys
from analytics import Partition, read_table
from analytics.compose.run import Run, Source
from analytics.jobs import tasks
path = pathlib.Path(sys.argv[1])
hash, _ = tasks.ingest(lambda: read_table(path), path.parent)
run = Run(source=Source(partition=Partition()), method="cart", target="y")
tasks.on_table(tasks.fit_and_assess, path.with_name(f"{hash}.parquet"), run)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(peak / (2**30 if sys.platform == "darwin" else 2**20))
"""


def tables(rows: int) -> Iterator[tuple[str, pd.DataFrame]]:
    """Tables of 20 fields. Only the last is written with quotation marks."""
    random = np.random.default_rng(0)
    numbers = mixed(rows, numbers=17, categories=2).round(4)
    yield (
        "mostly numbers",
        numbers.assign(**{f"x{i}": random.poisson(6**i, rows) for i in range(6)}),
    )
    yield "mostly text", mixed(rows, numbers=6, categories=13).round(4)
    plain = mixed(rows, numbers=12, categories=7).round(4)
    times = np.datetime64("2015-01-01T00:00:00") + random.integers(0, 10**8, (3, rows))
    days = times.astype("M8[D]").astype(str)
    yield "with dates", plain.assign(x0=days[0], x1=days[1], x2=times[2])
    yield "with blanks", plain.mask(random.random(plain.shape) < 0.1)
    yield "quoted", plain.assign(c0=plain.c0 + ", or so")


def write(frame: pd.DataFrame, path: Path, is_quoted: bool) -> None:
    options = pyarrow.csv.WriteOptions(quoting_style="needed" if is_quoted else "none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame), path, options)


def compare(work: str, path: Path, dates: list[str]) -> Result:
    one_thread = pyarrow.csv.ReadOptions(use_threads=False)
    ours, pandas, arrow = (
        seconds(partial(read, path), 0.5)
        for read in (
            read_table,
            partial(pd.read_csv, parse_dates=dates or None),
            partial(pyarrow.csv.read_csv, read_options=one_thread),
        )
    )
    remark = f"{path.stat().st_size / 2**20:.3g} MB; Arrow alone takes {arrow:.3g}"
    return Result(work, ours, {"pandas": pandas}, 1, remark)


def run() -> Iterator[Result]:
    pa.set_cpu_count(1)
    pd.set_option("mode.max_threads", 1)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        # This goes first, since a new process starts from its parent's peak of memory.
        write(as_classes(mixed(ROWS, numbers=21, categories=8)).round(5), path, is_quoted=True)
        peak = float(subprocess.check_output([sys.executable, "-c", WHOLE_JOB, str(path)]))
        memory = f"read, stored and a tree fitted in {peak:.2f} GB of 3"
        result = compare("Read a million rows by 30 fields", path, [])
        yield result._replace(remark=f"{result.remark}; {memory}")

        for rows in (*SIZES.values(), ROWS):
            for kind, frame in tables(rows):
                write(frame, path, kind == "quoted")
                dates = ["x0", "x1", "x2"] if kind == "with dates" else []
                yield compare(f"Read {rows:,} rows, {kind}", path, dates)
