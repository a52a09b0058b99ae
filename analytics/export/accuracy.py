"""How well a model does on a scored file that has the target."""

from dataclasses import replace

import numpy as np

from analytics.arrays import Ints
from analytics.base.model import Model
from analytics.base.partition import PART_NAMES, TRAIN
from analytics.base.report import Block, Notice, Text
from analytics.compose.assessment import predictions_on
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.evaluate.metrics import metrics_for
from analytics.evaluate.predictions import Predictions
from analytics.words import count, listed

LEADING_METRICS = ("Accuracy", "AUC", "R-squared", "RMSE", "MAE")


def accuracy_blocks(model: Model, rows: Dataset, parts: Ints | None) -> list[Block]:
    """`rows` are matched to the training file. If they are that file, each part is judged apart."""
    name = model.target.name
    try:
        if name not in model.recipe.transform(rows).fields:
            return []
        found = predictions_on(model, rows)
    except InputError as error:
        return [Notice(text=f"The predictions were not judged against {name}. {error}")]
    if parts is not None:
        found = replace(found, parts=parts[found.rows])
        lines = [
            f"On the {count(len(found.part(part)), f'{PART_NAMES[part].lower()} row')}: "
            f"{_figures(found.part(part))}."
            for part in found.part_names
        ]
        return [Text(text=" ".join(["This is the model's own data.", *lines]))]

    text = f"On the {count(len(found), 'row')} with a value of {name}: {_figures(found)}."
    if not found.classes:
        return [Text(text=text)]
    guess = replace(found, parts=np.full(len(found), TRAIN)).baseline()
    accuracy = metrics_for(found)["Accuracy"]
    text += f" Always saying this file's commonest class gives {accuracy.show(accuracy.measure(guess))}."
    blocks: list[Block] = [Text(text=text)]
    if new := found.classes[len(model.target.categories) :]:
        shown = listed((f"“{label}”" for label in new), 4)
        warning = f"{name} holds {shown}, which no training row did. Those rows count as wrong."
        blocks.append(Notice(text=warning, warning=True))
    return blocks


def _figures(predictions: Predictions) -> str:
    return listed(
        f"{name.replace('Acc', 'acc')} {metric.show(value)}"
        for name, metric in metrics_for(predictions).items()
        if name in LEADING_METRICS and np.isfinite(value := metric.measure(predictions))
    )
