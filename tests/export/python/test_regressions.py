"""The code for the regressions and discriminant analysis gives the page's figures."""

import numpy as np
import pytest

from analytics.compose.example import INPUTS
from tests.export.python.running import assert_same_predictions, both_ways
from tests.export.python.tables import (
    AWKWARD,
    CLEAN,
    GIVEN_PARTS,
    MESSY,
    RENAMED,
    RENAMED_INPUTS,
)

MORE = [*INPUTS, "owner", "rating"]
ALIASED = [*INPUTS, "twice", "northern"]
PRODUCTS = {"interactions": ["age", "region", "member"], "polynomials": ["visits"], "degree": 3}


def agreeing(method, target, inputs=INPUTS, data=MESSY, tolerance=1e-6, **options):
    options = ({} if data is CLEAN else {"partition": GIVEN_PARTS}) | options
    fitted, script = both_ways(method, data, target, inputs, **options)
    assert "analytics" not in script.code.packages
    assert_same_predictions(fitted, script, tolerance)
    return fitted.model, script


def assert_same_coefficients(model, script):
    """A ColumnTransformer has its own names and order, so each table is sorted by B."""
    result, page = script.result, model.tables["Coefficients"].sort_values("B")
    ours = np.column_stack([np.ravel(own) for own in (result.params, result.bse, result.pvalues)])
    ours = script.table.to_numpy() if hasattr(script, "table") else ours
    expected = page[["B", "Std. error", "p"]].to_numpy(float)
    np.testing.assert_allclose(ours[ours[:, 0].argsort()], expected, rtol=1e-4, atol=1e-9)


@pytest.mark.parametrize(
    "options",
    [
        {"data": CLEAN},
        {"references": {"region": "north"}, "partition": {"mode": "all"}},
        {"inputs": MORE, "impute": True, "weight": "share"},
        {"precision": "times", "selection": "stepwise"},
        {"precision": "share", "weight": "times", **PRODUCTS},
        {"inputs": ALIASED, "impute": True},
        {"inputs": [*MORE, "times"], "auto_prepare": True},
        {"inputs": ["visits", "member"], "selection": "forward", "p_enter": 1e-40},
        {"data": RENAMED, "inputs": RENAMED_INPUTS, "interactions": RENAMED_INPUTS[2:]},
        {"data": RENAMED, "inputs": RENAMED_INPUTS[:2] + RENAMED_INPUTS[3:]},
    ],
)
def test_linear(options):
    assert_same_coefficients(*agreeing("linear", "spend", **options))


def test_plain_terms_use_a_column_transformer_and_others_the_pages_names():
    assert "ColumnTransformer" in agreeing("linear", "spend")[1].text
    model, script = agreeing("linear", "spend", **PRODUCTS)
    assert list(script.X.columns) == list(model.tables["Coefficients"].index)


def test_terms_of_very_different_sizes_are_standardised_and_the_script_says_so():
    rows = CLEAN.assign(income=(CLEAN["income"] * 1e4).astype(int))
    fitted, script = both_ways("linear", rows, "spend", INPUTS, polynomials=["income"], degree=4)
    assert not script.code.is_exact
    np.testing.assert_allclose(script.predicted, fitted.model.estimate(fitted.model.test.x))


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("left", {"data": CLEAN, "cutoff": 0.3}),
        ("left", {"base": "yes", "weight": "times", "precision": "share", "scale": "deviance"}),
        ("owner", {"inputs": ["region", "member"], "scale": "pearson", "contrast": "deviation"}),
        ("left", {"inputs": MORE, "contrast": "helmert", "interactions": ["owner", "rating"]}),
        ("left", {"inputs": MORE, "contrast": "polynomial", "contrast_fields": ["rating"]}),
        ("left", {"recipe": [{"step": "balance"}], "selection": "backward"}),
        ("plan", {"base": "plus", "scale": "pearson"}),
        ("plan", {"weight": "times", "impute": True}),
        ("plan", {"data": RENAMED, "inputs": RENAMED_INPUTS}),
    ],
)
def test_logistic(target, options):
    assert_same_coefficients(*agreeing("logistic", target, **options))


def test_a_multinomial_model_with_fractional_weights_is_scikit_learns():
    model, script = agreeing("logistic", "plan", weight="share")
    np.testing.assert_allclose(
        np.sort(script.coefficients, axis=None), np.sort(model.coefficients, axis=None), atol=1e-5
    )


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("target", ["left", "plan"])
def test_under_separation_the_script_runs_and_says_that_it_differs(target):
    rows = CLEAN.assign(giveaway=np.where(CLEAN[target] == CLEAN[target][0], CLEAN["member"], "no"))
    fitted, script = both_ways("logistic", rows, target, ["age", "giveaway"])
    assert not script.code.is_exact
    page = fitted.model.estimate(fitted.model.test.x)
    np.testing.assert_allclose(script.probabilities, page, atol=1e-4)


@pytest.mark.filterwarnings("ignore::statsmodels.tools.sm_exceptions.DomainWarning")
@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("visits", {"family": "poisson"}),
        ("visits", {"family": "poisson", "link": "square_root", "scale": "pearson"}),
        ("visits", {"link": "log", "weight": "times"}),
        ("spend", {"family": "poisson", "link": "inverse"}),
        ("spend", {"family": "gamma", "precision": "share", "weight": "times"}),
        ("spend", {"family": "gamma", "link": "inverse", "scale": "deviance", "weight": "share"}),
    ],
)
def test_glm(target, options):
    inputs = ["age", "income", "region"]
    assert_same_coefficients(*agreeing("glm", target, inputs, **options))


@pytest.mark.parametrize(
    ("method", "target", "options"),
    [
        ("linear", "spend", {"penalty": "lasso", "inputs": ALIASED}),
        ("linear", "spend", {"penalty": "ridge", "strength": 2, "weight": "share"}),
        ("linear", "spend", {"penalty": "elastic_net", "mixing": 0.3, "strength": 1, **PRODUCTS}),
        ("linear", "spend", {"penalty": "elastic_net", "precision": "times", "impute": True}),
        ("logistic", "left", {"penalty": "lasso", "strength_rule": "one_se", "base": "yes"}),
        ("logistic", "owner", {"penalty": "elastic_net", "strength": 0.02, "weight": "times"}),
        ("logistic", "plan", {"penalty": "ridge", "data": RENAMED, "inputs": RENAMED_INPUTS}),
        ("logistic", "plan", {"penalty": "lasso", "strength": 0.02, "base": "top"}),
    ],
)
def test_penalties(method, target, options):
    model, script = agreeing(method, target, tolerance=1e-5, **options)
    ours, page = np.ravel(script.coefficients), model.coefficients[:, 1:].ravel()
    np.testing.assert_allclose(np.sort(ours[ours != 0]), np.sort(page[page != 0]), atol=1e-4)
    np.testing.assert_allclose(script.constant, model.coefficients[:, 0].squeeze(), rtol=1e-4)


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("left", {"data": CLEAN}),
        ("left", {"covariance": "separate", "selection": "stepwise"}),
        ("plan", {"priors": "sizes", "weight": "times", "inputs": ALIASED}),
        ("plan", {"covariance": "separate", "impute": True, **PRODUCTS}),
        ("plan", {"data": RENAMED, "inputs": [AWKWARD["age"]]}),
    ],
)
def test_discriminant(target, options):
    model, script = agreeing("discriminant", target, **options)
    np.testing.assert_allclose(script.eigenvalues, model.tables["Eigenvalues"]["Eigenvalue"])
    np.testing.assert_allclose(script.centroids, model.tables["Group centroids"])
    page = model.tables["Unstandardised coefficients"].iloc[1:]
    np.testing.assert_allclose(np.sort(script.coefficients, axis=0), np.sort(page, axis=0))


def test_discriminant_analysis_with_fractional_weights_is_chalkfits_own():
    fitted, script = both_ways("discriminant", MESSY, "plan", INPUTS, weight="share")
    assert "takes no weights" in script.text
    assert_same_predictions(fitted, script)
