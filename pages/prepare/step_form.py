"""One step's generated form, and a live preview of what it would do."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import Input, Output, State, callback, dcc, html, remount, set_props

from analytics.base.report import Report
from analytics.compose.preparation.prepared import name_of_step
from analytics.compose.preparation.previews import effect, profile_before
from analytics.compose.registry import step_class
from analytics.compose.run import StepSpec
from analytics.errors import InputError
from analytics.storage.records import SavedData
from analytics.workspace.model_fields import as_previewed
from analytics.workspace.recipes import CHANGED_ELSEWHERE, RecipeBook, draft_key
from components.forms.form import controls, read_form
from components.report.markup import Html
from components.report.report import report_html
from components.server.flask_app import current_user
from components.shell.progress import follow
from components.shell.recipe import address_of, seen_recipe, version
from components.shell.site import Children, alert, go_to, redraw
from pages.prepare.step_controls import parents_of, step_controls


def step_panel(data: SavedData, chosen: int | None, adding: str | None) -> Children:
    at, spec = _open_step(data, chosen, adding)
    try:
        step = step_class(spec.step)
    except InputError as error:
        return alert(f"{error} Remove this step, or switch it off.")

    drafts = RecipeBook(current_user(), data.id).drafts
    values = spec.options | drafts.get(draft_key(spec, is_new=bool(adding)), {})

    def draw(body: Children) -> Children:
        discard = html.Button(
            "Discard changes", id="step-discard", hidden=True, className="btn btn-sm btn-quiet"
        )
        button = dbc.Button("Add to recipe" if adding else "Apply", id="step-save", size="sm")
        state = "new" if adding else "" if spec.on else "switched off"
        top = [
            html.H2(step.title),
            html.Span(state, id="step-state", className="note"),
            discard,
            button,
        ]
        card = [
            html.Div(top, className="toolbar"),
            html.P(step.__doc__, className="note"),
            html.Div(body, id="step-form"),
            html.Div(id="step-refusal"),
            dcc.Store(id="step-parents", data=parents_of(step, values)),
        ]
        return remount(
            html.Div(
                [html.Div(card, className="card"), html.Div(id="step-effect")], className="result"
            )
        )

    return follow(
        _profile_job(data, at), lambda it: draw(step_controls(step, values, it)), "Reading"
    )


def _open_step(data: SavedData, chosen: int | None, adding: str | None) -> tuple[int, StepSpec]:
    recipe = data.source.recipe
    if chosen is None:
        return len(recipe), StepSpec(step=str(adding))
    if chosen >= len(recipe):
        raise InputError(CHANGED_ELSEWHERE)
    return chosen, recipe[chosen]


def _profile_job(data: SavedData, at: int) -> Any:
    mine = current_user()
    arguments = (data.source, data.source.target, at)
    return mine.start(lambda job: mine.compute(job, data.id, profile_before, *arguments))


def _edited(place: dict[str, Any]) -> tuple[SavedData, int, StepSpec, dict[str, Any]]:
    """The open step, and its options as the form has them. Hidden options stay as saved."""
    data = current_user().datasets.get(place["data"])
    at, spec = _open_step(data, place["chosen"], place["adding"])
    step = step_class(spec.step)
    saved = {name: it for name, it in spec.options.items() if name in step.model_fields}
    return data, at, spec, saved | read_form("step", step)


def keep_draft(place: dict[str, Any]) -> bool:
    """Save the open form's edits, so that they outlast leaving it. Gives whether there are any."""
    if place["version"] != version(current_user().datasets.get(place["data"]).source.recipe):
        return False  # a late answer from a form that has been applied
    data, _, spec, values = _edited(place)
    try:
        is_edited = step_class(spec.step).parse(values) != spec.build()
    except InputError:
        is_edited = True
    key = draft_key(spec, is_new=bool(place["adding"]))
    RecipeBook(current_user(), data.id).keep_draft(key, values if is_edited else None)
    return is_edited


def _placed(data: SavedData, at: int, spec: StepSpec) -> tuple[StepSpec, ...]:
    return (*data.source.recipe[:at], spec, *data.source.recipe[at + 1 :])


@callback(
    Output("step-effect", "children"),
    Input(controls("step"), "value"),
    Input("step-parents", "data"),
    State("recipe-place", "data"),
)
def preview(_: Any, parents: dict[str, Any], place: dict[str, Any]) -> Children:
    mine = current_user()
    data, at, spec, values = _edited(place)
    step = step_class(spec.step)
    set_props("step-discard", {"hidden": not keep_draft(place)})
    if (now := parents_of(step, values)) != parents:
        values |= {
            name: step.model_fields[name].default for name in now if now[name] != parents[name]
        }
        profile = _profile_job(data, at).result.result()
        set_props("step-form", {"children": step_controls(step, values, profile)})
        set_props("step-parents", {"data": now})
    try:
        options = step.parse(values).changed()
    except InputError as error:
        return alert(str(error), "info")
    unsaved = bool(place["adding"]) or not _is_saved(spec, options)
    state = "not saved yet" if unsaved else "" if spec.on else "switched off"
    set_props("step-state", {"children": state})
    set_props("step-refusal", {"children": None})
    source = data.source.but(recipe=_placed(data, at, StepSpec(step=spec.step, options=options)))
    target = data.source.target

    def try_out(job: Any) -> Report | str:
        try:
            report: Report = mine.compute(job, data.id, effect, source, target, at)
        except InputError as error:
            own = f"{name_of_step(at, spec)}: "
            return str(error).removeprefix(own if unsaved else "")
        return report

    def show(result: Report | str) -> Children:
        if isinstance(result, str):
            return alert(result, "info" if unsaved else "danger")
        return Html(report_html(result))

    return follow(mine.start(try_out, "step"), show, "Trying the step")


def _is_saved(spec: StepSpec, options: dict[str, Any]) -> bool:
    try:
        return spec.build().changed() == options
    except InputError:
        return False


@callback(
    Output("step-refusal", "children"),
    Input("step-save", "n_clicks"),
    State(controls("step"), "value"),
    State("recipe-place", "data"),
    prevent_initial_call=True,
)
def save(clicks: int | None, _: Any, place: dict[str, Any]) -> Children:
    if not clicks:
        return None
    book = RecipeBook(current_user(), place["data"])
    try:
        data, at, spec, values = _edited(place)
        edited = spec.but(options=step_class(spec.step).parse(values).changed())
        if place["adding"]:
            at = book.add(as_previewed(edited, data.source, current_user().datasets.profile(data)))
        elif edited != spec:
            seen_recipe(data.id, place["version"])
            book.edit(at, edited)
    except InputError as error:
        return alert(str(error))
    book.keep_draft(draft_key(spec, is_new=bool(place["adding"])), None)
    go_to(address_of(at))
    return None


@callback(
    Input("step-discard", "n_clicks"), State("recipe-place", "data"), prevent_initial_call=True
)
def discard(clicks: int | None, place: dict[str, Any]) -> None:
    if clicks:
        _, spec = _open_step(
            current_user().datasets.get(place["data"]), place["chosen"], place["adding"]
        )
        key = draft_key(spec, is_new=bool(place["adding"]))
        RecipeBook(current_user(), place["data"]).keep_draft(key, None)
        redraw()
