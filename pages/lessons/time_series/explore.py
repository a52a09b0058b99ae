"""The Explore tab of the time series lesson: pictures that need no model."""

from typing import Any

from dash import Input, Output, callback, dcc, html

from analytics.errors import InputError
from components.forms.controls import Context
from components.forms.form import controls, form, read_form
from components.lesson.build.result import no_result
from components.lesson.setup import Setup
from components.report.markup import Html
from components.report.report import blocks_html
from components.server.flask_app import current_user
from components.shell.progress import follow
from components.shell.site import Children, alert, pages

PATH = "/time-series"


def series_tab() -> Children:
    from analytics.compose.forecast.exploring import SeriesPicture

    setup = Setup.load(current_user(), pages()[PATH])
    values = current_user().recall(f"series:{setup.data.id}", {})
    settings = [
        None if setup.suits else no_result(setup),
        *form("series", SeriesPicture, values, Context(setup.profile)),
        html.P("The dates, span and seasonal period follow the Build tab.", className="note"),
    ]
    return html.Div(
        [
            dcc.Store(id="series-data", data=setup.data.id),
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

    mine, values = current_user(), read_form("series", SeriesPicture)
    mine.remember(f"series:{id}", values)
    try:
        asked, run = SeriesPicture.parse(values), Setup.load(mine, pages()[PATH], id).run()
    except InputError as error:
        return alert(str(error), "info")
    job = mine.start(lambda job: mine.compute(job, id, explore_series, run, asked), slot="series")
    return follow(job, lambda blocks: Html(blocks_html(blocks)), "Looking at the data")
