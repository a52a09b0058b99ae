"""What every table operation is, and how it describes the fields of its result."""

from abc import abstractmethod
from collections.abc import Container, Iterable, Sequence
from typing import Annotated, Any, ClassVar, Self

import pandas as pd
from pydantic import BeforeValidator

from analytics.base.options import Options
from analytics.base.report import Block
from analytics.dataset.dataset import Dataset, compact
from analytics.dataset.fields import Field
from analytics.dataset.inference import (
    IDENTIFIER,
    IDENTIFIER_NAME,
    MIN_IDENTIFIER_ROWS,
    THIN,
    infer_field,
)
from analytics.errors import InputError
from analytics.pycode import NoCounterpart, RawCode, Script
from analytics.reading.limits import check_shape

Tabular = Dataset | pd.DataFrame
Column = tuple[Field, Any]  # with its values
RESULT = "The result would have"


def _as_names(given: Any) -> Any:
    if given is None:
        return ()
    return list(dict.fromkeys(map(str, given))) if pd.api.types.is_list_like(given) else [given]


Names = Annotated[tuple[str, ...], BeforeValidator(_as_names)]  # one field's name, or several


class TableOperation(Options):
    key: ClassVar[str]  # also the name of its function in `analytics`
    title: ClassVar[str]

    @abstractmethod
    def apply(self, *tables: Dataset) -> Dataset: ...

    def counterpart(
        self, code: Script, tables: Sequence[Dataset], others: Sequence[RawCode], made: Dataset
    ) -> None:
        """Write pandas that turns `data`, a copy of the first table, into `made`, for "Show the code".

        `others` are the variables of the other tables, which it must not change.
        """
        raise NoCounterpart

    def resolved(self, *tables: Dataset) -> Self:
        """The operation, with any option that the tables settle filled in. It may ask."""
        return self

    def checks(self, *tables: Dataset) -> list[Block]:
        """What to look at before it runs."""
        return []

    def name_for(self, names: Sequence[str]) -> str:
        """What to call the result of tables with these names."""
        return " + ".join(names) if len(names) > 1 else f"{names[0]}, {self.key}ed"

    @abstractmethod
    def in_words(self) -> str: ...


def table_of(
    columns: Sequence[Column], notes: Iterable[str] = (), unchanged: Container[str] = ()
) -> Dataset:
    """A Dataset of these columns. A name that is taken already gets a number.

    The `unchanged` fields have the very rows that they were described from.
    """
    fields: dict[str, Field] = {}
    values = {}
    for field, column in columns:
        name, number = field.name, 1
        while name in fields:
            name = f"{field.name}_{(number := number + 1)}"
        series = pd.Series(getattr(column, "array", column), copy=False)
        values[name] = compact(series) if series.dtype.name != "category" else series
        named = field.but(name=name)
        fields[name] = named if name in unchanged else _judged_again(named, values[name])
    frame = pd.DataFrame(values, copy=False)
    if not len(frame):
        raise InputError(" ".join([*notes, "That leaves no rows."]))
    return Dataset(frame, fields, tuple(notes))


def check_result(rows: int, fields: int) -> None:
    check_shape(rows, fields, RESULT, "Summarise or select from the tables first.")


def as_key(field: Field, n_rows: int, *, is_unique: bool) -> Field:
    """A key is no input if it tells every row apart, or is named like an identifier."""
    identifies = is_unique and n_rows >= MIN_IDENTIFIER_ROWS
    if field.level != "date" and (identifies or IDENTIFIER_NAME.search(field.name)):
        return field.but(role="none", caveat=IDENTIFIER)
    return field


def _judged_again(field: Field, column: pd.Series) -> Field:
    """Whether a field is usable depends on its rows. A role that was chosen for it stays."""
    is_automatic = field.caveat in (THIN, "is empty", "has only one value") or (
        field.caveat.endswith("% missing")
    )
    if field.role != ("none" if field.caveat else "input") or (field.caveat and not is_automatic):
        return field
    found = infer_field(field.name, column, None if field.level == "flag" else field.level)
    level = "nominal" if field.level == "flag" and found.level == "continuous" else found.level
    return field.but(level=level, role=found.role, caveat=found.caveat)
