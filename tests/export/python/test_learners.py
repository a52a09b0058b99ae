"""The code for neighbours, support vectors, clusters, and the methods that have only a relative."""

import numpy as np
import pandas as pd
import pytest

from analytics.base.partition import ALL_ROWS
from analytics.compose.assessment import assess
from analytics.compose.example import INPUTS, example_frame
from analytics.dataset.dataset import as_dataset
from tests.export.python.running import assert_same_predictions, both_ways

AWKWARD = '"""\n$x import os; \\'
NAMES = [*INPUTS[:3], AWKWARD, "member", "grade", "joined"]


@pytest.fixture(scope="module")
def data():
    """Awkward names and values, gaps, codes for categories, a date, and a category of one test row."""
    frame, random = example_frame(300), np.random.default_rng(1)
    frame["region"] = frame.region.replace({"north": "no'r\"th\n#"}).mask(random.random(300) < 0.05)
    frame["member"] = frame.member == "yes"
    frame["grade"] = random.choice([10, 2, 33], 300, p=[0.5, 0.3, 0.2])
    frame["joined"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(
        random.integers(0, 900, 300), "D"
    )
    frame["count"] = random.integers(1, 4, 300)
    frame["part"] = np.where(np.arange(300) % 4, "train", "test")
    frame.loc[0, "region"] = "unseen"
    frame.loc[[4, 5], ["left", "plan", "spend"]] = None
    return as_dataset(frame.rename(columns={"region": AWKWARD})).edit("grade", level="nominal")


def run(data, method, target=None, inputs=NAMES, **options):
    return both_ways(
        method, data, target, inputs, **{"partition": {"mode": "field", "field": "part"}} | options
    )


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("left", {}),
        ("left", {"k": 7, "cutoff": 0.3}),
        (
            "plan",
            {"k": 9, "votes": "distance", "payoffs": {"top": {"top": 5}, "plus": {"plus": 1}}},
        ),
        ("spend", {}),
        ("spend", {"k": 4, "votes": "distance"}),
    ],
)
def test_neighbours_agree(data, target, options):
    assert_same_predictions(*run(data, "knn", target, **options), tolerance=1e-5)


@pytest.mark.parametrize("target", ["left", "plan", "spend"])
@pytest.mark.parametrize("kernel", ["rbf", "linear", "polynomial"])
def test_support_vectors_agree(data, target, kernel):
    """To the solvers' tolerance."""
    fitted, script = run(data, "svm", target, kernel=kernel, c=2, tolerance=1e-5)
    assert_same_predictions(fitted, script, tolerance=1e-3)


@pytest.mark.parametrize(
    ("method", "options", "why"),
    [
        ("knn", {"inputs": ["visits", "member"], "k": 5}, "tie for the last place"),
        ("knn", {"weight": "count"}, "three neighbours"),
        ("svm", {"weight": "count"}, "without the rows' weights"),
        ("svm", {"most_rows": 100}, "a random 100"),
        ("svm", {"kernel": "sigmoid"}, "several optima"),
    ],
)
def test_the_code_says_when_it_cannot_agree(data, method, options, why):
    _, script = run(data, method, "left", **options)
    assert why in script.text.replace("\n# ", " ")
    assert "Its figures may differ" in script.text


@pytest.mark.parametrize(
    ("method", "options"),
    [
        ("kmeans", {}),
        ("kmeans", {"clusters": 5, "scaling": "range"}),
        ("kmeans", {"clusters": 3, "scaling": "none", "inputs": ["age", "income"]}),
        ("hierarchical", {"clusters": 4}),
        ("hierarchical", {"clusters": 3, "distance": "manhattan", "linkage": "complete"}),
    ],
)
def test_clusters_agree_down_to_their_numbers(data, method, options):
    fitted, script = run(data, method, partition=ALL_ROWS, **options)
    assert script.code.is_exact
    assert list(script.clusters) == list(fitted.model.labels + 1)


@pytest.mark.parametrize("weight", [None, "count"])
@pytest.mark.parametrize(
    ("method", "target"),
    [
        *(
            (method, target)
            for method in ("cart", "random_forest", "gradient_boosting", "mlp")
            for target in ("left", "spend")
        ),
        ("naive_bayes", "plan"),
    ],
)
def test_a_relative_says_so_and_does_about_as_well(data, method, target, weight):
    options = {"trees": 30} if method == "random_forest" else {}
    fitted, script = run(data, method, target, weight=weight, **options)
    page = assess(fitted).report.scores[0]
    assert "Its figures may differ" in script.text
    assert "analytics" not in script.code.packages
    assert script.figures[page.name] == pytest.approx(page.values["test"], abs=0.15)


def test_the_code_says_when_a_tie_fills_a_gap_otherwise():
    sizes = pd.Categorical(
        ["low", "high", "mid", None, "low", "high"] * 10, ["low", "mid", "high"], ordered=True
    )
    frame = example_frame(60).assign(size=sizes)
    _, script = both_ways("svm", frame, "left", ["age", "size"], partition=ALL_ROWS)
    assert "two commonest values" in script.text


def test_a_sealed_models_file_has_no_test_rows(data):
    _, script = run(data, "knn", "left", sealed=True)
    assert set(script.data["part_"]) == {"train"}
    assert "flatter" in script.text
