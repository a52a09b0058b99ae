"""What a target's values mean: which of them are missing, and which class is the positive one."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from analytics.base.variable import Variable
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Code, code_text
from analytics.dataset.yes_no import YES_WORDS
from analytics.reading.parsing.cells import NA_WORDS


def na_words(classes: Iterable[Code]) -> list[str]:
    """The classes that stand for a missing value, provided that two others remain."""
    found = set(classes)
    words = sorted(map(str, found & NA_WORDS))
    return words if len(found) - len(words) >= 2 else []


def na_classes(data: Dataset, target: str | None) -> list[str]:
    """The `na_words` of a text target. A word that the file gives a label is a real class."""
    if target is None or target not in data.fields:
        return []
    dtype, labelled = data.column(target).dtype, data.field(target).value_labels
    if not isinstance(dtype, pd.CategoricalDtype):
        return []
    return [word for word in na_words(dtype.categories.tolist()) if word not in labelled]


def without_na_classes(data: Dataset, target: str | None) -> Dataset:
    if target is None or not (words := na_classes(data, target)):
        return data
    return data.assign(target, data.column(target).cat.remove_categories(words), data.field(target))


def named_positive(target: Variable) -> int | None:
    """Of two classes, the one called yes or true, else the higher of two numeric codes."""
    if len(target.categories) != 2:
        return None
    codes = [code_text(code) for code in target.categories]
    # Labels come first: where 1 is labelled Yes and 2 No, Yes is the positive class.
    for names in (target.labels, codes):
        for place, name in enumerate(names):
            if name.lower() in YES_WORDS:
                return place
    try:
        return int(float(codes[1]) > float(codes[0]))
    except ValueError:
        return None


def rarest_class(target: Variable, rows: Dataset) -> int:
    """Of classes that are equally rare, the last."""
    y = target.encode(rows.column(target.name))
    known = ~np.isnan(y)
    totals = np.bincount(y[known].astype(np.intp), weights_of(rows)[known], len(target.categories))
    return int(len(totals) - 1 - totals[::-1].argmin())
