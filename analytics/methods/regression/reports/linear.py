"""The tables and readings of a linear regression."""

import numpy as np
import pandas as pd
import scipy

from analytics.base.report import Block, Report, Table
from analytics.methods.equations.coefficients import interval_plot
from analytics.methods.equations.means import estimated_means
from analytics.methods.numerics import gram
from analytics.methods.regression.least_squares import PERFECT_FIT
from analytics.methods.regression.models import LinearFit
from analytics.methods.regression.reports.common import NO_ERROR, RegressionReport, amount_phrase
from analytics.methods.regression.reports.residuals import residual_analysis
from analytics.words import listed

MAX_ACROSS = 20  # terms, in a table that gives each a column
HIGH_VIF = 10
CLEAR_CORRELATION = 0.15


class LinearReport(RegressionReport):
    model: LinearFit

    def __init__(self, model: LinearFit) -> None:
        super().__init__(model)
        y, self.precisions = self.cases.y, model.method.precisions(self.cases)
        self.estimates, self.weights = model.estimates[0], self.cases.weights * self.precisions
        self.packed = gram.compact(self.matrix)
        self.xtx = gram.cross_products(self.packed, self.weights)
        self.inverse, self.fitted = gram.inverse_of(self.xtx), self.matrix @ self.estimates

        self.mean, self.df = np.average(y, weights=self.weights), self.n - len(self.estimates)
        self.sst = self.weights @ (y - self.mean) ** 2
        self.sse = min(self.sst, self.weights @ (y - self.fitted) ** 2)
        # In a perfect fit the errors are only rounding, and tests on them would mean nothing.
        self.is_perfect = self.sse < PERFECT_FIT**2 * self.weights @ y**2
        self.mse = np.nan if self.is_perfect else self.sse / self.df
        self.covariance = self.inverse * self.mse
        self.critical = scipy.special.stdtrit(self.df, 0.975)

        self.variation = gram.sweep(self.xtx, [0])[1:, 1:]
        self.xty = (self.weights * (y - self.mean)) @ self.matrix[:, 1:]
        self.lengths = np.sqrt(self.variation.diagonal())

    def build(self) -> Report:
        model, coefficients, overlap = self.model, self._coefficients(), self._collinearity()
        leverage = self.precisions * np.einsum("ij,ij->i", self.packed @ self.inverse, self.matrix)
        residuals, outliers = residual_analysis(model, self.fitted, leverage, self.mse)
        sections: dict[str, list[Block]] = {
            "Coefficients": [
                *self._beta_plot(coefficients),
                self._coefficient_table(coefficients),
                Table.of("Model summary", self._summary()),
                Table.of("ANOVA", self._anova()),
                Table.of("Tests of effects", self._effects()),
                self._equation(),
                *([model.preparation.table()] if model.preparation else []),
            ],
            "Residuals": residuals,
            "Means": estimated_means(self.terms, self.estimates, self.covariance, self.critical),
            "Collinearity": [
                Table.of("Correlations and collinearity", overlap),
                self._condition_indices(),
                *self._covariances(),
                *self._descriptives(),
            ],
        }
        if self.is_perfect:
            self._warn(NO_ERROR.format(self.target))
        betas = coefficients["Beta"].abs().to_numpy()
        p = np.where(betas > 1e-9, 0.0, 1.0) if self.is_perfect else coefficients["p"].to_numpy()
        readings = self._strongest_reading(p, betas) or self._why_no_reading(p)
        readings += self._collinearity_reading(coefficients, overlap)
        return self._assemble(readings + outliers, sections)

    def _coefficients(self) -> pd.DataFrame:
        b, error = self.model.coefficients[0], self.terms.standard_errors(self.covariance)
        columns = {
            "B": b,
            "Std. error": error,
            "Beta": np.append(np.nan, self.estimates[1:] * self.lengths / np.sqrt(self.sst)),
            "t": b / error,
            "p": 2 * scipy.special.stdtr(self.df, -np.abs(b / error)),
            "Lower 95%": b - self.critical * error,
            "Upper 95%": b + self.critical * error,
        }
        return pd.DataFrame(columns, self.term_index)

    def _beta_plot(self, coefficients: pd.DataFrame) -> list[Block]:
        beta, t = coefficients["Beta"].iloc[1:], coefficients["t"].iloc[1:]
        errors = np.sqrt(self.covariance.diagonal()[1:] / self.sst) * self.lengths
        margin = np.nan_to_num(self.critical * errors)
        frame = pd.concat([beta, beta - margin, beta + margin, t.abs()], axis=1)
        return interval_plot("Standardised coefficients", frame, "Beta", 0, self.model.chart_note)

    def _summary(self) -> pd.DataFrame:
        r_squared = 1 - self.sse / self.sst
        errors = (self.cases.y - self.fitted) * np.sqrt(self.precisions)
        in_file_order = errors[np.argsort(self.cases.ids)]
        figures = {
            "Rows": self.n,
            "R": np.sqrt(r_squared),
            "R-squared": r_squared,
            "Adjusted R-squared": 1 - (1 - r_squared) * (self.n - 1) / self.df,
            "Std. error of the estimate": np.sqrt(self.sse / self.df),
            "Durbin-Watson": (np.diff(in_file_order) ** 2).sum() / (self.mse * self.df),
        }
        return pd.DataFrame([figures])

    def _anova(self) -> pd.DataFrame:
        df = len(self.estimates) - 1
        explained = (self.sst - self.sse) / df if df else np.nan
        f = explained / self.mse
        return pd.DataFrame(
            [
                [self.sst - self.sse, df, explained, f, scipy.special.fdtrc(df, self.df, f)],
                [self.sse, self.df, self.sse / self.df, np.nan, np.nan],
                [self.sst, self.n - 1, np.nan, np.nan, np.nan],
            ],
            pd.Index(["Regression", "Residual", "Total"], name="Source"),
            ["Sum of squares", "df", "Mean square", "F", "p"],
        )

    def _effects(self) -> pd.DataFrame:
        groups = list(self.terms.effects.values())
        squares = gram.quadratic_forms(self.estimates, self.inverse, groups)
        df = np.array(list(map(len, groups)))
        f = squares / df / self.mse
        tests = {
            "Sum of squares": squares,
            "df": df,
            "F": f,
            "p": scipy.special.fdtrc(df, self.df, f),
        }
        return pd.DataFrame(tests, self.effect_index)

    def _collinearity(self) -> pd.DataFrame:
        # The root of the sum of squares that each term alone explains.
        unique = self.estimates[1:] / np.sqrt(self.inverse.diagonal()[1:])
        vif = self.inverse.diagonal()[1:] * self.lengths**2
        columns = {
            "Zero-order": self.xty / self.lengths / np.sqrt(self.sst),
            "Partial": unique / np.sqrt(unique**2 + self.mse * self.df),
            "Part": unique / np.sqrt(self.sst),
            "Tolerance": 1 / vif,
            "VIF": vif,
        }
        return pd.DataFrame(columns, self.term_index[1:])

    def _condition_indices(self) -> Table:
        """Belsley, Kuh and Welsch (1980), on the uncentred columns scaled to length one."""
        root = np.linalg.cholesky(self.xtx).T
        root[0] += root[0, 0] * self.terms.centres / self.terms.scales  # undoes the centring
        root /= np.linalg.norm(root, axis=0)
        if len(root) < gram.WIDE:
            _, singular, vectors = np.linalg.svd(root)
        else:  # several times quicker, at the price of indices beyond ten million
            singular = np.sqrt(np.linalg.eigvalsh(root.T @ root)[::-1].clip(1e-14))
        index = pd.RangeIndex(1, len(root) + 1, name="Dimension")
        columns = {"Eigenvalue": singular**2, "Condition index": singular[0] / singular}
        frame, names = pd.DataFrame(columns, index), self.terms.names
        if len(root) > MAX_ACROSS:
            return Table.of("Condition indices", frame)
        shares = (vectors / singular[:, None]) ** 2
        frame = pd.concat([frame, pd.DataFrame(shares / shares.sum(axis=0), index, names)], axis=1)
        note = (
            "Under each term is the share of its coefficient's variance that each dimension causes."
        )
        formats = dict.fromkeys(names, "percent")
        return Table.of("Condition indices", frame, note=note, formats=formats)

    def _covariances(self) -> list[Block]:
        scales = self.terms.scales
        if len(scales) > MAX_ACROSS or self.is_perfect or np.abs(np.log10(scales)).max() > 40:
            return []
        undo = self.terms.uncentring / scales[:, None]
        frame = pd.DataFrame(undo @ self.covariance @ undo.T, self.term_index, self.terms.names)
        return [Table.of("Covariances of the estimates", frame)]

    def _descriptives(self) -> list[Block]:
        names = pd.Index([self.target, *self.terms.plain_names[1:]], name="Field")
        means = self.xtx[0] / self.xtx[0, 0] * self.terms.scales + self.terms.centres
        lengths = np.append(np.sqrt(self.sst), self.lengths)
        spreads = lengths / np.sqrt(self.weights.sum() * (1 - 1 / self.n)) * self.terms.scales
        columns = {"Mean": np.append(self.mean, means[1:]), "Std. deviation": spreads}
        blocks: list[Block] = [Table.of("Descriptive statistics", pd.DataFrame(columns, names))]
        if len(names) <= MAX_ACROSS:
            sums = np.block([[self.sst, self.xty], [self.xty[:, None], self.variation]])
            frame = pd.DataFrame(sums / np.outer(lengths, lengths), names, list(names))
            blocks.append(Table.of("Correlations", frame))
        return blocks

    def _change_phrase(self, b: float, equation: int) -> str:
        return amount_phrase(b, self.target)

    def _collinearity_reading(self, coefficients: pd.DataFrame, overlap: pd.DataFrame) -> list[str]:
        columns, slopes = self.terms.columns[1:], coefficients.iloc[1:]
        alone = np.array([self.model.stands_alone(column) for column in columns], np.bool_)
        if len(high := overlap.index[(overlap["VIF"] > HIGH_VIF) & alone]):
            return [
                f"The other inputs all but determine {listed(high, 3)} (VIF above {HIGH_VIF}), "
                f"so {'those coefficients are' if len(high) > 1 else 'its coefficient is'} unstable."
            ]
        against = overlap["Zero-order"] * np.sign(slopes["B"]) < -CLEAR_CORRELATION
        numbers = alone & np.array([column.is_number for column in columns], np.bool_)
        if len(flipped := overlap.index[against & (slopes["p"] < 0.05) & numbers]):
            return [
                f"For {listed(flipped, 3)}, the coefficient and the plain correlation with "
                f"{self.target} have opposite signs, as happens when inputs overlap."
            ]
        return []
