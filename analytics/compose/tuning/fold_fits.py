"""One fit of a study: a Run, learned from one fold's training rows and scored on the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from analytics.arrays import Ints
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.partition import TEST, TRAIN
from analytics.base.weights import weights_of
from analytics.compose.composite import Task, attempt
from analytics.compose.fitting import FittedRun, fit_prepared, fit_run
from analytics.compose.folds import usable_folds, with_fewer_rows
from analytics.compose.predicting import predictions_for
from analytics.compose.preparation.coding import held_out
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.compose.run import Run
from analytics.compose.tuning.scores import (
    FoldScores,
    Scores,
    score_baseline,
    score_cases,
    score_predictions,
)
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.evaluate.predictions import Predictions


@dataclass(frozen=True)
class Fold:
    """Which rows a fit learns from and is scored on. The values of a range all share one."""

    run: Run = field(compare=False)  # any of the study's Runs: they are all prepared alike
    run_key: str  # of that Run, which cannot be hashed itself
    index: int
    count: int
    share: float = 1  # of the fold's training rows
    most_rows: int | None = None


@dataclass(frozen=True)
class FoldFit:
    run: Run
    fold: Fold

    @cached_property
    def key(self) -> str:
        """The workspace caches the scores under this, so another range can use them too."""
        fold = self.fold
        return f"fold:{self.run.key}:{fold.index}:{fold.count}:{fold.share}:{fold.most_rows}"

    def __call__(self, data: Dataset) -> FoldScores:
        if self.run.build().purpose == "forecast":
            from analytics.compose.tuning.origins import score_origin

            return score_origin(self.run, self.fold.run, data, self.fold.index, self.fold.count)
        return prepared_fold(self.fold, data).score(self.run)


class PreparedFold:
    """A fold's rows, with the recipe learned and the inputs coded once for every value tried."""

    def __init__(self, fold: Fold, data: Dataset) -> None:
        run, self.data = fold.run, data
        self.fold_parts = _every_fold(Fold(run, fold.run_key, 0, fold.count), data)
        parts = self.fold_parts[fold.index]
        share = min(fold.share, (fold.most_rows or len(data)) / max((parts == TRAIN).sum(), 1))
        self.parts = with_fewer_rows(run, data, parts, share)
        self.prepared = PreparedRun.of(run, data, self.parts)
        self._member_fits: dict[str, Any] = {}
        self._baseline: Scores = {}
        self._latest: FittedRun | None = None

    def score(self, run: Run) -> FoldScores:
        fitted = self._fit(run)
        model = fitted.model
        if not model.test:
            raise InputError("A fold has no rows to be scored on. Use fewer folds, or add rows.")
        if self.prepared.method.purpose == "predict":
            training, held = (self._predictions(fitted, part) for part in (TRAIN, TEST))
            payoffs = fitted.prepared.rule.payoffs
            self._baseline = self._baseline or score_baseline(training, held, payoffs)
            learned, unseen = (score_predictions(rows, payoffs) for rows in (training, held))
            scores = learned, unseen, self._baseline
        else:
            scores = score_cases(model, self.prepared.method)
        return FoldScores(*scores, self._usable_rows(TRAIN), _warning(model), model.complete)

    def _fit(self, run: Run) -> FittedRun:
        if run.split:  # each group learns a recipe of its own
            return fit_run(run, self.data, parts=self.parts)
        prepared, latest = self.prepared.with_same_cases(run), self._latest
        if (
            latest
            and latest.takes_cases
            and _but_for_cutoff(latest.prepared.run) == _but_for_cutoff(run)
        ):
            latest.model.rule = replace(latest.model.rule, cutoff=prepared.rule.cutoff)
            return latest  # a cut-off changes the decisions, and nothing that is learned
        self._latest = fit_prepared(prepared, self._run_once)
        return self._latest

    def _predictions(self, fitted: FittedRun, part: int) -> Predictions:
        cases = self._cases[part] if fitted.takes_cases else None
        return predictions_for(fitted.model, cases, part) if cases else fitted.predictions(part)

    @cached_property
    def _cases(self) -> dict[int, Cases | None]:
        """The coded rows of each part, unless coding lost those of a class that training lacks."""
        prepared = self.prepared
        training: Cases | None = prepared.cases
        if prepared.rows.recipe.steps:  # which may have repeated rows, or left some out
            training = held_out(prepared.cases, prepared.rows, TRAIN)
        return {
            part: cases if cases and len(cases) == self._usable_rows(part) else None
            for part, cases in ((TRAIN, training), (TEST, prepared.test))
        }

    def _usable_rows(self, part: int) -> int:
        return int((self._usable_parts == part).sum())

    @cached_property
    def _usable_parts(self) -> Ints:
        """The parts of the rows that have a weight and any target."""
        rows, run = self.prepared.rows, self.prepared.run
        usable = weights_of(rows.data) > 0
        if self.prepared.method.targets and run.target:
            usable &= rows.data.column(run.target).notna().to_numpy()
        return rows.parts[usable]

    def _run_once(self, tasks: Sequence[Task], data: Dataset) -> Iterable[Any]:
        """An ensemble's members are the same whichever way they are combined."""
        for task in tasks:
            if (key := repr(task)) not in self._member_fits:
                self._member_fits[key] = attempt(task, data)
            yield self._member_fits[key]


# Fits come fold by fold, so a worker need keep only the latest.
prepared_fold = lru_cache(maxsize=1)(PreparedFold)


@lru_cache(maxsize=1)
def _every_fold(first: Fold, data: Dataset) -> list[Ints]:
    return usable_folds(first.run, data, first.count)


def forget_folds() -> None:
    prepared_fold.cache_clear()
    _every_fold.cache_clear()


def _but_for_cutoff(run: Run) -> dict[str, Any]:
    return run.options | {"cutoff": None}


def _warning(model: Model) -> str:
    return next((notice.text for notice in model.fit_notices if notice.warning), "")
