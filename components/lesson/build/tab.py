"""A lesson's Build tab: settings on the left, the result on the right."""

from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, dcc, html, set_props

from analytics.errors import Choice, InputError
from components.lesson.build.panel import settings_panel
from components.lesson.build.result import fitting, result_of, staleness
from components.lesson.build.settings import (
    Screen,
    as_shown,
    screen,
    setup_of,
    shape_of,
    with_choice,
)
from components.lesson.presets import preset_strip
from components.lesson.setup import Setup, open_model
from components.server.flask_app import current_user
from components.shell.site import Children, Page, alert, redraw


def build_tab(page: Page) -> Children:
    setup = Setup.load(current_user(), page)
    results = [
        preset_strip(page, setup.data),
        html.Div(staleness(setup), id="build-stale"),
        html.Div(result_of(setup), id="build-result"),
    ]
    return html.Div(
        [
            dcc.Store(id="build-shape", data=shape_of(setup)),
            dcc.Store(id="build-choice"),
            html.Section(settings_panel(setup), className="card settings"),
            html.Section(results, className="results"),
        ],
        className="split",
    )


@callback(
    Output("build-result", "children"),
    inputs={"clicks": Input("build-fit", "n_clicks"), "pressed": Input("build-choice", "data")},
    state={"shown": screen(State)},
    prevent_initial_call=True,
)
def fit_model(clicks: int, pressed: Any, shown: Screen) -> Children:
    set_props("build-stale", {"children": None})
    try:
        setup = as_shown(shown)
        if ctx.triggered_id == "build-choice":
            setup = with_choice(setup, Choice.model_validate_json(pressed["value"]))
        job = setup.saved.fit(setup.run())
    except InputError as error:
        setup_of(shown["shape"]).saved.change(entry=None)
        return alert(str(error))
    return fitting(setup, job)


@callback(Input({"reopen": ALL}, "n_clicks"), prevent_initial_call=True)
def go_back_to_model(_: Any) -> None:
    if ctx.triggered_id and ctx.triggered[0]["value"]:
        open_model(current_user(), current_user().board.get(ctx.triggered_id["reopen"]))
        redraw()


@callback(Input("build-unpin", "n_clicks"), State("build-shape", "data"), prevent_initial_call=True)
def use_current_source(clicks: int | None, shape: dict[str, Any]) -> None:
    if clicks:
        setup_of(shape).but(source=None).save()
        redraw()
