"""How large a table may be. Each limit is checked before the memory for it is taken."""

from analytics.errors import InputError

MAX_BYTES = 500 * 2**20
MAX_UNPACKED = 2 * 2**30
MAX_ROWS = 5_000_000
MAX_FIELDS = 5_000
MAX_CELLS = 150_000_000
SAVE_A_PART = "Save a part of it, and open that."


def check_bytes(what: str, size: int) -> None:
    if size <= 0:
        raise InputError(f"{what} is empty.")
    if size > MAX_BYTES:
        raise InputError(
            f"{what} is over the limit of {MAX_BYTES >> 20} MB. Use fewer rows or fields."
        )


def check_shape(
    rows: int, fields: int, subject: str = "The file has", advice: str = SAVE_A_PART
) -> None:
    for amount, limit, noun in (
        (fields, MAX_FIELDS, "fields"),
        (rows, MAX_ROWS, "rows"),
        (rows * fields, MAX_CELLS, "cells"),
    ):
        if amount > limit:
            raise InputError(f"{subject} {amount:,} {noun}, past the limit of {limit:,}. {advice}")


def check_unpacked(size: int) -> None:
    if size > MAX_UNPACKED:
        raise InputError(
            f"The file unpacks to {size / 2**30:,.1f} GB, past the limit of "
            f"{MAX_UNPACKED / 2**30:g} GB. {SAVE_A_PART}"
        )
