"""The board's By group tab, beside Fairlearn's MetricFrame."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from fairlearn import metrics
from sklearn.metrics import accuracy_score, precision_score

from analytics.base.partition import TEST
from analytics.base.report import Report
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.evaluate.aligned import AlignedModels, ComparedModel
from analytics.evaluate.groups.question import ByGroup
from analytics.evaluate.predictions import Predictions
from benchmarks.harness import SIZES, Result, mixed, once, seconds

RESAMPLES = 100  # few for an interval, which favours the peer
RATES = {
    "Selection rate": metrics.selection_rate,
    "True positive rate": metrics.true_positive_rate,
    "False positive rate": metrics.false_positive_rate,
    "Precision": precision_score,
    "Accuracy": accuracy_score,
}


def by_group(rows: Predictions, data: Dataset) -> Report:
    model = ComparedModel("Model", 0, {}, Report(), rows, "")
    return ByGroup(field="c2").answer(AlignedModels([model], table=lambda: data))


def run() -> Iterator[Result]:
    for size, n in SIZES.items():
        frame = mixed(n)
        p = 1 / (1 + np.exp(1 - frame.x0.to_numpy()))
        actual, predicted = 1 * (frame.y.to_numpy() > 1), 1 * (p > 0.5)
        shared = np.arange(n), np.full(n, TEST), np.ones(n)
        rows = Predictions("y", ("no", "yes"), 1, *shared, actual, predicted, np.c_[1 - p, p])
        ours = partial(by_group, rows, as_dataset(frame))
        theirs = partial(
            metrics.MetricFrame,
            metrics=RATES,
            y_true=actual,
            y_pred=predicted,
            sensitive_features=frame.c2,
        )
        figures = ours().tables["Figures by group"][list(RATES)].to_numpy()
        gap = np.abs(figures - theirs().by_group.to_numpy()).max()
        peers = {"Fairlearn, no intervals": seconds(theirs)}
        if size == "small":  # on the large table they take minutes
            intervals = partial(theirs, n_boot=RESAMPLES, ci_quantiles=[0.025, 0.975])
            peers["with intervals"] = once(intervals)
        yield Result(f"By group, {size}", seconds(ours), peers, 2, f"rates within {gap:.0e}")
