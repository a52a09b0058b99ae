"""The form that sets a data set's partition."""

from typing import Any

from dash import ALL, Input, Output, callback, ctx, html, remount

from analytics.base.partition import Partition
from analytics.compose.preparation.field_settings import configured, repeated_identifiers
from analytics.compose.preparation.overview import partition_table
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.storage.records import SavedData
from components.forms.controls import FormContext
from components.forms.form import form, form_controls, read_form
from components.server.context import current_user
from components.shell.navigation import go_to
from components.shell.progress import draw_blocks, show_job
from components.shell.sealing import seal_bar
from components.widgets import Children, alert, button, on_click, settings_and_results
from pages.data.field_grid import DATA_ID
from pages.data.reading_notes import notice

MAX_OFFERED = 3


def partition_form(data: SavedData) -> Children:
    # The partition comes before the recipe, so only a field of the file itself can give it.
    as_read = configured(data.source, current_user().datasets.stored_profile(data.id))
    settings = form("partition", Partition, dict(data.source.partition), FormContext(as_read))
    return settings_and_results(settings, [*seal_bar(data.id), html.Div(id="partition-result")])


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
        sealed = user.board.seals.is_sealed(data.source.data)
        table = user.compute(
            job, id, partition_table, changed(data).source, data.source.target, sealed
        )
        with user.workspace.store.transaction():
            if not job.superseded:  # or it could overwrite the later choice
                user.datasets.change(id, changed)
        return [table]

    counting = show_job(user.start(count_then_save, slot="partition"), draw_blocks)
    return [group_advice(changed(user.datasets.get(id))), counting]


def group_advice(data: SavedData) -> Children:
    """Where a random partition would part the rows of one customer, say so and offer the remedy."""
    stored = current_user().datasets.stored_profile(data.id)
    if not (found := repeated_identifiers(data.source, stored)[:MAX_OFFERED]):
        return None
    name = found[0].field.name
    text = (
        f"{name} has {found[0].distinct:,} values in {stored.rows:,} rows. A random partition puts "
        "rows with the same one in both training and test, so a model can score well by "
        "recognising them."
    )
    offers = [
        button(f"Partition by {summary.field.name}", {"partition-by": index})
        for index, summary in enumerate(found)
    ]
    return remount(html.Div(notice(text, html.Span(offers)), id="group-advice"))


@on_click({"partition-by": ALL}, DATA_ID)
def partition_by_group(id: str) -> None:
    datasets, pressed = current_user().datasets, ctx.triggered_id["partition-by"]
    stored = datasets.stored_profile(id)

    def changed(data: SavedData) -> SavedData:
        if pressed >= len(found := repeated_identifiers(data.source, stored)):
            return data  # as after a double click
        partition = data.source.partition.but(mode="group", group=found[pressed].field.name)
        return data.but(source=data.source.but(partition=partition))

    datasets.change(id, changed)
    go_to("/data?tab=partition")
