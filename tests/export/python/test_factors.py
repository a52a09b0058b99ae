"""The code for components and factors gives the page's figures."""

import numpy as np
import pandas as pd
import pytest

from tests.export.python.running import both_ways
from tests.export.python.tables import MESSY, RENAMED, RENAMED_INPUTS, ROWS

random = np.random.default_rng(3)
causes = random.normal(size=(ROWS, 3)) @ [[1, 0.3, 0.2], [0, 1, 0.3], [0, 0, 1]]
scores = causes.repeat(3, axis=1) * random.uniform(0.8, 1.6, 9) + random.normal(size=(ROWS, 9))
TESTS = [f"test {k}" for k in range(9)]
SCORES = MESSY.join(pd.DataFrame(scores * np.arange(1, 10), columns=TESTS))
MIXED = ["age", "income", "visits", "region", "member", "owner", "rating"]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rotation": "varimax", "rule": "parallel"},
        {"rotation": "quartimax", "matrix": "covariance", "components": 3, "kaiser": False},
        {"rotation": "equamax", "weight": "share", "matrix": "covariance", "components": 3},
        {"rotation": "oblimin", "delta": -0.5, "extraction": "principal_axis"},
        {"rotation": "promax", "kappa": 3, "extraction": "maximum_likelihood", "weight": "times"},
        {"extraction": "principal_axis", "matrix": "covariance", "components": 2},
        {"inputs": MIXED},
        {"inputs": [*MIXED, "twice"], "impute": True, "weight": "times"},
        {"inputs": ["age", "income"], "components": 2},
        {"data": RENAMED, "inputs": RENAMED_INPUTS, "impute": True},
    ],
)
def test_loadings_scores_and_figures(options):
    fitted, script = both_ways("pca", **{"data": SCORES, "inputs": TESTS} | options)
    model = fitted.model
    assert script.code.is_exact, script.text
    titles = ("Pattern matrix", "Rotated loadings", "Unrotated loadings")
    page = next(model.tables[title] for title in titles if title in model.tables)
    assert list(script.pattern.index) == list(page.index)
    np.testing.assert_allclose(script.pattern, page, atol=2e-5)
    np.testing.assert_allclose(script.eigenvalues, model.eigenvalues, atol=1e-9)
    shared = model.tables["Communalities"]["Extraction"]
    np.testing.assert_allclose(script.communalities, shared, atol=2e-5)
    np.testing.assert_allclose(script.scores, model.estimate(model.cases.x), atol=1e-4)
    shown = {score.name: score.values["train"] for score in model.report.scores}
    assert script.figures == pytest.approx({name: shown[name] for name in script.figures}, 1e-5)


def test_a_rotation_that_statsmodels_does_not_find_is_said_to_differ():
    """With two fields, its search starts on level ground and stays there."""
    settings = {"components": 2, "rotation": "varimax"}
    _, script = both_ways("pca", SCORES, None, TESTS[:2], **settings)
    assert not script.code.is_exact
