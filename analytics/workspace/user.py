"""One owner's view of the workspace. Pages reach saved work only through a User."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from analytics.jobs.jobs import Job
from analytics.workspace.board import Board
from analytics.workspace.datasets import Datasets
from analytics.workspace.workspace import Workspace


class User:
    def __init__(self, workspace: Workspace, owner: str) -> None:
        self.workspace, self.owner = workspace, owner
        self.datasets, self.board = Datasets(workspace, owner), Board(workspace, owner)

    def recall(self, name: str, default: Any = None) -> Any:
        return self.workspace.store.setting(self.owner, name, default)

    def remember(self, name: str, value: Any) -> None:
        """Save any JSON value."""
        self.workspace.store.save_setting(self.owner, name, value)

    def jot(self, name: str, value: Any) -> None:
        """Remember a mere convenience, such as the open tab. A full disk must not stop a reader."""
        with suppress(sqlite3.OperationalError):
            self.remember(name, value)

    def start(self, script: Callable[[Job], Any], slot: str | None = None) -> Job:
        return self.workspace.jobs.start(self.owner, script, slot)

    def job(self, id: str) -> Job | None:
        return self.workspace.jobs.get(self.owner, id)

    @property
    def is_fitting(self) -> bool:
        return any(job.is_fit for job in self.workspace.jobs.unfinished(self.owner))

    def compute(self, job: Job, data_id: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """`function(table, *arguments)` in a worker, cached."""
        return self.workspace.compute(
            job, self.datasets.get(data_id).source.data, function, *arguments
        )
