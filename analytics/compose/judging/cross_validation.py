"""Cross-validates one Run for its headline figures, on the folds that automatic comparison uses."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from analytics.arrays import Ints
from analytics.base.report import Notice, Score
from analytics.compose.auto.method import Auto
from analytics.compose.composite import Failure, Task
from analytics.compose.fitting import fit_run
from analytics.compose.folds import predict_fold, usable_folds
from analytics.compose.naming import MADE_BY_HAND
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.compose.run import Run
from analytics.compose.trials import Trial, TrialResult
from analytics.compose.tuning.scores import Scores, score_cases
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.evaluate.predictions import Predictions

FOLDS = 5
FoldResult = Predictions | Scores  # a survival model saves no predictions
CHOSEN_BY_FOLD = Notice(
    text="The cross-validated figures judge the whole comparison: each fold is predicted by the "
    "model or blend that the other folds choose. So they can be below the winner's on the leaderboard."
)
CHOSEN_BY_HAND = Notice(
    text="You chose these splits while looking at all the training rows, and every fold keeps them. "
    "So the cross-validated figures flatter this model, and only test rows can judge it fairly.",
    warning=True,
)


@dataclass(frozen=True)
class HeadlineFold:
    """Fits a Run to the rest of the training rows, and judges it on one fold."""

    run: Run
    number: int
    parts: Ints = field(compare=False)

    @property
    def key(self) -> str:
        """The workspace caches the result under this."""
        return f"headline-fold:{self.run.key}:{self.number}"

    def __call__(self, data: Dataset) -> FoldResult:
        if (method := self.run.build()).purpose == "predict":
            return predict_fold(self.run, self.parts, data)
        _, held_out, _ = score_cases(fit_run(self.run, data, parts=self.parts).model, method)
        return held_out


def can_cross_validate(run: Run, scores: Sequence[Score]) -> bool:
    """Whether a model with these figures has any that folds could judge."""
    judges = (score.better and "train" in score.values for score in scores)
    return run.build().purpose in ("predict", "survival") and any(judges)


def fold_tasks(data: Dataset, run: Run, candidates: Sequence[Run] = ()) -> Sequence[Task]:
    """`candidates` are the models that an automatic comparison chose among."""
    if candidates and isinstance(method := run.build(), Auto):
        share = method.share(PreparedRun.of(run, data).cases)
        return [Trial(candidate.unsealed, FOLDS, share=share) for candidate in candidates]
    folds = usable_folds(run, data, FOLDS)
    return [HeadlineFold(run.unsealed, number, parts) for number, parts in enumerate(folds)]


def folds_from(data: Dataset, run: Run, results: Sequence[Any]) -> list[FoldResult]:
    """Each fold's result, from those of `fold_tasks`."""
    if tried := [result for result in results if isinstance(result, TrialResult)]:
        method = run.build()
        assert isinstance(method, Auto)
        return list(method.choose_by_fold(PreparedRun.of(run, data), tried))
    if failure := next((result for result in results if isinstance(result, Failure)), None):
        raise InputError(f"The fit failed in one of the folds. {failure.reason}")
    if not (folds := list(filter(len, results))):
        raise InputError(f"No fold has a value of {run.target} to judge by.")
    return folds


def caveats(run: Run) -> list[Notice]:
    """What a reader must know about this Run's cross-validated figures."""
    if run.method == Auto.key:
        return [CHOSEN_BY_FOLD]
    return [CHOSEN_BY_HAND] if any(run.options.get(name) for name in MADE_BY_HAND) else []
