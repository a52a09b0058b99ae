"""Choosing a sample data set."""

from typing import Any

from dash import ALL, Input, callback, ctx, html

from analytics.compose.preparation.prepared import ALL_ROWS
from analytics.jobs.jobs import Job
from analytics.storage.records import SavedData
from analytics.workspace.user import User
from components.server.flask_app import current_user
from components.shell.site import Children, Lesson, go_to
from data.catalogue import SIMULATED, samples


def open_sample(mine: User, key: str) -> SavedData:
    """Switch to the owner's copy of a sample, making it on first use."""
    if data := next((it for it in mine.datasets.all() if it.sample == key), None):
        mine.datasets.choose(data.id)
        return data
    sample = samples()[key]
    name = f"{sample.title} ({'simulated' if sample.credit == SIMULATED else 'sample'})"
    data = mine.datasets.add(Job(mine.owner, mine.workspace.pool), name, sample.load, sample=key)
    if sample.all_rows:
        data = mine.datasets.change(
            data.id, lambda it: it.but(source=it.source.but(partition=ALL_ROWS))
        )
    return data


def sample_button(key: str, then: str, children: Children, style: str) -> html.Button:
    """A button that opens a sample and goes to the page `then`. A page may have one in each style."""
    return html.Button(children, id={"sample": key, "then": then, "style": style}, className=style)


def sample_offer(lesson: Lesson, path: str, data: SavedData) -> Children:
    """A lesson never switches to its sample unasked."""
    if data.sample == lesson.sample:
        return None
    return sample_button(lesson.sample, path, "Use this lesson's sample", "btn btn-link btn-sm")


def sample_cards(then: str) -> Children:
    cards = [
        sample_button(
            key,
            then,
            [html.Strong(sample.title), html.Span(sample.description), html.Small(sample.credit)],
            "tile",
        )
        for key, sample in samples().items()
    ]
    return html.Div(cards, className="tiles")


@callback(Input({"sample": ALL, "then": ALL, "style": ALL}, "n_clicks"), prevent_initial_call=True)
def use_sample(_: Any) -> None:
    if ctx.triggered_id and ctx.triggered[0]["value"]:
        open_sample(current_user(), ctx.triggered_id["sample"])
        go_to(ctx.triggered_id["then"])
