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
from components.forms.inputs import select
from components.server.context import current_user, visitor
from components.shell.page import LessonPage
from components.widgets import Children, alert, button, icon, note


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
    typed, about, rule = attempt.answer, None, None
    answer_id = _id("answer", exercise.id)
    field: Children = dbc.Input(id=answer_id, value=typed, size="sm", autocomplete="off")
    if exercise.answer is None:
        field = dbc.Textarea(id=answer_id, value=typed, rows=3, size="sm", submit_on_enter=False)
    else:
        try:
            answer = practice.answer(exercise)
            if (tries := tries_allowed(exercise, answer)) and visitor().student:
                first = "choice counts" if tries == 1 else f"{tries} tries count"
                rule = f" Only your first {first} for the mark."
            if choices := answer.choices:
                field = select(answer_id, sorted(choices, key=_numbers_in_order), typed, "Choose…")
            if exercise.needs:
                about = f"About your model “{practice.name_of_model(exercise.needs)}”."
        except InputError as error:
            about = _wrong_target(exercise) or str(error)
    buttons = [
        button("Check" if exercise.answer else "Save", _id("check", exercise.id), "primary"),
        button("Hint", _id("hint", exercise.id)),
        button(
            "Solution",
            _id("solution", exercise.id),
            disabled=attempt == Attempt(),
            title="Opens once you have answered or taken the hint",
        ),
    ]
    link = dcc.Link("Go there", href=exercise.link or lesson.path)
    tick = html.Span(_tick(attempt), id=_id("tick", exercise.id))
    return html.Section(
        [
            html.H2([f"Exercise {number}", tick]),
            html.P([exercise.task, " ", link], className="task"),
            html.Label([html.Strong(exercise.question), field]),
            note([about, rule]),
            *(() if isinstance(field, dbc.Select) else _draft(exercise, typed)),
            html.Div(buttons, className="actions"),
            html.Div(id=_id("feedback", exercise.id)),
        ],
        className="card exercise",
    )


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
    handed_in = typed.strip() if exercise.answer else attempt.answer
    set_props(_id("draft", exercise.id), {"data": _saved(exercise, handed_in)})
    return alert(feedback, "success" if right else "warning"), _tick(attempt), False
