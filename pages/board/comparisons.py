"""The right-hand side of the board: a tab for each question, with its own few settings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, dcc, html

from analytics.base.partition import PART_NAMES
from analytics.base.report import Report, Score
from analytics.errors import InputError
from analytics.evaluate.comparison import Importances, MetricsQuestion, SettingsQuestion
from analytics.evaluate.groups.question import ByGroup
from analytics.evaluate.metrics import CLASS_METRICS, NUMBER_METRICS
from analytics.evaluate.predictions import Outline
from analytics.storage.records import Entry
from analytics.workspace.comparisons.models import ModelsQuestion, has_surface, show_models
from analytics.workspace.comparisons.questions import (
    QUESTIONS,
    ComparisonScope,
    ask_board,
    comparable,
    parts_to_judge_by,
    prepared_fields,
    questions_for,
)
from analytics.workspace.my_report.items import CardOrigin
from analytics.workspace.my_report.origins import compared_origins, model_origin, with_settings
from analytics.workspace.practice import Practice
from analytics.workspace.user import User
from components.forms.controls import FormContext
from components.forms.form import form, form_controls, read_form
from components.server.context import current_user
from components.shell.downloads import offer_report
from components.shell.progress import draw_report, show_job, with_origins
from components.widgets import Children, alert, on_click

REQUEST = State("board-request", "data")  # the ticked models, and the open tab


def comparison(ids: Sequence[str], title: str | None = None) -> Children:
    """The tabs, open at `title` or else where they were left."""
    user = current_user()
    entries = _comparable(user, ids)
    rows = user.board.saved_predictions(entries[0].id).outline()
    questions = {ModelsQuestion.title: ModelsQuestion, **questions_for(rows, len(entries))}
    question: Any = questions.get(title or user.setting("board-tab", ""), ModelsQuestion)
    saved, settings = user.setting(_settings_key(entries), {}), []
    if question is ModelsQuestion:
        settings = form("board", question, saved, _inputs_context(user, entries))
    elif rows and question is not Importances:
        context = _context(user, entries, rows)
        if question is ByGroup:
            context = replace(context, choices={**context.choices, **_group_choices(user, entries)})
        settings = [
            *form("board", ComparisonScope, saved, context),
            *form("board", question, saved, context, flat=True),
        ]
    panel = [html.Div(settings, className="board-settings"), html.Div(id="board-answer")]
    named: Any = {"aria-label": question.title}
    return [
        html.Div(
            [_tab(name, name == question.title) for name in questions],
            className="tab-list",
            role="tablist",
        ),
        dcc.Store(id="board-request", data={"ids": ids, "title": question.title}),
        html.Section(panel, role="tabpanel", **named),
    ]


def _chosen_scope(user: User, ids: Sequence[str]) -> ComparisonScope:
    """The Rows and Class that the board shows for these models, where they are not the usual ones."""
    entries = _comparable(user, ids)
    if not (rows := user.board.saved_predictions(entries[0].id).outline()):
        return ComparisonScope()
    saved, choices = user.setting(_settings_key(entries), {}), _context(user, entries, rows).choices
    unusual = (
        name for name in ComparisonScope.model_fields if saved.get(name) in list(choices[name])[1:]
    )
    return ComparisonScope.parse({name: saved[name] for name in unusual})


def _comparable(user: User, ids: Sequence[str]) -> list[Entry]:
    return comparable([user.board.get(id) for id in ids])


def _tab(title: str, open: bool) -> Children:
    state: Any = {"aria-selected": str(open).lower()}
    return html.Button(
        title, id={"board-tab": title}, role="tab", className="active" if open else "", **state
    )


def _settings_key(entries: Sequence[Entry]) -> str:
    return f"board-settings:{entries[0].judged_on}"


def _context(user: User, entries: Sequence[Entry], rows: Outline) -> FormContext:
    """The choices for the settings: rows or files to judge on, classes, models and metrics."""
    entry, metrics = entries[0], CLASS_METRICS if rows.classes else NUMBER_METRICS
    profile = user.datasets.profile(user.datasets.get(entry.data_id).but(source=entry.run.source))
    own = user.datasets.stored_profile(entry.data_id).fields.keys()
    files = {
        data.id: f"File: {data.name}"
        for data in user.datasets.all()
        if not entry.run.sealed
        and data.source.data != entry.run.source.data
        and 2 * len(own & user.datasets.stored_profile(data.id).fields.keys())
        > len(own & {*entry.inputs})
    }
    lead = "AUC" if rows.classes else "RMSE"

    def lead_value(model: Entry) -> float:
        return next((held_out_value(score) for score in model.scores if score.name == lead), 0.0)

    names = [model.name for model in sorted(entries, key=lead_value, reverse=bool(rows.classes))]
    choices = {
        "positive": [*rows.classes[rows.positive : rows.positive + 1], *rows.classes],
        "first": names,
        "second": names[1:] + names[:1],
        "metric": [lead, *metrics],
    }
    parts = parts_to_judge_by(entries, rows)
    return FormContext(
        profile,
        choices={"rows": {part: PART_NAMES[part] for part in parts} | files}
        | {option: {name: name for name in listed} for option, listed in choices.items()},
    )


def _inputs_context(user: User, entries: Sequence[Entry]) -> FormContext:
    """The file's fields that these models use, or may use by way of a recipe."""
    profile = user.datasets.stored_profile(entries[0].data_id)
    used = {name for entry in entries for name in entry.inputs}
    if any(entry.run.source.steps for entry in entries):
        used = profile.summaries.keys() - {entries[0].run.target}
    summaries = {name: own for name, own in profile.summaries.items() if name in used}
    choices = (
        {} if any(map(has_surface, entries)) else {"show": dict.fromkeys(("pictures", "row"), "")}
    )
    return FormContext(profile.model_copy(update={"summaries": summaries}), choices=choices)


def _group_choices(user: User, entries: Sequence[Entry]) -> dict[str, dict[str, str]]:
    """Every field of the file, and every field that one of the models' recipes makes."""
    prepared = prepared_fields(user, entries)
    names = [*user.datasets.stored_profile(entries[0].data_id).fields, *prepared]
    return {
        "field": {"": "Choose a field…"} | {name: name for name in names},
        "values": {"read": "As in the file", "prepared": "After the recipe"} if prepared else {},
    }


def held_out_value(score: Score) -> float:
    return list(score.values.values())[-1]


@on_click(
    {"board-tab": ALL}, REQUEST, output=Output("board-comparison", "children", allow_duplicate=True)
)
def open_tab(request: dict[str, Any]) -> Children:
    current_user().try_save_setting("board-tab", title := ctx.triggered_id["board-tab"])
    return comparison(request["ids"], title)


@callback(
    Output("board-answer", "children"),
    Input("board-request", "data"),
    Input(form_controls("board"), "value"),
)
def answer(request: dict[str, Any], _: Any) -> Children:
    user, ids = current_user(), request["ids"]
    kind: Any = next((own for own in QUESTIONS if own.title == request["title"]), ModelsQuestion)
    own, shared = read_form("board", kind), read_form("board", ComparisonScope)
    try:
        question, scope = kind.parse(kind.in_use(own)), ComparisonScope.parse(shared)
    except InputError as error:
        return alert(str(error), "info")
    # Only what the user changes is kept, so that the pair to test follows the best two until then.
    if len(ctx.triggered) == 1 and isinstance(changed := ctx.triggered_id, dict):
        name, option = _settings_key(_comparable(user, ids)), changed["option"]
        user.try_save_setting(name, user.setting(name, {}) | {option: (own | shared)[option]})

    def draw(report: Report) -> Children:
        for entry in _comparable(user, ids):
            Practice(user).record_question(entry, question, report.blocks)
        return with_origins(draw_report(report), *_origins(user, ids, question, scope))

    if kind is ModelsQuestion:
        job = user.start(lambda job: show_models(job, user, ids, question), slot="board")
        return show_job(job, draw_report, "Comparing")
    job = user.start(lambda job: ask_board(job, user, ids, question, scope), slot="board")
    return show_job(job, draw, "Comparing")


def _origins(
    user: User, ids: Sequence[str], question: Any, scope: ComparisonScope
) -> list[CardOrigin]:
    """Only the tables of figures and of settings show the models that cannot be compared."""
    entries = [user.board.get(id) for id in ids]
    alike = comparable(entries)
    if isinstance(question, Importances):
        return [model_origin(user, entry) for entry in alike]
    shown = entries if isinstance(question, MetricsQuestion | SettingsQuestion) else alike
    return [
        with_settings(own, question) for own in compared_origins(user, shown, alike, scope.rows)
    ]


@on_click("board-report", REQUEST, output="board-status")
def download_report(request: dict[str, Any]) -> Children:
    return offer_report(request["ids"], _chosen_scope(current_user(), request["ids"]))
