"""What the reports of the three regressions share."""

from abc import ABC, abstractmethod
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
import scipy

from analytics.arrays import Floats
from analytics.base.progress import report_progress
from analytics.base.report import Block, Notice, Report, Table, Text
from analytics.methods.equations.coefficients import Z_95, wald_columns
from analytics.methods.equations.model import EquationModel
from analytics.methods.numerics.gram import Columns, quadratic_forms
from analytics.methods.numerics.newton import Likelihood, deviance_without, invert
from analytics.methods.selection.likelihood_search import flat_indices
from analytics.words import listed, number

MAX_REFIT_WORK = 1e11  # effects by rows by coefficients squared
RIDGE = 0.1  # of the information in one row
NO_ERROR = "The inputs give {} exactly, so there is no error to test against."
BLANK_TEST = (
    "A blank test needs a refit that did not settle, or that would take minutes in so wide a "
    "model. See the Wald tests, or use fewer inputs."
)


def amount_phrase(b: float, target: str) -> str:
    return f"{number(abs(b))} {'more' if b > 0 else 'less'} {target}"


def odds_phrase(b: float, label: str, base: str) -> str:
    times = number(np.exp(min(b, 700)), 4 if 0 < b < 0.1 else 3)
    return f"{times} times the odds of “{label}” against “{base}”"


def readable_amounts(scales: Floats) -> Floats:
    """An odds ratio is for one unit, unless that is far from the term's standard deviation."""
    return np.where((scales < 0.1) | (scales >= 100), 10 ** np.floor(np.log10(scales)), 1)


class RegressionReport(ABC):
    def __init__(self, model: EquationModel) -> None:
        self.model, self.terms, self.cases = model, model.terms, model.terms.cases
        self.target = model.target.name
        self.matrix, self.n = self.terms.matrix(self.cases.x), self.cases.weights.sum()
        self.term_index = pd.Index(self.terms.names, name="Term")
        self.effect_index = pd.Index(map(self.terms.effect_name, self.terms.effects), name="Effect")
        self.amounts: Floats = np.ones(len(self.terms.columns))  # of each term, for a reading
        self.notices: list[Notice] = []

    @abstractmethod
    def _change_phrase(self, b: float, equation: int) -> str:
        """Words for what adding `b` to an equation does to the target."""

    def _assemble(self, readings: list[str], sections: dict[str, list[Block]]) -> Report:
        report = Report(readings=readings, notices=self.notices, sections=sections)
        return report + self.model.selection.report()

    def _coefficient_table(self, frame: pd.DataFrame, note: str = "") -> Table:
        return Table.of("Coefficients", frame, note=f"{note} {self.model.term_notes}".strip())

    def _equation(self) -> Text:
        rows, lines = self._coefficients_or_nan(self.model.estimates), []
        for outcome, row in zip(self.model.outcomes, rows, strict=True):
            lines.append(f"{outcome} =")
            for column, b in zip(self.terms.columns, row, strict=True):
                size = "(no finite estimate)" if np.isnan(b) else number(abs(b), 6)
                name = column.name if column.is_number else f"[{column.name}]"
                times = f" × {name}" if column.parts else ""
                sign = "−" if b < 0 else "+" if column.parts else " "
                lines.append(f"    {sign} {size}{times}")
        return Text(title="Equation", text="\n".join(lines), code=True)

    def _coefficients_or_nan(self, estimates: Floats) -> Floats:
        return np.where(self.model.runaway, np.nan, self.terms.coefficients(estimates))

    def _warn(self, text: str) -> None:
        self.notices.append(Notice(text=text, warning=True))

    def _strongest_reading(self, p: Floats, strengths: Floats) -> list[str]:
        """Put into words the strongest significant coefficient that is outside any product."""
        model, columns = self.model, self.terms.columns
        alone = [bool(column.parts) and model.stands_alone(column) for column in columns]
        usable = model.selection.is_clear(p).reshape(model.estimates.shape) & alone
        if not usable.any():
            return []
        equation, k = divmod(int(np.where(usable.ravel(), strengths, -1).argmax()), len(columns))
        lead = "With the other inputs held fixed" if len(self.effect_index) > 1 else "In this model"
        change = self._change_phrase(model.coefficients[equation, k] * self.amounts[k], equation)
        return [f"{lead}, {model.comparison(k, self.amounts[k])} goes with {change}."]

    def _why_no_reading(self, p: Floats) -> list[str]:
        """Why `_strongest_reading` found nothing, unless a warning has said so."""
        model, n_tried = self.model, self.model.selection.n_tried
        min_p = np.fmin.reduce(p.reshape(model.estimates.shape))[1:]  # over the equations
        if not (significant := model.selection.is_clear(min_p)).any():
            if model.runaway.any() or np.isnan(p).all():
                return []
            allowing = f", allowing for the {n_tried:,} that were tried" if n_tried > 1 else ""
            return [f"No single term stands out from chance{allowing}."]
        readings = model.entangled(significant)
        columns = compress(self.terms.columns[1:], np.isfinite(min_p))
        if alone := [column.name for column in columns if model.stands_alone(column)]:
            readings.append(
                f"{listed(alone, 4)} can be read alone, but {'do' if len(alone) > 1 else 'does'} not "
                f"stand out from chance, allowing for the {n_tried:,} terms that were tried."
            )
        return readings


class LikelihoodReport(RegressionReport):
    """The tests of a model that was fitted by maximum likelihood."""

    scale = 1.0  # the dispersion, which multiplies variances and divides chi-squares

    def __init__(
        self, model: EquationModel, likelihood: Likelihood, min_score: float = -np.inf
    ) -> None:
        super().__init__(model)
        self.likelihood, self.packed = likelihood, likelihood.pack(self.matrix)
        self.point = likelihood.at(np.maximum(model.estimates @ self.matrix.T, min_score))
        self.information = likelihood.information(self.packed, self.point)
        self.covariance = invert(self.information)

    def _wald_coefficients(self, equation: int) -> pd.DataFrame:
        b = self._coefficients_or_nan(self.model.estimates)[equation]
        block = slice(equation * len(b), (equation + 1) * len(b))
        error = self.terms.standard_errors(self.covariance[block, block] * self.scale)
        error[np.isnan(b)] = np.nan
        interval = {"Lower 95%": b - Z_95 * error, "Upper 95%": b + Z_95 * error}
        return pd.DataFrame(wald_columns(b, error) | interval, self.term_index)

    def _chi_square_test(self, changes: Any, df: Any, name: str = "Chi-square") -> dict[str, Any]:
        statistic = np.maximum(changes, 0) / self.scale
        return {
            name: statistic,
            "df": df,
            "p": scipy.special.chdtrc(df, statistic) if df else np.nan,
        }

    def _overall_fit(self, minus_2ll: float, n_parameters: int) -> dict[str, Any]:
        """The test against the model with no inputs, and the information criteria."""
        gain = self.likelihood.null.deviance - self.point.deviance
        test = self._chi_square_test(gain, self.model.estimates[:, 1:].size)
        aic, bic = minus_2ll + 2 * n_parameters, minus_2ll + np.log(self.n) * n_parameters
        return test | {"AIC": aic, "BIC": bic}

    def _effect_tests(self, deviance_name: str) -> tuple[Table, Table]:
        """Likelihood-ratio and Wald tests of each effect."""
        estimates, effects = self.model.estimates, self.terms.effects.values()
        groups = [flat_indices(columns, *estimates.shape) for columns in effects]
        df, reduced = list(map(len, groups)), self._deviances_without(groups)
        tests = self._chi_square_test(reduced - self.point.deviance, df)
        ratio = pd.DataFrame({f"{deviance_name} without it": reduced} | tests, self.effect_index)
        wald = quadratic_forms(estimates.ravel(), self.covariance, groups)
        wald[[self.model.runaway[:, columns].any() for columns in effects]] = np.nan
        frame = pd.DataFrame(self._chi_square_test(wald, df, "Wald"), self.effect_index)
        note = BLANK_TEST if ratio["p"].isna().any() else ""
        return Table.of("Likelihood-ratio tests", ratio, note=note), Table.of("Wald tests", frame)

    def _deviances_without(self, groups: list[Columns]) -> Floats:
        """The deviance after refitting without each group of coefficients."""
        estimates, n_rows = self.model.estimates, len(self.cases)
        # A ridge keeps the refits from leaping along the directions that separation has left flat.
        ridge = RIDGE * np.median(self.information.diagonal()) / n_rows
        covariance = invert(self.information + ridge * np.eye(estimates.size))
        reduced = np.full(len(groups), np.nan)
        # With few rows to a coefficient refits converge slowly, and a wide model needs hundreds.
        work = len(groups) * n_rows * estimates.size**2
        if work < MAX_REFIT_WORK or n_rows >= 10 * estimates.size:
            refit = partial(deviance_without, self.likelihood, self.packed, estimates, covariance)
            for k, group in enumerate(groups):
                report_progress(k / len(groups), "Testing each effect")
                reduced[k] = refit(group)
        return reduced
