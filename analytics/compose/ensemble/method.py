"""The ensemble method: its tasks, and how their results become one model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from analytics.arrays import Ints
from analytics.base.cases import Cases
from analytics.base.method import Method, Predictor
from analytics.base.model import Model
from analytics.compose.composite import Composite, Failure, Task
from analytics.compose.ensemble.members import Member, MemberOutputs
from analytics.compose.ensemble.model import EnsembleModel
from analytics.compose.ensemble.options import BLEND, OF_COPIES, EnsembleOptions
from analytics.compose.ensemble.rules import NUMBER_RULES, PlattScaling, Vote
from analytics.compose.ensemble.second_level import ErrorModel, Stack
from analytics.compose.fitting import fit_run, train
from analytics.compose.folds import parts_of
from analytics.compose.preparation.coding import target_kind
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.compose.registry import method_class
from analytics.compose.run import Run
from analytics.compose.trials import Trial, predictors, with_method
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.runtime.pickling import Pickled, pickled, unpickled
from analytics.words import count, listed

MAX_MEMBERS = 30
FOLDS = 5


class Ensemble(EnsembleOptions, Composite, Predictor):
    """Combines several models into one: by a rule, by a model that learns from them, or by resampling."""

    key = "ensemble"
    title = "Ensemble"
    fits_in_folds = True

    @property
    def full_title(self) -> str:
        return BLEND if self.weights and self.approach == "rule" else self.title

    def tasks(self, prepared: PreparedRun) -> Sequence[Task]:
        """A fit for each member, then its out-of-fold predictions where something learns from them."""
        if self.approach in OF_COPIES["approach"]:
            return []
        run, data, cases = prepared.run, prepared.raw, prepared.cases
        self._vote(cases)  # a rule that does not suit is refused before any work
        runs = self._runs(run, cases)
        for name, member in runs.items():
            method = member.build()
            if isinstance(method, Composite) or method.purpose != "predict":
                raise InputError(
                    f"“{name}” cannot be a member: choose single classifiers or regressors."
                )
            if not np.array_equal(parts_of(member, data), parts_of(run, data)):
                raise InputError(
                    f"“{name}” gives {run.target} another measurement level than it has now. Refit it."
                )
        learns = self.approach != "rule" or (self.propensities == "adjusted" and cases.classes)
        trials = [
            Trial(member.unsealed, FOLDS, parts=prepared.parts)
            for member in runs.values()
            if learns
        ]
        return [*(MemberTask(member, prepared.parts) for member in runs.values()), *trials]

    def combine(self, prepared: PreparedRun, results: Sequence[Any]) -> Model:
        if self.approach in OF_COPIES["approach"]:
            return self._committee(prepared)
        run, cases = prepared.run, prepared.cases
        names = list(self._runs(run, cases))
        for name, result in zip(names * 2, results, strict=False):
            if isinstance(result, Failure):
                raise InputError(f"The member “{name}” could not be fitted. {result.reason}")
        members = {name: unpickled(own) for name, own in zip(names, results, strict=False)}
        for name, member in members.items():
            if member.target.categories != cases.target.categories:
                raise InputError(
                    f"“{name}” has other classes of {run.target} than the ensemble. Refit it."
                )

        own_inputs = self.approach == "errors" or (self.approach == "stacking" and self.with_inputs)
        combiner: Vote | Stack | ErrorModel = self._vote(cases)
        if trials := results[len(names) :]:
            rows = cases if own_inputs else cases.but(x=cases.x[:, :0], inputs=())
            out_of_fold, rows = MemberOutputs.held_out(
                [trial.groups for trial in trials], rows, prepared.rule
            )
            combiner = self._learn(run, names, out_of_fold, rows)
        return EnsembleModel(prepared, self._name(names, combiner), members, combiner, own_inputs)

    def _name(self, members: list[str], combiner: Vote | Stack | ErrorModel) -> str:
        who = listed(members)
        if len(who) >= 32 or any("," in name for name in members):
            who = count(len(members), "model")
        if isinstance(combiner, Vote):
            rule = self.hint("rule").labels.get(combiner.rule, combiner.rule.capitalize())
            rule = f"Weighted {rule.lower()}" if combiner.weights else rule
            return f"{rule}{', adjusted' if combiner.adjustment else ''}: {who}"
        details = [method_class(self.second).title] if self.second else []
        if isinstance(combiner, ErrorModel):
            return ", ".join([f"Error model: {who}", *details])
        return ", ".join([f"Stack: {who}", *details, *["with inputs"] * self.with_inputs])

    def _runs(self, run: Run, cases: Cases) -> dict[str, Run]:
        if len(self.members) > MAX_MEMBERS:
            raise InputError(f"An ensemble takes at most {MAX_MEMBERS} members. Choose fewer.")
        usual = [_regression(cases)] if self.approach == "errors" else _usual_members(cases)
        implied = [Member(method=key, options=self.implied_options.get(key, {})) for key in usual]
        runs: dict[str, Run] = {}
        for number, member in enumerate(self.members or implied, 1):
            name = member.title if member.title not in runs else f"{member.title} ({number})"
            runs[name] = member.run_in(run)
        return runs

    def _vote(self, cases: Cases) -> Vote:
        rule = self.rule if self.approach == "rule" else None
        if rule and (rule in NUMBER_RULES) == bool(cases.classes):
            raise InputError(
                f"The rule “{rule}” does not suit {cases.target.name}. Choose another."
            )
        if not (self.weights and self.approach == "rule"):
            return Vote(rule or ("confidence" if cases.classes else "mean"), self.ties, cases.seed)
        if rule not in (None, "mean", "average"):
            raise InputError("Only the mean and the average propensity take weights.")
        size = len(self.members) or len(_usual_members(cases))
        if len(self.weights) != size or min(self.weights) < 0 or not any(self.weights):
            raise InputError(
                f"Give one weight for each of the {count(size, 'member')}. None may be negative, "
                "and at least one must be above zero."
            )
        return Vote(rule or ("average" if cases.classes else "mean"), weights=self.weights)

    def _learn(
        self, run: Run, names: list[str], out_of_fold: MemberOutputs, rows: Cases
    ) -> Vote | Stack | ErrorModel:
        vote = self._vote(rows)
        if self.approach == "rule":
            return replace(vote, adjustment=PlattScaling.learn(out_of_fold, rows))
        key = self.second or (
            _regression(rows) if self.approach == "stacking" else "gradient_boosting"
        )
        if key not in predictors(target_kind(rows.target)):
            raise InputError(
                f"{method_class(key).title} cannot be the second model for {run.target}."
            )
        method: Method = with_method(run, key, **self._options_of(key)).build()
        if self.approach == "stacking":
            return Stack.learn(method, out_of_fold, rows, names)
        errors = ErrorModel.find(vote, out_of_fold, rows, self.tolerance)
        return errors.with_second(method, out_of_fold, rows, only_if_better=not self.second)

    def _committee(self, prepared: PreparedRun) -> Model:
        method = method_class(self.base or "cart")
        if "committee" not in method.model_fields:
            raise InputError(
                f"{method.title} offers no {self.approach}. Choose a tree or a network."
            )
        options = {"committee": self.approach, "members": self.size} | self.decision_options
        run = with_method(prepared.run, method.key, **self._options_of(method.key) | options)
        return train(prepared.with_run(run)).model

    def _options_of(self, key: str) -> dict[str, Any]:
        """Of the second model, or of the method that the members are built from."""
        return self.implied_options.get(key, {}) | self.method_options


@dataclass(frozen=True)
class MemberTask:
    run: Run
    parts: Ints | None

    def __call__(self, data: Dataset) -> Pickled:
        """Pickled, so that the web server can pass it on without importing the method's libraries."""
        return pickled(fit_run(self.run, data, parts=self.parts).model)


def _usual_members(cases: Cases) -> list[str]:
    return ["cart", _regression(cases), "gradient_boosting"]


def _regression(cases: Cases) -> str:
    return "logistic" if cases.classes else "linear"
