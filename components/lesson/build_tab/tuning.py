"""The panel above a lesson's result that tries a range of an option, or draws a learning curve."""

import json
from collections.abc import Iterable
from typing import Any

import dash_bootstrap_components as dbc
import htpy as h
from dash import ALL, MATCH, Input, Output, State, callback, ctx, dcc, html, no_update, set_props

from analytics.base.report import Block
from analytics.compose.run import Run
from analytics.compose.tuning.learning import LearningCurve, LearningStudy
from analytics.compose.tuning.ranges import TunedOption, tunable_options
from analytics.compose.tuning.scores import metrics_of
from analytics.compose.tuning.search import RangeResult, RangeSearch
from analytics.compose.tuning.study import FOLDS, Study
from analytics.dataset.fields import TargetKind
from analytics.errors import InputError
from analytics.jobs.jobs import GRACE_SECONDS
from analytics.numerals import read_whole
from analytics.teaching.tools import ToolUse
from analytics.workspace.my_report.origins import tuning_origin
from analytics.workspace.practice import Practice
from components.forms.controls import FormContext
from components.forms.inputs import labelled, select, select_options, text_box
from components.lesson.build_tab.settings import (
    SHAPE,
    FormValues,
    form_dependencies,
    save_form,
    setup_of,
)
from components.lesson.setup import Setup
from components.report.report import block_html, blocks_html
from components.server.context import current_user
from components.shell.progress import show_job, with_origins
from components.widgets import Children, Html, alert, button, icon, note, on_change, on_click

ROWS_FOR_A_PAIR = 1_000  # so that the many fits of a method's usual pair come quickly
SLOT = "tuning"
GRID_SEARCH = "A grid search: it cross-validates the model at each value of a hyperparameter."
OUT_OF_DATE = "The settings have changed since these were tried."


def tuning_panel() -> Children:
    return [dcc.Store(id="tuning-open"), html.Div(id="tuning")]


@callback(
    Output("tuning", "children"),
    inputs={"pressed": Input("tuning-open", "data")},
    state={"shown": form_dependencies(State)},
    prevent_initial_call=True,
)
def open_panel(pressed: dict[str, Any], shown: FormValues) -> Children:
    """The button names the options to vary. None at all asks for the learning curve."""
    setup, wanted = save_form(shown), pressed["value"].split()
    offered = _offered(setup)
    names = [name for name in wanted if name in offered]
    if wanted and not names:
        return None
    shared = [_metric(setup, names), _number("Folds", "Each is held out once.", "folds", FOLDS)]
    if names and setup.method.purpose != "forecast":
        help = "Each fit learns from a sample of this size. It is quicker, but the best setting may differ."
        shared.append(_number("Most rows", help, "rows", ROWS_FOR_A_PAIR if names[1:] else None))
    ranges = [_range(setup, place, [*names, ""][place]) for place in (0, 1) if names]
    close = button(icon("x-lg"), "tuning-close", title="Close", **{"aria-label": "Close"})
    heading = html.H2(_title(names))
    parts = [
        html.Header([heading, close]),
        note(GRID_SEARCH) if names else None,
        html.Div([*ranges, html.Div(shared, className="shared")], className="controls"),
        dcc.Store(id="tuning-tried"),
        html.Div(id="tuning-stale"),
        html.Div(id="tuning-answer"),
        dcc.Store(id="tuning-again", data=pressed["at"]),
    ]
    return html.Section(parts, className="card tuning", key=str(pressed["at"]))


def _title(varied: list[str]) -> str:
    return "Try a range" if varied else "Would more data help?"


def _kind(setup: Setup) -> TargetKind | None:
    return FormContext(setup.profile, setup.target).kind


def _offered(setup: Setup) -> dict[str, str]:
    """The titles of the options that can be varied, less those that the settings leave idle."""
    method = setup.method
    defaults = {name: declared.default for name, declared in method.model_fields.items()}
    in_use = method.in_use(defaults | setup.options)
    names = (name for name in tunable_options(method, _kind(setup)) if name in in_use)
    return {name: TunedOption(method, name).title for name in names}


def _metric(setup: Setup, names: list[str]) -> Children:
    metrics = list(metrics_of(setup.method, setup.options, _kind(setup)))
    usual = (metric for name in names if (metric := setup.method.hint(name).metric) in metrics)
    control = select({"tuning": "metric"}, metrics, next(usual, metrics[0]))
    return labelled("Score by", "The metric that the folds are judged by.", control)


def _number(title: str, help: str, part: str, value: int | None) -> Children:
    return labelled(title, help, text_box({"tuning": part}, value, "all", debounce=True))


def _range(setup: Setup, place: int, name: str) -> Children:
    blank = "nothing" if place else None
    chooser = select({"tuning-range": "option", "place": place}, _offered(setup), name, blank)
    help = "A second option gives a heat map." if place else ""
    values = html.Div(_values(setup, place, name), id={"tuning-range": "holder", "place": place})
    return html.Div([labelled("And vary" if place else "Vary", help, chooser), values])


def _values(setup: Setup, place: int, name: str) -> Children:
    """A box of numbers or a list to tick, filled with a proposal."""
    id = {"tuning-values": name, "place": place}
    if not name:
        return dbc.Input(id=id, type="hidden")  # its arrival starts the search again
    option, kind = TunedOption(setup.method, name), _kind(setup)
    values = option.proposal(setup.options.get(name, option.default), len(setup.inputs), kind)
    title = f"Values of {option.title}"
    if option.is_number:
        box = text_box(
            id, list(map(option.label, values)), "such as 1, 2, 5, or 1 to 10", debounce=True
        )
        return html.Label([html.Span(title, className="visually-hidden"), box])
    choices = {json.dumps(choice): option.label(choice) for choice in option.choices(kind)}
    ticks = dbc.Checklist(
        select_options(choices), list(map(json.dumps, values)), id=id, inline=True
    )
    named: Any = {"aria-label": title}
    return html.Div(ticks, role="group", **named)


@on_change(
    {"tuning-range": "option", "place": MATCH},
    SHAPE,
    output={"tuning-range": "holder", "place": MATCH},
)
def propose_values(name: str, shape: dict[str, Any]) -> Children:
    return _values(setup_of(shape), ctx.outputs_list["id"]["place"], name)


@callback(
    Output("tuning-answer", "children"),
    inputs={
        "changed": [
            Input("tuning-again", "data"),
            Input({"tuning-values": ALL, "place": ALL}, "value"),
            Input({"tuning": ALL}, "value"),
        ]
    },
    state={"shown": form_dependencies(State)},
)
def answer(changed: Any, shown: FormValues) -> Children:
    setup, user = save_form(shown), current_user()
    ranges = [
        (name, control.get("value"))
        for control in ctx.inputs_list[1]
        if (name := control["id"]["tuning-values"])
    ]
    shared = {control["id"]["tuning"]: control.get("value") for control in ctx.inputs_list[2]}
    varied = [name for name, _ in ranges]
    tried = {"about": _about(setup), "varied": varied, "rest": _other_settings(setup, varied)}
    set_props("tuning-tried", {"data": tried})
    set_props("tuning-stale", {"children": None})
    try:
        study = _study(setup, ranges, shared)
        job = user.start(lambda job: user.carry_out(job, setup.data.id, study), slot=SLOT)
    except InputError as error:
        _stop()
        return alert(str(error), "info")
    asked = {"vary": varied, "metric": shared["metric"]}
    use = ToolUse(_title(varied), asked, setup.method.title, study.run, _kind(setup), setup.inputs)

    def draw(result: RangeResult | LearningCurve) -> Children:
        Practice(user).record_tool(setup.data.id, use, blocks := result.blocks())
        return with_origins(_draw(blocks), tuning_origin(user, setup.data.id, study.run))

    return show_job(job, draw, "Cross-validating")


def _study(setup: Setup, ranges: list[tuple[str, Any]], shared: dict[str, str]) -> Study[Any]:
    folds = read_whole(shared["folds"] or "", "“Folds”")
    rows = read_whole(typed, "“Most rows”") if (typed := shared.get("rows")) else None
    if not ranges:
        return LearningStudy(setup.run(), shared["metric"], folds)
    if len(dict(ranges)) < len(ranges):
        raise InputError("Choose two different options.")
    values = {
        name: list(map(json.loads, given)) if isinstance(given, list) else given or ""
        for name, given in ranges
    }
    # With the hidden options too: a value that is adopted may bring them into use.
    run: Run = setup.with_options({}).run().but(options=setup.options)
    return RangeSearch(run, shared["metric"], folds, rows, values)


def _draw(shown: list[Block]) -> Children:
    *blocks, table = shown
    return Html([blocks_html(blocks), h.details[h.summary["The figures"], block_html(table)]])


def _about(setup: Setup) -> list[str | None]:
    return [setup.method.key, setup.target]


def _other_settings(setup: Setup, varied: Iterable[str]) -> str:
    """All that the scores depend on, beside the options varied."""
    options = {name: value for name, value in setup.options.items() if name not in varied}
    settings = setup.settings
    rest = [setup.data.source.key, setup.inputs, options, str(settings.seed), settings.split or ""]
    return json.dumps(rest, sort_keys=True)


@callback(
    Output("tuning-stale", "children"),
    Input("build-stale", "children"),  # which is set once each edit of the form is saved
    State("tuning-tried", "data", allow_optional=True),
    SHAPE,
    prevent_initial_call=True,
)
def warn_if_out_of_date(_: Any, tried: dict[str, Any] | None, shape: dict[str, Any]) -> Children:
    if not tried:
        return no_update
    setup = setup_of(shape)
    if _about(setup) != tried["about"]:
        _stop()
        set_props("tuning", {"children": None})
        return no_update
    if _other_settings(setup, tried["varied"]) == tried["rest"]:
        return None
    again = button("Try again", {"tuning-button": "again"})
    return html.Div([html.Span(OUT_OF_DATE), again], className="stale", role="status")


@on_click({"tuning-button": ALL}, State("tuning-again", "data", allow_optional=True))
def try_again(last: int) -> None:
    set_props("tuning-again", {"data": last + 1})


@on_click("tuning-close")
def close_panel() -> None:
    _stop()
    set_props("tuning", {"children": None})


def _stop() -> None:
    user = current_user()
    for job in user.workspace.jobs.unfinished(user.owner):
        if job.slot == SLOT:
            job.cancel(GRACE_SECONDS)
