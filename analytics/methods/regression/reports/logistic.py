"""The tables and readings of a logistic regression."""

import numpy as np
import pandas as pd

from analytics.base.report import Block, Notice, Report, Table
from analytics.methods.equations.classification import case_summary
from analytics.methods.equations.coefficients import interval_plot
from analytics.methods.numerics.newton import Likelihood, Solution
from analytics.methods.regression.models import LogisticFit
from analytics.methods.regression.reports.common import (
    LikelihoodReport,
    odds_phrase,
    readable_amounts,
)
from analytics.methods.regression.reports.goodness_of_fit import GoodnessOfFit
from analytics.words import number

MAX_PLOTS = 4
MAX_ACROSS = 16  # coefficients, in a table that gives each a column
LOGISTIC_SD = np.pi / np.sqrt(3)
INTERVAL = ["Lower 95%", "Upper 95%"]


class LogisticReport(LikelihoodReport):
    model: LogisticFit

    def __init__(
        self, model: LogisticFit, likelihood: Likelihood, solution: Solution, scale_by: str
    ) -> None:
        super().__init__(model, likelihood)
        self.solution = solution
        self.base, *self.classes = (model.target.labels[k] for k in model.order)
        probabilities = model.estimate(self.cases.x)
        self.goodness = GoodnessOfFit(self.terms, likelihood.weights, probabilities, model.order[0])
        if scale_by != "none":
            self._estimate_scale(self.goodness.tests.loc[scale_by.capitalize()])
        self.amounts = readable_amounts(self.terms.scales)
        prefixes = [f"{label}: " for label in self.classes] if len(self.classes) > 1 else [""]
        self.parameter_names = [prefix + name for prefix in prefixes for name in self.terms.names]

    def build(self) -> Report:
        frames = {label: self._wald_coefficients(k) for k, label in enumerate(self.classes)}
        coefficients = pd.concat(frames, names=["Class"])
        with np.errstate(over="ignore"):
            coefficients.insert(4, "Exp(B)", np.exp(coefficients["B"]))
            coefficients[INTERVAL] = np.exp(coefficients[INTERVAL])
        ratio_tests, wald_tests = self._effect_tests("-2LL")
        note = f"Odds are against “{self.base}”. The interval is that of Exp(B)."
        sections: dict[str, list[Block]] = {
            "Coefficients": [
                *self._forest_plots(frames),
                self._coefficient_table(coefficients, note),
                self._effect_sizes(coefficients["B"]),
                self._equation(),
            ],
            "Tests": [self._model_fit(), ratio_tests, wald_tests],
            "Fit": self.goodness.blocks(self.model),
            "Details": [case_summary(self.terms), self._iterations(), *self._correlations()],
        }
        p, wald = coefficients[["p", "Wald"]].to_numpy().T
        readings = self._effect_reading(ratio_tests.frame()) + self._strongest_reading(p, wald)
        return self._assemble(readings or self._why_no_reading(p), sections)

    def _estimate_scale(self, test: pd.Series) -> None:
        if not test["df"] or test["Chi-square"] < 1e-6:
            self._warn(
                "The model fits every pattern of inputs exactly, so no scale can be estimated."
            )
            return
        self.scale = test["Chi-square"] / test["df"]
        text = f"Variances are multiplied, and chi-squares divided, by a scale of {number(self.scale)}."
        self.notices.append(Notice(text=text))

    def _effect_sizes(self, b: pd.Series) -> Table:
        weights, n_equations = self.likelihood.weights, len(self.classes)
        centred = self.matrix - np.average(self.matrix, axis=0, weights=weights)
        spreads = np.sqrt(weights @ centred**2 / (weights.sum() - 1)) * self.terms.scales
        is_number = np.tile([column.is_number for column in self.terms.columns], n_equations)
        sizes = {
            "Standardised estimate": b * np.tile(spreads, n_equations) / LOGISTIC_SD,
            "Doubling amount": np.log(2) / b.where(is_number),  # a category has no amount
        }
        is_slope = np.arange(len(b)) % len(spreads) > 0
        return Table.of("Effect sizes", pd.DataFrame(sizes).iloc[is_slope])

    def _forest_plots(self, frames: dict[str, pd.DataFrame]) -> list[Block]:
        blocks: list[Block] = []
        names = [
            name if amount == 1 else f"{name}, per {number(amount)}"
            for name, amount in zip(self.terms.names, self.amounts, strict=True)
        ]
        for label in self.classes[:MAX_PLOTS]:
            logs = frames[label][["B", *INTERVAL]].to_numpy() * self.amounts[:, None]
            logs[np.abs(logs) > 14] = np.nan  # so wide an interval would dwarf the rest
            rows = pd.DataFrame(np.column_stack([np.exp(logs), frames[label]["Wald"]]), names)
            title = f"Odds ratios: “{label}” against “{self.base}”"
            blocks += interval_plot(title, rows.iloc[1:], "Odds ratio", 1, self.model.chart_note)
        return blocks

    def _model_fit(self) -> Table:
        deviance, null = self.point.deviance, self.likelihood.null.deviance
        gain = max(0, null - deviance)
        cox_snell = -np.expm1(-gain / self.n)
        figures = {
            "Rows": self.n,
            "-2LL, constant only": null,
            "-2LL": deviance,
            **self._overall_fit(deviance, self.model.estimates.size),
            "Cox and Snell": cox_snell,
            "Nagelkerke": cox_snell / -np.expm1(-null / self.n),
            "McFadden": gain / null,
        }
        note = ""
        if len(self.classes) > 1 and (shift := self.goodness.patterns.pooling_constant()) >= 1e-6:
            note = f"SPSS pools rows with equal inputs, which takes {shift:,.3f} off each -2LL, AIC and BIC."
        return Table.of("Model fit", pd.DataFrame([figures]), note=note)

    def _iterations(self) -> Table:
        history = [*self.solution.history, (self.point.deviance, self.model.estimates)]
        columns = ["Iteration", "-2LL"]
        rows = [[k, deviance] for k, (deviance, _) in enumerate(history)]
        if self.model.estimates.size <= MAX_ACROSS:
            columns += self.parameter_names
            for row, (_, estimates) in zip(rows, history, strict=True):
                row += self._coefficients_or_nan(estimates).ravel().tolist()
        return Table(title="Iteration history", columns=columns, rows=rows, headers=1)

    def _correlations(self) -> list[Block]:
        if self.model.estimates.size > MAX_ACROSS or self.model.runaway.any():
            return []
        undo = np.kron(np.eye(len(self.classes)), self.terms.uncentring)
        covariance, names = undo @ self.covariance @ undo.T, self.parameter_names
        spreads, index = np.sqrt(covariance.diagonal()), pd.Index(names, name="Term")
        frame = pd.DataFrame(covariance / np.outer(spreads, spreads), index, names)
        return [Table.of("Correlations of the estimates", frame)]

    def _effect_reading(self, tests: pd.DataFrame) -> list[str]:
        """Name the effect with the clearest likelihood-ratio test."""
        if len(tests) < 2 or not self.model.selection.is_clear(tests["p"]).any():
            return []
        k = np.lexsort((-tests["Chi-square"], tests["p"]))[0]
        name, rise = tests.index[k], number(tests["Chi-square"].iloc[k])
        if any(self.terms.columns[j].is_aliased for j in list(self.terms.effects.values())[k]):
            name += ", and what other inputs repeat of it,"
        return [
            f"Leaving out {name} would harm the fit most clearly.",
            f"It would raise -2LL by {rise}.",
        ]

    def _change_phrase(self, b: float, equation: int) -> str:
        return odds_phrase(b, self.classes[equation], self.base)
