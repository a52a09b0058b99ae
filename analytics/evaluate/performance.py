"""How well one model predicts, in figures, sentences and charts."""

import numpy as np
import pandas as pd

from analytics.base.partition import PART_NAMES
from analytics.base.report import Block, Notice, Report, Score, Table
from analytics.evaluate.charts import (
    Line,
    confusion_table,
    predicted_against_actual,
    ranking_charts,
)
from analytics.evaluate.metrics import scores
from analytics.evaluate.predictions import Predictions
from analytics.words import count, number, percent

PART_COLOURS = {"test": 0, "train": 1, "validation": 2}
OVERFIT_GAP = 0.07


def performance(predictions: Predictions) -> Report:
    measured = {score.name: score for score in scores(predictions)}
    judged = predictions.part_names[-1]
    lines = [
        Line(PART_NAMES[name], PART_COLOURS[name], predictions.part(name))
        for name in predictions.part_names
    ]
    blocks: list[Block]
    if predictions.classes:
        readings = [_class_verdict(measured, lines[-1].predictions, judged)]
        blocks = [*ranking_charts(lines, predictions.positive)]
        blocks += [
            confusion_table(f"Confusion matrix, {line.name.lower()} rows", line.predictions)
            for line in reversed(lines)
        ]
    else:
        readings = [_number_verdict(measured, lines[-1].predictions, judged)]
        blocks = [predicted_against_actual(lines)]
    blocks.append(_metric_table(list(measured.values())))

    lead = next(iter(measured.values()))
    if lead.values["train"] - lead.values[judged] > OVERFIT_GAP:
        readings.append(
            "It does clearly better on its training rows, a sign of overfitting: try a simpler model."
        )
    notices = []
    if judged == "train":
        notices.append(Notice(text="No rows were held out, so these figures flatter the model."))
    elif judged == "validation":
        text = "There are no test rows. Validation rows flatter a model that they helped to choose."
        notices.append(Notice(text=text))
    return Report(
        scores=list(measured.values()),
        readings=readings,
        notices=notices,
        sections={"Performance": blocks},
    )


def _class_verdict(measured: dict[str, Score], rows: Predictions, part: str) -> str:
    right, guess = measured["Accuracy"].values[part], measured["Accuracy"].baseline or 0
    # Within a standard error, the lead could be the luck of the split.
    margin = np.sqrt(guess * (1 - guess) / rows.weights.sum())
    verb = "against" if right > guess + margin else "which is no clear gain on"
    found = measured["Sensitivity"].values[part]
    label = rows.classes[rows.positive]
    return (
        f"On {count(len(rows), PART_NAMES[part].lower() + ' row')} the model gets {rows.target} right "
        f"{percent(right)} of the time, {verb} {percent(guess)} for always guessing the commonest class. "
    ) + (
        f"None of them is in the positive class, “{label}”."
        if np.isnan(found)
        else f"It finds {percent(found)} of the positive class, “{label}”."
    )


def _number_verdict(measured: dict[str, Score], rows: Predictions, part: str) -> str:
    error, guess = measured["MAE"].values[part], measured["MAE"].baseline or 0
    verb = "against" if error < 0.98 * guess else "which is no clear gain on"
    return (
        f"On {count(len(rows), PART_NAMES[part].lower() + ' row')} the model misses {rows.target} by "
        f"{number(error)} on average, {verb} {number(guess)} for always guessing the mean."
    )


def _metric_table(measured: list[Score]) -> Table:
    rows = [
        {PART_NAMES[part]: value for part, value in score.values.items()}
        | {"No model": score.baseline}
        for score in measured
    ]
    index = pd.Index([score.name for score in measured], name="Metric")
    return Table.of("All metrics", pd.DataFrame(rows, index))
