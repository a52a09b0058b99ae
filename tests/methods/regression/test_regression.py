import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from analytics import Partition, fit, read_table
from analytics.compose.example import example_frame

FRAME = example_frame(500).dropna()
INPUTS = ["age", "income", "region"]
DESIGN = sm.add_constant(pd.get_dummies(FRAME[INPUTS], dtype=float).drop(columns="region_west"))


def test_linear_agrees_with_statsmodels():
    tables, theirs = fit("linear", FRAME, "spend", INPUTS).tables, sm.OLS(FRAME.spend, DESIGN).fit()
    assert np.allclose(
        tables["Coefficients"][["B", "Std. error", "p"]].T,
        [theirs.params, theirs.bse, theirs.pvalues],
    )
    assert tables["ANOVA"].loc["Regression", "F"] == pytest.approx(theirs.fvalue)


@pytest.mark.parametrize("target", ["left", "plan"])
def test_logistic_agrees_with_statsmodels(target):
    ours = fit("logistic", FRAME, target, INPUTS).tables["Coefficients"]
    theirs = sm.MNLogit(FRAME[target].astype("category").cat.codes, DESIGN).fit(disp=0)
    assert np.allclose(ours["B"], theirs.params.T.to_numpy().ravel())
    assert np.allclose(ours["Std. error"], theirs.bse.T.to_numpy().ravel(), rtol=1e-4)


def test_separation_is_named_and_not_printed():
    frame = FRAME.assign(left=FRAME.left.where(FRAME.region != "east", "no"))
    model = fit("logistic", frame, "left", INPUTS)
    assert any("Separation: region = east" in notice.text for notice in model.notices)
    assert model.tables["Coefficients"]["B"].isna().sum() == 1


def test_the_courses_multinomial_figures(course):
    frame = read_table(course / "RiskTrain.txt").frame
    frame["INCOME"] /= 1000
    model = fit(
        "logistic", frame, "RISK", ["INCOME", "NUMKIDS", "MARITAL", "MORTGAGE"], base="good risk"
    )
    printed = [
        0.438,
        -0.056,
        0.818,
        -1.260,
        1.062,
        0.603,
        4.285,
        -0.130,
        0.153,
        -1.220,
        1.021,
        0.927,
    ]
    assert list(model.tables["Coefficients"]["B"].round(3)) == printed
    assert round(model.tables["Likelihood-ratio tests"].loc["INCOME", "Chi-square"], 3) == 302.422
    predicted = model.predict(frame)
    right = predicted.prediction == frame.RISK
    assert round(right.mean(), 3) == 0.624
    assert list(right.groupby(frame.RISK).mean().round(3)) == [0.159, 0.873, 0.368]
    assert round(predicted["p_good risk"][0], 3) == 0.692


def test_default_logistic_keeps_the_customer_rows(course):
    model = fit(
        "logistic", read_table(course / "customer_dbase.sav"), "churn", partition=Partition()
    )
    assert model.tables["Model fit"]["Rows"][0] > 0.95 * 3500
