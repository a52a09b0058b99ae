"""What the tabs of the Class page share."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from dash import Input, Output, State, callback, dcc, html, no_update

from analytics.classroom.classes import ClassEnded, Classroom
from components.server.context import require_student, require_teacher, visitor, workspace
from components.shell.navigation import redraw
from components.widgets import Children, Decorator

CLASS_ID = State("class-id", "data")  # of the class on screen: two tabs may show two classes
CHALLENGE_ID = State("challenge-id", "data")
REFRESH_MILLISECONDS = 2_000


def teachers_class(class_id: str) -> Classroom:
    """The class with this id. Only the teacher may ask."""
    require_teacher()
    return Classroom(workspace(), Classroom(workspace(), class_id).record.id)


def students_class() -> Classroom:
    return Classroom(workspace(), require_student().class_id)


def visible_class(class_id: str) -> Classroom:
    """That class for the teacher. A student gets their own, whichever they ask for."""
    return students_class() if visitor().student else teachers_class(class_id)


def refresh_timer(name: str, stamp: Any = "") -> Children:
    """The timer of a panel that keeps itself up to date, and a stamp of what it last drew."""
    return [
        dcc.Interval(id=f"{name}-timer", interval=REFRESH_MILLISECONDS),
        dcc.Store(id=f"{name}-stamp", data=stamp),
    ]


def on_refresh(name: str, *more: Input | State) -> Decorator:
    """The callback for such a panel. It takes the tick and the stamp, and gives children and stamp."""
    outputs = Output(name, "children"), Output(f"{name}-stamp", "data")
    tick, stamp = Input(f"{name}-timer", "n_intervals"), State(f"{name}-stamp", "data")

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def while_class_lasts(*values: Any) -> Any:
            try:
                return function(*values)
            except ClassEnded:  # nobody asked for this tick, so it is no error
                redraw()
                return no_update, no_update

        return callback(*outputs, tick, stamp, *more)(while_class_lasts)

    return register


def card(title: str, *content: Children) -> Children:
    return html.Section([html.H2(title), *content], className="card class-card")


def row(*controls: Children) -> Children:
    return html.Div(controls, className="actions")


def with_id(records: Iterable[Any], id: str | None) -> Any:
    return next((record for record in records if record.id == id), None)
