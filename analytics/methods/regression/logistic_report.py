"""The tables and readings of a logistic regression."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special

from analytics.arrays import Floats
from analytics.base.report import Block, Notice, Report, Table
from analytics.methods.equations.classification import case_summary
from analytics.methods.equations.model import interval_plot
from analytics.methods.numerics.newton import covariance_at
from analytics.methods.regression.goodness import Goodness
from analytics.methods.selection.likelihood_search import (
    Z_95,
    effect_tests,
    ratio_table,
    wald_columns,
)
from analytics.words import number

if TYPE_CHECKING:
    from analytics.methods.regression.logistic import LogisticModel

MOST_PLOTS = 4
MOST_ACROSS = 16  # coefficients, in a table that gives each a column
LOGISTIC_SPREAD = np.pi / np.sqrt(3)


class LogisticReport:
    def __init__(self, model: "LogisticModel") -> None:
        self.model, self.terms, self.cases = model, model.terms, model.terms.cases
        self.matrix = self.terms.matrix(self.cases.x)
        self.likelihood = model.method.likelihood(model.order, self.cases)
        self.point = self.likelihood.at(model.estimates @ self.matrix.T)
        self.covariance = covariance_at(self.likelihood, self.matrix, self.point)
        probabilities = model.estimate(self.cases.x)
        self.goodness = Goodness(self.terms, self.likelihood.weights, probabilities, model.order[0])
        self.scale, self.notices = self._scale()

    def build(self) -> Report:
        model, coefficients = self.model, self._coefficients()
        ratio, wald = effect_tests(
            self.terms, self.likelihood, model.estimates, self.covariance, self.scale
        )
        lost = [model.runaway[:, own].any() for own in self.terms.effects.values()]
        wald.loc[lost, ["Wald", "p"]] = np.nan
        note = f"Odds are against “{model.base}”. The interval is that of Exp(B)."
        sections: dict[str, list[Block]] = {
            "Coefficients": [
                *self._forest_plots(coefficients),
                Table.of("Coefficients", coefficients, note=f"{note} {model.term_notes}".strip()),
                Table.of("Effect sizes", self._sizes(coefficients)),
                model.equation(),
            ],
            "Tests": [
                Table.of("Model fit", self._fit(), note=self._pooling_note()),
                ratio_table(ratio),
                Table.of("Wald tests", wald),
            ],
            "Fit": self.goodness.blocks(),
            "Details": [case_summary(self.terms), self._iterations(), *self._correlations()],
        }
        readings = self._readings(coefficients, ratio)
        return (
            Report(readings=readings, notices=self.notices, sections=sections)
            + model.selection.report()
        )

    def _scale(self) -> tuple[float, list[Notice]]:
        if self.model.method.scale == "none":
            return 1.0, []
        test = self.goodness.tests.loc[self.model.method.scale.capitalize()]
        if not test["df"] or test["Chi-square"] < 1e-6:
            text = "The model fits every pattern of inputs exactly, so no scale can be estimated."
            return 1.0, [Notice(text=text, warning=True)]
        scale = float(test["Chi-square"] / test["df"])
        text = f"Variances are multiplied, and chi-squares divided, by a scale of {number(scale)}."
        return scale, [Notice(text=text)]

    def _coefficients(self) -> pd.DataFrame:
        model, size, frames = self.model, len(self.terms.columns), {}
        for k, label in enumerate(model.others):
            own = slice(k * size, (k + 1) * size)
            b, error = self.terms.in_own_units(
                model.estimates[k], self.covariance[own, own] * self.scale
            )
            b[model.runaway[k]] = error[model.runaway[k]] = np.nan
            with np.errstate(over="ignore"):
                odds = np.exp([b, b - Z_95 * error, b + Z_95 * error])
            ratios = dict(zip(("Exp(B)", "Lower 95%", "Upper 95%"), odds, strict=True))
            frames[label] = pd.DataFrame(wald_columns(b, error) | ratios, self.terms.names)
        return pd.concat(frames, names=["Class", "Term"])

    def _sizes(self, coefficients: pd.DataFrame) -> pd.DataFrame:
        weights = self.likelihood.weights
        centred = self.matrix - np.average(self.matrix, axis=0, weights=weights)
        spreads = np.sqrt(weights @ centred**2 / (weights.sum() - 1)) * self.terms.scales
        b = coefficients["B"]
        numbers = np.tile([it.is_number for it in self.terms.columns], len(self.model.others))
        sizes = {
            "Standardised estimate": b * np.tile(spreads, len(self.model.others)) / LOGISTIC_SPREAD,
            "Doubling amount": np.log(2) / b.where(numbers),  # a category has no amount
        }
        return pd.DataFrame(sizes).iloc[np.arange(len(b)) % len(spreads) > 0]

    def _amounts(self) -> Floats:
        """A readable change in each term: 1, unless one unit is far from its standard deviation."""
        scales = self.terms.scales
        return np.where((scales < 0.1) | (scales >= 100), 10 ** np.floor(np.log10(scales)), 1)

    def _forest_plots(self, coefficients: pd.DataFrame) -> list[Block]:
        blocks: list[Block] = []
        amounts = self._amounts()
        names = [
            name if amount == 1 else f"{name}, per {number(amount)}"
            for name, amount in zip(self.terms.names, amounts, strict=True)
        ]
        for label in self.model.others[:MOST_PLOTS]:
            b, error, wald = coefficients.loc[label][["B", "Std. error", "Wald"]].to_numpy().T
            logs = np.array([b, b - Z_95 * error, b + Z_95 * error]) * amounts
            logs[np.abs(logs) > 14] = np.nan  # so wide an interval would dwarf the rest
            rows = pd.DataFrame(np.column_stack([*np.exp(logs), wald]), names).iloc[1:]
            title = f"Odds ratios: “{label}” against “{self.model.base}”"
            blocks += interval_plot(title, rows, "Odds ratio", 1, self.model.chart_note)
        return blocks

    def _fit(self) -> pd.DataFrame:
        n = self.cases.weights.sum()
        deviance, null = self.point.deviance, self.likelihood.null.deviance
        parameters, gain = self.model.estimates.size, max(0, null - deviance)
        df, cox_snell = parameters - len(self.model.others), -np.expm1(-gain / n)
        figures = {
            "Rows": n,
            "-2LL, constant only": null,
            "-2LL": deviance,
            "Chi-square": gain / self.scale,
            "df": df,
            "p": special.chdtrc(df, gain / self.scale) if df else np.nan,
            "AIC": deviance + 2 * parameters,
            "BIC": deviance + np.log(n) * parameters,
            "Cox and Snell": cox_snell,
            "Nagelkerke": cox_snell / -np.expm1(-null / n),
            "McFadden": gain / null,
        }
        return pd.DataFrame([figures])

    def _pooling_note(self) -> str:
        if len(self.model.others) == 1 or (shift := self.goodness.patterns.orderings()) < 1e-6:
            return ""
        return f"SPSS pools rows with equal inputs, which takes {shift:,.3f} off each -2LL, AIC and BIC."

    def _parameter_names(self) -> list[str]:
        others = self.model.others
        return [
            f"{label}: {name}" if len(others) > 1 else name
            for label in others
            for name in self.terms.names
        ]

    def _iterations(self) -> Table:
        history = [*self.model.solution.history, (self.point.deviance, self.model.estimates)]
        columns, rows = ["Iteration", "-2LL"], [[at, it[0]] for at, it in enumerate(history)]
        if self.model.estimates.size <= MOST_ACROSS:
            columns += self._parameter_names()
            for row, (_, estimates) in zip(rows, history, strict=True):
                own = self.terms.coefficients(estimates)
                row += np.where(self.model.runaway, np.nan, own).ravel().tolist()
        return Table(title="Iteration history", columns=columns, rows=rows, headers=1)

    def _correlations(self) -> list[Block]:
        if self.model.estimates.size > MOST_ACROSS or self.model.runaway.any():
            return []
        undo = np.kron(np.eye(len(self.model.others)), self.terms.uncentring)
        covariance, names = undo @ self.covariance @ undo.T, self._parameter_names()
        spreads = np.sqrt(covariance.diagonal())
        frame = pd.DataFrame(
            covariance / np.outer(spreads, spreads), pd.Index(names, name="Term"), names
        )
        return [Table.of("Correlations of the estimates", frame)]

    def _readings(self, coefficients: pd.DataFrame, ratio: pd.DataFrame) -> list[str]:
        model, (b, wald, p) = self.model, coefficients[["B", "Wald", "p"]].to_numpy().T
        clear, readings = ratio[model.selection.is_clear(ratio["p"])], []
        if len(clear) and len(ratio) > 1:
            top = clear.sort_values(["p", "Chi-square"], ascending=[True, False]).iloc[0]
            own = list(self.terms.effects.values())[list(ratio.index).index(top.name)]
            is_aliased = any(self.terms.columns[place].is_aliased for place in own)
            left_out = f"{top.name}{', and what other inputs repeat of it,' * is_aliased}"
            readings.append(
                f"Leaving out {left_out} would raise -2LL by {number(top['Chi-square'])}, the clearest loss."
            )
        if (found := model.clearest(p, wald)) is None:
            return readings or model.unreadable(p)
        k, place = found
        amount = self._amounts()[place]
        subject = model.comparison(place, amount)
        change = min(b.reshape(model.estimates.shape)[found] * amount, 700)
        times = number(np.exp(change), 4 if 0 < change < 0.1 else 3)
        odds = f"the odds of “{model.others[k]}” against “{model.base}”"
        return [*readings, model.goes_with(subject, f"{times} times {odds}")]
