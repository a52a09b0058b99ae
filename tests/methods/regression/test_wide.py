"""Models of hundreds of columns, which take short cuts."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import sparse

from analytics import fit
from analytics.compose.example import INPUTS, example_frame
from analytics.methods.numerics import gram
from analytics.methods.regression.reports import common


@pytest.mark.parametrize(
    ("method", "peer"), [("linear", sm.OLS), ("logistic", sm.Logit)], ids=["linear", "logistic"]
)
def test_skipping_the_zeros_of_many_categories_changes_nothing(method, peer):
    random, rows = np.random.default_rng(0), np.arange(1_260)
    y = np.where(rows < 420, rows // 210, random.integers(0, 2, len(rows)))  # none is pure
    frame = pd.DataFrame(
        {"x": y + random.normal(size=len(y)), "shop": [f"s{row % 210:03}" for row in rows], "y": y}
    )
    design = sm.add_constant(pd.get_dummies(frame[["x", "shop"]], dtype=float).iloc[:, :-1])
    assert sparse.issparse(gram.compact(design.to_numpy()))
    theirs = peer(frame.y, design).fit(disp=0)
    level = {"y": {"level": "continuous" if method == "linear" else "flag", "role": "target"}}
    ours = fit(method, frame, "y", ["x", "shop"], field_settings=level).tables
    np.testing.assert_allclose(
        ours["Coefficients"][["B", "Std. error"]].T, [theirs.params, theirs.bse], atol=1e-6
    )
    tests = ours["Tests of effects"]["F"] if method == "linear" else ours["Wald tests"]["Wald"]
    joint = [
        theirs.wald_test(contrast, scalar=True).statistic
        for contrast in np.split(np.eye(211)[1:], [1])
    ]
    np.testing.assert_allclose(tests, joint, rtol=1e-6)


def test_unaffordable_refits_are_left_blank_and_claim_nothing(monkeypatch):
    monkeypatch.setattr(common, "MAX_REFIT_WORK", 0)
    model = fit("logistic", example_frame(60), "left", INPUTS)
    assert model.tables["Likelihood-ratio tests"]["p"].isna().all()
    assert model.tables["Wald tests"]["p"].notna().all()
    assert not any("adds" in reading for reading in model.report.readings)
