"""Choosing a sample data set."""

import inspect
from dataclasses import replace
from functools import partial
from typing import Any

import htpy as h
from dash import ALL, ctx, html

from analytics.base.partition import ALL_ROWS
from analytics.classroom.classes import secret_seed
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.storage.records import SavedData
from analytics.workspace.datasets import Datasets
from analytics.workspace.user import User
from components.server.context import current_user
from components.shell.navigation import go_to
from components.shell.page import LessonPage
from components.widgets import Children, Html, on_click
from data.catalogue import SIMULATED, samples


def open_sample(user: User, key: str) -> SavedData:
    """Switch to the owner's copy of a sample, making it on first use."""
    if data := next((saved for saved in user.datasets.all() if saved.sample == key), None):
        user.datasets.choose(data.id)
        return data
    sample = samples()[key]
    name = f"{sample.title} ({'simulated' if sample.credit == SIMULATED else 'sample'})"
    data = user.datasets.add(user.foreground("Opening the sample"), name, sample.load, sample=key)
    if sample.all_rows:
        source = data.source.but(partition=ALL_ROWS)
        data = user.datasets.change(data.id, lambda saved: saved.but(source=source))
    return data


def simulate_afresh(job: Job, datasets: Datasets, data: SavedData) -> SavedData:
    """New rows from a sample's simulation, since any student can open the sample itself in full."""
    sample = samples()[data.sample or ""]
    if "seed" not in inspect.signature(sample.make).parameters:
        raise InputError(
            f"Any student can open all of “{data.name}”, so nothing can be held out of it. "
            "Upload a file of your own."
        )
    make: Any = sample.make
    seed = secret_seed(datasets.workspace, sample.key)
    load = replace(sample, make=partial(make, seed=seed)).load
    fresh = datasets.add(job, f"{sample.title} (simulated afresh)", load, switch=False)
    source = data.source.but(data=fresh.source.data)
    return datasets.change(fresh.id, lambda saved: saved.but(source=source))


def sample_button(key: str, then: str, children: Children, style: str) -> html.Button:
    """A button that opens a sample and goes to the page `then`. A page may have one in each style."""
    return html.Button(children, id={"sample": key, "then": then, "style": style}, className=style)


def sample_offer(lesson: LessonPage, data: SavedData) -> Children:
    """A button for the lesson's sample, since a lesson never switches to it unasked."""
    if data.sample == lesson.sample:
        return None
    return sample_button(
        lesson.sample, lesson.path, "Use this lesson's sample", "btn btn-link btn-sm"
    )


def sample_cards() -> Children:
    cards = []
    for key, sample in samples().items():
        words = Html([h.strong[sample.title], h.span[sample.description], h.small[sample.credit]])
        cards.append(sample_button(key, "/data", words, "tile"))
    return html.Div(cards, className="tiles")


@on_click({"sample": ALL, "then": ALL, "style": ALL})
def use_sample() -> None:
    open_sample(current_user(), ctx.triggered_id["sample"])
    go_to(ctx.triggered_id["then"])
