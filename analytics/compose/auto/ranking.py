"""Turns the trials into a ranking. Scores on the test rows are shown, but decide nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.decision_rule import DecisionRule
from analytics.compose.auto.blending import blend_weights
from analytics.compose.auto.criteria import FIELDS
from analytics.compose.run import Run
from analytics.compose.trials import TrialResult
from analytics.evaluate.metrics import Metric
from analytics.evaluate.predictions import Predictions
from analytics.evaluate.significance import LEVEL, fold_test
from analytics.stats.folds import fold_error, fold_mean


@dataclass(frozen=True)
class RankedModel:
    """A row of the leaderboard."""

    name: str
    run: Run | None = None  # none for the baseline
    groups: Sequence[Predictions] = ()
    test: Predictions | None = None
    fields: tuple[str, ...] = ()
    remark: str = ""  # why it failed or was discarded
    warnings: tuple[str, ...] = ()
    weights: dict[str, float] = field(default_factory=dict)  # of a blend's members, by name
    by_group: dict[str, Floats] = field(default_factory=dict)
    figures: dict[str, float] = field(default_factory=dict)
    on_test: dict[str, float] = field(default_factory=dict)
    is_dropped: bool = False

    @property
    def failed(self) -> bool:
        return not (self.groups or self.is_dropped)


@dataclass(frozen=True)
class Ranker:
    """Measures the candidates on the same rows, and puts them in order."""

    cases: Cases  # the training rows, before any balancing
    measures: dict[str, Metric]
    lead: str
    by_folds: bool  # or else on the validation part
    rule: DecisionRule

    @property
    def criterion(self) -> str:
        """The figure that is compared in tests, since a count of fields has no uncertainty."""
        return next(iter(self.measures)) if self.lead == FIELDS else self.lead

    def score(self, name: str, tried: TrialResult) -> RankedModel:
        warnings = tuple(notice.text for notice in tried.notices if notice.warning)
        groups, test = [self.aligned(group) for group in tried.groups], tried.test
        return self._measured(
            RankedModel(
                name, tried.run, groups, test and self.aligned(test), tried.fields, "", warnings
            )
        )

    def baseline(self, like: RankedModel) -> RankedModel:
        cases = self.cases
        outcomes = np.eye(len(like.groups[0].classes))[cases.y] if cases.classes else cases.y

        def constant(p: Predictions) -> Predictions:
            weights = cases.weights
            if cases.groups and cases.by_date:  # like a model, it knows only the earlier rows
                earlier = weights * (cases.units < cases.groups.codes[p.rows].min())
                weights = earlier if earlier.any() else weights
            mean = weights / weights.sum() @ outcomes
            if not p.classes:
                return p.but(predicted=np.full(len(p), mean))
            shares = np.pad(mean[: cases.classes], (0, len(p.classes) - cases.classes))
            probabilities = np.tile(shares, (len(p), 1))
            return p.but(probabilities=probabilities, predicted=probabilities.argmax(axis=1))

        groups = [constant(group) for group in like.groups]
        return self._measured(
            RankedModel("Baseline", None, groups, like.test and constant(like.test))
        )

    def average(self, name: str, run: Run, members: Sequence[RankedModel]) -> RankedModel:
        groups = [self.mean(own) for own in zip(*(one.groups for one in members), strict=True)]
        return self._together(RankedModel(name, run, groups), members)

    def blend(self, candidates: Sequence[RankedModel]) -> RankedModel | None:
        """Their weighted mean. Each fold is predicted with the weights that the other folds choose.

        The weights that it keeps are chosen by all the folds. There is no blend of one model.
        """
        by_fold = list(zip(*(candidate.groups for candidate in candidates), strict=True))
        if len(by_fold) < 2:
            return None
        shares = blend_weights(by_fold)
        order = [place for place in np.argsort(-shares, kind="stable") if shares[place]]
        if len(order) < 2:
            return None
        groups = [
            self.mean(own, blend_weights(by_fold[:fold] + by_fold[fold + 1 :]).tolist())
            for fold, own in enumerate(by_fold)
        ]
        weights = {candidates[place].name: float(shares[place]) for place in order}
        members = [candidates[place] for place in order]
        return self._together(RankedModel("", None, groups, weights=weights), members)

    def _together(self, team: RankedModel, members: Sequence[RankedModel]) -> RankedModel:
        tests = [member.test for member in members if member.test]
        test = self.mean(tests, list(team.weights.values())) if tests else None
        fields = tuple(sorted({name for member in members for name in member.fields}))
        return self._measured(replace(team, test=test, fields=fields))

    def mean(self, members: Sequence[Predictions], weights: Sequence[float] = ()) -> Predictions:
        """As an ensemble itself would answer. Classes that training never saw come last."""
        average = partial(np.average, axis=0, weights=weights or None)
        if not members[0].classes:
            return members[0].but(predicted=average([own.predicted for own in members]))
        rule, known = self.rule, self.cases.classes
        each = [rule.uncorrected(own.probabilities[:, :known]) for own in members]
        mean = rule.corrected(average(each))
        unseen = len(members[0].classes) - known
        return members[0].but(
            probabilities=np.pad(mean, [(0, 0), (0, unseen)]), predicted=rule.decide(mean)
        )

    def ranked(self, candidates: Sequence[RankedModel]) -> list[RankedModel]:
        """Ties go to the usual figure, and then to fewer fields."""

        def loss(candidate: RankedModel, title: str) -> float:
            value = candidate.figures.get(title, np.nan)
            higher = title != FIELDS and self.measures[title].better == "higher"
            return np.inf if np.isnan(value) else -value if higher else value

        order = (self.lead, next(iter(self.measures)), FIELDS)
        return sorted(
            candidates,
            key=lambda candidate: (bool(candidate.remark), *(loss(candidate, by) for by in order)),
        )

    def error(self, candidate: RankedModel) -> float:
        return fold_error(candidate.by_group[self.criterion], self.by_folds)

    def beats(self, best: RankedModel, other: RankedModel) -> bool:
        """By a paired test, or by two standard errors: one erratic fold can blind the test."""
        title = self.criterion
        sign = 1 if self.measures[title].better == "higher" else -1
        margin = sign * (best.figures[title] - other.figures[title])
        p = fold_test(best.by_group[title] - other.by_group[title], self.by_folds)
        return bool(margin > 0 and (p < LEVEL or margin > 2 * self.error(best)))

    def is_level(self, other: RankedModel, best: RankedModel) -> bool:
        """Whether `other` is ahead, or behind by under one standard error and not steadily."""
        gap = abs(best.figures[self.criterion] - other.figures[self.criterion])
        is_ahead = self.ranked([best, other])[0] is other
        return is_ahead or (gap < self.error(best) and not self.beats(best, other))

    def aligned(self, p: Predictions) -> Predictions:
        """A fold may lack a rare class, or find another one rarest."""
        if not p.classes:
            return p
        classes = tuple(dict.fromkeys(self.cases.target.labels + p.classes))
        return p.with_classes(classes).but(positive=self.cases.positive)

    def _measured(self, candidate: RankedModel) -> RankedModel:
        groups, test, measures = candidate.groups, candidate.test, self.measures.items()
        by_group = {
            name: np.array([metric.measure(p) for p in groups]) for name, metric in measures
        }
        if self.by_folds:
            figures = {name: fold_mean(values) for name, values in by_group.items()}
        else:
            figures = {
                name: metric.measure(groups[0].join(*groups[1:])) for name, metric in measures
            }
        return replace(
            candidate,
            by_group=by_group,
            figures=figures | {FIELDS: len(candidate.fields)},
            on_test={name: metric.measure(test) for name, metric in measures} if test else {},
        )
