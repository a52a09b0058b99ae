"""Binary and multinomial logistic regression."""

import numpy as np
import pandas as pd
from scipy import linalg, special

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.design import MOST_COLUMNS
from analytics.base.method import CLASSES, Predictor
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.progress import report_progress
from analytics.base.report import Report, Table
from analytics.errors import InputError
from analytics.methods.regression.newton import maximise, probabilities
from analytics.methods.regression.terms import Regression, Terms
from analytics.words import listed, number

Z_95 = special.ndtri(0.975)


class Logistic(Regression, Predictor):
    """Models the log odds of each class as a straight-line equation."""

    key = "logistic"
    title = "Logistic regression"
    targets = CLASSES

    base: str | None = option(
        None,
        "Base class",
        "The class that the others are compared with. Automatic takes the first, "
        "or with two classes the one that is not positive.",
        widget="category",
    )

    def fit(self, cases: Cases) -> "LogisticModel":
        base = 1 - cases.positive if cases.classes == 2 else 0
        if self.base is not None:
            base = cases.target.place(self.base)
        return LogisticModel(cases, *Terms.learn(cases, self), base)


class LogisticModel(Model):
    def __init__(self, training: Cases, terms: Terms, matrix: Floats, base: int) -> None:
        super().__init__(training)
        self.terms, self.notices, used = terms, list(terms.notices), terms.cases
        self.order = [base, *(place for place in range(used.classes) if place != base)]
        self.y = np.argsort(self.order)[used.y]
        self.totals = np.bincount(self.y, used.weights, used.classes)
        if not self.totals.all():
            label = self.target.labels[self.order[self.totals.argmin()]]
            raise InputError(f"No complete row has {self.target.name} = {label}. Fill in the gaps.")
        start = np.zeros((used.classes - 1, matrix.shape[1]))
        if start.size > MOST_COLUMNS:
            raise InputError(
                f"The model would have {start.size:,} coefficients, past the limit of "
                f"{MOST_COLUMNS:,}. Use fewer inputs, or fewer classes of {self.target.name}."
            )
        start[:, 0] = np.log(self.totals[1:] / self.totals[0])
        self.solution = maximise(matrix, self.y, used.weights, start)
        self.runaway = np.abs(self.solution.last_step) > 1e-3
        if self.runaway.any():
            names = np.array(terms.names)[1:][self.runaway[:, 1:].any(axis=0)]
            self.note(
                f"Separation: {listed(names)} can predict a class perfectly, so no finite "
                "coefficient is shown. Merge rare categories or leave the field out.",
                warning=True,
            )

    def estimate(self, x: Floats) -> Floats:
        p = probabilities(self.terms.matrix(x), self.solution.estimates)
        return np.asarray(p[np.argsort(self.order)].T)

    def describe(self) -> Report:
        coefficients = self._coefficients()
        base = self.target.labels[self.order[0]]
        return Report(
            readings=self._readings(coefficients, base),
            sections={
                "Coefficients": [
                    Table.of("Coefficients", coefficients, note=f"Odds are against “{base}”.")
                ],
                "Fit": [
                    Table.of("Model fit", self._fit()),
                    Table.of("Likelihood-ratio tests", self._effects()),
                ],
            },
        )

    def _coefficients(self) -> pd.DataFrame:
        covariance, size = linalg.pinvh(self.solution.information), len(self.terms.names)
        frames = {}
        for k, estimates in enumerate(self.solution.estimates):
            own = slice(k * size, (k + 1) * size)
            b, error = self.terms.in_own_units(estimates, covariance[own, own])
            b[self.runaway[k]] = error[self.runaway[k]] = np.nan
            with np.errstate(over="ignore"):
                frames[self.target.labels[self.order[k + 1]]] = pd.DataFrame(
                    {
                        "B": b,
                        "Std. error": error,
                        "Wald": (b / error) ** 2,
                        "p": special.chdtrc(1, (b / error) ** 2),
                        "Exp(B)": np.exp(b),
                        "Lower 95%": np.exp(b - Z_95 * error),
                        "Upper 95%": np.exp(b + Z_95 * error),
                    },
                    self.terms.names,
                )
        return pd.concat(frames, names=["Class", "Term"])

    def _fit(self) -> pd.DataFrame:
        n, deviance = self.totals.sum(), self.solution.deviance
        null = -2 * self.totals @ np.log(self.totals / n)
        parameters = self.solution.estimates.size
        df = parameters - len(self.solution.estimates)
        cox_snell = 1 - np.exp((deviance - null) / n)
        figures = {
            "Rows": n,
            "-2LL, constant only": null,
            "-2LL": deviance,
            "Chi-square": null - deviance,
            "df": df,
            "p": special.chdtrc(df, max(0, null - deviance)),
            "AIC": deviance + 2 * parameters,
            "BIC": deviance + np.log(n) * parameters,
            "Cox and Snell": cox_snell,
            "Nagelkerke": cox_snell / (1 - np.exp(-null / n)),
            "McFadden": 1 - deviance / null,
        }
        return pd.DataFrame([figures])

    def _effects(self) -> pd.DataFrame:
        """Refit without each input in turn."""
        used, full, rows = self.terms.cases, self.solution, {}
        matrix = self.terms.matrix(used.x)
        for place, name in enumerate(used.names):
            report_progress(place / len(used.names), "Testing each input")
            kept = np.ones(full.estimates.shape, np.bool_)
            kept[:, self.terms.columns_of(place)] = False
            if kept.all():
                continue
            information = full.information[np.ix_(kept.ravel(), kept.ravel())]
            start = full.estimates[:, kept[0]]
            reduced = maximise(matrix[:, kept[0]], self.y, used.weights, start, information)
            change, df = max(0, reduced.deviance - full.deviance), int((~kept).sum())
            rows[name] = [reduced.deviance, change, df, special.chdtrc(df, change)]
        columns = ["-2LL without it", "Chi-square", "df", "p"]
        return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="Effect"), columns)

    def _readings(self, coefficients: pd.DataFrame, base: str) -> list[str]:
        slopes = coefficients.groupby(level="Class").tail(-1)
        clear = slopes[slopes["p"] < 0.05]
        if clear.empty:
            return ["No finite coefficient differs clearly from zero."]
        top = clear.iloc[clear["Wald"].argmax()]
        label, term = top.name
        return [
            f"The clearest term is {term}: with the other inputs held fixed, one unit of it goes "
            f"with {number(top['Exp(B)'], 5)} times the odds of “{label}” against “{base}”."
        ]
