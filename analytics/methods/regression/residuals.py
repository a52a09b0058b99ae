"""Residual plots, and the rows that a regression fits worst."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.report import Block, Chart, Series, Table
from analytics.methods.equations.model import EquationModel
from analytics.words import listed

MOST_DOTS = 1_200
MOST_LISTED = 15
MOST_NAMED = 5


def thinned(sizes: Floats) -> Ints:
    """An even sample of the rows, together with those of the largest `sizes`."""
    stride = -(-len(sizes) // MOST_DOTS)
    return np.union1d(np.arange(0, len(sizes), stride), np.argsort(-sizes)[:50])


def residual_plot(cases: Cases, fitted: Floats, residuals: Floats, y_title: str) -> Chart:
    shown = thinned(np.abs(residuals))
    labels = [f"Row {row + 1}" for row in cases.ids[shown]]
    sampled = f" {len(shown):,} of the rows are drawn, the worst among them." * (
        len(shown) < len(cases)
    )
    return Chart(
        title="Residuals against predicted",
        x_title="Predicted",
        y_title=y_title,
        series=[
            Series(kind="points", x=fitted[shown], y=residuals[shown], text=labels),
            Series(x=[fitted.min(), fitted.max()], y=[0, 0], guide=True),
        ],
        note=f"An even band suits the model. A curve or a fan does not.{sampled}",
    )


@dataclass(frozen=True)
class Residuals:
    model: EquationModel
    fitted: Floats
    precisions: Floats
    leverage: Floats
    variance: float  # NaN for a perfect fit

    @cached_property
    def training(self) -> pd.DataFrame:
        cases = self.model.terms.cases
        # A row that a dummy of its own fits exactly has no residual to judge.
        spare = np.where(self.leverage < 1 - 1e-9, 1 - self.leverage, np.nan)
        studentised = (cases.y - self.fitted) * np.sqrt(self.precisions / self.variance / spare)
        cook = studentised**2 * self.leverage / spare / len(self.model.terms.columns)
        return self._rows("Training", cases, self.fitted).assign(
            **{"Studentised": studentised, "Leverage": self.leverage, "Cook's distance": cook}
        )

    @cached_property
    def worst(self) -> pd.DataFrame:
        """Held-out rows are included, so that a partition cannot hide a false claim."""
        held_out = {"Validation": self.model.training.validation, "Test": self.model.test}
        others = [
            self._rows(name, it, self.model.estimate(it.x)) for name, it in held_out.items() if it
        ]
        every = pd.concat([self.training, *others]).loc[lambda rows: ~rows.index.duplicated()]
        return every.iloc[np.argsort(-every["Residual"].abs().to_numpy())[:MOST_LISTED]]

    def readings(self) -> list[str]:
        """Names the rows, if they are few, that miss by more than normal errors would allow."""
        if np.isnan(self.variance) or (self.precisions != 1).any():
            return []
        bar = max(3, np.ceil(-special.ndtri(0.025 / self.model.terms.cases.weights.sum())))
        far = sorted(self.worst.index[self.worst["Residual"].abs() > bar * np.sqrt(self.variance)])
        if not 0 < len(far) <= MOST_NAMED:
            return []
        rows = f"Rows {listed(map(str, far))} are" if len(far) > 1 else f"Row {far[0]} is"
        return [f"{rows} missed by over {bar:g} standard deviations: see Residuals."]

    def blocks(self) -> list[Block]:
        if np.isnan(self.variance):
            return []
        cases, columns = self.model.terms.cases, ["Residual", "Studentised", "Cook's distance"]
        errors, studentised, cook = self.training[columns].to_numpy().T
        influential = self.training.nlargest(MOST_LISTED, "Cook's distance").drop(columns="Part")
        known = ~np.isnan(studentised)
        return [
            residual_plot(cases, self.fitted, errors, "Residual"),
            *_normality_plots(studentised[known], cases.weights[known]),
            self._influence_plot(np.nan_to_num(cook)),
            Table.of(
                "Worst-fitted rows",
                self.worst,
                note="Worth checking for errors or fraud. Held-out rows have no influence on the fit.",
                formats={"Percent error": "percent"},
            ),
            Table.of("Most influential rows", influential, formats={"Percent error": "percent"}),
        ]

    def _rows(self, part: str, cases: Cases, fitted: Floats) -> pd.DataFrame:
        columns = {
            "Part": part,
            "Actual": cases.y,
            "Predicted": fitted,
            "Residual": cases.y - fitted,
        }
        frame = pd.DataFrame(columns, pd.Index(cases.ids + 1, name="Row"))
        return frame.assign(**{"Percent error": frame["Residual"] / frame["Predicted"].abs()})

    def _influence_plot(self, cook: Floats) -> Chart:
        shown = thinned(cook)
        dots = Series(kind="points", x=self.model.terms.cases.ids[shown] + 1, y=cook[shown])
        note = "A row that stands far above the rest pulls the equation towards itself."
        return Chart(
            title="Influence of each row",
            x_title="Row",
            y_title="Cook's distance",
            series=[dots],
            note=note,
        )


def _normality_plots(studentised: Floats, weights: Floats) -> list[Block]:
    if len(studentised) < 3:
        return []
    order = np.argsort(studentised)
    ranked = studentised[order]
    expected = special.ndtri((np.cumsum(weights[order]) - weights[order] / 2) / weights.sum())
    shown, ends = thinned(np.abs(ranked)), [expected[0], expected[-1]]
    bins = int(np.clip(np.sqrt(len(ranked)), 6, 40))
    counts, edges = np.histogram(studentised, bins, weights=weights)
    middles, normal = (edges[1:] + edges[:-1]) / 2, np.diff(special.ndtr(edges)) * weights.sum()
    return [
        Chart(
            title="Normal Q-Q plot",
            x_title="Expected if normal",
            y_title="Studentised residual",
            series=[
                Series(kind="points", x=expected[shown], y=ranked[shown]),
                Series(x=ends, y=ends, guide=True),
            ],
            note="Normal residuals lie along the line.",
        ),
        Chart(
            title="Histogram of residuals",
            x_title="Studentised residual",
            y_title="Rows",
            series=[
                Series(kind="bars", x=middles, y=counts),
                Series(x=middles, y=normal, guide=True),
            ],
            note="The dashed line is the normal curve.",
        ),
    ]
