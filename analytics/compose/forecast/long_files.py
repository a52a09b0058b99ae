"""Long files hold several series, one under another, and a field that tells them apart."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Ints, Mask
from analytics.base.variable import Variable
from analytics.compose.split_models import MAX_SERIES
from analytics.dataset.dataset import Dataset
from analytics.errors import Ambiguous, Choice
from analytics.words import listed

MIN_FILLED = 0.6  # a long file has rows for at least this share of its series' periods
MAX_PAIRED = 8  # fields that are tried two and three at a time


def groups_of(data: Dataset, names: Sequence[str]) -> dict[str, Ints]:
    """The rows that have each value of a field, or each combination of several."""
    if not names:
        return {}
    variables = [
        Variable.learn(data.field(name).but(level="nominal"), data.column(name)) for name in names
    ]
    codes = pd.DataFrame({key.name: key.encode(data.column(key.name)) for key in variables})
    found = codes.dropna().groupby(list(names) if len(names) > 1 else names[0]).groups

    def label(key: Any) -> str:
        pairs = zip(variables, np.atleast_1d(key), strict=True)
        return ", ".join(variable.labels[int(code)] for variable, code in pairs)

    return {label(key): np.asarray(rows) for key, rows in sorted(found.items())}


def joint_codes(*columns: np.ndarray | pd.Series) -> Ints:
    """A number from 0 up for each combination of values."""
    joint = _codes(columns[0])
    for column in columns[1:]:
        if isinstance(column, np.ndarray) and (column == column[:1]).all():
            continue
        codes = _codes(column)
        if codes.any():
            joint = _codes(joint * (codes.max() + 1) + codes)
    return joint


def _codes(column: np.ndarray | pd.Series) -> Ints:
    """Number the distinct values. Small integers are counted, which is quicker than hashing."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "i" and len(column):
        numbers = np.asarray(column)
        if numbers.min() >= 0 and numbers.max() < 2 * len(numbers):
            occurs = np.bincount(numbers) > 0
            return np.asarray((occurs.cumsum() - 1)[numbers])
    return pd.factorize(column, use_na_sentinel=False, size_hint=1024)[0]


def keys_of(data: Dataset, names: Sequence[str], cells: Ints, used: Mask) -> list[str]:
    """The fewest of these fields that tell apart the rows which share a cell.

    A key's values come back time after time, unlike a customer's number or an amount.
    """
    cells = joint_codes(cells[used])
    rows, n_cells = len(cells), cells.max(initial=-1) + 1
    if rows < 1.2 * n_cells or not rows:
        return []
    codes = {}
    for name in sorted(names, key=lambda name: (data.column(name).dtype.kind in "iuf", name)):
        own = joint_codes(joint_codes(data.column(name))[used])
        if 2 <= own.max() + 1 <= rows / 3:
            codes[name] = own
    sizes = {name: int(own.max()) + 1 for name, own in codes.items()}
    few = sorted(codes, key=sizes.__getitem__)[:MAX_PAIRED]
    for keys in (*combinations(codes, 1), *combinations(few, 2), *combinations(few, 3)):
        if math.prod(sizes[name] for name in keys) * n_cells < 0.9 * rows:
            continue
        in_words = all(data.column(name).dtype.kind not in "iuf" for name in keys)
        if not in_words and rows < MIN_FILLED * max(sizes[name] for name in keys) * n_cells:
            continue
        members = joint_codes(*(codes[name] for name in keys))
        series = members.max() + 1
        if series > rows / 3:
            continue
        clashes = rows - joint_codes(members, cells).max() - 1
        is_full = rows >= MIN_FILLED * series * n_cells and clashes <= max(2, 0.02 * rows)
        if is_full or (in_words and not clashes):
            return list(keys)
    return []


def each_or_total(
    data: Dataset, keys: Sequence[str], splits: Sequence[str], field: str
) -> Ambiguous:
    """The question that a long file raises. `splits` are the fields that it is split by already."""
    every, choices, ways = [*splits, *keys], [], []
    series = len(groups_of(data, every))
    if series <= MAX_SERIES:
        options = {"split_with": every[1:]} if every[1:] else {}
        label = f"One series for each {listed(every)}"
        choices.append(Choice(label=label, split=every[0], options=options))
        more = f", split_with={every[1:]!r}" * bool(options)
        ways.append(f"one series for each (split={every[0]!r}{more})")
    for key in keys if len(keys) > 1 and not splits else ():
        if data.column(key).nunique() <= MAX_SERIES:
            label = f"A total for each {key}"
            choices.append(Choice(label=label, split=key, options={"aggregate": "sum"}))
    within = f" for each {listed(splits)}" * bool(splits)
    choices.append(Choice(label=f"Their total{within}", options={"aggregate": "sum"}))
    choices.append(Choice(label=f"Their mean{within}", options={"aggregate": "mean"}))
    ways += ["their total (aggregate='sum')", "their mean (aggregate='mean')"]
    beyond = f", past the limit of {MAX_SERIES:,} at once" * (series > MAX_SERIES)
    return Ambiguous(
        f"The file holds {series:,} series of {field}, one for each {listed(every)}{beyond}. "
        f"Forecast {listed(ways, joiner='or')}.",
        choices,
    )
