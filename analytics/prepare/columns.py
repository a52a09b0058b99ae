"""How steps choose, read and name fields."""

from collections.abc import Container, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.cases import NO_TARGET, Cases, encode
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.report import Notice
from analytics.base.step import INTO_TARGET
from analytics.base.variable import Variable
from analytics.base.weights import weights_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field, Role, code_text
from analytics.dataset.inference import FREE_TEXT, IDENTIFIER, THIN
from analytics.errors import InputError
from analytics.words import listed

NUMBERS = ("continuous", "ordinal")
CATEGORIES = ("flag", "nominal", "ordinal")
PREPARED = "has a prepared version"


def fields_option(help: str, blank: str = "choose fields", **settings: Any) -> Any:
    return option((), "Fields", help, widget="fields", blank=blank, **settings)


def chosen_fields(
    data: Dataset, names: Iterable[str], default: Iterable[str] | None = None
) -> list[str]:
    """The named fields, checked to exist, or else the `default` ones."""
    found = [data.field(name).name for name in dict.fromkeys(names)]
    if not found and default is None:
        raise InputError("Choose at least one field.")
    return found or list(default or ())


def unused_name(data: Dataset, name: str, taken: Container[str] = ()) -> str:
    if name in data.fields or name in taken:
        raise InputError(f"There is already a field called “{name}”. Drop or rename it first.")
    return name


def is_too_incomplete(field: Field) -> bool:
    """Whether only its missing values keep it from being an input."""
    return field.role == "none" and field.caveat.endswith("% missing")


def is_usable_once_prepared(field: Field) -> bool:
    """Whether nothing but the form of its values speaks against it as an input."""
    return field.caveat in ("", FREE_TEXT, IDENTIFIER, THIN, PREPARED) or (
        field.role == "input" or is_too_incomplete(field)
    )


def texts_of(data: Dataset, name: str) -> pd.Categorical:
    """A field's values as the user sees them: labels for codes, and numbers and dates written out."""
    column, field = data.column(name), data.field(name)
    coded = pd.Categorical(column)
    if coded.categories.inferred_type == "string" and not field.value_labels:
        return coded
    texts = field.labels(coded.categories.tolist())
    return coded.rename_categories([text.removesuffix(" 00:00:00") for text in texts])


def with_codes(field: Field, texts: Sequence[str]) -> list[str]:
    """Typed values, and the codes of any that are labels."""
    codes = (code for code, label in field.value_labels.items() if label in texts)
    return [*texts, *map(code_text, codes)]


def variable_of(data: Dataset, name: str) -> Variable:
    return Variable.learn(data.field(name), data.column(name))


def target_of(train: Dataset) -> str:
    if not (names := train.with_role("target")):
        raise InputError("It needs a target. Choose one, or put this step after the one making it.")
    return names[0]


def without_target(train: Dataset, names: Sequence[str]) -> tuple[list[str], list[Notice]]:
    """Leave out the target and its sources, since made-up values would falsify test scores."""
    fields = map(train.field, names)
    spared = [f.name for f in fields if f.role == "target" or f.caveat == INTO_TARGET]
    text = f"{listed(spared)} left unchanged: a model must be judged on the target's true values."
    return [name for name in names if name not in spared], [Notice(text=text)] if spared else []


def cases_of(train: Dataset, names: Iterable[str], target: str | None, seed: int) -> Cases:
    """Training rows as a method sees them. Infinite values count as missing."""
    outcome = variable_of(train, target) if target else NO_TARGET
    usable = weights_of(train) > 0
    if target:
        usable &= np.isfinite(outcome.encode(train.column(target)))
    if usable.sum() < 2:
        having = f" with a value of {target}" if target else ""
        raise InputError(f"It needs at least two training rows{having}.")
    train = train.take(usable)
    cases = Cases.of(train, tuple(variable_of(train, name) for name in sorted(names)), outcome)
    cases.x[np.isinf(cases.x)] = np.nan
    return cases.but(seed=seed)


def can_score(model: Model, data: Dataset) -> bool:
    return all(variable.name in data.fields for variable in model.inputs)


def encode_finite(inputs: Sequence[Variable], data: Dataset) -> Floats:
    """Rows by inputs, with infinite values as missing."""
    x = encode(inputs, data)
    x[np.isinf(x)] = np.nan
    return x


def retire(data: Dataset, names: Iterable[str], caveat: str) -> Dataset:
    """Stop these fields being inputs, unless chosen. They stay in the table."""
    fields = (data.fields[name] for name in names if name in data.fields)
    inputs = (field for field in fields if field.role == "input")
    return data.described(*(field.but(role="none", caveat=caveat) for field in inputs))


def open_ended_dates(column: pd.Series) -> pd.Series:
    """The dates in the year 9999, which databases use for an end that has not come yet."""
    return column[column.dt.year == 9999] if column.dtype.kind == "M" else column.iloc[:0]


def derived_field(data: Dataset, source: str, name: str, **settings: Any) -> Field:
    """A new field made from `source`, and an input if that is."""
    old = data.field(source)
    role: Role = "input" if old.role == "input" else "none"
    return Field(name=unused_name(data, name), role=role, caveat=old.caveat, **settings)
