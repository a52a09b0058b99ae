"""The pictures of the lesson on neural networks show what its words say."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier

from analytics.compose.registry import method_class
from analytics.methods.neural.training import forward
from analytics.teaching.catalogue import exercises
from analytics.teaching.plays.predict.networks.diagram import UNIT_GRID
from analytics.teaching.stage.marks import Hotspot, Polyline
from analytics.teaching.stage.play import play_class
from tests.teaching.playing import figure, frames, step_play
from tests.teaching.tasks import reaches


def network(title, **settings):
    return step_play("neural-nets", title, **settings)


def ending(play):
    film = play.draw()
    return film.frame(film.length - 1)


def typical_accuracy(title, **settings):
    plays = (network(title, sample=sample, **settings) for sample in range(1, 6))
    return np.median([figure(ending(play), "On new rows") for play in plays])


def boundary(picture):
    line = next(mark for mark in picture.panels[0].marks if isinstance(mark, Polyline))
    points = np.column_stack([line.x, line.y])
    return points[np.isfinite(points).all(axis=1)]


def bend(picture):
    """How far the boundary strays from the straight line that fits it best."""
    points = boundary(picture) - boundary(picture).mean(axis=0)
    return abs(points @ np.linalg.svd(points)[2][1]).max()


def test_doubled_weights_keep_the_line_and_sharpen_it():
    plays = [
        network("One unit", weight_x=0.5 * times, weight_y=0.4 * times, through_x=0, through_y=0)
        for times in (1, 2)
    ]
    for times, play in enumerate(plays, 1):
        [picture], cloud = frames(play), play.cloud
        assert abs(boundary(picture) @ [0.5, 0.4]).max() < 0.01
        expected = log_loss(cloud.labels, expit(2 * times * cloud.xy @ [0.5, 0.4]))
        assert figure(picture, "Loss") == pytest.approx(expected, abs=0.005)
    soft, sharp = (abs(frames(play)[0].panels[0].marks[0].values).mean() for play in plays)
    assert sharp > soft + 0.1


def test_the_figures_are_scikit_learns_for_the_same_weights():
    play = network("Free play")
    *hidden, output = play.layers(-1)
    layers = [*hidden, np.diff(output, axis=0)]
    theirs = MLPClassifier(play.plan.hidden, activation="tanh")
    theirs.partial_fit(play.cloud.xy, play.cloud.labels, classes=[0, 1])
    theirs.coefs_ = [layer[:, :-1].T for layer in layers]
    theirs.intercepts_ = [layer[:, -1] for layer in layers]
    losses = [log_loss(own.labels, theirs.predict_proba(own.xy)) for own in (play.cloud, play.new)]
    assert play.history.losses[-1] == pytest.approx(losses, abs=1e-3)
    right = 100 * theirs.score(play.new.xy, play.new.labels)
    assert figure(ending(play), "On new rows") == pytest.approx(right, abs=0.05)


def test_each_hidden_unit_stays_a_line_while_the_output_curves():
    picture = ending(network("Watch it train"))
    assert figure(picture, "On new rows") > 90
    assert bend(picture) > 1
    clicks = [mark.sets for mark in picture.panels[1].marks if isinstance(mark, Hotspot)]
    assert len(clicks) == 4
    assert all(bend(ending(network("Watch it train", **click))) < 0.05 for click in clicks)


def test_three_units_enclose_a_ring_and_two_do_not():
    assert typical_accuracy("Enclose a ring", units=2) < 85
    assert typical_accuracy("Enclose a ring", units=3) > 93
    rim = UNIT_GRID[abs(UNIT_GRID).max(axis=1) == 3]
    for units, is_open in ((2, True), (3, False)):
        chances = forward(network("Enclose a ring", units=units).layers(-1), rim)[-1]
        assert (chances[:, 1] > 0.5).any() == is_open


def test_a_low_rate_crawls_and_a_high_one_jumps():
    low, good, high = (
        network("Learning rate", rate=rate).history.losses[:, 0] for rate in (0.05, 1, 10)
    )
    assert low[-1] > 0.6
    assert good[-1] < 0.2
    assert np.diff(good).max() < 0.05
    assert (np.diff(high) > 0.2).sum() > 5


@pytest.mark.parametrize("sample", range(1, 6))
def test_the_loss_on_new_rows_falls_and_then_rises(sample):
    training, new = network("Stop early", sample=sample).history.losses.T
    assert new.min() + 0.1 < min(new[0], new[-1])
    assert training[-1] < training[new.argmin()]


def test_a_second_layer_bends_its_units_and_learns_the_spiral():
    assert typical_accuracy("Add a layer") + 3 < typical_accuracy("Add a layer", second_layer=4)
    assert typical_accuracy("Free play") > 94
    second = [network("Add a layer", second_layer=4, unit=unit) for unit in range(5, 9)]
    assert max(bend(ending(play)) for play in second) > 1


def test_the_flawed_network_overshoots_on_its_training_rows():
    scene = exercises()["neural-nets/diagnose"].shows
    play = play_class(scene.play).parse(scene.settings)
    assert (np.diff(play.history.losses[:, 0]) > 0.2).sum() > 5
    assert play.but(rate=1).history.losses[-10:].mean() < play.history.losses[-10:].mean()


def test_build_accepts_the_networks_options():
    method, options = network("Free play").in_build()
    assert method_class(method).parse(options).second_layer == 4


def test_the_goal_needs_a_small_network_but_more_than_one_unit():
    assert reaches("neural-nets/goal", options={"units": 2})
    assert not reaches("neural-nets/goal", options={"units": 1})
    assert not reaches("neural-nets/goal")
