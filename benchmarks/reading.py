"""Reading a million rows by 30 fields beside pandas, and the memory to go on and fit a tree."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from analytics import read_table
from benchmarks.harness import Result, as_classes, mixed, seconds

ROWS = 1_000_000
# What the workers do between an upload and a tree on the board, in one fresh process.
WHOLE_JOB = """
import pathlib, resource, sys
from analytics import Partition, read_table
from analytics.compose.run import Run, Source
from analytics.workspace import tasks
path = pathlib.Path(sys.argv[1])
hash, _ = tasks.ingest(lambda: read_table(path), path.parent)
run = Run(source=Source(partition=Partition()), method="cart", target="y")
tasks.on_table(tasks.fit_and_assess, path.with_name(f"{hash}.parquet"), run)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(peak / (2**30 if sys.platform == "darwin" else 2**20))
"""


def write_sample(path: Path, rows: int) -> None:
    frame = as_classes(mixed(rows, numbers=21, categories=8)).round(5)
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame), path)


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        write_sample(path, ROWS // 10)
        peers = {"pandas": seconds(lambda: pd.read_csv(path))}
        yield Result("Read 100,000 rows by 30 fields", seconds(lambda: read_table(path)), peers)

        write_sample(path, ROWS)
        times = []
        for read in (read_table, pd.read_csv):
            start = time.perf_counter()
            read(path)
            times.append(time.perf_counter() - start)
        peak = float(subprocess.check_output([sys.executable, "-c", WHOLE_JOB, str(path)]))
        remark = (
            f"{path.stat().st_size >> 20} MB; read, stored and a tree fitted in {peak:.2f} GB of 3"
        )
        yield Result(
            "Read a million rows by 30 fields", times[0], {"pandas": times[1]}, None, remark
        )
