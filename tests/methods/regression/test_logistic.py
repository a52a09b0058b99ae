"""Logistic regression against R (reference/reference.R)."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from analytics import fit
from analytics.methods.numerics import newton

INPUTS = ["a", "e", "region"]
ESTIMATES = ["B", "Std. error"]


def test_bfgs_updates_change_no_table(rows, monkeypatch):
    plain = fit("logistic", rows, "flag", INPUTS).tables
    monkeypatch.setattr(newton, "COSTLY", 0)
    patched = fit("logistic", rows, "flag", INPUTS).tables
    for title in plain.keys() - {"Iteration history"}:
        pd.testing.assert_frame_equal(patched[title], plain[title], rtol=1e-5, atol=1e-7, obj=title)


def test_grouped_fit_scale_and_concordance_agree_with_r(rows, agrees):
    tables = fit("logistic", rows, "flag", ["region", "sex"], scale="pearson").tables
    goodness = tables["Goodness of fit"]
    agrees("grouped", goodness["Chi-square"][1:], goodness.loc["Pearson", "df"])
    agrees("scaled", tables["Coefficients"]["Std. error"])
    agrees("concordance", tables["Concordance"])


@pytest.mark.parametrize(
    "contrast", ["simple", "deviation", "difference", "helmert", "repeated", "polynomial"]
)
def test_contrasts_agree_with_r(rows, agrees, contrast):
    model = fit("logistic", rows, "flag", ["a", "region"], contrast=contrast)
    agrees(contrast, model.tables["Coefficients"][ESTIMATES])


def test_precision_weights_are_scaled_to_the_rows(rows):
    ours = fit("logistic", rows, "flag", ["a", "e"], precision="w").tables
    design, weights = sm.add_constant(rows[["a", "e"]]), rows.w / rows.w.mean()
    theirs = sm.GLM(rows.flag == "yes", design, sm.families.Binomial(), var_weights=weights).fit(
        tol=1e-13
    )
    np.testing.assert_allclose(
        ours["Coefficients"][ESTIMATES].T, [theirs.params, theirs.bse], rtol=1e-5
    )
    assert ours["Model fit"]["Rows"][0] == len(rows)


@pytest.mark.parametrize("region", ["east", "west"])
def test_a_pure_category_is_named_and_not_printed(rows, region):
    frame = rows.assign(flag=rows.flag.where(rows.region != region, "no"))
    model = fit("logistic", frame, "flag", INPUTS)
    assert any(notice.text.startswith(f"Separation: region = {region}") for notice in model.notices)
    table = model.tables["Coefficients"].loc["yes"]
    assert table["B"].isna().sum() == 1
    others = (
        fit("logistic", frame[frame.region != region], "flag", INPUTS)
        .tables["Coefficients"]
        .loc["yes"]
    )
    np.testing.assert_allclose(table.loc[["a", "e"]], others.loc[["a", "e"]], rtol=1e-4)


@pytest.mark.parametrize("selection", ["enter", "stepwise", "backward"])
def test_complete_separation_names_its_field_and_survives_selection(rows, selection):
    frame = rows.assign(flag=np.where(rows.a > 52, "yes", "no"))
    model = fit("logistic", frame, "flag", INPUTS, selection=selection)
    assert any(notice.text.startswith("Separation: a can") for notice in model.notices)
    assert model.tables["Coefficients"]["B"].isna().all()
    assert model.tables["Likelihood-ratio tests"]["Chi-square"].idxmax() == "a"
    assert (model.predict(frame).prediction == frame.flag).all()


@pytest.mark.parametrize("target", ["flag", "class"])
def test_likelihood_ratios_under_separation_equal_fresh_fits(rows, target):
    frame = rows.assign(**{target: rows[target].where(rows.region != "west", rows[target][0])})
    ours = fit("logistic", frame, target, INPUTS).tables["Likelihood-ratio tests"]
    for name in INPUTS:
        fresh = fit("logistic", frame, target, [other for other in INPUTS if other != name])
        assert ours.loc[name, "-2LL without it"] == pytest.approx(fresh.solution.deviance, abs=1e-4)


def test_non_convergence_is_said(rows, monkeypatch):
    monkeypatch.setattr(newton, "MAX_ITER", 1)
    texts = [notice.text for notice in fit("logistic", rows, "flag", INPUTS).notices]
    assert any("did not converge" in text for text in texts)
    assert not any("Separation" in text for text in texts)
