"""Every classifier at its defaults, with its report, on shapes that it was not tuned to."""

import time
from collections.abc import Iterator

import numpy as np
import pandas as pd

from analytics import InputError, Partition
from analytics.compose.assessing import assess
from analytics.compose.fitting import fit_run
from analytics.compose.opening.importance import importance
from analytics.compose.run import Run, Source
from analytics.compose.trials import predictors
from analytics.dataset.dataset import as_dataset
from analytics.workspace.warmup import warm
from benchmarks.harness import Result, as_classes, mixed


def shapes() -> Iterator[tuple[str, pd.DataFrame]]:
    random, plain = np.random.default_rng(1), as_classes(mixed(5_000, seed=1))
    yield "5,000 rows", plain
    yield "50,000 rows", as_classes(mixed(50_000, seed=1))
    yield "500 fields", as_classes(mixed(2_000, seed=1, numbers=450, categories=50))
    yield "2,000 categories", plain.assign(c0=random.integers(0, 2_000, len(plain)).astype(str))
    yield "20 classes", mixed(5_000, seed=1).assign(y=lambda it: pd.qcut(it.y, 20).astype(str))
    yield (
        "30 % missing",
        plain.drop(columns="y").mask(random.random((len(plain), 20)) < 0.3).assign(y=plain.y),
    )


def run() -> Iterator[Result]:
    warm()
    for shape, frame in shapes():
        data, inputs = as_dataset(frame), tuple(frame.columns.drop("y"))
        for key in predictors("classes"):
            spec = Run(source=Source(partition=Partition()), method=key, target="y", inputs=inputs)
            start = time.perf_counter()
            try:
                model = fit_run(spec, data)
                fitted = time.perf_counter()
                assess(spec, model, data)
            except InputError as error:
                yield Result(
                    f"{key}, {shape}", time.perf_counter() - start, {}, remark=f"refused: {error}"
                )
                continue
            end = time.perf_counter()
            remark = f"fit {fitted - start:.2g} s, report {end - fitted:.2g} s"
            if shape == "5,000 rows":
                importance(model, data)
                remark += f", then importance {time.perf_counter() - end:.2g} s"
            yield Result(f"{key}, {shape}", end - start, {}, remark=remark)
