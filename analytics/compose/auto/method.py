"""Tries every method that suits the target, and keeps the best."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from analytics.base.cases import Cases
from analytics.base.method import Predictor
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.partition import TRAIN
from analytics.base.report import Block, Table
from analytics.compose.auto import blending
from analytics.compose.auto.criteria import RULES, TITLES, Criteria
from analytics.compose.auto.entries import BOOSTING, DEEP_BOOSTING, WIDE_NETWORK, Entries
from analytics.compose.auto.model import AutoModel
from analytics.compose.auto.racing import Dropped, Leaders
from analytics.compose.auto.ranking import RankedModel, Ranker
from analytics.compose.auto.report import describe_ranking
from analytics.compose.composite import Composite, Failure, Task, attempt
from analytics.compose.ensemble.members import Member
from analytics.compose.fitting import fit_prepared
from analytics.compose.preparation.coding import held_out
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.compose.run import Run
from analytics.compose.trials import Trial, TrialResult, with_method
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.evaluate.metrics import metrics_for
from analytics.evaluate.predictions import Predictions
from analytics.words import count, listed_names, percent

GO_FIRST = ("linear", "logistic", "cart", BOOSTING)  # they are quick, and are never dropped
# The figures that a lower log loss or squared error nearly always improves.
GO_WITH_THE_LOSS = (None, "auc", "log_loss", "relative_error", "rmse", "correlation")
MIN_VALUES_TO_DROP = 20_000  # rows times inputs; below this, every model is quick
# Their trials hand back their models, so that a blend need not fit them again. A model holds its rows.
SLOW_MEMBERS, MAX_VALUES_TO_KEEP = (BOOSTING, "mlp"), 1_000_000


class Auto(Criteria, Entries, Composite, Predictor):
    """Fits every method that suits the target, ranks them on rows they have not seen, and keeps the best."""

    key = "auto"
    title = "Automatic comparison"
    example = {"methods": ["cart", "knn"], "folds": 3}  # each method has its own turn

    best_few: int = option(
        3, "Ensemble of the best", "How many of the best to average. 1 leaves it out.", ge=1, le=30
    )
    blend: bool = option(
        True,
        "Weighted blend",
        "When no methods are ticked, let a weighted mean of the models compete too. It often wins, "
        "but is harder to explain and to export.",
        expert=True,
    )
    drop_hopeless: bool = option(
        True,
        "Drop hopeless models",
        "When no methods are ticked and the table is large, stop a model after its first folds if "
        "it is clearly behind.",
        expert=True,
    )
    max_rows: int | None = option(
        50_000,
        "Rows to rank on",
        "Of more training rows than this, a sample ranks the models. The winner then learns from all.",
        ge=100,
        blank="all",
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

    def time_limits(self) -> tuple[float | None, float | None]:
        return self.seconds_each, self.seconds

    def tasks(self, prepared: PreparedRun) -> Sequence[Trial]:
        self._ranker(prepared)  # so that wrong settings are refused before any work
        return self._trials(prepared)

    def _trials(self, prepared: PreparedRun) -> list[Trial]:
        cases, run = prepared.cases, prepared.run
        run = run.unsealed  # so that opening the test rows finds every trial in the cache
        if self.named_fields():  # a row's revenue is often known only after the event
            run = run.but(inputs=tuple(cases.names))
        share, folds, drops = self.share(cases), self._folds(cases), self._drops(cases)
        is_small = share == 1 and cases.x.size <= MAX_VALUES_TO_KEEP
        trials = [
            Trial(
                entry,
                folds,
                self.seconds_each,
                share=share,
                waits=drops and not self._leads(entry),
                keeps_model=self._blends and is_small and entry.method in SLOW_MEMBERS,
            )
            for entry in self.entries(run, cases)
        ]
        return sorted(trials, key=lambda trial: trial.waits)

    def batches(self, tasks: Sequence[Any], results: Sequence[Any]) -> Iterator[Sequence[Task]]:
        yield [trial for trial in tasks if not trial.waits]
        if waiting := [trial for trial in tasks if trial.waits]:
            leaders = self._leaders(tasks, results)
            yield [replace(trial, judge=leaders) for trial in waiting]

    def share(self, cases: Cases) -> float:
        """Of the training rows, how many rank the models. With more rows, a model uses more fields."""
        counts_fields = self.rank_by == "fields" or self.max_fields is not None
        return 1.0 if counts_fields or not self.max_rows else min(1.0, self.max_rows / len(cases))

    def combine(self, prepared: PreparedRun, results: Sequence[Any]) -> Model:
        cases, ranker, trials = prepared.cases, self._ranker(prepared), self._trials(prepared)
        leaders, candidates = self._leaders(trials, results), []
        for trial, result in zip(trials, results, strict=True):
            name = self.name_of(trial.run)
            if trial.waits and leaders and isinstance(result, TrialResult):
                result = leaders.verdict(result.groups) or result
            if isinstance(result, Failure):
                is_dropped = isinstance(result, Dropped)
                candidates.append(RankedModel(name, remark=result.reason, is_dropped=is_dropped))
            else:
                result = replace(result, test=None) if prepared.run.sealed else result
                candidates.append(self._screened(ranker.score(name, result)))
        ranked = self._ranked(ranker, candidates)
        if (winner := ranked[0]).remark or not winner.run:
            raise InputError(f"No model is left to choose. “{winner.name}”: {winner.remark}")
        if math.isnan(winner.figures[ranker.criterion]):
            raise InputError(
                f"{ranker.criterion} cannot be measured: {cases.target.name} does not vary within "
                "any group of held-out rows. Add rows, or use fewer folds."
            )

        ensemble = self._ensemble(ranker, ranked)
        ranking = describe_ranking(ranker, ranked, ensemble, ranker.baseline(winner))
        model = AutoModel(_fitted(prepared.with_run(winner.run), results), winner.run, ranking)
        failed = [other.name for other in ranked if other.failed]
        model.name = f"Best of {len(ranked) - len(failed)}: {winner.name}"
        model.complete &= all(getattr(result, "complete", True) for result in results)
        if failed:
            model.note(
                f"{listed_names(failed)} did not finish. The leaderboard says why.", warning=True
            )
        if dropped := sum(other.is_dropped for other in ranked):
            model.note(
                f"{count(dropped, 'model')} fell clearly behind in the first folds, and did "
                "not do the rest. To see all their figures, turn off “Drop hopeless models”."
            )
        if trials[0].share < 1:
            model.note(
                f"The models were ranked on a sample of about {percent(trials[0].share)} of the rows. "
                "The winner then learned from them all. To rank on more, raise “Rows to rank on”."
            )
        costless = [own.name for own in ranked if own.run and "costs" not in own.run.options]
        if self.costs and costless:
            model.note(
                f"{listed_names(costless)} cannot take misclassification costs, and ignored them."
            )
        tried = list(dict.fromkeys(trial.run.method for trial in trials))
        model.notices += self.untried(tried, cases)
        return model

    def choose_by_fold(
        self, prepared: PreparedRun, tried: Sequence[TrialResult]
    ) -> list[Predictions]:
        """Each fold as predicted by the model, or the blend, that ranks first on the other folds.

        The winner's own folds would flatter it, since they chose it.
        """
        ranker, chosen = replace(self._ranker(prepared), by_folds=True), []
        for fold in range(len(tried[0].groups)):
            candidates = []
            for place, result in enumerate(tried):
                others = [*result.groups[:fold], *result.groups[fold + 1 :]] or result.groups
                scored = ranker.score(str(place), replace(result, groups=others, test=None))
                candidates.append(self._screened(scored))
            winner = self._ranked(ranker, candidates)[0]
            rows = [tried[int(name)].groups[fold] for name in winner.weights or [winner.name]]
            weights = list(winner.weights.values())
            chosen.append(
                ranker.mean(list(map(ranker.aligned, rows)), weights) if weights else rows[0]
            )
        return chosen

    def preview(self, results: Sequence[Any]) -> Sequence[Block]:
        if not (done := [result for result in results if isinstance(result, TrialResult)]):
            return ()
        metrics = metrics_for(done[0].groups[0])
        wanted = (TITLES[self.rank_by or "auc"], "AUC", "R-squared")
        lead = next(title for title in wanted if title in metrics)
        done.sort(key=lambda result: result.figures[lead], reverse=metrics[lead].better == "higher")
        note = "Cancel to rank those that have finished."
        if dropped := sum(isinstance(result, Dropped) for result in results):
            note += f" {count(dropped, 'model')} fell clearly behind, and did not finish."
        table = Table(
            title=f"So far, by {lead} on unseen rows",
            columns=["Model", *metrics],
            rows=[[self.name_of(result.run), *result.figures.values()] for result in done],
            headers=1,
            formats={name: metric.format for name, metric in metrics.items()},
            note=note,
        )
        return [table]

    def _ranker(self, prepared: PreparedRun) -> Ranker:
        cases, rows = prepared.cases, prepared.rows
        metric, measures = self.ranking_metric(cases), self.measures(cases, rows.data)
        unbalanced = held_out(cases, rows, TRAIN) or cases
        return Ranker(unbalanced, measures, metric, bool(self._folds(cases)), prepared.rule)

    @property
    def _blends(self) -> bool:
        return self.blend and not self.methods

    def _folds(self, cases: Cases) -> int:
        return 0 if self.use_validation and cases.validation else self.folds

    def _drops(self, cases: Cases) -> bool:
        """A model with a higher loss may yet win by another figure, or when others are discarded."""
        by_loss = self.rank_by in GO_WITH_THE_LOSS
        discards = any(getattr(self, rule) is not None for rule in RULES)
        is_slow = cases.x.size >= MIN_VALUES_TO_DROP and self._folds(cases) > 0
        return self.drop_hopeless and not self.methods and by_loss and is_slow and not discards

    def _leads(self, entry: Run) -> bool:
        """Whether a model goes first. A variant that the user asked for is never dropped either."""
        name = self.name_of(entry)
        is_plain = entry.method in GO_FIRST and name == entry.method_type.title
        return (
            is_plain
            or name in (DEEP_BOOSTING, WIDE_NETWORK)
            or bool(self.variants.get(entry.method))
        )

    def _leaders(self, trials: Sequence[Trial], results: Sequence[Any]) -> Leaders | None:
        if not any(trial.waits for trial in trials):
            return None
        first = (result for trial, result in zip(trials, results, strict=True) if not trial.waits)
        done = (result for result in first if isinstance(result, TrialResult))
        return Leaders.of({self.name_of(result.run): result.groups for result in done})

    def _screened(self, candidate: RankedModel) -> RankedModel:
        return replace(candidate, remark=self.discard_reason(candidate.figures))

    def _ranked(self, ranker: Ranker, candidates: Sequence[RankedModel]) -> list[RankedModel]:
        """The candidates and their blend, the winner first."""
        ranked = ranker.ranked(candidates)
        members = [candidate for candidate in ranked if not candidate.remark]
        if not (self._blends and (blend := ranker.blend(members))):
            return ranked
        chosen = [member for name in blend.weights for member in members if member.name == name]
        run = self._combined(chosen, ranker.cases, weights=list(blend.weights.values()))
        blend = self._screened(replace(blend, name=blending.NAME, run=run))
        # The best single model's figure is flattered by being chosen, and the blend's is not.
        is_level = self.rank_by in GO_WITH_THE_LOSS and ranker.is_level(blend, members[0])
        if is_level and not blend.remark and ranker.beats(blend, ranker.baseline(blend)):
            return [blend, *ranked]
        return ranker.ranked([*ranked, blend])

    def _ensemble(self, ranker: Ranker, ranked: list[RankedModel]) -> RankedModel | None:
        """The plain average of the best few, where there are several."""
        singles = [candidate for candidate in ranked if not candidate.weights]
        ranked = self.without_near_copies(singles, ranker.cases)
        best = [candidate for candidate in ranked[: self.best_few] if not candidate.remark]
        if len(best) < 2:
            return None
        run = self._combined(best, ranker.cases)
        return ranker.average(f"Ensemble of the best {len(best)}", run, best)

    def _combined(self, models: Sequence[RankedModel], cases: Cases, **options: Any) -> Run:
        """The Run of an ensemble that averages these models."""
        runs = {model.name: model.run for model in models if model.run}
        members = [
            Member(method=run.method, options=run.options, name=name) for name, run in runs.items()
        ]
        options |= {"members": members, "rule": "average" if cases.classes else "mean"}
        return with_method(next(iter(runs.values())), "ensemble", **options | self.decision_options)


def _fitted(winner: PreparedRun, results: Sequence[Any]) -> Model:
    """A blend takes any members that the trials have kept. A sealed one has other Runs, so none."""
    kept = {result.run.key: result.model for result in results if isinstance(result, TrialResult)}

    def runner(members: Sequence[Any], data: Dataset) -> Iterator[Any]:
        return (kept.get(member.run.key) or attempt(member, data) for member in members)

    return fit_prepared(winner, runner).model
