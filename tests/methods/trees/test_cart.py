from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from analytics import fit
from analytics.compose.example import INPUTS, example_frame
from analytics.dataset.dataset import as_dataset
from analytics.methods.trees import pruning
from analytics.methods.trees.algorithms.cart import Cart
from analytics.methods.trees.grower import Grower
from analytics.methods.trees.method import DecisionTree
from analytics.methods.trees.pruning import effective_alphas
from analytics.stats import impurity
from analytics.teaching.textbook.predict import cart as textbook

FRAME = example_frame(600).dropna()
NUMBERS = ["age", "income", "visits"]
GROWN = {"prune": False, "minimum_as": "rows", "min_parent": 2, "min_child": 15, "min_gain": 0}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("classes", [2, 3, 0])
def test_every_split_is_the_textbook_versions(classes, seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(200, 3)).round(1)
    y = x[:, 0] + x[:, 1] * x[:, 2] + random.normal(size=200)
    y = pd.qcut(y, classes, labels=False) if classes else y
    frame = pd.DataFrame(x).add_prefix("x").assign(y=np.array(list("abc"))[y] if classes else y)
    model = fit("cart", frame, "y", max_depth=4, **GROWN | {"min_child": 5})
    steps = list(textbook.grow(x, y, 4, 5, textbook.gini if classes else np.var))

    splits = [split for visit in model.walk() for split in model.tree.splits(visit.node)[:1]]
    assert len(steps) > 5
    assert [split.field for split in splits] == [step.field for step in steps]
    assert [split.cuts[0] for split in splits] == pytest.approx([step.cut for step in steps])
    improvements = [step.gain * len(step.rows) / 200 for step in steps]
    assert list(model.tables["Splits"].Improvement) == pytest.approx(improvements)


@pytest.mark.parametrize("target", ["left", "plan"])
def test_classes_agree_with_scikit_learn(target):
    # scikit-learn breaks ties at random; with real-valued weights there are none.
    frame = FRAME.assign(w=np.random.default_rng(0).uniform(0.5, 1.5, len(FRAME)))
    ours = fit("cart", frame, target, NUMBERS, weight="w", max_depth=4, **GROWN).predict(frame)
    theirs = DecisionTreeClassifier(max_depth=4, min_weight_fraction_leaf=15 / frame.w.sum())
    theirs.fit(frame[NUMBERS], frame[target], sample_weight=frame.w)
    assert np.allclose(ours.filter(like="p_"), theirs.predict_proba(FRAME[NUMBERS]))


def test_numbers_and_pruning_alphas_agree_with_scikit_learn():
    model = fit("cart", FRAME, "spend", NUMBERS, max_depth=None, **GROWN)
    theirs = DecisionTreeRegressor(min_samples_leaf=15).fit(FRAME[NUMBERS], FRAME.spend)
    assert np.allclose(model.predict(FRAME).prediction, theirs.predict(FRAME[NUMBERS]))
    alphas = effective_alphas(model.tree, model.tree.totals[:, 2] * model.scale**2 / len(FRAME))
    path = theirs.cost_complexity_pruning_path(FRAME[NUMBERS], FRAME.spend)
    assert np.allclose(np.unique(alphas), path.ccp_alphas)


@settings(max_examples=12)
@given(st.integers(0, 10_000), st.integers(2, 4))
def test_category_split_is_the_best_of_all_subsets(seed, classes):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"x": random.choice(list("abcdef"), 80), "y": random.choice(list("PQRS")[:classes], 80)}
    )

    def impurity_of(groups):
        indicators = pd.get_dummies(frame.y).to_numpy()
        parts = (indicators[groups == group] for group in np.unique(groups))
        return sum(len(part) * part.var(axis=0).sum() for part in parts)

    model = fit("cart", frame, "y", max_depth=1, **GROWN | {"min_child": 1})
    best = min(
        impurity_of(frame.x.isin(left))
        for size in (1, 2, 3)
        for left in combinations("abcdef", size)
    )
    assert impurity_of(model.leaves_of(model.encode(as_dataset(frame)))) == pytest.approx(best)


@pytest.mark.parametrize("target", ["plan", "spend"])
def test_weights_act_as_repeated_rows_in_any_order(target):
    frame = example_frame(300).assign(w=np.arange(300) % 3 + 1)
    repeated = frame.loc[frame.index.repeat(frame.w)].sample(frac=1, random_state=1)
    weighted = fit("cart", frame, target, INPUTS, weight="w", prune=False)
    pd.testing.assert_frame_equal(
        weighted.predict(frame), fit("cart", repeated, target, INPUTS, prune=False).predict(frame)
    )


def test_a_surrogate_stands_in_for_a_missing_value():
    x = np.arange(100.0) ** 2
    frame = pd.DataFrame(
        {"x": x, "echo": -x + 400 * np.sin(x), "y": np.where(x > 900, "high", "low")}
    )
    new = pd.DataFrame({"x": [np.nan, np.nan], "echo": [-8000, 0]})
    assert list(fit("cart", frame, "y").predict(new).prediction) == ["high", "low"]
    assert list(fit("cart", frame, "y", surrogates=0).predict(new).prediction) == ["high", "high"]


def test_pruning_removes_splits_on_noise():
    noise = FRAME.assign(spend=np.random.default_rng(3).normal(size=len(FRAME)))
    assert len(fit("cart", noise, "spend", INPUTS, prune=False).tables["Rules"]) > 8
    assert len(fit("cart", noise, "spend", INPUTS).tables["Rules"]) == 1


def test_entropy_agrees_with_scikit_learn():
    frame = FRAME.assign(w=np.random.default_rng(0).uniform(0.5, 1.5, len(FRAME)))
    ours = fit(
        "cart", frame, "plan", NUMBERS, weight="w", max_depth=3, criterion="entropy", **GROWN
    )
    theirs = DecisionTreeClassifier(
        criterion="entropy", max_depth=3, min_weight_fraction_leaf=15 / frame.w.sum()
    )
    theirs.fit(frame[NUMBERS], frame.plan, sample_weight=frame.w)
    assert np.allclose(ours.predict(frame).filter(like="p_"), theirs.predict_proba(frame[NUMBERS]))


def test_priors_agree_with_scikit_learns_class_weights():
    frame = FRAME.assign(w=np.random.default_rng(0).uniform(0.5, 1.5, len(FRAME)))
    options = GROWN | {"min_child": 0, "max_depth": 2}
    ours = fit("cart", frame, "plan", NUMBERS, weight="w", priors="equal", **options)
    theirs = DecisionTreeClassifier(max_depth=2)
    theirs.fit(frame[NUMBERS], frame.plan, frame.w / frame.w.groupby(frame.plan).transform("sum"))
    assert np.allclose(ours.predict(frame).filter(like="p_"), theirs.predict_proba(frame[NUMBERS]))


@pytest.mark.parametrize("target", ["left", "plan", "spend"])
def test_the_compiled_loop_takes_the_best_candidate_at_each_node(target):
    frame = example_frame(300).assign(w=np.random.default_rng(0).uniform(0.5, 1.5, 300))
    model = fit("cart", frame, target, INPUTS, weight="w", **GROWN)
    grower = Cart(**GROWN).grower(model.training)
    plain = DecisionTree(grower, Grower.grow(grower, grower.root, 5))
    pd.testing.assert_frame_equal(plain.tables["Splits"], model.tables["Splits"])
    pd.testing.assert_frame_equal(plain.tables["Rules"], model.tables["Rules"])


@pytest.mark.parametrize("criterion", ["twoing", "ordered_twoing"])
def test_twoing_is_gini_on_the_best_two_groups_of_classes(criterion):
    random = np.random.default_rng(1)
    x = random.integers(0, 9, 200)
    frame = pd.DataFrame({"x": x, "y": (x // 5 + 2 * random.integers(0, 2, 200)) % 4})
    frame.loc[:60, "y"] = random.integers(0, 4, 61)
    data = as_dataset(frame).edit("y", level="ordinal")
    model = fit("cart", data, "y", max_depth=1, criterion=criterion, **GROWN | {"min_child": 1})
    groups = [[0], [0, 1], [0, 1, 2]] + [[0, 2], [0, 3], [1], [2]] * (criterion == "twoing")

    def fall(cut, group):
        left, inside = frame.x <= cut, frame.y.isin(group)
        return left.mean() * (~left).mean() * (inside[left].mean() - inside[~left].mean()) ** 2

    best = max(fall(cut, group) for cut in range(8) for group in groups)
    assert model.tables["Splits"].Improvement[0] == pytest.approx(best)


def test_values_that_differ_only_in_their_last_bits_are_still_sorted():
    steps = np.random.default_rng(0).permutation(200)
    frame = pd.DataFrame({"x": -1 - steps * 2.0**-51, "y": np.where(steps < 77, "a", "b")})
    assert (fit("cart", frame, "y", max_depth=1).predict(frame).prediction == frame.y).all()


def test_the_standard_error_rule_takes_a_smaller_tree():
    path = fit("cart", FRAME, "spend", INPUTS, standard_errors=1).pruning
    lowest = path.validated_risk.argmin()
    within = path.validated_risk <= (path.validated_risk + path.standard_error)[lowest]
    assert path.leaves[path.chosen] == path.leaves[within].min() < path.leaves[lowest]


@pytest.mark.parametrize("criterion", ["gini", "entropy", "twoing"])
@pytest.mark.parametrize("target", ["left", "plan"])
def test_with_priors_and_missing_values_each_fields_split_is_the_best_of_all(criterion, target):
    frame = FRAME.head(120).assign(age=FRAME.age.mask(FRAME.index % 5 == 0))
    options = GROWN | {"criterion": criterion, "priors": "equal"}
    cases = fit("cart", frame, target, ["age", "region"], **options).training
    masses = np.eye(cases.classes)[cases.y] / np.bincount(cases.y) / cases.classes

    def gain(left, known):
        sides = np.array([masses[left].sum(axis=0), masses[known & ~left].sum(axis=0)])
        if min(left.sum(), (known & ~left).sum()) < 15:
            return 0
        if criterion == "twoing":
            return sides.sum() * impurity.twoing(*sides)
        measure = getattr(impurity, criterion)
        return sides.sum() * measure(sides.sum(axis=0)) - sides.sum(axis=1) @ measure(sides)

    ages, regions = cases.x.T
    groups = (group for size in (1, 2) for group in combinations(range(4), size))
    expected = [
        max(gain(ages <= cut, ~np.isnan(ages)) for cut in ages),
        max(gain(np.isin(regions, group), ~np.isnan(regions)) for group in groups),
    ]
    grower = Cart(**options).grower(cases)
    found = {
        split.field: figures["Improvement"] for split, figures, _ in grower.candidates(grower.root)
    }
    assert [found[0], found[1]] == pytest.approx(expected)


def test_more_branches_divide_the_same_field_again():
    frame = pd.DataFrame({"x": np.arange(120) % 6, "y": np.tile([0.0, 0, 5, 5, 1, 9], 20)})
    options = GROWN | {"max_depth": 1, "max_branches": 5}
    rules = fit("cart", frame, "y", **options).tables["Rules"]
    assert list(rules.If) == ["x ≤ 1.5", "1.5 < x ≤ 3.5", "3.5 < x ≤ 4.5", "x > 4.5"]
    rules = fit("cart", frame.assign(x=np.tile(list("acbdfe"), 20)), "y", **options).tables["Rules"]
    assert list(rules.If) == ["x is a or c", "x is b or d", "x is e", "x is f"]


def test_a_first_split_on_thinly_filled_categories_is_warned_of():
    frame = FRAME.assign(shop=(np.arange(len(FRAME)) % 250).astype(str))
    notices = fit("cart", frame, "left", ["age", "shop"]).notices
    assert any("shop, whose 250 categories" in notice.text for notice in notices)


def test_one_fold_prunes_when_it_holds_out_enough_rows(monkeypatch):
    monkeypatch.setattr(pruning, "ENOUGH_HELD_OUT", 100)
    model = fit("cart", FRAME, "spend", INPUTS)
    y, held = model.training.y, model.training.folds(5) == 0
    assert model.pruning.validated_risk[-1] * model.scale**2 == pytest.approx(
        np.mean((y[held] - y[~held].mean()) ** 2)
    )


def test_a_cut_between_large_whole_numbers_is_not_rounded_to_one_of_them():
    frame = pd.DataFrame(
        {"x": np.repeat([123_455, 123_456, 123_457], 9), "y": np.repeat([0, 1, 1], 9)}
    )
    assert fit("cart", frame, "y").tables["Rules"].If.iloc[0] == "x ≤ 123,455.5"
