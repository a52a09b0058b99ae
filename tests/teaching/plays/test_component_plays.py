"""The pictures of the lesson on principal components show what its words say."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from analytics import fit
from analytics.teaching.plays.discover.pca.fields import six_marks
from analytics.teaching.stage.layers import direction
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches


def turned(title, way):
    x, y = step_play("pca", title).centre + way
    [picture] = frames(step_play("pca", title, tip_x=float(x), tip_y=float(y)))
    return picture


def weights(**settings):
    [picture] = frames(step_play("pca", "Mind the units", **settings))
    return picture.panels[1].marks[0].x1, figure(picture, "The first component keeps")


def test_no_axis_keeps_more_than_scikit_learns_first_component():
    play = step_play("pca", "Turn the axis", reveal=True)
    theirs = PCA().fit(play.cloud.xy)
    best = figure(frames(play)[0], "The first component keeps")
    assert best == pytest.approx(100 * theirs.explained_variance_ratio_[0], abs=0.05)
    assert figure(turned("Turn the axis", theirs.components_[0]), "Your axis keeps") == best
    for angle in (0, 60, 90, 125):
        assert figure(turned("Turn the axis", direction(angle)), "Your axis keeps") < best - 5


def test_what_is_lost_is_the_squares_of_the_orange_lines():
    play = step_play("pca", "Turn the axis")
    [picture] = frames(play)
    lines = picture.panels[0].marks[1]
    lost = np.mean((lines.x1 - lines.x0) ** 2 + (lines.y1 - lines.y0) ** 2)
    share = 100 * lost / play.cloud.xy.var(axis=0).sum()
    assert share + figure(picture, "Your axis keeps") == pytest.approx(100, abs=0.05)


def test_build_finds_the_component_of_the_picture():
    play = step_play("pca", "Free play")
    method, options = play.in_build()
    model = fit(method, play.cloud.table(play.fields), **options)
    share = model.tables["Total variance explained"]["Share"].iloc[0]
    assert share == pytest.approx(play.share(play.components[0]), abs=1e-4)


def test_only_an_axis_at_right_angles_repeats_nothing():
    theirs = PCA().fit(step_play("pca", "A second axis").cloud.xy)
    second = turned("A second axis", theirs.components_[1])
    assert figure(second, "Angle between the axes") == 90
    assert figure(second, "Correlation of the scores") == 0
    lost = 100 * theirs.explained_variance_ratio_[1]
    assert figure(second, "Variance along your axis") == pytest.approx(lost, abs=0.05)
    assert figure(turned("A second axis", direction(90)), "Correlation of the scores") > 0.7


@pytest.mark.parametrize(("correlation", "kept"), [(0.5, 75), (0, 50), (-0.9, 95)])
def test_the_strength_of_the_correlation_decides_what_is_kept(correlation, kept):
    first, *_, last = frames(step_play("pca", "Keep only one", correlation=correlation))
    start = first.panels[0].marks[-1]
    assert np.corrcoef(start.x, start.y)[0, 1] == pytest.approx(correlation, abs=1e-9)
    assert (figure(first, "Variance kept"), figure(last, "Variance kept")) == (100, kept)


def test_larger_numbers_take_over_unless_the_fields_are_standardised():
    assert weights()[0] == pytest.approx([0.5**0.5] * 2)
    (maths, physics), kept = weights(out_of=1000)
    assert maths > 10 * physics
    assert kept > 99
    even, kept = weights(out_of=1000, standardise=True)
    assert even == pytest.approx([0.5**0.5] * 2)
    assert kept == 75


def test_two_components_sum_up_six_marks():
    shares = 100 * PCA().fit(scale(six_marks())).explained_variance_ratio_
    pictures = [frames(step_play("pca", "Many fields", kept=kept))[0] for kept in range(1, 7)]
    kept = [figure(picture, "Variance kept") for picture in pictures]
    assert kept == pytest.approx(shares.cumsum(), abs=0.05)
    assert kept[0] < 80 < kept[1]
    assert shares[2] < 6
    bars = pictures[1].panels[1].marks[0]
    ability, bent = np.sign(bars.x1 - bars.x0).reshape(6, 2).T
    assert (ability == 1).all()
    assert (bent * bent[0]).tolist() == [1, 1, 1, -1, -1, -1]


@pytest.mark.parametrize("sample", [1, 2, 3])
def test_a_curve_is_kept_poorly(sample):
    last = frames(step_play("pca", "A curved cloud", sample=sample))[-1]
    assert 50 < figure(last, "Variance kept") < 70


def test_the_goal_needs_one_component_more_than_the_default():
    assert reaches("pca/goal", options={"components": 3})
    assert not reaches("pca/goal")
    assert not reaches("pca/goal", options={"components": 4})
