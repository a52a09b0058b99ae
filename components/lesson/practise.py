"""A lesson's Practise tab. Answers stay on the server until they are asked for."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import (
    MATCH,
    ClientsideFunction,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    ctx,
    dcc,
    html,
    no_update,
    set_props,
)

from analytics.errors import InputError
from analytics.teaching.catalogue import Exercise, Teaching, exercises, lessons
from analytics.workspace.practice import Attempt, Practice, tries_allowed
from components.forms.inputs import select, select_options
from components.lesson.learn_tab.stage import still_picture
from components.server.context import current_user, visitor
from components.shell.page import LessonPage
from components.widgets import Children, Html, alert, button, icon, note


def teaching_for(lesson: LessonPage) -> Teaching | None:
    return lessons(current_user().workspace.home).get(lesson.slug)


def practise_tab(lesson: LessonPage, teaching: Teaching) -> Children:
    practice = Practice(current_user())
    cards = [
        _card(lesson, number, exercise, practice)
        for number, exercise in enumerate(teaching.exercise, 1)
    ]
    return html.Div(cards, className="exercises")


def _id(part: str, exercise: Any) -> dict[str, Any]:
    return {"practise": part, "exercise": exercise}


def _wrong_target(exercise: Exercise) -> str | None:
    """Advice for a student whose target is a number where the exercise needs classes."""
    datasets, kinds = current_user().datasets, exercise.needs.kinds if exercise.needs else ()
    if not kinds or (data := datasets.current) is None or (target := data.source.target) is None:
        return None
    summary = datasets.stored_profile(data.id).summaries.get(target)
    if summary and summary.is_number and "number" not in kinds:
        return f"This needs a class target, and {target} is a number. Change it, or use this lesson's sample."
    return None


def _numbers_in_order(text: str) -> str:
    return text.zfill(20) if text.isdecimal() else text.casefold()


def _card(lesson: LessonPage, number: int, exercise: Exercise, practice: Practice) -> Children:
    attempt = practice.attempt(exercise.id)
    field, about, tries = _answer_field(exercise, attempt.answer, practice)
    rule = None
    if tries and visitor().student:
        first = "choice counts" if tries == 1 else f"{tries} tries count"
        rule = f" Only your first {first} for the mark."
    check = "Save" if exercise.is_written else "Check my model" if exercise.goal else "Check"
    buttons = [
        button(check, _id("check", exercise.id), "primary"),
        button("Hint", _id("hint", exercise.id)),
        button(
            "Solution",
            _id("solution", exercise.id),
            disabled=attempt == Attempt(),
            title="Opens once you have answered or taken the hint",
        ),
    ]
    needs_a_page = exercise.link or exercise.needs or not exercise.choices
    link = dcc.Link("Go there", href=exercise.link or lesson.path) if needs_a_page else None
    tick = html.Span(_tick(attempt), id=_id("tick", exercise.id))
    is_typed = isinstance(field, dbc.Input | dbc.Textarea)
    asked: Children = html.Label([html.Strong(exercise.question), field])
    if exercise.choices or exercise.goal:
        asked = html.Fieldset([html.Legend(exercise.question), field])
    return html.Section(
        [
            html.H2([f"Exercise {number}", tick]),
            html.P([exercise.task, " ", link], className="task"),
            Html(still_picture(exercise.shows)) if exercise.shows else None,
            asked,
            note([about, rule]),
            *(_draft(exercise, attempt.answer) if is_typed else ()),
            html.Div(buttons, className="actions"),
            html.Div(id=_id("feedback", exercise.id)),
        ],
        className="card exercise",
    )


def _answer_field(
    exercise: Exercise, typed: str, practice: Practice
) -> tuple[Children, str | None, int | None]:
    """Where the student answers, a note on the model asked about, and how many tries count."""
    id = _id("answer", exercise.id)
    if exercise.is_written:
        return (
            dbc.Textarea(id=id, value=typed, rows=3, size="sm", submit_on_enter=False),
            None,
            None,
        )
    if exercise.choices:
        choices = select_options(exercise.shuffled(current_user().owner))
        return dbc.RadioItems(choices, typed, id=id), None, 1
    field: Children = dbc.Input(id=id, value=typed, size="sm", autocomplete="off")
    about = tries = None
    try:
        if exercise.goal:
            field = dbc.RadioItems([], id=id)  # nothing to give but the model
        else:
            answer = practice.answer(exercise)
            tries = tries_allowed(exercise, answer)
            if answer.choices:
                field = select(id, sorted(answer.choices, key=_numbers_in_order), typed, "Choose…")
        if exercise.needs:
            about = f"About your model “{practice.name_of_model(exercise.needs)}”."
    except InputError as error:
        about = _wrong_target(exercise) or str(error)
    return field, about, tries


def _tick(attempt: Attempt) -> Children:
    if not attempt.solved:
        return None
    if attempt.is_unaided:
        return [icon("check-circle-fill"), " Done"]
    return attempt.result.capitalize()


def _draft(exercise: Exercise, saved: str) -> list[Children]:
    """Keeps a typed answer in the browser until it is handed in, so it needs no connection."""
    waiting = "Not checked yet." if exercise.answer else "Not saved yet."
    return [
        dcc.Store(id=_id("draft", exercise.id), data=_saved(exercise, saved)),
        html.P(waiting, id=_id("unsaved", exercise.id), className="note", hidden=True),
    ]


def _saved(exercise: Exercise, text: str) -> dict[str, str]:
    """What `drafts.js` compares with. The key names the student, as browsers may be shared."""
    return {"key": f"draft:{current_user().owner}:{exercise.id}", "text": text}


clientside_callback(
    ClientsideFunction("drafts", "keep"),
    Output(_id("unsaved", MATCH), "hidden"),
    Input(_id("answer", MATCH), "value"),
    Input(_id("draft", MATCH), "data"),
)


@callback(
    Output(_id("feedback", MATCH), "children"),
    Output(_id("tick", MATCH), "children"),
    Output(_id("solution", MATCH), "disabled"),
    *(Input(_id(part, MATCH), "n_clicks") for part in ("check", "hint", "solution")),
    Input(_id("answer", MATCH), "n_submit"),  # Enter checks too
    State(_id("answer", MATCH), "value"),
    prevent_initial_call=True,
)
def respond(*values: Any) -> tuple[Children, Any, Any]:
    """Give the hint or the solution, or mark the answer."""
    user, pressed, typed = current_user(), ctx.triggered_id, values[-1] or ""
    exercise = exercises(user.workspace.home).get(pressed["exercise"]) if pressed else None
    if exercise is None:
        return no_update, no_update, no_update
    if pressed["practise"] == "hint":
        return alert(exercise.hint, "info"), no_update, False
    practice = Practice(user)
    try:
        if pressed["practise"] == "solution":
            return alert(practice.solution(exercise), "secondary"), no_update, False
        right, feedback = practice.mark(exercise, typed)
    except InputError as error:
        return alert(str(error), "info"), no_update, no_update
    attempt = practice.attempt(exercise.id)
    if exercise.answer or exercise.is_written:
        handed_in = typed.strip() if exercise.answer else attempt.answer
        set_props(_id("draft", exercise.id), {"data": _saved(exercise, handed_in)})
    return alert(feedback, "success" if right else "warning"), _tick(attempt), False
