"""How well one model predicts, in figures, sentences and charts."""

import numpy as np
import pandas as pd

from analytics.base.partition import PART_NAMES
from analytics.base.report import Block, Format, Notice, Report, Score, Table
from analytics.evaluate import charts
from analytics.evaluate.charts import Line, confusion_table
from analytics.evaluate.metrics import scores
from analytics.evaluate.predictions import Predictions
from analytics.words import count, number, percent

PART_COLOURS = {"test": 0, "train": 1, "validation": 2, "cv": 3}
OVERFIT_GAP = 0.07
SEALED = Notice(text="The test rows are sealed, so nothing here comes from their answers.")


def performance(predictions: Predictions, sealed: bool = False) -> Report:
    """`sealed` says that there are test rows, although `predictions` lack them."""
    metrics = scores(predictions)
    by_name = {score.name: score for score in metrics}
    judged = predictions.part_names[-1]
    lines = [
        Line(PART_NAMES[name], PART_COLOURS[name], predictions.part(name))
        for name in predictions.part_names
    ]
    rows = lines[-1].predictions
    opening = f"On {count(len(rows), PART_NAMES[judged].lower() + ' row')} the model"
    if judged == "cv":
        opening = "In cross-validation the model"
    blocks: list[Block]
    if predictions.classes:
        readings = [f"{opening} {_class_verdict(by_name['Accuracy'], rows, judged)}"]
        readings.append("The baseline always guesses the commonest class.")
        readings.append(_finding(by_name, rows, judged))
        blocks = [*charts.ranking_charts(lines, predictions.positive)]
        blocks += [
            confusion_table(f"Confusion matrix, {line.name.lower()} rows", line.predictions)
            for line in reversed(lines)
        ]
        blocks += charts.separation_table(lines)
    else:
        readings = [f"{opening} {_number_verdict(by_name['MAE'], rows, judged)}"]
        readings.append("The baseline always guesses the mean.")
        blocks = [charts.predicted_against_actual(lines)]
    blocks.append(_metric_table(metrics))

    gap = metrics[0].values["train"] - metrics[0].values[judged]
    error = _share_error(metrics[0].values[judged], rows) if rows.classes else 0
    if gap > max(OVERFIT_GAP, 2 * ((metrics[0].error if judged == "cv" else None) or error)):
        readings.append(
            "It does clearly better on its training rows, a sign of overfitting: try a simpler model."
        )
    notices, sections = _cautions(judged, sealed), {"Performance": blocks}
    report = Report(scores=metrics, readings=readings, notices=notices, sections=sections)
    return report + fold_report(metrics)


def fold_report(metrics: list[Score]) -> Report:
    """Each fold's figures, if there are any."""
    if not (metrics := [score for score in metrics if score.folds]):
        return Report()
    size = len(metrics[0].folds)
    columns = ["Mean", "Standard error", *(f"Fold {fold + 1}" for fold in range(size))]
    rows = [[score.values["cv"], score.error, *score.folds] for score in metrics]
    index = pd.Index([score.name for score in metrics], name="Metric")
    note = (
        f"Each of {count(size, 'fold')} of the training rows is predicted by a model, and a recipe, "
        "that did not learn from it. The standard error allows for the rows that those models share."
    )
    frame = pd.DataFrame(rows, index, columns)
    table = Table.of(
        "Cross-validation, fold by fold", frame, note=note, formats=_formats(metrics, frame)
    )
    return Report(sections={"Performance": [table]})


def _cautions(judged: str, sealed: bool) -> list[Notice]:
    if judged == "train":
        why = "It learned from these rows" if sealed else "No rows were held out"
        return [Notice(text=f"{why}, so these figures flatter the model.")]
    if judged == "validation":
        text = "Validation rows flatter a model that they helped to choose."
        return [Notice(text=text if sealed else f"There are no test rows. {text}")]
    return []


def _share_error(share: float, rows: Predictions) -> float:
    return float(np.sqrt(share * (1 - share) / rows.weights.sum()))


def _against(lead: float, margin: float) -> str:
    """Within the margin, a lead over the baseline could be the luck of the split."""
    if abs(lead) <= margin:
        return "no clear gain on" if lead >= 0 else "a little worse than"
    return "against" if lead > 0 else "worse than"


def _class_verdict(score: Score, rows: Predictions, part: str) -> str:
    accuracy, baseline = score.values[part], score.baseline or 0
    verb = _against(accuracy - baseline, _share_error(baseline, rows))
    return (
        f"gets {rows.target} right {percent(accuracy)} of the time, "
        f"{verb} the baseline's {percent(baseline)}."
    )


def _finding(by_name: dict[str, Score], rows: Predictions, part: str) -> str:
    accuracy, sensitivity = by_name["Accuracy"], by_name["Sensitivity"]
    found, positive = sensitivity.values[part], f"the positive class, “{rows.positive_class}”"
    if np.isnan(found):
        return f"None of them is in {positive}."
    is_traded = accuracy.values[part] < (accuracy.baseline or 0) and sensitivity.baseline == 0
    if is_traded and found + by_name["Specificity"].values[part] > 1.1:
        return (
            f"But it finds {percent(found)} of {positive}, of which that guess finds none. Where a "
            "false negative costs more than a false positive, that can be worth the lower accuracy."
        )
    return f"It finds {percent(found)} of {positive}."


def _number_verdict(mae: Score, rows: Predictions, part: str) -> str:
    error, baseline = mae.values[part], mae.baseline or 0
    return (
        f"misses {rows.target} by {number(error)} on average, "
        f"{_against(baseline - error, 0.02 * baseline)} the baseline's {number(baseline)}."
    )


def _metric_table(metrics: list[Score]) -> Table:
    rows = [
        {PART_NAMES[part]: value for part, value in score.values.items()}
        | {"Baseline": score.baseline}
        for score in metrics
    ]
    index = pd.Index([score.name for score in metrics], name="Metric")
    frame = pd.DataFrame(rows, index)
    return Table.of("All metrics", frame, formats=_formats(metrics, frame), renamed=["Baseline"])


def _formats(metrics: list[Score], frame: pd.DataFrame) -> dict[str, Format]:
    """For a table with a row for each metric, whose columns must then suit any errors."""
    has_errors = any(score.format == "error" for score in metrics)
    return dict.fromkeys(frame.columns if has_errors else (), "error")
