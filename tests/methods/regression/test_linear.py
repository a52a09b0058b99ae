"""Linear and generalised linear models against R (reference/reference.R) and NIST."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.datasets.longley

from analytics import InputError, Partition, fit
from analytics.methods.equations.model import OneCase
from data.claims import PLANTED, claims

INPUTS = ["a", "e", "region"]
ESTIMATES = ["B", "Std. error"]


def test_products_and_powers_are_in_the_fields_own_units(rows, agrees):
    model = fit(
        "linear",
        rows,
        "y",
        ["a", "e", "sex"],
        polynomials=["a"],
        interactions=["a", "e"],
        terms=["sex*e"],
    )
    table = model.tables["Coefficients"]
    assert list(table.index[3:]) == ["sex = f (vs m)", "a²", "a × e", "e × sex = f (vs m)"]
    agrees("products", table[ESTIMATES])
    worked = OneCase(case={"a": "40", "e": "2", "sex": "f"}).answer(model, None)[-1].frame()
    assert list(worked["Value"][:-1]) == [1, 40, 2, 1, 1600, 80, 2]
    expected = model.predict(pd.DataFrame({"a": [40], "e": [2], "sex": ["f"]})).prediction[0]
    assert worked.loc["Sum", "B × value"] == pytest.approx(expected)


def test_precision_weights_leave_the_rows_unchanged(rows, agrees):
    tables = fit("linear", rows, "y", INPUTS, precision="w").tables
    summary = tables["Model summary"]
    agrees("precision", tables["Coefficients"][[*ESTIMATES, "t", "p"]], summary["R-squared"])
    assert summary["Rows"][0] == len(rows)


def test_longley_has_twelve_correct_digits():
    """NIST's certified values: Statistical Reference Datasets, linear least squares."""
    b = [-3482258.63459582, 15.0618722713733, -0.358191792925910e-01, -2.02022980381683]
    b += [-1.03322686717359, -0.511041056535807e-01, 1829.15146461355]
    errors = [890420.383607373, 84.9149257747669, 0.334910077722432e-01, 0.488399681651699]
    errors += [0.214274163161675, 0.226073200069370, 455.478499142212]
    frame = statsmodels.datasets.longley.load_pandas().data
    table = fit("linear", frame, "TOTEMP", frame.columns[1:]).tables["Coefficients"]
    np.testing.assert_allclose(table[ESTIMATES].T, [b, errors], rtol=1e-12)


def test_a_collinear_field_is_dropped_by_tolerance_and_named(rows):
    frame = rows.assign(total=rows.a + rows.e + 0.01 * rows.b)
    model = fit("linear", frame, "y", ["total", "a", "e"])
    assert model.terms.names == ["Constant", "a", "e"]
    assert any("Dropped" in notice.text and "total" in notice.text for notice in model.notices)
    assert "total" in fit("linear", frame, "y", ["total", "a", "e"], tolerance=1e-9).terms.names


def test_inflated_claims_are_the_worst_fitted_even_when_held_out():
    frame = claims().assign(part="train")
    frame.loc[PLANTED[0] : PLANTED[0] + 20, "part"] = "test"
    model = fit("linear", frame, "claim", partition=Partition(mode="field", field="part"))
    assert set(model.tables["Worst-fitted rows"].index[:3] - 1) == set(PLANTED)
    assert all(str(row + 1) in model.report.readings[-1] for row in PLANTED)


def test_automatic_preparation_trims_merges_and_fills(rows):
    frame = rows.assign(y=rows.y + 6 * (rows.region == "north") + 9 * (rows.w == 2))
    frame.loc[0, "a"], frame.loc[1, "e"] = 500, np.nan
    model = fit(
        "linear", frame, "y", [*INPUTS, "w"], auto_prepare=True, references={"region": "east"}
    )
    assert "region = north (vs east, south or west)" in model.terms.names
    assert "w = 2 (vs 3 or 4)" in model.terms.names
    assert model.tables["Model summary"]["Rows"][0] == len(rows)
    far = model.predict(frame.iloc[[0, 0]].assign(a=[500, 5000])).prediction
    assert far.iloc[0] == far.iloc[1]


def test_a_perfect_fit_is_not_tested(rows):
    for method in ("linear", "glm"):
        model = fit(method, rows.assign(y=2 * rows.a + 1), "y", INPUTS)
        assert model.tables["Coefficients"]["p"].isna().all()
        assert any("exactly" in notice.text for notice in model.report.notices)


@pytest.mark.parametrize(
    "name",
    [
        "poisson_log",
        "poisson_square_root",
        "poisson_identity",
        "gamma_log",
        "gamma_inverse",
        "normal_log",
        "normal_identity",
    ],
)
def test_generalised_models_agree_with_r(rows, agrees, name):
    family, _, link = name.partition("_")
    model = fit(
        "glm", rows, "count" if family == "poisson" else "amount", INPUTS, family=family, link=link
    )
    agrees(
        name,
        model.tables["Coefficients"][ESTIMATES],
        model.tables["Model fit"][["Deviance, constant only", "Deviance", "Scale", "AIC"]],
        model.tables["Likelihood-ratio tests"]["Deviance without it"],
        model.predict(rows.head(3)),
        rtol=1e-5,
    )
    assert np.isfinite(model.predict(rows.head(2).assign(a=[-1e9, 1e9])).prediction).all()


def test_a_category_with_no_counts_has_no_finite_estimate(rows):
    frame = rows.assign(count=rows["count"].where(rows.region != "east", 0))
    model = fit("glm", frame, "count", INPUTS, family="poisson")
    assert any("Separation: region = east" in notice.text for notice in model.notices)
    assert model.tables["Coefficients"]["B"].isna().sum() == 1


def test_a_fit_at_the_edge_of_its_link_still_has_likelihood_ratio_tests(rows):
    frame = rows.assign(count=rows["count"].where(rows.region != "east", 0))
    tables = fit("glm", frame, "count", INPUTS, family="poisson", link="square_root").tables
    test = tables["Likelihood-ratio tests"].loc["region"]
    rise = test["Deviance without it"] - tables["Model fit"]["Deviance"][0]
    assert test["Chi-square"] == pytest.approx(rise)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("glm", {"family": "gamma"}, "b goes down to"),
        ("linear", {"terms": ["a * nothing"]}, "nothing"),
        ("linear", {"polynomials": ["region"]}, "region holds categories"),
        ("linear", {"precision": "c"}, "precision weight c"),
        ("linear", {"selection": "forward", "criterion": "misclassification"}, "does not apply"),
    ],
)
def test_refusals_name_the_cause(rows, method, options, message):
    with pytest.raises(InputError, match=message):
        fit(method, rows.assign(c=rows.c - 10), "b", INPUTS, **options)
