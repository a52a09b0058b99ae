"""The fast fits against the textbook versions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from analytics import fit
from analytics.teaching.textbook.predict.least_squares import least_squares
from analytics.teaching.textbook.predict.logistic import logistic_regression


def simulate(seed):
    """A frame of inputs, the same as numbers with a dummy for yes, and a signal in them."""
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(100 + 80 * seed, 1 + seed))
    is_member = random.random(len(numbers)) < 0.4
    signal = numbers @ random.normal(0, 0.5, 1 + seed) + is_member - 0.5
    numbers = numbers * random.uniform(0.1, 20, 1 + seed) + 3
    frame = pd.DataFrame(numbers).add_prefix("x").assign(member=np.where(is_member, "yes", "no"))
    return frame, np.column_stack([numbers, is_member]), signal + random.logistic(size=len(signal))


@pytest.mark.parametrize("seed", range(5))
def test_linear_regression_is_least_squares(seed):
    frame, x, y = simulate(seed)
    model, expected = fit("linear", frame.assign(y=y), "y"), least_squares(x, y)
    coefficients, influential = model.tables["Coefficients"], model.tables["Most influential rows"]
    assert_allclose(coefficients["B"], expected.b, rtol=1e-9)
    assert_allclose(coefficients["Std. error"], expected.standard_errors, rtol=1e-9)
    assert_allclose(model.tables["Model summary"]["R-squared"], expected.r_squared, rtol=1e-9)
    assert_allclose(y - model.predict(frame).prediction, expected.residuals, atol=1e-10)
    cook = expected.cooks_distances[influential.index - 1]
    assert_allclose(influential["Cook's distance"], cook, rtol=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_logistic_regression_takes_newtons_steps(seed):
    frame, x, score = simulate(seed)
    model = fit("logistic", frame.assign(y=np.where(score > 0, "yes", "no")), "y")
    steps = list(logistic_regression(x, (score > 0) * 1.0))
    history = model.tables["Iteration history"].to_numpy()
    path = [[step.deviance, *step.b] for step in steps[: len(history)]]
    assert_allclose(history, path, rtol=1e-9, atol=1e-12)
    coefficients, final = model.tables["Coefficients"], steps[-1]
    assert_allclose(coefficients[["B", "Std. error"]].T, [final.b, final.standard_errors], 1e-8)
    assert_allclose(model.predict(frame).p_yes, final.p, rtol=1e-8)
