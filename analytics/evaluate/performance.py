"""How well one model predicts, in figures, sentences and charts."""

import numpy as np
import pandas as pd

from analytics.base.partition import PART_NAMES
from analytics.base.report import Block, Notice, Report, Score, Table
from analytics.evaluate import charts
from analytics.evaluate.charts import Line, confusion_table
from analytics.evaluate.metrics import scores
from analytics.evaluate.predictions import Predictions
from analytics.words import count, number, percent

PART_COLOURS = {"test": 0, "train": 1, "validation": 2}
OVERFIT_GAP = 0.07


def performance(predictions: Predictions) -> Report:
    metrics = scores(predictions)
    by_name = {score.name: score for score in metrics}
    judged = predictions.part_names[-1]
    lines = [
        Line(PART_NAMES[name], PART_COLOURS[name], predictions.part(name))
        for name in predictions.part_names
    ]
    rows = lines[-1].predictions
    opening = f"On {count(len(rows), PART_NAMES[judged].lower() + ' row')} the model"
    blocks: list[Block]
    if predictions.classes:
        readings = [f"{opening} {_class_verdict(by_name, rows, judged)}"]
        blocks = [*charts.ranking_charts(lines, predictions.positive)]
        blocks += [
            confusion_table(f"Confusion matrix, {line.name.lower()} rows", line.predictions)
            for line in reversed(lines)
        ]
        blocks += charts.separation_table(lines)
    else:
        readings = [f"{opening} {_number_verdict(by_name['MAE'], rows, judged)}"]
        blocks = [charts.predicted_against_actual(lines)]
    blocks.append(_metric_table(metrics))

    if metrics[0].values["train"] - metrics[0].values[judged] > OVERFIT_GAP:
        readings.append(
            "It does clearly better on its training rows, a sign of overfitting: try a simpler model."
        )
    notices = []
    if judged == "train":
        notices.append(Notice(text="No rows were held out, so these figures flatter the model."))
    elif judged == "validation":
        text = "There are no test rows. Validation rows flatter a model that they helped to choose."
        notices.append(Notice(text=text))
    sections = {"Performance": blocks}
    return Report(scores=metrics, readings=readings, notices=notices, sections=sections)


def _class_verdict(by_name: dict[str, Score], rows: Predictions, part: str) -> str:
    score = by_name["Accuracy"]
    accuracy, baseline = score.values[part], score.baseline or 0
    # Within a standard error, the lead could be the luck of the split.
    standard_error = np.sqrt(baseline * (1 - baseline) / rows.weights.sum())
    verb = "against" if accuracy > baseline + standard_error else "which is no clear gain on"
    found = by_name["Sensitivity"].values[part]
    finding = "None of them is in" if np.isnan(found) else f"It finds {percent(found)} of"
    return (
        f"gets {rows.target} right {percent(accuracy)} of the time, {verb} {percent(baseline)} for "
        f"always guessing the commonest class. {finding} the positive class, “{rows.positive_class}”."
    )


def _number_verdict(mae: Score, rows: Predictions, part: str) -> str:
    error, baseline = mae.values[part], mae.baseline or 0
    verb = "against" if error < 0.98 * baseline else "which is no clear gain on"
    return (
        f"misses {rows.target} by {number(error)} on average, "
        f"{verb} {number(baseline)} for always guessing the mean."
    )


def _metric_table(metrics: list[Score]) -> Table:
    rows = [
        {PART_NAMES[part]: value for part, value in score.values.items()}
        | {"No model": score.baseline}
        for score in metrics
    ]
    index = pd.Index([score.name for score in metrics], name="Metric")
    return Table.of("All metrics", pd.DataFrame(rows, index))
