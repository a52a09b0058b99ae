"""The form that sets a data set's partition."""

from typing import Any

from dash import Input, Output, State, callback, dcc, html

from analytics.base.partition import Partition
from analytics.compose.preparation.field_settings import configured
from analytics.compose.preparation.overview import partition_table
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.storage.records import SavedData
from components.forms.controls import Context
from components.forms.form import controls, form, read_form
from components.report.markup import Html
from components.report.report import blocks_html
from components.server.flask_app import current_user
from components.shell.progress import follow
from components.shell.site import Children, alert


def partition_form(data: SavedData) -> Children:
    # The partition comes before the recipe, so only a field of the file itself can give it.
    as_read = configured(data.source, current_user().datasets.stored_profile(data.id))
    settings = form("partition", Partition, dict(data.source.partition), Context(as_read))
    return html.Div(
        [
            dcc.Store(id="partition-data", data=data.id),
            html.Section(settings, className="card settings"),
            html.Section(id="partition-result", className="results"),
        ],
        className="split",
    )


@callback(
    Output("partition-result", "children"),
    Input(controls("partition"), "value"),
    State("partition-data", "data"),
)
def set_partition(values: list[Any], id: str) -> Children:
    if not values:
        return None
    mine = current_user()
    try:
        partition = Partition.parse(read_form("partition", Partition))
    except InputError as error:
        return alert(f"{error} The partition is unchanged.")

    def count_then_save(job: Job) -> Any:
        data = mine.datasets.get(id)
        source = data.source.but(partition=partition)
        table = mine.compute(job, id, partition_table, source, data.source.target)
        with mine.workspace.store.transaction():
            if not job.superseded:  # or it could overwrite the later choice
                mine.datasets.change(
                    id, lambda it: it.but(source=it.source.but(partition=partition))
                )
        return table

    return follow(mine.start(count_then_save, slot="partition"), lambda it: Html(blocks_html([it])))
