"""scikit-learn's X, y and sample weights as one Dataset, whose levels follow the columns' types."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array, column_or_1d

from analytics.dataset.dataset import Dataset, compact
from analytics.dataset.fields import Field, Level, Role
from analytics.errors import InputError
from analytics.words import count

NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")  # as pandas names them


def as_frame(X: Any) -> pd.DataFrame:
    """X as a DataFrame with text for names. Columns that have none are x0, x1 and so on."""
    if not isinstance(X, pd.DataFrame):
        if hasattr(X, "to_pandas"):  # a table of polars or Arrow
            return as_frame(X.to_pandas())
        # NumPy would turn a list's numbers into text, if it held any text.
        dtype = object if isinstance(X, list | tuple) else None
        X = pd.DataFrame(check_array(X, dtype=dtype, ensure_all_finite=False, input_name="X"))
    if not has_names(X):
        X = X.set_axis([f"x{place}" for place in range(X.shape[1])], axis=1)
    return X


def has_names(X: Any) -> bool:
    return isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns.tolist())


def training_table(X: pd.DataFrame, y: Any, sample_weight: Any, *, classes: bool) -> Dataset:
    """The inputs, the target and any weight. Rows are matched by position, as in scikit-learn."""
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    if len(X) < 2 or not len(X.columns):
        raise InputError(
            f"X has {count(len(X), 'sample')} and {count(len(X.columns), 'column')}, "
            "but a fit needs at least two samples and a column."
        )
    if not X.columns.is_unique:
        repeated = X.columns[X.columns.duplicated()][0]
        raise InputError(f"Two columns of X are called “{repeated}”. Rename one of them.")
    columns, fields = {}, {}

    def add(name: str, column: pd.Series, level: Level, role: Role) -> None:
        columns[name], fields[name] = column.array, Field(name=name, level=level, role=role)

    for name, given in X.items():
        column = _typed(given, name)
        add(name, column, _level(column), "input")
    target = _classes(y, len(X)) if classes else _numbers(y, "y", len(X))
    level = _level(target) if target.dtype.kind in "bO" else "nominal" if classes else "continuous"
    add(_unused_name(y, "y", fields), target, level, "target")
    if sample_weight is not None:
        weights = _weights(sample_weight, len(X))
        add(_unused_name(sample_weight, "weight", fields), weights, "continuous", "weight")
        target = target[weights.to_numpy() > 0]
    if classes and _is_constant(target):
        raise InputError(f"y has only one class to learn from, “{target.iloc[0]}”. Add others.")
    return Dataset(pd.DataFrame(columns), fields)


def scoring_table(X: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """New rows, with their columns named and typed as the training rows' were."""
    columns = zip(names, X.items(), strict=True)
    return pd.DataFrame({name: _typed(column, name).array for name, (_, column) in columns})


def _typed(column: pd.Series, name: str) -> pd.Series:
    """Text as categories. Numbers stay numbers, even in a column of Python objects with gaps."""
    if column.dtype.type is np.object_ and pd.api.types.infer_dtype(column) in NUMBERS:
        return pd.Series(column.to_numpy(np.float64, na_value=np.nan))
    if (column := compact(column)).dtype.kind == "c":
        raise InputError(f"Complex data not supported, but {name} holds some.")
    return column


def _level(column: pd.Series) -> Level:
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return "ordinal" if dtype.ordered else "flag" if len(dtype.categories) == 2 else "nominal"
    return "flag" if dtype.kind == "b" else "date" if dtype.kind in "mM" else "continuous"


def _vector(values: Any, name: str, rows: int) -> pd.Series:
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if not isinstance(values, pd.Series | pd.Categorical):
        values = column_or_1d(values, input_name=name, warn=True)
    if len(values) != rows:
        raise InputError(f"X has {rows:,} rows, but {name} has {len(values):,}.")
    return values if isinstance(values, pd.Series) else pd.Series(values)


def _classes(y: Any, rows: int) -> pd.Series:
    column = _typed(_vector(y, "y", rows), "y")
    if column.array.isna().any():
        raise InputError("Input y contains NaN or blank text. Leave out the rows with no class.")
    if column.dtype.kind == "f":
        numbers = _numbers(column, "y", rows).to_numpy()
        if (numbers % 1).any():
            raise InputError("y holds continuous numbers, not classes. Use a Regressor.")
    return column


def _is_constant(column: pd.Series) -> bool:
    is_coded = isinstance(column.dtype, pd.CategoricalDtype)
    values = column.array.codes if is_coded else column.to_numpy()
    return bool((values == values[0]).all())


def _numbers(values: Any, name: str, rows: int) -> pd.Series:
    column = _vector(values, name, rows)
    if column.dtype != np.float64:
        try:
            column = pd.Series(_typed(column, name).astype(np.float64))
        except (TypeError, ValueError) as error:
            raise InputError(f"{name} must hold numbers. {error}") from None
    if not np.isfinite(column.to_numpy()).all():
        raise InputError(f"Input {name} contains NaN or infinity. Leave those rows out.")
    return column


def _weights(sample_weight: Any, rows: int) -> pd.Series:
    weights = _numbers(sample_weight, "sample_weight", rows)
    if not weights.to_numpy().any():
        raise InputError("Every sample weight is zero, so there is nothing to learn from.")
    return weights


def _unused_name(values: Any, otherwise: str, taken: Collection[str]) -> str:
    """A Series keeps its own name, for the model's report."""
    own = getattr(values, "name", None)
    name = own if own and isinstance(own, str) else otherwise
    while name in taken:
        name += "_"
    return name
