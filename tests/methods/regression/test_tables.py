"""Every table of the classical methods, whole, against R's. reference/tables.R gave the figures."""

import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analytics import fit, methods
from analytics.base.report import Report
from analytics.compose.registry import method_class
from analytics.methods.equations.model import OneCase

REFERENCE = Path(__file__).parent / "reference"
FEW, EVERY = ["a", "e", "region"], ["a", "b", "c", "d", "e", "f", "region", "sex"]
FORWARD = {"selection": "forward"}
CASES = {
    "linear": ("linear", "y", FEW, {}),
    "prepared": ("linear", "y", ["count", "region"], {"auto_prepare": True}),
    "forward linear": ("linear", "y", EVERY, FORWARD),
    "subsets": ("linear", "y", EVERY, {"selection": "best_subsets"}),
    "gamma": ("glm", "amount", FEW, {"family": "gamma"}),
    "poisson": ("glm", "count", FEW, {"family": "poisson"}),
    "forward poisson": ("glm", "count", EVERY, FORWARD | {"family": "poisson"}),
    "binary": ("logistic", "flag", FEW, {}),
    "multinomial": ("logistic", "class", ["b", "e", "sex"], {}),
    "forward logistic": ("logistic", "flag", EVERY, FORWARD),
    "discriminant": ("discriminant", "class", ["a", "b", "d", "e"], {"priors": "sizes"}),
    "forward discriminant": ("discriminant", "class", EVERY, FORWARD),
    "components": ("pca", None, EVERY[:6], {"rotation": "varimax"}),
    "oblimin": ("pca", None, EVERY[:6], {"rotation": "oblimin"}),
    "covariances": ("pca", None, EVERY[:6], {"matrix": "covariance", "components": 2}),
    "factors": ("pca", None, EVERY[:6], {"extraction": "maximum_likelihood"}),
}
SEARCHED = ("multinomial", "forward logistic", "components", "oblimin")  # each side stops nearby
PROBES = (OneCase(case={"a": "40", "e": "2", "region": "north"}),)
AT_CUTOFF = "Classification, training rows"
FIGURES = {
    (case, title): np.array(figures.replace("NA", "nan").split(), float)
    for case, title, figures in (
        line.split(": ") for line in (REFERENCE / "tables.txt").read_text().splitlines()
    )
}


@cache
def tables_of(case):
    method, target, inputs, options = CASES[case]
    rows = pd.read_csv(REFERENCE / "rows.csv")
    model = fit(method, rows, target, inputs, **options)
    asked = [probe for probe in PROBES if target and type(probe) in method_class(method).probes]
    answers = Report(sections={probe.title: probe.answer(model, None) for probe in asked})
    if (case, AT_CUTOFF) not in FIGURES:
        return model.tables | answers.tables
    cut = fit(method, rows, target, inputs, cutoff=0.3, **options)
    counts = against_the_rest(cut.tables["Classification table"], cut.training.positive)
    return model.tables | answers.tables | {AT_CUTOFF: counts}


def against_the_rest(table, positive):
    is_positive = np.arange(len(table)) == positive
    counts = table.iloc[:, :-1].groupby(is_positive).sum().T.groupby(is_positive).sum().T
    return counts.assign(Correct=np.diag(counts) / counts.sum(axis=1))


def figures_in(table):
    """Down each column, as R lists them. A table of sentences gives the numbers in those."""
    numbers = table.select_dtypes("number")
    if numbers.empty:
        return np.array(re.findall(r"-?[\d.]+", " ".join(table.to_numpy().ravel())), float)
    return numbers.to_numpy(float).ravel(order="F")


@pytest.mark.parametrize(("case", "title"), FIGURES)
def test_a_table_agrees_with_r(case, title):
    ours = figures_in(tables_of(case)[title])
    rtol = 1e-5 if case in SEARCHED else 1e-6
    np.testing.assert_allclose(ours, FIGURES[case, title], rtol=rtol, atol=1e-12)


def test_no_table_lacks_figures_from_r():
    given = {(CASES[case][0], title) for case in CASES for title in tables_of(case)}
    assert given == {(CASES[case][0], title) for case, title in FIGURES}

    # A table that none of the cases brings out is found by its title in the source.
    packages = "regression", "equations", "selection", "discriminant", "factors"
    files = (
        file for name in packages for file in Path(methods.__file__).parent.glob(f"{name}/**/*.py")
    )
    # Those of a penalised regression are compared with glmnet's, in test_glmnet.py.
    source = "".join(file.read_text("utf-8") for file in files if file.parent.name != "penalised")
    written = set(re.findall(r'(?:Table\.of\(|Table\(\s*title=|_table\()\s*"([^"]+)"', source))
    assert len(written) > 45
    assert written <= {title for _, title in given}
