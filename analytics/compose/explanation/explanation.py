"""The Shapley values of some rows, with the scale on which they add up."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.variable import Variable
from analytics.words import count, number

Scale = Literal["prediction", "probability", "log odds", "class score", "linear predictor"]
Working = Literal["exact", "rescaled", "sampled"]
LINK_SCALES = ("log odds", "class score", "linear predictor")
BASE = "base"
NO_CAUSE = (
    "This explains the model, and shows no cause: changing a value in real life need not change "
    "what happens."
)
ROUNDING = 1e-12  # as a share of a row's largest figure


@dataclass(frozen=True)
class Explanation:
    """For each row, `base` and the row's `values` add up to its prediction, on the `scale`."""

    fields: tuple[str, ...]
    base: float
    values: Floats  # rows by fields
    errors: Floats | None  # the standard errors of sampled values
    scale: Scale
    working: Working
    background_rows: int  # how many training rows the base is the average of
    target: Variable
    of_class: int | None

    @property
    def totals(self) -> Floats:
        return np.asarray(self.base + self.values.sum(axis=1))

    @property
    def counted(self) -> Floats:
        """The values, with those that are only rounding error as zero."""
        sizes = np.abs(self.values)
        largest = sizes.max(axis=1, keepdims=True, initial=abs(self.base))
        return np.where(sizes > ROUNDING * largest, self.values, 0)

    @property
    def is_linked(self) -> bool:
        """Whether the values add up to something other than the prediction itself."""
        return self.scale in LINK_SCALES

    @property
    def unit(self) -> str:
        """Of the values, as a page shows them."""
        units = {"probability": "Percentage points", "prediction": "Change"}
        return units.get(self.scale, self.scale.capitalize())

    def amount(self, value: float, *, signed: bool = True) -> str:
        """A value in that unit."""
        if self.scale == "prediction":
            size = number(abs(value))
        else:
            size = f"{abs(value):.2f}" if self.is_linked else f"{100 * abs(value):.1f}"
        return ("−" if value < 0 else "+" if value and signed else "") + size

    @property
    def label(self) -> str:
        return "" if self.of_class is None else self.target.labels[self.of_class]

    @property
    def subject(self) -> str:
        """What the values add up to, to follow "the"."""
        if self.scale == "prediction":
            return f"predicted {self.target.name}"
        if self.scale == "linear predictor":
            return f"linear predictor of {self.target.name}"
        return f"{self.scale.removeprefix('class ')} of “{self.label}”"

    @property
    def method_note(self) -> str:
        """How the values were found, in a sentence or two."""
        rows = count(self.background_rows, "training row")
        text = {
            "exact": f"These are exact Shapley values, measured from the average over {rows}.",
            "rescaled": f"These are exact Shapley values for the {rows} as balanced, rescaled by "
            "the correction to the true class shares so that they add up to the corrected probability.",
            "sampled": f"These Shapley values are sampled, against {rows} chosen to be typical.",
        }[self.working]
        if self.scale == "class score":
            text += " A class's score is the log of its probability, less the mean of all the classes' logs."
        return text

    def frame(self) -> pd.DataFrame:
        """A column for each field, and last one for the base. `attrs` says what they add up to."""
        base = BASE
        while base in self.fields:
            base += "_"
        table = pd.DataFrame(
            np.column_stack([self.values, np.full(len(self.values), self.base)]),
            columns=[*self.fields, base],
        )
        table.attrs = {
            "scale": self.scale,
            "class": None if self.of_class is None else self.target.categories[self.of_class],
            "base": base,
            "method": self.working,
            "description": f"Each row adds up to the {self.subject}. {self.method_note}",
        }
        return table
