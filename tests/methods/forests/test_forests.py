import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from analytics import fit
from analytics.methods.forests import boosting
from analytics.methods.forests.growth import TreeLimits, grow
from analytics.methods.forests.routing import predict_tree
from analytics.teaching.textbook.judge import boosting as textbook
from benchmarks.harness import as_classes, mixed

RANDOM = np.random.default_rng(0)
X = RANDOM.integers(0, 40, (600, 4))
Y = np.sin(X[:, 0] / 6) + X[:, 1] * X[:, 2] / 800 + RANDOM.normal(0, 0.3, 600)


def test_one_tree_is_scikit_learns_gini_tree():
    classes, weights = np.digitize(Y, [0, 1]), np.random.default_rng(1).uniform(1, 2, len(Y))
    stats = np.column_stack([np.ones(len(Y)), np.eye(3)[classes]]) * weights[:, None]
    bins, rows = np.ascontiguousarray(X.T, np.uint8), np.arange(len(Y), dtype=np.uint32)
    tree = grow(bins, np.ones(4, bool), rows, stats, TreeLimits(3, 0.5, 4, 0.0), 0)
    theirs = DecisionTreeClassifier(max_depth=3).fit(X, classes, weights)
    assert np.allclose(predict_tree(tree, bins), theirs.predict_proba(X))


@pytest.mark.parametrize("seed", range(3))
def test_boosted_stumps_are_the_textbook_s(seed):
    random = np.random.default_rng(seed)
    x = random.integers(0, 30, (200, 3)) / 2  # few enough values for each to have a bin
    y = np.sin(x[:, 0] / 2) + x[:, 1] / 9 + random.normal(0, 0.3, 200)
    frame = pd.DataFrame(x, columns=list("abc"))
    plain = {"stop_early": False, "row_share": 1, "input_share": 1, "min_leaf": 1, "penalty": 0}
    model = fit("gradient_boosting", frame.assign(y=y), "y", trees=30, max_depth=1, **plain)
    *_, expected = textbook.gradient_boosting(x, y, rounds=30, rate=0.1)
    np.testing.assert_allclose(model.predict(frame).prediction, expected, atol=1e-10)


def test_boosting_without_sampling_is_scikit_learns():
    frame = pd.DataFrame(X.astype(float), columns=list("abcd")).mask(RANDOM.random(X.shape) < 0.05)
    plain = {"stop_early": False, "row_share": 1, "input_share": 1, "min_leaf": 20}
    model = fit("gradient_boosting", frame.assign(y=Y), "y", trees=25, max_depth=3, **plain)
    theirs = HistGradientBoostingRegressor(max_iter=25, max_depth=3, l2_regularization=1).fit(
        frame, Y
    )
    assert np.allclose(model.predict(frame).prediction, theirs.predict(frame), atol=1e-5)


def test_the_forest_is_as_good_as_scikit_learns_and_its_out_of_bag_error_is_honest():
    frame = as_classes(mixed(3_000))
    train, test, dummies = frame[:1_500], frame[1_500:], pd.get_dummies(frame.drop(columns="y"))
    model = fit("random_forest", train, "y")
    theirs = RandomForestClassifier(random_state=0).fit(dummies[:1_500], train.y)
    predicted = model.predict(test)
    assert (
        roc_auc_score(test.y, predicted.p_yes)
        > roc_auc_score(test.y, theirs.predict_proba(dummies[1_500:])[:, 1]) - 0.01
    )
    out_of_bag = model.report.blocks[0].series[0].y
    assert out_of_bag[-1] == pytest.approx((predicted.prediction != test.y).mean(), abs=0.04)
    assert out_of_bag[-1] < out_of_bag[2]


@pytest.mark.parametrize("key", ["random_forest", "gradient_boosting"])
def test_many_categories_and_telling_gaps_are_learned(key):
    random = np.random.default_rng(2)
    shop, gap = random.zipf(1.3, 3_000).clip(max=200), random.random(3_000) < 0.2
    y = np.where(shop < 20, shop % 2, 0) + 2.0 * gap
    frame = pd.DataFrame(
        {
            "shop": [f"s{code}" for code in shop],
            "x": np.where(gap, np.nan, random.random(3_000)),
            "y": y,
        }
    )
    assert np.abs(fit(key, frame, "y", ["shop", "x"]).predict(frame).prediction - y).mean() < 0.03


def test_boosting_stops_at_once_on_noise():
    frame = as_classes(mixed(1_000))
    shuffles = (np.random.default_rng(seed).permutation(frame.y) for seed in range(20))
    sizes = [len(fit("gradient_boosting", frame.assign(y=y), "y").rounds) for y in shuffles]
    assert np.mean(sizes) < 5


def test_a_large_table_keeps_the_trees_that_it_was_stopped_by(monkeypatch):
    monkeypatch.setattr(boosting, "LARGE_TABLE", 500)
    model = fit("gradient_boosting", mixed(600), "y")
    held = model.training.take(model.training.folds(10) == 0)
    error = np.sqrt(np.mean((model.estimate(held.x) - held.y) ** 2))
    assert error == pytest.approx(min(model.held_out_loss))
    assert error < model.held_out_loss[0]
