"""The columns that an estimator is given, which depend on what it can take."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.design import Design
from analytics.base.variable import SECONDS_A_DAY, Variable

CodingName = Literal["standardised", "unscaled", "none"]
LARGEST = 1e30  # scikit-learn's trees refuse a value that single precision cannot hold
DUMMIES = "a column of 0 and 1 for each category, and gaps filled in"
IN_WORDS: dict[CodingName, str] = {  # from the most done for the estimator to the least
    "standardised": f"standardised numbers, {DUMMIES}",
    "unscaled": f"numbers as they are, {DUMMIES}",
    "none": "the inputs as they are, in a DataFrame with categories and gaps",
}


def coding_for(estimator: Any) -> CodingName:
    """None for one that picks or codes its own columns; unscaled for one that takes no negatives."""
    if isinstance(estimator, Pipeline):
        steps = (step for _, step in estimator.steps if step not in (None, "passthrough"))
        return coding_for(next(steps))
    if isinstance(estimator, ColumnTransformer):
        return "none"
    # A search, a calibration or a vote hands its columns on.
    inner = [getattr(estimator, name, None) for name in ("estimator", "regressor")]
    inner += [member for _, member in getattr(estimator, "estimators", ())]
    if needs := {coding_for(own) for own in inner if hasattr(own, "fit")}:
        return next(name for name in reversed(IN_WORDS) if name in needs)
    if not hasattr(estimator, "__sklearn_tags__"):
        return "standardised"
    takes = get_tags(estimator).input_tags
    if takes.positive_only:
        return "unscaled"
    is_encoder = takes.categorical and not hasattr(estimator, "predict")
    return "none" if takes.string or is_encoder else "standardised"


@dataclass(frozen=True)
class InputCoding:
    name: CodingName
    inputs: tuple[Variable, ...]
    design: Design | None

    @classmethod
    def learn(cls, name: CodingName, cases: Cases) -> Self:
        if name == "none":  # in the order given, since a transformer may pick columns by place
            return cls(name, cases.inputs, None)
        design = Design.learn(cases)
        # By name, so that ties and random draws never depend on column order.
        columns = sorted(design.columns, key=lambda column: cases.inputs[column.input].name)
        scales = design.scales
        if name == "unscaled":
            scales = [scale._replace(centre=0, spread=1) for scale in scales]
        return cls(name, cases.inputs, Design(columns, scales))

    @property
    def columns(self) -> list[str]:
        return [column.name for column in (self.design.columns if self.design else self.inputs)]

    def table(self, x: Floats) -> Floats | pd.DataFrame:
        """Coded rows as the estimator takes them."""
        if self.design:
            return self.design.matrix(x, LARGEST)
        pairs = zip(self.inputs, x.T, strict=True)
        return pd.DataFrame({variable.name: _decoded(variable, own) for variable, own in pairs})


def _decoded(variable: Variable, values: Floats) -> Any:
    if variable.is_category:
        codes = np.nan_to_num(values, nan=-1).astype(np.intp)
        return pd.Categorical.from_codes(codes, list(variable.categories), variable.ordered)
    if variable.calendar:
        return pd.to_datetime(np.round(values * SECONDS_A_DAY), unit="s")
    return values
