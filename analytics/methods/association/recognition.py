"""Finds how a table holds its baskets, and asks where the table does not settle that."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np
import pandas as pd

from analytics.base.options import Options, option
from analytics.dataset.dataset import Dataset
from analytics.errors import Ambiguous, Choice, InputError
from analytics.methods.association.columns import column_kind, column_layout
from analytics.methods.association.layouts import BasketLayout, ItemField, labelled, split_cells
from analytics.words import listed, quoted, words_of

SEPARATORS = (";", "|", "\t", "\n", ",")  # a comma comes last, since an item's name may hold one
BASKET_WORDS = {
    "basket", "bill", "cart", "invoice", "order", "receipt", "session", "ticket", "tid", "trans",
    "transaction", "txn", "visit",
}  # fmt: skip
BUYER_WORDS = {"client", "customer", "member", "patient", "shopper", "student", "user"}
KEY_WORDS = {"code", "id", "key", "no", "nr", "num", "number", "ref"}
ITEM_WORDS = {"article", "description", "item", "items", "product", "products", "sku", "stock"}
NAME_WORDS = {"name", "title"}
QUANTITY_WORDS = {"qty", "quantity", "units"}
SAMPLE = 2_000  # cells enough to tell a list from a name
MAX_CHOICES = 6
EACH_ROW = Choice(label="Each row is a basket", options={"layout": "columns"})


class LayoutOptions(Options):
    layout: Literal["rows", "columns", "list", "cells"] | None = option(
        None,
        "Layout",
        "How the table holds its baskets. With columns, each row is a basket and each input is "
        "an item, or an ordinary field whose values are items.",
        labels={
            "rows": "A row for each item",
            "columns": "A column for each item or field",
            "list": "A list in one cell",
            "cells": "Items along the row",
        },
    )
    basket: str | None = option(
        None, "Basket", "Rows with the same value of this field make one basket.", widget="field"
    )
    item: str | None = option(
        None,
        "Item",
        "The field that names the item, or that lists the items.",
        widget="field",
        when={"layout": [None, "rows", "list"]},
    )
    also_by: str | None = option(
        None,
        "Basket also by",
        "A second field that a basket's rows share, such as the date beside the customer.",
        widget="field",
        blank="nothing",
        expert=True,
    )
    separator: str | None = option(
        None,
        "Separator",
        "What stands between the items in a cell. For a space, type the word space.",
        when={"layout": [None, "list"]},
        expert=True,
    )
    flags: Literal["yes", "both"] | None = option(
        None,
        "Items from a flag",
        "Automatic takes only yes if over two thirds of the inputs are flags, since rules about what was not "
        "bought would swamp the rest.",
        labels={"yes": "Only yes", "both": "Yes and no"},
        when={"layout": [None, "columns"]},
        expert=True,
    )


@dataclass(frozen=True)
class LayoutFinder:
    given: LayoutOptions
    data: Dataset
    inputs: list[str]  # the fields that may give items

    def find(self) -> BasketLayout:
        given = self.given
        if given.item and given.item in (given.basket, given.also_by):
            raise InputError(f"{given.item} cannot be both the basket and the item. Change one.")
        if given.layout == "columns":
            return self._columns()
        if given.layout == "cells":
            return self._cells(self._sharing_values() or self.inputs)
        if given.layout == "list" or (given.separator and not given.layout):
            return self._list()
        if given.layout == "rows" or (given.basket and self._repeats(given.basket)):
            return self._rows()
        if not given.basket and self._is_long():
            return self._rows()
        if self._lists():
            return self._list()
        if given.item:
            is_alone = given.basket or not any(map(self._repeats, self._key_fields()))
            text = "".join(self._sample(given.item))
            return self._list() if is_alone and any(map(text.count, SEPARATORS)) else self._rows()
        if shared := self._sharing_values():
            if not self.data.select(shared).frame.isna().any(axis=None):
                raise Ambiguous(
                    f"{listed(shared)} hold the same values. Are those the items, whichever "
                    "field they are in? Set “layout” to cells if so, and to columns if not.",
                    [
                        Choice(label="The values are the items", options={"layout": "cells"}),
                        EACH_ROW,
                    ],
                )
            return self._cells(shared)
        return self._rows() if not given.basket and self._may_be_long() else self._columns()

    @property
    def _keys(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.given.basket, self.given.also_by))))

    def _columns(self) -> BasketLayout:
        return column_layout(self.data, self.inputs, self._keys, self.given.flags)

    def _cells(self, names: list[str]) -> BasketLayout:
        if not names:
            raise InputError("There are no inputs to take the items from. Choose at least one.")
        text = f"Each {listed(self._keys) or 'row'} is a basket of the items in {listed(names, 4)}."
        return BasketLayout(self._keys, tuple(ItemField(name, "values") for name in names), text)

    def _list(self) -> BasketLayout:
        lists = self._lists()
        item = self.given.item or _only(lists or self._texts(), "item", "lists the items")
        separator = " " if self.given.separator == "space" else self.given.separator
        if not (separator := separator or lists.get(item)):
            cells = "".join(self._sample(item))
            separator = next((mark for mark in (*SEPARATORS, " ") if mark in cells), ",")
        text = (
            f"Each {listed(self._keys) or 'row'} is a basket of the items in {item}, "
            f"which are separated by “{separator}”."
        )
        return BasketLayout(self._keys, (ItemField(item, "values", separator),), text)

    def _rows(self) -> BasketLayout:
        basket = self.given.basket or self._find_basket()
        candidates = [name for name in self._item_fields() if name != basket]
        if not self.given.item and not candidates and self.given.layout is None:
            return self._columns()
        item = self.given.item or _only(self._named_items(candidates), "item", "names the item")
        if not self._repeats(basket):
            raise InputError(
                f"No two rows share a value of {basket}, so every basket would hold one item. "
                "Choose another “basket”, or set “layout” to list or columns."
            )
        keys = tuple(dict.fromkeys((basket, *self._keys)))
        separator = None if self.given.layout else self._separator(item, is_long=True)
        text = (
            f"Rows with the same {listed(map(quoted, keys))} make a basket of their “{item}” values"
        )
        text += f", which are separated by “{separator}”." if separator else "."
        if quantity := self._quantity_with_returns():
            text += f" Rows with a {quantity} of 0 or less are returns, and are not counted."
        return BasketLayout(keys, (ItemField(item, "values", separator),), text, quantity)

    def _quantity_with_returns(self) -> str | None:
        for name in self.data.fields:
            column = self.data.column(name)
            is_quantity = _says(name, QUANTITY_WORDS) and column.dtype.kind in "iuf"
            if is_quantity and (column <= 0).any() and (column > 0).any():
                return name
        return None

    def _find_basket(self) -> str:
        named, buyers = self._named_keys(BASKET_WORDS), self._named_keys(BUYER_WORDS)
        if len(named) == 1:
            return named[0]
        dates = [name for name, field in self.data.fields.items() if field.level == "date"]
        if len(buyers) == 1 and not named:
            buyer = buyers[0]
            visits = [date for date in dates if not self._determines(buyer, date)]
            if self.given.also_by or not visits:
                return buyer
            own = {"basket": buyer}
            raise Ambiguous(
                f"Is a basket all that one {buyer} ever had, or one visit? Set “basket”, "
                "and for a visit “also_by” too.",
                [
                    Choice(label=f"Each {buyer}", options=own),
                    *(
                        Choice(label=f"Each {buyer} and {date}", options=own | {"also_by": date})
                        for date in visits[:MAX_CHOICES]
                    ),
                ],
            )
        repeated = [name for name in self._key_fields() if self._repeats(name)]
        if len(self.data.fields) == 2:
            if self.given.item and len(repeated) == 1:
                return repeated[0]
            if len(runs := [name for name in repeated if self._comes_in_runs(name)]) == 1:
                other = next(name for name in self.data.fields if name != runs[0])
                if self._distinct(runs[0]) > self._distinct(other):
                    return runs[0]
        if not repeated:
            raise InputError(
                "No field has repeated values that could mark the rows of one basket. "
                "Set “layout” to list or columns."
            )
        ranked = named + buyers or sorted(repeated, key=self._distinct, reverse=True)
        choices = [
            Choice(label=f"Each {name} is a basket", options={"basket": name})
            for name in ranked[:MAX_CHOICES]
        ]
        raise Ambiguous(
            f"Which field marks the rows of one basket: {listed(ranked, joiner='or')}? "
            "Set “basket”, or set “layout” to columns if each row is a basket.",
            [*choices, *([] if self.given.item or self.given.layout else [EACH_ROW])],
        )

    def _is_long(self) -> bool:
        """Whether the names say that each row is one item of a basket."""
        items = [self.given.item] if self.given.item else self._item_fields()
        items = [name for name in items if self.given.item or _says(name, ITEM_WORDS)]
        is_single = any(not self._separator(name, is_long=True) for name in items)
        return is_single and bool(self._named_keys(BASKET_WORDS | BUYER_WORDS))

    def _may_be_long(self) -> bool:
        """Whether some field has many values, each on a few rows that seldom repeat another's."""
        items = self._item_fields()
        keys = [name for name in self._key_fields() if 1.2 * self._distinct(name) < len(self.data)]
        if items and set(keys) & set(self._named_keys(BASKET_WORDS | BUYER_WORDS)):
            return True
        likely = [
            name
            for name in keys
            if self._distinct(name) > 12 and (len(self.inputs) <= 2 or self._comes_in_runs(name))
        ]
        return any(
            key != item and self._distinct(key, item) >= 0.7 * len(self.data)
            for key, item in product(likely, items)
        )

    def _key_fields(self) -> list[str]:
        return [
            name
            for name, field in self.data.fields.items()
            if field.role not in ("weight", "partition")
            and name not in (self.given.item, self.given.also_by)
            and (field.level != "flag" or _says(name, BASKET_WORDS))
            and not self._has_fractions(name)
        ]

    def _named_keys(self, words: set[str]) -> list[str]:
        """The repeating fields called "order" or "order_id", say, but not "order_type"."""

        def is_key(name: str) -> bool:
            stems = {word.removesuffix("id") for word in words_of(name) if word != "tid"}
            said = (stems | (set(words_of(name)) & words)) - KEY_WORDS - {""}
            return bool(said) and said <= words

        return [
            name
            for name in self._key_fields()
            if is_key(name) and self._repeats(name) and column_kind(self.data, name) != "flag"
        ]

    def _item_fields(self) -> list[str]:
        """The inputs that hold categories, or numbers that are called an item's code."""
        return [
            name
            for name in self.inputs
            if self.data.field(name).level == "text"
            or column_kind(self.data, name) == "category"
            or (_says(name, ITEM_WORDS) and _is_item_name(name))
            or (len(self.data.fields) == 2 and not self._has_fractions(name))
        ]

    def _named_items(self, candidates: list[str]) -> list[str]:
        """Those that are called the item, if any are. Of an item's code and its name, the name."""
        named = [name for name in candidates if _says(name, ITEM_WORDS) and _is_item_name(name)]
        wordy = [name for name in named if not _says(name, KEY_WORDS | {"sku"})]
        if len(wordy) == 1 and all(self._determines(name, wordy[0]) for name in named):
            return wordy
        return named or candidates

    def _texts(self) -> list[str]:
        names = [self.given.item] if self.given.item else self.inputs
        return [name for name in names if self.data.column(name).dtype.kind == "O"]

    def _lists(self) -> dict[str, str]:
        """The fields that hold lists, with their separators."""
        return {name: mark for name in self._texts() if (mark := self._separator(name))}

    def _sample(self, name: str) -> list[str]:
        cells = labelled(self.data, name)[1]
        return cells[:: len(cells) // SAMPLE + 1]

    def _separator(self, name: str, *, is_long: bool = False) -> str | None:
        """What splits the cells into lists of varied length, whose short items recur among them."""
        cells = self._sample(name)
        text = "".join(cells)
        for mark in SEPARATORS:
            if mark in text and 2 * sum(mark in cell for cell in cells) >= max(len(cells), 1):
                rows, items, names = split_cells(cells, mark)
                lengths = np.bincount(rows, minlength=1)
                is_varied = len(set(lengths)) > 1 or lengths.max() > 2 or name == self.given.item
                is_short = 2 * sum(len(item.split()) <= 6 for item in names) > len(names)
                if is_varied and is_short and len(items) >= 1.5 * len(names):
                    # In a list any item may come first, but "whole" in "Milk, whole" never does.
                    is_first = np.diff(rows, prepend=-1) > 0
                    are_names = np.isin(items[~is_first], items[is_first]).sum() < 0.3 * sum(
                        ~is_first
                    )
                    return None if is_long and are_names else mark
        return None

    def _sharing_values(self) -> list[str]:
        """The fields that draw on one stock of values, and seldom repeat one within a row."""
        shared = _overlapping({name: set(labelled(self.data, name)[1]) for name in self._texts()})
        if len(shared) < 2 or all(column_kind(self.data, name) == "flag" for name in shared):
            return []
        cells = self.data.select(shared).frame.head(SAMPLE).astype(object)
        repeats = cells.nunique(axis=1) < cells.count(axis=1)
        return shared if repeats.mean() < 0.05 else []

    def _distinct(self, *names: str) -> int:
        def count() -> int:
            if len(names) == 1:
                return int(self.data.column(names[0]).nunique())
            return len(self.data.select(names).frame.dropna().drop_duplicates())

        return self.data.remembered(("distinct", names), count)

    def _repeats(self, name: str) -> bool:
        column = self.data.column(name)
        if column.head(SAMPLE).dropna().duplicated().any():  # as is usual, and quick to see
            return True
        return bool(self._distinct(name) < column.count())

    def _determines(self, name: str, other: str) -> bool:
        return name == other or self._distinct(name, other) <= self._distinct(name)

    def _comes_in_runs(self, name: str) -> bool:
        codes = pd.factorize(self.data.column(name))[0]
        return bool(np.count_nonzero(np.diff(codes)) < 1.05 * self._distinct(name))

    def _has_fractions(self, name: str) -> bool:
        column = self.data.column(name)
        return column.dtype.kind == "f" and bool((column.abs().clip(upper=1e18) % 1 > 0).any())


def _overlapping(values: dict[str, set[str]]) -> list[str]:
    """The fields that each share at least half of their values with the rest of them."""
    uses = Counter(value for own in values.values() for value in own)
    kept = {
        name: own for name, own in values.items() if 2 * sum(uses[v] > 1 for v in own) >= len(own)
    }
    return list(kept) if len(kept) == len(values) else _overlapping(kept)


def _says(name: str, words: set[str]) -> bool:
    return not words.isdisjoint(words_of(name))


def _is_item_name(name: str) -> bool:
    """Such as "product" or "item_code", but not "item_price"."""
    return set(words_of(name)) <= ITEM_WORDS | KEY_WORDS | NAME_WORDS


def _only(candidates: Iterable[str], name: str, role: str) -> str:
    """The one field that can be the value of the option `name`."""
    fields = list(candidates)
    if len(fields) == 1:
        return fields[0]
    choices = [Choice(label=f"{field} {role}", options={name: field}) for field in fields]
    among = f": {listed(fields, joiner='or')}" if fields else ""
    raise Ambiguous(f"Which field {role}{among}? Set “{name}”.", choices[:MAX_CHOICES])
