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
from analytics.methods.survival.curves import MOST_GROUPS, compare_groups, hazard_charts
from analytics.methods.survival.model import SurvivalModel
from analytics.methods.survival.proportionality import schoenfeld_plots, schoenfeld_test, verdict
from analytics.methods.typed import read_value
from analytics.words import number

MOST_PLOTS = 6


def groups_of(rows: Dataset, name: str) -> tuple[Ints, list[str]]:
    """Each row's group (-1 if missing) and the groups' names. Many numbers are cut into thirds."""
    variable = Variable.learn(rows.field(name), rows.column(name))
    values = variable.encode(rows.column(name))
    values = np.where(np.isfinite(values), values, np.nan)
    codes, found = pd.factorize(values, sort=True)
    if variable.is_category or len(found) <= MOST_GROUPS // 2:
        return codes, list(variable.labels or map(number, found))
    cuts = np.nanquantile(values, [1 / 3, 2 / 3], method="lower")
    codes = pd.factorize(np.where(codes < 0, np.nan, np.searchsorted(cuts, values)), sort=True)[0]
    spans = [values[codes == group] for group in range(codes.max() + 1)]
    return codes, [f"{number(it.min(), 6)} to {number(it.max(), 6)}" for it in spans]


class KaplanMeier(Probe):
    """The share still without the event at each time, counted from all the rows with no model."""

    title = "Kaplan-Meier curves by group"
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
        rows = rows.take(model.lifetimes(rows).watched)
        groups, names = (
            groups_of(rows, self.by) if self.by else (np.zeros(len(rows), np.int64), ["all rows"])
        )
        if not names:
            raise InputError(f"{self.by} is empty. Choose another field.")
        lives = model.lifetimes(rows)._replace(stratum=groups)
        reading, blocks = compare_groups(lives.take(groups >= 0), names, self.by or "", model.time)
        return [Text(text=reading), *blocks]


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
        for place, variable in enumerate(model.inputs):
            if text := self.case.get(variable.name, "").strip():
                x[:, place] = read_value(variable, text, variable.name, cases.x[:, place])
        profiles = self._profiles(model, data, x)
        if len(profiles) * len(model.ends) > 2 * MOST_GROUPS:
            raise InputError("That makes too many lines to read. Choose a field with fewer values.")
        curves = {}
        for name, score in profiles.items():
            for stratum in range(len(model.ends)):
                slots, label = (
                    model.slots(stratum),
                    ", ".join(filter(None, [name, model.stratum_name(stratum)])),
                )
                with np.errstate(over="ignore"):
                    curves[label] = (
                        model.sets.times[slots],
                        model.hazard[slots] * np.exp(np.clip(score, -300, 300)),
                    )
        charts = hazard_charts(curves, model.time, f"By {self.by}." if self.by else "")
        charts[0].wide = True
        if len(profiles) > 1:
            charts[
                2
            ].note = "The model makes these parallel. To check that, make the field the strata."
        return list(charts)

    def _profiles(self, model: SurvivalModel, data: Dataset, x: Floats) -> dict[str, float]:
        """Each line's log relative risk."""
        cases = model.terms.cases
        if not self.by or self.by == model.method.strata:
            return {"": float(np.average(model.log_risks(x), weights=cases.weights))}
        if self.by in cases.names and cases.inputs[place := cases.names.index(self.by)].is_category:
            profiles = {}
            for code, label in enumerate(cases.inputs[place].labels[: 2 * MOST_GROUPS + 1]):
                x[:, place] = code
                profiles[label] = float(np.average(model.log_risks(x), weights=cases.weights))
            return profiles
        groups, names = groups_of(model.recipe.transform(data.take(cases.ids)), self.by)
        totals, sizes = (
            np.bincount(groups + 1, it)[1:]
            for it in (cases.weights * model.log_risks(x), cases.weights)
        )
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
            for effect, own in model.terms.effects.items()
            if not self.field or self.field in (model.inputs[place].name for place in effect)
            for column in own
        ]
        if not columns:
            raise InputError(
                f"The model has no coefficient for {self.field or 'any input'}. Choose an input."
            )
        return [
            Text(text=verdict(model, schoenfeld_test(model))),
            *schoenfeld_plots(model, columns[:MOST_PLOTS]),
        ]
