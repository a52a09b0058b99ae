"""Which lines of a textbook version a picture illustrates."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

TEXTBOOK = Path(__file__).parent.parent / "textbook"


@dataclass(frozen=True)
class CodeLines:
    file: str  # within TEXTBOOK
    first: int  # counted from 1
    last: int


@cache
def lines_of(function: Callable[..., Any], start: str = "", end: str = "") -> CodeLines:
    """The function's lines from the one that holds `start` to the next that holds `end`.

    Without `end` that is one line, and without either it is the whole function.
    """
    lines, top = inspect.getsourcelines(function)
    first, last = 0, len(lines) - 1
    if start:
        first = [start in line for line in lines].index(True)
        last = [(end or start) in line for line in lines].index(True, first)
    file = Path(inspect.getfile(function)).relative_to(TEXTBOOK)
    return CodeLines(file.as_posix(), top + first, top + last)
