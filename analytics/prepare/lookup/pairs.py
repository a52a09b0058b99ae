"""Reads pairs of old and new values: typed, pasted from a spreadsheet, or held in a table."""

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.fields import code_text
from analytics.errors import InputError
from analytics.prepare.columns import texts_of
from analytics.words import quoted

MAX_PAIRS = 10_000
SEPARATORS = "\t;,="  # the first of these that the first line holds


def read_pairs(given: Any) -> dict[str, str]:
    """The new text for each old one. A missing value is the empty text."""
    pairs: dict[str, str] = {}
    for number, row in enumerate(_rows(given), 1):
        texts = [_text(cell) for cell in row]
        if not any(texts):
            continue
        if len(texts) < 2 or any(texts[2:]):
            raise InputError(
                f"line {number} needs an old value and a new one, but holds {quoted(', '.join(texts))}"
            )
        old, new = texts[:2]
        if pairs.setdefault(old, new) != new:
            raise InputError(f"{quoted(old)} becomes both {quoted(pairs[old])} and {quoted(new)}")
        if len(pairs) > MAX_PAIRS:
            raise InputError(f"there are over {MAX_PAIRS:,} pairs. Join the two tables instead")
    return pairs


def pairs_in(data: Dataset, old: str, new: str) -> dict[str, str]:
    """From two fields of another table."""
    try:
        return read_pairs(data.select([old, new]))
    except InputError as error:
        raise InputError(f"These fields cannot serve: {error}.") from None


def _rows(given: Any) -> Iterable[Sequence[Any]]:
    if isinstance(given, str):
        first = given.lstrip().partition("\n")[0]
        separator = next((mark for mark in SEPARATORS if mark in first), "\t")
        lines = io.StringIO(given, newline="")
        try:
            return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        except csv.Error:
            raise InputError("a line is too long, or has a quotation mark left open") from None
    if isinstance(given, Mapping | pd.Series):
        return given.items()
    if isinstance(given, Dataset | pd.DataFrame):
        data = as_dataset(given)
        if len(data.fields) != 2:
            raise InputError(f"the table needs two fields, old and new, not {len(data.fields)}")
        return zip(*(texts_of(data, name) for name in data.fields), strict=True)
    if isinstance(given, list | tuple) and all(isinstance(row, list | tuple) for row in given):
        return given
    raise InputError("give a mapping, or a table of two fields")


def _text(cell: Any) -> str:
    if not pd.api.types.is_scalar(cell):
        raise InputError(f"{quoted(str(cell))} is not a single value")
    return "" if pd.isna(cell) else code_text(cell).strip()
