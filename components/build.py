"""A lesson's Build tab: settings on the left, the result on the right."""

from typing import Any

from dash import Input, Output, State, callback, ctx, dcc, html, set_props

from analytics.compose.registry import method_class
from analytics.errors import Choice, InputError
from analytics.workspace.records import Entry
from components.build_panel import settings_panel
from components.build_settings import SETTINGS, data_of, run_of, shape_of, take_choice
from components.opening import memory_key, reopen, resume
from components.presets import preset_strip
from components.result import result_view
from components.server import desk
from components.site import Children, Page, Query, alert, empty, pages
from components.waiting import follow, outdated


def build_tab(page: Page, query: Query) -> Children:
    assert page.lesson
    mine, model = desk(), query.get("model")
    opening = reopen(mine, mine.board.get(model)) if model else resume(mine, page, page.lesson)
    method = method_class(opening.method)
    if opening.entry:
        result = result_view(opening.entry, page.lesson)
    else:
        advice = html.P(["Check the settings, then press ", html.Strong("Fit model"), "."])
        result = empty(
            "bar-chart-line", html.P((method.__doc__ or "").partition("\n\n")[0]), advice
        )
    return html.Div(
        [
            dcc.Store(
                id="build-place", data={"page": page.path, "data": opening.data.id, "model": model}
            ),
            dcc.Store(
                id="build-shape",
                data=shape_of(method, opening.target, opening.inputs, opening.options),
            ),
            dcc.Store(id="build-choice"),
            html.Section(settings_panel(page, opening, method), className="card settings"),
            html.Section(
                [preset_strip(page, opening.data), html.Div(result, id="build-result")],
                className="results",
            ),
        ],
        className="split",
    )


@callback(
    Output("build-result", "children"),
    inputs={"clicks": Input("build-fit", "n_clicks"), "pressed": Input("build-choice", "data")},
    state={
        "chosen": {name: State(id, "value") for name, id in SETTINGS.items()},
        "place": State("build-place", "data"),
    },
    prevent_initial_call=True,
)
def fit_model(clicks: int, pressed: Any, chosen: dict[str, Any], place: dict[str, str]) -> Children:
    mine, lesson = desk(), pages()[place["page"]].lesson
    try:
        data = data_of(mine, place)
        name = memory_key(place["page"], data.id)
        run = run_of(data, mine.shelf.profile(data), chosen)
        if ctx.triggered_id == "build-choice":
            run = take_choice(mine, data, run, Choice.model_validate_json(pressed["value"]))
            # Redrawing the form does not save it, and a question is to be answered once.
            saved = mine.recall(name, {})
            options = saved.get("options", {}) | {run.method: run.options}
            mine.remember(name, saved | {"method": run.method, "options": options})
    except InputError as error:
        return alert(str(error))

    def show(entry: Entry) -> Children:
        mine.remember(name, mine.recall(name, {}) | {"entry": entry.id})
        set_props("board-count", {"children": len(mine.board)})
        return [None if place["model"] else outdated(entry), result_view(entry, lesson)]

    return follow(mine.start(lambda job: mine.board.fit(job, data.id, run)), show, "Fitting")
