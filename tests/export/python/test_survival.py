"""The code for Cox regression gives the page's figures."""

import numpy as np
import pandas as pd
import pytest

from analytics.compose.example import INPUTS
from tests.export.python.running import both_ways
from tests.export.python.tables import GIVEN_PARTS, MESSY, RENAMED, RENAMED_INPUTS, ROWS

random = np.random.default_rng(2)
joined = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 300, ROWS), "D")
ended = joined + pd.to_timedelta(MESSY["months"], "D")
LIVES = MESSY.assign(
    seen=np.floor(MESSY["months"] * random.random(ROWS) * 1.1).clip(upper=MESSY["months"]),
    untied=MESSY["months"] + random.random(ROWS),
    joined=joined,
    # So rare and strong an effect makes Newton's first step overshoot.
    frail=((MESSY["months"] <= 1) & (MESSY["left"] == "yes")) | (np.arange(ROWS) == 1),
    ended=ended.mask((MESSY["left"] == "no") & (ended > "2020-10-01")),
)
NO_REGION = ["age", "income", "member"]
pytestmark = pytest.mark.filterwarnings("ignore::lifelines.exceptions.StatisticalWarning")


def cox(inputs=INPUTS, data=LIVES, **options):
    options = {"time": "months", "partition": GIVEN_PARTS} | options
    fitted, script = both_ways("cox", data, "left", inputs, **options)
    return fitted.model, script


@pytest.mark.parametrize(
    ("library", "options"),
    [
        ("PHReg", {}),
        ("PHReg", {"entry": "seen", "strata": "region", "inputs": NO_REGION, "weight": "times"}),
        ("PHReg", {"selection": "forward", "inputs": NO_REGION, "partition": {"mode": "all"}}),
        ("PHReg", {"time": "ended", "origin": "joined", "censor_at": "2020-12-31"}),
        (
            "CoxPHFitter",
            {"ties": "efron", "positive": "no", "interactions": ["age", "member"], "impute": True},
        ),
        ("CoxPHFitter", {"ties": "efron", "entry": "seen", "strata": "owner", "weight": "share"}),
        ("CoxPHFitter", {"time": "untied", "weight": "share"}),
        (
            "CoxPHFitter",
            {"ties": "efron", "data": RENAMED, "inputs": RENAMED_INPUTS, "positive": '"""'},
        ),
        ("PHReg", {"inputs": ["age", "frail"]}),
        ("CoxPHFitter", {"inputs": ["age", "joined"], "expand": "pairs", "ties": "efron"}),
    ],
)
def test_coefficients_errors_and_concordance(library, options):
    model, script = cox(**options)
    assert script.code.is_exact
    assert type(script.model).__name__ == library
    errors = script.result.bse if library == "PHReg" else script.model.standard_errors_
    ours = np.column_stack([script.coefficients, errors])
    page = model.tables["Variables in the equation"].sort_values("B")[["B", "Std. error"]]
    np.testing.assert_allclose(ours[ours[:, 0].argsort()], page, rtol=1e-5)
    shown = model.report.scores[0].values
    assert script.figures["Concordance"] == pytest.approx(shown.get("test", shown["train"]))


def test_breslow_ties_with_fractional_weights_are_said_to_differ():
    _, script = cox(weight="share")
    assert not script.code.is_exact
    efron, _ = cox(weight="share", ties="efron")
    np.testing.assert_allclose(script.coefficients, efron.coefficients[0, 1:], rtol=1e-5)


@pytest.mark.filterwarnings("ignore")
def test_a_category_without_events_differs_only_in_its_own_estimate():
    rows = LIVES.assign(safe=(LIVES["left"] == "no") & (LIVES["visits"] > 3))
    model, script = cox(["age", "safe"], rows)
    assert not script.code.is_exact
    assert script.coefficients[0] == pytest.approx(model.coefficients[0, 1], rel=1e-5)


@pytest.mark.parametrize(
    "options", [{"strata": "member"}, {"strata": "member", "entry": "seen", "weight": "share"}, {}]
)
def test_without_inputs_it_is_kaplan_meier(options):
    model, script = cox([], **options)
    assert script.code.is_exact
    for (group, time), row in model.tables["Kaplan-Meier table"].iterrows():
        assert script.curves[group].predict(float(time)) == pytest.approx(row["Survival"])
    if options == {"strata": "member"}:
        assert script.log_rank.p_value == pytest.approx(model.tables["Log-rank test"]["p"].iloc[0])
