"""Every method at its defaults, with its report and importance, on shapes it was not tuned to."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from analytics import InputError, Partition
from analytics.compose.assessment import assess
from analytics.compose.fitting import fit_run
from analytics.compose.inspection.importance import importance
from analytics.compose.registry import method_class, method_keys
from analytics.compose.run import Run, Source
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.jobs.warmup import warm
from benchmarks.harness import Result, as_classes, awkward_shapes, growth, mixed, once, yardstick

PLAIN_ROWS = (5_000, 50_000, 100_000)
OWN_LIMITS = ("svm", "knn", "hierarchical")  # these need not grow in step with the rows
REPEAT_UNDER = 0.5  # seconds; a quicker job is timed twice, to even out noise


def tables(frame: pd.DataFrame) -> Dataset:
    """The frame with a target of each kind: `y` in classes, `amount`, and a `time` to an event."""
    if frame.y.dtype.kind != "f":
        return as_dataset(frame)
    time = np.ceil(np.random.default_rng(2).exponential(365 * np.exp(-0.3 * frame.y)))
    return as_dataset(as_classes(frame).assign(amount=frame.y, time=time))


def runs(data: Dataset) -> Iterator[tuple[str, Run]]:
    inputs = tuple(name for name in data.fields if name not in ("y", "amount", "time"))
    kind = "flag" if data.field("y").level == "flag" else "classes"
    for key in method_keys():
        method = method_class(key)
        options: dict[str, Any] = {"time": "time"} if method.purpose == "survival" else {}
        run = Run(source=Source(partition=Partition()), method=key, inputs=inputs, options=options)
        if method.purpose == "forecast":  # a series has no such shapes; see `forecasting`
            continue
        if kind in method.targets and (method.purpose == "predict" or "time" in data.fields):
            yield key, run.but(target="y")
        if "amount" in data.fields and "number" in method.targets:
            yield f"{key} of a number", run.but(target="amount")
        if "amount" in data.fields and not method.targets:
            yield key, run


def timed(run: Run, data: Dataset) -> dict[str, float]:
    made = []
    taken = {"fit": once(lambda: made.append(fit_run(run, data)))}
    taken["report"] = once(partial(assess, made[0]))
    if run.build().purpose == "predict":
        taken["importance"] = once(partial(importance, made[0].model, data))
    return taken


def run() -> Iterator[Result]:
    warm()
    plain = ((f"{rows:,} rows", mixed(rows, seed=1)) for rows in PLAIN_ROWS)
    earlier: dict[tuple[str, int], float] = {}  # fit and report, by name and rows
    for shape, frame in chain(plain, awkward_shapes()):
        data, peers = tables(frame), yardstick(frame)
        for name, spec in runs(data):
            try:
                taken = timed(spec, data)
            except InputError as error:
                yield Result(f"{name}, {shape}", 0, {}, remark=f"refused: {error}")
                continue
            if sum(taken.values()) < REPEAT_UNDER:
                taken = {part: min(taken[part], again) for part, again in timed(spec, data).items()}
            remark = ", ".join(f"{part} {seconds:.2g} s" for part, seconds in taken.items())
            yield Result(f"{name}, {shape}", sum(taken.values()), peers, remark=remark)
            earlier[name, len(data)] = shown = taken["fit"] + taken["report"]
            if (fewer := earlier.get((name, len(data) // 10))) and spec.method not in OWN_LIMITS:
                yield growth(f"{name}, to {shape}", fewer, shown)
