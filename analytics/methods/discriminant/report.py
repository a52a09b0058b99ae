"""The tables and readings of a discriminant analysis."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special

from analytics.base.report import Block, Report, Table
from analytics.evaluate.charts import confusion_table
from analytics.evaluate.metrics import accuracy
from analytics.evaluate.predictions import Predictions
from analytics.methods.discriminant.checks import box_m, leave_one_out
from analytics.methods.discriminant.pictures import pictures
from analytics.methods.equations.classification import classified
from analytics.words import count, number, percent

if TYPE_CHECKING:
    from analytics.methods.discriminant.discriminant import DiscriminantModel

MOST_ACROSS = 20
CASEWISE_ROWS = 100


class DiscriminantReport:
    def __init__(self, model: "DiscriminantModel") -> None:
        self.model, self.terms, self.scatter = model, model.terms, model.scatter
        self.cases = model.terms.cases
        self.classes = pd.Index(model.target.labels, name="Class")
        self.titles = [f"Function {k + 1}" for k in range(len(model.eigenvalues))]
        self.matrix = self.terms.matrix(self.cases.x)[:, 1:]
        self.functions = model.functions(self.cases.x)
        # Tables about single fields cover all that vary within groups, whether chosen or not.
        varies = model.whole.within.diagonal() > 1e-12 * model.whole.sizes.sum()
        varies[model.selection.columns], varies[0] = True, False
        self.varying = np.flatnonzero(varies)
        self.fields = pd.Index(model.offered.plain_names, name="Term")[self.varying]

    def build(self) -> Report:
        model = self.model
        groups: list[Block] = [self._group_statistics(), self._univariate_tests()]
        if not self.titles:
            reading = "No input was kept, so every row gets the prior probabilities."
            return (
                Report(readings=[reading], sections={"Groups": groups}) + model.selection.report()
            )
        wilks, structure = self._wilks(), self._structure()
        fitted = classified(self.cases, model.posteriors(self.functions))
        left_out = classified(
            self.cases, leave_one_out(self.cases, self.matrix, self.scatter, model.priors)
        )
        unseen = confusion_table("Leave-one-out classification", left_out)
        unseen.note += (
            " Each row is classified by a pooled fit of the same terms to all the others."
        )
        unseen.note += f" In all, {percent(accuracy(left_out))} are right."
        sections: dict[str, list[Block]] = {
            "Functions": [
                *pictures(model, self.functions),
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
                unseen,
                Table.of(
                    "Prior probabilities",
                    pd.DataFrame({"Prior": model.priors, "Rows": self.scatter.sizes}, self.classes),
                ),
                self._casewise(),
            ],
        }
        readings = [self._reading(wilks, structure)]
        readings += self._priors_reading(fitted)
        return Report(readings=readings, sections=sections) + model.selection.report()

    def _eigenvalues(self) -> Table:
        values = pd.Series(
            self.model.eigenvalues, pd.RangeIndex(1, len(self.titles) + 1, name="Function")
        )
        columns = {
            "Eigenvalue": values,
            "Share": values / values.sum(),
            "Cumulative": values.cumsum() / values.sum(),
            "Canonical correlation": np.sqrt(values / (1 + values)),
        }
        frame = pd.DataFrame(columns)
        return Table.of("Eigenvalues", frame, formats={"Share": "percent", "Cumulative": "percent"})

    def _wilks(self) -> pd.DataFrame:
        """Bartlett's test that a function and all those after it separate nothing."""
        logs = np.log1p(self.model.eigenvalues)[::-1].cumsum()[::-1]
        size, groups, earlier = self.matrix.shape[1], len(self.classes), np.arange(len(logs))
        statistic = (self.scatter.sizes.sum() - 1 - (size + groups) / 2) * logs
        df = (size - earlier) * (groups - 1 - earlier)
        names = [f"{k + 1} to {len(logs)}" if k + 1 < len(logs) else str(k + 1) for k in earlier]
        return pd.DataFrame(
            {
                "Wilks' lambda": np.exp(-logs),
                "Chi-square": statistic,
                "df": df,
                "p": special.chdtrc(df, statistic),
            },
            pd.Index(names, name="Functions"),
        )

    def _structure(self) -> pd.DataFrame:
        within = self.model.whole.within
        shared = within[self.model.selection.columns[1:]].T @ self.model.directions
        spreads = np.sqrt(within.diagonal()[self.varying] * self.scatter.df)
        loadings = shared[self.varying] / spreads[:, None]
        order = np.lexsort((-np.abs(loadings).max(axis=1), np.abs(loadings).argmax(axis=1)))
        return pd.DataFrame(loadings, self.fields, self.titles).iloc[order]

    def _coefficients(self) -> list[Block]:
        model, terms = self.model, pd.Index(self.terms.names, name="Term")
        spreads = np.sqrt(self.scatter.within.diagonal() / self.scatter.df)
        raw = self.terms.coefficients(
            np.column_stack([-self.scatter.centre @ model.directions, model.directions.T])
        )
        frames = {
            "Standardised coefficients": pd.DataFrame(
                model.directions * spreads[:, None], terms[1:], self.titles
            ),
            "Unstandardised coefficients": pd.DataFrame(raw.T, terms, self.titles),
            "Group centroids": pd.DataFrame(model.centroids, self.classes, self.titles),
            "Fisher's classification functions": pd.DataFrame(
                model.coefficients.T, terms, list(self.classes)
            ),
        }
        return [
            Table.of(title, frame, note=model.term_notes * (frame.index.name == "Term"))
            for title, frame in frames.items()
        ]

    def _group_statistics(self) -> Table:
        offered, cases, whole = self.model.offered, self.cases, self.model.whole
        gaps = offered.matrix(cases.x)
        gaps -= whole.means.T.take(cases.y, axis=1).T
        members = (np.arange(cases.classes)[:, None] == cases.y) * cases.weights
        squares = np.vstack([members @ np.square(gaps, out=gaps), whole.total.diagonal()])
        sizes = np.append(whole.sizes, whole.sizes.sum())[:, None]
        variances = np.maximum(squares, 0) / np.where(sizes > 1, sizes - 1, np.nan)
        columns = {
            "Mean": np.vstack([whole.means, whole.centre]) * offered.scales + offered.centres,
            "Std. deviation": np.sqrt(variances) * offered.scales,
            "Rows": np.broadcast_to(sizes, squares.shape),
        }
        index = pd.MultiIndex.from_product(
            [[*self.classes, "All classes"], self.fields], names=["Class", "Term"]
        )
        frame = pd.DataFrame(
            {name: it[:, self.varying].ravel() for name, it in columns.items()}, index
        )
        return Table.of("Group statistics", frame)

    def _univariate_tests(self) -> Table:
        whole, between = self.model.whole, len(self.classes) - 1
        left = np.minimum(
            whole.within.diagonal()[self.varying] / whole.total.diagonal()[self.varying], 1
        )
        f = (1 / left - 1) * whole.df / between
        columns = {"Wilks' lambda": left, "F": f, "df1": between, "df2": whole.df}
        frame = pd.DataFrame(columns | {"p": special.fdtrc(between, whole.df, f)}, self.fields)
        return Table.of(
            "Tests of equal means", frame, note="Each term by itself, ignoring the others."
        )

    def _correlations(self) -> list[Block]:
        if len(self.varying) > MOST_ACROSS:
            return []
        within = self.model.whole.of(self.varying.tolist()).within
        spreads = np.sqrt(within.diagonal())
        frame = pd.DataFrame(within / np.outer(spreads, spreads), self.fields, list(self.fields))
        return [Table.of("Within-groups correlations", frame)]

    def _casewise(self) -> Table:
        functions, shown = self.functions[:CASEWISE_ROWS], slice(CASEWISE_ROWS)
        p, rows = self.model.posteriors(functions), np.arange(len(functions))
        first, second = np.argsort(-p, axis=1, kind="stable").T[:2]
        distances = self.model.distances(functions)[rows, first]
        columns = {
            "Actual": self.classes[self.cases.y[shown]],
            "Predicted": self.classes[first],
            "Probability": p[rows, first],
            "Squared distance": distances,
            "Typicality": special.chdtrc(len(self.titles), distances),
            "Second choice": self.classes[second],
            "Its probability": p[rows, second],
        } | dict(zip(self.titles, functions.T, strict=True))
        frame = pd.DataFrame(columns, pd.Index(self.cases.ids[shown] + 1, name="Row"))
        note = f"The first {count(len(frame), 'training row')}. “Add predictions as fields” covers them all."
        return Table.of("Casewise results", frame, note=note, formats={"Typicality": "p"})

    def _reading(self, wilks: pd.DataFrame, structure: pd.DataFrame) -> str:
        clear = int((wilks["p"] < 0.05).cumprod().sum())
        selection = self.model.selection
        if not clear or (selection.steps and not selection.is_clear(wilks["p"].iloc[0])):
            allowing = ", allowing for the selection" * bool(clear)
            return (
                f"No function separates the classes of {self.model.target.name} clearly{allowing}."
            )
        first, along = self.model.eigenvalues[0], self.model.centroids[:, 0]
        which = (
            f"on {clear} of {len(wilks)} functions. The first runs"
            if len(wilks) > 1
            else "on a function that runs"
        )
        return (
            f"The classes differ clearly {which} from “{self.classes[along.argmin()]}” to "
            f"“{self.classes[along.argmax()]}” (canonical correlation "
            f"{number(np.sqrt(first / (1 + first)), 3)}) and follows "
            f"{structure.iloc[:, 0].abs().idxmax()} most closely."
        )

    def _priors_reading(self, fitted: Predictions) -> list[str]:
        """What equal priors cost, when the classes are far from equal."""
        assert fitted.probabilities is not None
        weighed = fitted.probabilities * self.scatter.sizes / self.model.priors
        now, other = accuracy(fitted), accuracy(classified(self.cases, weighed))
        if other - now < 0.02:
            return []
        return [
            f"Equal priors favour the smaller classes, and get {percent(now)} of the training rows "
            f"right; priors from the group sizes would get {percent(other)}."
        ]
