"""The Explore tab of the time series lesson: pictures that need no model."""

from typing import Any

from dash import Input, Output, callback, dcc

from analytics.errors import InputError
from analytics.workspace.my_report.origins import series_origin
from components.forms.controls import FormContext
from components.forms.form import form, form_controls, read_form
from components.lesson.build_tab.result import no_result
from components.lesson.setup import Setup
from components.server.context import current_user
from components.shell.page import lesson_pages
from components.shell.progress import draw_blocks, show_job, with_origins
from components.widgets import Children, alert, note, settings_and_results

PATH = "/time-series"


def series_tab() -> Children:
    from analytics.compose.forecast.exploring import SeriesPicture

    setup = Setup.load(current_user(), lesson_pages()[PATH])
    values = current_user().setting(f"series:{setup.data.id}", {})
    settings = [
        None if setup.suits else no_result(setup),
        *form("series", SeriesPicture, values, FormContext(setup.profile)),
        note("The dates, span and seasonal period follow the Build tab."),
    ]
    columns = settings_and_results(settings, id="series-result")
    return [dcc.Store(id="series-data", data=setup.data.id), columns]


@callback(
    Output("series-result", "children"),
    Input("series-data", "data"),
    Input(form_controls("series"), "value"),
)
def show_series(id: str, _: Any) -> Children:
    from analytics.compose.forecast.exploring import SeriesPicture, explore_series

    user, values = current_user(), read_form("series", SeriesPicture)
    user.save_setting(f"series:{id}", values)
    try:
        asked, run = SeriesPicture.parse(values), Setup.load(user, lesson_pages()[PATH], id).run()
    except InputError as error:
        return alert(str(error), "info")
    job = user.start(lambda job: user.compute(job, id, explore_series, run, asked), slot="series")
    looking = show_job(job, draw_blocks, "Looking at the data")
    return with_origins(looking, series_origin(user, id, run))
