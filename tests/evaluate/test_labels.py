"""The board's figures mean what their labels say."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from analytics.base.partition import TEST, TRAIN
from analytics.base.report import Report
from analytics.evaluate.aligned import AlignedModels, ComparedModel
from analytics.evaluate.comparison import MetricsQuestion
from analytics.evaluate.decisions import Curves, Cutoff, Profit
from analytics.evaluate.predictions import Predictions
from analytics.printing import shown


def align(actual, probabilities, positive):
    """The same rows twice, as training rows and as test rows."""
    size, classes = 2 * len(actual), tuple("abc"[: probabilities.shape[1]])
    twice = np.tile(probabilities, (2, 1))
    parts = np.repeat([TRAIN, TEST], len(actual))
    predictions = Predictions(
        "y", classes, 0, np.arange(size), parts, np.ones(size), np.tile(actual, 2),
        twice.argmax(axis=1), twice,
    )  # fmt: skip
    return AlignedModels(
        [ComparedModel("Model", 0, {}, Report(), predictions, "same")], positive=positive
    )


def two_classes(actual, chances):
    return align(np.array(actual), np.column_stack([1 - np.array(chances), chances]), "b")


def test_auc_of_three_classes_is_their_mean_unless_it_names_one():
    random = np.random.default_rng(0)
    actual, probabilities = random.integers(3, size=90), random.dirichlet([1, 1, 1], 90)
    aligned = align(actual, probabilities, "c")
    mean = roc_auc_score(actual, probabilities, multi_class="ovr")
    figures = Curves(show="roc").answer(aligned).tables["On the test rows"].loc["Model"]
    assert figures["AUC"] == pytest.approx(mean)
    assert figures["AUC for “c”"] == pytest.approx(roc_auc_score(actual == 2, probabilities[:, 2]))
    scoreboard = MetricsQuestion().answer(aligned).blocks[0]
    scores = {score["name"]: score["values"] for score in scoreboard.data["models"][0]["scores"]}
    assert scores["AUC"]["test"] == pytest.approx(mean)
    assert "AUC is the mean over the 3 classes" in scoreboard.note


def test_a_typed_cutoff_is_used_and_printed_exactly():
    aligned = two_classes([1, 1, 0, 0], [0.9, 0.879, 0.875, 0.1])
    matrices, chart = Cutoff.parse({"cutoff": "0.879"}).answer(aligned).blocks
    assert matrices.data["models"][0]["counts"] == [[2, 0], [0, 2]]
    assert matrices.title.endswith("at least 0.879")
    assert dict(zip(chart.series[0].x, chart.series[0].y, strict=True))[0.879] == 10


def test_the_peak_s_cutoff_as_printed_gives_the_peak_profit():
    aligned = two_classes([1, 1, 0, 0], [0.9, 0.878649, 0.87831, 0.1])
    table = Profit().answer(aligned).blocks[-1]
    figures, name = table.frame().loc["Model"], "Cut-off at the peak"
    typed = Cutoff.parse({"cutoff": shown(figures[name], table.formats[name])})
    assert (
        typed.answer(aligned).blocks[0].data["models"][0]["profit"] == figures["Peak profit"] == 10
    )
