"""Linear regression by least squares."""

import numpy as np
import pandas as pd
from scipy import linalg, special

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.report import Chart, Report, Series, Table
from analytics.errors import InputError
from analytics.methods.regression.terms import Regression, Terms
from analytics.words import count, number


class Linear(Regression):
    """Fits the straight-line equation with the smallest sum of squared errors."""

    key = "linear"
    title = "Linear regression"
    targets = ("number",)

    def fit(self, cases: Cases) -> "LinearModel":
        terms, matrix = Terms.learn(cases, self)
        if terms.cases.weights.sum() <= matrix.shape[1]:
            raise InputError(
                f"{count(len(terms.cases), 'complete row')} cannot support "
                f"{count(matrix.shape[1], 'coefficient')}. Use fewer inputs or more rows."
            )
        if not np.ptp(terms.cases.y):
            raise InputError(f"{cases.target.name} never varies, so there is nothing to predict.")
        return LinearModel(cases, terms, matrix)


class LinearModel(Model):
    def __init__(self, training: Cases, terms: Terms, matrix: Floats) -> None:
        super().__init__(training)
        self.terms, self.notices = terms, list(terms.notices)
        y, weights = terms.cases.y, terms.cases.weights
        weighted = matrix.T * weights
        self.inverse = linalg.inv(weighted @ matrix)
        self.estimates = self.inverse @ (weighted @ y)
        # One more pass on the residuals recovers the digits that the normal equations lose.
        self.estimates += self.inverse @ (weighted @ (y - matrix @ self.estimates))

    def estimate(self, x: Floats) -> Floats:
        return np.asarray(self.terms.matrix(x) @ self.estimates)

    def describe(self) -> Report:
        cases = self.terms.cases
        matrix, weights, n = self.terms.matrix(cases.x), cases.weights, cases.weights.sum()
        fitted = matrix @ self.estimates
        total = weights @ (cases.y - np.average(cases.y, weights=weights)) ** 2
        residual = weights @ (cases.y - fitted) ** 2
        df_model, df_error = matrix.shape[1] - 1, n - matrix.shape[1]
        variance = residual / df_error
        b, error = self.terms.in_own_units(self.estimates, self.inverse * variance)
        spreads = np.sqrt(weights @ (matrix - weights @ matrix / n) ** 2)
        margin = special.stdtrit(df_error, 0.975) * error
        with np.errstate(divide="ignore", invalid="ignore"):  # a perfect fit has no error
            t, explained = b / error, (total - residual) / df_model
            f = explained / variance
        coefficients = pd.DataFrame(
            {
                "B": b,
                "Std. error": error,
                "Beta": np.append(np.nan, (self.estimates * spreads)[1:] / np.sqrt(total)),
                "t": t,
                "p": 2 * special.stdtr(df_error, -np.abs(t)),
                "Lower 95%": b - margin,
                "Upper 95%": b + margin,
            },
            pd.Index(self.terms.names, name="Term"),
        )
        summary = {
            "Rows": n,
            "R": np.sqrt(max(0, 1 - residual / total)),
            "R-squared": 1 - residual / total,
            "Adjusted R-squared": 1 - variance / (total / (n - 1)),
            "Std. error of the estimate": np.sqrt(variance),
        }
        anova = pd.DataFrame(
            [
                [total - residual, df_model, explained, f, special.fdtrc(df_model, df_error, f)],
                [residual, df_error, variance, np.nan, np.nan],
                [total, n - 1, np.nan, np.nan, np.nan],
            ],
            pd.Index(["Regression", "Residual", "Total"], name="Source"),
            ["Sum of squares", "df", "Mean square", "F", "p"],
        )
        stride = -(-len(cases) // 1500)
        dots = Series(kind="points", x=fitted[::stride], y=(cases.y - fitted)[::stride])
        return Report(
            readings=self._readings(coefficients),
            sections={
                "Coefficients": [
                    Table.of("Coefficients", coefficients),
                    Table.of("Model summary", pd.DataFrame([summary])),
                    Table.of("ANOVA", anova),
                ],
                "Residuals": [
                    Chart(title="Residuals", x_title="Predicted", y_title="Residual", series=[dots])
                ],
            },
        )

    def _readings(self, coefficients: pd.DataFrame) -> list[str]:
        clear = coefficients.iloc[1:].loc[lambda rows: rows["p"] < 0.05]
        if clear.empty:
            return ["No coefficient differs clearly from zero."]
        top = clear.iloc[clear["Beta"].abs().argmax()]
        return [
            f"The strongest term is {top.name}: with the other inputs held fixed, one unit of it goes "
            f"with {number(abs(top['B']))} {'more' if top['B'] > 0 else 'less'} {self.target.name}."
        ]
