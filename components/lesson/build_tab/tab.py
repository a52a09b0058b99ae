"""A lesson's Build tab: settings on the left, the result on the right."""

from typing import Any

from dash import ALL, Input, Output, State, callback, ctx, dcc, html, set_props

from analytics.errors import Choice, InputError
from components.lesson.build_tab.panel import settings_panel
from components.lesson.build_tab.result import current_result, show_fit, stale_warning
from components.lesson.build_tab.settings import (
    SHAPE,
    FormValues,
    form_dependencies,
    save_form,
    setup_of,
    shape_of,
    with_choice,
)
from components.lesson.build_tab.tuning import tuning_panel
from components.lesson.setup import Setup, open_model
from components.lesson.worked_examples import example_buttons
from components.server.context import current_user
from components.shell.navigation import redraw
from components.shell.page import LessonPage
from components.widgets import Children, alert, on_click, settings_and_results


def build_tab(lesson: LessonPage) -> Children:
    setup = Setup.load(current_user(), lesson)
    results = [
        example_buttons(lesson, setup.data),
        *tuning_panel(),
        html.Div(stale_warning(setup), id="build-stale"),
        html.Div(current_result(setup), id="build-result"),
    ]
    stores = [dcc.Store(id="build-shape", data=shape_of(setup)), dcc.Store(id="build-choice")]
    return [*stores, settings_and_results(settings_panel(setup), results)]


@callback(
    Output("build-result", "children"),
    inputs={"clicks": Input("build-fit", "n_clicks"), "pressed": Input("build-choice", "data")},
    state={"shown": form_dependencies(State)},
    prevent_initial_call=True,
)
def fit_model(clicks: int, pressed: Any, shown: FormValues) -> Children:
    set_props("build-stale", {"children": None})
    try:
        setup = save_form(shown)
        if ctx.triggered_id == "build-choice":
            setup = with_choice(setup, Choice.model_validate_json(pressed["value"]))
        job = setup.saved.fit(setup.run())
    except InputError as error:
        setup_of(shown["shape"]).saved.change(entry=None)
        return alert(str(error))
    return show_fit(setup, job)


@on_click({"reopen": ALL}, SHAPE)
def go_back_to_model(shape: dict[str, Any]) -> None:
    user = current_user()
    open_model(user, user.board.get(ctx.triggered_id["reopen"]), setup_of(shape).lesson)
    redraw()


@on_click("build-unpin", SHAPE)
def use_current_source(shape: dict[str, Any]) -> None:
    setup_of(shape).but(source=None).save()
    redraw()
