"""Keeps a large download on disk, so that the web process need not hold it."""

import io
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from analytics.deleting import delete
from analytics.storage.home import is_disk_full

SMALL_BYTES = 2**20  # a file up to this size stays in memory


def content_of(made: Any) -> bytes | Path | None:
    """A job's result may be a file's bytes or its path, or have either as `content`."""
    content = getattr(made, "content", made)
    return content if isinstance(content, bytes | Path) else None


def is_large(made: Any) -> bool:
    content = content_of(made)
    return isinstance(content, Path) or len(content or b"") > SMALL_BYTES


def written(path: Path, write: Callable[[IO[bytes]], Any]) -> Path | bytes:
    """The path, once it is written. On a full disk it is the bytes, so that work can be rescued."""
    try:
        with path.open("wb") as file:
            write(file)
    except OSError as error:
        delete(path)
        if not is_disk_full(error):
            raise
        write(memory := io.BytesIO())
        return memory.getvalue()
    return path


def make_in(path: Path, make: Callable[..., Any], *arguments: Any) -> Any:
    """What `make` gives, but with a large file's bytes moved to `path`."""
    content = content_of(made := make(*arguments))
    if not (isinstance(content, bytes) and is_large(content)):
        return made
    moved = written(path, lambda file: file.write(content))
    return moved if made is content else made._replace(content=moved)
