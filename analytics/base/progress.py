"""Lets long work say how far it has got, to whoever is listening."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from analytics.base.report import Block


class Progress(NamedTuple):
    done: float | None = None  # from 0 to 1, when known
    text: str = ""
    preview: tuple[Block, ...] = ()  # partial results, such as the loss so far


Listener = Callable[[Progress], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report_progress(done: float | None, text: str, *preview: Block) -> None:
    if listener := _listener.get():
        listener(Progress(done, text, preview))


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send progress to `listener`. None silences it, as for the members of an ensemble."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
