"""A Dataset is a table of values together with a description of each of its fields."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from dataclasses import field as attribute
from difflib import get_close_matches
from functools import lru_cache
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analytics.arrays import Ints, Mask
from analytics.companions import drawn
from analytics.dataset.fields import Code, Field, Role, code_text
from analytics.dataset.grouping import Grouping
from analytics.dataset.inference import infer_field
from analytics.errors import InputError
from analytics.words import count, listed

Result = TypeVar("Result")
MAX_CACHED = 32
EMPTY = pa.scalar("", pa.large_string())
NOT_TEXT = ("boolean", "integer", "floating", "mixed-integer-float")  # as pandas names them


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table and its fields. The frame holds codes and NA; the fields hold the codes' labels.

    `read_table` and `sample` give one. It never changes: its methods return copies.

    Examples
    --------
    >>> golf = sample("golf")
    >>> golf
    <Dataset: 14 rows, 5 fields (outlook, temperature, humidity, windy and play), target play>
    >>> golf.frame.shape
    (14, 5)
    """

    frame: pd.DataFrame
    fields: dict[str, Field]
    notes: tuple[str, ...] = ()  # what reading the file involved
    # By field and row, what the file held where it was read as missing: None, or a missing code.
    missing_text: Mapping[str, pd.Categorical] = attribute(default_factory=dict)
    grouping: Grouping | None = None  # what a partition keeps together, and so every fold must
    whole: "Dataset | None" = attribute(default=None, repr=False)  # that these rows were taken from
    _columns: dict[str, pd.Series] = attribute(default_factory=dict, init=False, repr=False)
    _results: dict[Hashable, Any] = attribute(default_factory=dict, init=False, repr=False)

    def __getstate__(self) -> dict[str, Any]:
        """A few rows are sent or saved without the table that they were taken from."""
        return vars(self) | {"whole": None}

    def __len__(self) -> int:
        return len(self.frame)

    def __repr__(self) -> str:
        names = f" ({listed(self.fields, 5)})" if self.fields else ""
        target = f", target {self.target}" if self.target else ""
        return f"<Dataset: {count(len(self), 'row')}, {count(len(self.fields), 'field')}{names}{target}>"

    def _repr_html_(self) -> str:
        return drawn("dataset", self)

    def field(self, name: str) -> Field:
        """One field's level, role and labels.

        Parameters
        ----------
        name
            The field's name.

        Examples
        --------
        >>> golf = sample("golf")
        >>> golf.field("play").level
        'flag'
        """
        if name not in self.fields:
            known = {other.lower(): other for other in self.fields}
            close = get_close_matches(str(name).lower(), known, n=1)
            hint = f" Did you mean “{known[close[0]]}”?" if close else ""
            raise InputError(f"The data has no field called “{name}”.{hint}")
        return self.fields[name]

    def column(self, name: str) -> pd.Series:
        """One field's values. They are cached, since building a Series is much of a small fit.

        Parameters
        ----------
        name
            The field's name.

        Examples
        --------
        >>> golf = sample("golf")
        >>> golf.column("play").value_counts().to_dict()
        {'yes': 9, 'no': 5}
        """
        if name not in self._columns:
            self._columns[name] = self.frame[self.field(name).name]
        return self._columns[name]

    def remembered(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """Cache something costly that depends on these rows, such as a model.

        Parameters
        ----------
        key
            What to keep it under.
        compute
            Works it out, the first time that it is asked for.

        Examples
        --------
        >>> golf = sample("golf")
        >>> golf.remembered("size", lambda: 14), golf.remembered("size", lambda: 0)
        (14, 14)
        """
        if key not in self._results:
            self._results[key] = compute()
            if len(self._results) > MAX_CACHED:
                del self._results[next(iter(self._results))]
        result: Result = self._results[key]
        return result

    def _with_cached(self, columns: dict[str, pd.Series]) -> Self:
        self._columns.update(columns)
        return self

    def with_role(self, role: Role) -> list[str]:
        """The names of the fields that have this role.

        Parameters
        ----------
        role
            Such as "input", "target", "weight" or "none".

        Examples
        --------
        >>> golf = sample("golf")
        >>> golf.with_role("input")
        ['outlook', 'temperature', 'humidity', 'windy']
        """
        return [name for name, field in self.fields.items() if field.role == role]

    @property
    def target(self) -> str | None:
        """The first field whose role is target.

        Examples
        --------
        >>> sample("golf").target
        'play'
        """
        return next(iter(self.with_role("target")), None)

    def take(self, rows: Ints | Mask) -> Self:
        """The rows at these positions. The index keeps each row's place in the original table.

        Parameters
        ----------
        rows
            An array of positions, or of True and False for each row.

        Examples
        --------
        >>> golf = sample("golf")
        >>> golf.take(np.array([2, 0])).frame.index.tolist()
        [2, 0]
        """
        if rows.dtype == np.bool_ and rows.all():
            return self
        missing_text = {name: cells[rows] for name, cells in self.missing_text.items()}
        whole = self if self.whole is None else self.whole
        return replace(self, frame=self.frame.iloc[rows], missing_text=missing_text, whole=whole)

    def select(self, names: Iterable[str]) -> Self:
        """A copy with only these fields.

        Parameters
        ----------
        names
            The fields to keep, in order.

        Examples
        --------
        >>> golf = sample("golf")
        >>> golf.select(["outlook", "play"])
        <Dataset: 14 rows, 2 fields (outlook and play), target play>
        """
        fields = {name: self.field(name) for name in names}
        return replace(self, frame=self.frame[list(fields)], fields=fields)

    def edit(self, name: str, **changes: Any) -> Self:
        """A copy in which one field has, say, another `level` or `role`.

        Parameters
        ----------
        name
            The field's name.
        **changes
            New values of its `level`, `role`, `label` or `value_labels`.

        Examples
        --------
        >>> golf = sample("golf")
        >>> golf.edit("outlook", role="none").field("outlook").role
        'none'
        """
        return self.described(Field.model_validate(dict(self.field(name)) | changes))

    def described(self, *fields: Field) -> Self:
        """A copy with the same values, in which these fields replace those of the same names.

        Parameters
        ----------
        *fields
            The new descriptions.

        Examples
        --------
        >>> golf = sample("golf")
        >>> labelled = golf.field("play").but(label="Did they play?")
        >>> golf.described(labelled).field("play").label
        'Did they play?'
        """
        changes = {field.name: field for field in fields}
        return replace(self, fields=self.fields | changes)._with_cached(self._columns)

    def assign(self, name: str, values: Any, field: Field | None = None) -> Self:
        """A copy with a column added or replaced; without `field`, its level is inferred.

        Parameters
        ----------
        name
            The field's name.
        values
            One for each row, in order.
        field
            Its level, role and labels.

        Examples
        --------
        >>> golf = sample("golf")
        >>> golf.assign("sunny", golf.column("outlook") == "sunny").field("sunny").level
        'flag'
        """
        field = field.but(name=name) if field else infer_field(name, pd.Series(values))
        return self.assign_all([(field, values)])

    def assign_all(self, columns: Sequence[tuple[Field, Any]]) -> Self:
        """Add or replace many columns at once; one at a time, a wide table takes minutes.

        Parameters
        ----------
        columns
            Pairs of a field and its values.

        Examples
        --------
        >>> golf = sample("golf")
        >>> day = Field(name="day", level="continuous")
        >>> golf.assign_all([(day, range(14))]).column("day").tolist()[:3]
        [0, 1, 2]
        """
        if not columns:
            return self
        arrays = {name: column.array for name, column in self.frame.items()}
        for field, values in columns:
            column = pd.Series(getattr(values, "array", values), self.frame.index, copy=False)
            arrays[field.name] = compact(column).array
        fields = self.fields | {field.name: field for field, _ in columns}
        frame = pd.DataFrame(arrays, self.frame.index, copy=False)
        return replace(self, frame=frame, fields=fields)


def as_dataset(
    data: Dataset | pd.DataFrame, declared: Mapping[str, Field] | None = None
) -> Dataset:
    """A copy ready for modelling: rows numbered from 0, text as categories, every column a field."""
    notes: tuple[str, ...] = ()
    missing_text: Mapping[str, pd.Categorical] = {}
    if isinstance(data, Dataset):
        data, declared, notes, missing_text = data.frame, data.fields, data.notes, data.missing_text
    if not isinstance(data, pd.DataFrame):
        raise InputError("The data must be a pandas DataFrame, or a table from read_table.")
    names = list(map(str, given := data.columns.tolist()))
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise InputError(f"Two fields are called “{repeated}”. Rename one of them.")

    frame = data.reset_index(drop=True)
    if names != given:
        frame.columns = pd.Index(names)
    columns, fields = {}, {}
    for index, (name, original) in enumerate(list(frame.items())):
        column = columns[name] = compact(original)
        if column is not original:
            frame.isetitem(index, column.array)
        fields[name] = (declared or {}).get(name) or infer_field(name, column)
    return Dataset(frame, fields, notes, missing_text)._with_cached(columns)


def is_missing_code(column: pd.Series, ranges: Iterable[tuple[Code, Code]]) -> Mask:
    """Which values lie in the ranges that a file declares missing."""
    found = np.zeros(len(column), np.bool_)
    for low, high in ranges:
        if isinstance(low, str):
            found |= column.isin([low]).to_numpy()
        elif column.dtype.kind in "iuf":
            found |= column.between(low, high).to_numpy(np.bool_, na_value=False)
    return found


def distinct_values(column: pd.Series) -> tuple[Ints, pd.Index]:
    """Each row's index among the column's values, or -1; and those. Categories are not hashed."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array.codes, column.dtype.categories
    codes, found = pd.factorize(column)
    return codes, found


def compact(column: pd.Series) -> pd.Series:
    """Text as sorted categories, so that it is hashed once. Blank text is missing."""
    if column.dtype.type is np.object_:
        column = column.infer_objects()
    if column.dtype.kind in "biufmM":
        return column
    if isinstance(column.dtype, pd.CategoricalDtype):
        blank = [code for code in column.dtype.categories.tolist() if not str(code).strip()]
        return column.cat.remove_categories(blank) if blank else column

    codes, categories = _sorted_codes(column)
    dtype = _cached_dtype(*categories) if len(categories) <= 50 else _dtype(categories)
    coded = pd.Categorical.from_codes(codes, dtype=dtype, validate=False)
    return pd.Series(coded, column.index, name=column.name, copy=False)


def _sorted_codes(column: pd.Series) -> tuple[Ints, Any]:
    """Each row's index among the sorted values, or -1; and those, as all numbers or all text."""
    if isinstance(column.array, pd.arrays.ArrowStringArray):  # usual, and quicker in Arrow
        coded = column.array.__arrow_array__().dictionary_encode().combine_chunks()
        codes = (coded.indices.fill_null(-1) if coded.null_count else coded.indices).to_numpy()
        values = coded.dictionary
        is_blank = pc.or_(pc.utf8_is_space(values), pc.equal(values, EMPTY))
        order = pc.array_sort_indices(values).to_numpy()
        order = order[~is_blank.to_numpy(zero_copy_only=False)[order]]
        recode = np.full(len(values) + 1, -1, np.int32 if len(values) > 126 else np.int8)
        recode[order] = np.arange(len(order))
        # Strings that are made in order lie in order in memory, so each later pass is quicker.
        return recode.take(codes), values.take(order).to_numpy(zero_copy_only=False)
    try:
        codes, found = column.array.factorize()
    except TypeError:  # cells that hold lists, as baskets may
        codes, found = column.map(_list_as_text).array.factorize()
    values = list(found.to_numpy(object))
    if pd.api.types.infer_dtype(values) not in NOT_TEXT:
        values = [code_text(value) for value in values]
    categories = sorted({value for value in values if str(value).strip()})
    new_codes = {value: index for index, value in enumerate(categories)}
    return np.array([new_codes.get(value, -1) for value in values] + [-1]).take(codes), categories


def _list_as_text(cell: Any) -> Any:
    return "; ".join(sorted(map(code_text, cell))) if pd.api.types.is_list_like(cell) else cell


def _dtype(categories: Any) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(pd.Index(categories, dtype=object))


@lru_cache(maxsize=256, typed=True)
def _cached_dtype(*categories: Any) -> pd.CategoricalDtype:
    """Fields often share their categories, such as No and Yes, and pandas is slow to check them."""
    return _dtype(categories)
