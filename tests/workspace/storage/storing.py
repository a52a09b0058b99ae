"""Work of a chosen size, made without waiting for workers."""

from functools import partial
from uuid import uuid4

import numpy as np

from analytics.base.report import Report, Text
from analytics.compose.example import example_frame
from analytics.compose.run import Run
from analytics.evaluate.predictions import Predictions
from analytics.jobs.jobs import Job
from analytics.storage.quotas import STUDENT
from analytics.storage.records import Entry
from analytics.workspace.archive import open_archive, save_archive
from analytics.workspace.user import User


class InlineJob(Job):
    """Runs its calls in this process, where a test's smaller limits hold."""

    def __init__(self, user):
        super().__init__(user.owner, user.workspace.pool)

    def call(self, function, *arguments, **_):
        return function(*arguments)


def someone(workspace):
    return User(workspace, uuid4().hex)


def a_student(workspace):
    return User(workspace, STUDENT + uuid4().hex)


def add_data(user, rows=40, seed=0, name="data"):
    return user.datasets.add(InlineJob(user), name, partial(example_frame, rows, seed))


def add_copy(user, data, name="copy"):
    copy = data.but(id=uuid4().hex, name=name)
    return user.datasets.keep(copy, user.datasets.stored_profile(data.id))


def add_model(user, data, text=10, rows=10, name="model"):
    """With `text` characters in its report, and predictions for so many `rows`, if any."""
    entry = Entry(
        id=uuid4().hex,
        data_id=data.id,
        name=name,
        colour=0,
        run=Run(source=data.source, method="linear", target="spend"),
        kind="number",
        inputs=("age",),
        settings={},
        scores=[],
        judged_on=f"{data.source.data}:spend:",
    )
    zeros, values = np.zeros(rows, np.int8), np.arange(rows, dtype=float)
    saved = Predictions("spend", (), 0, zeros, zeros, values, values, values, np.empty((rows, 0)))
    user.board.keep(entry, Report(sections={"Text": [Text(text="x" * text)]}), saved)
    return entry


def linear(user, data, seed=0):
    run = Run(source=data.source, method="linear", target="spend", inputs=("age",), seed=seed)
    return user.board.fit(InlineJob(user), data.id, run)


def saved(user, folder):
    with (path := folder / f"{uuid4().hex}.chalkfit").open("wb") as file:
        save_archive(user, InlineJob(user), file)
    return path


def opened(user, path):
    open_archive(user, InlineJob(user), path)
    return user


def all_stored(workspace):
    """For comparing before and after something that must leave no trace."""
    folders = (workspace.tables, workspace.predictions, workspace.uploads)
    tables = ("datasets", "entries", "results", "report_items", "hand_ins")
    return [sorted(folder.iterdir()) for folder in folders] + [
        workspace.store.query(f"SELECT count(*) FROM {table}") for table in tables
    ]
