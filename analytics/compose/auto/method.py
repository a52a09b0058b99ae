"""Tries every method that suits the target, and keeps the best."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic import field_validator

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.method import Predictor
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.partition import TRAIN
from analytics.base.report import Block, Notice, Report, Table
from analytics.compose.auto import penalties
from analytics.compose.auto.criteria import TITLES, Criteria
from analytics.compose.auto.ranking import RankedModel, Ranker
from analytics.compose.auto.report import describe_ranking
from analytics.compose.auto.variants import read_variants
from analytics.compose.composite import Composite, Failure
from analytics.compose.ensemble.members import Member
from analytics.compose.fitting import train
from analytics.compose.naming import in_words
from analytics.compose.preparation.coding import held_out, target_kind
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.compose.registry import method_class
from analytics.compose.run import Run
from analytics.compose.trials import Trial, TrialResult, predictors, with_method
from analytics.errors import Choice, InputError
from analytics.evaluate.metrics import metrics_for
from analytics.evaluate.predictions import Predictions
from analytics.words import count, listed_names

MAX_MODELS = 100
PASSED_ON = ("costs", "positive", "cutoff", "payoffs")  # to each method that has the option
SHARED_OPTIONS = ("impute", *PASSED_ON)


class Auto(Criteria, Composite, Predictor):
    """Fits every method that suits the target, ranks them on rows they have not seen, and keeps the best."""

    key = "auto"
    title = "Automatic comparison"
    example = {"methods": ["cart", "knn"], "folds": 3}  # each method has its own turn

    methods: tuple[str, ...] = option(
        (), "Methods", "Tick the methods to compare.", widget="methods", blank="all that suit"
    )
    variants: dict[str, dict[str, Any]] = option(
        {},
        "Variants",
        "Give an option several values, and every combination is tried. Part numbers with commas.",
        widget="variants",
        blank="none",
    )
    best_few: int = option(
        3, "Ensemble of the best", "How many of the best to average. 1 leaves it out.", ge=1, le=30
    )
    penalised: bool = option(
        True,
        "Penalised regressions",
        "When no methods are ticked, try ridge, the lasso and the elastic net too. Otherwise, ask "
        "for them among the regression's variants.",
        expert=True,
    )
    folds: int = option(5, "Folds", "Of the training rows.", ge=2, le=20, expert=True)
    use_validation: bool = option(
        True,
        "Use validation rows",
        "If the partition has a validation part, rank on that instead of folds.",
        expert=True,
    )
    seconds_each: float | None = option(
        None, "Seconds a model", "For all its folds together.", gt=0, blank="no limit", expert=True
    )
    seconds: float | None = option(
        None,
        "Seconds in all",
        "What is finished by then is ranked.",
        gt=0,
        blank="no limit",
        expert=True,
    )

    _read_variants = field_validator("variants")(read_variants)

    def time_limits(self) -> tuple[float | None, float | None]:
        return self.seconds_each, self.seconds

    def tasks(self, prepared: PreparedRun) -> Sequence[Trial]:
        self._ranker(prepared)  # so that wrong settings are refused before any work
        return self._trials(prepared.run, prepared.cases)

    def combine(self, prepared: PreparedRun, results: Sequence[Any]) -> Model:
        cases, ranker, candidates = prepared.cases, self._ranker(prepared), []
        trials = self._trials(prepared.run, cases)
        for trial, result in zip(trials, results, strict=True):
            if isinstance(result, Failure):
                candidates.append(RankedModel(_name(trial.run), remark=result.reason))
            else:
                result = replace(result, test=None) if prepared.run.sealed else result
                scored = ranker.score(_name(trial.run), result)
                candidates.append(replace(scored, remark=self.discard_reason(scored.figures)))
        ranked = ranker.ranked(candidates)
        if (winner := ranked[0]).remark or not winner.run:
            raise InputError(f"No model is left to choose. “{winner.name}”: {winner.remark}")
        if math.isnan(winner.figures[ranker.criterion]):
            raise InputError(
                f"{ranker.criterion} cannot be measured: {cases.target.name} does not vary within "
                "any group of held-out rows. Add rows, or use fewer folds."
            )

        ensemble = self._ensemble(ranker, ranked, winner.run)
        ranking = describe_ranking(ranker, ranked, ensemble, ranker.baseline(winner))
        model = AutoModel(train(prepared.with_run(winner.run)).model, winner.run, ranking)
        failed = [other.name for other in ranked if not other.groups]
        model.name = f"Best of {len(ranked) - len(failed)}: {winner.name}"
        model.complete &= all(getattr(result, "complete", True) for result in results)
        if failed:
            model.note(
                f"{listed_names(failed)} did not finish. The leaderboard says why.", warning=True
            )
        costless = [own.name for own in ranked if own.run and "costs" not in own.run.options]
        if self.costs and costless:
            model.note(
                f"{listed_names(costless)} cannot take misclassification costs, and ignored them."
            )
        model.notices += self._untried_variants(trials, cases)
        if self._wants_penalties(cases) and penalties.is_too_large(cases):
            model.notices.append(penalties.left_out_notice(cases, self.variants))
        return model

    def choose_by_fold(
        self, prepared: PreparedRun, tried: Sequence[TrialResult]
    ) -> list[Predictions]:
        """Each fold as predicted by the model that ranks first on the other folds.

        The winner's own folds would flatter it, since they chose it.
        """
        ranker, chosen = replace(self._ranker(prepared), by_folds=True), []
        for fold in range(len(tried[0].groups)):
            candidates = []
            for place, result in enumerate(tried):
                others = [*result.groups[:fold], *result.groups[fold + 1 :]] or result.groups
                scored = ranker.score(str(place), replace(result, groups=others, test=None))
                candidates.append(replace(scored, remark=self.discard_reason(scored.figures)))
            chosen.append(tried[int(ranker.ranked(candidates)[0].name)].groups[fold])
        return chosen

    def _ranker(self, prepared: PreparedRun) -> Ranker:
        cases, rows = prepared.cases, prepared.rows
        metric, measures = self.ranking_metric(cases), self.measures(cases, rows.data)
        unbalanced = held_out(cases, rows, TRAIN) or cases
        return Ranker(unbalanced, measures, metric, bool(self._folds(cases)), prepared.rule)

    def _folds(self, cases: Cases) -> int:
        return 0 if self.use_validation and cases.validation else self.folds

    def _ensemble(self, ranker: Ranker, ranked: list[RankedModel], run: Run) -> RankedModel | None:
        """The average of the best few, where there are several."""
        if self._wants_penalties(ranker.cases):
            ranked = penalties.without_near_copies(ranked)
        best = [candidate for candidate in ranked[: self.best_few] if not candidate.remark]
        if len(best) < 2:
            return None
        members = [
            Member(method=member.run.method, options=member.run.options, name=member.name)
            for member in best
            if member.run
        ]
        rule = "average" if ranker.cases.classes else "mean"
        run = with_method(run, "ensemble", members=members, rule=rule, **self.decision_options)
        return ranker.average(f"Ensemble of the best {len(best)}", run, best)

    def preview(self, results: Sequence[Any]) -> Sequence[Block]:
        if not (done := [result for result in results if isinstance(result, TrialResult)]):
            return ()
        metrics = metrics_for(done[0].groups[0])
        wanted = (TITLES[self.rank_by or "auc"], "AUC", "R-squared")
        lead = next(title for title in wanted if title in metrics)
        done.sort(key=lambda result: result.figures[lead], reverse=metrics[lead].better == "higher")
        table = Table(
            title=f"So far, by {lead} on unseen rows",
            columns=["Model", *metrics],
            rows=[[_name(result.run), *result.figures.values()] for result in done],
            headers=1,
            formats={name: metric.format for name, metric in metrics.items()},
            note="Cancel to rank those that have finished.",
        )
        return [table]

    def _untried_variants(self, trials: Sequence[Trial], cases: Cases) -> list[Notice]:
        tried = list(dict.fromkeys(trial.run.method for trial in trials))
        suitable, notices = predictors(target_kind(cases.target)), []
        for key in (key for key, grid in self.variants.items() if grid and key not in tried):
            title = method_class(key).title
            text = f"The variants of {title} were not tried, since it "
            if key in suitable:
                text += "is not among the methods."
                choices = [Choice(label=f"Add {title}", options={"methods": [*tried, key]})]
            else:
                text, choices = text + f"cannot predict {cases.target.name}.", []
            notices.append(Notice(text=text, warning=True, choices=choices))
        return notices

    def _wants_penalties(self, cases: Cases) -> bool:
        """Unless the methods are chosen, or the variants say which penalties to try."""
        variants = self.variants.get(penalties.regression_for(cases), {})
        return self.penalised and not self.methods and "penalty" not in variants

    def _trials(self, run: Run, cases: Cases) -> list[Trial]:
        run = run.unsealed  # so that opening the test rows finds every trial in the cache
        if self.named_fields():  # a row's revenue is often known only after the event
            run = run.but(inputs=tuple(cases.names))
        suitable = predictors(target_kind(cases.target))
        usual = [
            key
            for key, method in suitable.items()
            if method.auto_by_default or key in self.variants
        ]
        keys = list(dict.fromkeys(self.methods or usual))
        for key in (*keys, *self.variants):
            if method_class(key).purpose != "predict" or issubclass(method_class(key), Composite):
                raise InputError(f"{method_class(key).title} cannot take part. Leave it out.")
        grids = {key: self.variants.get(key, {}) for key in keys}
        if (
            size := sum(math.prod(map(len, grid.values())) for grid in grids.values())
        ) > MAX_MODELS:
            raise InputError(
                f"The variants make {count(size, 'model')}, past the limit of {MAX_MODELS}. Try fewer."
            )
        runs, entries = {}, list(grids.items())
        if self._wants_penalties(cases) and not penalties.is_too_large(cases):
            entries.append((penalties.regression_for(cases), penalties.VARIANTS))
        for key, grid in entries:
            method = method_class(key)
            shared = {
                name: getattr(self, name) for name in PASSED_ON if name in method.model_fields
            }
            for values in itertools.product(*grid.values()):
                try:
                    variant = with_method(run, key, **shared | dict(zip(grid, values, strict=True)))
                except InputError as error:
                    raise InputError(f"In the variants of {method.title}: {error}") from None
                runs[variant.key] = variant
        return [Trial(variant, self._folds(cases), self.seconds_each) for variant in runs.values()]


def _name(run: Run) -> str:
    method = run.build()
    own = {name: value for name, value in run.options.items() if name not in SHARED_OPTIONS}
    if own.get("path_length") == penalties.PATH_LENGTH:
        del own["path_length"]
    details = (f"{title.lower()} {text}" for title, text in in_words(method, own).items())
    return ", ".join([method.title, *details])


class AutoModel(Model):
    """The winner predicts; the report is the ranking."""

    def __init__(self, winner: Model, run: Run, ranking: Report) -> None:
        super().__init__(winner.training)
        self.winner, self.run, self.ranking = winner, run, ranking
        self.test, self.fallback, self.rule = winner.test, winner.fallback, winner.rule
        # A notice's choices set the winner's options, which the comparison does not have.
        self.notices = [notice.model_copy(update={"choices": []}) for notice in winner.fit_notices]
        self.complete = winner.complete

    @property
    def size(self) -> str:
        return self.winner.size

    @property
    def unused_inputs(self) -> list[str]:
        return self.winner.unused_inputs

    def estimate(self, x: Floats) -> Floats:
        return self.winner.estimate(x)

    def decide(self, probabilities: Floats) -> Ints:
        return self.winner.decide(probabilities)

    def describe(self) -> Report:
        return self.ranking
