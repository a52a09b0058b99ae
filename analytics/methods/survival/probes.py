"""Questions to put to a survival model."""

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.method import Probe
from analytics.base.options import option
from analytics.base.report import Block, Text
from analytics.base.variable import Variable
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.methods.survival.curves import MAX_GROUPS, compare_groups, hazard_charts
from analytics.methods.survival.model import SurvivalModel
from analytics.methods.survival.proportionality import (
    schoenfeld_plots,
    schoenfeld_reading,
    schoenfeld_test,
)
from analytics.methods.typed_values import read_value
from analytics.words import number

MAX_PLOTS = 6


def groups_of(rows: Dataset, name: str) -> tuple[Ints, list[str]]:
    """Each row's group (-1 if missing) and the groups' names. Many numbers are cut into thirds."""
    variable = Variable.learn(rows.field(name), rows.column(name))
    values = variable.encode(rows.column(name))
    values = np.where(np.isfinite(values), values, np.nan)
    codes, distinct = pd.factorize(values, sort=True)
    if variable.is_category or len(distinct) <= MAX_GROUPS // 2:
        return codes, list(variable.labels or map(number, distinct))
    cuts = np.nanquantile(values, [1 / 3, 2 / 3], method="lower")
    codes = pd.factorize(np.where(codes < 0, np.nan, np.searchsorted(cuts, values)), sort=True)[0]
    spans = [values[codes == group] for group in range(codes.max() + 1)]
    ends = ([number(span.min(), 6), number(span.max(), 6)] for span in spans)
    return codes, [" to ".join(dict.fromkeys(pair)) for pair in ends]


class KaplanMeier(Probe):
    """The share still without the event at each time, counted from all the rows with no model."""

    title = "Kaplan-Meier curves by group"
    tab = "Kaplan-Meier"
    any_field = True

    by: str | None = option(
        None,
        "Groups",
        "A curve for each value. Numbers are cut into thirds.",
        widget="field",
        blank="all rows",
    )

    def answer(self, model: SurvivalModel, data: Dataset) -> list[Block]:
        rows = model.recipe.transform(data.take(model.known_rows()))
        rows = rows.take(model.lifetimes(rows).ever_at_risk)
        one_group = np.zeros(len(rows), np.int64), ["all rows"]
        groups, names = groups_of(rows, self.by) if self.by else one_group
        if not names:
            raise InputError(f"{self.by} is empty. Choose another field.")
        lifetimes = model.lifetimes(rows)._replace(stratum=groups)
        readings, blocks = compare_groups(
            lifetimes.take(groups >= 0), names, self.by or "", model.time
        )
        return [Text(text=" ".join(readings)), *blocks]


class ProfileCurves(Probe):
    """The model's curves for a kind of row that you describe."""

    title = "Curves for a profile"
    any_field = True

    by: str | None = option(
        None,
        "A line for each value of",
        "A categorical input is set to each value in turn. For any other field, "
        "each line has the mean inputs of its own rows.",
        widget="field",
        blank="one line",
    )
    case: dict[str, str] = option(
        {}, "Inputs", "An input left blank is held at its mean.", widget="case", blank="mean"
    )

    def answer(self, model: SurvivalModel, data: Dataset) -> list[Block]:
        cases = model.terms.cases
        x = cases.x.copy()
        for index, variable in enumerate(model.inputs):
            if text := self.case.get(variable.name, "").strip():
                x[:, index] = read_value(variable, text, variable.name, cases.x[:, index])
        profiles = self._profiles(model, data, x)
        if len(profiles) * len(model.max_times) > 2 * MAX_GROUPS:
            raise InputError("That makes too many lines to read. Choose a field with fewer values.")
        curves = {}
        for name, score in profiles.items():
            for stratum in range(len(model.max_times)):
                label = ", ".join(filter(None, [name, model.stratum_name(stratum)]))
                times, hazard = model.baseline(stratum)
                with np.errstate(over="ignore"):
                    curves[label] = times, hazard * np.exp(np.clip(score, -300, 300))
        charts = hazard_charts(curves, model.time, f"By {self.by}." if self.by else "")
        charts[0].wide = True
        if len(profiles) > 1:
            note = "The model makes these parallel. To check that, make the field the strata."
            charts[2].note = note
        return list(charts)

    def _profiles(self, model: SurvivalModel, data: Dataset, x: Floats) -> dict[str, float]:
        """Each line's log relative risk."""
        cases = model.terms.cases
        if not self.by or self.by == model.method.strata:
            return {"": float(np.average(model.log_risks(x), weights=cases.weights))}
        if self.by in cases.names and cases.inputs[index := cases.names.index(self.by)].is_category:
            profiles = {}
            for code, label in enumerate(cases.inputs[index].labels[: 2 * MAX_GROUPS + 1]):
                x[:, index] = code
                profiles[label] = float(np.average(model.log_risks(x), weights=cases.weights))
            return profiles
        groups, names = groups_of(model.recipe.transform(data.take(cases.ids)), self.by)
        totals = np.bincount(groups + 1, cases.weights * model.log_risks(x))[1:]
        sizes = np.bincount(groups + 1, cases.weights)[1:]
        return dict(zip(names, (totals / sizes).tolist(), strict=True))


class Proportionality(Probe):
    """Whether an input's hazard ratio stays the same over time."""

    title = "Are the hazards proportional?"

    field: str | None = option(
        None, "Input", "Whose residuals to plot.", widget="field", blank="the first few"
    )

    def answer(self, model: SurvivalModel, data: Dataset) -> list[Block]:
        columns = [
            column
            for effect, effect_columns in model.terms.effects.items()
            if not self.field or self.field in (model.inputs[index].name for index in effect)
            for column in effect_columns
        ]
        if not columns:
            field = self.field or "any input"
            raise InputError(f"The model has no coefficient for {field}. Choose an input.")
        reading = schoenfeld_reading(model, schoenfeld_test(model))
        return [Text(text=reading), *schoenfeld_plots(model, columns[:MAX_PLOTS])]
