"""Workspace files, for tests that take them apart or upload them."""

from pathlib import Path
from tempfile import TemporaryDirectory

from analytics.workspace.archive import save_archive


def saved_bytes(user):
    with TemporaryDirectory() as folder:
        save_archive(user, path := Path(folder) / "work.chalkfit")
        return path.read_bytes()
