"""A fitted ensemble, and how it compares with its members."""

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Ints
from analytics.base.cases import encode
from analytics.base.model import Model
from analytics.base.partition import PART_NAMES, PARTS
from analytics.base.report import Block, Chart, Format, Report, Series, Table
from analytics.compose.ensemble.members import MemberOutputs
from analytics.compose.ensemble.rules import Vote
from analytics.compose.ensemble.second_level import ErrorModel, Stack
from analytics.compose.predicting import predictions_of
from analytics.compose.preparation.prepared import Prepared
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.evaluate.agreement import agreement_table, error_map
from analytics.evaluate.charts import Line
from analytics.evaluate.curves import calibration
from analytics.evaluate.differences import verdict
from analytics.evaluate.metrics import Metric, metrics_for
from analytics.evaluate.predictions import Predictions
from analytics.words import count, percent


class EnsembleModel(Model):
    fallback = "each member's own rule"

    def __init__(
        self,
        prepared: PreparedRun,
        name: str,
        members: dict[str, Model],
        combiner: Vote | Stack | ErrorModel,
        own_inputs: bool,
    ) -> None:
        super().__init__(prepared.cases)
        self.name, self.members, self.combiner = name, members, combiner
        self.rule = prepared.rule
        self.own = self.inputs if own_inputs else ()  # those that a second level reads
        every = (
            *self.own,
            *(variable for member in members.values() for variable in member.inputs),
        )
        self.inputs = tuple({variable.name: variable for variable in every}.values())
        self.complete = all(member.complete for member in members.values())
        self.test = prepared.test
        self.notices = list(prepared.notices)
        second = None if isinstance(combiner, Vote) else combiner.second
        for title, model in (members | {"The second model": second}).items():
            for notice in model.fit_notices if model else ():
                if notice.warning:
                    self.note(f"{title}: {notice.text}", warning=True)
        # At once, since the members are judged on raw rows, which the model does not keep.
        self._report = self._compare_members(prepared.rows, prepared.raw)

    @property
    def size(self) -> str:
        return count(len(self.members), "member")

    def estimate(self, x: Floats) -> Floats:
        raise InputError("An ensemble scores whole rows, since each member codes them its own way.")

    def estimate_rows(self, data: Dataset) -> Floats:
        return self.combiner(self._member_outputs(data), self._own_x(data))

    def encode(self, data: Dataset) -> Floats:
        columns = dict(
            zip((variable.name for variable in self.own), self._own_x(data).T, strict=True)
        )
        for member in self.members.values():
            columns |= zip(
                (variable.name for variable in member.inputs), member.encode(data).T, strict=True
            )
        return np.column_stack([columns[variable.name] for variable in self.inputs])

    def decide(self, probabilities: Floats) -> Ints:
        if isinstance(self.combiner, Stack):
            return self.combiner.second.decide(probabilities)
        return super().decide(probabilities)

    def describe(self) -> Report:
        return self._report

    def _member_outputs(self, data: Dataset) -> MemberOutputs:
        return MemberOutputs.of(list(self.members.values()), data, self.rule)

    def _own_x(self, data: Dataset) -> Floats:
        x = encode(self.own, self.recipe.transform(data) if self.own else data)
        return np.where(np.isinf(x), np.nan, x)

    def _compare_members(self, prepared: Prepared, raw: Dataset) -> Report:
        part = PARTS[2 if self.test else 1 if self.training.validation else 0]
        rows_name = f"{PART_NAMES[part].lower()} rows"
        models = [("The ensemble", self), *self.members.items()]
        judged = [predictions_of(model, prepared, raw, PARTS.index(part)) for _, model in models]
        if self.rule.decides:  # so that the members differ from it only in their probabilities
            judged = [rows.but(predicted=self.rule.decide(rows.probabilities)) for rows in judged]
        lines = [
            Line(name, place, rows.but(positive=self.training.positive))
            for place, ((name, _), rows) in enumerate(zip(models, judged, strict=True))
        ]
        whole, members = lines[0], lines[1:]
        metrics = metrics_for(whole.predictions)
        lead = "Accuracy" if self.training.classes else "RMSE"
        figures = _figures({line.name: line.predictions for line in lines}, metrics)
        best = members[
            int(np.argmin(figures[lead].iloc[1:] * (-1 if self.training.classes else 1)))
        ]
        blocks: list[Block] = [
            error_map(lines, rows_name),
            Table.of(
                "The ensemble and its members",
                figures,
                formats=_formats(metrics),
                note=f"On the {rows_name}."
                + " All decide by the ensemble's cut-off or payoffs." * self.rule.decides,
            ),
        ]
        if isinstance(self.combiner, Vote) and self.combiner.weights:
            blocks.append(
                weights_table(dict(zip(self.members, self.combiner.weights, strict=True)))
            )
        if self.training.classes and len(members) > 1:
            blocks.append(agreement_table(members, rows_name, whole))
        names = "the ensemble", f"its best member “{best.name}”"
        reading = verdict(lead, whole, best, rows_name, part == "train", names=names)
        report = Report(readings=[reading], sections={"Members": blocks})
        rows = raw.take(whole.predictions.rows)
        if isinstance(self.combiner, Stack):
            return report + _second_level(self.combiner.second)
        if isinstance(self.combiner, ErrorModel):
            return self._error_report(self.combiner, whole.predictions, rows, rows_name) + report
        if self.combiner.adjustment:
            return report + self._adjusted(whole.predictions, rows, rows_name)
        return report

    def _error_report(
        self, errors: ErrorModel, after: Predictions, rows: Dataset, rows_name: str
    ) -> Report:
        first = errors.first(self._member_outputs(rows))
        before = after.but(predicted=self.outputs(first).predicted)
        hard = errors.is_hard(self._own_x(rows))
        name = "Accuracy" if after.classes else "MAE"
        metric = metrics_for(after)[name]
        groups = {"Hard rows": hard, "Other rows": ~hard, "All rows": np.ones(len(hard), np.bool_)}
        figures = {
            group: [
                inside.sum(),
                *(metric.measure(stage.take(inside)) for stage in (before, after)),
            ]
            for group, inside in groups.items()
            if inside.any()
        }
        columns = ["Rows", "First model", "Combined model"]
        table = pd.DataFrame.from_dict(figures, "index", columns=columns).rename_axis("Group")
        formats = dict.fromkeys(columns[1:], metric.format)
        if errors.second and hard.any():
            was, now = map(metric.show, figures["Hard rows"][1:])
            reading = (
                f"The second model takes over wherever the first was wrong over {percent(errors.threshold)} "
                f"of the time. On those {count(hard.sum(), rows_name[:-1])}, {name.replace('Acc', 'acc')} "
                f"goes from {was} to {now}."
            )
        else:
            reading = (
                "A second model clearly helps no group of rows, so the first predicts them all."
            )
        tree = next(iter(errors.error_tree.report.sections.values()))[:1]
        blocks = [
            *tree,
            Table.of(
                f"{name} before and after", table, formats=formats, note=f"On the {rows_name}."
            ),
        ]
        found = Report(readings=[reading], sections={"Where it fails": blocks})
        return found + _second_level(errors.second) if errors.second else found

    def _adjusted(self, after: Predictions, rows: Dataset, rows_name: str) -> Report:
        raw = self.corrected(self._member_outputs(rows).estimates.mean(axis=0))
        curves = {
            "Raw": calibration(after.but(probabilities=raw), after.positive),
            "Adjusted": calibration(after, after.positive),
        }
        chart = Chart(
            title="Calibration",
            note=f"On the {rows_name}. On the dashed line, a propensity means what it says.",
            x_title=f"Propensity for “{after.classes[after.positive]}”",
            y_title="Share that really are",
            percent="xy",
            series=[
                *(Series(name=name, x=x, y=y) for name, (x, y) in curves.items()),
                Series(x=[0, 1], y=[0, 1], guide=True),
            ],
        )
        return Report(sections={"Propensities": [chart]})


def weights_table(weights: dict[str, float], note: str = "") -> Table:
    shares = pd.Series(weights, name="Weight").rename_axis("Model") / sum(weights.values())
    return Table.of(
        "Weights in the blend", shares.to_frame(), formats={"Weight": "percent"}, note=note
    )


def _figures(judged: dict[str, Predictions], metrics: dict[str, Metric]) -> pd.DataFrame:
    rows = [
        [metric.measure(predictions) for metric in metrics.values()]
        for predictions in judged.values()
    ]
    return pd.DataFrame(rows, pd.Index(judged, name="Model"), list(metrics))


def _formats(metrics: dict[str, Metric]) -> dict[str, Format]:
    return {name: metric.format for name, metric in metrics.items()}


def _second_level(model: Model) -> Report:
    """The opening tab of the second model's own report."""
    return Report(sections={"Second model": next(iter(model.report.sections.values()))})
