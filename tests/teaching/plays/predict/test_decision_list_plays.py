"""The pictures of the lesson on decision lists show what its words say."""

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from analytics import InputError, fit
from analytics.teaching.plays.predict.decision_lists.plane_list import PlaneList, PlaneRule
from analytics.teaching.plays.predict.decision_lists.searching import search
from analytics.teaching.stage.clouds import Fields, FieldScale
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches

PATCH, EVERYONE, TINY = ((-3, 3), (-0.55, 0.55)), ((-3, 3), (3, -3)), ((-3, 3), (-2.5, 2.4))


def last_picture(title, **settings):
    return frames(step_play("decision-list", title, **settings))[-1]


def test_catching_every_responder_brings_the_rate_down_to_that_of_all_rows():
    cloud = step_play("decision-list", "Draw a segment").cloud
    responders = cloud.xy[cloud.labels == 1]
    corners = [(responders.min(axis=0) - 0.01).tolist(), responders.max(axis=0).tolist()]
    wide = last_picture("Draw a segment", corners=corners)
    assert figure(wide, "“Responds” found") == 100
    assert figure(wide, "Rate") == pytest.approx(100 * cloud.labels.mean(), abs=3)
    assert figure(last_picture("Draw a segment", corners=PATCH), "Rate") > 80


def test_a_whole_patch_has_the_highest_lower_limit():
    patch, everyone, tiny = (
        last_picture("Allow for luck", corners=box) for box in (PATCH, EVERYONE, TINY)
    )
    assert figure(tiny, "Rate") == 100
    assert figure(patch, "Lower limit") > 20 + max(
        figure(other, "Lower limit") for other in (everyone, tiny)
    )
    cover = figure(patch, "Cover")
    lower, _ = proportion_confint(
        round(cover * figure(patch, "Rate") / 100), cover, method="wilson"
    )
    assert figure(patch, "Lower limit") == round(100 * lower)


def test_a_small_share_of_the_rows_holds_most_responders():
    picture = last_picture("Grow the list")
    assert figure(picture, "Rows taken") < 33 < 75 < figure(picture, "“Responds” found")


@pytest.mark.parametrize("settings", [{}, {"sample": 3}, {"shape": "XOR"}, {"bins": 8}])
def test_open_in_build_finds_the_textbook_versions_segments(settings):
    play = step_play("decision-list", "Free play", **settings)
    found = search(play.cloud, play.bins, play.smallest, play.confidence)
    cover, hits = PlaneList(list(map(PlaneRule.of, found))).measures(play.cloud)
    method, options = play.in_build()
    table = fit(method, play.cloud.table(play.fields), "Offer", **options).table()[:-1]
    assert (table["Cover"].tolist(), table["Frequency"].tolist()) == (list(cover), list(hits))


def test_the_wide_rule_on_top_leaves_the_narrow_one_no_rows():
    before = last_picture("Order the rules")
    click = next(mark.sets for mark in before.panels[1].marks if hasattr(mark, "sets"))
    after = last_picture("Order the rules", **click)
    assert figure(after, "Rule 2 covers") == 0
    both = figure(before, "Rule 1 covers") + figure(before, "Rule 2 covers")
    assert figure(after, "Rule 1 covers") == both


def test_an_order_has_each_rule_once():
    with pytest.raises(InputError, match="once each"):
        last_picture("Order the rules", order=[0, 0, 1])


def test_tiny_segments_keep_half_of_their_rate_or_less():
    tiny = last_picture("Tiny segments", smallest=2)
    assert figure(tiny, "Rate on training rows") == 100
    assert 0 < figure(tiny, "Rate on new rows") <= 50
    others = [last_picture("Tiny segments", smallest=2, sample=n) for n in range(10)]
    assert np.median([figure(picture, "Rate on new rows") for picture in others]) <= 50


def test_the_goal_needs_larger_segments():
    assert reaches("decision-list/goal", options={"max_segments": 2, "min_rows": 150})
    assert not reaches("decision-list/goal", options={"max_segments": 2})
    assert not reaches("decision-list/goal")


def test_a_rule_on_long_names_keeps_its_limits_in_view():
    fields = Fields(FieldScale("Gifts in the last 36 months"), FieldScale("Home value"))
    assert PlaneRule(high=(1, 2)).words(fields) == "Gifts in the la… ≤ 1\nand Home value ≤ 2"
