"""The tables and readings of a component or factor analysis."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special

from analytics.arrays import Floats
from analytics.base.report import Block, Notice, Report, Score, Table
from analytics.methods.factors.extraction import squared_multiple_correlations
from analytics.methods.factors.pictures import biplot, scree_plot
from analytics.words import count, listed, percent

if TYPE_CHECKING:
    from analytics.methods.factors.pca import FactorModel

MOST_ACROSS = 40  # fields, in a table that gives each a column
SALIENT = 0.5  # a loading large enough to name an axis by


class FactorReport:
    def __init__(self, model: "FactorModel") -> None:
        self.model, self.fields = model, pd.Index(model.names, name="Field")
        self.standard = model.loadings / model.units[:, None]  # loadings as correlations
        self.pattern = model.axes.pattern(self.standard)
        self.kept, self.total = len(model.titles), model.eigenvalues.sum()
        self.rotated = model.method.rotation != "none" and self.kept > 1
        self.oblique = self.rotated and model.method.rotation in ("oblimin", "promax")
        self.communalities = (self.standard**2).sum(axis=1)
        self.explained = (model.loadings**2).sum() / self.total
        self.corrected_rows = model.rows - 1 - (2 * len(self.fields) + 5) / 6  # Bartlett's (1950)

    def build(self) -> Report:
        model, redundant = self.model, self.model.redundant()
        kmo, adequacy = (np.nan, []) if redundant else self._adequacy()
        if redundant:
            text = f"KMO and Bartlett's test are undefined, as {listed(redundant)} determine one another."
            adequacy = [Notice(text=text)]
        if len(self.fields) <= MOST_ACROSS:
            adequacy.append(
                Table.of("Correlations", pd.DataFrame(model.correlations, self.fields, model.names))
            )
        scores = [
            Score(
                name=f"{model.noun.capitalize()}s kept", values={"train": self.kept}, format="count"
            ),
            Score(name="Variance explained", values={"train": self.explained}, format="percent"),
            Score(name="KMO", values={"train": kmo}),
            Score(name="Rows used", values={"train": model.rows}, format="count"),
        ]
        sections: dict[str, list[Block]] = {
            "Overview": [scree_plot(model), *biplot(model, self.pattern), self._variance()],
            "Loadings": [*self._loadings(), self._communalities()],
            "Suitability": adequacy,
            "Scores": self._scoring(),
        }
        return Report(scores=scores, readings=self._readings(kmo), sections=sections)

    def _frame(self, values: Floats) -> pd.DataFrame:
        return pd.DataFrame(values, self.fields, self.model.titles)

    def _variance(self) -> Table:
        model = self.model
        stages = {"Eigenvalue": model.eigenvalues}
        if model.noun == "factor":
            stages["Extracted"] = (model.loadings**2).sum(axis=0)
        if self.rotated:
            structure = model.loadings @ model.axes.directions
            stages["Rotated"] = (structure**2).sum(axis=0)
        columns, shares = {}, []
        for name, sums in stages.items():
            columns[name] = pd.Series(sums)
            if name == "Rotated" and self.oblique:
                continue  # correlated axes overlap, so their shares cannot be added
            titles = (
                ["Share", "Cumulative"]
                if name == "Eigenvalue"
                else [f"{name} share", f"{name} cumulative"]
            )
            share = columns[name] / self.total
            columns |= dict(zip(titles, (share, share.cumsum()), strict=True))
            shares += titles
        if model.chance is not None:
            columns["Random data"] = pd.Series(model.chance)
        frame = pd.DataFrame(columns).set_axis(
            pd.RangeIndex(1, len(self.fields) + 1, name="Number")
        )
        return Table.of("Total variance explained", frame, formats=dict.fromkeys(shares, "percent"))

    def _loadings(self) -> list[Block]:
        model, sizes = self.model, np.abs(self.pattern)
        order = np.lexsort((-sizes.max(axis=1), sizes.argmax(axis=1)))
        small = model.method.hide_below
        note = f"Fields are grouped by their largest loading. Blanks are under {small:g}."
        blocks: list[Block] = [
            Table.of(
                "Sorted loadings",
                self._frame(self.pattern).mask(sizes < small).iloc[order],
                note=note,
            ),
            Table.of("Unrotated loadings", self._frame(self.standard)),
        ]
        if self.rotated:
            title = "Pattern matrix" if self.oblique else "Rotated loadings"
            note = (
                model.method.rotation.capitalize()
                + " with Kaiser normalisation" * model.method.kaiser
                + "."
            )
            blocks.append(Table.of(title, self._frame(self.pattern), note=note))
        if self.oblique:
            axes = pd.DataFrame(
                model.axes.correlations, pd.Index(model.titles, name="Axis"), model.titles
            )
            blocks += [
                Table.of("Structure matrix", self._frame(self.standard @ model.axes.directions)),
                Table.of("Correlations of the axes", axes),
            ]
        if (model.units != 1).any():
            blocks.append(Table.of("Raw loadings", self._frame(model.axes.pattern(model.loadings))))
        return blocks

    def _communalities(self) -> Table:
        is_factor = self.model.noun == "factor"
        initial = squared_multiple_correlations(self.model.correlations) if is_factor else 1.0
        frame = pd.DataFrame({"Initial": initial, "Extraction": self.communalities}, self.fields)
        return Table.of("Communalities", frame)

    def _bartlett(self) -> dict[str, float]:
        size, logarithm = len(self.fields), np.linalg.slogdet(self.model.correlations)[1]
        return _test(-self.corrected_rows * logarithm, size * (size - 1) // 2)

    def _adequacy(self) -> tuple[float, list[Block]]:
        model, size = self.model, len(self.fields)
        inverse, apart = np.linalg.inv(model.correlations), 1 - np.eye(size)
        plain = (model.correlations**2 * apart).sum(axis=0)
        partial = (inverse**2 / np.outer(inverse.diagonal(), inverse.diagonal()) * apart).sum(
            axis=0
        )
        with np.errstate(invalid="ignore"):  # a field related to no other has no measure
            kmo, each = plain.sum() / (plain + partial).sum(), plain / (plain + partial)
        blocks: list[Block] = [
            Table.of("KMO and Bartlett's test", pd.DataFrame([{"KMO": kmo} | self._bartlett()])),
            Table.of("Sampling adequacy", pd.DataFrame({"KMO": each}, self.fields)),
        ]
        if model.method.extraction == "maximum_likelihood":
            df = ((size - self.kept) ** 2 - size - self.kept) // 2
            test = _test((self.corrected_rows - 2 * self.kept / 3) * model.extraction.misfit, df)
            note = "A small p means that more factors are needed."
            blocks.append(Table.of("Are there enough factors?", pd.DataFrame([test]), note=note))
        return float(kmo), blocks

    def _scoring(self) -> list[Block]:
        model, standardiser = self.model, self.model.standardiser
        raw = model.score_weights / standardiser.spreads[:, None]
        constants = -(standardiser.means / standardiser.spreads) @ model.score_weights
        equations = pd.DataFrame(
            [constants, *raw], pd.Index(["Constant", *model.names], name="Term"), model.titles
        )
        moments = pd.DataFrame(
            {"Mean": standardiser.means, "Std. deviation": standardiser.spreads}, self.fields
        )
        return [
            Table.of(
                "Score coefficients",
                self._frame(model.score_weights),
                note="For standardised fields.",
            ),
            Table.of("Score equations", equations, note="For the fields in their own units."),
            Table.of("Descriptive statistics", moments),
        ]

    def _readings(self, kmo: float) -> list[str]:
        model = self.model
        readings = [
            f"{count(self.kept, model.noun)} {'holds' if self.kept == 1 else 'hold'} "
            f"{percent(self.explained)} of the variance of {count(len(self.fields), 'field')}."
        ]
        if self.corrected_rows > 0 and (p := self._bartlett()["p"]) > 0.05:
            chance = f"Bartlett's test finds no clear correlation among them (p = {p:.2f})"
            return [*readings, f"{chance}, so the loadings may be chance."]
        for title, loadings in list(self._frame(self.pattern).items())[:2]:
            ranked = loadings.iloc[np.argsort(-np.abs(loadings.to_numpy()))]
            sides = {
                "rises with": ranked.index[ranked > SALIENT],
                "falls with": ranked.index[ranked < -SALIENT],
            }
            if found := [
                f"{verb} {listed(names, 5)}" for verb, names in sides.items() if len(names)
            ]:
                readings.append(f"{title} {', and '.join(found)}.")
        if (least := self.communalities.min()) < 0.5:
            name = self.fields[self.communalities.argmin()]
            readings.append(f"Least well covered is {name}, with {percent(least)} of its variance.")
        if kmo < 0.5:
            readings.append("KMO is under 0.5: these fields share too little for common factors.")
        return readings


def _test(statistic: float, df: int) -> dict[str, float]:
    statistic = max(0.0, statistic)
    return {"Chi-square": statistic, "df": df, "p": special.chdtrc(df, statistic) if df else np.nan}
