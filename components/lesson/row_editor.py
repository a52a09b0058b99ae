"""A row's values in boxes beside its explanation, which follows every edit."""

from typing import Any

from dash import ALL, Input, Output, State, callback, dcc, html, remount

from analytics.compose.explanation.values import EditableValue
from analytics.compose.inspection.waterfall import ExplainOne, OpenedRow
from analytics.workspace.practice import Practice
from components.forms.inputs import labelled_pairs, select, text_box
from components.server.context import current_user
from components.shell.progress import draw_blocks, show_job
from components.widgets import Children, button, on_click, toolbar

TYPING_PAUSE = 200  # milliseconds
BOXES = {"row-value": ALL}


def open_row(id: str, question: ExplainOne) -> Children:
    """The model settles which fields there are, so the boxes arrive with the first answer."""

    def draw(opened: OpenedRow) -> Children:
        Practice(user).record_question(user.board.get(id), question, opened.blocks)
        values = {value.name: value.text for value in opened.values}
        shown = {"entry": id, "row": question.row, "values": list(values.items())}
        classes = [
            html.Label([own.name, select({"row-class": 0}, own.choices, own.text)])
            for own in [opened.of_class]
            if own
        ]
        boxes = labelled_pairs(
            (value.name, _box(index, value)) for index, value in enumerate(opened.values)
        )
        controls = html.Div([boxes, toolbar(*classes, button("Undo edits", "row-undo"))])
        answer = html.Div(draw_blocks(opened.blocks), id="row-answer")
        content = [html.Div([controls, answer]), dcc.Store(id="row-shown", data=shown)]
        return remount(html.Div(content, className="row-editor"))

    user = current_user()
    job = user.start(lambda job: user.board.ask(job, id, question.open), slot="probe")
    return show_job(job, draw)


def _box(index: int, value: EditableValue) -> Children:
    if value.choices:
        return select({"row-value": index}, value.choices, value.text, "missing")
    return text_box({"row-value": index}, value.text, "missing", debounce=TYPING_PAUSE)


@callback(
    Output("row-answer", "children"),
    Input(BOXES, "value"),
    Input({"row-class": ALL}, "value"),
    State("row-shown", "data"),
    prevent_initial_call=True,
)
def explain_edits(texts: list[str | None], classes: list[str], shown: dict[str, Any]) -> Children:
    # A box shows a rounded number, so one that is left alone must not replace the row's own.
    pairs = zip(shown["values"], texts, strict=False)
    edits = {name: text or "" for (name, own), text in pairs if (text or "") != own}
    question = ExplainOne.parse(
        {"row": shown["row"], "of_class": next(iter(classes), None), "case": edits}
    )
    user = current_user()
    job = user.start(lambda job: user.board.ask(job, shown["entry"], question.answer), slot="probe")
    return show_job(job, draw_blocks)


@on_click("row-undo", State("row-shown", "data"), output=Output(BOXES, "value"))
def undo_edits(shown: dict[str, Any]) -> list[str]:
    return [text for _, text in shown["values"]]
