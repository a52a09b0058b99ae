"""Turns an exception into a message for the user."""

import logging

from pydantic import ValidationError

from analytics.errors import InputError
from analytics.storage.home import DISK_FULL, is_disk_full
from analytics.validation import plain_words

log = logging.getLogger(__name__)


def explain(error: BaseException) -> str:
    """A sentence for the user, whatever went wrong."""
    if isinstance(error, InputError):
        return str(error)
    log.error("Unexpected error", exc_info=error)
    if isinstance(error, ValidationError):
        return plain_words(error)
    if is_disk_full(error):
        return DISK_FULL
    return (
        f"Chalkfit met an error of its own ({type(error).__name__}). Your saved work is safe, "
        "and the details are in the server's window."
    )
