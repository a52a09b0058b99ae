"""The pictures of the lesson on explaining and fairness show what its words say."""

from itertools import product

import numpy as np
import pytest
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_score, recall_score

from analytics.teaching.plays.judge.explaining.fairness import refusal_rates
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches


def last_picture(title, **settings):
    return frames(step_play("explaining", title, **settings))[-1]


def sklearn_model(play):
    return LogisticRegression(C=1e9, tol=1e-8).fit(play.cloud.xy, play.cloud.labels)


def waterfall(**case):
    bars = last_picture("Explain one case", **case).panels[1].marks[0]
    return bars.x1 - bars.x0


def test_the_steps_lead_from_the_average_prediction_to_the_cases():
    play = step_play("explaining", "Explain one case")
    model, (base, income, debt, case) = sklearn_model(play), waterfall()
    assert base == pytest.approx(model.predict_proba(play.cloud.xy)[:, 1].mean(), abs=1e-4)
    assert case == pytest.approx(model.predict_proba([[play.x, play.y]])[0, 1], abs=1e-4)
    assert base + income + debt == pytest.approx(case)


@pytest.mark.parametrize("shape", ["Loans", "Blobs"])
def test_the_written_steps_add_up_and_stay_on_the_axis(shape):
    for x, y in product((-3, -1.3, 0.4, 3), repeat=2):
        panel = last_picture("Free play", shape=shape, x=x, y=y).panels[1]
        bars, _, *labels = panel.marks
        *steps, total = (int(label.text.strip("%").replace("−", "-")) for label in labels)
        assert sum(steps) == total
        assert panel.x.low <= bars.x1.min() <= bars.x1.max() < panel.x.high


def test_only_a_typical_income_has_no_step():
    low, typical, high = (waterfall(x=x)[1] for x in (-2.5, 0, 2.5))
    assert high < -0.15 < -0.03 < typical < 0.03 < 0.15 < low


def test_the_low_income_is_credited_with_half_of_the_extra():
    *orders, average = frames(step_play("explaining", "Share the credit"))
    assert sorted(figure(order, "Low income") for order in orders) == [20] * 3 + [32] * 3
    assert list(average.figures.values()) == ["+26", "+16", "+8"]


def test_shuffling_debt_costs_more_as_scikit_learn_finds():
    play = step_play("explaining", "Shuffle a field", tried=[0, 1], shuffled=1)
    lost = frames(play)[0].panels[1].marks[4].x1
    found = permutation_importance(
        sklearn_model(play), play.new.xy, play.new.labels, n_repeats=20, random_state=0
    )
    assert (abs(lost - found.importances_mean) < 3 * found.importances_std).all()
    assert lost[1] > 3 * lost[0]


def test_a_second_click_undoes_a_shuffle_and_keeps_its_loss():
    first = last_picture("Shuffle a field")
    mixed = last_picture("Shuffle a field", **first.panels[1].marks[3].sets)
    undone = last_picture("Shuffle a field", **mixed.panels[1].marks[3].sets)
    assert [one.panels[0].editable for one in (first, mixed, undone)] == [True, False, True]
    assert (undone.panels[0].marks[-1].y == first.panels[0].marks[-1].y).all()
    assert undone.panels[1].marks[-1].text == mixed.panels[1].marks[-1].text != "Click to shuffle"


def test_most_of_the_gap_stays_until_the_districts_are_mixed():
    told, hidden, mixed = (
        last_picture("Hide the group", **settings)
        for settings in ({}, {"sees_group": False}, {"sees_group": False, "apart": 50})
    )
    assert figure(hidden, "Gap") > 0.75 * figure(told, "Gap") > 20
    assert figure(mixed, "Gap") < 3
    north_a, north_b, south_a, south_b = hidden.panels[0].marks[0].x1
    assert north_a == north_b < south_a == south_b


def test_a_groups_rates_are_those_of_simulated_people():
    random = np.random.default_rng(0)
    risks = random.beta(1.2, 2.8, 100_000)
    defaults, refused = random.random(len(risks)) < risks, risks > 0.4
    expected = [recall_score(actual, refused) for actual in (defaults, ~defaults)]
    expected.append(precision_score(defaults, refused))
    assert refusal_rates(0.3, 0.4) == pytest.approx(expected, abs=0.01)


def test_no_cutoffs_close_all_three_gaps():
    same, higher = (last_picture("Set two cut-offs", cutoff_b=cutoff) for cutoff in (0.5, 0.67))
    for name in ("Gap in true positive rate", "Gap in false positive rate"):
        assert figure(higher, name) < 4 < 20 < figure(same, name)
    assert figure(higher, "Gap in precision") > 2 * figure(same, "Gap in precision")
    cutoffs = np.arange(10, 81) / 100
    a, b = (np.array([refusal_rates(rate, one) for one in cutoffs]) for rate in (0.3, 0.5))
    assert abs(a[:, None] - b).max(axis=2).min() > 0.05


def test_a_coin_makes_wide_gaps_between_small_groups():
    assert 25 < figure(last_picture("Gaps by chance"), "Average gap") < 30
    assert figure(last_picture("Gaps by chance", people=1000), "Average gap") <= 5


def test_the_goal_needs_the_proxy_gone_and_a_lower_cutoff():
    neither, lower = ["group", "district"], {"cutoff": 0.35}
    assert reaches("explaining/goal", without=neither, options=lower)
    assert not reaches("explaining/goal", without=neither)
    assert not reaches("explaining/goal", without=["group"], options=lower)
    assert not reaches("explaining/goal")
