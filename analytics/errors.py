"""What Chalkfit raises when it cannot go on, and the choices that it offers instead."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel


class InputError(ValueError):
    """Data or settings that cannot be used. The message names the cause and the next step."""


class Choice(BaseModel):
    """A change to a fit's settings. The page shows it as a button that makes it and fits again."""

    label: str
    options: dict[str, Any] = {}  # of the method
    split: str | None = None  # the field to split by
    keep_na: bool | None = None  # whether "NA" is a class of the target


class Ambiguous(InputError):
    """The data does not settle what it means. The message names the option that does."""

    def __init__(self, message: str, choices: Sequence[Choice] = ()) -> None:
        super().__init__(message)
        self.choices = list(choices)


@contextmanager
def explained(faults: tuple[type[Exception], ...], message: str) -> Iterator[None]:
    """Turn a library's errors into one that tells the user what to do."""
    try:
        yield
    except faults as error:
        raise InputError(message) from error
