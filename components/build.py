"""A lesson's Build tab: settings on the left, the result on the right."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, State, callback, dcc, html, no_update, set_props

from analytics.base.method import Method
from analytics.compose.registry import method_class
from analytics.compose.run import Run
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.workspace.desk import Desk
from analytics.workspace.records import Entry, SavedData
from analytics.workspace.tasks import forewarn
from components.controls import Context, multi_select, select
from components.forms import controls, form, labelled, read_form
from components.markup import Html
from components.opening import Opening, default_inputs, memory_key, reopen, resume
from components.report import block_html
from components.result import result_view
from components.samples import sample_button
from components.server import desk
from components.site import Children, Page, Query, alert, empty, icon, pages, redraw
from components.waiting import follow

SETTINGS = (
    ("build-method", "value"),
    ("build-target", "value"),
    ("build-inputs", "value"),
    ("build-seed", "value"),
    (controls("build"), "value"),
)


def build_tab(page: Page, query: Query) -> Children:
    assert page.lesson
    mine = desk()
    reopened = "model" in query
    opening = (
        reopen(mine, mine.board.get(query["model"]))
        if reopened
        else resume(mine, page, page.lesson)
    )
    method = method_class(opening.method)
    place = {"page": page.path, "data": opening.data.id, "model": query.get("model")}
    result = empty(
        "bar-chart-line",
        html.P(method.__doc__),
        html.P(["Check the settings, then press ", html.Strong("Fit model"), "."]),
    )
    if opening.entry:
        result = result_view(opening.entry, page.lesson)
    return html.Div(
        [
            dcc.Store(id="build-place", data=place),
            dcc.Store(
                id="build-shape",
                data=_shape(method, opening.target, opening.inputs, opening.options),
            ),
            html.Section(_settings(page, opening, method), className="card settings"),
            html.Section(result, id="build-result", className="results"),
        ],
        className="split",
    )


def _settings(page: Page, opening: Opening, method: type[Method]) -> Children:
    assert page.lesson
    profile, target = opening.profile, opening.target
    methods = {key: method_class(key).title for key in page.lesson.methods}
    models = {it.id: it.name for it in desk().board.all() if it.data_id == opening.data.id}
    shortcuts = {"suggested": "Suggested", "all": "All", "none": "None"} | {
        id: f"As in {name}" for id, name in models.items()
    }
    picker = [
        multi_select("build-inputs", _input_choices(profile, target), opening.inputs, "none"),
        html.Label(
            [
                html.Span("Pick inputs", className="visually-hidden"),
                select("build-pick", shortcuts, "", "Pick…"),
            ]
        ),
    ]
    idle = [it for it in profile.fields.values() if it.caveat and it.role == "none"]
    about: list[Children] = [f"{profile.rows:,} rows"]
    if method.purpose != "forecast":
        about += [", ", dcc.Link(str(opening.data.source.partition), href="/data?tab=partition")]
    if steps := sum(step.on for step in opening.data.source.recipe):
        about += [", ", dcc.Link(f"recipe of {steps}", href="/prepare")]
    if idle:
        tip: Any = {"data-tip": "\n".join(f"{it.name} {it.caveat}" for it in idle[:20])}
        about += [
            ". ",
            html.Span(f"{len(idle)} not suggested", className="term", tabIndex=0, **tip),
        ]
    offer = opening.data.sample != page.lesson.sample and sample_button(
        page.lesson.sample, page.path, "Use this lesson's sample", "btn btn-link btn-sm"
    )
    return [
        alert(opening.remark, "info") if opening.remark else None,
        labelled(
            "Method", "", select("build-method", methods, opening.method), hidden=len(methods) < 2
        ),
        labelled(
            "Event" if method.purpose == "survival" else "Target",
            "The field to predict.",
            select("build-target", {it: it for it in profile.targets(method.targets)}, target),
            id="build-target-row",
            hidden=not method.targets,
        ),
        labelled(
            "Inputs",
            "The fields to learn from.",
            html.Div(picker, className="input-picker"),
            stacked=True,
        ),
        html.P(about, className="note"),
        html.Div(
            form("build", method, opening.options, Context(profile, target, opening.inputs)),
            id="build-options",
        ),
        labelled(
            "Seed",
            "Fixes every random choice in the fit.",
            dbc.Input(id="build-seed", value=str(opening.seed), size="sm"),
        ),
        html.Div(id="build-cautions"),
        html.Div(
            [dbc.Button([icon("play-fill"), " Fit model"], id="build-fit"), offer or None],
            className="commit",
        ),
    ]


def _input_choices(profile: Profile, target: str | None) -> dict[str, str]:
    return {
        name: name
        for name, field in profile.fields.items()
        if name != target and field.role not in ("weight", "partition")
    }


def _shape(
    method: type[Method], target: str | None, inputs: list[str], options: Any
) -> dict[str, Any]:
    """The settings on which the choices in the form depend."""
    parents = [of for name in method.model_fields if (of := method.hint(name).of)]
    return {
        "method": method.key,
        "target": target,
        "inputs": inputs,
        "parents": [options.get(it) for it in parents],
    }


def _data_of(mine: Desk, place: dict[str, str]) -> SavedData:
    data = mine.shelf.get(place["data"])
    return data.but(source=mine.board.get(place["model"]).run.source) if place["model"] else data


def _run(
    data: SavedData, profile: Profile, key: str, target: str, inputs: list[str], seed: str
) -> Run:
    method = method_class(key)
    if not str(seed).strip().isdecimal():
        raise InputError(f"The seed must be a whole number from 0 up, not “{seed}”.")
    chosen = target if method.targets and target else None
    wanted = set(inputs or ())
    ordered = [name for name in _input_choices(profile, chosen) if name in wanted]
    return Run(
        source=data.source,
        method=key,
        target=chosen,
        inputs=None if ordered == default_inputs(profile, method, chosen) else tuple(ordered),
        options=read_form("build", method),
        seed=int(seed),
    )


@callback(
    Output("build-shape", "data"),
    *(Input(*setting) for setting in SETTINGS),
    State("build-place", "data"),
    State("build-shape", "data"),
    prevent_initial_call=True,
)
def settings_changed(
    key: str,
    target: str | None,
    inputs: list[str],
    seed: str,
    _: Any,
    place: dict[str, str],
    shape: dict[str, Any],
) -> Any:
    """Save the form, and redraw whichever parts of it depend on what changed."""
    mine, method, inputs = desk(), method_class(key), inputs or []
    profile = mine.shelf.profile(_data_of(mine, place))
    name = memory_key(place["page"], place["data"])
    saved = mine.recall(name, {})
    options = saved.get("options", {})
    if key == shape["method"]:
        options[key] = read_form("build", method)
    else:
        suitable = profile.targets(method.targets)
        target = target if target in suitable else profile.propose_target(method.targets)
        choices = [{"value": it, "label": it} for it in suitable]
        set_props("build-target", {"options": choices, "value": target})
        set_props("build-target-row", {"hidden": not method.targets})
    target = target or None
    if target != shape["target"]:
        if target and key == shape["method"] and method.purpose == "predict" and not place["model"]:
            profile = mine.shelf.profile(
                mine.shelf.edit_fields(place["data"], {target: {"role": "target"}})
            )
            redraw(page=False)
        inputs = default_inputs(profile, method, target)
        choices = [{"value": it, "label": it} for it in _input_choices(profile, target)]
        set_props("build-inputs", {"options": choices, "value": inputs})

    is_default = inputs == default_inputs(profile, method, target)
    settings = {"method": key, "target": target, "data_target": profile.target, "seed": seed}
    mine.remember(
        name, saved | settings | {"inputs": None if is_default else inputs, "options": options}
    )
    if (new_shape := _shape(method, target, inputs, options.get(key, {}))) == shape:
        return no_update
    context = Context(profile, target, inputs)
    set_props("build-options", {"children": form("build", method, options.get(key, {}), context)})
    return new_shape


@callback(
    Output("build-inputs", "value"),
    Output("build-pick", "value"),
    Input("build-pick", "value"),
    State("build-method", "value"),
    State("build-target", "value"),
    State("build-place", "data"),
    prevent_initial_call=True,
)
def pick_inputs(pick: str, key: str, target: str, place: dict[str, str]) -> tuple[Any, Any]:
    if not pick:
        return no_update, no_update
    mine = desk()
    profile = mine.shelf.profile(_data_of(mine, place))
    choices = list(_input_choices(profile, target))
    fixed = {
        "suggested": default_inputs(profile, method_class(key), target),
        "all": choices,
        "none": [],
    }
    wanted = fixed[pick] if pick in fixed else mine.board.get(pick).inputs
    return [name for name in choices if name in wanted], ""


@callback(
    Output("build-cautions", "children"), Input("build-shape", "data"), State("build-place", "data")
)
def warn_before_fitting(shape: dict[str, Any], place: dict[str, str]) -> Children:
    mine = desk()
    if method_class(shape["method"]).purpose != "predict" or not shape["target"]:
        return None
    source = _data_of(mine, place).source
    run = Run(source=source, method=shape["method"], target=shape["target"], inputs=shape["inputs"])
    job = mine.start(lambda job: mine.compute(job, place["data"], forewarn, run))
    return follow(job, lambda notices: Html([block_html(it) for it in notices]), quiet=True)


@callback(
    Output("build-result", "children"),
    Input("build-fit", "n_clicks"),
    *(State(*setting) for setting in SETTINGS),
    State("build-place", "data"),
    prevent_initial_call=True,
)
def fit_model(
    _: int, key: str, target: str, inputs: list[str], seed: str, __: Any, place: dict[str, str]
) -> Children:
    mine, lesson = desk(), pages()[place["page"]].lesson
    try:
        data = _data_of(mine, place)
        run = _run(data, mine.shelf.profile(data), key, target, inputs, seed)
    except InputError as error:
        return alert(str(error))

    def show(entry: Entry) -> Children:
        name = memory_key(place["page"], data.id)
        mine.remember(name, mine.recall(name, {}) | {"entry": entry.id})
        set_props("board-count", {"children": len(mine.board)})
        return result_view(entry, lesson)

    return follow(mine.start(lambda job: mine.board.fit(job, data.id, run)), show, "Fitting")
