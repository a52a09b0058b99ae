"""A study scores several variants of one Run on the same folds of its training rows.

`search.py` varies options, and `learning.py` the number of rows. A study lists its fits, which can
then run here or in workers, and draws its conclusion from their scores.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.progress import report_progress
from analytics.base.report import Notice, Series, Table
from analytics.compose.composite import Failure, Finished, Runner, serially
from analytics.compose.preparation.coding import target_kind
from analytics.compose.run import Run
from analytics.compose.tuning.fold_fits import Fold, FoldFit, forget_folds, prepared_fold
from analytics.compose.tuning.scores import FoldScores, metrics_of
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import TargetKind
from analytics.errors import InputError
from analytics.evaluate.metrics import Metric
from analytics.stats.folds import fold_error
from analytics.words import count, listed, listed_names, quoted

Conclusion = TypeVar("Conclusion")
FOLDS, MAX_FOLDS = 5, 10
TRAINING, VALIDATED, ERROR = "Training", "Cross-validated", "Standard error"
MAX_NOTICES = 4


class Variant(NamedTuple):
    label: str
    run: Run | Failure  # a Failure if its options are not valid
    share: float = 1  # of each fold's training rows


class FoldSurvey(NamedTuple):
    folds: int  # fewer than were asked for, if there are few groups or dates
    kind: TargetKind | None


def survey(data: Dataset, fold: Fold) -> FoldSurvey:
    """Prepare a first fold, so that what is wrong with the Run is said before any fit."""
    method = fold.run.build()
    if method.purpose == "forecast":
        method.builder(fold.run, data)  # type: ignore[attr-defined]
        return FoldSurvey(fold.count, "number")
    first = prepared_fold(fold, data)
    if len(first.fold_parts) < 2:
        raise InputError("The training rows make only one fold. Add rows, or change the partition.")
    return FoldSurvey(len(first.fold_parts), target_kind(first.prepared.cases.target))


@dataclass(frozen=True)
class Measured:
    """One metric, for each variant and fold. A variant that failed in any fold is NaN in all."""

    name: str
    metric: Metric
    training: Floats  # variants by folds
    held_out: Floats
    baseline: Floats
    rows: Floats
    failures: dict[str, str]  # by the variant's label
    notices: list[Notice]

    @cached_property
    def means(self) -> Floats:
        return np.asarray(self.held_out.mean(axis=1))

    @cached_property
    def errors(self) -> Floats:
        return _standard_errors(self.held_out)

    @property
    def sign(self) -> int:
        """Times this, a higher score is better."""
        return 1 if self.metric.better == "higher" else -1

    @property
    def folds(self) -> int:
        return int(self.held_out.shape[1])

    @property
    def noun(self) -> str:
        """The metric's name within a sentence."""
        return self.name.lower() if self.name[1:2].islower() else self.name

    def frame(self, index: pd.Index) -> pd.DataFrame:
        columns = {TRAINING: self.training.mean(axis=1), VALIDATED: self.means, ERROR: self.errors}
        return pd.DataFrame(columns, index)

    def table(self, title: str, index: pd.Index) -> Table:
        formats = dict.fromkeys((TRAINING, VALIDATED, ERROR), self.metric.format)
        return Table.of(title, self.frame(index), formats=formats)

    def series(self, x: Sequence[Any], places: Sequence[int], kind: Any = "line") -> list[Series]:
        """The training and cross-validated scores of some variants, with one standard error."""
        drawn = []
        for name, colour, scores in ((TRAINING, 0, self.training), (VALIDATED, 1, self.held_out)):
            y, error = scores[list(places)].mean(axis=1), _standard_errors(scores[list(places)])
            band = {"low": y - error, "high": y + error}
            drawn.append(Series(kind=kind, name=name, colour=colour, x=x, y=y, **band))
        return drawn


def _standard_errors(scores: Floats) -> Floats:
    return np.array([fold_error(by_fold, overlapping=False) for by_fold in scores])


@dataclass(frozen=True)
class Study(ABC, Generic[Conclusion]):
    run: Run
    metric: str | None = None
    folds: int = FOLDS
    most_rows: int | None = None  # for each fit to learn from

    def __post_init__(self) -> None:
        if type(self.folds) is not int or not 2 <= self.folds <= MAX_FOLDS:
            raise InputError(f"Use from 2 to {MAX_FOLDS} folds, not {quoted(str(self.folds))}.")
        if self.most_rows is not None and (type(self.most_rows) is not int or self.most_rows < 20):
            raise InputError("“Most rows” must be a whole number of at least 20.")

    @property
    @abstractmethod
    def variants(self) -> list[Variant]: ...

    @abstractmethod
    def conclude(self, measured: Measured) -> Conclusion: ...

    @property
    def usual_metric(self) -> str | None:
        """Where the first that suits the target will not do."""
        return None

    def carry_out(self, data: Dataset, runner: Runner = serially) -> Conclusion:
        try:
            found = survey(data, self.fold(0))
            fits = self.fits(found)
            return self.gather(found, fits, enumerate(runner(fits, data)))
        finally:
            forget_folds()

    def fold(self, index: int, share: float = 1) -> Fold:
        return Fold(self._shared, self._shared_key, index, self.folds, share, self.most_rows)

    def fits(self, found: FoldSurvey) -> list[FoldFit]:
        """Fold by fold, so that each is prepared once. Variants that are the same share a fit."""
        self._chosen_metric(found)
        every = (fit for row in zip(*self._grid(found), strict=True) for fit in row if fit)
        return list({fit.key: fit for fit in every}.values())

    def gather(self, found: FoldSurvey, fits: Sequence[FoldFit], finished: Finished) -> Conclusion:
        """Wait for the scores, wherever the fits run. If they stop early, use the whole folds."""
        results: dict[str, FoldScores | Failure] = {}
        for index, result in finished:
            results[fits[index].key] = result
            report_progress(len(results) / len(fits), f"{len(results)} of {len(fits)} fits done")
        grid = self._grid(found)
        whole = [
            fold
            for fold in range(found.folds)
            if all(fit.key in results for row in grid if (fit := row[fold]))
        ]
        if len(whole) < 2:
            raise InputError(
                "Stopped before two folds had finished. The fits so far are kept for the next try."
            )
        scores = [
            [results[fit.key] if (fit := row[fold]) else variant.run for fold in whole]
            for variant, row in zip(self.variants, grid, strict=True)
        ]
        measured = self._measured(*self._chosen_metric(found), scores)
        if len(whole) < found.folds:
            text = (
                f"Stopped after {len(whole)} of {found.folds} folds, so these figures are rougher."
            )
            measured.notices.insert(0, Notice(text=text, warning=True))
        return self.conclude(measured)

    def how_scored(self, measured: Measured) -> str:
        """A chart's note on the folds."""
        if self.run.method_type.purpose == "forecast":
            return (
                f"Forecasts from {measured.folds} rolling origins, all before the held-out periods. "
                "The training errors look only one period ahead."
            )
        partition = self.run.source.partition
        kept = ", each later than the rows learned from" if partition.date else ""
        kept = kept or (f", keeping each {partition.group} together" if partition.group else "")
        text = f"Means over {count(measured.folds, 'fold')} of the training rows{kept}."
        if self.most_rows and np.nanmax(measured.rows) >= 0.9 * self.most_rows:
            text += f" Each fit learned from about {np.nanmax(measured.rows):,.0f} rows at most."
        return f"{text} No test row is used."

    @cached_property
    def _shared(self) -> Run:
        runs = [variant.run for variant in self.variants]
        if valid := next((run for run in runs if isinstance(run, Run)), None):
            return valid
        raise InputError(next(run.reason for run in runs if isinstance(run, Failure)))

    @cached_property
    def _shared_key(self) -> str:
        return self._shared.key

    def _grid(self, found: FoldSurvey) -> list[list[FoldFit | None]]:
        """Variants by folds."""
        return [
            [
                FoldFit(run, self.fold(index, share)) if isinstance(run, Run) else None
                for index in range(found.folds)
            ]
            for _, run, share in self.variants
        ]

    def _chosen_metric(self, found: FoldSurvey) -> tuple[str, Metric]:
        metrics = metrics_of(self.run.method_type, self.run.options, found.kind)
        usual = self.usual_metric if self.usual_metric in metrics else next(iter(metrics))
        wanted = str(self.metric or usual).lower().replace("_", " ")
        for name, metric in metrics.items():
            if name.lower() == wanted:
                return name, metric
        raise InputError(
            f"{quoted(str(self.metric))} cannot score this model. "
            f"Choose {listed(metrics, 12, 'or')}."
        )

    def _measured(self, name: str, metric: Metric, scores: list[list[Any]]) -> Measured:
        figures = np.full((4, len(scores), len(scores[0])), np.nan)
        labels, failures, warnings = [variant.label for variant in self.variants], {}, {}
        for place, (label, folds) in enumerate(zip(labels, scores, strict=True)):
            if failure := next((own for own in folds if isinstance(own, Failure)), None):
                failures[label] = failure.reason
                continue
            figures[:, place] = np.transpose(
                [[*(part.get(name, np.nan) for part in own[:3]), own.rows] for own in folds]
            )
            if warning := next((own.warning for own in folds if own.warning), ""):
                warnings[label] = warning
        if len(failures) == len(labels):
            raise InputError(next(iter(failures.values())))

        # A fold with no row of the rare class gives no variant an AUC. The others can still judge.
        figures = figures[:, :, np.isfinite(figures[1]).any(axis=0)]
        lacking = ~np.isfinite(figures[1]).all(axis=1)
        if figures.shape[2] < 2 or lacking.all():
            raise InputError(
                f"Too few folds have any {name}. Use fewer folds or another metric, or add rows."
            )
        figures[:, lacking] = np.nan
        for label in compress(labels, lacking):
            failures.setdefault(label, f"{name} is not defined in every fold.")
        notices = _notices("No score for", failures, True) + _notices(
            "In a fold, with", warnings, False
        )
        if len(warnings) + len(failures) >= len(labels) and len({*warnings.values()}) == 1:
            notices[-1] = Notice(text=f"In a fold: {warnings.popitem()[1]}")  # whatever the variant
        if lost := len(scores[0]) - figures.shape[2]:
            notices.append(Notice(text=f"{count(lost, 'fold')} had no {name}, and took no part."))
        training, held_out, baseline, rows = figures
        return Measured(name, metric, training, held_out, baseline, rows, failures, notices)


def _notices(opening: str, texts: dict[str, str], warning: bool) -> list[Notice]:
    """One for each of the first few texts, naming the variants that share it."""
    labels: dict[str, list[str]] = {}
    for label, text in texts.items():
        labels.setdefault(text, []).append(label)
    shown, rest = list(labels.items())[:MAX_NOTICES], list(labels.values())[MAX_NOTICES:]
    lines = [f"{opening} {listed_names(own, 4)}: {text}" for text, own in shown]
    if rest:
        others = listed_names((label for own in rest for label in own), 4)
        lines.append(f"{opening} {others}: other {'faults' if warning else 'warnings'} arose.")
    return [Notice(text=line, warning=warning) for line in lines]
