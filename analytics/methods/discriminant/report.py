"""The tables and readings of a discriminant analysis."""

import numpy as np
import pandas as pd
import scipy

from analytics.base.report import Block, Report, Table, Text
from analytics.evaluate.charts import confusion_table
from analytics.evaluate.metrics import accuracy
from analytics.evaluate.predictions import Predictions
from analytics.methods.discriminant.charts import score_charts
from analytics.methods.discriminant.diagnostics import box_m, leave_one_out
from analytics.methods.discriminant.model import CanonicalModel
from analytics.methods.equations.classification import classified
from analytics.words import count, number, percent

MAX_COLUMNS = 20
CASEWISE_ROWS = 100


class DiscriminantReport:
    def __init__(self, model: CanonicalModel) -> None:
        self.model, self.terms, self.scatter = model, model.terms, model.scatter
        self.cases = model.terms.cases
        self.classes = pd.Index(model.target.labels, name="Class")
        self.titles = [f"Function {k + 1}" for k in range(len(model.eigenvalues))]
        self.matrix = self.terms.matrix(self.cases.x)[:, 1:]
        self.functions = model.functions(self.cases.x)
        # Tables about single fields cover all that vary within groups, whether chosen or not.
        varies = model.full_scatter.within.diagonal() > 1e-12 * model.full_scatter.sizes.sum()
        varies[model.selection.columns], varies[0] = True, False
        self.varying = np.flatnonzero(varies)
        self.fields = pd.Index(model.all_terms.plain_names, name="Term")[self.varying]

    def build(self) -> Report:
        model = self.model
        groups: list[Block] = [self._group_statistics(), self._univariate_tests()]
        if not self.titles:
            reading = "No input was kept, so every row gets the prior probabilities."
            return Report(readings=[reading], sections={"Groups": groups})
        wilks, structure = self._wilks(), self._structure()
        fitted = classified(self.model, self.cases, model.posteriors(self.functions))
        priors = pd.DataFrame({"Prior": model.priors, "Rows": self.scatter.sizes}, self.classes)
        sections: dict[str, list[Block]] = {
            "Functions": [
                *score_charts(model, self.functions),
                self._eigenvalues(),
                Table.of("Wilks' lambda", wilks),
            ],
            "Coefficients": [Table.of("Structure matrix", structure), *self._coefficients()],
            "Groups": [
                *groups,
                *box_m(self.cases, self.matrix, self.scatter, self.terms.scales[1:]),
                *self._correlations(),
            ],
            "Classification": [
                confusion_table("Classification table", fitted),
                self._left_out(),
                Table.of("Prior probabilities", priors),
                self._casewise(),
            ],
        }
        readings = [self._reading(wilks, structure), *self._priors_reading(fitted)]
        return Report(readings=readings, sections=sections)

    def _left_out(self) -> Block:
        if self.cases.groups:
            seen = "later rows" if self.cases.by_date else "the rest of its group"
            return Text(
                text=f"There is no leave-one-out table, as a row's fit would have seen {seen}."
            )
        probabilities = leave_one_out(self.cases, self.matrix, self.scatter, self.model.priors)
        left_out = classified(self.model, self.cases, probabilities)
        table = confusion_table("Leave-one-out classification", left_out)
        table.note += (
            " Each row is classified by a pooled fit of the same terms to all the others."
            f" In all, {percent(accuracy(left_out))} are right."
        )
        return table

    def _eigenvalues(self) -> Table:
        values = self.model.eigenvalues
        columns = {
            "Eigenvalue": values,
            "Share": values / values.sum(),
            "Cumulative": values.cumsum() / values.sum(),
            "Canonical correlation": np.sqrt(values / (1 + values)),
        }
        frame = pd.DataFrame(columns, pd.RangeIndex(1, len(values) + 1, name="Function"))
        return Table.of("Eigenvalues", frame, formats={"Share": "percent", "Cumulative": "percent"})

    def _wilks(self) -> pd.DataFrame:
        """Bartlett's test that a function and all those after it separate nothing."""
        logs = np.log1p(self.model.eigenvalues)[::-1].cumsum()[::-1]
        size, groups, earlier = self.matrix.shape[1], len(self.classes), np.arange(len(logs))
        statistic = (self.scatter.sizes.sum() - 1 - (size + groups) / 2) * logs
        df = (size - earlier) * (groups - 1 - earlier)
        names = [f"{k + 1} to {len(logs)}" if k + 1 < len(logs) else str(k + 1) for k in earlier]
        columns = {"Wilks' lambda": np.exp(-logs), "Chi-square": statistic, "df": df}
        frame = pd.DataFrame(columns, pd.Index(names, name="Functions"))
        return frame.assign(p=scipy.special.chdtrc(df, statistic))

    def _structure(self) -> pd.DataFrame:
        """Each term's correlation with each function, within groups."""
        within = self.model.full_scatter.within
        shared = within[self.model.selection.columns[1:]].T @ self.model.directions
        sds = np.sqrt(within.diagonal()[self.varying] * self.scatter.df)
        loadings = shared[self.varying] / sds[:, None]
        order = np.lexsort((-np.abs(loadings).max(axis=1), np.abs(loadings).argmax(axis=1)))
        return pd.DataFrame(loadings, self.fields, self.titles).iloc[order]

    def _coefficients(self) -> list[Block]:
        model, terms = self.model, pd.Index(self.terms.names, name="Term")
        sds = np.sqrt(self.scatter.within.diagonal() / self.scatter.df)
        standardised = model.directions * sds[:, None]
        constants = -self.scatter.grand_mean @ model.directions
        raw = self.terms.coefficients(np.column_stack([constants, model.directions.T]))
        fisher = pd.DataFrame(model.coefficients.T, terms, list(self.classes))
        frames = {
            "Standardised coefficients": pd.DataFrame(standardised, terms[1:], self.titles),
            "Unstandardised coefficients": pd.DataFrame(raw.T, terms, self.titles),
            "Group centroids": pd.DataFrame(model.centroids, self.classes, self.titles),
            "Fisher's classification functions": fisher,
        }
        return [
            Table.of(title, frame, note=model.term_notes * (frame.index.name == "Term"))
            for title, frame in frames.items()
        ]

    def _group_statistics(self) -> Table:
        terms, cases, full = self.model.all_terms, self.cases, self.model.full_scatter
        deviations = terms.matrix(cases.x)
        deviations -= full.means.T.take(cases.y, axis=1).T
        members = (np.arange(cases.classes)[:, None] == cases.y) * cases.weights
        deviations **= 2
        squares = np.vstack([members @ deviations, full.total.diagonal()])
        sizes = np.append(full.sizes, full.sizes.sum())[:, None]
        variances = np.maximum(squares, 0) / np.where(sizes > 1, sizes - 1, np.nan)
        columns = {
            "Mean": np.vstack([full.means, full.grand_mean]) * terms.scales + terms.centres,
            "Std. deviation": np.sqrt(variances) * terms.scales,
            "Rows": np.broadcast_to(sizes, squares.shape),
        }
        groups = [*self.classes, "All classes"]
        index = pd.MultiIndex.from_product([groups, self.fields], names=["Class", "Term"])
        shown = {name: values[:, self.varying].ravel() for name, values in columns.items()}
        return Table.of("Group statistics", pd.DataFrame(shown, index))

    def _univariate_tests(self) -> Table:
        full, df1 = self.model.full_scatter, len(self.classes) - 1
        within, total = full.within.diagonal()[self.varying], full.total.diagonal()[self.varying]
        wilks = np.minimum(within / total, 1)
        f = (1 / wilks - 1) * full.df / df1
        columns = {"Wilks' lambda": wilks, "F": f, "df1": df1, "df2": full.df}
        frame = pd.DataFrame(columns | {"p": scipy.special.fdtrc(df1, full.df, f)}, self.fields)
        note = "Each term by itself, ignoring the others."
        return Table.of("Tests of equal means", frame, note=note)

    def _correlations(self) -> list[Block]:
        if len(self.varying) > MAX_COLUMNS:
            return []
        within = self.model.full_scatter.subset(self.varying.tolist()).within
        sds = np.sqrt(within.diagonal())
        frame = pd.DataFrame(within / np.outer(sds, sds), self.fields, list(self.fields))
        return [Table.of("Within-groups correlations", frame)]

    def _casewise(self) -> Table:
        functions = self.functions[:CASEWISE_ROWS]
        p, rows = self.model.posteriors(functions), np.arange(len(functions))
        first, second = np.argsort(-p, axis=1, kind="stable").T[:2]
        distances = self.model.distances(functions)[rows, first]
        columns = {
            "Actual": self.classes[self.cases.y[rows]],
            "Predicted": self.classes[first],
            "Probability": p[rows, first],
            "Squared distance": distances,
            "Typicality": scipy.special.chdtrc(len(self.titles), distances),
            "Second choice": self.classes[second],
            "Its probability": p[rows, second],
        } | dict(zip(self.titles, functions.T, strict=True))
        frame = pd.DataFrame(columns, pd.Index(self.cases.ids[rows] + 1, name="Row"))
        note = f"The first {count(len(frame), 'training row')}. “Add predictions as fields” covers them all."
        return Table.of("Casewise results", frame, note=note, formats={"Typicality": "p"})

    def _reading(self, wilks: pd.DataFrame, structure: pd.DataFrame) -> str:
        clear = int((wilks["p"] < 0.05).cumprod().sum())
        selection, target = self.model.selection, self.model.target.name
        if not clear or (selection.steps and not selection.is_clear(wilks["p"].iloc[0])):
            allowing = ", allowing for the selection" * bool(clear)
            return f"No function separates the classes of {target} clearly{allowing}."
        first, centroids = self.model.eigenvalues[0], self.model.centroids[:, 0]
        which = "on a function that runs"
        if len(wilks) > 1:
            which = f"on {clear} of {len(wilks)} functions. The first runs"
        return (
            f"The classes differ clearly {which} from “{self.classes[centroids.argmin()]}” to "
            f"“{self.classes[centroids.argmax()]}” (canonical correlation "
            f"{number(np.sqrt(first / (1 + first)), 3)}) and follows "
            f"{structure.iloc[:, 0].abs().idxmax()} most closely."
        )

    def _priors_reading(self, fitted: Predictions) -> list[str]:
        """What equal priors cost, when the classes are far from equal."""
        assert fitted.probabilities is not None
        reweighted = fitted.probabilities * self.scatter.sizes / self.model.priors
        now, other = accuracy(fitted), accuracy(classified(self.model, self.cases, reweighted))
        if other - now < 0.02:
            return []
        return [
            f"Equal priors favour the smaller classes, and get {percent(now)} of the training rows "
            f"right; priors from the group sizes would get {percent(other)}."
        ]
