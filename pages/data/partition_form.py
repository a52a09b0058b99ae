"""The form that sets a data set's partition."""

from typing import Any

from dash import Input, Output, callback

from analytics.base.partition import Partition
from analytics.compose.preparation.field_settings import configured
from analytics.compose.preparation.overview import partition_table
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.storage.records import SavedData
from components.forms.controls import FormContext
from components.forms.form import form, form_controls, read_form
from components.server.context import current_user
from components.shell.progress import draw_blocks, show_job
from components.widgets import Children, alert, settings_and_results
from pages.data.field_grid import DATA_ID


def partition_form(data: SavedData) -> Children:
    # The partition comes before the recipe, so only a field of the file itself can give it.
    as_read = configured(data.source, current_user().datasets.stored_profile(data.id))
    settings = form("partition", Partition, dict(data.source.partition), FormContext(as_read))
    return settings_and_results(settings, id="partition-result")


@callback(
    Output("partition-result", "children"), Input(form_controls("partition"), "value"), DATA_ID
)
def set_partition(values: list[Any], id: str) -> Children:
    if not values:
        return None
    user = current_user()
    try:
        partition = Partition.parse(read_form("partition", Partition))
    except InputError as error:
        return alert(f"{error} The partition is unchanged.")

    def changed(data: SavedData) -> SavedData:
        return data.but(source=data.source.but(partition=partition))

    def count_then_save(job: Job) -> Any:
        data = user.datasets.get(id)
        table = user.compute(job, id, partition_table, changed(data).source, data.source.target)
        with user.workspace.store.transaction():
            if not job.superseded:  # or it could overwrite the later choice
                user.datasets.change(id, changed)
        return [table]

    return show_job(user.start(count_then_save, slot="partition"), draw_blocks)
