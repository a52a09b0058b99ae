"""Append: the rows of several tables, one under another."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from analytics.base.options import option
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.fields import Field
from analytics.errors import InputError
from analytics.reading.matching import KnownField, known_names, matched
from analytics.tables.operation import Column, TableOperation, Tabular, check_result, table_of
from analytics.words import listed


class Append(TableOperation):
    """Puts the rows of other tables under this one's. Names match in any case and any order."""

    key = "append"
    title = "Append"

    source: str | None = option(
        None,
        "Field for the source",
        "The name of a new field that says which table each row came from: 1, 2 and so on.",
        blank="none",
    )

    def in_words(self) -> str:
        return "Appended, one under another."

    def apply(self, *tables: Dataset) -> Dataset:
        if len(tables) < 2:
            raise InputError("Choose at least two tables to append.")
        sizes = list(map(len, tables))
        check_result(sum(sizes), max(len(table.fields) for table in tables))
        known: dict[str, KnownField] = {}
        parts: dict[str, dict[int, pd.Series]] = {}
        for index, table in enumerate(tables):
            names = known_names(table.fields, known)
            alike = matched(table, known, {})  # the same labels get the same codes
            for own, field in table.fields.items():
                name = names.get(own, own)
                if name not in known:
                    known[name] = KnownField.of(field, table.column(own))
                    if field.level == "text":  # identifiers that differ in case stay apart
                        known[name] = known[name]._replace(codes=())
                known[name] = known[name]._replace(field=_merged(known[name].field, field))
                parts.setdefault(name, {})[index] = alike.column(name)
        check_result(sum(sizes), len(known))

        notes, columns = [], [_stacked(known[name].field, parts[name], sizes) for name in known]
        if partial := [name for name in known if len(parts[name]) < len(tables)]:
            notes.append(f"Not in every table, and missing in the others' rows: {listed(partial)}.")
        if mixed := [f.name for f, _ in columns if f.level != known[f.name].field.level]:
            notes.append(f"Text in some of the tables, and so text throughout: {listed(mixed)}.")
        if self.source:
            field = Field(name=self.source, level="nominal", role="none")
            columns.append((field, np.repeat(np.arange(1, len(tables) + 1), sizes)))
        return table_of(columns, notes)


def append(*tables: Any, source: str | None = None) -> Dataset:
    """The rows of all the tables, in order. `source` names a new field that numbers the tables."""
    given: list[Tabular] = (
        [*tables[0]] if tables and isinstance(tables[0], list | tuple) else [*tables]
    )
    return Append(source=source).apply(*map(as_dataset, given))


def _merged(first: Field, later: Field) -> Field:
    """A later table may label more codes, and may have been summarised as of a later date."""
    labels = first.value_labels
    more = {code: text for code, text in later.value_labels.items() if text not in labels.values()}
    until, after = max(first.until, later.until), max(first.after, later.after)
    return first.but(value_labels=more | labels, until=until, after=after)


def _stacked(field: Field, parts: dict[int, pd.Series], sizes: list[int]) -> Column:
    filled = [part for part in parts.values() if part.notna().any()] or [*parts.values()]
    blank = filled[0].iloc[:0]
    columns = [
        parts[index]
        if index in parts and parts[index].notna().any()
        else blank.reindex(range(size))
        for index, size in enumerate(sizes)
    ]
    if all(column.dtype.name == "category" for column in columns):
        if all(column.dtype == blank.dtype for column in columns):
            return field, pd.concat(columns, ignore_index=True)
        if {column.dtype.categories.inferred_type for column in columns} == {"string"}:
            plain = [c.array.rename_categories(c.dtype.categories.astype(object)) for c in columns]
            is_sorted = not blank.dtype.ordered
            return field, union_categoricals(plain, sort_categories=is_sorted, ignore_order=True)
    values = pd.concat(columns, ignore_index=True)
    if field.level in ("continuous", "date") and values.dtype.kind == "O":
        field = field.but(level="nominal", role="input", caveat="")
    return field, values
