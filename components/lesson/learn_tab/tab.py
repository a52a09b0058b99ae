"""A lesson's Learn tab: its steps on the stage, its notes, and the way on to Build."""

from functools import partial
from typing import Any

from dash import dcc, html

from analytics.dataset.dataset import as_dataset
from analytics.teaching.catalogue import Teaching
from analytics.teaching.stage.play import play_class
from analytics.teaching.stage.point_plays import CurvePlay, PointPlay
from analytics.workspace.user import User
from components.lesson.learn_tab.stage import stage
from components.lesson.setup import Setup
from components.server.context import current_user
from components.shell.navigation import go_to, notify
from components.shell.page import LessonPage, lesson_of, lesson_pages
from components.shell.samples import open_sample
from components.widgets import Children, Html, on_change

DRAWN = "Points from Learn"


def learn_tab(lesson: LessonPage, teaching: Teaching) -> Children:
    notes = dcc.Markdown(teaching.text, mathjax=True)
    if not teaching.play:
        return html.Article(notes, className="card prose")
    return [
        Html(stage(teaching.play, lesson)),
        dcc.Store(id="open-in-build"),
        html.Details([html.Summary("Summary"), notes], className="card prose lesson-notes"),
    ]


@on_change("open-in-build", prop="data")
def open_in_build(asked: dict[str, Any]) -> None:
    """Go to the Build tab, with the picture's points as its data and the picture's method."""
    user, lesson = current_user(), lesson_pages()[asked["path"]]
    play = play_class(asked["play"]).nearest(asked["settings"])
    method, options = play.in_build()
    if method and isinstance(play, PointPlay):
        if play.points is not None or not play.own:
            _add_points(user, play)
    elif (data := user.datasets.current) and data.name.startswith(DRAWN):
        open_sample(user, lesson.sample)  # in place of another picture's points
    if method:
        lesson = lesson if method in lesson.methods else lesson_of(method) or lesson
        setup = Setup.load(user, lesson).with_method(method).with_options(options)
        (_with_fields(setup, play) if isinstance(play, PointPlay) else setup).save()
    go_to(lesson.path)


def _with_fields(setup: Setup, play: PointPlay) -> Setup:
    across, up, target, classes = play.fields
    setup = setup.with_target(up.name if isinstance(play, CurvePlay) else target or None)
    if target in setup.profile.targets(["classes"]):
        notify(
            f"Build predicts every class of {target}. The picture set “{classes[1]}” against the rest."
        )
    return setup.with_inputs({across.name, up.name} & setup.fields.keys())


def _add_points(user: User, play: PointPlay) -> None:
    """Make the points the current data set. A second click finds the first one's."""
    job, datasets = user.foreground("Saving the points"), user.datasets
    make = partial(as_dataset, play.drawn.table(play.fields))
    hash, _ = datasets.store_table(job, make)
    if same := next((data for data in datasets.all() if data.source.data == hash), None):
        datasets.choose(same.id)
    else:
        datasets.add(job, f"{DRAWN} ({'edited' if play.own else 'simulated'})", make)
