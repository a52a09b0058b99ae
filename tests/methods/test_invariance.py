"""Changes to the data that should change no prediction."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics import fit
from analytics.compose.example import INPUTS, TARGETS, example_frame
from analytics.compose.registry import method_class

# The methods that draw nothing at random, given these options.
STEADY = {
    "cart": {"prune": False},
    "c50": {},
    "chaid": {},
    "quest": {"prune": False},
    "decision_list": {"min_rows": 20},
    "linear": {},
    "glm": {},
    "logistic": {},
    "discriminant": {},
    "naive_bayes": {},
    "bayes_net": {},
    "cox": {"time": "months"},
    "pca": {"components": 2, "inputs": ["age", "income", "visits", "spend"]},
}
# These draw rows or starting weights at random, so the order of rows or categories acts as a seed.
SEEDED = {
    "mlp": {"max_cycles": 10},
    "rbf_network": {},
    "svm": {},
    "knn": {},
    "random_forest": {"trees": 5},
    "gradient_boosting": {"trees": 10},
}
SEEDS = given(seed=st.integers(0, 10_000))
FEW = settings(max_examples=3)


def predicted(key, train, rows, **more):
    target = next((TARGETS[kind] for kind in method_class(key).targets), None)
    model = fit(key, train, target, **{"inputs": INPUTS} | (STEADY | SEEDED)[key], **more)
    return model.predict(rows).iloc[:, -1]


def frame_of(seed):
    return example_frame(200, seed).dropna()


@pytest.mark.parametrize("key", STEADY)
@FEW
@SEEDS
def test_row_order(key, seed):
    frame = frame_of(seed)
    assert np.allclose(
        predicted(key, frame, frame),
        predicted(key, frame.sample(frac=1, random_state=seed), frame),
        atol=1e-6,
    )


@pytest.mark.parametrize("key", STEADY | SEEDED)
@FEW
@SEEDS
def test_rescaling_an_input(key, seed):
    frame = frame_of(seed)
    scaled = frame.assign(age=frame.age * 2.0 ** (seed % 41 - 20))
    assert np.allclose(predicted(key, frame, frame), predicted(key, scaled, scaled), atol=1e-6)


@pytest.mark.parametrize("key", STEADY | SEEDED)
@FEW
@SEEDS
def test_renaming_categories(key, seed):
    frame, names = frame_of(seed), ["east", "north", "south", "west"]
    new = np.random.default_rng(seed).permutation(list("abcd")) if key in STEADY else list("abcd")
    renamed = frame.assign(region=frame.region.map(dict(zip(names, new, strict=True))))
    assert np.allclose(predicted(key, frame, frame), predicted(key, renamed, renamed), atol=1e-6)


@pytest.mark.parametrize("key", STEADY)
@FEW
@SEEDS
def test_weights_against_repeated_rows(key, seed):
    frame = frame_of(seed).assign(w=lambda it: np.random.default_rng(seed).integers(1, 4, len(it)))
    repeated = pd.DataFrame(frame.loc[frame.index.repeat(frame.w)])
    assert np.allclose(
        predicted(key, frame, frame, weight="w"), predicted(key, repeated, frame), atol=1e-6
    )


@pytest.mark.parametrize("key", ["smoothing", "arima"])
@FEW
@SEEDS
def test_rescaling_a_series(key, seed):
    sales, factor = example_frame(72, seed)[["sales"]], 2.0 ** (seed % 41 - 20)
    plain, scaled = (fit(key, it, "sales", period=12).forecast(6) for it in (sales, sales * factor))
    assert np.allclose(plain.forecast, scaled.forecast / factor, rtol=1e-4)
