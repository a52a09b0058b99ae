"""Keeps a large download on disk, so that the web process never holds it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

SMALL_BYTES = 2**20  # a file up to this size stays in memory, so a full disk can still send it


def stored_in(path: Path, made: Any) -> Any:
    """A file's bytes, or a named tuple that has them as `content`, with `path` for large ones."""
    content = getattr(made, "content", made)
    if not isinstance(content, bytes) or len(content) <= SMALL_BYTES:
        return made
    path.write_bytes(content)
    return path if content is made else made._replace(content=path)


def make_in(path: Path, make: Callable[..., Any], *arguments: Any) -> Any:
    return stored_in(path, make(*arguments))
