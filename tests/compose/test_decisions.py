"""Cut-offs, payoffs, the correction after balancing, and call lists."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, confusion_matrix, f1_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from analytics import InputError, Partition, best_cutoff, call_list, fit
from analytics.base.decision_rule import DecisionRule
from analytics.compose.assessment import assess
from analytics.compose.decisions.cutoff import CANDIDATES, MoveCutoff, cutoff_in_effect
from analytics.compose.example import INPUTS, example_arguments, example_frame
from analytics.compose.fitting import as_run, fit_run
from analytics.compose.folds import fold_predictions, folds_of
from analytics.compose.registry import method_class, method_keys
from analytics.dataset.dataset import as_dataset
from analytics.export.scoring import score
from analytics.storage.records import winner_of

FRAME = example_frame(400)
CLASSIFIERS = [
    key
    for key in method_keys()
    if method_class(key).purpose == "predict" and "flag" in method_class(key).targets
]
BALANCE = [{"step": "balance"}]
UNCORRECTED = [{"step": "balance", "correct": False}]


def arguments(key):
    return next(example_arguments(method_class(key)))


def rare(rows, seed=0):
    """About 8% are "yes", with the log odds -3 + x - z."""
    random = np.random.default_rng(seed)
    x, z = random.normal(size=(2, rows))
    hit = random.logistic(size=rows) < -3 + x - z
    side = np.where(z > 0, "east", "west")
    return pd.DataFrame({"x": x, "z": z, "side": side, "y": np.where(hit, "yes", "no")})


@pytest.mark.parametrize("key", CLASSIFIERS)
def test_a_cut_off_moves_the_decisions_and_nothing_else(key):
    plain = fit(key, FRAME, **arguments(key)).predict(FRAME)
    run, data = as_run(key, FRAME, "left", INPUTS, cutoff=0.25, **method_class(key).example)
    fitted = fit_run(run, data)
    cut, outcome = fitted.model.predict(FRAME), assess(fitted)
    np.testing.assert_allclose(cut.p_yes, plain.p_yes, atol=1e-11)
    assert (cut.prediction == np.where(cut.p_yes >= 0.25, "yes", "no")).all()
    assert (cut.prediction != plain.prediction).any()
    shown = outcome.report.tables["Confusion matrix, training rows"].iloc[:, :2]
    np.testing.assert_array_equal(shown, confusion_matrix(FRAME.left, cut.prediction))
    assert any("at least 0.25" in reading for reading in outcome.report.readings)


def test_under_the_cut_off_a_row_gets_the_likeliest_other_class():
    scored = fit("logistic", FRAME, "plan", INPUTS, positive="plus", cutoff=0.6).predict(FRAME)
    other = np.where(scored.p_basic >= scored.p_top, "basic", "top")
    assert (scored.prediction == np.where(scored.p_plus >= 0.6, "plus", other)).all()
    assert scored.p_plus.between(0.5, 0.6).any()


def test_a_share_that_rounding_leaves_just_short_reaches_the_cut_off():
    rule, eight_votes = DecisionRule(1, 0.8), sum([0.1] * 8)
    probabilities = rule.corrected(np.array([[1 - eight_votes, eight_votes], [0.2001, 0.7999]]))
    assert list(rule.decide(probabilities)) == list(probabilities[:, 1] >= 0.8) == [1, 0]


def test_a_scored_file_never_rounds_a_probability_across_the_cut_off():
    frame = pd.DataFrame({"p": [0.24996, 0.25, 0.123456, 0.9], "y": ["no", "yes", "no", "yes"]})
    model, data = fit("existing_score", frame, "y", score="p", cutoff=0.25), as_dataset(frame)
    scored = score(model, data, data)[0].frame
    assert list(scored.p_yes) == [0.24996, 0.25, 0.1235, 0.9]
    assert list(scored.prediction) == ["no", "yes", "no", "yes"]


def test_payoffs_give_the_class_with_the_best_expected_payoff():
    payoffs = {
        "top": {"top": 9, "basic": -4},
        "basic": {"basic": 1, "top": -1},
        "plus": {"plus": 2},
    }
    scored = fit("random_forest", FRAME, "plan", INPUTS, payoffs=payoffs).predict(FRAME)
    expected = pd.DataFrame(
        {
            "basic": scored.p_basic - 4 * scored.p_top,
            "plus": 2 * scored.p_plus,
            "top": 9 * scored.p_top - scored.p_basic,
        }
    )
    assert (scored.prediction == expected.idxmax(axis=1)).all()


def test_two_class_payoffs_are_the_break_even_cut_off():
    mailing = {"yes": {"yes": 8}, "no": {"yes": -2}}
    paid, cut = (
        fit("logistic", FRAME, "left", INPUTS, **rule)
        for rule in ({"payoffs": mailing}, {"cutoff": 0.2})
    )
    pd.testing.assert_frame_equal(paid.predict(FRAME), cut.predict(FRAME))


def test_the_payoff_a_row_is_reported_beside_the_best_constant_decision():
    payoffs = {"yes": {"yes": 8}, "no": {"yes": -2}}
    fitted = fit_run(*as_run("cart", FRAME, "left", INPUTS, payoffs=payoffs))
    gains = np.where(FRAME.left == "yes", 8, -2)
    acted = fitted.model.predict(FRAME).prediction == "yes"
    table = assess(fitted).report.tables["Payoff a row"]
    assert table.loc["Training"].tolist() == pytest.approx([(gains * acted).mean(), gains.mean()])


@pytest.mark.parametrize(
    ("target", "rule", "message"),
    [
        ("spend", {"cutoff": 0.3}, "spend holds numbers"),
        ("left", {"cutoff": 1.5}, "Cut-off"),
        ("left", {"cutoff": 0.3, "payoffs": {"yes": {"yes": 1}}}, "only one"),
        ("left", {"payoffs": {"maybe": {"yes": 1}}}, "no category “maybe”"),
        ("left", {"payoffs": {"yes": {"yes": 1, "no": 1}}}, "every decision earns the same"),
    ],
)
def test_a_rule_that_cannot_apply_is_refused(target, rule, message):
    with pytest.raises(InputError, match=message):
        fit("cart", FRAME, target, INPUTS, **rule)


def test_the_winner_of_a_comparison_keeps_the_cut_off():
    run, data = as_run("auto", FRAME, "left", INPUTS, methods=["cart", "logistic"], cutoff=0.2)
    assert winner_of(run, fit_run(run, data).model.report).options["cutoff"] == 0.2


def test_a_tree_labels_its_leaves_by_the_cut_off():
    model = fit("cart", FRAME, "left", INPUTS, cutoff=0.15)
    rules = model.tables["Rules"]
    assert rules.Rows[rules.Then == "yes"].sum() == (model.predict(FRAME).prediction == "yes").sum()


@pytest.mark.parametrize("key", CLASSIFIERS)
def test_the_correction_for_balancing_changes_no_decision(key):
    frame = FRAME[(FRAME.left == "no") | (FRAME.index % 2 == 0)]
    before, after = (
        fit(key, frame, recipe=recipe, **arguments(key)).predict(frame)
        for recipe in (UNCORRECTED, BALANCE)
    )
    share = (frame.left == "yes").mean()
    assert abs(after.p_yes.mean() - share) < abs(before.p_yes.mean() - share)
    if key != "auto":  # which ranks models by their corrected probabilities
        assert (before.prediction == after.prediction).all()


@pytest.mark.parametrize("method", ["reduce", "boost"])
def test_the_correction_is_king_and_zengs_shift_of_the_intercept(method):
    frame = rare(20_000)
    before, after = (
        fit(
            "logistic",
            frame,
            "y",
            ["x", "z"],
            recipe=[{"step": "balance", "method": method, "correct": on}],
        )
        .predict(frame)
        .p_yes
        for on in (False, True)
    )
    share, truth = (frame.y == "yes").mean(), 1 / (1 + np.exp(3 - frame.x + frame.z))
    shift = np.log(after / (1 - after)) - np.log(before / (1 - before))
    np.testing.assert_allclose(shift, np.log(share / (1 - share)), atol=1e-6)
    assert (after - truth).abs().mean() < 0.01 < 0.2 < (before - truth).abs().mean()


@pytest.mark.parametrize(
    ("key", "settings"),
    [
        ("logistic", {"split": "side"}),
        ("discriminant", {}),
        ("cart", {"priors": "equal", "max_depth": 2}),
        ("ensemble", {"members": ["logistic", "discriminant"], "rule": "average"}),
        ("ensemble", {"members": ["logistic", "naive_bayes"], "approach": "stacking"}),
    ],
)
def test_corrected_probabilities_come_to_the_true_share(key, settings):
    frame, recipe = rare(20_000), [{"step": "balance", "method": "custom", "factors": {"no": 0.2}}]
    if key == "ensemble" and "rule" in settings:
        recipe = BALANCE  # or its two members would assume different priors
    scored = fit(key, frame, "y", ["x", "z"], recipe=recipe, **settings).predict(frame)
    assert scored.p_yes.mean() == pytest.approx((frame.y == "yes").mean(), rel=0.06)


def test_each_group_of_a_split_is_corrected_to_its_own_share():
    frame = rare(20_000)
    before, after = (
        fit("logistic", frame, "y", ["x"], split="side", recipe=recipe).predict(frame)
        for recipe in (UNCORRECTED, BALANCE)
    )
    shares = (frame.y == "yes").groupby(frame.side).mean()
    np.testing.assert_allclose(after.p_yes.groupby(frame.side).mean(), shares, rtol=0.08)
    assert (before.prediction == after.prediction).all()


def test_balancing_is_corrected_for_only_where_it_was_by_the_target():
    frame = rare(3_000).assign(side=lambda rows: np.where(rows.z > 1, "east", "west"))
    by_side = fit("logistic", frame, "y", recipe=[{"step": "balance", "field": "side"}])
    assert by_side.rule.factors is None
    renamed = [*BALANCE, {"step": "rename", "names": {"y": "bought"}}]
    assert fit("logistic", frame, "y", recipe=renamed).rule.factors is not None


@pytest.mark.parametrize(
    ("aim", "measure"), [("balanced_accuracy", balanced_accuracy_score), ("f1", f1_score)]
)
def test_the_best_cut_off_is_best_on_scikit_learns_out_of_fold_predictions(aim, measure):
    frame, partition = rare(1_500), Partition()
    folds = folds_of(*as_run("logistic", frame, "y", ["x", "z"], partition=partition), 5)
    rows, y = frame[folds >= 0], (frame.y == "yes")[folds >= 0]
    splits, theirs = PredefinedSplit(folds[folds >= 0]), LogisticRegression(C=np.inf, tol=1e-10)
    p = cross_val_predict(theirs, rows[["x", "z"]], y, cv=splits, method="predict_proba")[:, 1]
    best = best_cutoff("logistic", frame, "y", ["x", "z"], aim=aim, partition=partition)
    most = max(measure(y, p >= cutoff) for cutoff in CANDIDATES[CANDIDATES >= 0.01])
    assert measure(y, p >= best) == pytest.approx(most)


def test_the_best_cut_off_for_profit_is_near_break_even_and_ignores_test_rows():
    frame = rare(40_000).assign(part=lambda rows: np.where(rows.index % 4, "train", "test"))
    spoiled = frame.assign(y=frame.y.where(frame.part == "train", "yes"))
    settings = {
        "aim": "profit",
        "cost": 2,
        "revenue": 10,
        "partition": {"mode": "field", "field": "part"},
    }
    best, again = (
        best_cutoff("logistic", rows, "y", ["x", "z"], **settings) for rows in (frame, spoiled)
    )
    assert best == again == pytest.approx(0.2, abs=0.04)


def test_every_fold_keeps_the_positive_class_where_the_classes_tie():
    frame = rare(398).assign(y=["a", "b"] * 199)
    run, data = as_run("logistic", frame, "y", ["x"], cutoff=0.1)
    positive = fit_run(run, data).predictions().positive_class
    assert {fold.positive_class for fold in fold_predictions(run, data)} == {positive}


@pytest.fixture(scope="module")
def model():
    return fit("logistic", FRAME, "left", INPUTS)


def test_a_call_list_takes_the_top_rows_with_their_expected_profit(model):
    calls, p = call_list(model, FRAME, top=25, cost=3, revenue=20), model.predict(FRAME).p_yes
    assert list(calls.index) == list(p.nlargest(25).index)
    assert list(calls["rank"]) == list(range(1, 26))
    assert calls.cumulative_profit.iloc[-1] == pytest.approx(20 * p.nlargest(25).sum() - 75)
    assert len(call_list(model, FRAME, cost=3, revenue=20)) == (p > 0.15).sum()
    assert len(call_list(model, FRAME, budget=0.3, cost=0.1)) == 3
    assert call_list(model, FRAME, budget=1).empty


def test_a_call_list_weighs_each_rows_own_cost_and_revenue(model):
    rows = FRAME.head(8).assign(fee=[1, 2, 3, 4, 1, 2, 3, 4], rank=0)
    earns = model.predict(rows).p_yes * rows.spend
    calls = call_list(model, rows, budget=9, cost_field="fee", revenue_field="spend")
    assert list(calls.index) == list((earns / rows.fee).nlargest(len(calls)).index)
    assert calls.new_cumulative_cost.iloc[-1] == calls.fee.sum() <= 9
    sets = (list(own) for size in range(9) for own in itertools.combinations(rows.index, size))
    rivals = [earns[own].sum() for own in sets if rows.fee[own].sum() <= calls.fee.sum()]
    assert earns[calls.index].sum() == pytest.approx(max(rivals))


def test_tied_rows_are_drawn_by_lot_not_by_their_place_in_the_file():
    frame = pd.DataFrame({"p": 0.5, "y": ["no", "yes"] * 500})
    calls = call_list(fit("existing_score", frame, "y", score="p"), frame, top=100)
    assert 400 < np.mean(calls.index) < 600


def test_a_call_list_refuses_what_it_cannot_rank(model):
    with pytest.raises(InputError, match="predicts a class"):
        call_list(fit("linear", FRAME, "spend", INPUTS), FRAME)
    with pytest.raises(InputError, match="not both"):
        call_list(model, FRAME, top=3, budget=4)
    with pytest.raises(InputError, match="income is missing"):
        call_list(model, FRAME, revenue_field="income")


def outcome_of(method, frame, **settings):
    return assess(fit_run(*as_run(method, frame, "y", None, partition={"test": 30}, **settings)))


@pytest.mark.parametrize(("cutoff", "warns"), [(None, True), (0.1, False)])
def test_a_tree_is_said_to_predict_one_class_only_if_it_does(cutoff, warns):
    model = fit("cart", rare(2000), "y", max_depth=1, prune=False, cutoff=cutoff)
    assert any("Every leaf predicts" in notice.text for notice in model.notices) == warns


def test_an_ensembles_members_are_judged_at_its_cut_off():
    frame, members = rare(1500), [{"method": "logistic"}, {"method": "naive_bayes"}]
    table = fit("ensemble", frame, "y", members=members, cutoff=0.1).tables[
        "The ensemble and its members"
    ]
    called = fit("logistic", frame, "y", cutoff=0.1).predict(frame).prediction == "yes"
    assert table.Sensitivity["Logistic regression"] == pytest.approx(
        called[frame.y == "yes"].mean()
    )


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, 0.5),
        ({"payoffs": {"yes": {"yes": 8}, "no": {"yes": -2}}}, 0.2),
        ({"recipe": BALANCE}, 0.095),
    ],
)
def test_a_cut_off_is_set_against_the_models_own_rule(settings, expected):
    rows = outcome_of("logistic", rare(4000), **settings).predictions.part("train")
    assert cutoff_in_effect(rows) == pytest.approx(expected, abs=0.012)
    own = balanced_accuracy_score(rows.actual, rows.predicted)
    assert f"against {own:.1%} for the model as it is" in MoveCutoff().answer(rows, None)[1].text


def test_accuracy_under_the_baseline_is_called_worse_and_explained():
    first, _, finding, *_ = outcome_of("logistic", rare(4000), cutoff=0.05).report.readings
    assert "worse than the baseline" in first
    assert "can be worth the lower accuracy" in finding


@pytest.mark.parametrize(
    ("method", "options", "warns"),
    [("logistic", {}, False), ("cart", {"prune": False, "max_depth": None}, True)],
)
def test_probabilities_that_stay_too_high_after_balancing_are_flagged(method, options, warns):
    notices = outcome_of(method, rare(4000), recipe=BALANCE, **options).report.notices
    assert any("Even corrected" in notice.text for notice in notices) == warns
