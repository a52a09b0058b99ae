"""Deletes files even on Windows, which refuses for as long as any program has them open."""

import os
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

RETRY_SECONDS = 2.0


def delete(path: Path, retry: Callable[[], None] | None = None) -> None:
    """Delete a file or a folder. If that is refused, keep trying in the background.

    A file that may be wanted again by then needs a `retry` of its own, which checks first.
    """
    if os.path.isdir(path):  # noqa: PTH112, as Path's would raise for a file that is half deleted
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()
    if os.path.lexists(path):
        later = threading.Timer(RETRY_SECONDS, retry or partial(delete, path))
        later.daemon = True
        later.start()
