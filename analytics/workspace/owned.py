"""The base class that limits queries and settings to one owner's saved work."""

from contextlib import AbstractContextManager
from typing import Any

from analytics.jobs.foreground import foreground
from analytics.jobs.jobs import Job
from analytics.workspace.workspace import Workspace


class OwnedWork:
    def __init__(self, workspace: Workspace, owner: str) -> None:
        self.workspace, self.owner, self.store = workspace, owner, workspace.store

    def setting(self, name: str, default: Any = None) -> Any:
        return self.store.setting(self.owner, name, default)

    def save_setting(self, name: str, value: Any) -> None:
        """Save any JSON value as a setting."""
        with self.within_quota(is_setting=True):
            self.store.save_setting(self.owner, name, value)

    def within_quota(self, *, is_setting: bool = False) -> AbstractContextManager[None]:
        """The transaction in which to store anything for this owner."""
        return self.workspace.within_quota(self.owner, is_setting=is_setting)

    def foreground(self, label: str) -> Job:
        """A job whose calls the caller waits for. A page that is kept waiting shows `label`."""
        return foreground(self.workspace.jobs, self.owner, label)

    def query(self, sql: str, *values: Any) -> list[Any]:
        """Run SQL whose first parameter is the owner."""
        return self.store.query(sql, self.owner, *values)
