"""Brings a later file into line with the one that a model learned from."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from analytics.dataset.cells import without_codes
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.fields import Code, Field, code_text
from analytics.dataset.spellings import folded


def matched(later: Dataset, training: Dataset, missing: Collection[str] = ()) -> Dataset:
    """The fields of `training` that `later` has, with the same names, codes and missing values.

    Files are read one by one, so the same value may arrive as 1, "001" or its label.
    `missing` lists what was called missing when the training file was read.
    """
    spare = {folded(name): name for name in later.fields if name not in training.fields}
    columns = {}
    for name, field in training.fields.items():
        if (own := name if name in later.fields else spare.get(folded(name))) is None:
            continue
        column = without_codes(later.frame[own], missing)
        known = training.frame[name]
        if field.value_labels or isinstance(known.dtype, pd.CategoricalDtype):
            column = _recoded(column, known, field)
        for low, high in field.missing_codes:
            if isinstance(low, str):
                column = column.mask(column.isin([low]))
            elif column.dtype.kind in "iuf":
                column = column.mask(column.between(low, high))
        columns[name] = column
    return as_dataset(pd.DataFrame(columns, index=later.frame.index), training.fields)


def _recoded(column: pd.Series, known: pd.Series, field: Field) -> pd.Series:
    is_text = isinstance(known.dtype, pd.CategoricalDtype)
    if not is_text and column.dtype.kind in "biufM":
        return column
    codes = known.dtype.categories.tolist() if is_text else list(field.value_labels)
    exact = dict(zip(field.labels(codes), codes, strict=True)) | {code_text(it): it for it in codes}
    loose: dict[str, set[Code]] = {}
    for text, code in exact.items():
        loose.setdefault(_loosely(text), set()).add(code)

    def code_for(text: str) -> Code:
        if text in exact:
            return exact[text]
        if len(alike := loose.get(_loosely(text), set())) == 1:
            return next(iter(alike))
        number = np.nan if is_text else float(pd.to_numeric(text, errors="coerce"))
        return text if np.isnan(number) else number

    places, found = pd.factorize(column)
    values = pd.Series([*(code_for(code_text(it)) for it in found.tolist()), np.nan], dtype=object)
    return values.infer_objects().take(places).set_axis(column.index)


def _loosely(text: str) -> str:
    return text.lstrip("0") if text.isdecimal() else folded(text)
