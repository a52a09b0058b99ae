"""scikit-learn's X, y and sample weights as one Dataset, whose levels follow the columns' types."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array, column_or_1d

from analytics.arrays import Floats
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.fields import Field, Level
from analytics.errors import InputError
from analytics.words import count

NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")  # as pandas names them


def as_frame(X: Any) -> tuple[pd.DataFrame, bool]:
    """X as a DataFrame, and whether its columns had names. If not, they are x0, x1 and so on."""
    if hasattr(type(X), "to_pandas"):  # a table of polars or Arrow
        X = X.to_pandas()
    if not isinstance(X, pd.DataFrame):
        # NumPy would turn a list's numbers into text, if it held any text.
        dtype = object if isinstance(X, list | tuple) else None
        X = pd.DataFrame(check_array(X, dtype=dtype, ensure_all_finite=False, input_name="X"))
    is_text = [isinstance(name, str) for name in X.columns.tolist()]
    if not any(is_text):
        return X.set_axis([f"x{place}" for place in range(len(is_text))], axis=1), False
    if not all(is_text):
        raise InputError("Some of X's column names are text and some are not. Make them all text.")
    return X, True


def with_numbers(X: pd.DataFrame) -> pd.DataFrame:
    """A copy in which numbers are numbers, even in a column of Python objects with gaps."""
    frame = X.copy(deep=False)
    for place, dtype in enumerate(X.dtypes.tolist()):
        if dtype.kind == "c":
            raise InputError(f"Complex data not supported, but {X.columns[place]} holds some.")
        if dtype.type is np.object_ and pd.api.types.infer_dtype(X.iloc[:, place]) in NUMBERS:
            frame.isetitem(place, X.iloc[:, place].to_numpy(np.float64, na_value=np.nan))
        elif dtype.type is np.object_:
            frame.isetitem(place, X.iloc[:, place].infer_objects().array)
    return frame


def training_table(X: pd.DataFrame, y: Any, sample_weight: Any, *, classes: bool) -> Dataset:
    """The inputs, the target and any weight. Rows are matched by position, as in scikit-learn."""
    if y is None:
        raise InputError("This estimator requires y to be passed, but the target y is None.")
    if len(X) < 2 or not len(X.columns):
        raise InputError(
            f"X has {count(len(X), 'sample')} and {count(len(X.columns), 'column')}, "
            "but a fit needs at least two samples and a column."
        )
    frame = with_numbers(X)
    fields = {
        name: Field(name=name, level=_level(dtype))
        for name, dtype in zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True)
    }
    target, values = _unused_name(y, "y", fields), _vector(y, "y", len(X))
    frame[target] = values.infer_objects().array if classes else _numbers(values, "y")
    is_ordered = getattr(values.dtype, "ordered", False)
    level: Level = "continuous" if not classes else "ordinal" if is_ordered else "nominal"
    fields[target] = Field(name=target, level=level, role="target")
    weights = None
    if sample_weight is not None:
        name = _unused_name(sample_weight, "weight", fields)
        frame[name] = weights = _weights(sample_weight, len(X))
        fields[name] = Field(name=name, level="continuous", role="weight")
    data = as_dataset(frame, fields)
    if classes:
        _check_classes(data.column(target), weights)
    return data


def _level(dtype: Any) -> Level:
    if dtype.kind in "iuf":
        return "continuous"
    if dtype.kind in "mM":
        return "date"
    return "flag" if dtype.kind == "b" else "ordinal" if getattr(dtype, "ordered", 0) else "nominal"


def _vector(values: Any, name: str, rows: int) -> pd.Series:
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if not isinstance(values, pd.Series | pd.Categorical):
        values = column_or_1d(values, input_name=name, warn=True)
    if len(values) != rows:
        raise InputError(f"X has {rows:,} rows, but {name} has {len(values):,}.")
    return values if isinstance(values, pd.Series) else pd.Series(values)


def _numbers(column: pd.Series, name: str) -> Floats:
    try:
        numbers: Floats = column.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must hold numbers: {error}.") from None
    if not np.isfinite(numbers).all():
        raise InputError(f"Input {name} contains NaN or infinity. Leave those rows out.")
    return numbers


def _weights(given: Any, rows: int) -> Floats:
    each = np.full(rows, given) if np.isscalar(given) else given
    weights = _numbers(_vector(each, "sample_weight", rows), "sample_weight")
    if weights.min() < 0:
        raise InputError("A sample weight says how often its row counts, so none can be negative.")
    if not weights.any():
        raise InputError("Every sample weight is zero, so there is nothing to learn from.")
    return weights


def _check_classes(y: pd.Series, weights: Floats | None) -> None:
    if y.array.isna().any():
        raise InputError("Input y contains NaN or blank text. Leave out the rows with no class.")
    if y.dtype.kind == "f" and (_numbers(y, "y") % 1).any():
        raise InputError("y holds continuous numbers, not classes. Use a Regressor.")
    if weights is not None:
        y = y[weights > 0]
    codes = y.array.codes if isinstance(y.dtype, pd.CategoricalDtype) else y.to_numpy()
    if (codes == codes[0]).all():
        raise InputError(f"y has only one class to learn from, “{y.iloc[0]}”. Add others.")


def _unused_name(values: Any, otherwise: str, taken: Collection[str]) -> str:
    """A Series keeps its own name, for the model's report."""
    own = values.name if isinstance(values, pd.Series) else None
    name = own if own and isinstance(own, str) else otherwise
    while name in taken:
        name += "_"
    return name
