"""Pruning on simulated rows, above all where one class is rare."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from analytics import fit
from analytics.methods.trees.risks import ERROR_WEIGHT, SMOOTHING

pruned_trees = pytest.mark.parametrize("key", ["cart", "quest"])


def buyers(rows, seed, intercept=-3.2):
    """About 6% buy. Even the likeliest buyers mostly do not."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.uniform(-1.7, 1.7, (rows, 4)), columns=["a", "b", "c", "d"])
    odds = intercept + 0.8 * frame.a + 0.5 * frame.b + random.logistic(size=rows)
    return frame.assign(bought=np.where(odds > 0, "yes", "no"))


RARE, UNSEEN = buyers(4000, 0), buyers(20_000, 1)


def auc(model):
    return roc_auc_score(UNSEEN.bought, model.predict(UNSEEN).p_yes)


def notice_with(model, words):
    (notice,) = (notice for notice in model.notices if words in notice.text)
    return notice


@pruned_trees
def test_a_rare_class_is_ranked_as_well_as_by_the_unpruned_tree(key):
    pruned, whole = fit(key, RARE, "bought"), fit(key, RARE, "bought", prune=False)
    assert len(pruned.values) < len(whole.values)
    assert auc(pruned) > max(0.68, auc(whole) - 0.02)


@pruned_trees
@pytest.mark.parametrize("intercept", [-3.2, 0])
def test_splits_on_noise_are_mostly_cut_and_the_result_says_why(key, intercept):
    frames = [buyers(1000, seed, intercept)[["c", "d", "bought"]] for seed in range(6)]
    pruned, whole = (
        [fit(key, rows, "bought", prune=on) for rows in frames] for on in (True, False)
    )
    assert sum(len(tree.values) for tree in pruned) < sum(len(tree.values) for tree in whole) / 2
    smallest = min(pruned, key=lambda tree: len(tree.values))
    assert notice_with(smallest, "say little about bought").warning


@pytest.mark.parametrize("priors", ["data", "equal"])
def test_the_training_risk_is_scikit_learns_log_loss_plus_twice_the_error_rate(priors):
    frame = buyers(1000, 3, intercept=-1)
    model = fit("cart", frame, "bought", priors=priors)
    weights = 1 / frame.groupby("bought").a.transform("size") if priors == "equal" else None
    scored = model.predict(frame)
    errors = np.average(scored.prediction != frame.bought, weights=weights)
    expected = log_loss(frame.bought, scored.p_yes, sample_weight=weights) + 2 * errors
    assert model.pruning.training_risk[model.pruning.chosen] == pytest.approx(expected)


def test_a_stumps_validated_risk_is_that_of_folds_worked_by_hand():
    frame = buyers(600, 4, intercept=-1).assign(a=lambda rows: rows.a > 0)
    model = fit("cart", frame, "bought", ["a"])
    y, folds, losses = frame.bought == "yes", model.training.folds(5), []
    m = SMOOTHING / y.mean()
    for fold in range(5):
        held = folds == fold
        root = (y[~held].sum() + m * y.mean()) / ((~held).sum() + m)
        for side in (frame.a, ~frame.a):
            learned, judged = y[~held & side], y[held & side]
            p = (learned.sum() + m * root) / (len(learned) + m)
            wrong = judged != (learned.mean() > 0.5)
            losses += list(-np.log(np.where(judged, p, 1 - p)) + ERROR_WEIGHT * wrong)
    assert model.pruning.validated_risk[0] == pytest.approx(np.mean(losses))
    assert model.pruning.standard_error[0] == pytest.approx(np.std(losses) / 600**0.5)


def test_the_scale_of_the_weights_does_not_change_the_pruning():
    plain = fit("cart", RARE, "bought")
    heavy = fit("cart", RARE.assign(w=1000.0), "bought", weight="w")
    assert heavy.pruning.validated_risk == pytest.approx(plain.pruning.validated_risk)


def test_a_class_of_one_row_has_a_finite_risk():
    frame = pd.DataFrame({"x": np.arange(40.0), "y": ["yes"] + ["no"] * 39})
    assert np.isfinite(fit("cart", frame, "y", ["x"]).pruning.validated_risk).all()


@pruned_trees
def test_costs_are_pruned_by_misclassification_unless_told_otherwise(key):
    def risks(**options):
        model = fit(key, RARE, "bought", costs={"yes": {"no": 10}}, **options)
        return model.pruning.validated_risk.tolist()

    assert risks() == risks(prune_by="misclassification") != risks(prune_by="probabilities")


@pytest.mark.parametrize(
    ("key", "options"),
    [
        ("cart", {"prune_by": "misclassification"}),
        ("quest", {"prune_by": "misclassification"}),
        ("c50", {}),
        ("c50", {"output": "rules"}),
    ],
)
def test_pruning_by_errors_leaves_one_leaf_and_offers_a_remedy_that_works(key, options):
    model = fit(key, RARE, "bought", **options)
    assert auc(model) == 0.5
    remedies = notice_with(model, "With “yes” so rare").choices
    assert min(auc(fit(key, RARE, "bought", **options | one.options)) for one in remedies) > 0.6


@pytest.mark.parametrize("key", ["cart", "quest", "chaid"])
def test_a_tree_that_predicts_one_class_says_so_and_offers_costs(key):
    model = fit(key, RARE, "bought")
    scored, notice = model.predict(RARE), notice_with(model, "Every leaf predicts “no”")
    assert set(scored.prediction) == {"no"}
    assert f"from {scored.p_yes.min():.1%} to {scored.p_yes.max():.1%}" in notice.text
    remedied = fit(key, RARE, "bought", **notice.choices[0].options)
    assert (remedied.predict(UNSEEN).prediction[UNSEEN.bought == "yes"] == "yes").mean() > 0.5
    assert not remedied.notices


def test_a_committee_is_not_described_by_its_first_member():
    model = fit("cart", RARE, "bought", committee="bagging", members=3)
    assert not model.notices
    assert auc(model) > 0.68


def test_an_ensemble_hands_options_to_the_method_that_it_is_built_from():
    settings = {"approach": "bagging", "size": 2, "method_options": {"max_depth": 1}}
    ours = fit("ensemble", RARE, "bought", **settings)
    direct = fit("cart", RARE, "bought", committee="bagging", members=2, max_depth=1)
    assert ours.predict(RARE).equals(direct.predict(RARE))
