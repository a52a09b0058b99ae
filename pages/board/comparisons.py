"""The right-hand side of the board: a tab for each question, with its own few settings."""

from collections.abc import Sequence
from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, dcc, html, no_update

from analytics.base.partition import PART_NAMES
from analytics.errors import InputError
from analytics.evaluate.aligned import Question
from analytics.evaluate.comparison import Importances
from analytics.evaluate.metrics import metrics_for
from analytics.evaluate.predictions import Predictions
from analytics.storage.records import Entry
from analytics.workspace.comparisons import (
    QUESTIONS,
    ComparisonScope,
    ask_board,
    comparable,
    questions_for,
)
from analytics.workspace.user import User
from components.forms.controls import Context
from components.forms.form import controls, form, read_form
from components.report.markup import Html
from components.report.report import report_html
from components.server.flask_app import current_user
from components.shell.progress import follow
from components.shell.site import Children, alert


def comparison(ids: Sequence[str], title: str | None = None) -> Children:
    """The tabs, open at `title` or else where they were left."""
    mine = current_user()
    alike = comparable([mine.board.get(id) for id in ids])
    rows = mine.board.predictions(alike[0].id)
    questions = questions_for(rows, len(alike))
    title = title or mine.recall("board-tab")
    question = questions.get(title or "", QUESTIONS[0])
    saved, settings = mine.recall(_memory(alike), {}), []
    if rows and question is not Importances:
        context = _context(mine, alike, rows)
        settings = [
            *form("board", ComparisonScope, saved, context),
            *form("board", question, saved, context, flat=True),
        ]
    named: Any = {"aria-label": question.title}
    return [
        html.Div(
            [_tab(it, it == question.title) for it in questions],
            className="tab-list",
            role="tablist",
        ),
        dcc.Store(id="board-asking", data={"ids": ids, "title": question.title}),
        html.Section(
            [html.Div(settings, className="board-settings"), html.Div(id="board-answer")],
            role="tabpanel",
            **named,
        ),
    ]


def chosen_scope(mine: User, ids: Sequence[str]) -> ComparisonScope:
    """The Rows and Class that the board shows for these models, where they are not the usual ones."""
    alike = comparable([mine.board.get(id) for id in ids])
    if not (rows := mine.board.predictions(alike[0].id)):
        return ComparisonScope()
    saved, choices = mine.recall(_memory(alike), {}), _context(mine, alike, rows).choices
    unusual = (
        name for name in ComparisonScope.model_fields if saved.get(name) in list(choices[name])[1:]
    )
    return ComparisonScope.parse({name: saved[name] for name in unusual})


def _tab(title: str, open: bool) -> Children:
    state: Any = {"aria-selected": str(open).lower()}
    return html.Button(
        title, id={"board-tab": title}, role="tab", className="active" if open else "", **state
    )


def _memory(alike: Sequence[Entry]) -> str:
    return f"board-settings:{alike[0].judged_on}"


def _context(mine: User, alike: Sequence[Entry], rows: Predictions) -> Context:
    entry, metrics = alike[0], metrics_for(rows)
    profile = mine.datasets.profile(mine.datasets.get(entry.data_id).but(source=entry.run.source))
    own = mine.datasets.stored_profile(entry.data_id).fields.keys()
    files = {
        it.id: f"File: {it.name}"
        for it in mine.datasets.all()
        if it.source.data != entry.run.source.data
        and 2 * len(own & mine.datasets.stored_profile(it.id).fields.keys())
        > len(own & {*entry.inputs})
    }
    lead = "AUC" if rows.classes else "RMSE"
    best_first = sorted(alike, key=lambda it: _figure(it, lead), reverse=bool(rows.classes))
    names = [it.name for it in best_first]
    choices = {
        "positive": [*rows.classes[rows.positive : rows.positive + 1], *rows.classes],
        "first": names,
        "second": names[1:] + names[:1],
        "metric": [lead, *metrics],
    }
    return Context(
        profile,
        choices={"rows": {part: PART_NAMES[part] for part in reversed(rows.part_names)} | files}
        | {option: {it: it for it in listed} for option, listed in choices.items()},
    )


def _figure(entry: Entry, metric: str) -> float:
    return next(([*it.values.values()][-1] for it in entry.scores if it.name == metric), 0.0)


@callback(
    Output("board-comparison", "children", allow_duplicate=True),
    Input({"board-tab": ALL}, "n_clicks"),
    State("board-asking", "data"),
    prevent_initial_call=True,
)
def open_tab(_: Any, asking: dict[str, Any]) -> Children:
    if not (ctx.triggered_id and ctx.triggered[0]["value"]):
        return no_update
    current_user().jot("board-tab", title := ctx.triggered_id["board-tab"])
    return comparison(asking["ids"], title)


@callback(
    Output("board-answer", "children"),
    Input("board-asking", "data"),
    Input(controls("board"), "value"),
)
def answer(asking: dict[str, Any], _: Any) -> Children:
    mine, ids = current_user(), asking["ids"]
    kind: type[Question] = next(it for it in QUESTIONS if it.title == asking["title"])
    own, shared = read_form("board", kind), read_form("board", ComparisonScope)
    try:
        question, scope = kind.parse(own), ComparisonScope.parse(shared)
    except InputError as error:
        return alert(str(error), "info")
    # Only what the user changes is kept, so that the pair to test follows the best two until then.
    if len(ctx.triggered) == 1 and isinstance(changed := ctx.triggered_id, dict):
        name, option = _memory(comparable([mine.board.get(id) for id in ids])), changed["option"]
        mine.jot(name, mine.recall(name, {}) | {option: (own | shared)[option]})
    job = mine.start(lambda job: ask_board(job, mine, ids, question, scope), slot="board")
    return follow(job, lambda report: Html(report_html(report)), "Comparing")
