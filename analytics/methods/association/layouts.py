"""Reads baskets from a table, in whichever way the table holds them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.arrays import Floats, Ints, Mask
from analytics.base.variable import numbers_of
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset, distinct_values
from analytics.dataset.fields import abridged
from analytics.dataset.yes_no import NO_WORDS
from analytics.errors import InputError
from analytics.methods.association.baskets import UNWEIGHTED, Baskets

ABSENT = NO_WORDS | {"0", "-", "?"}  # what an item's own column may hold where it was not bought
LIST_MARKS = " \t\r\n\"'[]{}"  # trimmed from listed items, so that ['a', 'b'] is a list too


class Purchases(NamedTuple):
    """What one field puts in baskets: a row and an item for each purchase."""

    rows: Ints
    items: Ints  # places in `names`
    names: list[str]

    def spelt_as(self, spellings: Mapping[str, str]) -> "Purchases":
        names = [spellings.get(name) or spellings.get(name.lower(), name) for name in self.names]
        return self._replace(names=names)

    def within(self, rows: Mask) -> "Purchases":
        kept = rows[self.rows]
        return Purchases(self.rows[kept], self.items[kept], self.names)


def labelled(data: Dataset, name: str) -> tuple[Ints, list[str]]:
    """Each row's place among the field's values (-1 if missing), and those values as text."""
    codes, found = distinct_values(data.column(name))
    return codes, [label.strip() for label in data.field(name).labels(found.tolist())]


def split_cells(cells: list[str], separator: str) -> Purchases:
    """The items that are listed in each cell."""
    texts = pa.array(cells, pa.large_string())
    if separator == "," and all(cell.startswith(("['", '["', "[]")) for cell in cells):
        lists = pc.split_pattern_regex(texts, r"""["'],\s*["']""")  # a name may hold a comma
    else:
        lists = pc.split_pattern(texts, separator)
    words = pc.utf8_trim(lists.flatten(), LIST_MARKS)
    is_item = pc.not_equal(words, "")
    coded = words.filter(is_item).dictionary_encode()
    rows = pc.list_parent_indices(lists).filter(is_item)
    return Purchases(rows.to_numpy(), coded.indices.to_numpy(), coded.dictionary.to_pylist())


@dataclass(frozen=True)
class ItemField:
    """A field that gives items: its values, its own name where it is marked, or "name = value"."""

    name: str
    gives: Literal["values", "name", "pairs"]
    separator: str | None = None  # between several values in one cell

    def purchases(self, data: Dataset) -> Purchases:
        found = self._purchases(data)
        return found._replace(names=list(map(abridged, found.names)))  # every rule repeats them

    def _purchases(self, data: Dataset) -> Purchases:
        if self.gives == "name":
            rows = self._marked(data)
            return Purchases(rows, np.zeros(len(rows), np.int32), [self.name])
        codes, labels = labelled(data, self.name)
        rows = np.flatnonzero(codes >= 0)
        if self.separator:
            lists = split_cells(np.array(labels, object)[codes[rows]].tolist(), self.separator)
            return lists._replace(rows=rows[lists.rows])
        if self.gives == "pairs":
            labels = [f"{self.name} = {label}" for label in labels]
        return Purchases(rows, codes if len(rows) == len(codes) else codes[rows], labels)

    def _marked(self, data: Dataset) -> Ints:
        column = data.column(self.name)
        if column.dtype.kind in "biuf" and not data.field(self.name).value_labels:
            return np.flatnonzero(column.to_numpy(float, na_value=0) > 0)
        codes, labels = labelled(data, self.name)
        is_mark = np.array([*(label.lower() not in ABSENT for label in labels), False])
        return np.flatnonzero(is_mark[codes])


@dataclass(frozen=True)
class BasketLayout:
    keys: tuple[str, ...]  # rows that agree in these make one basket; with none, each row does
    fields: tuple[ItemField, ...]
    description: str = ""
    quantity: str | None = None  # a row in which this field is 0 or less is a return

    def group_rows(self, data: Dataset) -> Ints:
        """Each row's basket, numbered from 0. A row that lacks a key is a basket by itself."""
        if not self.keys:
            return np.arange(len(data))
        if len(self.keys) == 1:
            baskets = pd.factorize(data.column(self.keys[0]))[0]
        else:
            grouped = data.select(self.keys).frame.groupby(list(self.keys), sort=False)
            baskets = grouped.ngroup().fillna(-1).to_numpy(np.intp, copy=True)
        if baskets.min(initial=0) < 0:
            alone = np.flatnonzero(baskets < 0)
            baskets[alone] = baskets.max() + 1 + np.arange(len(alone))
        return baskets

    def usable(self, data: Dataset) -> Dataset:
        """Without returns, and rows with no weight, no basket, or no item where a row is one item."""
        kept = weights_of(data) > 0 if data.with_role("weight") else np.ones(len(data), np.bool_)
        is_long = self.keys and len(self.fields) == 1 and not self.fields[0].separator
        for name in (*self.keys, self.fields[0].name) if is_long else self.keys:
            kept &= ~data.column(name).array.isna()
        return data.take(kept & self._is_purchase(data))

    def _is_purchase(self, data: Dataset) -> Mask:
        if self.quantity not in data.fields:
            return np.ones(len(data), np.bool_)
        return ~(numbers_of(data.column(str(self.quantity)), str(self.quantity)) <= 0)

    def read(
        self, data: Dataset, weighted: bool = True, known: Sequence[str] = ()
    ) -> tuple[Baskets, Ints]:
        """The baskets, and each row's place among them. Items take any `known` capitals."""
        baskets = self.group_rows(data)
        n = int(baskets.max(initial=-1)) + 1
        spellings = {name.lower(): name for name in known} | {name: name for name in known}
        found = [field.purchases(data).spelt_as(spellings) for field in self.fields]
        if self.quantity and not (is_purchase := self._is_purchase(data)).all():
            found = [own.within(is_purchase) for own in found]
        names = sorted({name for purchases in found for name in purchases.names})
        places = {name: place for place, name in enumerate(names)}
        items = [
            np.array([places[name] for name in own.names], np.int32).take(own.items)
            for own in found
        ]
        holders = [baskets.astype(np.int32).take(own.rows) for own in found]
        weights = _basket_weights(data, baskets, n) if weighted else UNWEIGHTED
        read = Baskets.of(np.concatenate(holders), np.concatenate(items), n, names, weights)
        if not read.counts.all():  # a category that none of these rows has is no item of theirs
            read = read.with_items([names[item] for item in np.flatnonzero(read.counts)])
        return read, baskets

    def exclusive(self, names: list[str]) -> list[int]:
        """A number for each item, which the values of one categorical field share."""
        numbers = list(range(len(names)))
        for field in self.fields:
            if field.gives == "pairs":
                own = [k for k, name in enumerate(names) if name.startswith(f"{field.name} = ")]
                for item in own:
                    numbers[item] = own[0]
        return numbers


def _basket_weights(data: Dataset, baskets: Ints, n: int) -> Floats:
    if not (named := data.with_role("weight")):
        return UNWEIGHTED
    by_row, weights = weights_of(data), np.empty(n)
    weights[baskets] = by_row
    if (weights[baskets] != by_row).any():
        raise InputError(
            f"The weight {named[0]} varies within a basket, but a weight says how many times a "
            "whole basket counts. If it is a quantity, give it another role."
        )
    return weights
