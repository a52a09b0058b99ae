"""The tables and readings of a generalised linear model."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special

from analytics.base.report import Block, Notice, Report, Table
from analytics.methods.numerics.newton import covariance_at
from analytics.methods.regression.least_squares import PERFECT
from analytics.methods.regression.means import estimated_means
from analytics.methods.regression.residuals import residual_plot
from analytics.methods.selection.likelihood_search import (
    Z_95,
    effect_tests,
    ratio_table,
    wald_columns,
)
from analytics.words import number

if TYPE_CHECKING:
    from analytics.methods.regression.glm import GlmModel

OVERDISPERSED = 1.5


class GlmReport:
    def __init__(self, model: "GlmModel") -> None:
        self.model, self.terms, self.cases = model, model.terms, model.terms.cases
        self.likelihood = model.method.likelihood(self.cases)
        matrix = self.terms.matrix(self.cases.x)
        self.precisions = model.method.precisions(self.cases)
        self.point = self.likelihood.at(
            np.maximum(model.estimates @ matrix.T, model.response.low + 1e-100)
        )
        self.means = self.point.means[0]
        self.covariance = covariance_at(self.likelihood, matrix, self.point)
        self.n = self.cases.weights.sum()
        self.df = self.n - matrix.shape[1]
        self.pearson = self.likelihood.weights @ self.likelihood.pearson(self.means) ** 2
        self.scale = 1.0
        if model.method.has_scale:
            misfit = self.point.deviance if model.method.scale == "deviance" else self.pearson
            self.scale = (
                misfit / self.df if misfit > PERFECT * self.likelihood.null.deviance else np.nan
            )

    def build(self) -> Report:
        model, coefficients = self.model, self._coefficients()
        ratio, wald = effect_tests(
            self.terms, self.likelihood, model.estimates, self.covariance, self.scale
        )
        wald.loc[
            [model.runaway[0, own].any() for own in self.terms.effects.values()], ["Wald", "p"]
        ] = np.nan
        residuals = self.likelihood.family.resid_dev(self.cases.y, self.means, self.precisions)
        means = estimated_means(
            self.terms, model.estimates[0], self.covariance * self.scale, Z_95, model.response.means
        )
        link = model.response.link.replace("_", " ")
        note = f"{model.method.family.capitalize()} distribution, {link} link. The interval is that of B."
        note = f"{note} {model.term_notes}".strip()
        sections: dict[str, list[Block]] = {
            "Coefficients": [Table.of("Coefficients", coefficients, note=note), model.equation()],
            "Tests": [
                Table.of("Model fit", self._fit()),
                ratio_table(ratio.rename(columns={"-2LL without it": "Deviance without it"})),
                Table.of("Wald tests", wald),
            ],
            "Residuals": [residual_plot(self.cases, self.means, residuals, "Deviance residual")],
            "Means": [] if model.runaway.any() else means,
        }
        report = Report(
            readings=self._reading(coefficients), notices=self._notices(), sections=sections
        )
        return report + model.selection.report()

    def _coefficients(self) -> pd.DataFrame:
        b, error = self.terms.in_own_units(self.model.estimates[0], self.covariance * self.scale)
        b[self.model.runaway[0]] = error[self.model.runaway[0]] = np.nan
        columns = wald_columns(b, error) | {
            "Lower 95%": b - Z_95 * error,
            "Upper 95%": b + Z_95 * error,
        }
        if self.model.response.link == "log":
            with np.errstate(over="ignore"):
                columns["Multiplier"] = np.exp(b)
        return pd.DataFrame(columns, pd.Index(self.terms.names, name="Term"))

    def _fit(self) -> pd.DataFrame:
        null, deviance, df = (
            self.likelihood.null.deviance,
            self.point.deviance,
            len(self.terms.columns) - 1,
        )
        gain, misfit = max(0, null - deviance) / self.scale, -2 * self._log_likelihood()
        parameters = df + 1 + (self.model.method.family != "poisson")
        figures = {
            "Rows": self.n,
            "Deviance, constant only": null,
            "Deviance": deviance,
            "Pearson": self.pearson,
            "Scale": self.scale,
            "Chi-square": gain,
            "df": df,
            "p": special.chdtrc(df, gain) if df else np.nan,
            "AIC": misfit + 2 * parameters,
            "BIC": misfit + np.log(self.n) * parameters,
        }
        return pd.DataFrame([figures])

    def _log_likelihood(self) -> float:
        is_count = self.model.method.family == "poisson"
        if np.isnan(self.scale) and not is_count:
            return np.nan
        scale = 1.0 if is_count else self.point.deviance / self.n
        weights = self.precisions, self.cases.weights
        return float(self.likelihood.family.loglike(self.cases.y, self.means, *weights, scale))

    def _notices(self) -> list[Notice]:
        name, ratio = self.model.target.name, self.pearson / self.df
        if np.isnan(self.scale):
            text = f"The inputs give {name} exactly, so there is no error to test against."
        elif not self.model.method.has_scale and ratio > OVERDISPERSED:
            text = (
                f"{name} varies {number(ratio, 2)} times as much as a Poisson count would, so these "
                "p values are too small. Set “Scale estimate” to Pearson, or try gamma."
            )
        else:
            return []
        return [Notice(text=text, warning=True)]

    def _reading(self, coefficients: pd.DataFrame) -> list[str]:
        model, (b, wald, p) = self.model, coefficients[["B", "Wald", "p"]].to_numpy().T
        if (found := model.clearest(p, wald)) is None:
            return model.unreadable(p)
        top = b[found[1]]
        change = f"a change of {number(top)} in {model.outcomes[0]}"
        if model.response.link == "log":
            size = number(abs(100 * np.expm1(min(top, 700))), 3)
            change = f"{size}% {'more' if top > 0 else 'less'} {model.target.name}"
        return [model.goes_with(model.comparison(found[1]), change)]
