"""What the benchmarks share: the data, the stopwatch and a way to call R."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

SIZES = {"small": 5_000, "large": 100_000}


class Result(NamedTuple):
    work: str
    ours: float  # seconds
    peers: dict[str, float]  # where no library does the job, a yardstick of what it needs
    target: float | None = None  # how many times faster than the fastest peer
    remark: str = ""  # such as both sides' accuracy

    @property
    def ratio(self) -> float | None:
        return min(self.peers.values()) / self.ours if self.peers else None


def mixed(rows: int, seed: int = 0, numbers: int = 15, categories: int = 5) -> pd.DataFrame:
    """Simulated inputs with curves and interactions, and the target `y`, a number."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        random.normal(size=(rows, numbers)), columns=[f"x{i}" for i in range(numbers)]
    )
    for i in range(categories):
        frame[f"c{i}"] = random.choice([f"level {k}" for k in range(3 + i % 5)], rows)
    signal = (
        frame.x0 - 0.7 * frame.x1 + 0.6 * frame.x2 * frame.x3 + 0.4 * frame.x4**2 + 0.2 * frame.x5
    )
    return frame.assign(y=signal + (frame.c1 == "level 1") + random.logistic(size=rows))


def as_classes(frame: pd.DataFrame) -> pd.DataFrame:
    is_number = frame.y.dtype.kind == "f"
    return frame.assign(y=np.where(frame.y > 1, "yes", "no")) if is_number else frame


def coded(frame: pd.DataFrame) -> np.ndarray:
    """The simulated numbers are already in standard units, so the peer is spared scaling them."""
    return pd.get_dummies(frame.drop(columns="y")).to_numpy(np.float32)


def widths(rows: int, seed: int = 0) -> Iterator[tuple[str, pd.DataFrame]]:
    """The usual inputs, then so few that a k-d tree wins, then so many that a matrix product does."""
    usual = mixed(rows, seed)
    yield "20 inputs", usual
    for few in (2, 5):
        yield f"{few} inputs", usual[[*usual.columns[:few], "y"]]
    yield "200 inputs", mixed(rows, seed, numbers=195)


def awkward_shapes() -> Iterator[tuple[str, pd.DataFrame]]:
    """Tables unlike those that the methods were tuned on. `y` is still a number."""
    random, plain = np.random.default_rng(1), mixed(5_000, seed=1)
    yield "500 fields", mixed(2_000, seed=1, numbers=450, categories=50)
    yield "2,000 categories", plain.assign(c0=random.integers(0, 2_000, len(plain)).astype(str))
    incomplete = plain.drop(columns="y").mask(random.random((len(plain), 20)) < 0.3)
    yield "30 % missing", incomplete.assign(y=plain.y)
    yield "20 classes", plain.assign(y=pd.qcut(plain.y, 20).astype(str))
    yield "a million rows", mixed(1_000_000, seed=1)


def yardstick(frame: pd.DataFrame) -> dict[str, float]:
    """The least that any job on the table needs: the time to put each column in order."""
    taken = seconds(lambda: [column.factorize(sort=True) for _, column in frame.items()], 0.2)
    return {"sorting each column": taken}


def growth(work: str, fewer: float, tenfold: float) -> Result:
    """Ten times the rows may cost 13 times the time."""
    peers = {"ten times a tenth of the rows": 10 * fewer}
    return Result(f"Growth: {work}", tenfold, peers, 10 / 13, f"{tenfold / fewer:.1f} times")


def once(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def seconds(work: Callable[[], object], budget: float = 2.0) -> float:
    """The best of several warm runs."""
    work()
    times: list[float] = []
    while len(times) < 2 or (sum(times) < budget and len(times) < 40):
        times.append(once(work))
    return min(times)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """Slow work runs once; quick work gets the best of several runs."""
    start = time.perf_counter()
    result = work()
    first = time.perf_counter() - start
    return first if first > 3 else seconds(work, 1), result


def run_r(code: str, frame: pd.DataFrame) -> str:
    """Run R with `frame` as `d`, and return what it prints. RSCRIPT says where R is."""
    rscript = os.environ.get("RSCRIPT") or shutil.which("Rscript")
    if not rscript:
        raise ModuleNotFoundError("R is not installed; put Rscript on PATH or set RSCRIPT")
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(Path(folder, "d.csv"), index=False)
        Path(folder, "code.R").write_text(f'd <- read.csv("d.csv")\n{code}')
        return subprocess.check_output([rscript, "code.R"], cwd=folder, text=True)


def r_seconds(library: str, call: str, frame: pd.DataFrame) -> float:
    """The best of several warm runs of `call`, coding text as factors each time, as ours must."""
    code = f"""
        suppressMessages(library({library})); raw <- d
        work <- function() {{ d[] <- lapply(raw, function(v) if (is.character(v)) factor(v) else v); {call} }}
        once <- function() {{ start <- Sys.time(); work(); as.numeric(Sys.time() - start, units = "secs") }}
        cat(min(replicate(max(1, min(20, 2 %/% once())), once())))
    """
    return float(run_r(code, frame))
