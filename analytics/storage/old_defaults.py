"""Writes format version 1's defaults into a Run of that version, so that it stays the same model."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from analytics.base.method import ForecastMethod
from analytics.base.partition import TRAIN
from analytics.base.report import Report
from analytics.base.variable import Variable
from analytics.compose.ensemble.members import Member
from analytics.compose.preparation.coding import target_kind
from analytics.compose.preparation.prepared import made_classes, prepare
from analytics.compose.registry import method_class
from analytics.compose.run import FieldSetting, Run, Source, StepSpec
from analytics.compose.targets import na_classes, named_positive, rarest_class
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import TargetKind, code_text
from analytics.dataset.inference import THIN
from analytics.errors import InputError
from analytics.methods.clusters.model import CLUSTER_LABEL, Clustering
from analytics.storage.records import leaderboard_rows, run_of_row

TERMS = {"reference": "last", "aliased": "last_by_name"}
PRUNING = {"prune_by": "misclassification"}
SERIES = {"aggregate": "sum", "keep_repeats": True, "naive_check": False}
OLD_DEFAULTS: dict[str, dict[str, Any]] = {
    **dict.fromkeys(("cart", "quest"), PRUNING),
    **dict.fromkeys(("linear", "glm", "logistic", "discriminant"), TERMS),
    "cox": TERMS | {"from_zero": True, "drop_blank": True},
    **{key: {"every_row": False} for key in ("kmeans", "hierarchical", "anomaly")},
    "smoothing": SERIES,
    **dict.fromkeys(("arima", "auto_forecast"), SERIES | {"steady_season": True}),
}
POSITIVE_WORDS = {"1", "yes", "y", "true", "t"}
TIME_AXIS = re.compile(r"The field (.*) places each row in its (\w+)\.", re.S)


@dataclass(frozen=True)
class Upgrade:
    """Upgrades the Runs of one table, which it may read, as some defaults depended on the data."""

    table: Callable[[], Dataset]
    _targets: dict[str, tuple[Variable, int] | None] = field(default_factory=dict)

    def source(self, source: Source, target: str | None = None) -> Source:
        target = target or source.target
        with suppress(InputError):  # classes that only the recipe made were not stratified
            if made_classes(source, self.table(), target):
                source = source.but(partition=source.partition.but(stratify=False))
        source = source.but(recipe=self.recipe(source, source.recipe))
        with suppress(InputError):  # a lost table, or a broken recipe, fits nothing anyway
            source = source.but(keep_na=bool(na_classes(self.table(), target)))
            if source.recipe:
                made = prepare(source, self.table(), target).data.fields.values()
                thin = [new.name for new in made if (new.caveat, new.role) == (THIN, "none")]
                inputs = dict.fromkeys(thin, FieldSetting(level="nominal", role="input"))
                source = source.but(fields=inputs | source.fields)
        return source

    def recipe(self, source: Source, steps: tuple[StepSpec, ...]) -> tuple[StepSpec, ...]:
        """A step that adds predictions holds a Run, which is fitted after the steps before it."""
        upgraded: list[StepSpec] = []
        for step in steps:
            if step.step == "predictions" and (saved := step.options.get("run")):
                before = source.but(recipe=tuple(upgraded), keep_na=True)
                options = self.options(Run(**saved).but(source=before))
                step = step.but(options=step.options | {"run": saved | {"options": options}})
            upgraded.append(step)
        return tuple(upgraded)

    def run(self, run: Run, report: Report) -> Run:
        run = run.but(source=self.source(run.source, run.target))
        run, options = run.but(inputs=self._inputs(run)), self.options(run)
        if issubclass(method_class(run.method), ForecastMethod):
            options = _time_axis(run, report) | options
        return run.but(options=run.but(options=options).build().changed())

    def report(self, run: Run, report: Report) -> Report:
        """A leaderboard holds the Run of each of its rows. `run` is upgraded already."""
        report = report.model_copy(deep=True)
        for row in leaderboard_rows(report):
            if row.get("run"):
                row["run"]["options"] = self.options(run_of_row(run, row))
        return report

    def options(self, run: Run) -> dict[str, Any]:
        options = OLD_DEFAULTS.get(run.method, {}) | run.options
        if options.get("positive") is None and (positive := self._positive(run)) is not None:
            options["positive"] = positive
        if run.method == "auto":
            target = self._target(run)
            options["variants"] = _variants(options, target_kind(target[0]) if target else None)
        if run.method == "ensemble":
            options |= self._ensemble(run)
        return options

    def _inputs(self, run: Run) -> tuple[str, ...] | None:
        """A clustering took any earlier clusters for inputs, unasked."""
        if run.inputs is None and issubclass(method_class(run.method), Clustering):
            with suppress(InputError):
                rows = prepare(run.source, self.table(), run.target, run.seed).train
                inputs = tuple(rows.with_role("input"))
                if any(rows.field(name).label == CLUSTER_LABEL for name in inputs):
                    return inputs
        return run.inputs

    def _ensemble(self, run: Run) -> dict[str, Any]:
        given, target = run.options, self._target(run)
        approach = given.get("approach", "rule")
        if approach in ("bagging", "boosting"):
            return {"method_options": OLD_DEFAULTS.get(given.get("base") or "cart", {})}
        regression = "logistic" if target and target[0].is_category else "linear"
        usual = [regression] if approach == "errors" else ["cart", regression, "gradient_boosting"]
        members = []
        for member in map(Member.model_validate, given.get("members") or usual):
            if member.source:
                own = self.source(member.run_in(run).source, run.target)
                member = member.but(source=own.but(data="", partition=member.source.partition))
            member = member.but(options=self.options(member.run_in(run)))
            members.append(member.model_dump(mode="json", exclude_defaults=True))
        second = given.get("second") or (regression if approach == "stacking" else "")
        return {"members": members, "method_options": OLD_DEFAULTS.get(second, {})}

    def _positive(self, run: Run) -> str | None:
        """The class called 1, yes or true, else the rarest; None where it is the default still."""
        method = method_class(run.method)
        if "positive" not in method.model_fields or not (found := self._target(run)):
            return None
        target, rarest = found
        codes = [code_text(code) for code in target.categories]
        named = [
            index
            for names in (target.labels, codes)
            for index, name in enumerate(names)
            if len(codes) == 2 and name.lower() in POSITIVE_WORDS
        ]
        old, new = [*named, rarest][0], named_positive(target)
        unchanged = method.purpose != "survival" and old == (rarest if new is None else new)
        return None if unchanged or not codes else codes[old]

    def _target(self, run: Run) -> tuple[Variable, int] | None:
        """The target as the training rows have it, and its rarest class."""
        key = f"{run.source.key}:{run.target}"
        if run.target and key not in self._targets:
            self._targets[key] = None
            with suppress(InputError):
                rows = prepare(run.source, self.table(), run.target, run.seed).part(TRAIN)
                target = Variable.learn(rows.field(run.target), rows.column(run.target))
                self._targets[key] = target, rarest_class(target, rows) if target.labels else 0
        return self._targets.get(key)


def _variants(options: dict[str, Any], kind: TargetKind | None) -> dict[str, Any]:
    """One variant for each method that took part in a comparison."""
    variants = dict(options.get("variants", {}))
    for key, old in OLD_DEFAULTS.items():
        method = method_class(key)
        suits = method.purpose == "predict" and kind in (None, *method.targets)
        unasked = suits and (method.auto_by_default or key in variants)
        if key in options["methods"] if options.get("methods") else unasked:
            variants[key] = {name: [value] for name, value in old.items()} | variants.get(key, {})
    return variants


def _time_axis(run: Run, report: Report) -> dict[str, Any]:
    """The report says which field and interval the forecast took."""
    texts = [notice.text for notice in report.notices]
    if not (found := next(filter(None, map(TIME_AXIS.search, texts)), None)):
        dated = run.options.get("date") or run.options.get("first_date")
        return {} if dated else {"row_order": "oldest_first"}
    name, period = found.groups()
    return {
        "date": name,
        "skip_closed": period == "weekday",
        "keep_partial": not any("cover only part" in text for text in texts),
    } | ({"date_format": "numbers"} if period == "period" else {"interval": period})
