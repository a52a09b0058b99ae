"""The tables and readings of a generalised linear model."""

import numpy as np
import pandas as pd

from analytics.base.report import Block, Report, Table
from analytics.methods.equations.coefficients import Z_95, interval_plot
from analytics.methods.equations.means import estimated_means
from analytics.methods.regression.least_squares import PERFECT_FIT
from analytics.methods.regression.likelihoods import ExponentialFamily
from analytics.methods.regression.models import GlmFit
from analytics.methods.regression.reports.common import NO_ERROR, LikelihoodReport
from analytics.methods.regression.reports.residuals import residual_plot
from analytics.words import number

OVERDISPERSED = 1.5


class GlmReport(LikelihoodReport):
    model: GlmFit
    likelihood: ExponentialFamily

    def __init__(self, model: GlmFit, likelihood: ExponentialFamily, scale_by: str | None) -> None:
        super().__init__(model, likelihood, model.response.low + 1e-100)
        self.precisions = model.method.precisions(self.cases)
        self.means, self.df = self.point.means[0], self.n - len(self.terms.columns)
        self.pearson = likelihood.weights @ likelihood.pearson_residuals(self.means) ** 2
        if scale_by:
            statistic = self.point.deviance if scale_by == "deviance" else self.pearson
            self.scale = statistic / self.df
            if statistic <= PERFECT_FIT * likelihood.null.deviance:
                self.scale = np.nan
                self._warn(NO_ERROR.format(self.target))
        elif (ratio := self.pearson / self.df) > OVERDISPERSED:
            self._warn(
                f"{self.target} varies {number(ratio, 2)} times as much as a Poisson count would, so "
                "these p values are too small. Set “Scale estimate” to Pearson, or try gamma."
            )

    def build(self) -> Report:
        model, likelihood, coefficients = self.model, self.likelihood, self._wald_coefficients(0)
        if likelihood.link == "log":
            with np.errstate(over="ignore"):
                coefficients["Multiplier"] = np.exp(coefficients["B"])
        link = likelihood.link.replace("_", " ")
        note = (
            f"{likelihood.name.capitalize()} distribution, {link} link. The interval is that of B."
        )
        residuals = likelihood.family.resid_dev(self.cases.y, self.means, self.precisions)
        means = estimated_means(
            self.terms, model.estimates[0], self.covariance * self.scale, Z_95, model.response.means
        )
        sections: dict[str, list[Block]] = {
            "Coefficients": [
                *self._plot(coefficients),
                self._coefficient_table(coefficients, note),
                self._equation(),
            ],
            "Tests": [self._model_fit(), *self._effect_tests("Deviance")],
            "Residuals": [residual_plot(self.cases, self.means, residuals, "Deviance residual")],
            "Means": [] if model.runaway.any() else means,
        }
        p, wald = coefficients[["p", "Wald"]].to_numpy().T
        return self._assemble(self._strongest_reading(p, wald) or self._why_no_reading(p), sections)

    def _plot(self, coefficients: pd.DataFrame) -> list[Block]:
        """A number's effect is for one standard deviation, so that all fit one scale."""
        terms, is_log = self.terms, self.likelihood.link == "log"
        centred = self.matrix - np.average(self.matrix, axis=0, weights=self.cases.weights)
        spreads = np.sqrt(np.average(centred**2, axis=0, weights=self.cases.weights)) * terms.scales
        amounts = np.where([column.is_number for column in terms.columns], spreads, 1)
        effects = coefficients[["B", "Lower 95%", "Upper 95%"]].mul(amounts, axis=0)
        x_title = f"Change in {self.model.outcomes[0]}"
        if is_log:  # a very wide interval would dwarf the rest
            effects = np.exp(effects.where(effects.abs() < 14))
            x_title = f"Multiplier of {self.target}"
        if np.isnan(self.scale):  # a perfect fit has no intervals
            effects = effects.apply(lambda column: column.fillna(effects["B"]))
        frame = effects.assign(Wald=coefficients["Wald"]).iloc[1:]
        note = f"A number's is for one standard deviation. {self.model.chart_note}"
        return interval_plot("Effects of the inputs", frame, x_title, int(is_log), note)

    def _model_fit(self) -> Table:
        figures = {
            "Rows": self.n,
            "Deviance, constant only": self.likelihood.null.deviance,
            "Deviance": self.point.deviance,
            "Pearson": self.pearson,
            "Scale": self.scale,
        }
        n_parameters = len(self.terms.columns) + (self.likelihood.name != "poisson")
        figures |= self._overall_fit(-2 * self._log_likelihood(), n_parameters)
        return Table.of("Model fit", pd.DataFrame([figures]))

    def _log_likelihood(self) -> float:
        is_count = self.likelihood.name == "poisson"
        if np.isnan(self.scale) and not is_count:
            return np.nan
        scale = 1.0 if is_count else self.point.deviance / self.n
        weights = self.precisions, self.cases.weights
        return self.likelihood.family.loglike(self.cases.y, self.means, *weights, scale)

    def _change_phrase(self, b: float, equation: int) -> str:
        if self.likelihood.link != "log":
            return f"a change of {number(b)} in {self.model.outcomes[0]}"
        size = number(abs(100 * np.expm1(min(b, 700))), 3)
        return f"{size}% {'more' if b > 0 else 'less'} {self.target}"
