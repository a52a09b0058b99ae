"""Turns a fitted model into what the board keeps: its report and its predictions."""

from dataclasses import dataclass

import numpy as np

from analytics.arrays import Floats
from analytics.base.partition import PART_NAMES
from analytics.base.report import Notice, Report
from analytics.compose.predicting import FittedRun
from analytics.compose.preparation.coding import target_kind
from analytics.compose.run import Run
from analytics.dataset.fields import TargetKind
from analytics.evaluate.payoffs import payoff_report
from analytics.evaluate.performance import SEALED, performance
from analytics.evaluate.predictions import Predictions
from analytics.words import percent


@dataclass(frozen=True)
class Outcome:
    report: Report
    predictions: Predictions | None  # None unless the model is a classifier or regressor
    kind: TargetKind | None
    inputs: tuple[str, ...]
    complete: bool
    name: str = ""  # where the fitted model knows a better one than its settings give
    payoffs: Floats | None = None  # what each decision earns, if the Run says


def assess(fitted: FittedRun) -> Outcome:
    model, predictions = fitted.model, None
    report, sealed = model.report, bool(fitted.prepared.rows.sealed)
    if fitted.prepared.method.purpose == "predict":
        predictions = fitted.predictions()
        judged = judgement(predictions, sealed, model.rule.payoffs)
        notices = model.fallback_notices(model.encode(fitted.prepared.raw.take(predictions.rows)))
        if model.rule.true_shares is not None:
            notices += _overconfidence(predictions)
        # The verdict leads the text, but the method's own picture is the first tab.
        lead = Report(scores=judged.scores, readings=judged.readings, notices=judged.notices)
        first = Report(sections={title: [] for title in list(report.sections)[:1]})
        report = lead + first + Report(sections=judged.sections) + report + Report(notices=notices)
    if sealed:
        report = Report(notices=[SEALED]) + report
    kind = target_kind(model.target)
    about = model.fields_used, model.complete, model.name, model.rule.payoffs
    return Outcome(report, predictions, kind, *about)


def judgement(predictions: Predictions, sealed: bool, payoffs: Floats | None) -> Report:
    """All of a report that follows from the predictions alone."""
    report = performance(predictions, sealed)
    return report if payoffs is None else report + payoff_report(payoffs, predictions)


def judged_on(run: Run, predictions: Predictions | None) -> str:
    """A key that two models share only if their figures are for the same rows and answers."""
    method, source = run.build(), run.source
    if predictions:
        rows = predictions.fingerprint()
    else:
        filters = [spec.key for spec in source.recipe if spec.on and spec.step == "select_rows"]
        series = [run.split] if run.split and method.splits_itself else []
        seal = ["sealed"] * run.sealed
        rows = ":".join([method.purpose, str(run.partition), *filters, *series, *seal])
    return f"{source.data}:{run.target}:{rows}{method.judged_on()}"


def _overconfidence(predictions: Predictions) -> list[Notice]:
    """Whether corrected probabilities still miss the class's share, as a tree's pure leaves do."""
    rows = predictions.part(part := predictions.part_names[-1])
    shares, is_positive = rows.weights / rows.weights.sum(), rows.actual == rows.positive
    misses = rows.probabilities[:, rows.positive] - is_positive
    gap, actual = shares @ misses, shares @ is_positive
    if gap <= max(2 * np.sqrt(shares**2 @ (misses - gap) ** 2), 0.1 * actual):
        return []
    text = (
        f"Even corrected for balancing, its probabilities of “{rows.positive_class}” average "
        f"{percent(actual + gap)} in the {PART_NAMES[part].lower()} rows, where {percent(actual)} are "
        "of that class. For a call list or payoffs, fit without balancing and move the cut-off instead."
    )
    return [Notice(text=text, warning=True)]
