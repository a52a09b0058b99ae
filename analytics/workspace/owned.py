"""The base class that limits queries and settings to one owner's saved work."""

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
        self.store.save_setting(self.owner, name, value)

    def foreground(self, label: str) -> Job:
        """A job whose calls the caller waits for. A page that is kept waiting shows `label`."""
        return foreground(self.workspace.jobs, self.owner, label)

    def query(self, sql: str, *values: Any) -> list[Any]:
        """Run SQL whose first parameter is the owner."""
        return self.store.query(sql, self.owner, *values)
