import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference

from analytics import fit
from analytics.compose.example import example_frame
from analytics.evaluate import metrics
from analytics.evaluate.cautions import cautions
from analytics.evaluate.predictions import Predictions

ROWS = 200


def predictions(random, classes, actual, predicted, probabilities):
    weights = random.integers(1, 4, ROWS).astype(float)
    return Predictions(
        "y",
        classes,
        1,
        np.arange(ROWS),
        np.zeros(ROWS, int),
        weights,
        actual,
        predicted,
        probabilities,
    )


@given(st.integers(0, 999), st.sampled_from([2, 3]))
def test_class_metrics_agree_with_scikit_learn(seed, classes):
    random = np.random.default_rng(seed)
    tied = random.integers(1, 5, (ROWS, classes))
    shares, actual = tied / tied.sum(axis=1, keepdims=True), random.integers(0, classes, ROWS)
    p = predictions(random, tuple("abc"[:classes]), actual, shares.argmax(axis=1), shares)
    p, weighted = Predictions.from_bytes(p.to_bytes()), {"sample_weight": p.weights}
    area = reference.roc_auc_score(
        actual, shares if classes > 2 else shares[:, 1], multi_class="ovr", **weighted
    )
    assert metrics.auc(p) == pytest.approx(area)
    assert metrics.accuracy(p) == pytest.approx(
        reference.accuracy_score(actual, p.predicted, **weighted)
    )
    assert metrics.log_loss(p) == pytest.approx(reference.log_loss(actual, shares, **weighted))
    found = reference.precision_recall_fscore_support(actual, p.predicted, **weighted)
    assert (metrics.precision(p), metrics.sensitivity(p)) == pytest.approx(
        (found[0][1], found[1][1])
    )
    assert np.allclose(
        metrics.confusion(p), reference.confusion_matrix(actual, p.predicted, **weighted)
    )


def test_number_metrics_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    actual, guess = random.normal(size=(2, ROWS))
    p = predictions(random, (), actual, guess, np.empty((ROWS, 0)))
    for ours, theirs in [
        (metrics.rmse, reference.root_mean_squared_error),
        (metrics.mae, reference.mean_absolute_error),
        (metrics.r_squared, reference.r2_score),
    ]:
        assert ours(p) == pytest.approx(theirs(actual, guess, sample_weight=p.weights))


def test_giveaways_are_named_and_honest_inputs_are_not():
    frame = example_frame()
    frame = frame.assign(fee=frame.spend.where(frame.left == "yes"), echo=frame.left.str.upper())
    texts = [
        notice.text
        for notice in cautions(fit("cart", frame, "left", ["age", "fee", "echo"]).training)
    ]
    assert [text.partition(" all but")[0] for text in texts] == [
        "The values of echo",
        "The gaps in fee",
    ]
