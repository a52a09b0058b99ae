"""Reshapes a number, usually to pull in a long tail."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.options import option
from analytics.base.step import Learned, Lineage, Step, StepRows
from analytics.base.variable import numbers_of
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.prepare.columns import NUMBERS, chosen_fields, derived_field, fields_option
from analytics.prepare.counterparts.statistics import (
    statistic_code,
)
from analytics.prepare.counterparts.values import (
    expression,
    numbers_code,
    short,
)
from analytics.prepare.learned import ColumnChange, ColumnChanges, step_report, table
from analytics.prepare.statistics import WeightedValues, z_scores
from analytics.pycode import RawCode, Script
from analytics.words import listed, number

Function = Literal["log", "log10", "root", "inverse", "square", "logit", "z", "range", "best"]
CURVES: dict[str, tuple[str, Callable[[Floats], Floats]]] = {
    "log": ("log({})", np.log),
    "log10": ("log10({})", np.log10),
    "root": ("sqrt({})", np.sqrt),
    "inverse": ("1 / ({})", lambda x: np.where(x > 0, 1 / x, np.nan)),
    "square": ("({})^2", lambda x: np.where(x >= 0, x * x, np.nan)),
    "logit": ("logit({})", lambda x: np.log(x / (1 - x))),
    "linear": ("{}", np.positive),
}
# Each curve as code, and the values that it has an answer for.
CURVE_CODE = {
    "log": ("np.log($x)", "$x > 0"),
    "log10": ("np.log10($x)", "$x > 0"),
    "root": ("np.sqrt($x)", "$x >= 0"),
    "inverse": ("1 / $x", "$x > 0"),
    "square": ("$x ** 2.0", "$x >= 0"),
    "logit": ("np.log($x / (1 - $x))", "($x > 0) & ($x < 1)"),
    "linear": ("$x", ""),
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
        names, changes, rows = chosen_fields(train, self.fields), [], []
        for new, (name,) in self.made_from().items():
            numbers = WeightedValues.learn(train, name)
            field = derived_field(train, name, new, level="continuous")
            low, high = float(numbers.values.min()), float(numbers.values.max())
            curve = self._choose(Transformation(name, field, low, high), numbers)
            if not curve.is_defined():
                raise InputError(
                    f"{curve.formula} has no value for some rows, as {name} runs from "
                    f"{number(low)} to {number(high)}. Change the offset or function."
                )
            changes.append(replace(curve, field=field.but(label=curve.formula)))
            after = WeightedValues(curve.at(numbers.values), numbers.weights)
            rows.append((new, curve.formula, numbers.moments.skewness, after.moments.skewness))
        moves = (f"from {row[2]:.2f} to {row[3]:.2f} in {row[0]}" for row in rows)
        report = step_report(
            f"Skewness goes {listed(moves, 3)}; a symmetric field has 0.",
            table("Transforms", ("Field", "Formula", "Skewness before", "Skewness after"), rows),
        )
        return ColumnChanges(report, changes, () if self.keep else names)

    def _choose(self, identity: "Transformation", numbers: WeightedValues) -> "Transformation":
        low, high = identity.low, identity.high
        if self.function == "best":
            return _most_normal(identity, numbers)
        if self.function == "z":
            return replace(identity, offset=-numbers.moments.mean, scale=numbers.moments.sd or 1)
        if self.function == "range":
            return replace(identity, offset=-low, scale=high - low or 1)
        if self.function == "logit":
            if low > 0 and high < 1:
                return replace(identity, kind="logit")
            pad = (high - low) / 100 or 1  # the ends themselves have no logit
            return replace(identity, kind="logit", offset=pad - low, scale=high - low + 2 * pad)
        if self.offset is not None and self.function != "square":
            return replace(identity, kind=self.function, offset=self.offset)
        return identity.shifted(self.function)

    def counterpart(
        self, code: Script, learned: ColumnChanges, before: StepRows, after: StepRows
    ) -> None:
        if self.function in ("z", "range"):
            code.training_rows()
        elif self.function == "best":
            code.comment("Each curve is the one that makes the training rows most nearly normal.")
        for curve in learned.changes:
            assert isinstance(curve, Transformation)
            values = numbers_code(code, before.data, curve.source)
            if self.function in ("z", "range"):
                self._write_rescaling(code, curve, values, before)
            else:
                _write_curve(
                    code, curve, values, numbers_of(before.data.column(curve.source), curve.source)
                )

    def _write_rescaling(
        self, code: Script, curve: "Transformation", values: RawCode, rows: StepRows
    ) -> None:
        name, train = curve.source, rows.train
        trained, numbers = (
            numbers_code(code, rows.data, name, "train"),
            numbers_of(train.column(name), name),
        )

        def statistic(kind: str, learned: float) -> Any:
            return statistic_code(code, kind, trained, train, numbers, learned)

        if curve.low == curve.high:
            template, found = "data[$new] = $values - $a", (curve.low, None)
        elif self.function == "z":
            template = "mean = $a\nsd = $b\ndata[$new] = ($values - mean) / sd"
            found = statistic("mean", -curve.offset), statistic("std", curve.scale)
        else:
            template = "low, high = $a, $b\ndata[$new] = ($values - low) / (high - low)"
            found = statistic("min", curve.low), statistic("max", curve.high)
        code.write(template, new=curve.field.name, values=values, a=found[0], b=found[1])


@dataclass(frozen=True)
class Transformation(ColumnChange):
    """A function of (x + offset) / scale, learned on values from `low` to `high`."""

    low: float
    high: float
    kind: str = "linear"
    offset: float = 0
    scale: float = 1

    def shifted(self, kind: str) -> Self:
        """That function, with an offset that brings `low` into its domain."""
        low = self.low
        offset = max(-low, 0) if kind in ("root", "square") else 0 if low > 0 else 1 - low
        return replace(self, kind=kind, offset=offset)

    def at(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return CURVES[self.kind][1]((values + self.offset) / self.scale)

    def is_defined(self) -> bool:
        return bool(np.isfinite(self.at(np.array([self.low, self.high]))).all())

    @property
    def formula(self) -> str:
        name, sign = self.source, "+" if self.offset > 0 else "-"
        inner = f"{name} {sign} {abs(self.offset):.6g}" if self.offset else name
        scaled = inner if self.scale == 1 else f"({inner}) / {self.scale:.6g}"
        return CURVES[self.kind][0].format(scaled)

    def apply(self, column: pd.Series) -> Floats:
        """A new value that has no answer, such as the log of 0, takes the nearest training one."""
        values = numbers_of(column, self.source)
        result = self.at(values)
        undefined = ~np.isfinite(result)
        result[undefined] = self.at(values[undefined].clip(self.low, self.high))
        return result


def _most_normal(identity: Transformation, numbers: WeightedValues) -> Transformation:
    """The curve with the straightest normal quantile plot. A near tie leaves the field alone."""
    quantiles, ones = numbers.distribution.quantiles(SHARES), np.ones(len(SHARES))
    normal = z_scores(np.array([NormalDist().inv_cdf(share) for share in SHARES]), ones)

    def straightness(curve: Transformation) -> float:
        values = curve.at(quantiles)
        if not curve.is_defined() or values.min() == values.max():
            return 0.0
        r = abs(normal @ z_scores(values, ones)) / len(SHARES)
        return float(r + 0.002 * (curve.kind == "linear"))

    curves = map(identity.shifted, ("log", "root", "inverse", "square"))
    return max(identity, *curves, key=straightness)


def _write_curve(code: Script, curve: Transformation, values: RawCode, numbers: Floats) -> None:
    def shifted(x: str) -> RawCode:
        sign = "+" if curve.offset > 0 else "-"
        x = f"{x} {sign} {short(float(abs(curve.offset)))!r}" if curve.offset else x
        return RawCode(x if curve.scale == 1 else f"({x}) / {short(float(curve.scale))!r}")

    formula, domain = CURVE_CODE[curve.kind]
    is_undefined = (~np.isfinite(curve.at(numbers)) & ~np.isnan(numbers)).any()
    if is_undefined or shifted(values) != values:
        code.write("x = $x", x=shifted(values))
    if is_undefined:
        code.comment("A value that has no answer takes the nearest that the training rows have.")
        nearest = expression(
            "$x.clip($low, $high)", x=values, low=short(curve.low), high=short(curve.high)
        )
        code.write(
            "x = x.where($domain, $x)",
            domain=expression(domain, x=RawCode("x")),
            x=shifted(nearest),
        )
    x = RawCode("x") if is_undefined or shifted(values) != values else values
    code.write("data[$new] = $made", new=curve.field.name, made=expression(formula, x=x))


STEPS = (Transform,)
