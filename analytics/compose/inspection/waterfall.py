"""One prediction, step by step from the average, and what it becomes when the row is edited."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.report import Block, Notice, Text, View
from analytics.compose.explanation.explainer import Explainer
from analytics.compose.explanation.explanation import NO_CAUSE, Explanation
from analytics.compose.explanation.players import true_weights
from analytics.compose.explanation.values import EditableValue, editable, edited, shown_value
from analytics.compose.inspection.rows import AnyModelProbe
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import code_text
from analytics.errors import InputError
from analytics.methods.one_row import RowProbe
from analytics.words import count, listed, number, percent

MAX_STEPS = 10
BACKGROUNDS = {
    "exact": "the training rows",
    "rescaled": "the training rows, corrected for their balancing",
    "sampled": "some typical training rows",
}


class OpenedRow(NamedTuple):
    """What the page needs for a row to be edited."""

    values: list[EditableValue]
    of_class: EditableValue | None
    blocks: list[Block]


class WaterfallStep(NamedTuple):
    label: str
    players: list[int]


class ExplainOne(AnyModelProbe, RowProbe):
    """Pick a row to see how each field moved its prediction. Edit its values to ask “what if?”."""

    title = "Explain one prediction"
    tab = "Explain one"

    of_class: str | None = option(
        None,
        "Class",
        "Whose probability to explain: by default the positive one of two, or else the one predicted.",
        widget="hidden",
    )
    case: dict[str, str] = option(
        {}, "Edits", "Values to use instead of the row's own. Blank is missing.", widget="hidden"
    )

    def answer(self, model: Model, data: Dataset) -> list[Block]:
        explainer = Explainer(model)
        return self._blocks(explainer, *self._rows(explainer, data))

    def open(self, model: Model, data: Dataset) -> OpenedRow:
        """The answer, with the row's values for the page to put in its boxes."""
        explainer, target, of_class = Explainer(model), model.target, None
        seen, row = self._rows(explainer, data)
        names = (name for name in seen.fields if name in explainer.players.names)
        if target.is_category:
            classes = dict(zip(map(code_text, target.categories), target.labels, strict=True))
            of_class = EditableValue("Class", list(classes)[self._class(explainer, row)], classes)
        values = [editable(seen, row, name) for name in names]
        return OpenedRow(values, of_class, self._blocks(explainer, seen, row))

    def _rows(self, explainer: Explainer, data: Dataset) -> tuple[Dataset, Dataset]:
        """The training rows and the chosen one, and then that one alone."""
        ids = np.append(explainer.model.training.ids, self.index(explainer.model, data))
        seen = explainer.as_trained(data.take(ids))
        return seen, seen.take(np.array([len(seen) - 1]))

    def _class(self, explainer: Explainer, row: Dataset) -> int:
        if self.of_class is None and explainer.model.training.classes > 2:
            return int(explainer.model.outputs_for(row).predicted[0])
        return explainer.class_index(self.of_class)

    def _blocks(self, explainer: Explainer, seen: Dataset, original: Dataset) -> list[Block]:
        model, k = explainer.model, self._class(explainer, original)
        if unknown := [name for name in self.case if name not in explainer.players.names]:
            raise InputError(f"The model does not use {listed(unknown)}.")
        row = edited(seen, original, self.case)
        explanation = explainer.explain(row, k)
        if not np.isfinite(explanation.totals).all():
            raise InputError("These values are too large for the model. Try smaller ones.")
        steps = _steps(explanation, row)
        reached = _running_predictions(explainer, explanation, row, steps)
        name = f"row {row.frame.index[0] + 1:,}"
        reading = _prediction(model, row, k, f"{name} as edited" if self.case else name)
        if self.case:
            reading += f" Before the edits it gave {_predicted_text(model, original, k)}."
        reading += f" {_largest_steps(explanation, steps, reached)} {NO_CAUSE}"
        share = float(np.average(model.training.y == k, weights=true_weights(model)))
        return [
            *model.schema.match(row)[1],
            Text(text=reading),
            _waterfall(explanation, steps, reached, name + ", edited" * bool(self.case), share),
            *_missing_notice(model, row),
        ]


def _steps(explanation: Explanation, row: Dataset) -> list[WaterfallStep]:
    """The largest first. The smallest share the last step."""
    values, steps = explanation.counted[0], []
    order = [int(player) for player in np.argsort(-np.abs(values), kind="stable")]
    shown = min(int(np.count_nonzero(values)), MAX_STEPS - (len(order) > MAX_STEPS))
    for player in order[: shown + (shown == len(order) - 1)]:
        name = explanation.fields[player]
        value = shown_value(row.field(name), row.column(name).tolist()[0])
        steps.append(WaterfallStep(f"{name} = {value}", [player]))
    if rest := order[len(steps) :]:
        steps.append(WaterfallStep(count(len(rest), "other field" if steps else "field"), rest))
    return steps


def _running(explanation: Explanation, steps: list[WaterfallStep]) -> Floats:
    """The base, and the total after each step."""
    return np.cumsum([explanation.base, *(explanation.values[0, own].sum() for _, own in steps)])


def _running_predictions(
    explainer: Explainer, explanation: Explanation, row: Dataset, steps: list[WaterfallStep]
) -> Floats:
    """`_running`, as a probability or a number."""
    if explanation.scale == "log odds":
        return np.asarray(np.exp(-np.logaddexp(0, -_running(explanation, steps))))
    if explanation.scale != "class score":
        return _running(explanation, steps)
    classes = range(len(explanation.target.labels))
    scores = np.array([_running(explainer.explain(row, k), steps) for k in classes])
    return np.asarray(np.exp(scores[explanation.of_class] - np.logaddexp.reduce(scores)))


def _figure(value: float, is_probability: bool) -> str:
    """A probability is never rounded to a certainty that the model does not have."""
    if not is_probability:
        return number(value, 5)
    if 1e-12 < value < 0.0005 or 0.9995 <= value < 1 - 1e-12:
        return "under 0.1%" if value < 0.5 else "over 99.9%"
    return percent(round(value, 12) + 0.0)


def _predicted_text(model: Model, row: Dataset, k: int) -> str:
    estimates = np.ravel(model.outputs_for(row).estimates)
    return _figure(float(estimates[k]), model.target.is_category)


def _prediction(model: Model, row: Dataset, k: int, name: str) -> str:
    target, figure = model.target, _predicted_text(model, row, k)
    if not target.is_category:
        return f"For {name}, the model predicts that {target.name} is {figure}."
    predicted, cutoff = target.labels[model.outputs_for(row).predicted[0]], model.rule.cutoff
    how = ""
    if cutoff is not None:
        how = f"at its cut-off of {cutoff:.12g} "
    elif model.rule.payoffs is not None:
        how = "by its payoffs "
    elif model.rule.factors is not None:
        how = "with the classes weighed as they were balanced, "
    return (
        f"For {name}, the model gives “{target.labels[k]}” a probability of {figure}, "
        f"and {how}predicts “{predicted}”."
    )


def _largest_steps(explanation: Explanation, steps: list[WaterfallStep], reached: Floats) -> str:
    start, after = (_figure(value, explanation.target.is_category) for value in reached[:2])
    text = f"It starts from {start}, the average for {BACKGROUNDS[explanation.working]}"
    text += f" on the scale of {explanation.scale}." if explanation.is_linked else "."
    if not explanation.counted.any():
        return f"{text} No field moves it from there."
    text += f" The largest step is for {steps[0].label}, which takes that to {after}."
    later: dict[str, list[str]] = defaultdict(list)
    for (label, players), change in zip(steps[1:3], np.diff(reached[1:]), strict=False):
        if len(players) == 1 and explanation.counted[0, players[0]] and change:
            later["raise" if change > 0 else "lower"].append(label)
    moves = [f"{listed(own)} {verb}{'s' * (len(own) == 1)} it" for verb, own in later.items()]
    return f"{text} Then {listed(moves)}." if moves else text


def _waterfall(
    explanation: Explanation, steps: list[WaterfallStep], reached: Floats, name: str, share: float
) -> View:
    is_class, running = explanation.target.is_category, _running(explanation, steps)
    changes = [explanation.counted[0, step.players].sum() for step in steps]
    data: dict[str, Any] = {
        "unit": explanation.unit,
        "result": "Probability" if is_class else "Prediction",
        "labels": ["Base value", *(step.label for step in steps), "This prediction"],
        "running": running,
        "changes": [explanation.amount(change) for change in changes],
        "ends": [explanation.amount(end, signed=False) for end in running[[0, -1]]],
        "reached": [_figure(value, is_class) for value in reached],
        "is_linked": explanation.is_linked,
        "colour": explanation.of_class or 0,  # of the steps up
    }
    note = explanation.method_note
    if explanation.is_linked:
        note = (
            f"The steps add up as the {explanation.subject}, and the last column turns each running "
            "total into a probability. So the base is an average on that scale, and need not be the "
            f"class's share of the training rows, which is {percent(share)}. {note}"
        )
    if explanation.scale == "class score":
        note += " A field can raise this score yet lower the probability, by raising another more."
    if explanation.errors is not None and (error := 2 * explanation.errors.max()):
        size = number(float(f"{error * (100 if is_class else 1):.1g}"))
        size += f" percentage point{'s' * (size != '1')}" * is_class
        note += f" Their total is right, but a step may be off by up to about {size}."
    title = f"The {explanation.subject}, for {name}"
    return View(kind="waterfall", title=title, note=note, data=data)


def _missing_notice(model: Model, row: Dataset) -> list[Block]:
    prepared = model.recipe.transform(row)
    inputs = (variable.name for variable in model.inputs if variable.name in prepared.fields)
    if not (names := [name for name in inputs if prepared.column(name).hasnans]):
        return []
    return [Notice(text=f"With no value of {listed(names)}, the model uses {model.fallback}.")]
