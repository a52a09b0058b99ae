"""The tables and readings of a component or factor analysis."""

import numpy as np
import pandas as pd
import scipy

from analytics.arrays import Floats
from analytics.base.report import Block, Notice, Report, Score, Table
from analytics.methods.factors.charts import biplot, scree_plot
from analytics.methods.factors.extraction import squared_multiple_correlations
from analytics.methods.factors.model import FactorSolution
from analytics.words import count, listed, percent

MAX_COLUMNS = 40  # fields, in a table that gives each a column
SALIENT = 0.5  # a loading large enough to name an axis by


class FactorReport:
    def __init__(self, model: FactorSolution) -> None:
        self.model, self.fields = model, pd.Index(model.names, name="Field")
        self.standard = model.loadings / model.scales[:, None]  # loadings as correlations
        self.pattern = model.axes.pattern(self.standard)
        self.kept, self.total = len(model.titles), model.eigenvalues.sum()
        self.oblique = model.rotated and model.method.rotation in ("oblimin", "promax")
        self.communalities = (self.standard**2).sum(axis=1)
        self.explained = (model.loadings**2).sum() / self.total
        self.corrected_rows = model.rows - 1 - (2 * len(self.fields) + 5) / 6  # Bartlett's (1950)

    def build(self) -> Report:
        model, redundant = self.model, self.model.redundant_fields()
        kmo, adequacy = (np.nan, []) if redundant else self._adequacy()
        if redundant:
            text = f"KMO and Bartlett's test are undefined, as {listed(redundant)} determine one another."
            adequacy = [Notice(text=text)]
        if len(self.fields) <= MAX_COLUMNS:
            frame = pd.DataFrame(model.correlations, self.fields, model.names)
            adequacy.append(Table.of("Correlations", frame))
        axes = f"{model.noun.capitalize()}s"
        scores = [
            Score(name=f"{axes} kept", values={"train": self.kept}, format="count"),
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
        if model.rotated:
            structure = model.loadings @ model.axes.directions
            stages["Rotated"] = (structure**2).sum(axis=0)
        columns, shares = {}, []
        for name, sums in stages.items():
            columns[name] = pd.Series(sums)
            if name == "Rotated" and self.oblique:
                continue  # correlated axes overlap, so their shares cannot be added
            titles = [f"{name} share", f"{name} cumulative"]
            if name == "Eigenvalue":
                titles = ["Share", "Cumulative"]
            share = columns[name] / self.total
            columns |= dict(zip(titles, (share, share.cumsum()), strict=True))
            shares += titles
        if model.method.rule == "parallel":
            columns["Random data"] = pd.Series(model.thresholds)
        frame = pd.DataFrame(columns)
        frame.index = pd.RangeIndex(1, len(frame) + 1, name="Number")
        return Table.of("Total variance explained", frame, formats=dict.fromkeys(shares, "percent"))

    def _loadings(self) -> list[Block]:
        model, sizes = self.model, np.abs(self.pattern)
        order = np.lexsort((-sizes.max(axis=1), sizes.argmax(axis=1)))
        small = model.method.hide_below
        note = f"Fields are grouped by their largest loading. Blanks are under {small:g}."
        grouped = self._frame(self.pattern).mask(sizes < small).iloc[order]
        blocks: list[Block] = [
            Table.of("Sorted loadings", grouped, note=note),
            Table.of("Unrotated loadings", self._frame(self.standard)),
        ]
        if model.rotated:
            title = "Pattern matrix" if self.oblique else "Rotated loadings"
            kaiser = " with Kaiser normalisation" * model.method.kaiser
            note = f"{model.method.rotation.capitalize()}{kaiser}."
            blocks.append(Table.of(title, self._frame(self.pattern), note=note))
        if self.oblique:
            directions, index = model.axes.directions, pd.Index(model.titles, name="Axis")
            axes = pd.DataFrame(directions.T @ directions, index, model.titles)
            blocks += [
                Table.of("Structure matrix", self._frame(self.standard @ directions)),
                Table.of("Correlations of the axes", axes),
            ]
        if (model.scales != 1).any():
            blocks.append(Table.of("Raw loadings", self._frame(model.axes.pattern(model.loadings))))
        return blocks

    def _communalities(self) -> Table:
        is_factor = self.model.noun == "factor"
        initial = squared_multiple_correlations(self.model.correlations) if is_factor else 1.0
        frame = pd.DataFrame({"Initial": initial, "Extraction": self.communalities}, self.fields)
        return Table.of("Communalities", frame)

    def _bartlett(self) -> dict[str, float]:
        size, logarithm = len(self.fields), np.linalg.slogdet(self.model.correlations)[1]
        return _chi_square_test(-self.corrected_rows * logarithm, size * (size - 1) // 2)

    def _adequacy(self) -> tuple[float, list[Block]]:
        """KMO is sum(r²) / (sum(r²) + sum(partial r²)), over pairs of different fields."""
        model, size = self.model, len(self.fields)
        inverse, off_diagonal = np.linalg.inv(model.correlations), 1 - np.eye(size)
        plain = (model.correlations**2 * off_diagonal).sum(axis=0)
        squared_partials = inverse**2 / np.outer(inverse.diagonal(), inverse.diagonal())
        partial = (squared_partials * off_diagonal).sum(axis=0)
        with np.errstate(invalid="ignore"):  # a field related to no other has no measure
            kmo, each = plain.sum() / (plain + partial).sum(), plain / (plain + partial)
        blocks: list[Block] = [
            Table.of("KMO and Bartlett's test", pd.DataFrame([{"KMO": kmo} | self._bartlett()])),
            Table.of("Sampling adequacy", pd.DataFrame({"KMO": each}, self.fields)),
        ]
        if model.method.extraction == "maximum_likelihood":
            df = ((size - self.kept) ** 2 - size - self.kept) // 2
            rows = self.corrected_rows - 2 * self.kept / 3
            test = _chi_square_test(rows * model.extraction.discrepancy, df)
            note = "A small p means that more factors are needed."
            blocks.append(Table.of("Are there enough factors?", pd.DataFrame([test]), note=note))
        return float(kmo), blocks

    def _scoring(self) -> list[Block]:
        model, weights = self.model, self.model.score_weights
        means, sds = model.standardiser.means, model.standardiser.spreads
        raw = [-(means / sds) @ weights, *weights / sds[:, None]]
        index = pd.Index(["Constant", *model.names], name="Term")
        equations = pd.DataFrame(raw, index, model.titles)
        moments = pd.DataFrame({"Mean": means, "Std. deviation": sds}, self.fields)
        return [
            Table.of("Score coefficients", self._frame(weights), note="For standardised fields."),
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
            sides = {"rises": ranked > SALIENT, "falls": ranked < -SALIENT}
            named = {verb: listed(ranked.index[side], 5) for verb, side in sides.items()}
            if found := [f"{verb} with {names}" for verb, names in named.items() if names]:
                readings.append(f"{title} {', and '.join(found)}.")
        if (lowest := self.communalities.min()) < 0.5:
            name = self.fields[self.communalities.argmin()]
            readings.append(
                f"Least well covered is {name}, with {percent(lowest)} of its variance."
            )
        if kmo < 0.5:
            readings.append("KMO is under 0.5: these fields share too little for common factors.")
        return readings


def _chi_square_test(statistic: float, df: int) -> dict[str, float]:
    statistic = max(0.0, statistic)
    return {
        "Chi-square": statistic,
        "df": df,
        "p": scipy.special.chdtrc(df, statistic) if df else np.nan,
    }
