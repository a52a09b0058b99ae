"""What holds for every play: whatever the student does, it draws a sound picture."""

import json
import re
from typing import get_args

import numpy as np
import pytest

from analytics.teaching.catalogue import exercises, lessons
from analytics.teaching.questions import Scene
from analytics.teaching.stage.frames import FrameRequest, draw_frames
from analytics.teaching.stage.play import play_class, plays
from analytics.teaching.stage.point_plays import BLANK, PointPlay
from analytics.validation import Expected

SCENES = {
    f"{slug}/{step.title}": step for slug, lesson in lessons().items() for step in lesson.play
} | {id: exercise.shows for id, exercise in exercises().items() if exercise.shows}
SCENES["playground"] = Scene(play="Playground")
POINT_PLAYS = [name for name, play in plays().items() if issubclass(play, PointPlay)]
# Teachers' lesson files may name these.
FORMER_NAMES = """
    baskets:ConfidenceAndLift baskets:RulesFromNoise classifiers:AddEvidence classifiers:MoveTheCutoff
    classifiers:TurnTheProjection combining:AddVoters combining:OrderTheRules combining:Reshuffle
    combining:StepThroughKMeans learners:BendTheMargin learners:ChangeK learners:WatchItTrain
    pca:TurnTheAxis prepare:Leak regression:MoveAnOutlier time:SlideThroughTime
    time:SmoothAndForecast trees:AddAnId trees:MergeCategories trees:SlideASplit trees:SlideTheDepth
""".split()  # noqa: SIM905


def drawn(play, settings, frame=-1):
    answer = json.loads(draw_frames(FrameRequest(play=play, settings=settings, frame=frame)))
    for picture in answer["frames"].values():
        words = [picture["caption"], *picture["figures"].values()]
        for panel in picture["panels"]:
            words += [mark.get("text", "") for mark in panel["marks"] if mark]
            assert all(panel[side]["low"] - panel[side]["high"] for side in "xy")
        assert not re.search(r"\b(nan|inf)\b", " ".join(words))
    return answer


def marks(picture, kind):
    return [mark for panel in picture["panels"] for mark in panel["marks"] if mark["kind"] == kind]


def extremes(play):
    """Each option at each of its ends or choices, and then all at their low and high ends."""
    choices = {}
    for name, declared in play.model_fields.items():
        expected = Expected.of(declared)
        if {"ge", "le"} <= set(expected.bounds):
            choices[name] = [expected.bounds["ge"], expected.bounds["le"]]
        elif expected.kind is bool:
            choices[name] = [False, True]
        elif name in play.controls() and expected.kind is not tuple:
            choices[name] = list(get_args(expected.kinds[0]))
    yield from ({name: value} for name, values in choices.items() for value in values)
    yield from ({name: values[end] for name, values in choices.items()} for end in (0, -1))


def awkward_points():
    random = np.random.default_rng(0)
    x, y = random.uniform(-3, 3, (2, 300))
    label = np.arange(300) % 2
    tables = {
        "one class": (x[:20], y[:20], 0 * label[:20]),
        "one place": (np.ones(20), np.ones(20), label[:20]),
        "a line": (x[:20], x[:20], label[:20]),
        "two places": (label[:20], label[:20], label[:20]),
        "few values": (x[:150].round() // 2, y[:150].round() // 2, label[:150]),
        "far apart": (x[:40] / 10 + 5 * label[:40] - 2.5, y[:40], label[:40]),
        "a rare class": (x[:150], y[:150], np.arange(150) < 6),
        "the most": (x, y, label),
    }
    tables |= {f"{n} points": (x[:n], y[:n], label[:n]) for n in (1, 4, 8, 12, 20)}
    return {name: np.column_stack(columns).tolist() for name, columns in tables.items()}


@pytest.mark.parametrize("name", SCENES)
def test_a_step_draws_all_its_frames(name):
    scene = SCENES[name]
    play = play_class(scene.play)
    play.parse(scene.settings)
    assert set(getattr(scene, "controls", None) or ()) <= set(play.controls())
    answer = drawn(scene.play, scene.settings, None)
    assert len(answer["frames"]) == answer["length"] <= 200
    assert all(picture["caption"] for picture in answer["frames"].values())


@pytest.mark.parametrize("name", SCENES)
def test_a_knob_can_go_to_any_corner_and_a_hotspot_can_be_pressed(name):
    scene = SCENES[name]
    answer = drawn(scene.play, scene.settings, scene.frame)
    [picture] = answer["frames"].values()
    moves = [mark["sets"] for mark in marks(picture, "Hotspot")[:6]]
    for panel in picture["panels"]:
        for knob in marks({"panels": [panel]}, "Handle")[:3]:
            for ends in (("low", "low"), ("low", "high"), ("high", "high")):
                sides = zip("xy", ends, strict=True)
                moves.append({knob.get(f"sets_{side}"): panel[side][end] for side, end in sides})
    for move in moves:
        settings = json.loads(json.dumps(answer["settings"]))
        for path in filter(None, move):
            *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
            within = settings
            for key in parents:
                within = within[key]
            within[last] = move[path]
        assert drawn(scene.play, settings, scene.frame)["frames"]


@pytest.mark.parametrize("name", plays())
def test_every_option_works_at_its_ends(name):
    for settings in extremes(plays()[name]):
        assert drawn(name, settings)["frames"], settings


@pytest.mark.parametrize("name", POINT_PLAYS)
def test_any_points_give_a_picture_that_can_be_edited_further(name):
    changes = [{"shape": shape} for shape in (*plays()[name].shapes, BLANK)]
    for points in awkward_points().values():
        changes += [{"points": points}, {"points": points, "shape": BLANK}]
    for settings in changes:
        [picture] = drawn(name, settings)["frames"].values()
        assert any(panel.get("editable") for panel in picture["panels"])


@pytest.mark.parametrize("name", POINT_PLAYS)
def test_own_fields_are_named_in_the_picture(name):
    play = plays()[name]()
    across, up, target, _ = play.fields
    scales = [["Höhe <b>", 1.2e6, 3e5], ["Breite" * bool(up.name), 0.002, 0.0004]]
    fields = [*scales, "Art" * bool(target), ["nein", "ja"]]
    own = {
        "fields": fields,
        "points": play.drawn.points(),
        "new": play.new.points(),
        "source": "Mine.",
    }
    answer = drawn(name, {"own": own})
    text = json.dumps(answer["frames"], ensure_ascii=False)
    assert answer["source"] == "Mine."
    assert "Höhe <b>" in text or name == "Playground"
    assert not re.search(rf"\b{across.name}\b", text)


@pytest.mark.parametrize("name", FORMER_NAMES)
def test_a_lesson_file_may_use_a_former_name(name):
    assert drawn(name, {})["frames"]


@pytest.mark.parametrize("slug", lessons())
def test_a_lesson_has_its_steps(slug):
    *guided, _ = steps = lessons()[slug].play
    assert 4 <= len(steps) <= 7
    assert all(step.text and step.task and step.because for step in guided)
    assert all(len(step.choices) == len(step.replies) >= 3 for step in guided)
    pictures = [drawn(step.play, step.settings, step.frame)["frames"] for step in guided]
    assert len(set(map(json.dumps, pictures))) == len(guided)
    assert any('"code"' in json.dumps(picture) for picture in pictures)


def test_every_play_is_used():
    assert set(plays()) == {play_class(scene.play).__name__ for scene in SCENES.values()}


@pytest.mark.parametrize("slug", lessons())
def test_a_lesson_has_a_goal_and_a_diagnosis(slug):
    own = lessons()[slug].exercise
    assert any(exercise.goal for exercise in own)
    [diagnosis] = [exercise for exercise in own if exercise.choices]
    assert diagnosis.shows
    assert len(diagnosis.choices) >= 4
    assert all(diagnosis.replies)
