"""Boosting's integer histograms give the trees that plain sums do."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss

from analytics import fit
from analytics.methods.forests import routing
from analytics.methods.forests.bins import WIDEST, BinnedInputs
from analytics.methods.forests.growth import LEAF, TreeLimits, grow
from analytics.methods.forests.histograms import BinnedRows
from analytics.methods.forests.routing import leaves_of, predict_tree
from analytics.methods.forests.subtraction import Restraints, grow_by_subtraction
from benchmarks.harness import as_classes, mixed

PLAIN = {"stop_early": False, "row_share": 1, "input_share": 1}


def awkward(rows, seed=0, **sizes):
    """Gaps in numbers and in categories, a field of many categories, and a constant."""
    random, frame = np.random.default_rng(seed), mixed(rows, seed, **sizes)
    frame["shop"] = [f"s{code}" for code in random.integers(40, size=rows)]
    frame["y"] += 2 * frame.shop.str.endswith("3")
    gaps = frame.mask(random.random(frame.shape) < 0.15)
    return gaps.assign(y=frame.y + gaps.x3.isna(), still=1.0)


def cases_of(frame):
    inputs = list(frame.columns.drop("y"))
    return fit("gradient_boosting", frame, "y", inputs, trees=1, stop_early=False).training


@pytest.mark.parametrize(("seed", "numbers"), [(0, 6), (1, 15), (2, 50)])
def test_a_tree_is_the_one_that_floating_point_sums_give(seed, numbers):
    cases, random = cases_of(awkward(1_500, seed, numbers=numbers)), np.random.default_rng(seed)
    narrow, wide = BinnedInputs.learn(cases), BinnedInputs.learn(cases, 63, WIDEST)
    weights = random.uniform(0.2, 3, len(cases))
    stats = np.array([weights, weights * (cases.y - cases.y.mean())])
    rows = np.flatnonzero(random.random(len(cases)) < 0.7).astype(np.uint32)
    limits = TreeLimits(5, 25.0, len(cases.inputs), 2.0)

    plain = grow(narrow.of(cases.x), narrow.ordered, rows.copy(), stats.T.copy(), limits, 0)
    table = BinnedRows.of(wide, wide.of(cases.x), limits.max_depth)
    tree, leaves = grow_by_subtraction(table, rows, stats, limits, Restraints(), 0)

    assert len(tree.field) == len(plain.field) > 30
    # The rows that were not drawn test where empty bins and unseen categories are sent.
    np.testing.assert_allclose(tree.values[leaves], predict_tree(plain, narrow.of(cases.x)))
    np.testing.assert_allclose(np.sort(tree.gain), np.sort(plain.gain), rtol=1e-3)


def test_classes_in_255_bins_are_as_scikit_learn_predicts_them():
    random = np.random.default_rng(3)
    frame = pd.DataFrame(random.integers(0, 250, (3_000, 3)).astype(float), columns=list("abc"))
    y = random.random(3_000) < 1 / (1 + np.exp(-np.sin(frame.a / 20) - frame.b * frame.c / 3e4))
    frame = frame.mask(random.random(frame.shape) < 0.05)
    alike = {"trees": 10, "max_depth": 2, "min_leaf": 1}
    model = fit("gradient_boosting", frame.assign(y=y.astype(int)), "y", **alike, **PLAIN)
    theirs = HistGradientBoostingClassifier(
        max_iter=10, max_depth=2, min_samples_leaf=1, l2_regularization=1
    ).fit(frame, y)
    np.testing.assert_allclose(
        model.predict(frame).p_1, theirs.predict_proba(frame)[:, 1], atol=1e-6
    )


def test_both_ways_down_a_tree_reach_the_same_leaves():
    frame = awkward(routing.ROWS_AT_ONCE + 500)
    model = fit("gradient_boosting", frame, "y", trees=3, max_depth=7, min_leaf=1, **PLAIN)
    binned = model.bins.of(model.training.x)
    for (tree,) in model.rounds:
        expected = routing._level_by_level(tree.field, tree.left_bins, tree.child, binned)
        assert (tree.field[expected] == LEAF).all()
        assert np.array_equal(leaves_of(tree, binned), expected)


@pytest.mark.parametrize("most", [2, 63, 255])
def test_a_value_s_bin_is_where_numpy_finds_it(most):
    cases = cases_of(awkward(2_000))
    bins = BinnedInputs.learn(cases, most, WIDEST)
    for column, own, cuts, bin_of in zip(
        cases.x.T, bins.of(cases.x), bins.cuts, bins.bin_of, strict=True
    ):
        assert np.array_equal(
            own, np.where(np.isnan(column), 255, bin_of[cuts.searchsorted(column)])
        )
    assert len(bins.cuts[cases.names.index("x0")]) == most - 1


def test_more_bins_follow_a_steep_tail():
    x = np.random.default_rng(0).lognormal(size=5_000)
    frame = pd.DataFrame({"x": x, "y": x})

    def error(**options):
        model = fit("gradient_boosting", frame, "y", trees=60, **PLAIN, **options)
        return model.metrics.train["RMSE"]

    assert error() < 0.7 * error(bins=63)


def test_a_field_of_many_meaningless_categories_wins_few_splits():
    frame = mixed(2_000)
    frame["shop"] = [f"c{code}" for code in np.random.default_rng(0).integers(60, size=2_000)]

    def share(**options):
        inputs = list(frame.columns.drop("y"))
        model = fit("gradient_boosting", frame, "y", inputs, trees=50, stop_early=False, **options)
        return model.tables["Share of improvement"].Share["shop"]

    assert share() < 0.03
    assert share(integer_sums=False) > 0.2


def test_hierarchical_shrinkage_is_its_formula():
    frame = pd.DataFrame(
        {"x": np.repeat([0.0, 1, 2], [60, 30, 10]), "y": np.repeat([0.0, 10, 16], [60, 30, 10])}
    )
    one_tree = {"trees": 1, "rate": 1, "max_depth": 2, "min_leaf": 1, "penalty": 0}
    model = fit("gradient_boosting", frame, "y", shrinkage=20, **one_tree, **PLAIN)
    right = 4.6 + (11.5 - 4.6) / (1 + 20 / 100)
    expected = [4.6 - 4.6 / 1.2, right - 1.5 / (1 + 20 / 40), right + 4.5 / (1 + 20 / 40)]
    np.testing.assert_allclose(model.predict(frame.iloc[[0, 60, 90]]).prediction, expected)


def test_random_cuts_differ_by_seed_and_still_learn():
    frame = as_classes(mixed(3_000))
    train, test = frame[:2_000], frame[2_000:]

    def predicted(**options):
        return fit("gradient_boosting", train, "y", **options).predict(test).p_yes

    stumps = {"trees": 3, "max_depth": 1, **PLAIN}
    assert predicted(seed=1, **stumps).equals(predicted(seed=2, **stumps))
    assert not predicted(seed=1, random_cuts=True, **stumps).equals(
        predicted(seed=2, random_cuts=True, **stumps)
    )
    assert log_loss(test.y, predicted(random_cuts=True)) < 1.01 * log_loss(test.y, predicted())


def test_a_quick_trial_scales_up_the_number_of_trees():
    frame = mixed(1_000)
    quick = fit("gradient_boosting", frame, "y", rate=0.2)
    slow = fit("gradient_boosting", frame, "y", rate=0.05, trial_rate=0.2, trees=1_200)
    assert len(slow.rounds) == 4 * len(quick.rounds) > 0
    assert "scaled up" in slow.report.readings[0]


def test_one_wild_target_does_not_round_the_other_rows_away():
    frame = mixed(2_000)[["x0", "y"]].assign(y=lambda own: (own.x0 > 0) * 1.0)
    frame.loc[frame.x0.idxmax(), "y"] = 1e7
    model = fit("gradient_boosting", frame, "y", trees=200, rate=0.5, min_leaf=1, **PLAIN)
    usual = frame[frame.x0.abs().between(0.1, 1.5)]
    np.testing.assert_allclose(model.predict(usual).prediction, usual.y, atol=0.01)


def test_a_few_vast_weights_do_not_round_the_other_rows_away():
    frame = mixed(600).assign(w=np.where(np.arange(600) < 3, 1e10, 1))
    model = fit("gradient_boosting", frame, "y", weight="w", stop_early=False)
    assert model.predict(frame).prediction.corr(frame.y) > 0.7
    assert "differ too much for integer sums" in model.notices[0].text
