"""Reshapes a number, usually to pull in a long tail."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.base.step import Learned, Lineage, Step
from analytics.base.variable import numbers_of
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.prepare.association import standardised
from analytics.prepare.columns import (
    NUMBERS,
    Change,
    Changes,
    Numbers,
    chosen,
    fields_option,
    successor,
    table,
    told,
    unused_name,
)
from analytics.words import listed, number

Function = Literal["log", "log10", "root", "inverse", "square", "logit", "z", "range", "best"]
CURVES: dict[str, tuple[str, Callable[[Floats], Floats]]] = {
    "log": ("log({})", np.log),
    "log10": ("log10({})", np.log10),
    "root": ("sqrt({})", np.sqrt),
    "inverse": ("1 / ({})", lambda x: np.where(x > 0, 1 / x, np.nan)),
    "square": ("({})^2", lambda x: np.where(x >= 0, x * x, np.nan)),
    "logit": ("logit({})", lambda x: np.log(x / (1 - x))),
    "line": ("{}", np.positive),
}
SHARES = (np.arange(500) + 0.5) / 500


class Transform(Step):
    """Makes a reshaped copy of a number. A log or root pulls in a long right tail."""

    key = "transform"
    title = "Transform numbers"
    group = "Transform"
    example = {"fields": ["visits", "income"], "function": "best"}

    fields: tuple[str, ...] = fields_option("Each gets a transformed copy.", levels=NUMBERS)
    function: Function = option(
        "log",
        "Function",
        "Most normal tries log, root, inverse, square and no change, "
        "and takes the one whose quantiles lie closest to a normal curve's.",
        labels={
            "log": "Natural log",
            "log10": "Log to base 10",
            "root": "Square root",
            "z": "Standardise",
            "range": "Rescale to 0–1",
            "best": "Most normal",
        },
    )
    offset: float | None = option(
        None,
        "Offset",
        "Added first. Automatic is 1 where zeros occur, and more where negative values do.",
        when={"function": ["log", "log10", "root", "inverse"]},
    )
    keep: bool = option(False, "Use both", "The original stays an input too.")

    def made_from(self) -> Lineage:
        return {f"{name}_{self.function}": (name,) for name in self.fields}

    def learn(self, train: Dataset, seed: int) -> Learned:
        names, changes, rows = chosen(train, self.fields), [], []
        for new, (name,) in self.made_from().items():
            numbers = Numbers.learn(train, name)
            curve = self._curve(numbers)
            if not curve.is_defined():
                raise InputError(
                    f"{curve.formula(name)} has no value for some rows, as {name} runs from "
                    f"{number(curve.low)} to {number(curve.high)}. Change the offset or function."
                )
            field = successor(train.field(name), unused_name(train, new), level="continuous")
            changes.append(Change(name, field.but(label=curve.formula(name)), curve.apply))
            after = Numbers(curve.at(numbers.values), numbers.weights)
            rows.append((new, curve.formula(name), numbers.skewness, after.skewness))
        moves = (f"from {row[2]:.2f} to {row[3]:.2f} in {row[0]}" for row in rows)
        report = told(
            f"Skewness goes {listed(moves, 3)}; a symmetric field has 0.",
            table("Transforms", ("Field", "Formula", "Skewness before", "Skewness after"), rows),
        )
        return Changes(changes, report, () if self.keep else names)

    def _curve(self, numbers: Numbers) -> "Curve":
        low, high = float(numbers.values.min()), float(numbers.values.max())
        if self.function == "best":
            return most_normal(numbers)
        if self.function == "z":
            return Curve("line", low, high, -numbers.mean, numbers.sd or 1)
        if self.function == "range":
            return Curve("line", low, high, -low, high - low or 1)
        if self.function == "logit":
            if low > 0 and high < 1:
                return Curve("logit", low, high)
            margin = (high - low) / 100 or 1  # the ends themselves have no logit
            return Curve("logit", low, high, margin - low, high - low + 2 * margin)
        if self.offset is not None and self.function != "square":
            return Curve(self.function, low, high, self.offset)
        return Curve.shifted(self.function, low, high)


@dataclass(frozen=True)
class Curve:
    """A function of (x + offset) / scale, learned on values from `low` to `high`."""

    kind: str
    low: float
    high: float
    offset: float = 0
    scale: float = 1

    @classmethod
    def shifted(cls, kind: str, low: float, high: float) -> "Curve":
        offset = max(-low, 0) if kind in ("root", "square") else 0 if low > 0 else 1 - low
        return cls(kind, low, high, offset)

    def at(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return CURVES[self.kind][1]((values + self.offset) / self.scale)

    def is_defined(self) -> bool:
        return bool(np.isfinite(self.at(np.array([self.low, self.high]))).all())

    def apply(self, column: pd.Series) -> Floats:
        """A new value that has no answer, such as the log of 0, takes the nearest training one."""
        values = numbers_of(column, str(column.name))
        result = self.at(values)
        lost = ~np.isfinite(result)
        result[lost] = self.at(values[lost].clip(self.low, self.high))
        return result

    def formula(self, name: str) -> str:
        sign = "+" if self.offset > 0 else "-"
        inner = f"{name} {sign} {abs(self.offset):.6g}" if self.offset else name
        return CURVES[self.kind][0].format(
            inner if self.scale == 1 else f"({inner}) / {self.scale:.6g}"
        )


def most_normal(numbers: Numbers) -> Curve:
    """The curve with the straightest normal quantile plot. A near tie leaves the field alone."""
    low, high = float(numbers.values.min()), float(numbers.values.max())
    quantiles, even = numbers.distribution.quantiles(SHARES), np.ones(len(SHARES))
    normal = standardised(np.array([NormalDist().inv_cdf(share) for share in SHARES]), even)

    def straightness(curve: Curve) -> float:
        values = curve.at(quantiles)
        if not curve.is_defined() or values.min() == values.max():
            return 0.0
        r = abs(normal @ standardised(values, even)) / len(SHARES)
        return float(r + 0.002 * (curve.kind == "line"))

    curves = (Curve.shifted(kind, low, high) for kind in ("log", "root", "inverse", "square"))
    return max((Curve("line", low, high), *curves), key=straightness)


STEPS = (Transform,)
