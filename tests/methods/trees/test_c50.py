import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics import fit
from analytics.compose.example import INPUTS, example_frame
from analytics.methods.trees.algorithms.c50 import C50
from analytics.methods.trees.algorithms.c50_pruning import ConfidenceFactor, upper_error_rate
from analytics.stats.impurity import entropy, gain_ratio, information_gain
from data.golf import golf

TEXTBOOK = {
    "outlook is overcast": "yes",
    "outlook is rain and windy is no": "yes",
    "outlook is rain and windy is yes": "no",
    "outlook is sunny and humidity ≤ 77.5": "yes",
    "outlook is sunny and humidity > 77.5": "no",
}


def figures_at_root(frame, target, **options):
    cases = fit("c50", frame, target).training
    grower = C50(**options).grower(cases)
    return {
        cases.names[found.split.field]: found.figures for found in grower.candidates(grower.root)
    }


def test_golf_has_the_textbook_gains():
    table = pd.crosstab(golf().outlook, golf().play).to_numpy()
    found = entropy(table.sum(axis=0)), information_gain(table), gain_ratio(table)
    assert found == pytest.approx((0.940, 0.247, 0.156), abs=5e-4)
    gains = {
        name: figures["Information gain"]
        for name, figures in figures_at_root(golf(), "play").items()
    }
    assert [gains[name] for name in ("outlook", "humidity", "windy")] == pytest.approx(
        [0.247, 0.102, 0.048], abs=5e-4
    )


@pytest.mark.parametrize("options", [{}, {"criterion": "information_gain"}])
def test_golf_grows_the_textbook_tree(options):
    rules = fit("c50", golf(), "play", **options).tables["Rules"]
    assert dict(zip(rules.If, rules.Then, strict=True)) == TEXTBOOK


def test_cart_with_three_branches_finds_outlooks_gain():
    options = {"criterion": "entropy", "max_branches": 3, "prune": False}
    root = fit("cart", golf(), "play", ["outlook", "windy"], **options).tables["Splits"].loc[0]
    assert (root.Field, root.Branches, round(root.Improvement, 3)) == ("outlook", 3, 0.247)


def test_missing_values_follow_quinlans_worked_example():
    """C4.5, chapter 3: one day's outlook is lost, and a sunny day of unknown humidity is scored."""
    frame = golf()
    frame.loc[11, "outlook"] = None
    outlook = figures_at_root(frame, "play")["outlook"]
    assert (outlook["Information gain"], outlook["Split information"]) == pytest.approx(
        (0.199, 1.809), abs=1e-3
    )
    model = fit("c50", frame, "play", severity=0)
    assert sorted(model.tables["Rules"].Rows.round(1)) == [2.0, 2.4, 3.0, 3.2, 3.4]
    day = golf().head(1)
    dry, humid, unknown = (
        model.predict(day.assign(humidity=humidity)).p_yes[0] for humidity in (70, 90, np.nan)
    )
    assert unknown == pytest.approx((2 * dry + (3 + 5 / 13) * humid) / (5 + 5 / 13))


def test_pessimistic_error_rates_are_the_books():
    rates = upper_error_rate(
        np.array([0.0, 0, 0, 1]), np.array([6.0, 9, 1, 16]), ConfidenceFactor.at(0.25)
    )
    assert rates[:3] == pytest.approx([0.206, 0.143, 0.750], abs=5e-4)
    assert rates[3] == pytest.approx(0.157, abs=3e-3)  # the book interpolates its normal deviate


@given(st.integers(0, 10_000))
def test_the_screened_scan_finds_the_best_cut(seed):
    random = np.random.default_rng(seed)
    x = random.integers(0, 15, 60)
    y = (x // 5 + (random.random(60) < 0.3)) % 3
    frame = pd.DataFrame({"x": x, "y": np.array(list("abc"))[y]})
    tables = [
        np.array([np.bincount(y[side], minlength=3) for side in (x <= cut, x > cut)])
        for cut in np.unique(x)[:-1]
    ]
    best = max((table for table in tables if table.sum(axis=1).min() >= 2), key=information_gain)
    model = fit("c50", frame, "y", max_depth=1, severity=0)
    assert information_gain(model.tree.totals[1:]) == pytest.approx(information_gain(best))


def test_a_lopsided_split_of_below_average_gain_is_passed_over():
    y = np.repeat(["a", "b"], 50)
    frame = pd.DataFrame(
        {"y": y, "rare": np.arange(100) < 6, "even": np.arange(100) % 10 < np.where(y == "a", 7, 3)}
    )
    figures = figures_at_root(frame, "y")
    assert figures["rare"]["Gain ratio"] > figures["even"]["Gain ratio"]
    assert fit("c50", frame, "y", severity=0).tables["Splits"].Field[0] == "even"


def test_grouping_joins_like_categories():
    frame = pd.DataFrame({"x": list("abcdef") * 20, "y": list("PQPQQP") * 20})
    assert len(fit("c50", frame, "y").tables["Rules"]) == 6
    assert list(fit("c50", frame, "y", group_categories=True).tables["Rules"].If) == [
        "x is a, c or f",
        "x is b, d or e",
    ]


def test_each_kind_of_pruning_shrinks_the_tree():
    frame = example_frame(1500)
    settings = [{"severity": 0}, {"global_pruning": False}, {}, {"favour": "generality"}]
    sizes = [len(fit("c50", frame, "plan", INPUTS, **options).values) for options in settings]
    assert sizes == sorted(set(sizes), reverse=True)


def test_winnowing_drops_noise_and_keeps_signal():
    noise = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (800, 6))).add_prefix("noise")
    frame = example_frame(800)[["age", "income", "left"]].join(noise)
    models = (
        fit("c50", frame, "left", winnow=winnow, criterion="information_gain")
        for winnow in (True, False)
    )
    winnowed, whole = (set(model.tables["Splits"].Field) for model in models)
    assert {"age", "income"} <= winnowed < whole


def test_the_best_of_many_useless_fields_does_not_repay_naming_it():
    y = np.arange(40) % 2
    weak = np.where(np.arange(40) < 12, 1 - y, y)  # right on 70 %, which gains 4.7 bits in all
    frame = pd.DataFrame({f"f{i}": np.roll(weak, 2 * i) for i in range(40)}).assign(y=y)
    sizes = [
        len(fit("c50", frame, "y", frame.columns[:count], max_depth=1).values) for count in (20, 40)
    ]
    assert sizes == [3, 1]


def test_a_rule_set_drops_the_conditions_that_a_tree_must_repeat():
    frame = pd.DataFrame(np.random.default_rng(0).random((600, 4)) < 0.5, columns=list("abcd"))
    frame = frame.assign(y=(frame.a & frame.b) | (frame.c & frame.d)).replace(
        {True: "yes", False: "no"}
    )
    model = fit("c50", frame, "y", output="rules")
    rules = model.tables["Rules"]
    found = {frozenset(rule.split(" and ")) for rule in rules.If[rules.Then == "yes"]}
    assert found == {frozenset({"a is yes", "b is yes"}), frozenset({"c is yes", "d is yes"})}
    assert (model.predict(frame).prediction == frame.y).all()


def test_rows_with_missing_values_are_not_copied_down_thousands_of_branches():
    shop = np.arange(6_000) % 2_000
    frame = pd.DataFrame({"shop": shop.astype(str), "y": shop % 2})
    frame = pd.concat([frame, frame.head(600).assign(shop=None)])
    sizes = fit("c50", frame, "y", ["shop"], severity=0).tree.weight[1:]
    assert sorted(sizes) == [3] * 1_999 + [603]
