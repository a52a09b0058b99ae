"""Exact Shapley values, against the textbook's brute force and against other programs' figures."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import logit

from analytics import fit
from analytics.compose.example import INPUTS, example_frame
from analytics.dataset.dataset import as_dataset
from analytics.methods.forests.growth import LEAF
from analytics.methods.partitioning.nodes import NONE, branch_of
from analytics.methods.shapley import rules
from analytics.teaching.textbook.judge.shapley import by_background, by_branches, shapley_values

pytestmark = pytest.mark.filterwarnings("ignore::analytics.ScoringWarning")
FRAME = example_frame(400)
GAPPY = FRAME.assign(**FRAME[INPUTS].mask(np.random.default_rng(1).random((400, 5)) < 0.12))
ROWS = pd.concat([GAPPY.head(10), GAPPY.head(1).assign(region="abroad", age=np.nan)])
NOBODY = -1


def coded(model, rows):
    return model.encode(as_dataset(rows))


def assert_matches(model, rows, worth_of, **settings):
    """`worth_of` takes a coded row."""
    found = model.explain(rows, **settings)
    assert found.attrs["method"] == "exact"
    for own, row in zip(
        found[[*model.fields_used, "base"]].to_numpy(), coded(model, rows), strict=True
    ):
        worth = worth_of(row)
        expected = [*shapley_values(worth, len(row)), worth(frozenset())]
        assert_allclose(own, expected, atol=1e-9)
    assert found.drop(columns="base").abs().max().max() > 0.01


def placed(model, node, row):
    """The field that places the row at this node, and its branch."""
    tree = model.tree
    for split in tree.splits(node):
        if (branch := branch_of(split, row[split.field])) != NONE:
            return split.field, branch
    largest = tree.largest_child(node) - tree.first_child[node]
    return NOBODY if model.fractional else tree.splits(node)[0].field, largest


def nested(model, values, row, node=0):
    tree = model.tree
    if tree.is_leaf[node]:
        return float(values[node])
    shares = tree.weight[list(tree.children(node))] / tree.weight[node]
    below = [nested(model, values, row, child) for child in tree.children(node)]
    return *placed(model, node, row), list(zip(shares, below, strict=True))


@pytest.mark.parametrize(
    ("method", "target", "options"),
    [
        ("cart", "spend", {"max_depth": 7, "prune": False}),
        ("cart", "plan", {"prune": False}),
        ("chaid", "left", {}),
        ("c50", "plan", {}),
        ("quest", "left", {}),
        ("cart", "left", {"max_branches": 4, "prune": False, "max_depth": 3}),
    ],
)
def test_a_tree_with_missing_and_unseen_values(method, target, options):
    model = fit(method, GAPPY, target, INPUTS, **options)
    values = model.values[:, model.training.positive] if model.training.classes else model.values
    assert_matches(model, ROWS, lambda row: partial(by_branches, nested(model, values, row)))


def test_a_surrogate_gets_the_credit_for_a_row_that_it_places():
    frame = FRAME.assign(twin=FRAME.age + np.random.default_rng(0).normal(0, 2, 400))
    model = fit("cart", frame.assign(y=frame.age > 45), "y", ["age", "twin"], max_depth=1)
    found = model.explain(pd.DataFrame({"age": [70, np.nan], "twin": 70.0}), of_class=True)
    assert (found[["age", "twin"]] > 0.3).to_numpy().tolist() == [[True, False], [False, True]]


def nested_binned(tree, values, row, background, weights, node=0):
    if (field := tree.field[node]) == LEAF:
        return float(values[node])
    left = np.unpackbits(tree.left_bins[node].view(np.uint8), bitorder="little")
    goes_right = 1 - left[np.append(background[field], row[field])].astype(int)
    branches = []
    for side in (0, 1):
        own, child = goes_right[:-1] == side, tree.child[node] + side
        below = nested_binned(tree, values, row, background[:, own], weights[own], child)
        branches.append((weights[own].sum() / weights.sum(), below))
    return field, goes_right[-1], branches


def sum_of_trees(model, valued, constant=0.0):
    def worth_of(row):
        bins, background = model.bins.of(row[None])[:, 0], model.bins.of(model.training.x)
        weights = model.training.weights
        trees = [nested_binned(tree, values, bins, background, weights) for tree, values in valued]
        return lambda known: constant + sum(by_branches(tree, known) for tree in trees)

    return worth_of


def test_a_weighted_forest_of_deep_trees():
    frame = GAPPY.assign(times=1 + FRAME.visits % 3)
    model = fit("random_forest", frame, "spend", INPUTS, weight="times", trees=3, min_leaf=1)
    valued = [(tree, model.scale.original(tree.values[:, 0]) / 3) for tree in model.trees]
    assert_matches(model, ROWS.tail(4), sum_of_trees(model, valued))
    mean = np.average(model.predict(frame).prediction, weights=frame.times)
    assert model.explain(ROWS).base.iloc[0] == pytest.approx(mean)


def test_boosting_in_log_odds():
    model = fit("gradient_boosting", GAPPY, "left", INPUTS, trees=8, stop_early=False)
    valued = [(tree, model.rate * tree.values[:, 0]) for (tree,) in model.rounds]
    assert_matches(model, ROWS.tail(5), sum_of_trees(model, valued, model.intercepts[0]))


def test_a_committee_of_trees_is_its_members_votes():
    model = fit("cart", GAPPY, "left", INPUTS, committee="boosting", members=3, max_depth=2)
    found = model.explain(GAPPY)
    assert found.attrs["method"] == "exact"
    assert_allclose(found.sum(axis=1), model.predict(GAPPY).p_yes, atol=1e-12)
    assert found.base.iloc[0] == pytest.approx(model.predict(GAPPY).p_yes.mean())


def asked_in_order(model, row, background, rule=0, part=0):
    """The tree that puts every condition of every rule in turn, however needless."""
    if rule == len(model.rules) or part == len(model.rules[rule]):
        return float(model.values[rule, model.training.positive])
    condition = model.rules[rule][part]
    field, branches = model.inputs.index(condition.variable), []
    holds = condition.holds(background[:, field])
    for own, onward in ((holds, (rule, part + 1)), (~holds, (rule + 1, 0))):
        below = asked_in_order(model, row, background[own], *onward)
        branches.append((own.mean() if len(own) else 0.5, below))
    return field, int(not condition.holds(row[[field]])[0]), branches


def test_a_decision_list_is_the_tree_that_asks_its_questions():
    segments = [
        {"terms": [{"field": "age", "above": 50}, {"field": "region", "categories": ["north"]}]},
        {"terms": [{"field": "income", "up_to": 45}, {"field": "visits", "above": 2}]},
    ]
    model = fit("decision_list", GAPPY, "left", INPUTS, segments=segments)
    worth_of = lambda row: partial(by_branches, asked_in_order(model, row, model.training.x))  # noqa: E731
    assert_matches(model, ROWS, worth_of)


@pytest.mark.parametrize(("most", "method"), [(20_000, "exact"), (3, "sampled")])
def test_a_rule_set_is_sampled_only_if_its_tree_is_too_large(monkeypatch, most, method):
    monkeypatch.setattr(rules, "MAX_NODES", most)
    model = fit("c50", GAPPY, "left", INPUTS, output="rules")
    found = model.explain(rows := pd.concat([GAPPY, ROWS]))
    assert len(model.rules) > 1
    assert found.attrs["method"] == method
    assert_allclose(found.sum(axis=1), model.predict(rows).p_yes, atol=1e-12)


PRODUCTS = {"terms": ["age * income * region", "visits * member"], "polynomials": ["age"]}


@pytest.mark.parametrize(
    ("method", "target", "options", "link"),
    [
        ("linear", "spend", PRODUCTS, lambda y: y),
        ("linear", "spend", {"penalty": "lasso", "strength": 0.3}, lambda y: y),
        ("glm", "spend", {"family": "gamma", "link": "log", **PRODUCTS}, np.log),
        ("logistic", "left", PRODUCTS, lambda p: logit(p[:, 1])),
        ("logistic", "plan", {}, lambda p: np.log(p[:, 1]) - np.log(p).mean(axis=1)),
        ("discriminant", "plan", {}, lambda p: np.log(p[:, 1]) - np.log(p).mean(axis=1)),
    ],
)
def test_an_equation_with_products(method, target, options, link):
    model = fit(method, FRAME, target, INPUTS, **options)
    settings = {"scale": "link"} if method == "glm" else {}
    if model.training.classes:
        settings["of_class"] = model.target.categories[1]
    predict = lambda x: link(model.estimate(x))  # noqa: E731
    assert_matches(
        model, ROWS.tail(4), lambda row: by_background(predict, row, model.training.x), **settings
    )


# The other programs' figures are for the first two rows of this table, and end with the base.
WHOLE = example_frame().round({"age": 0}).assign(months=lambda frame: frame.months // 3)
NUMBERS = ["age", "months", "visits"]


@pytest.mark.parametrize(
    ("method", "target", "options", "figures"),
    [
        # shap 0.51: TreeExplainer(DecisionTreeRegressor(max_depth=4, min_samples_leaf=10))
        (
            "cart",
            "spend",
            {
                "max_depth": 4,
                "minimum_as": "rows",
                "min_child": 10,
                "min_parent": 20,
                "prune": False,
            },
            [[2.3765187, 0.5305467, 0, 104.4824553], [0.0283213, 2.8787441, 0, 104.4824553]],
        ),
        # LinearExplainer(LogisticRegression(C=inf), maskers.Independent(x, 240))
        (
            "logistic",
            "left",
            {},
            [
                [0.2082607, 0.1083850, -0.0252543, -0.4957402],
                [-0.1592582, 0.4826640, -0.0252543, -0.4957402],
            ],
        ),
        # ExactExplainer(our model's probability of "yes", maskers.Independent(x, 240))
        (
            "naive_bayes",
            "left",
            {},
            [
                [0.0498150, -0.0622364, -0.0542018, 0.4388087],
                [0.0690025, 0.0915293, -0.0491668, 0.4388087],
            ],
        ),
        # LightGBM 4.7: pred_contrib, with max_depth=3, min_data_in_leaf=10, min_data_in_bin=1,
        # lambda_l2=1 and five rounds
        (
            "gradient_boosting",
            "spend",
            {"trees": 5, "max_depth": 3, "stop_early": False, "row_share": 1, "input_share": 1},
            [[1.7899161, -0.0560843, 0, 104.4771902], [1.3442214, 1.1328056, 0, 104.4771902]],
        ),
    ],
)
def test_other_programs_agree(method, target, options, figures):
    model = fit(method, WHOLE, target, NUMBERS, **options)
    assert_allclose(model.explain(WHOLE.head(2)), figures, rtol=0, atol=1e-6)
