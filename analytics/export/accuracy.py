"""How well a model does on a scored file that has the target."""

import numpy as np

from analytics.arrays import Ints
from analytics.base.model import Model
from analytics.base.partition import PART_NAMES, TRAIN
from analytics.base.report import Block, Notice, Text
from analytics.compose.predicting import predictions_on
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.evaluate.metrics import metrics_for
from analytics.evaluate.predictions import Predictions
from analytics.words import count, listed

LEADING_METRICS = ("Accuracy", "AUC", "R-squared", "RMSE", "MAE")


def accuracy_blocks(model: Model, rows: Dataset, parts: Ints | None) -> list[Block]:
    """Sentences on the model's accuracy. With `parts`, each part is judged by itself."""
    name = model.target.name
    try:
        if name not in model.recipe.transform(rows).fields:
            return []
        predictions = predictions_on(model, rows)
    except InputError as error:
        return [Notice(text=f"The predictions were not judged against {name}. {error}")]
    if parts is not None:
        predictions = predictions.but(parts=parts[predictions.rows])
        lines = ["This is the model's own data."]
        for part in predictions.part_names:
            own = predictions.part(part)
            size = count(len(own), f"{PART_NAMES[part].lower()} row")
            lines.append(f"On the {size}: {_metrics_text(own)}.")
        return [Text(text=" ".join(lines))]

    text = f"On the {count(len(predictions), 'row')} with a value of {name}: {_metrics_text(predictions)}."
    if not predictions.classes:
        return [Text(text=text)]
    baseline = predictions.but(parts=np.full(len(predictions), TRAIN)).baseline()
    accuracy = metrics_for(predictions)["Accuracy"]
    text += f" Always saying this file's commonest class gives {accuracy.show(accuracy.measure(baseline))}."
    blocks: list[Block] = [Text(text=text)]
    if new := predictions.classes[len(model.target.categories) :]:
        shown = listed((f"“{label}”" for label in new), 4)
        warning = f"{name} holds {shown}, which no training row did. Those rows count as wrong."
        blocks.append(Notice(text=warning, warning=True))
    return blocks


def _metrics_text(predictions: Predictions) -> str:
    return listed(
        f"{name.replace('Acc', 'acc')} {metric.show(value)}"
        for name, metric in metrics_for(predictions).items()
        if name in LEADING_METRICS and np.isfinite(value := metric.measure(predictions))
    )
