"""The tables and readings of a linear regression."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special

from analytics.base.report import Block, Notice, Report, Table
from analytics.methods.equations.model import interval_plot
from analytics.methods.numerics.gram import (
    WIDE,
    compact,
    cross_products,
    inverse_of,
    quadratic_forms,
    sweep,
)
from analytics.methods.regression.least_squares import PERFECT
from analytics.methods.regression.means import estimated_means
from analytics.methods.regression.residuals import Residuals
from analytics.words import listed, number

if TYPE_CHECKING:
    from analytics.methods.regression.linear import LinearModel

MOST_ACROSS = 20  # terms, in a table that gives each a column
HIGH_VIF = 10
CLEAR_CORRELATION = 0.15


class LinearReport:
    def __init__(self, model: "LinearModel") -> None:
        self.model, self.terms, self.cases = model, model.terms, model.terms.cases
        self.estimates, self.matrix = model.estimates[0], self.terms.matrix(self.cases.x)
        self.weights, self.n = self.cases.weights * model.precisions, self.cases.weights.sum()
        self.packed = compact(self.matrix)
        self.products = cross_products(self.packed, self.weights)
        self.inverse = inverse_of(self.products)
        self.fitted = self.matrix @ self.estimates

        self.mean = np.average(self.cases.y, weights=self.weights)
        self.total = self.weights @ (self.cases.y - self.mean) ** 2
        self.error = min(self.total, self.weights @ (self.cases.y - self.fitted) ** 2)
        self.df = self.n - len(self.estimates)
        # In a perfect fit the errors are only rounding, and tests on them would mean nothing.
        self.perfect = self.error < PERFECT**2 * self.weights @ self.cases.y**2
        self.variance = np.nan if self.perfect else self.error / self.df
        self.critical = special.stdtrit(self.df, 0.975)

        self.variation = sweep(self.products, [0])[1:, 1:]
        self.with_target = (self.weights * (self.cases.y - self.mean)) @ self.matrix[:, 1:]
        self.lengths = np.sqrt(self.variation.diagonal())
        self.index = pd.Index(self.terms.names, name="Term")

    def build(self) -> Report:
        model, coefficients, overlap = self.model, self._coefficients(), self._overlap()
        leverage = model.precisions * np.einsum("ij,ij->i", self.packed @ self.inverse, self.matrix)
        residuals = Residuals(model, self.fitted, model.precisions, leverage, self.variance)
        sections: dict[str, list[Block]] = {
            "Coefficients": [
                *self._beta_plot(coefficients),
                Table.of("Coefficients", coefficients, note=model.term_notes),
                Table.of("Model summary", self._summary()),
                Table.of("ANOVA", self._anova()),
                Table.of("Tests of effects", self._effects()),
                model.equation(),
                *([model.preparation.table()] if model.preparation else []),
            ],
            "Residuals": residuals.blocks(),
            "Means": estimated_means(
                self.terms, self.estimates, self.inverse * self.variance, self.critical
            ),
            "Collinearity": [
                Table.of("Correlations and collinearity", overlap),
                self._condition_indices(),
                *self._covariances(),
                *self._descriptives(),
            ],
        }
        notices = []
        if self.perfect:
            text = f"The inputs give {model.target.name} exactly, so there is no error to test against."
            notices.append(Notice(text=text, warning=True))
        readings = self._reading(coefficients) + self._overlap_reading(coefficients, overlap)
        report = Report(
            readings=readings + residuals.readings(), notices=notices, sections=sections
        )
        return report + model.selection.report()

    def _coefficients(self) -> pd.DataFrame:
        b, error = self.terms.in_own_units(self.estimates, self.inverse * self.variance)
        columns = {
            "B": b,
            "Std. error": error,
            "Beta": np.append(np.nan, self.estimates[1:] * self.lengths / np.sqrt(self.total)),
            "t": b / error,
            "p": 2 * special.stdtr(self.df, -np.abs(b / error)),
            "Lower 95%": b - self.critical * error,
            "Upper 95%": b + self.critical * error,
        }
        return pd.DataFrame(columns, self.index)

    def _beta_plot(self, coefficients: pd.DataFrame) -> list[Block]:
        beta = coefficients["Beta"].iloc[1:]
        errors = np.sqrt(self.inverse.diagonal()[1:] * self.variance / self.total) * self.lengths
        margin = np.nan_to_num(self.critical * errors)
        frame = pd.concat(
            [beta, beta - margin, beta + margin, coefficients["t"].iloc[1:].abs()], axis=1
        )
        return interval_plot("Standardised coefficients", frame, "Beta", 0, self.model.chart_note)

    def _summary(self) -> pd.DataFrame:
        left = self.error / self.total
        errors = ((self.cases.y - self.fitted) * np.sqrt(self.model.precisions))[
            np.argsort(self.cases.ids)
        ]
        figures = {
            "Rows": self.n,
            "R": np.sqrt(1 - left),
            "R-squared": 1 - left,
            "Adjusted R-squared": 1 - left * (self.n - 1) / self.df,
            "Std. error of the estimate": np.sqrt(self.error / self.df),
            "Durbin-Watson": (np.diff(errors) ** 2).sum() / (self.variance * self.df),
        }
        return pd.DataFrame([figures])

    def _anova(self) -> pd.DataFrame:
        df = len(self.estimates) - 1
        explained = (self.total - self.error) / df if df else np.nan
        f = explained / self.variance
        return pd.DataFrame(
            [
                [self.total - self.error, df, explained, f, special.fdtrc(df, self.df, f)],
                [self.error, self.df, self.error / self.df, np.nan, np.nan],
                [self.total, self.n - 1, np.nan, np.nan, np.nan],
            ],
            pd.Index(["Regression", "Residual", "Total"], name="Source"),
            ["Sum of squares", "df", "Mean square", "F", "p"],
        )

    def _effects(self) -> pd.DataFrame:
        groups = list(self.terms.effects.values())
        squares = quadratic_forms(self.estimates, self.inverse, groups)
        df = np.array([len(group) for group in groups])
        f = squares / df / self.variance
        return pd.DataFrame(
            {"Sum of squares": squares, "df": df, "F": f, "p": special.fdtrc(df, self.df, f)},
            pd.Index([self.terms.effect_name(it) for it in self.terms.effects], name="Effect"),
        )

    def _overlap(self) -> pd.DataFrame:
        # The root of the sum of squares that each term alone explains.
        unique = self.estimates[1:] / np.sqrt(self.inverse.diagonal()[1:])
        vif = self.inverse.diagonal()[1:] * self.lengths**2
        columns = {
            "Zero-order": self.with_target / self.lengths / np.sqrt(self.total),
            "Partial": unique / np.sqrt(unique**2 + self.variance * self.df),
            "Part": unique / np.sqrt(self.total),
            "Tolerance": 1 / vif,
            "VIF": vif,
        }
        return pd.DataFrame(columns, self.index[1:])

    def _condition_indices(self) -> Table:
        """Belsley, Kuh and Welsch (1980), on the uncentred columns scaled to length one."""
        root = np.linalg.cholesky(self.products).T
        root[0] += root[0, 0] * self.terms.centres / self.terms.scales  # undoes the centring
        root /= np.linalg.norm(root, axis=0)
        if len(root) < WIDE:
            _, singular, vectors = np.linalg.svd(root)
        else:  # several times quicker, at the price of indices beyond ten million
            singular = np.sqrt(np.linalg.eigvalsh(root.T @ root)[::-1].clip(1e-14))
        frame = pd.DataFrame(
            {"Eigenvalue": singular**2, "Condition index": singular[0] / singular},
            pd.RangeIndex(1, len(singular) + 1, name="Dimension"),
        )
        if len(singular) > MOST_ACROSS:
            return Table.of("Condition indices", frame)
        shares = (vectors / singular[:, None]) ** 2
        frame = pd.concat(
            [frame, pd.DataFrame(shares / shares.sum(axis=0), frame.index, self.terms.names)],
            axis=1,
        )
        note = (
            "Under each term is the share of its coefficient's variance that each dimension causes."
        )
        return Table.of(
            "Condition indices",
            frame,
            note=note,
            formats=dict.fromkeys(self.terms.names, "percent"),
        )

    def _covariances(self) -> list[Block]:
        scales = self.terms.scales
        if len(scales) > MOST_ACROSS or self.perfect or np.abs(np.log10(scales)).max() > 40:
            return []
        undo = self.terms.uncentring / scales[:, None]
        frame = pd.DataFrame(
            undo @ self.inverse @ undo.T * self.variance, self.index, self.terms.names
        )
        return [Table.of("Covariances of the estimates", frame)]

    def _descriptives(self) -> list[Block]:
        names = pd.Index([self.model.target.name, *self.terms.plain_names[1:]], name="Field")
        means = self.products[0] / self.products[0, 0] * self.terms.scales + self.terms.centres
        lengths = np.append(np.sqrt(self.total), self.lengths)
        spreads = lengths / np.sqrt(self.weights.sum() * (1 - 1 / self.n)) * self.terms.scales
        frame = pd.DataFrame(
            {"Mean": np.append(self.mean, means[1:]), "Std. deviation": spreads}, names
        )
        blocks: list[Block] = [Table.of("Descriptive statistics", frame)]
        if len(names) <= MOST_ACROSS:
            sums = np.block(
                [[self.total, self.with_target], [self.with_target[:, None], self.variation]]
            )
            frame = pd.DataFrame(sums / np.outer(lengths, lengths), names, list(names))
            blocks.append(Table.of("Correlations", frame))
        return blocks

    def _reading(self, coefficients: pd.DataFrame) -> list[str]:
        model, betas = self.model, coefficients["Beta"].abs().to_numpy()
        p = np.where(betas > 1e-9, 0.0, 1.0) if self.perfect else coefficients["p"].to_numpy()
        if (found := model.clearest(p, betas)) is None:
            return model.unreadable(p)
        b = coefficients["B"].iloc[found[1]]
        change = f"{number(abs(b))} {'more' if b > 0 else 'less'} {model.target.name}"
        return [model.goes_with(model.comparison(found[1]), change)]

    def _overlap_reading(self, coefficients: pd.DataFrame, overlap: pd.DataFrame) -> list[str]:
        columns, slopes = self.terms.columns[1:], coefficients.iloc[1:]
        plain = np.array([self.model.stands_alone(it) for it in columns], np.bool_)
        if len(high := overlap.index[(overlap["VIF"] > HIGH_VIF) & plain]):
            return [
                f"The other inputs all but determine {listed(high, 3)} (VIF above {HIGH_VIF}), "
                f"so {'those coefficients are' if len(high) > 1 else 'its coefficient is'} unstable."
            ]
        against = overlap["Zero-order"] * np.sign(slopes["B"]) < -CLEAR_CORRELATION
        numbers = plain & np.array([it.is_number for it in columns], np.bool_)
        if len(turned := overlap.index[against & (slopes["p"] < 0.05) & numbers]):
            return [
                f"For {listed(turned, 3)}, the coefficient and the plain correlation with "
                f"{self.model.target.name} have opposite signs, as happens when inputs overlap."
            ]
        return []
