"""Changes to the data that should change no prediction. Every registered method takes part."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics import fit
from analytics.base.method import ForecastMethod
from analytics.compose.example import example_arguments, example_frame
from analytics.compose.registry import method_class, method_keys

FORECASTS = [key for key in method_keys() if issubclass(method_class(key), ForecastMethod)]
BY_ROW = [key for key in method_keys() if key not in FORECASTS]
# These draw rows or starting values at random, so the order of rows or categories acts as a seed.
RANDOM = {
    "anomaly", "auto", "ensemble", "gradient_boosting", "kmeans", "knn", "mlp", "random_forest",
    "rbf_network", "svm",
}  # fmt: skip
DETERMINISTIC = [key for key in BY_ROW if key not in RANDOM]
# Options that shorten a fit, or that switch off its random draws.
OPTIONS = {
    "cart": {"prune": False},
    "quest": {"prune": False},
    "decision_list": {"min_rows": 20},
    "pca": {"components": 2, "inputs": ["age", "income", "visits", "spend"]},
    "hierarchical": {"clusters": 3},
    "divisive": {"clusters": 3},
    "mlp": {"max_cycles": 10},
    "random_forest": {"trees": 5},
    "gradient_boosting": {"trees": 10},
}
SEEDS = given(seed=st.integers(0, 10_000))
FEW = settings(max_examples=3)


def predicted(key, train, rows, **more):
    arguments = next(example_arguments(method_class(key))) | OPTIONS.get(key, {}) | more
    return fit(key, train, **arguments).predict(rows).select_dtypes("number")


def assert_same(first, second):
    assert first.notna().any().any()
    assert np.allclose(first, second, atol=1e-6, equal_nan=True)


def frame_of(seed):
    return example_frame(200, seed).dropna()


def factor_of(seed):
    """Not a power of two, which would leave every rounding error as it was."""
    return 10 ** np.random.default_rng(seed).uniform(-6, 6)


@pytest.mark.parametrize("key", DETERMINISTIC)
@FEW
@SEEDS
def test_row_order(key, seed):
    frame = frame_of(seed)
    shuffled = frame.sample(frac=1, random_state=seed)
    assert_same(predicted(key, frame, frame), predicted(key, shuffled, frame))


@pytest.mark.parametrize("key", BY_ROW)
@FEW
@SEEDS
def test_rescaling_an_input(key, seed):
    frame = frame_of(seed)
    scaled = frame.assign(age=frame.age * factor_of(seed))
    assert_same(predicted(key, frame, frame), predicted(key, scaled, scaled))


@pytest.mark.parametrize("key", BY_ROW)
@FEW
@SEEDS
def test_renaming_categories(key, seed):
    frame, names = frame_of(seed), ["east", "north", "south", "west"]
    new = list("abcd") if key in RANDOM else np.random.default_rng(seed).permutation(list("abcd"))
    renamed = frame.assign(region=frame.region.map(dict(zip(names, new, strict=True))))
    assert_same(predicted(key, frame, frame), predicted(key, renamed, renamed))


@pytest.mark.parametrize("key", DETERMINISTIC)
@FEW
@SEEDS
def test_weights_against_repeated_rows(key, seed):
    frame = frame_of(seed)
    frame = frame.assign(w=np.random.default_rng(seed).integers(1, 4, len(frame)))
    repeated = pd.DataFrame(frame.loc[frame.index.repeat(frame.w)])
    assert_same(predicted(key, frame, frame, weight="w"), predicted(key, repeated, frame))


@pytest.mark.parametrize("key", FORECASTS)
@FEW
@SEEDS
def test_rescaling_a_series(key, seed):
    sales, factor = example_frame(72, seed)[["sales"]], factor_of(seed)
    plain, scaled = (
        fit(key, series, "sales", period=12).forecast(6) for series in (sales, sales * factor)
    )
    assert np.allclose(plain.forecast, scaled.forecast / factor, rtol=1e-4)
