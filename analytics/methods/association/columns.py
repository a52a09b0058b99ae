"""Decides what each field gives as items, in a table that has a row for each basket."""

from typing import Literal

import numpy as np

from analytics.dataset.dataset import Dataset
from analytics.dataset.inference import IDENTIFIER, as_floats
from analytics.dataset.yes_no import YES_WORDS
from analytics.errors import InputError
from analytics.methods.association.layouts import ABSENT, BasketLayout, ItemField, labelled
from analytics.words import count, listed

PRESENT = YES_WORDS | {"1", "x"}
ColumnKind = Literal["flag", "quantity", "count", "category", "number", "other"]


def column_kind(data: Dataset, name: str) -> ColumnKind:
    """A quantity is mostly zero or blank. A count is so only sometimes, and may mean anything."""
    field, column = data.field(name), data.column(name)
    if field.level in ("text", "date") or field.caveat == IDENTIFIER:
        return "other"
    is_plain = field.level in ("continuous", "flag") and not field.value_labels
    if column.dtype.kind in "biuf" and is_plain:
        values = np.nan_to_num(as_floats(column))
        if ((values == 0) | (values == 1)).all():
            return "flag"
        if values.min() == 0 and (values == 0).mean() >= 0.5:
            return "quantity"
        if field.level == "continuous":
            return "count" if values.min() == 0 and not (values % 1).any() else "number"
    codes, labels = labelled(data, name)
    marks = {label.lower() for label in labels} - ABSENT
    if marks <= PRESENT or (len(marks) == 1 and (codes < 0).any()):
        return "flag"
    return "category" if len(labels) > 1 else "other"


def column_layout(
    data: Dataset, inputs: list[str], keys: tuple[str, ...], flags: str | None
) -> BasketLayout:
    """`flags` is "yes" if a flag is an item only where it is true, and "both" if "no" is one too."""
    kinds = {name: column_kind(data, name) for name in inputs}

    def of_kind(*wanted: ColumnKind) -> list[str]:
        return [name for name in inputs if kinds[name] in wanted]

    marked, paired = of_kind("flag"), of_kind("category")
    # Numbers are amounts bought only in a table that is mostly of purchases.
    others = of_kind("category", "number")
    if not others or len(of_kind("flag", "quantity")) > 2 * len(others):
        marked = of_kind("flag", "quantity", "count")
    if flags == "both" or (flags is None and len(marked) <= 2 * len(paired)):
        marked, paired = (
            [name for name in marked if kinds[name] != "flag"],
            paired + of_kind("flag"),
        )
    if not marked and not paired:
        raise InputError(
            f"No items can be made of {listed(inputs) or 'no inputs'}. Choose the “basket” and "
            "“item” fields, or inputs that are flags or categories; bin any numbers first."
        )
    sentences = [f"Each {listed(keys) or 'row'} is a basket."]
    if marked:
        sentences.append(f"It holds {listed(marked, 4, 'or')} where that field is true or above 0.")
    if paired:
        sentences.append(f"Each value of {listed(paired, 4)} is an item.")
    if unused := [name for name in inputs if name not in {*marked, *paired}]:
        sentences.append(
            f"{count(len(unused), 'field')} gave no items: {listed(unused)}. "
            "To use a number, bin it on the Prepare page."
        )
    fields = [ItemField(name, "name") for name in marked]
    fields += [ItemField(name, "pairs") for name in paired]
    return BasketLayout(keys, tuple(fields), " ".join(sentences))
