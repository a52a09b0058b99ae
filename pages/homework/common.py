"""What the parts of the Homework page share: addresses, times, and finding an assignment."""

from datetime import datetime, tzinfo
from functools import cache
from urllib.parse import urlencode
from zoneinfo import ZoneInfo, available_timezones

import dash_bootstrap_components as dbc
from dash import State, html
from flask import request

from analytics.classroom.classes import Classroom
from analytics.classroom.homework.assignments import Assignment
from analytics.classroom.homework.records import HomeworkQuestion
from analytics.compose.naming import in_words
from analytics.errors import InputError, explained
from analytics.jobs.jobs import Job
from analytics.words import listed, number, quoted
from analytics.workspace.user import User
from components.server.context import require_teacher, visitor, workspace
from components.shell.samples import simulate_afresh
from components.widgets import Children, tooltip

PATH = "/homework"
ASSIGNMENT_ID = State("assignment-id", "data")  # of the one on screen


def address(assignment_id: str, tab: str = "", **more: str) -> str:
    query = {"id": assignment_id, "tab": tab, **more}
    return f"{PATH}?{urlencode({name: value for name, value in query.items() if value})}"


def visible_assignment(id: str) -> Assignment:
    """Any assignment for the teacher. For a student, only one of their own class."""
    if student := visitor().student:
        return Assignment(Classroom(workspace(), student.class_id), id)
    return teachers_assignment(id)


def teachers_assignment(id: str) -> Assignment:
    require_teacher()
    rows = workspace().store.query("SELECT class_id FROM assignments WHERE id=?", id)
    if not rows:
        raise InputError("That assignment is no longer here.")
    return Assignment(Classroom(workspace(), rows[0][0]), id)


def hide_sample(job: Job, teacher: User, assignment: Assignment) -> None:
    """Any student can open a sample, so a draft with a goal gets new rows of its simulation."""
    record = assignment.record
    if record.goals and record.data.sample and not record.is_released:
        fresh = simulate_afresh(job, teacher.datasets, record.data)
        assignment.pin(fresh, teacher.datasets.stored_profile(fresh.id), origin=record.origin)
        teacher.datasets.remove(fresh.id)


def points_text(points: float) -> str:
    return f"{number(points)} point{'s' * (points != 1)}"


def model_text(question: HomeworkQuestion) -> str:
    """The settings that a student needs, beyond the usual ones."""
    run = question.run
    assert run
    method = run.build()
    parts = [
        method.title + (f" of {run.target}" if run.target else ""),
        run.inputs and f"inputs: {listed(run.inputs, 30)}",
        *(f"{title}: {text}" for title, text in in_words(method, run.options).items()),
        run.split and f"split by {run.split}",
        run.seed and f"seed {run.seed}",
    ]
    return "; ".join(part for part in parts if part and isinstance(part, str))


def stacked(title: str, help: str, control: Children) -> Children:
    """A single box under its label."""
    return html.Label(
        [tooltip(title, help) if help else html.Span(title), control], className="setting stacked"
    )


def badge(text: str, tone: str = "") -> Children:
    return html.Span(text, className=f"state {tone}")


def when(moment: float) -> str:
    """In the browser's time zone, which it names."""
    local = _local(moment)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M %Z}"


def time_box(id: object, moment: float | None) -> Children:
    value = "" if moment is None else f"{_local(moment):%Y-%m-%dT%H:%M}"
    kind = "datetime-local"
    return dbc.Input(id=id, value=value, type=kind, size="sm", debounce=True)


def read_time(text: str | None, title: str) -> float:
    wanted = f"{title} needs a date and a time" + (f", not {quoted(text)}." if text else ".")
    with explained((ValueError, OverflowError, OSError), wanted):
        moment = datetime.fromisoformat(text or "").replace(tzinfo=_zone())
        if not 2000 <= moment.year < 3000:
            raise ValueError(text)
        return moment.timestamp()


def _local(moment: float) -> datetime:
    return datetime.fromtimestamp(moment).astimezone(_zone())


def _zone() -> tzinfo | None:
    """`homework.js` names it in a cookie. Without that, the server's own serves."""
    name = request.cookies.get("time-zone", "")
    # Any other name would be opened as a file, and on Windows "CON" waits for the keyboard.
    return ZoneInfo(name) if name in _zone_names() else None


@cache
def _zone_names() -> set[str]:
    return available_timezones()
