"""The Explore tab of the time series lesson: pictures that need no model."""

from typing import Any

from dash import Input, Output, callback, dcc, html

from analytics.compose.run import Run
from analytics.errors import InputError
from components.controls import Context
from components.forms import controls, form, read_form
from components.markup import Html
from components.opening import Opening, resume
from components.report import blocks_html
from components.server import desk
from components.site import Children, alert, pages
from components.waiting import follow

PATH = "/time-series"


def _build_settings() -> Opening:
    page = pages()[PATH]
    assert page.lesson
    return resume(desk(), page, page.lesson)


def series_tab() -> Children:
    from analytics.compose.forecast.exploring import SeriesPicture

    opening = _build_settings()
    values = desk().recall(f"series:{opening.data.id}", {})
    settings = [
        alert(opening.remark, "info") if opening.remark else None,
        *form("series", SeriesPicture, values, Context(opening.profile)),
        html.P("The dates, span and seasonal period follow the Build tab.", className="note"),
    ]
    return html.Div(
        [
            dcc.Store(id="series-data", data=opening.data.id),
            html.Section(settings, className="card settings"),
            html.Section(id="series-result", className="results"),
        ],
        className="split",
    )


@callback(
    Output("series-result", "children"),
    Input("series-data", "data"),
    Input(controls("series"), "value"),
)
def show_series(id: str, _: Any) -> Children:
    from analytics.compose.forecast.exploring import SeriesPicture, explore_series

    mine, opening, values = desk(), _build_settings(), read_form("series", SeriesPicture)
    if opening.data.id != id:
        return alert("The data set was changed in another tab. Reload this page.", "info")
    mine.remember(f"series:{id}", values)
    try:
        asked = SeriesPicture.parse(values)
    except InputError as error:
        return alert(str(error), "info")
    run = Run(
        source=opening.data.source,
        method=opening.method,
        target=opening.target,
        options=dict(opening.options),
        split=opening.split or None,
    )
    job = mine.start(lambda job: mine.compute(job, id, explore_series, run, asked), slot="series")
    return follow(job, lambda blocks: Html(blocks_html(blocks)), "Looking at the data")
