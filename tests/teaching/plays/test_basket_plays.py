"""The pictures of the lesson on market baskets show what its words say."""

import numpy as np
import pytest
from scipy.stats.contingency import expected_freq

from analytics.teaching.plays.discover.baskets.lattice import PLACES
from analytics.teaching.plays.discover.baskets.lift import LUCKIEST, mined, purchases
from analytics.teaching.plays.discover.baskets.ten_baskets import SHOPPING
from analytics.teaching.stage.marks import Hotspot
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches


def shown(title, **settings):
    return frames(step_play("baskets", title, **settings))[-1]


def measures(picture):
    return figure(picture, "Support"), figure(picture, "Confidence")


def clicked(name):
    marks = shown("Count a rule").panels[0].marks
    [spot] = [mark for mark in marks if isinstance(mark, Hotspot) and mark.name == name]
    filled = [spot.sets.get(f"filled.{place}", own) for place, own in enumerate(SHOPPING)]
    return shown("Count a rule", filled=filled)


def test_tea_without_milk_lowers_only_the_confidence():
    assert measures(shown("Count a rule")) == (40, 80)
    assert measures(clicked("Put tea in basket 9")) == (40, 67)
    assert measures(clicked("Take tea out of basket 5")) == (40, 100)


def test_empty_baskets_have_no_confidence_and_no_frequent_sets():
    assert shown("Count a rule", filled=[""] * 10).figures["Confidence"] == "none"
    assert figure(shown("Free play", filled=[""] * 10), "Ruled out, uncounted") == 26


def test_turning_a_rule_round_keeps_only_its_support():
    assert measures(shown("Turn it round")) == (30, 100)
    assert measures(shown("Turn it round", antecedent="bread", consequent="jam")) == (30, 43)


@pytest.mark.parametrize("tea", [0.1, 0.9])
@pytest.mark.parametrize(("without", "verdict"), [(0.2, "more"), (0.8, "just as"), (1, "less")])
def test_one_confidence_goes_with_any_lift(tea, without, verdict):
    picture = shown("Lift", tea=tea, without_tea=without)
    table = np.array([[0.8, 0.2], [without, 1 - without]]) * [[tea], [1 - tea]]
    lift = table[0, 0] / expected_freq(table)[0, 0]
    assert figure(picture, "Lift") == pytest.approx(lift, abs=0.005)
    assert figure(picture, "Confidence") == 80
    assert f"{verdict} likely" in picture.caption


@pytest.mark.parametrize("least", range(1, 10))
def test_apriori_finds_what_counting_every_set_does(least):
    play = step_play("baskets", "Search the sets", min_support=10 * least)
    last = frames(play)[-1]
    counts = [sum(items <= basket for basket in play.baskets) for items in PLACES]
    assert figure(last, "Frequent") == sum(count >= least for count in counts)
    assert figure(last, "Sets counted") + figure(last, "Ruled out, uncounted") == 31


def test_rare_eggs_rule_out_fifteen_sets():
    pictures = frames(step_play("baskets", "Search the sets"))
    assert [figure(picture, "Ruled out, uncounted") for picture in pictures[:3]] == [0, 0, 15]


def test_fewer_baskets_give_higher_lifts_from_noise():
    few = shown("Rules from noise", baskets=200)
    assert figure(shown("Rules from noise"), "Highest lift") < 2
    assert figure(few, "Highest lift") > 5
    rules, lifts, _ = mined(200, 20, False)
    assert rules.both[:LUCKIEST].max() <= 4
    held = purchases(False)[:200]
    given, then = held[:, rules.antecedents[0]].all(axis=1), held[:, rules.consequents[0]]
    assert lifts[0] == pytest.approx(then[given].mean() / then.mean())


def test_only_rules_with_the_real_pair_hold_in_new_baskets():
    rules, found, again = mined(200, 20, True)
    has_pair = (rules.consequents < 2) & (rules.antecedents == 1 - rules.consequents[:, None]).any(
        1
    )
    assert np.median(again[:LUCKIEST]) == pytest.approx(1, abs=0.25)
    assert again[has_pair].min() > 1.8
    assert has_pair[again > 1.6].all()
    assert found[has_pair].max() < found[LUCKIEST]
    assert figure(shown("Check the rules", retest=True), "Rules beyond chance") == 2


def test_the_goal_needs_shorter_rules_rather_than_higher_minimums():
    assert reaches("baskets/goal", options={"max_items": 2})
    assert not reaches("baskets/goal")
    assert not reaches("baskets/goal", options={"min_support": 0.02, "min_confidence": 0.5})
