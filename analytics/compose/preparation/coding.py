"""Chooses a run's target and inputs, checks them, and codes prepared rows as Cases."""

from itertools import compress

import numpy as np

from analytics.base.cases import NO_TARGET, Cases, always_the_same
from analytics.base.method import Method
from analytics.base.partition import ALL_ROWS, TRAIN, VALIDATION, Partition
from analytics.base.report import Notice
from analytics.base.step import OTHER_ANSWERS, with_ancestors
from analytics.base.variable import Variable
from analytics.base.weights import check_scale, weights_of
from analytics.compose.preparation.prepared import Prepared
from analytics.compose.run import Run
from analytics.compose.targets import named_positive, rarest_class
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import TargetKind
from analytics.dataset.profile import MAX_CLASSES
from analytics.errors import Choice, InputError
from analytics.words import count, listed

KIND_NAMES = {"flag": "two classes", "classes": "several classes", "number": "numbers"}


def training_cases(run: Run, method: Method, prepared: Prepared) -> tuple[Cases, list[Notice]]:
    """The coded training rows, and a notice of whatever was left out on the way."""
    if method.targets and not run.target:
        role = method.target_title.lower()
        raise InputError(f"{method.title} needs a target. Choose the {role} field.")
    target_name = run.target if method.targets else None
    train, notices = prepared.train, []
    weights = weights_of(train)
    usable = weights > 0
    if not usable.all():
        notices.append(Notice(text=f"{count((~usable).sum(), 'row')} with no weight left out."))
    if target_name:
        usable &= ~train.column(target_name).array.isna()
        notices += _target_notices(target_name, prepared, run.source.keep_na)
    train = train.take(usable)
    if len(train) < 2:
        needs = [f"a value of {target_name}"] if target_name else []
        needs += [f"{name} above zero" for name in train.with_role("weight")]
        having = f" with {listed(needs)}" if needs else ""
        raise InputError(
            f"There is {'one' if len(train) else 'no'} training row{having}. Add rows."
        )
    check_scale(train, weights.max())

    def learn(name: str) -> Variable:
        return Variable.learn(train.field(name), train.column(name))

    target = _checked_target(train, target_name, method) if target_name else NO_TARGET
    if unmade := _unmade_inputs(run, prepared):
        run = run.but(inputs=tuple(name for name in run.inputs or () if name not in unmade))
        text = f"Not among the words kept from these training rows, so not used: {listed(unmade)}."
        notices.append(Notice(text=text))
    names = _input_names(run, method, train)
    _check_dates(method, train)
    partition = ALL_ROWS if method.uses_every_row else run.source.partition
    if partition.mode == "random":
        _check_past_answers(names, prepared)
    notices += _check_model_fields(names, prepared, method)
    extra = {name: learn(name) for name in method.named_fields()}
    cases = Cases.of(train, tuple(map(learn, names)), target, extra)
    cases = cases.but(seed=run.seed, recipe=prepared.recipe)
    notices += _partition_notices(partition, prepared, cases)
    _check_finite(cases)
    if method.purpose == "predict" and not cases.classes and cases.y.min() == cases.y.max():
        raise always_the_same(target, cases.y[0])
    if cases.classes:
        cases = cases.but(positive=_positive(target, getattr(method, "positive", None), prepared))
    if run.inputs is None and method.takes_inputs:
        unused = [field for field in train.fields.values() if field.caveat and field.role == "none"]
        if unused := [field for field in unused if field.name not in (target_name, *extra, *names)]:
            reasons = listed(f"{field.name} {field.caveat}" for field in unused)
            notices.append(Notice(text=f"Not used unless you choose them as inputs: {reasons}."))
    return cases.but(validation=held_out(cases, prepared, VALIDATION)), notices


def held_out(training: Cases, prepared: Prepared, part: int) -> Cases | None:
    """A held-out part, coded as the training rows were. Rows of an unseen class are left out."""
    if not (prepared.parts == part).any():
        return None
    rows = prepared.part(part)
    usable = weights_of(rows) > 0
    if training.target.name:
        usable &= np.isfinite(training.target.encode(rows.column(training.target.name)))
    if not usable.any():
        return None
    cases = Cases.of(rows.take(usable), training.inputs, training.target, training.extra_variables)
    cases.x[np.isinf(cases.x)] = np.nan
    return cases.but(positive=training.positive, seed=training.seed, recipe=training.recipe)


def target_kind(target: Variable) -> TargetKind | None:
    if not target.name:
        return None
    return "number" if not target.is_category else "flag" if len(target.labels) == 2 else "classes"


def _target_notices(name: str, prepared: Prepared, keep_na: bool) -> list[Notice]:
    notices = []
    if without := int(prepared.data.column(name).array.isna().sum()):
        notices.append(Notice(text=f"{count(without, 'row')} with no value of {name} left out."))
    if prepared.na_classes:
        words = listed(f"“{word}”" for word in prepared.na_classes)
        now, other = ("a class", "missing") if keep_na else ("missing", "a class")
        switch = Choice(label=f"Take {words} as {other}", keep_na=not keep_na)
        notices.append(Notice(text=f"In {name}, {words} is taken as {now}.", choices=[switch]))
    return notices


def _unmade_inputs(run: Run, prepared: Prepared) -> list[str]:
    """The chosen inputs that the recipe makes from some training rows, but not from these."""
    absent = (name for name in run.inputs or () if name not in prepared.train.fields)
    steps = prepared.recipe.steps
    return [name for name in absent if any(step.might_have_made(name) for step in steps)]


def _partition_notices(partition: Partition, prepared: Prepared, cases: Cases) -> list[Notice]:
    if not (cases.grouping and partition.by):
        return []
    texts = []
    if without := int((cases.grouping.codes[prepared.data.frame.index] == 0).sum()):
        fate = "left out" if partition.date else "kept together, as one group"
        texts.append(f"{count(without, 'row')} with no value of {partition.by} {fate}.")
    if not cases.groups:
        texts.append(
            f"The training rows all have one value of {partition.by}, so any folds within them "
            "are drawn at random."
        )
    return [Notice(text=text) for text in texts]


def _input_names(run: Run, method: Method, train: Dataset) -> list[str]:
    if not method.takes_inputs:
        return method.named_fields()
    reserved = {run.target if method.targets else None, *method.named_fields()}
    if run.inputs is None:
        names = [name for name, field in train.fields.items() if method.accepts(field)]
    elif method.targets and run.target in run.inputs:
        raise InputError(f"{run.target} is the target, so it cannot be an input too.")
    else:
        names = [train.field(name).name for name in dict.fromkeys(run.inputs)]
    names = [name for name in names if name not in reserved]
    if not names and method.purpose in ("predict", "describe"):
        reasons = [
            f"{field.name} {field.caveat}" for field in train.fields.values() if field.caveat
        ]
        why = f" ({listed(reasons)})" if reasons and run.inputs is None else ""
        raise InputError(f"There are no inputs{why}. Choose at least one.")
    return sorted(names) if method.sorts_inputs else names


def _check_past_answers(inputs: list[str], prepared: Prepared) -> None:
    """Such an input may have been chosen under an earlier partition, by date."""
    fields, lineage = prepared.train.fields.values(), prepared.recipe.lineage
    past = {field.name for field in fields if field.caveat == OTHER_ANSWERS}
    if names := [name for name in inputs if past and past & with_ancestors([name], lineage)]:
        raise InputError(
            f"Under a random partition, {listed(names)} would hand the test rows' answers to "
            "training rows. Partition by date or by group, or choose other inputs."
        )


def _check_model_fields(inputs: list[str], prepared: Prepared, method: Method) -> list[Notice]:
    """For the inputs that come, directly or not, from a model that was shown."""
    if not (prepared.leaking or prepared.relearned):
        return []
    lineage = prepared.recipe.lineage
    is_scored = method.targets and (prepared.sealed or (prepared.parts > TRAIN).any())
    leaks = [name for name in inputs if with_ancestors([name], lineage) & set(prepared.leaking)]
    if leaks and is_scored:
        raise InputError(
            f"The held-out rows' answers went into {listed(leaks)}, so a score would be false. "
            "Choose other inputs."
        )
    used = with_ancestors(inputs, lineage)
    names = listed(name for name in prepared.relearned if name in used)
    text = (
        f"This fit learned {names} again, from its own training rows, because the model first "
        "shown had seen rows that are held out here. Some values differ from those on the Data page."
    )
    return [Notice(text=text)] if used.intersection(prepared.relearned) else []


def _checked_target(train: Dataset, name: str, method: Method) -> Variable:
    field, column = train.field(name), train.column(name)
    if field.level == "text":
        raise InputError(
            f"{name} holds text with few repeats, such as “{str(column.dropna().iloc[0])[:40]}”. "
            "Make it continuous if it holds numbers, or nominal if it holds classes."
        )
    target = Variable.learn(field, column)
    classes = len(target.categories)
    if classes == 1:
        raise always_the_same(target, 0)
    if classes > MAX_CLASSES:
        raise InputError(
            f"{target.name} has {classes:,} classes, past the limit of {MAX_CLASSES}. "
            "Merge some, or make it continuous if it holds numbers."
        )
    kind = target_kind(target) or "number"
    if kind not in method.targets:
        kinds = listed((KIND_NAMES[known] for known in method.targets), joiner="or")
        raise InputError(
            f"{method.title} predicts {kinds}, "
            f"but {target.name} holds {KIND_NAMES[kind]}. "
            "Choose another target or change its measurement level."
        )
    return target


def _check_dates(method: Method, train: Dataset) -> None:
    """A date would pass for a number of days since 1970, which no such option means."""
    if not any(train.field(name).level == "date" for name in method.named_fields()):
        return
    for option, declared in type(method).model_fields.items():
        hint, name = method.hint(option), getattr(method, option)
        wants_number = hint.widget == "field" and hint.levels and "date" not in hint.levels
        if wants_number and name and train.field(name).level == "date":
            raise InputError(
                f"{name} holds dates, but “{declared.title}” needs numbers. Choose another field."
            )


def _check_finite(cases: Cases) -> None:
    infinite = list(compress(cases.names, np.asarray(np.isinf(cases.x).any(axis=0))))
    if np.isinf(cases.y).any():
        infinite.append(cases.target.name)
    if infinite:
        raise InputError(
            f"There are infinite values in {listed(infinite)}. Correct them or make them missing."
        )


def _positive(target: Variable, chosen: str | None, prepared: Prepared) -> int:
    if chosen is not None:
        return target.index_of(chosen)
    if (place := named_positive(target)) is not None:
        return place
    # The rows before any balancing, which would make the classes tie.
    return rarest_class(target, prepared.part(TRAIN) if prepared.recipe.steps else prepared.train)
