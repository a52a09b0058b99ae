"""One model for each value of a split field, side by side."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints, Mask
from analytics.base.model import Model, Outputs
from analytics.base.partition import PART_NAMES, TEST, TRAIN, UNUSED
from analytics.base.progress import listening, report_progress
from analytics.base.report import Block, Chart, Format, Notice, Report, Score, Series, Table, View
from analytics.base.variable import Variable
from analytics.compose.predicting import predictions_for
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.evaluate.metrics import scores
from analytics.words import count, number, percent

MAX_GROUPS = 12
MAX_SERIES = 1_000  # of a forecast, which makes each group a series
MAX_MERGED_ROWS = 60
OVERALL = "All rows"


def fit_by_group(
    name: str, data: Dataset, parts: Ints, fit: Callable[[Ints], Model]
) -> tuple[Variable, dict[int, Model], list[Notice]]:
    """The split field, a model for each of its codes, and a notice for each group that has none.

    `fit(parts)` fits the method on the rows that `parts` leaves in use.
    """
    split = Variable.learn(data.field(name).but(level="nominal"), data.column(name)[parts == TRAIN])
    if not 2 <= len(split.labels) <= MAX_GROUPS:
        raise InputError(
            f"A split field needs from 2 to {MAX_GROUPS} values, but {name} has {len(split.labels):,}."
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
    return split, groups, [Notice(text=text, warning=True) for text in failures]


class SplitModel(Model):
    """A row with a missing or unseen split value goes to the model of all rows."""

    def __init__(
        self,
        split: Variable,
        overall: Model,
        groups: dict[int, Model],
        pooled: Model | None,
        predicts: bool,
    ) -> None:
        super().__init__(overall.training)
        self.split, self.overall, self.groups, self.predicts = split, overall, groups, predicts
        self.pooled = pooled  # one model of all rows, with the split field as an input
        self.fallback = overall.fallback
        self.rule = replace(overall.rule, true_shares=None)  # its estimates are corrected already
        self.inputs = (*overall.inputs, split)
        self.complete = all(model.complete for model in (overall, *groups.values()))

    @property
    def size(self) -> str:
        return count(len(self.groups), "model")

    def estimate(self, x: Floats) -> Floats:
        raise InputError(
            "A split model scores whole rows, since each group codes its inputs its own way."
        )

    def estimate_rows(self, data: Dataset) -> Floats:
        return self.outputs_for(data).estimates

    def outputs_for(self, data: Dataset) -> Outputs:
        """Each group's model decides for its own rows, having corrected for its own balancing."""
        predicted, estimates = map(np.array, self.overall.outputs_for(data))
        for model, rows in self._routes(data):
            chosen, own = model.outputs_for(data.take(rows))
            if self.target.is_category:  # a group may have seen only some of the classes
                seen = np.array([self.target.index_of(code) for code in model.target.categories])
                chosen, own = seen[chosen], own @ np.eye(estimates.shape[1])[seen]
            predicted[rows], estimates[rows] = chosen, own
        return Outputs(predicted, estimates)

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
        models = named | {OVERALL: self.overall}
        own: dict[str, list[Block]] = {}
        for label, model in named.items():
            group = f"{self.split.name} = {label}"
            blocks = (self._as_part(block, group, model) for block in model.report.blocks)
            own[group] = [*model.report.notices, *blocks]
        with_split = f"{OVERALL}, with {self.split.name} as an input"
        compared = models | ({with_split: self.pooled} if self.pooled else {})
        measured = {
            label: _leading_scores(model) if self.predicts else model.report.scores
            for label, model in compared.items()
        }
        name, chart = self.split.name, _figure_chart(measured, self.split.name)
        readings = [f"There are {count(len(named), 'model')}, one for each value of {name}."]
        if len(named) < len(self.split.labels):
            readings = [
                f"{len(named)} of the {len(self.split.labels)} values of {name} have a model of their own."
            ]
        if self.pooled:
            title, value, format = _last_figure(measured[with_split][0])
            figure = percent(value) if format == "percent" else number(value, 3)
            readings.append(
                f"One model of all rows, with {self.split.name} as an input, "
                f"would score {figure} ({title})."
            )
        side_by_side: list[Block] = [
            chart,
            _figures(compared, measured),
            *_merged_tables(models, self.split.name),
        ]
        return Report(readings=readings, sections={"Side by side": side_by_side, **own})

    def _as_part(self, block: Block, group: str, model: Model) -> Block:
        """A group's picture names the group, and colours the classes as the whole model does."""
        if not isinstance(block, Chart | View):
            return block
        block = block.model_copy(
            update={"title": f"{block.title}, for {group}" if block.title else ""}
        )
        if self.predicts and model.target.labels != self.target.labels:
            return _recoloured(block.model_copy(deep=True), model.target.labels, self.target.labels)
        return block


def _recoloured(block: Chart | View, seen: Sequence[str], classes: Sequence[str]) -> Block:
    """For a group that has `seen` only some of the classes."""
    if isinstance(block, Chart):
        for series in block.series:
            named = (label for label in seen if label == series.name or [label] == series.text)
            if (label := next(named, None)) in classes:
                series.colour = classes.index(label)
    elif block.kind == "tree":
        block.data["classes"] = list(classes)
        for node, part in product(block.data["nodes"], ("train", "test")):
            if node[part]:
                totals = dict(zip(seen, node[part], strict=True))
                node[part] = [totals.get(label, 0.0) for label in classes]
    return block


def _figure_chart(measured: dict[str, list[Score]], name: str) -> Chart:
    """The first figure by which a model can be called better, or else the first of all."""
    scores = measured[OVERALL]
    place = next((place for place, score in enumerate(scores) if score.better), 0)
    title, _, format = _last_figure(scores[place])
    figures = {
        label: {own: value for own, value, _ in map(_last_figure, found)}.get(title)
        for label, found in measured.items()
    }
    groups = [label if label.startswith(OVERALL) else f"{name} = {label}" for label in figures]
    return Chart(
        title=f"The models by {name}",
        x_title=title,
        series=[Series(kind="bars", x=list(figures.values()), y=groups)],
        horizontal=True,
        percent="x" if format == "percent" else "",
        wide=True,
    )


def _last_figure(score: Score) -> tuple[str, float, Format]:
    """A score on the test rows, or failing those on the training rows."""
    part, value = [*score.values.items()][-1]
    return f"{score.name}, {PART_NAMES.get(part, part).lower()}", value, score.format


def _figures(models: dict[str, Model], measured: dict[str, list[Score]]) -> Table:
    rows, formats = {}, {}
    for label, model in models.items():
        rows[label] = {"Training rows": float(len(model.training))}
        for title, value, format in map(_last_figure, measured[label]):
            rows[label][title], formats[title] = value, format
    frame = pd.DataFrame(rows).T.rename_axis("Group")
    note = f"The model of “{OVERALL}” does not know which group a row is in."
    return Table.of("Each group's figures", frame, formats=formats, note=note)


def _leading_scores(model: Model) -> list[Score]:
    parts = {TRAIN: model.training, TEST: model.test}
    first, *rest = (predictions_for(model, cases, part) for part, cases in parts.items() if cases)
    return scores(first.join(*rest))[:2]


def _merged_tables(models: dict[str, Model], name: str) -> Iterator[Table]:
    """Each short table that the model of all rows has, with the groups' versions merged in."""
    alike: dict[tuple[str, ...], dict[str, Table]] = {}
    for label, model in models.items():
        for table in model.report.blocks:
            if isinstance(table, Table):
                alike.setdefault((table.title, *table.columns), {})[label] = table
    for tables in alike.values():
        if OVERALL in tables and len(tables[OVERALL].rows) <= MAX_MERGED_ROWS:
            yield _merged(tables, name)


def _merged(tables: dict[str, Table], name: str) -> Table:
    """The groups' rows for one term lie next to each other."""
    overall, rows = tables[OVERALL], defaultdict(list)
    for label, table in tables.items():
        for place, row in enumerate(table.rows):
            head, rest = row[: overall.headers], row[overall.headers :]
            captions = {column: own[place] for column, own in table.captions.items()}
            rows[tuple(head)].append(([*head, label, *rest], captions))
    merged = [row for group in rows.values() for row in group]
    note = overall.note
    if any(
        table.note != note for table in tables.values()
    ):  # it may name a figure, or a base class
        note = " ".join(f"{label}: {table.note}" for label, table in tables.items() if table.note)
    changes = {
        "title": f"{overall.title}, by {name}",
        "columns": [*overall.columns[: overall.headers], name, *overall.columns[overall.headers :]],
        "rows": [cells for cells, _ in merged],
        "captions": {column: [own[column] for _, own in merged] for column in overall.captions},
        "headers": overall.headers + 1,
        "note": note,
    }
    return overall.model_copy(update=changes)
