"""Penalised regressions agree with R's glmnet 5.0. reference/glmnet.R made its figures."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from analytics import fit
from analytics.base.cases import Cases

LINES = map(str.split, (Path(__file__).parent / "reference/glmnet.txt").read_text().splitlines())
GLMNET = {name: np.array(values, float) for name, *values in LINES}
PENALTIES = {"ridge": {}, "lasso": {}, "elastic_net": {"mixing": 0.3}}
PROBLEMS = list(product(("tall", "weighted", "wide"), ("y", "flag", "class")))
EVERY = [(*problem, penalty) for problem in PROBLEMS for penalty in PENALTIES]


def wide_rows():
    i, j = np.arange(1, 46)[:, None], np.arange(1, 71)
    frame = pd.DataFrame(np.sin(0.37 * i * i * j + j)).add_prefix("x")
    y = 2 * frame.x0 - 1.5 * frame.x1 + frame.x2 + np.cos(5 * i[:, 0])
    classes = pd.cut(y, [-9, -1, 1, 9], labels=["k1", "k2", "k3"]).astype(str)
    return frame.assign(y=y, flag=np.where(y > 0, "yes", "no"), **{"class": classes})


@pytest.fixture
def fitted(rows, monkeypatch):
    monkeypatch.setattr(Cases, "folds", lambda self, count: self.ids % count)  # as in R

    def fit_as_r(name, target, penalty, **options):
        frame, inputs = rows, [*"abcdef", "region", "sex"]
        if name == "wide":
            frame, inputs = wide_rows(), [f"x{j}" for j in range(70)]
        options |= PENALTIES[penalty] | {"weight": "w" if name == "weighted" else None}
        method = "linear" if target == "y" else "logistic"
        return fit(method, frame, target, inputs, penalty=penalty, **options)

    return fit_as_r


def coefficients(model):
    """The table's B, with a zero for each term that was dropped, and a row for each equation."""
    b, names = model.tables["Coefficients"]["B"], model.shrinkage.offered.names
    b = b.unstack() if model.target.is_category else b.to_frame().T
    b = b.reindex(columns=names, fill_value=0)
    if (flag := "sex = f (vs m)") in b:  # R has a dummy for m
        b["Constant"], b[flag] = b["Constant"] + b[flag], -b[flag]
    return b.to_numpy()


@pytest.mark.parametrize(("name", "target", "penalty"), EVERY)
def test_coefficients(fitted, name, target, penalty):
    ours = coefficients(fitted(name, target, penalty, strength=0.02, path_length=10)).ravel()
    theirs = GLMNET[f"{name}.{target}.{penalty}.b"]
    assert_allclose(ours, theirs, rtol=1e-6, atol=1e-8)
    assert np.array_equal(ours == 0, theirs == 0)


@pytest.mark.parametrize(("name", "target", "penalty"), EVERY)
def test_the_path_the_error_curve_and_the_chosen_strengths(fitted, name, target, penalty):
    tables, key = fitted(name, target, penalty, path_length=15).tables, f"{name}.{target}.{penalty}"
    strength, kept, explained, error, spread = tables["Path"].to_numpy().T
    theirs = GLMNET[f"{key}.path"].reshape(5, -1)[:, : len(strength)]
    assert len(strength) >= 10
    assert_allclose(strength, theirs[0], rtol=1e-7)
    if target != "class":  # where glmnet counts the terms of each class
        assert np.array_equal(kept[1:], theirs[1, 1:])
    assert_allclose(explained, theirs[2], atol=2e-4)
    assert_allclose(error, theirs[3], rtol=1e-3)
    assert_allclose(spread, theirs[4], atol=1e-3 * error.min())
    summary = tables["Model summary"].iloc[0]
    chosen = summary[["Strength of least error", "Strongest within one SE"]]
    assert_allclose(chosen, GLMNET[f"{key}.chosen"], rtol=1e-7)
    assert summary["Strength"] == chosen.iloc[0]


@pytest.mark.parametrize(("name", "target"), PROBLEMS)
def test_the_default_lasso_tries_and_chooses_the_strengths_that_glmnet_does(fitted, name, target):
    length, first, second, least, one_se = GLMNET[f"{name}.{target}.usual"]
    model = fitted(name, target, "lasso", strength_rule="one_se")
    strengths = model.tables["Path"]["Strength"]
    assert len(strengths) >= length
    assert_allclose(strengths[:2], [first, second], rtol=1e-7)
    assert model.strength == pytest.approx(one_se)
    assert model.tables["Model summary"]["Strength of least error"][0] == pytest.approx(least)


def test_products_and_powers(rows):
    terms = {"terms": ["a * a", "a * e", "e * sex"], "penalty": "lasso", "strength": 0.005}
    flagged = rows.assign(sex=rows.sex.map({"f": "no", "m": "yes"}))
    model = fit("linear", flagged, "y", ["a", "e", "sex"], **terms)
    assert_allclose(coefficients(model)[0], GLMNET["products"], rtol=1e-6, atol=1e-8)
