"""Turns the trials into a ranking. Test rows are measured for show, and decide nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.compose.auto.criteria import FIELDS
from analytics.compose.run import Run
from analytics.compose.trials import Tried
from analytics.evaluate.metrics import Metric
from analytics.evaluate.predictions import Predictions
from analytics.evaluate.significance import LEVEL, fold_error, fold_test


@dataclass(frozen=True)
class Standing:
    name: str
    run: Run | None = None  # none for the baseline
    groups: Sequence[Predictions] = ()
    test: Predictions | None = None
    fields: tuple[str, ...] = ()
    remark: str = ""  # why it failed or was discarded
    warnings: tuple[str, ...] = ()
    by_group: dict[str, Floats] = field(default_factory=dict)
    figures: dict[str, float] = field(default_factory=dict)
    on_test: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Judge:
    cases: Cases  # the training rows, before any balancing
    measures: dict[str, Metric]
    lead: str
    by_folds: bool  # or else on the validation part

    @property
    def criterion(self) -> str:
        """The figure that is compared in tests, since a count of fields has no uncertainty."""
        return next(iter(self.measures)) if self.lead == FIELDS else self.lead

    def score(self, name: str, tried: Tried) -> Standing:
        warnings = tuple(notice.text for notice in tried.notices if notice.warning)
        groups, test = [self._aligned(it) for it in tried.groups], tried.test
        return self._measured(
            Standing(
                name, tried.run, groups, test and self._aligned(test), tried.fields, "", warnings
            )
        )

    def baseline(self, like: Standing) -> Standing:
        cases = self.cases
        outcomes = np.eye(len(like.groups[0].classes))[cases.y] if cases.classes else cases.y
        guess = cases.weights / cases.weights.sum() @ outcomes

        def guessed(p: Predictions) -> Predictions:
            if not p.classes:
                return p.but(predicted=np.full(len(p), guess))
            shares = np.pad(guess[: cases.classes], (0, len(p.classes) - cases.classes))
            return _deciding(p, np.tile(shares, (len(p), 1)))

        groups = [guessed(it) for it in like.groups]
        return self._measured(Standing("No model", None, groups, like.test and guessed(like.test)))

    def average(self, name: str, run: Run, members: Sequence[Standing]) -> Standing:
        def mean(said: Sequence[Predictions]) -> Predictions:
            if said[0].classes:
                return _deciding(said[0], np.mean([it.probabilities for it in said], axis=0))
            return said[0].but(predicted=np.mean([it.predicted for it in said], axis=0))

        groups = [mean(said) for said in zip(*(it.groups for it in members), strict=True)]
        tests = [it.test for it in members if it.test]
        fields = tuple(sorted({name for it in members for name in it.fields}))
        return self._measured(Standing(name, run, groups, mean(tests) if tests else None, fields))

    def ranked(self, standings: Sequence[Standing]) -> list[Standing]:
        """Ties go to the usual figure, and then to fewer fields."""

        def worse(standing: Standing, title: str) -> float:
            value = standing.figures.get(title, np.nan)
            higher = title != FIELDS and self.measures[title].better == "higher"
            return np.inf if np.isnan(value) else -value if higher else value

        order = (self.lead, next(iter(self.measures)), FIELDS)
        return sorted(standings, key=lambda it: (bool(it.remark), *(worse(it, by) for by in order)))

    def error(self, standing: Standing) -> float:
        return fold_error(standing.by_group[self.criterion], self.by_folds)

    def beats(self, best: Standing, other: Standing) -> bool:
        """By a paired test, or by two standard errors: one erratic fold can blind the test."""
        title = self.criterion
        sign = 1 if self.measures[title].better == "higher" else -1
        margin = sign * (best.figures[title] - other.figures[title])
        p = fold_test(best.by_group[title] - other.by_group[title], self.by_folds)
        return bool(margin > 0 and (p < LEVEL or margin > 2 * self.error(best)))

    def _aligned(self, p: Predictions) -> Predictions:
        """A fold may lack a rare class, or find another one rarest."""
        if not p.classes:
            return p
        classes = tuple(dict.fromkeys(self.cases.target.labels + p.classes))
        return p.with_classes(classes).but(positive=self.cases.positive)

    def _measured(self, standing: Standing) -> Standing:
        groups, test, measures = standing.groups, standing.test, self.measures.items()
        by_group = {name: np.array([it.measure(p) for p in groups]) for name, it in measures}
        if self.by_folds:
            figures = {name: _mean(values) for name, values in by_group.items()}
        else:
            figures = {name: it.measure(groups[0].join(*groups[1:])) for name, it in measures}
        return replace(
            standing,
            by_group=by_group,
            figures=figures | {FIELDS: len(standing.fields)},
            on_test={name: it.measure(test) for name, it in measures} if test else {},
        )


def _deciding(p: Predictions, probabilities: Floats) -> Predictions:
    return p.but(probabilities=probabilities, predicted=probabilities.argmax(axis=1))


def _mean(values: Floats) -> float:
    """Over the folds that have a figure: one that lacks a class has no AUC."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else np.nan
