"""One model for each value of a split field, side by side."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints, Mask
from analytics.base.model import Model
from analytics.base.partition import PART_NAMES, TEST, TRAIN, UNUSED
from analytics.base.progress import listening, report_progress
from analytics.base.report import Block, Notice, Report, Score, Table
from analytics.base.variable import Variable
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.evaluate.metrics import scores
from analytics.evaluate.predictions import Predictions
from analytics.words import count, listed

MOST_GROUPS = 12
MOST_MERGED_ROWS = 60


def fit_by_group(
    name: str,
    data: Dataset,
    parts: Ints,
    overall: Model,
    fit: Callable[[Ints], Model],
    predicts: bool,
) -> "SplitModel":
    """`fit(parts)` fits the method on the rows that `parts` leaves in use."""
    split = Variable.learn(data.field(name).but(level="nominal"), data.column(name)[parts == TRAIN])
    if not 2 <= len(split.labels) <= MOST_GROUPS:
        raise InputError(
            f"A split field needs from 2 to {MOST_GROUPS} values, but {name} has {len(split.labels):,}."
        )
    codes = split.encode(data.column(name))
    groups, failures = {}, []
    for code, label in enumerate(split.labels):
        report_progress(code / len(split.labels), f"Fitting {name} = {label}")
        try:
            with listening(None):
                groups[code] = fit(np.where(codes == code, parts, UNUSED))
        except InputError as error:
            failures.append(
                f"{name} = {label} uses the model of all rows instead of its own. {error}"
            )
    model = SplitModel(split, overall, groups, predicts)
    model.notices = [*overall.notices, *(Notice(text=text, warning=True) for text in failures)]
    return model


class SplitModel(Model):
    """A row with a missing or unseen split value goes to the model of all rows."""

    def __init__(
        self, split: Variable, overall: Model, groups: dict[int, Model], predicts: bool
    ) -> None:
        super().__init__(overall.training)
        self.split, self.overall, self.groups, self.predicts = split, overall, groups, predicts
        self.recipe, self.test, self.fallback = overall.recipe, overall.test, overall.fallback
        self.inputs = (*overall.inputs, split)
        self.complete = all(model.complete for model in (overall, *groups.values()))

    def estimate(self, x: Floats) -> Floats:
        raise InputError(
            "A split model scores whole rows, since each group codes its inputs its own way."
        )

    def estimate_rows(self, data: Dataset) -> Floats:
        estimates = np.array(self.overall.estimate_rows(data))
        for model, rows in self._routes(data):
            own = model.estimate_rows(data.take(rows))
            if self.target.is_category:  # a group may have seen only some of the classes
                own = (
                    own
                    @ np.eye(estimates.shape[1])[
                        [self.target.place(it) for it in model.target.categories]
                    ]
                )
            estimates[rows] = own
        return estimates

    def decide(self, probabilities: Floats) -> Ints:
        return self.overall.decide(probabilities)

    def tabulate(self, data: Dataset) -> pd.DataFrame:
        if self.predicts:
            return super().tabulate(data)
        routes = list(self._routes(data))
        rest = ~np.any([np.zeros(len(data), np.bool_), *(rows for _, rows in routes)], axis=0)
        if rest.any() or not routes:
            routes.append((self.overall, rest))
        tables = [
            model.tabulate(data.take(rows)).set_axis(np.flatnonzero(rows)) for model, rows in routes
        ]
        return pd.concat(tables).sort_index()

    def _routes(self, data: Dataset) -> Iterator[tuple[Model, Mask]]:
        codes = self.split.encode(data.column(self.split.name))
        return (
            (model, codes == code) for code, model in self.groups.items() if (codes == code).any()
        )

    def describe(self) -> Report:
        named = {self.split.labels[code]: model for code, model in self.groups.items()}
        everyone = named | {"All rows": self.overall}
        own: dict[str, list[Block]] = {
            f"{self.split.name} = {label}": [*model.report.notices, *model.report.blocks]
            for label, model in named.items()
        }
        return Report(
            readings=[
                f"There are {count(len(named), 'model')}, for {self.split.name} = {listed(named)}."
            ],
            sections={
                "Side by side": [
                    self._figures(everyone),
                    *_merged_tables(everyone, self.split.name),
                ],
                **own,
            },
        )

    def _figures(self, models: dict[str, Model]) -> Table:
        columns = {}
        for label, model in models.items():
            figures = {"Training rows": float(len(model.training))}
            for score in _measured(model) if self.predicts else model.report.scores:
                part, value = [*score.values.items()][-1]
                figures[f"{score.name}, {PART_NAMES.get(part, part).lower()}"] = value
            columns[label] = figures
        return Table.of("Each group's figures", pd.DataFrame(columns).T.rename_axis("Group"))


def _measured(model: Model) -> list[Score]:
    cases = [it for it in (model.training, model.test) if it]
    estimates = model.estimate(np.asfortranarray(np.vstack([it.x for it in cases])))
    ids, weights, y = (
        np.concatenate([getattr(it, name) for it in cases]) for name in ("ids", "weights", "y")
    )
    parts = np.repeat([TRAIN, TEST][: len(cases)], [len(it) for it in cases])
    predicted = model.decide(estimates) if model.target.is_category else estimates
    about = (model.target.name, model.target.labels, model.training.positive)
    return scores(Predictions(*about, ids, parts, weights, y, predicted, estimates))[:2]


def _merged_tables(models: dict[str, Model], name: str) -> Iterator[Table]:
    """Each short table, with the groups' rows for one term next to each other."""
    for block in list(models.values())[-1].report.blocks:
        if isinstance(block, Table) and len(block.rows) <= MOST_MERGED_ROWS:
            rows: dict[tuple[object, ...], list[list[object]]] = {}
            for label, model in models.items():
                for table in model.report.blocks:
                    if isinstance(table, Table) and (table.title, table.columns) == (
                        block.title,
                        block.columns,
                    ):
                        for row in table.rows:
                            head, rest = row[: block.headers], row[block.headers :]
                            rows.setdefault(tuple(head), []).append([*head, label, *rest])
            columns = [*block.columns[: block.headers], name, *block.columns[block.headers :]]
            merged = [row for group in rows.values() for row in group]
            title = f"{block.title}, by {name}"
            yield block.model_copy(
                update={
                    "title": title,
                    "columns": columns,
                    "rows": merged,
                    "headers": block.headers + 1,
                }
            )
