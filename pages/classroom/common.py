"""What the tabs of the Class page share."""

from dash import dcc, html

from analytics.classroom.classes import Classroom
from components.server.access import as_student, as_teacher, visitor, workspace
from components.shell.site import Children

LIVE_MILLISECONDS = 2_000


def taught(class_id: str) -> Classroom:
    """Any class, for the teacher alone. Callbacks name theirs, as two tabs may show two classes."""
    as_teacher()
    return Classroom(workspace(), Classroom(workspace(), class_id).record.id)


def attended() -> Classroom:
    return Classroom(workspace(), as_student().class_id)


def visible(class_id: str) -> Classroom:
    """A student sees their own class, whichever they ask for."""
    return attended() if visitor().student else taught(class_id)


def live(name: str) -> Children:
    """The timer of a panel that keeps itself up to date, and a stamp of what it last drew."""
    return [
        dcc.Interval(id=f"{name}-timer", interval=LIVE_MILLISECONDS),
        dcc.Store(id=f"{name}-stamp", data=""),
    ]


def card(title: str, *content: Children) -> Children:
    return html.Section([html.H2(title), *content], className="card class-card")


def button(label: Children, id: object, style: str = "btn-quiet") -> html.Button:
    return html.Button(label, id=id, className=f"btn btn-sm {style}")  # type: ignore[arg-type]


def confirmed(label: Children, id: str, question: str, style: str = "btn-quiet") -> Children:
    """A button whose `submit_n_clicks` counts the clicks that were confirmed."""
    asker = html.Button(label, className=f"btn btn-sm {style}")
    return dcc.ConfirmDialogProvider(asker, id=id, message=question)


def row(*controls: Children) -> Children:
    return html.Div(controls, className="actions")


def spaced(code: str) -> str:
    """A code in groups that are easy to copy from a screen."""
    size = 4 if len(code) % 4 == 0 else 3
    return " ".join(code[at : at + size] for at in range(0, len(code), size))
