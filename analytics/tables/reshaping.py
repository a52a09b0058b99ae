"""Pivot and unpivot: between a row for each value, and a field for each."""

import re
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from analytics.base.options import option
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.fields import Field
from analytics.dataset.inference import infer_field
from analytics.errors import Ambiguous, InputError
from analytics.prepare.counterparts.values import (
    stored_as,
)
from analytics.pycode import NoCounterpart, RawCode, Script, call
from analytics.tables.keys import group_codes
from analytics.tables.measures import Measure
from analytics.tables.operation import (
    Column,
    Names,
    TableOperation,
    Tabular,
    as_key,
    check_result,
    table_of,
)
from analytics.tables.summarising import Summarise
from analytics.tables.summary_code import AS_TEXT
from analytics.words import count, listed

# 1990, as R, Stata and the World Bank also write it: X1990, y_1990, 1990 [YR1990].
YEAR_NAME = re.compile(r"(?:[XxYyFf]|YR|yr|[Yy]ear)?[ _]?(1[5-9]\d\d|2[01]\d\d)(?: \[YR\1\])?")


class Pivot(TableOperation):
    """Makes a field of each value of one field, such as a field for each product's sales."""

    key = "pivot"
    title = "Pivot"

    by: Names = option(
        (), "A row for each", "The fields that define a row.", widget="fields", blank="choose"
    )
    names: str | None = option(
        None, "A field for each", "Its values name the new fields.", widget="field", blank="choose"
    )
    values: str | None = option(
        None, "Filled with", "The field to fill the cells.", widget="field", blank="a count of rows"
    )
    measure: Measure | None = option(
        None,
        "Where rows share a cell",
        "How to make one value of several. A cell with no row is 0 for a count or a sum, and "
        "otherwise missing.",
        labels={"sd": "SD"},
        blank="ask",
    )

    def in_words(self) -> str:
        cells = f"{self.measure or 'value'} of {self.values}" if self.values else "count of rows"
        return f"Pivoted to a row for each {listed(self.by)} and a field for each {self.names}: the {cells}."

    def apply(self, *tables: Dataset) -> Dataset:
        [data] = tables
        if not self.by or not self.names:
            raise InputError(
                "Choose the fields that give the rows (by) and the new fields (names)."
            )
        if self.names in self.by:
            raise InputError(f"{self.names} cannot give both the rows and the new fields.")
        cells = self._cells().apply(data)
        keys = data.frame[[*self.by, self.names]]
        if self.values and not self.measure and len(cells) < keys.notna().all(axis=1).sum():
            raise Ambiguous(
                f"Several rows have the same {listed(keys.columns)}. Choose how to make one "
                f"{self.values} of them (measure), such as sum or mean."
            )

        every = np.arange(len(cells))
        rows, first_rows = group_codes([cells.column(name) for name in self.by], every)
        places, first_cells = group_codes([cells.column(self.names)], every)
        check_result(len(first_rows), len(self.by) + len(first_cells))
        grid = np.full((len(first_cells), len(first_rows)), -1)
        grid[places, rows] = every

        n, is_unique = len(first_rows), len(self.by) == 1
        columns: list[Column] = [
            (as_key(cells.field(name), n, is_unique=is_unique), cells.column(name).take(first_rows))
            for name in self.by
        ]
        *_, field = cells.fields.values()
        values = cells.column(field.name).reset_index(drop=True)
        codes = cells.column(self.names).take(first_cells).tolist()
        for label, own in zip(data.field(self.names).labels(codes), grid, strict=True):
            name = label.removesuffix(" 00:00:00")
            new = field.but(name=name, label="", role="input", caveat="")
            columns.append((new, values.reindex(own, **self._fill())))
        return table_of(columns, cells.notes)

    def counterpart(
        self, code: Script, tables: Sequence[Dataset], others: Sequence[RawCode], made: Dataset
    ) -> None:
        has_orders = self._cells().write_summary(code, tables[0], ["cell"] * (len(self.by) + 2))
        code.write(
            """
            wide = $wide.sort_index().sort_index(axis=1)
            wide.columns = $names
            data = wide.reset_index()
            """,
            wide=call("summary.iloc[:, 0].unstack", **self._fill()),
            names=list(made.fields)[len(self.by) :],
        )
        if has_orders:
            code.write(AS_TEXT)

    def _cells(self) -> Summarise:
        measures = {self.values: (self.measure or "first",)} if self.values else {}
        return Summarise.parse({"by": (*self.by, self.names), "measures": measures})

    def _fill(self) -> dict[str, int]:
        is_total = not self.values or self.measure in ("count", "sum", "distinct")
        return {"fill_value": 0} if is_total else {}


class Unpivot(TableOperation):
    """Turns several fields into rows, such as a field for each year into a row for each."""

    key = "unpivot"
    title = "Unpivot"

    fields: Names = option(
        (),
        "Fields to turn into rows",
        "The other fields are repeated beside each.",
        widget="fields",
        blank="those named for years",
    )
    name: str | None = option(
        None, "Field for their names", "What to call it.", blank="year, or else name"
    )
    value: str | None = option(None, "Field for their values", "What to call it.", blank="value")
    drop_missing: bool = option(False, "Leave out missing values", "An empty cell makes no row.")

    def resolved(self, *tables: Dataset) -> Self:
        """Years are left unnamed, so that next year's file gives its new one too."""
        if not self._names(tables[0]):
            raise InputError(
                "No field is named for a year. Choose those to turn into rows (fields)."
            )
        return self

    def in_words(self) -> str:
        return f"Unpivoted {listed(self.fields) or 'the years'} into rows."

    def apply(self, *tables: Dataset) -> Dataset:
        [data] = tables
        names = self.resolved(data)._names(data)
        kept = [name for name in data.fields if name not in names]
        check_result(len(data) * len(names), len(kept) + 2)
        field, values = self._values(data, names)
        rows = np.tile(np.arange(len(data)), len(names))
        places = np.repeat(np.arange(len(names)), len(data))
        notes = []
        if self.drop_missing:
            is_known = values.notna().to_numpy()
            rows, places, values = rows[is_known], places[is_known], values[is_known]
            notes.append(f"{count((~is_known).sum(), 'empty cell')} left out.")

        years = [int(found[1]) for name in names if (found := YEAR_NAME.fullmatch(name))]
        if len(set(years)) == len(names):
            labels: Column = (
                Field(name=self.name or "year", level="continuous"),
                np.take(years, places),
            )
        else:
            nominal = Field(name=self.name or "name", level="nominal")
            labels = nominal, pd.Categorical(names).take(places)
        repeated = [(data.field(name), data.column(name).take(rows)) for name in kept]
        return table_of([*repeated, labels, (field, values)], notes)

    def counterpart(
        self, code: Script, tables: Sequence[Dataset], others: Sequence[RawCode], made: Dataset
    ) -> None:
        [data], (*kept, name, value) = tables, made.fields
        names = list(self._names(data))
        filled = [own for own in names if data.column(own).notna().any()] or names[:1]
        kinds = {stored_as(data.column(own)) for own in filled}
        if len(kinds) > 1 or value in names:
            raise NoCounterpart("melt needs fields of one type, and a new name for their values")
        for own in names:
            if stored_as(data.column(own)) not in kinds:  # it is empty, so it can be of any type
                code.write(
                    "data[$own] = data[$like].where(data[$own].notna())", own=own, like=filled[0]
                )
        code.write(
            "data = $long", long=call("data.melt", kept, names, var_name=name, value_name=value)
        )
        if self.drop_missing:
            code.write("data = data.dropna(subset=$value, ignore_index=True)", value=value)
        if made.column(name).dtype.kind != "i":
            return
        years = {own: int(found[1]) for own in names if (found := YEAR_NAME.fullmatch(own))}
        if all(own.isdigit() for own in years):
            code.write("data[$name] = data[$name].astype(int)", name=name)
        else:
            code.write(
                "years = $years\ndata[$name] = data[$name].map(years)", years=years, name=name
            )

    def _names(self, data: Dataset) -> Sequence[str]:
        return self.fields or [name for name in data.fields if YEAR_NAME.fullmatch(name)]

    def _values(self, data: Dataset, names: Sequence[str]) -> tuple[Field, pd.Series]:
        """The fields' values end to end. An empty field is of whatever kind the others are."""
        filled = [name for name in names if data.column(name).notna().any()] or [names[0]]
        kinds = {
            "number" if (kind := data.column(n).dtype.kind) in "biuf" else kind: n for n in filled
        }
        if len(kinds) > 1:
            raise InputError(
                f"{listed(kinds.values())} hold different kinds of value, so they cannot share a "
                "field. Choose only numbers, only text or only dates."
            )
        first = data.field(filled[0])
        blank = data.column(first.name).iloc[:0].reindex(range(len(data)))
        values = pd.concat(
            [data.column(n) if n in filled else blank for n in names], ignore_index=True
        )
        fields = [data.field(name) for name in filled]
        name, until = self.value or "value", max(field.until for field in fields)
        if all(
            (own.level, own.value_labels) == (first.level, first.value_labels) for own in fields
        ):
            return first.but(name=name, label="", role="input", caveat="", until=until), values
        return infer_field(name, values).but(until=until), values


def pivot(
    data: Tabular,
    by: str | Sequence[str],
    names: str,
    values: str | None = None,
    measure: Measure | None = None,
) -> Dataset:
    """A row for each `by`, and a field for each value of `names`, filled with `values`.

    Parameters
    ----------
    data
        A Dataset or a DataFrame.
    by
        The field or fields that identify a row of the result.
    names
        The field whose values become fields.
    values
        The field that fills them. Without it, rows are counted.
    measure
        What makes one value of the rows that share a cell, such as "sum" or "mean".

    Examples
    --------
    >>> orders = pd.DataFrame({"customer": ["Ann", "Ann", "Bo"], "paid": [5, 7, 4]})
    >>> orders["aisle"] = ["food", "toys", "food"]
    >>> print(pivot(orders, "customer", "aisle", "paid").frame)
      customer  food  toys
    0      Ann     5   7.0
    1       Bo     4   NaN
    """
    options = {"by": by, "names": names, "values": values, "measure": measure}
    return Pivot.parse(options).apply(as_dataset(data))


def unpivot(data: Tabular, fields: Sequence[str] | None = None, **options: Any) -> Dataset:
    """A row for each row and each of `fields`, by default those named for years.

    Parameters
    ----------
    data
        A Dataset or a DataFrame.
    fields
        Those whose values go into one field.
    **options
        Those of `Unpivot`, which docs/tables.md describes.

    Examples
    --------
    >>> sales = pd.DataFrame({"town": ["Ely", "Rye"], "2023": [5, 7], "2024": [6, 9]})
    >>> print(unpivot(sales).frame)
      town  year  value
    0  Ely  2023      5
    1  Rye  2023      7
    2  Ely  2024      6
    3  Rye  2024      9
    """
    return Unpivot.parse({"fields": fields} | options).apply(as_dataset(data))
