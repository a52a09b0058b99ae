"""Choosing a cut-off on out-of-fold predictions, so that the test rows can still judge it."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.decision_rule import DecisionRule
from analytics.base.options import Options, option
from analytics.base.report import Block, Chart, Format, Notice, Series, Table, Text
from analytics.compose.fitting import as_run
from analytics.compose.folds import fold_predictions
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.compose.run import Estimator
from analytics.dataset.dataset import Dataset
from analytics.errors import Choice, InputError
from analytics.evaluate.charts import confusion_table
from analytics.evaluate.curves import Ranking
from analytics.evaluate.metrics import confusion
from analytics.evaluate.predictions import Predictions
from analytics.words import count, number, percent

Aim = Literal["balanced_accuracy", "f1", "accuracy", "profit"]
AIMS = {
    "balanced_accuracy": "Balanced accuracy",
    "f1": "F1",
    "accuracy": "Accuracy",
    "profit": "Profit a row",
}
RATES = ("Sensitivity", "Specificity", "Precision")
FORMATS: dict[str, Format] = dict.fromkeys((*RATES, "Balanced accuracy", "Accuracy"), "percent")
# Two significant digits are easy to type, and still fine enough for a very rare class.
_SMALL = np.concatenate([np.arange(10, 100) / 10**places for places in (2, 3, 4, 5)])
CANDIDATES = np.unique(np.concatenate([[0, 1], _SMALL, 1 - _SMALL[90:180]]).round(5))
FOR_PROFIT = {"aim": "profit"}


class MoveCutoff(Options):
    """A row is called positive when its probability reaches the cut-off.

    Each training row is scored here by a model that has not seen it, so no test row guides you.
    """

    title: ClassVar[str] = "Move the cut-off"
    tab: ClassVar[str] = "Cut-off"

    cutoff: float = option(
        0.5,
        "Cut-off",
        "Lower it to find more of the positive class, at the price of more false positives.",
        ge=0,
        le=1,
        step=0.01,
        widget="slider",
    )
    aim: Aim = option(
        "balanced_accuracy",
        "Best for",
        "What the best cut-off is to make as high as it can. Balanced accuracy is the mean of "
        "sensitivity and specificity.",
        labels=AIMS,
    )
    cost: float = option(
        5, "Cost", "Paid for every row called positive.", ge=0, le=1e15, when=FOR_PROFIT
    )
    revenue: float = option(
        10, "Revenue", "Earned for every true positive.", ge=0, le=1e15, when=FOR_PROFIT
    )

    def best(self, out_of_fold: Predictions) -> float:
        """Of cut-offs that tie, the one nearest their middle."""
        figures = self._along(out_of_fold, CANDIDATES)[AIMS[self.aim]].to_numpy()
        tied = CANDIDATES[np.isclose(figures, np.nanmax(figures), rtol=1e-12, atol=0)]
        return float(tied[np.abs(tied - (tied[0] + tied[-1]) / 2).argmin()])

    def answer(self, out_of_fold: Predictions, test: Predictions | None) -> list[Block]:
        """`test` holds the model's own decisions, beside which the best cut-off is judged."""
        best, aim = self.best(out_of_fold), AIMS[self.aim]
        chosen, top = (row for _, row in self._along(out_of_fold, [self.cutoff, best]).iterrows())
        present = self._figures(_against_the_rest(out_of_fold)).iloc[0]
        rates = ", ".join(f"{name.lower()} {_shown(chosen, name)}" for name in RATES)
        reading = (
            f"Finding “{out_of_fold.positive_class}” at {self.cutoff:.12g}, in "
            f"{count(len(out_of_fold), 'out-of-fold row')}: {rates}."
        )
        advice = (
            f"The best cut-off for {_in_a_sentence(aim)} is {best:g}. It gives {_shown(top, aim)}, "
            f"against {_shown(present, aim)} for the model as it is."
        )
        if self.aim == "profit" and 0 < self.cost < self.revenue:
            advice += (
                f" True probabilities would break even at {number(self.cost / self.revenue, 2)}."
            )
        advice += " The model, and any file that it scores, changes only when you use one."
        choices = [
            Choice(label=f"{label} ({cutoff:.12g})", options={"cutoff": cutoff, "payoffs": {}})
            for label, cutoff in (("Use this cut-off", self.cutoff), ("Use the best", best))
        ]
        return [
            Text(text=reading),
            Notice(text=advice, choices=choices),
            self._chart(out_of_fold, best),
            confusion_table(
                f"Out-of-fold rows at {self.cutoff:.12g}", _at(out_of_fold, self.cutoff)
            ),
            *([self._judged(test, best)] if test else []),
        ]

    def _along(self, rows: Predictions, cutoffs: Iterable[float]) -> pd.DataFrame:
        """A row of figures for each cut-off."""
        ranking = Ranking.of(rows, rows.positive)
        if not ranking.has_both_classes:
            raise InputError(
                f"{'All' if ranking.tp[-1] else 'None'} of the out-of-fold rows are "
                f"“{rows.positive_class}”, so no cut-off can be chosen. Add rows."
            )
        return self._figures(np.array([ranking.confusion_at(cutoff) for cutoff in cutoffs]))

    def _figures(self, counts: Floats) -> pd.DataFrame:
        """`counts` holds confusion matrices, each as [[TP, FN], [FP, TN]]."""
        tp, fn, fp, tn = map(pd.Series, counts.reshape(-1, 4).T)
        sensitivity, specificity, total = tp / (tp + fn), tn / (tn + fp), tp + fn + fp + tn
        aims = {
            "balanced_accuracy": (sensitivity + specificity) / 2,
            "f1": 2 * tp / (2 * tp + fp + fn),
            "accuracy": (tp + tn) / total,
            "profit": (self.revenue * tp - self.cost * (tp + fp)) / total,
        }
        rates = dict(zip(RATES, (sensitivity, specificity, tp / (tp + fp)), strict=True))
        return pd.DataFrame(rates | {AIMS[self.aim]: aims[self.aim]})

    def _chart(self, rows: Predictions, best: float) -> Chart:
        cutoffs = np.union1d(np.linspace(0, 1, 101), [self.cutoff, best])
        figures, aim = self._along(rows, cutoffs), AIMS[self.aim]
        is_share = self.aim != "profit"
        names = [aim, *RATES[:2]] if is_share else [aim]
        ends = [0, 1] if is_share else [figures[aim].min(), figures[aim].max()]
        peak = figures[aim][cutoffs == best]
        return Chart(
            title="Every cut-off, out-of-fold rows",
            note="The dashed line is the slider.",
            x_title="Cut-off",
            y_title="" if is_share else aim,
            percent="y" if is_share else "",
            series=[
                *(Series(name=name, x=cutoffs, y=figures[name]) for name in names),
                Series(kind="points", name="Best", x=[best], y=peak, colour=0, size=12),
                Series(x=[self.cutoff] * 2, y=ends, guide=True),
            ],
        )

    def _judged(self, test: Predictions, best: float) -> Table:
        decisions = {"This model as it is": test, f"At the best cut-off, {best:g}": _at(test, best)}
        counts = np.array([_against_the_rest(rows) for rows in decisions.values()])
        return Table.of(
            "Judged on the test rows",
            self._figures(counts).set_axis(pd.Index(decisions, name="Decisions")),
            formats=FORMATS,
            note="These rows took no part in choosing the cut-off.",
        )


def best_cutoff(
    method: str | Estimator,
    data: Dataset | pd.DataFrame,
    target: str | None = None,
    inputs: Iterable[str] | None = None,
    *,
    aim: Aim = "balanced_accuracy",
    cost: float = 5,
    revenue: float = 10,
    **settings: Any,
) -> float:
    """The cut-off that does best on out-of-fold predictions, to give to `fit` as `cutoff`.

    Parameters
    ----------
    method, data, target, inputs
        As for `fit`.
    aim
        "balanced_accuracy", "f1", "accuracy" or "profit".
    cost, revenue
        Of approaching a row, and from one that responds. They count only for "profit".
    **settings
        The other arguments of `fit`, and the method's options.

    Examples
    --------
    >>> inputs = ["gift_count", "months_since_gift"]
    >>> cutoff = best_cutoff("logistic", sample("charity"), "response", inputs)
    >>> 0 < cutoff < 0.5  # since few respond
    True
    """
    question = MoveCutoff.parse({"aim": aim, "cost": cost, "revenue": revenue})
    run, rows = as_run(method, data, target, inputs, **settings)
    if not (cases := PreparedRun.of(run, rows).cases).classes:
        raise InputError("A cut-off chooses between classes. Choose a target that has them.")
    if not (isinstance(method, str) or hasattr(method, "predict_proba")):
        raise InputError(f"A cut-off needs probabilities, and {type(method).__name__} gives none.")
    first, *rest = fold_predictions(run, rows)
    pooled = first.join(*rest)
    positive = pooled.classes.index(cases.target.labels[cases.positive])
    return question.best(pooled.but(positive=positive))


def cutoff_in_effect(rows: Predictions) -> float:
    """The cut-off that comes nearest to these decisions, which balancing, costs or payoffs move."""
    called = rows.predicted == rows.positive
    as_called = rows.but(actual=np.where(called, rows.positive, 1 - rows.positive))
    ranking = Ranking.of(as_called, rows.positive)
    if len(rows.classes) > 2 or not ranking.has_both_classes:
        return 0.5
    agreement = np.array([np.trace(ranking.confusion_at(cutoff)) for cutoff in CANDIDATES])
    closest = CANDIDATES[agreement == agreement.max()]
    return float(closest[np.abs(closest - 0.5).argmin()])


def _at(rows: Predictions, cutoff: float) -> Predictions:
    rule = DecisionRule(rows.positive, cutoff)
    return rows.but(predicted=rule.decide(rule.corrected(rows.probabilities)))


def _against_the_rest(rows: Predictions) -> Floats:
    is_positive = np.arange(len(rows.classes)) == rows.positive
    sides = np.array([is_positive, ~is_positive], np.float64)
    return np.asarray(sides @ confusion(rows) @ sides.T)


def _shown(figures: pd.Series, name: str) -> str:
    if np.isnan(figures[name]):
        return "not defined"
    show: Callable[[float], str] = percent if name in FORMATS else number
    return show(figures[name])


def _in_a_sentence(title: str) -> str:
    return title if title == "F1" else title.lower()
