"""Join: the fields of one table beside those of another, matched by keys."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
import scipy  # its modules load on first use, which spares the web server

from analytics.arrays import Ints, Mask
from analytics.base.options import option
from analytics.base.report import Block, Table
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.fields import Field, code_text
from analytics.errors import Ambiguous, InputError
from analytics.prepare.counterparts.values import (
    as_text,
    column_code,
    expression,
    has_long_integers,
    stored_as,
)
from analytics.pycode import NoCounterpart, RawCode, Script, call
from analytics.reading.matching import same_name
from analytics.tables.as_of import without_hindsight
from analytics.tables.keys import KeyCodes, comparable_code, key_codes, suggest_keys
from analytics.tables.operation import (
    Column,
    Names,
    TableOperation,
    Tabular,
    as_key,
    check_result,
    table_of,
)
from analytics.words import count, listed, quoted

NO_ROW = -1
How = Literal["left", "inner", "full", "anti"]
HOW = {
    "left": "All of the first",
    "inner": "Matches only",
    "full": "All of both",
    "anti": "Non-matches",
}


class Join(TableOperation):
    """Puts the second table's fields beside the first's, where their keys match."""

    key = "join"
    title = "Join"

    on: Names = option(
        (),
        "Key in the first table",
        "The fields to match. 007 matches 7, and spaces at either end are ignored.",
        widget="fields",
        blank="suggested",
    )
    right_on: Names = option(
        (),
        "Key in the second table",
        "The fields that answer to those, in the same order.",
        widget="other_fields",
        blank="the same",
    )
    how: How = option(
        "left",
        "Rows to keep",
        "A left join keeps all of the first table, an inner join the matches, a full join all of "
        "both, and an anti join the first table's rows that have no match.",
        labels=HOW,
    )
    multiply: bool = option(
        False,
        "Allow repeated rows",
        "A row of the first table that matches several rows then appears once for each.",
        when={"how": ["left", "inner", "full"]},
    )

    def resolved(self, *tables: Dataset) -> Self:
        left, right = tables
        on, right_on = self.on or _namesakes(self.right_on, left), self.right_on
        if not on:
            if not (suggested := suggest_keys(left, right)):
                raise InputError("No field seems to be in both tables. Choose the keys (on).")
            on, right_on = suggested[:1], suggested[1:]
        right_on = right_on or _namesakes(on, right)
        if len(on) != len(right_on):
            raise InputError("Choose as many keys in the second table (right_on) as in the first.")
        for table, names, which in ((left, on, "first"), (right, right_on, "second")):
            if absent := [name for name in names if name not in table.fields]:
                raise InputError(
                    f"The {which} table has no field called {quoted(absent[0])}. Choose its key "
                    f"({'on' if table is left else 'right_on'}) from {listed(table.fields)}."
                )
        return self.but(on=on, right_on=right_on)

    def in_words(self) -> str:
        keys = (a if a == b else f"{a} = {b}" for a, b in self._pairs())
        return f"Joined on {listed(keys)} ({self.how} join)."

    def checks(self, *tables: Dataset) -> list[Block]:
        left, right = tables
        codes = key_codes(left, right, self._pairs())
        sides = (
            _matches(left, self.on, codes, codes.left, codes.right),
            _matches(right, self.right_on, codes, codes.right, codes.left),
        )
        frame = pd.DataFrame(dict(zip(("First table", "Second table"), sides, strict=True)))
        return [Table.of("How the keys match", frame.rename_axis(" "))]

    def apply(self, *tables: Dataset) -> Dataset:
        return self.resolved(*tables)._joined(*tables)

    def counterpart(
        self, code: Script, tables: Sequence[Dataset], others: Sequence[RawCode], made: Dataset
    ) -> None:
        (left, right), on = tables, list(self.on)
        added = (
            []
            if self.how == "anti"
            else [name for name in right.fields if name not in self.right_on]
        )
        names = dict(
            zip(
                [*self.right_on, *added], [*on, *list(made.fields)[len(left.fields) :]], strict=True
            )
        )
        second = (
            others[0]
            if self.how != "anti"
            else expression("$table[$keys]", table=others[0], keys=list(self.right_on))
        )
        changes = {old: new for old, new in names.items() if old != new}
        copy = expression("rename(columns=$changes)" if changes else "copy()", changes=changes)
        code.write("other = $table.$copy", table=second, copy=copy)
        for table, own, known in (
            ("data", left, {name: name for name in left.fields}),
            ("other", right, names),
        ):
            for old, new in known.items():
                if has_long_integers(own.column(old)):  # a gap would turn them into floats
                    code.write(f"{table}[$name] = {table}[$name].convert_dtypes()", name=new)
        keys = self._write_keys(code, left, right, made)
        code.comment("pandas would match a missing key with another.")
        if self.how == "anti":
            code.write(
                """
                known = other.dropna(subset=$keys).set_index($keys).index
                data = data[~data.set_index($keys).index.isin(known)].reset_index(drop=True)
                """,
                keys=keys,
            )
        else:
            self._write_merge(code, keys, left, right)
        if spare := [key for key in keys if key not in on]:
            code.write("data = data.drop(columns=$spare)", spare=spare)

    def _write_keys(self, code: Script, left: Dataset, right: Dataset, made: Dataset) -> list[str]:
        """The columns to match. Keys that the tables write differently get one in a common form."""
        keys: list[str] = []
        for first, second in self._pairs():
            columns = left.column(first), right.column(second)
            values = [column_code(first, table) for table in ("data", "other")]
            forms, key = comparable_code(code, columns, values), first
            if list(forms) != values:
                while key in (*made.fields, *keys):
                    key += "_key"
                code.write("data[$key] = $a\nother[$key] = $b", key=key, a=forms[0], b=forms[1])
            keys.append(key)
        return keys

    def _write_merge(self, code: Script, keys: list[str], left: Dataset, right: Dataset) -> None:
        codes = key_codes(left, right, self._pairs())
        has_lone = self.how == "full" and (codes.totals(codes.left)[codes.right] == 0).any()
        respelt = [name for name in self.on if name not in keys]
        drop = expression(".drop(columns=$names)" if respelt else "", names=respelt)
        code.write("known = other.dropna(subset=$keys)$drop", keys=keys, drop=drop)
        checks = {} if self.multiply else {"validate": "many_to_one"}
        if (codes.totals(codes.right) > 1).any():  # even if no row matches those
            checks = {}
        merged = call(
            "data.merge",
            RawCode("known"),
            on=keys,
            how="inner" if self.how == "inner" else "left",
            **checks,
        )
        if not has_lone:
            code.write("data = $merged", merged=merged)
            return
        for first, second in self._pairs():
            columns = left.column(first), right.column(second)
            if (
                len({stored_as(own) for own in columns}) > 1
                or len({str(own.dt.tz) for own in columns if own.dtype.kind == "M"}) > 1
            ):
                if "text" not in map(stored_as, columns):
                    raise NoCounterpart(f"The two tables store {first} as different types")
                for table, column in zip(("data", "other"), columns, strict=True):
                    if (texts := as_text(code, column, own := column_code(first, table))) != own:
                        code.write("$own = $texts", own=own, texts=texts)
        code.write(
            """
            in_first = data.dropna(subset=$keys).set_index($keys).index
            unmatched = other[~other.set_index($keys).index.isin(in_first)]
            matched = $merged
            data = pd.concat([matched, unmatched], ignore_index=True)
            """,
            keys=keys,
            merged=merged,
        )

    def _pairs(self) -> list[tuple[str, str]]:
        return list(zip(self.on, self.right_on, strict=True))

    def _joined(self, left: Dataset, right: Dataset) -> Dataset:
        codes = key_codes(left, right, self._pairs())
        n_matches = codes.totals(codes.right)[codes.left]
        n_lone = len(left) - np.count_nonzero(n_matches)
        left_totals = codes.totals(codes.left)
        lone_right = np.flatnonzero(left_totals[codes.right] == 0)
        notes = [
            f"With no match on {listed(self.on)}: {n_lone:,} of the first table's "
            f"{count(len(left), 'row')}, and {len(lone_right):,} of the second's {len(right):,}."
        ]
        if self.how == "anti":
            rows = np.flatnonzero(n_matches == 0)
            return table_of(list(_columns(left, rows)), notes)

        copies = n_matches if self.how == "inner" else np.maximum(n_matches, 1)
        size = int(copies.sum()) + len(lone_right) * (self.how == "full")
        check_result(size, len(left.fields) + len(right.fields) - len(self.on))
        if (repeats := copies.max() > 1) and not self.multiply:
            raise Ambiguous(
                f"{listed(self.right_on)} repeats in the second table, so the first table's "
                f"{count(len(left), 'row')} would become {size:,}. To keep a row for each, summarise "
                "the second table first. Otherwise allow repeated rows (multiply=True)."
            )
        left_rows, right_rows = _pair_rows(codes, n_matches, copies)
        if self.how == "full":
            left_rows = np.append(left_rows, np.full(len(lone_right), NO_ROW))
            right_rows = np.append(right_rows, lone_right)

        columns = []
        for field, values in _columns(left, left_rows):
            if field.name in self.on:
                other = right.column(dict(self._pairs())[field.name])
                values = (
                    _filled(values, _taken(other, lone_right)) if self.how == "full" else values
                )
                is_unique = len(self.on) == 1 and left_totals.max() == 1
                field = as_key(field, len(left), is_unique=is_unique)
            columns.append((field, values))
        added = list(_columns(right, right_rows, self.right_on))
        if clashes := [field.name for field, _ in added if field.name in left.fields]:
            notes.append(f"Both tables have {listed(clashes)}. The second's has a number added.")
        columns = _with_single_roles([*columns, *added])
        events = [
            {field.name for field, _ in side} if is_repeated else set()
            for side, is_repeated in (
                (added, repeats),
                (columns[: len(left.fields)], left_totals.max() > 1),
            )
        ]
        unchanged = left.fields if size == len(left) and copies.min() == 1 else ()
        return without_hindsight(table_of(columns, notes, unchanged), events)


def join(
    left: Tabular,
    right: Tabular,
    on: str | Sequence[str] | Mapping[str, str] | None = None,
    how: How = "left",
    **options: Any,
) -> Dataset:
    """`left` with the fields of the rows of `right` that have the same `on`. Missing keys never match.

    Parameters
    ----------
    left, right
        Datasets or DataFrames.
    on
        The key field or fields. `{"id": "customer"}` matches fields of different names.
    how
        "left", "inner", "full" or "anti".
    **options
        Those of `Join`. A join that would repeat rows of `left` is refused unless
        `multiply=True`.

    Examples
    --------
    >>> orders = pd.DataFrame({"customer": ["Ann", "Ann", "Bo"], "paid": [5, 7, 4]})
    >>> towns = pd.DataFrame({"customer": ["Ann", "Bo"], "town": ["Ely", "Rye"]})
    >>> join(orders, towns, on="customer").frame["town"].tolist()
    ['Ely', 'Ely', 'Rye']
    """
    if isinstance(on, Mapping):
        options["right_on"] = list(on.values())
    operation = Join.parse({"on": on, "how": how} | options)
    second = _with_plain_keys(right, operation.right_on or operation.on)
    return operation.apply(as_dataset(left), second)


def _with_plain_keys(table: Tabular, keys: Sequence[str]) -> Dataset:
    """`as_dataset`, but text keys are not sorted into categories, which is slow: they are only matched."""
    if not isinstance(table, pd.DataFrame) or not table.columns.is_unique:
        return as_dataset(table)
    texts = [name for name in keys if name in table and table[name].dtype == "str"]
    data = as_dataset(table.drop(columns=texts))
    frame = data.frame.assign(**{name: table[name].array for name in texts})
    return Dataset(frame, data.fields | {name: Field(name=name, level="text") for name in texts})


def _namesakes(names: Sequence[str], table: Dataset) -> tuple[str, ...]:
    known = {same_name(name): name for name in table.fields}
    return tuple(
        name if name in table.fields else known.get(same_name(name), name) for name in names
    )


def _matches(
    table: Dataset, names: Sequence[str], codes: KeyCodes, own: Ints, other: Ints
) -> dict[str, str]:
    """One table's side of the check, in words."""

    def rows_with_examples(chosen: Mask) -> str:
        keys = table.frame[list(names)][chosen].head(1_000).drop_duplicates().head(3)
        shown = (" / ".join(map(code_text, row)) for row in keys.itertuples(index=False))
        examples = ", ".join(quoted(key.removesuffix(" 00:00:00"), 24) for key in shown)
        return f"{chosen.sum():,}" + f", such as {examples}" * bool(examples)

    is_matched = codes.totals(other)[own] > 0
    return {
        "Key": listed(names),
        "Rows": f"{len(own):,}",
        "Matched": f"{is_matched.sum():,}",
        "Unmatched": rows_with_examples(~is_matched & (own >= 0)),
        "With no key": f"{(own < 0).sum():,}",
        "With a repeated key": rows_with_examples(codes.totals(own)[own] > 1),
    }


def _pair_rows(codes: KeyCodes, n_matches: Ints, copies: Ints) -> tuple[Ints, Ints]:
    """For each row of the result, its row in each table, in the first table's order."""
    totals = codes.totals(codes.right)
    by_key = np.append(_in_order_of_keys(codes), NO_ROW)
    starts = np.count_nonzero(codes.right < 0) + totals.cumsum() - totals
    first = np.where(n_matches > 0, starts[codes.left], NO_ROW)
    if (copies == 1).all():
        return np.arange(len(copies)), by_key[first]
    places = np.repeat(first - (copies.cumsum() - copies), copies) + np.arange(copies.sum())
    return np.repeat(np.arange(len(copies)), copies), by_key[places]


def _in_order_of_keys(codes: KeyCodes) -> Ints:
    """The second table's rows, as a stable argsort gives them but several times as fast.

    SciPy puts the cells of a sparse matrix in order by a counting sort.
    """
    n_rows = len(codes.right)
    cells = np.ones(n_rows, np.bool_), (codes.right + 1, np.arange(n_rows))
    return scipy.sparse.csr_array(cells, (codes.n_keys + 1, n_rows)).indices.astype(np.int64)


def _columns(table: Dataset, rows: Ints, skipped: Sequence[str] = ()) -> Iterator[Column]:
    is_whole = len(rows) == len(table) and np.array_equal(rows, np.arange(len(table)))
    for name, field in table.fields.items():
        if name not in skipped:
            yield field, table.column(name) if is_whole else _taken(table.column(name), rows)


def _taken(column: pd.Series, rows: Ints) -> pd.Series:
    """The values at `rows`, missing at NO_ROW."""
    has_gaps = bool((rows == NO_ROW).any())
    if has_gaps and column.dtype.kind in "iu" and column.abs().max() > 2**53:
        column = column.convert_dtypes()  # floats would round them
    if isinstance(column.dtype, np.dtype):
        return pd.Series(
            pd.api.extensions.take(column.to_numpy(), rows, allow_fill=has_gaps), copy=False
        )
    return pd.Series(column.array.take(rows, allow_fill=has_gaps), copy=False)


def _filled(keys: pd.Series, last: pd.Series) -> pd.Series:
    """The keys of a full join, whose `last` rows come from the second table."""
    if not len(last):
        return keys
    return pd.concat([keys.iloc[: -len(last)], last], ignore_index=True)


def _with_single_roles(columns: list[Column]) -> list[Column]:
    """Only one field can be the target, the weight or the partition. A summary's target wins."""
    holders: dict[str, Field] = {}
    for field, _ in sorted(columns, key=lambda column: not column[0].after):
        if field.role not in ("input", "none"):
            holders.setdefault(field.role, field)
    return [
        (field if holders.get(field.role, field) is field else field.but(role="none"), values)
        for field, values in columns
    ]
