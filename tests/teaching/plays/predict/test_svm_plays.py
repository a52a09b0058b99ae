"""The pictures of the lesson on support vector machines show what its words say."""

import numpy as np
import pytest
from scipy.ndimage import label
from sklearn.svm import SVC

from analytics.compose.registry import method_class
from analytics.teaching.catalogue import exercises
from analytics.teaching.plays.predict.svm.machine import STRICT, widest
from analytics.teaching.stage.layers import GRID, as_square, contour
from analytics.teaching.stage.play import play_class
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches


def line_of(play):
    line, weights = widest(play.cloud.xy, play.cloud.labels)
    return np.append(line.weights, line.bias), np.flatnonzero(weights)


@pytest.mark.parametrize("sample", range(1, 6))
def test_the_widest_margin_is_scikit_learns_and_rests_on_two_or_three_rows(sample):
    play = step_play("svm", "Draw a line", sample=sample)
    theirs = SVC(kernel="linear", C=STRICT, tol=1e-6).fit(play.cloud.xy, play.cloud.labels)
    assert line_of(play)[0] == pytest.approx([*theirs.coef_[0], *theirs.intercept_], abs=1e-3)
    assert len(theirs.support_) in (2, 3)
    assert frames(play)[-1].caption.endswith(f"rests on {len(theirs.support_)} rows.")


def test_the_students_line_starts_with_a_narrow_margin():
    play = step_play("svm", "Draw a line")
    best, _ = widest(play.cloud.xy, play.cloud.labels)
    assert 0.1 < play.own_line().clearance(play.cloud) / best.clearance(play.cloud) < 0.6


def test_only_the_support_vectors_hold_the_line():
    play = step_play("svm", "Drag a dot")
    (line, support), points = line_of(play), np.array(play.cloud.points())
    other = np.setdiff1d(np.arange(len(points)), support)[0]
    height = points[other, :2] @ line[:2] + line[2]

    def moved_to(value):
        moved = points.copy()
        moved[other, :2] += (value - height) * line[:2] / (line[:2] @ line[:2])
        return line_of(play.but(points=moved.tolist()))

    assert moved_to(1.05 * height)[0] == pytest.approx(line, abs=1e-3)
    assert other in moved_to(0.2 * np.sign(height))[1]
    alone, _ = widest(play.cloud.xy[support], play.cloud.labels[support])
    assert alone.weights == pytest.approx(line[:2], abs=1e-3)


def test_a_higher_price_narrows_the_margin_and_leaves_fewer_support_vectors():
    machines = [step_play("svm", "The price C", c=c).machine for c in (-2, -1, 2)]
    assert (np.diff([np.mean(abs(machine(GRID)) < 1) for machine in machines]) < 0).all()
    assert (np.diff([machine.support.sum() for machine in machines]) < 0).all()


def test_a_plane_parts_the_lifted_ring_along_a_circle():
    play = step_play("svm", "Lift the dots")
    first, *_, last = frames(play)
    assert figure(first, "Accuracy of a line") < 70
    assert figure(last, "Accuracy of the plane") > 97
    rows = play.lifted(play.cloud.xy)
    theirs = SVC(kernel="linear", tol=1e-6).fit(rows, play.cloud.labels)
    assert play.cut(rows) == pytest.approx(theirs.decision_function(rows), abs=0.01)
    cut = contour(play.cut(play.lifted(GRID)), 0)
    assert (cut.x[0], cut.y[0]) == (cut.x[-1], cut.y[-1])
    assert np.ptp(cut.x) == pytest.approx(np.ptp(cut.y), rel=0.02)


@pytest.mark.parametrize(
    ("kernel", "theirs"),
    [
        ("linear", {"kernel": "linear"}),
        ("polynomial", {"kernel": "poly", "degree": 2, "gamma": 0.25, "coef0": 1}),
        ("rbf", {"gamma": 0.1}),
    ],
)
def test_each_kernel_is_scikit_learns_and_opens_in_build(kernel, theirs):
    play = step_play("svm", "Bend the margin", shape="Blobs", kernel=kernel, c=0, gamma=-1)
    expected = SVC(**theirs).fit(play.cloud.xy, play.cloud.labels).decision_function(play.new.xy)
    assert play.machine(play.new.xy) == pytest.approx(expected, abs=0.02)
    method, options = play.in_build()
    assert method_class(method).parse(options).kernel == kernel


def test_a_high_gamma_makes_islands_and_overfits():
    low, high = (step_play("svm", "Bend the margin", gamma=gamma) for gamma in (-1, 2))
    patches = [
        sum(label(as_square(side * play.machine(GRID)) > 0)[1] for side in (-1, 1))
        for play in (low, high)
    ]
    assert patches[0] == 2
    assert patches[1] > 10
    [before], [after] = frames(low), frames(high)
    assert figure(after, "Wrong on training rows") == 0
    assert figure(after, "Wrong on new rows") > figure(before, "Wrong on new rows") + 10


def test_the_spiral_can_be_followed():
    [picture] = frames(step_play("svm", "Free play", c=1, gamma=0))
    assert figure(picture, "Wrong on new rows") < 3


def test_the_flawed_machine_is_mended_by_a_lower_gamma():
    scene = exercises()["svm/diagnose"].shows
    play = play_class(scene.play).parse(scene.settings)
    assert play.machine.error(play.cloud) < 0.03
    assert play.machine.support.mean() > 0.9
    assert play.but(gamma=-1).machine.error(play.new) + 0.1 < play.machine.error(play.new)


def test_the_goal_needs_both_settings_changed():
    assert reaches("svm/goal", options={"kernel": "rbf", "c": 30, "gamma": 0.01})
    assert not reaches("svm/goal", options={"kernel": "rbf", "c": 30})
    assert not reaches("svm/goal")
