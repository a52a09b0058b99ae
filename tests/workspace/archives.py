"""Workspace files, for tests that take them apart or upload them."""

import io

from analytics.jobs.jobs import Job
from analytics.workspace.archive import save_archive


def saved_bytes(user):
    save_archive(user, Job(user.owner, user.workspace.pool), file := io.BytesIO())
    return file.getvalue()
