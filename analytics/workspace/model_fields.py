"""The recipe steps that turn a model on the board into fields."""

from collections.abc import Sequence
from itertools import count
from typing import Any

from analytics.base.step import ModelStep
from analytics.compose.ensemble.options import BLEND
from analytics.compose.preparation.origins import Origin
from analytics.compose.registry import step_class
from analytics.compose.run import Run, Source, StepSpec
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.storage.records import Entry
from analytics.words import unique_name
from analytics.workspace.recipes import RecipeBook, Steps

CLUSTERINGS = ("kmeans", "hierarchical", "divisive", "anomaly")  # each has a step of its key
SCORES, PREDICTIONS = "factor_scores", "predictions"
NAME_OPTIONS = ("name", "prefix", "names")  # the options that only say what things are called


def step_for(entry: Entry) -> str | None:
    """The key of the step that would add just what this model says, if any would."""
    run = entry.model_run
    if run.build().purpose in ("predict", "survival"):
        return PREDICTIONS if entry.complete or entry.winner else None
    if run.split:  # one group's first cluster, or component, has nothing to do with another's
        return None
    if run.method in CLUSTERINGS:
        return run.method
    return SCORES if run.method == "pca" and entry.scores else None


def add_model_fields(editor: RecipeBook, entry: Entry) -> int:
    """Add the model's step, unless it is there already. Gives the step's index."""
    if not (key := step_for(entry)):
        raise InputError(f"“{entry.name}” cannot be added as fields.")
    run, data = entry.model_run, editor.user.datasets.get(editor.data_id)
    origin = Origin(
        source=run.source.but(partition=run.partition), target=run.target, seed=run.seed
    )
    options, steps = _options(key, entry) | {"origin": origin.stored()}, data.source.recipe
    for index, spec in enumerate(steps):
        if spec.step == key and _unnamed(spec.options) == _unnamed(options) and spec.on:
            if (names := options.get("names")) and names != spec.options.get("names"):
                editor.edit(index, spec.but(options=spec.options | {"names": names}))
            return index
    _check_recipe(run, steps)
    if key == SCORES:  # new scores of the same fields replace the old
        steps = tuple(spec for spec in steps if not _scores_same_fields(spec, entry))
    options |= _name_options(key, run, steps, editor.user.datasets.profile(data))
    return editor.add(StepSpec(step=key, options=options), steps)


def as_previewed(spec: StepSpec, source: Source, profile: Profile) -> StepSpec:
    """A model's step from the menu keeps the values of its preview, as one from a lesson does."""
    step = spec.build()
    if not isinstance(step, ModelStep):
        return spec
    usual = [name for name, field in profile.fields.items() if step.accepts(field)]
    fields, origin = spec.options.get("fields") or usual, Origin(source=source).stored()
    return spec.but(options=spec.options | {"fields": fields, "origin": origin})


def _unnamed(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in NAME_OPTIONS}


def _options(key: str, entry: Entry) -> dict[str, Any]:
    run = entry.model_run
    if key == PREDICTIONS:
        run = run.unsealed.but(inputs=entry.inputs)
        return {"run": run.model_dump(mode="json", exclude={"source"})}
    options = run.build().changed() | {"fields": list(entry.inputs)}
    if key != SCORES:
        options.pop("every_row", None)  # the origin's partition says which rows it had
        return options | {"seed": run.seed}
    options.pop("hide_below", None)
    # The count is fixed, so that all folds agree on it.
    return options | {"components": round(entry.scores[0].values["train"])}


def _name_options(key: str, run: Run, steps: Steps, profile: Profile) -> dict[str, str]:
    if key == "anomaly":  # which finds free names itself
        return {}
    if key in CLUSTERINGS:
        switched_off = {spec.options.get("name", "") for spec in steps}
        return {"name": unique_name("cluster", {*profile.fields, *switched_off})}
    is_blend = run.build().full_title == BLEND
    stem = "score" if key == SCORES else "blend" if is_blend else run.method
    taken = {spec.options.get("prefix", stem) for spec in steps if spec.step == key}
    prefixes = (f"{stem}{number if number > 1 else ''}" for number in count(1))
    return {"prefix": next(prefix for prefix in prefixes if prefix not in taken)}


def _scores_same_fields(spec: StepSpec, entry: Entry) -> bool:
    fields = spec.options.get("fields") or entry.inputs
    return spec.step == SCORES and set(fields) == set(entry.inputs)


def _check_recipe(run: Run, steps: Steps) -> None:
    """Refuse steps that are not the model's own, since its fit is repeated after them."""
    then, now = _switched_on(run.source.recipe), _switched_on(steps)
    if now[: len(then)] != then or not all(map(_only_adds_fields, now[len(then) :])):
        raise InputError("The recipe has changed since this model was fitted. Fit it again first.")
    members = run.options.get("members")
    for member in members if isinstance(members, list) else ():
        own = member.get("source") if isinstance(member, dict) else None
        if own and _switched_on(Source(**own).recipe) != then:
            raise InputError("Its members have different recipes. Refit them with one recipe.")


def _switched_on(steps: Sequence[StepSpec]) -> list[StepSpec]:
    return [spec for spec in steps if spec.on]


def _only_adds_fields(spec: StepSpec) -> bool:
    return issubclass(step_class(spec.step), ModelStep) and spec.options.get("action") != "drop"
