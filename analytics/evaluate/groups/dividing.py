"""Divides rows into a few named groups by any field."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.variable import Variable
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.stats.cuts import are_whole, bin_labels
from analytics.stats.quantiles import Distribution
from analytics.words import count

BANDS = 4
CATEGORIES = 12
MAX_GROUPS = 30
MISSING = "(missing)"


class Division(NamedTuple):
    codes: Ints  # each row's index among the labels
    labels: list[str]
    note: str = ""


def divide(
    data: Dataset, name: str, weights: Floats, most: int | None = None, cuts: Sequence[float] = ()
) -> Division:
    """At most `most` groups, and one more for missing values. `cuts` band a plain number."""
    variable = Variable.learn(data.field(name), data.column(name))
    values = variable.encode(data.column(name))
    known = np.isfinite(values)
    if variable.is_category:
        codes = values[known].astype(np.intp)
        found = _categories(variable, codes, weights[known], most or CATEGORIES)
    else:
        cuts = () if variable.calendar else cuts
        found = _bands(variable, values[known], weights[known], most, cuts)
    codes = np.full(len(values), len(found.labels))
    codes[known] = found.codes
    is_used = np.bincount(codes) > 0
    labels = [*found.labels, MISSING + " " * (MISSING in found.labels)]
    used = [labels[code] for code in np.flatnonzero(is_used)]
    if len(used) < 2:
        raise InputError(f"By {name}, these rows make only one group, “{used[0]}”.")
    return Division((is_used.cumsum() - 1)[codes], used, found.note)


def _categories(variable: Variable, codes: Ints, weights: Floats, most: int) -> Division:
    """The commonest categories, and one group for all the rest."""
    if len(labels := variable.labels) <= most:
        return Division(codes, list(labels))
    sizes = np.bincount(codes, weights)
    if sizes.max() <= 1 and np.bincount(codes).max() == 1:
        raise InputError(f"{variable.name} differs in every row, so it makes no groups.")
    kept = np.sort(np.argsort(-sizes, kind="stable")[: most - 1])
    recode = np.full(len(labels), len(kept))
    recode[kept] = np.arange(len(kept))
    rest = count(len(labels) - len(kept), "other")
    note = f"{variable.name} has {len(labels):,} categories, so the rarest make one group."
    return Division(recode[codes], [*(labels[code] for code in kept), f"({rest})"], note)


def _bands(
    variable: Variable, values: Floats, weights: Floats, most: int | None, typed: Sequence[float]
) -> Division:
    if len(typed) >= MAX_GROUPS:
        raise InputError(f"Give fewer than {MAX_GROUPS} numbers in “Bands start at”.")
    if not typed and len(distinct := np.unique(values)) <= (most or CATEGORIES):
        labels = [variable.text(value, 15) for value in distinct]
        return Division(distinct.searchsorted(values), labels)
    cuts = np.unique(typed or Distribution.of(values, weights).equal_count_cuts(most or BANDS))
    labels = bin_labels(
        cuts, whole := are_whole(values), variable.text if variable.calendar else None
    )
    if variable.calendar:
        labels = [label.replace("<", "before").replace("≥", "from") for label in labels]
    note = (
        "" if whole else f"Each band of {variable.name} holds its lower bound, but not its upper."
    )
    return Division(cuts.searchsorted(values, "right"), labels, note)
