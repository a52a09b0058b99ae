"""Refuses work that cannot fit in the memory allowed, before that memory is taken.

Only a worker sets an allowance, so the Python interface is never refused. An estimate counts only
arrays that are sure to be held together, so it errs low. The pool stops whatever gets past it.
"""

import math
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

MB, GB = 2**20, 2**30
FLOAT_BYTES = 8
RESULT_SHARE = 0.1  # of an allowance. The web server holds several copies as it saves a result
USE_LESS = "Use fewer rows or inputs, or a simpler model."
_allowance: ContextVar[float] = ContextVar("allowance", default=math.inf)


class OverAllowance(MemoryError):
    """It is no InputError, which a fit might work round, and then cache for those allowed more."""


@contextmanager
def allowing(size: float) -> Iterator[None]:
    token = _allowance.set(size)
    try:
        yield
    finally:
        _allowance.reset(token)


def allowance() -> float:
    return _allowance.get()


def check_memory(need: float, subject: str, advice: str = USE_LESS) -> None:
    """`need` is in bytes, and `subject` begins the sentence."""
    if need > allowance():
        needed, allowed = size_texts(need, allowance())
        raise OverAllowance(
            f"{subject} would need at least {needed} of memory, and your allowance is "
            f"{allowed}. {advice}"
        )


def check_result_size(size: float, subject: str, advice: str) -> None:
    """For what a worker is to hand to the web server."""
    if size > (limit := RESULT_SHARE * allowance()):
        taken, allowed = size_texts(size, limit)
        raise OverAllowance(
            f"{subject} would take {taken}, and your limit for a result is {allowed}. {advice}"
        )


def clear_frames(error: BaseException | None) -> None:
    """For an error that is to be kept. Its traceback holds every variable of the failed work."""
    while error:
        traceback.clear_frames(error.__traceback__)
        error = error.__context__


def size_text(size: float, decimals: int = 0) -> str:
    if size >= GB:
        return f"{size / GB:,.{decimals + 1}f} GB"
    return f"{size / MB:,.{decimals}f} MB"


def size_texts(size: float, limit: float) -> tuple[str, str]:
    """A size and the limit that it passes, with more decimals if they would read the same."""
    decimals = 2 * (size_text(size) == size_text(limit))
    return size_text(size, decimals), size_text(limit, decimals)
