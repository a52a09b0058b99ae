"""Append: the rows of several tables, one under another."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from analytics.arrays import Mask
from analytics.base.options import option
from analytics.base.step import TOO_LATE
from analytics.dataset.dataset import Dataset, as_dataset, compact
from analytics.dataset.fields import Field, code_text
from analytics.dataset.inference import IDENTIFIER_NAME, infer_field
from analytics.errors import InputError
from analytics.prepare.cleaning import is_duplicate
from analytics.prepare.counterparts.values import (
    as_text,
    column_code,
    has_long_integers,
    short,
    stored_as,
)
from analytics.pycode import NoCounterpart, RawCode, Script
from analytics.reading.matching import KnownField, known_names, matched
from analytics.tables.operation import TableOperation, check_result, table_of
from analytics.words import count, listed

MAX_RESPELT = 200  # values that a script lists
Parts = dict[int, tuple[Field, pd.Series]]  # one field, by the index of each table that has it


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
    drop_repeats: bool = option(
        False, "Leave out repeats", "Leave out any row that an earlier table has too."
    )

    def in_words(self) -> str:
        return "Appended, one under another."

    def apply(self, *tables: Dataset) -> Dataset:
        if len(tables) < 2:
            raise InputError("Choose at least two tables to append.")
        sizes, notes = list(map(len, tables)), list[str]()
        check_result(sum(sizes), max(len(table.fields) for table in tables))
        parts = _parts_by_name(_with_earliest_as_of(tables), notes)
        check_result(sum(sizes), len(parts))
        if partial := [name for name, own in parts.items() if len(own) < len(tables)]:
            notes.append(f"Not in every table, and missing in the others' rows: {listed(partial)}.")

        frame = pd.DataFrame({name: _stacked(own, sizes) for name, own in parts.items()})
        sources = np.repeat(np.arange(1, len(tables) + 1), sizes)
        if n_repeats := (is_repeat := _in_an_earlier_table(frame, sources)).sum():
            fate = (
                "left out"
                if self.drop_repeats
                else "kept. If the tables overlap, leave out repeats"
            )
            notes.append(f"{count(n_repeats, 'row')} that an earlier table has too: {fate}.")
        if self.drop_repeats:
            frame, sources = frame[~is_repeat], sources[~is_repeat]
        columns = [(_field(own, frame[name], notes), frame[name]) for name, own in parts.items()]
        if self.source:
            columns.append((Field(name=self.source, level="nominal", role="none"), sources))
        return table_of(columns, notes)

    def counterpart(
        self, code: Script, tables: Sequence[Dataset], others: Sequence[RawCode], made: Dataset
    ) -> None:
        sizes, parts = list(map(len, tables)), _parts_by_name(tables, [])
        stacked = {name: _stacked(own, sizes) for name, own in parts.items()}
        code.write(
            "parts = $parts", parts=[RawCode("data"), *(RawCode(f"{own}.copy()") for own in others)]
        )
        known: dict[str, None] = {}
        for index, (table, end) in enumerate(zip(tables, np.cumsum(sizes), strict=True)):
            part = RawCode(f"parts[{index}]")
            names = {own: own for own in table.fields} | known_names(table.fields, known)
            known |= dict.fromkeys(names.values())
            if changes := {old: new for old, new in names.items() if old != new}:
                code.write("$part = $part.rename(columns=$changes)", part=part, changes=changes)
            for own, name in names.items():
                _write_alike(
                    code,
                    column_code(name, part),
                    table.column(own),
                    stacked[name][end - len(table) : end],
                )
        code.write("data = pd.concat(parts, ignore_index=True)")
        if not (self.source or self.drop_repeats):
            return
        code.write(
            "source = pd.Series(np.repeat($numbers, [len(part) for part in parts]))",
            numbers=list(range(1, len(tables) + 1)),
        )
        if self.drop_repeats:
            code.write(
                'first = source.groupby([data[name] for name in data], dropna=False).transform("first")'
            )
        if self.source:
            code.write("data[$name] = source", name=list(made.fields)[-1])
        if self.drop_repeats:
            code.write("data = data[source == first].reset_index(drop=True)")


def append(*tables: Any, **options: Any) -> Dataset:
    """The rows of all the tables, in order. They may be given as one list.

    Parameters
    ----------
    *tables
        Datasets or DataFrames. Fields are matched by name.
    **options
        Those of `Append`, which docs/tables.md describes.

    Examples
    --------
    >>> may, june = pd.DataFrame({"paid": [5, 7]}), pd.DataFrame({"paid": [4]})
    >>> append(may, june).frame["paid"].tolist()
    [5, 7, 4]
    """
    given = tables[0] if tables and isinstance(tables[0], list | tuple) else tables
    return Append.parse(options).apply(*map(as_dataset, given))


def _write_alike(code: Script, values: RawCode, given: pd.Series, wanted: pd.Series) -> None:
    """Write code that gives one table's column the type and the spellings that it has when stacked."""
    kind = stored_as(wanted)
    if given.isna().all():
        if stored_as(given) != kind:
            dtype = (
                "str"
                if kind == "text"
                else str(wanted.dtype)
                if wanted.dtype.kind in "mM"
                else "float"
            )
            code.write("$values = pd.Series(dtype=$dtype)", values=values, dtype=dtype)
        return
    if has_long_integers(given) and wanted.dtype.kind not in "iu":
        raise NoCounterpart(f"{given.name} holds long numbers, which the other tables' rows round")
    sides = {"old": given.array, "new": wanted.array}
    if (
        stored_as(given) == kind
        and given.dtype.kind == wanted.dtype.kind != "O"
        and given.array.equals(wanted.array)
    ):
        return
    pairs = pd.DataFrame(sides).dropna(subset="old").drop_duplicates().astype(object)
    is_retyped = stored_as(given) != kind
    if is_retyped and "text" not in (kind, stored_as(given)):
        raise NoCounterpart(f"The tables store {given.name} as different types")
    texts = as_text(code, given, values) if is_retyped else values
    written = code_text if is_retyped else short
    table = {
        written(old): None if pd.isna(new) else short(new)
        for old, new in pairs.itertuples(index=False)
    }
    changes = {old: new for old, new in table.items() if old != new}
    if len(changes) > MAX_RESPELT or len(table) < len(pairs):
        raise NoCounterpart(f"The tables write the values of {given.name} in different ways")
    if is_retyped and kind != "text":
        code.write("$values = $texts.map($changes)", values=values, texts=texts, changes=changes)
    elif changes:
        gaps_as_nan = {old: np.nan if new is None else new for old, new in changes.items()}
        code.write(
            "$values = $texts.replace($changes)", values=values, texts=texts, changes=gaps_as_nan
        )
    elif is_retyped:
        code.write("$values = $texts", values=values, texts=texts)


def _with_earliest_as_of(tables: Sequence[Dataset]) -> list[Dataset]:
    """Stacked summaries take the earliest as-of date, since a later join must suit every row."""
    dates = [max(field.after for field in table.fields.values()) for table in tables]
    earliest = min(filter(None, dates), default="")

    def moved(field: Field, own: str) -> Field:
        until = min(field.until, earliest) if field.until <= own else field.until
        return field.but(until=until, after=field.after and earliest)

    return [
        table.described(*(moved(field, own) for field in table.fields.values()))
        for table, own in zip(tables, dates, strict=True)
    ]


def _parts_by_name(tables: Sequence[Dataset], notes: list[str]) -> dict[str, Parts]:
    """Each table's columns, named and coded as in the first table that has values for them."""
    known: dict[str, KnownField] = {}
    parts: dict[str, Parts] = {}
    respelt = {}
    for index, table in enumerate(tables):
        names, alike = known_names(table.fields, parts), matched(table, known, {})
        for own, field in table.fields.items():
            name, column = names.get(own, own), table.column(own)
            if name in known:
                given, column = column, alike.column(name)
                is_text = given.dtype.name == column.dtype.name == "category"
                if is_text and column is not given and not _has_categories_of(given, column):
                    respelt[name] = True
            elif column.notna().any():
                known[name] = _known(field.but(name=name), column)
            parts.setdefault(name, {})[index] = field.but(name=name), column
    if respelt:
        notes.append(f"Some values are now spelt as the earlier table has them: {listed(respelt)}.")
    return parts


def _has_categories_of(column: pd.Series, other: pd.Series) -> bool:
    return set(column.dtype.categories.tolist()).issuperset(other.dtype.categories.tolist())


def _known(field: Field, column: pd.Series) -> KnownField:
    """Identifiers that differ in case stay apart, but 7 is still 007."""
    known = KnownField.of(field, column)
    if known.kind == "text" and (field.level == "text" or IDENTIFIER_NAME.search(field.name)):
        return known._replace(codes=tuple(code for code in known.codes if str(code).isdigit()))
    return known


def _filled(parts: Parts) -> Parts:
    """The parts that have values. An empty one says nothing of the field's kind."""
    return {index: part for index, part in parts.items() if part[1].notna().any()} or parts


def _stacked(parts: Parts, sizes: Sequence[int]) -> pd.Series:
    filled = {index: column for index, (_, column) in _filled(parts).items()}
    blank = next(iter(filled.values())).iloc[:0]
    columns = [
        filled[index] if index in filled else blank.reindex(range(size))
        for index, size in enumerate(sizes)
    ]
    are_text = (
        c.dtype.name == "category" and c.cat.categories.inferred_type == "string" for c in columns
    )
    if all(are_text) and any(column.dtype != blank.dtype for column in columns):
        plain = [c.array.rename_categories(c.cat.categories.astype(object)) for c in columns]
        return pd.Series(union_categoricals(plain, not blank.dtype.ordered, ignore_order=True))
    return compact(pd.concat(columns, ignore_index=True))


def _field(parts: Parts, column: pd.Series, notes: list[str]) -> Field:
    """The first table's description, unless the tables disagree on the level."""
    fields, values = zip(*_filled(parts).values(), strict=True)
    field, labels = fields[0], dict(fields[0].value_labels)
    for other in fields[1:]:
        labels = {
            code: new for code, new in other.value_labels.items() if new not in labels.values()
        } | labels
    if column.dtype.kind == "O" and any(own.dtype.kind != "O" for own in values):
        notes.append(f"{field.name} is text in some of the tables, and so is text throughout.")
    if not labels and field.level != "ordinal" and len({own.level for own in fields}) > 1:
        found = infer_field(field.name, column)
        field = field.but(level=found.level)
        if field.role == "input":
            field = field.but(role=found.role, caveat=found.caveat)
    if any(own.caveat == TOO_LATE for own in fields):
        field = field.but(role="none", caveat=TOO_LATE)
    return field.but(value_labels=labels, until=max(own.until for own in fields))


def _in_an_earlier_table(frame: pd.DataFrame, sources: Any) -> Mask:
    found = np.zeros(len(frame), np.bool_)
    if is_duplicate(frame).any():
        rows = frame.groupby(list(frame.columns), dropna=False, observed=True, sort=False).ngroup()
        found = sources > pd.Series(sources).groupby(rows).transform("first").to_numpy()
    return found
