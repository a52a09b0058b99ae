"""What the Learn tabs share: choices, goals, dragged options, and the student's own points."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analytics import InputError
from analytics.base.partition import TRAIN, Partition
from analytics.compose.preparation.prepared import assign_parts
from analytics.compose.run import Source
from analytics.dataset.dataset import as_dataset
from analytics.teaching.catalogue import lessons
from analytics.teaching.stage.clouds import Cloud
from analytics.teaching.stage.own_data import Chosen, own_points
from analytics.teaching.stage.play import play_class
from tests.teaching.playing import frames

HELD_OUT = Source(partition=Partition())
CHOSEN = Chosen("pay", "rate", "plan", "c")
EXERCISE = '[[exercise]]\ntask = "t"\nquestion = "q"\nhint = "h"\nsolution = "s"\n'


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    pay, rate = random.lognormal(10, 0.6, 900), random.normal(0.002, 0.0003, 900)
    rate[:90] = np.nan
    return pd.DataFrame({"pay": pay, "rate": rate, "plan": random.choice(list("abc"), 900)})


def test_own_points_are_training_rows_in_their_own_units(frame):
    own = own_points(data := as_dataset(frame), HELD_OUT, CHOSEN)
    training = frame[assign_parts(HELD_OUT, data, "plan") == TRAIN].dropna()
    assert own.fields.classes == ("not c", "c")
    assert len(own.points) == 150
    assert 0.97 * len(training) < len(own.points + own.new) <= len(training)
    for pay, rate, plan in Cloud.of(own.points + own.new).table(own.fields).itertuples(index=False):
        row = training.loc[np.hypot(training.pay / pay - 1, training.rate / rate - 1).idxmin()]
        assert (pay, rate) == pytest.approx((row.pay, row.rate), rel=1e-3)
        assert (plan == "c") == (row.plan == "c")
    drawn = Cloud.of(own.points)
    assert drawn.labels.mean() == pytest.approx((training.plan == "c").mean(), abs=1 / 150)
    assert drawn.x.std() == pytest.approx(drawn.y.std(), rel=1e-3)
    assert np.ptp(drawn.x) == pytest.approx(5.6, abs=0.01)


def test_own_points_follow_the_weights(frame):
    data = as_dataset(frame.assign(n=np.where(frame.plan == "c", 18, 1))).edit("n", role="weight")
    own = own_points(data, HELD_OUT, CHOSEN)
    assert Cloud.of(own.points + own.new).labels.mean() == pytest.approx(0.9, abs=0.04)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame.head(100), "needs 12 training rows with values of pay, rate and plan"),
        (lambda frame: frame.assign(pay=3.5), "pay has only one value"),
        (lambda frame: frame[frame.plan != "c"], "No training row has that class of plan"),
    ],
)
def test_fields_that_cannot_be_drawn_are_refused(frame, change, message):
    with pytest.raises(InputError, match=message):
        own_points(as_dataset(change(frame)), HELD_OUT, CHOSEN)


def test_a_dragged_number_goes_to_the_nearest_allowed():
    play = play_class("GrowATree").nearest({"depth": 99.0, "smallest_leaf": 4.6, "noise": -1})
    assert (play.depth, play.smallest_leaf, play.noise) == (10, 5, 0)


def test_the_right_choice_has_no_usual_place():
    steps = [step for lesson in lessons().values() for step in lesson.play if step.choices]
    orders = [(step, step.shuffled(student)) for step in steps for student in "abcde"]
    places = Counter(order.index(step.choices[step.right - 1]) for step, order in orders)
    assert max(places.values()) < 0.42 * len(orders)
    assert steps[0].shuffled("a") == orders[0][1]


def test_the_documented_steps_and_goals_load(tmp_path):
    manual = (Path(__file__).parents[2] / "docs/lesson-files.md").read_text("utf-8")
    (folder := tmp_path / "lessons").mkdir()
    (folder / "trees.toml").write_text(
        "".join(re.findall("```toml\n(.+?)```", manual, re.S)), "utf-8"
    )
    [step] = (lesson := lessons(tmp_path)["trees"]).play
    assert frames(play_class(step.play).parse(step.settings))[0].figures["Leaves"] == "2"
    assert [part.bounds for part in lesson.exercise[-1].goal] == [
        {"at_most": 4},
        {"at_least": 0.75},
    ]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ('choices = ["a", "b"]\nright = 3', "“right” must be a number from 1 to 2"),
        ('choices = ["a", "b"]\nright = 1\nreplies = ["r"]', "one reply for each choice"),
        ('goal = [{ name = "n", figure = { score = "AUC" } }]', "a goal needs one of above"),
        ('goal = [{ name = "n", figure = { score = "AUC" }, above = 1 }]', "must have “needs”"),
        ('choices = ["a"]\nright = 1\nanswer = { score = "AUC" }', "give only one of"),
    ],
)
def test_a_mistake_in_a_teachers_exercise_is_named(tmp_path, more, message):
    (folder := tmp_path / "lessons").mkdir()
    (folder / "svm.toml").write_text(EXERCISE + more)
    with pytest.raises(InputError, match=message):
        lessons(tmp_path)
