"""One owner's view of the workspace. Pages reach saved work only through a User."""

import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from analytics.compose.tuning.study import Study, survey
from analytics.jobs.jobs import Job
from analytics.jobs.studies import in_workers
from analytics.storage.quotas import OverQuota
from analytics.workspace.board import Board
from analytics.workspace.datasets import Datasets
from analytics.workspace.owned import OwnedWork
from analytics.workspace.workspace import Workspace


class User(OwnedWork):
    def __init__(self, workspace: Workspace, owner: str) -> None:
        super().__init__(workspace, owner)
        self.datasets, self.board = Datasets(workspace, owner), Board(workspace, owner)

    def try_save_setting(self, name: str, value: Any) -> None:
        """Save a minor setting, such as the open tab, unless there is no room for it."""
        with suppress(sqlite3.OperationalError, OverQuota):
            self.save_setting(name, value)

    def start(self, work: Callable[[Job], Any], slot: str | None = None) -> Job:
        return self.workspace.jobs.start(self.owner, work, slot)

    def start_once(self, work: Callable[[Job], Any], slot: str) -> Job:
        """As `start`, but a second click or tab joins the job that is still running in `slot`."""
        return self.workspace.jobs.start(self.owner, work, slot, joins=True)

    def job(self, id: str) -> Job | None:
        return self.workspace.jobs.get(self.owner, id)

    @property
    def is_fitting(self) -> bool:
        return any(job.is_fit for job in self.workspace.jobs.unfinished(self.owner))

    def compute(self, job: Job, data_id: str, function: Callable[..., Any], *arguments: Any) -> Any:
        """`function(table, *arguments)` in a worker, cached."""
        hash = self.datasets.get(data_id).source.data
        return self.workspace.compute(job, hash, function, *arguments)

    def carry_out(self, job: Job, data_id: str, study: Study[Any]) -> Any:
        """Each of the study's fits is cached, so a wider range or another metric repeats none."""
        found = self.compute(job, data_id, survey, study.fold(0))
        return in_workers(study, found, self.workspace.worker_fit(job, study.run))
