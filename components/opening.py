"""What a lesson's Build tab opens on: which data, method, target, inputs and options."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from analytics.base.method import Method
from analytics.compose.registry import method_class
from analytics.dataset.profile import Profile
from analytics.workspace.desk import Desk
from analytics.workspace.records import Entry, SavedData
from components.samples import open_sample
from components.site import Lesson, Page


@dataclass(frozen=True)
class Opening:
    data: SavedData
    profile: Profile
    method: str
    target: str | None
    inputs: list[str]
    options: Mapping[str, Any]
    seed: int | str = 0
    split: str | None = None
    entry: Entry | None = None  # the result to show
    remark: str = ""


def memory_key(page_path: str, data_id: str) -> str:
    return f"build:{page_path}:{data_id}"


def default_inputs(profile: Profile, method: type[Method], target: str | None) -> list[str]:
    return [name for name, it in profile.fields.items() if name != target and method.accepts(it)]


def input_choices(profile: Profile, target: str | None) -> list[str]:
    return [
        name
        for name, it in profile.fields.items()
        if name != target and it.role not in ("weight", "partition")
    ]


def reopen(mine: Desk, entry: Entry) -> Opening:
    """A board model, with the field settings, recipe and partition that it was fitted on."""
    now, run = mine.shelf.get(entry.data_id), entry.run
    mine.shelf.choose(now.id)
    then = now.but(source=run.source)
    profile = mine.shelf.profile(then)
    usual = default_inputs(profile, method_class(run.method), run.target)
    inputs = (
        [name for name in usual if name != profile.target] if run.inputs is None else run.inputs
    )
    remark = "" if then == now else "This uses the fields, recipe and partition that the model had."
    return Opening(
        then,
        profile,
        run.method,
        run.target,
        list(inputs),
        run.options,
        run.seed,
        run.split,
        entry,
        remark,
    )


def resume(mine: Desk, page: Page, lesson: Lesson) -> Opening:
    """The current data with the settings last used here; the lesson's sample if there is none."""
    data = _data_for(mine, lesson)
    profile = mine.shelf.profile(data)
    saved = _preset(lesson, data) | mine.recall(memory_key(page.path, data.id), {})

    key = saved["method"] if saved.get("method") in lesson.methods else lesson.methods[0]
    method = method_class(key)
    suitable = profile.targets(method.targets)
    # The data set's target wins, unless this lesson was last used after it was chosen.
    keeps = (
        saved.get("target") in suitable
        and saved.get("data_target", profile.target) == profile.target
    )
    propose = lesson.propose_target or (lambda _: profile.propose_target(method.targets))
    target = saved["target"] if keeps else propose(profile)
    inputs = saved.get("inputs") if saved.get("target", target) == target else None
    last = next((it for it in mine.board.all() if it.id == saved.get("entry")), None)

    remark = ""
    if (method.targets and not suitable) or not lesson.suits(profile):
        remark = f"{data.name} does not seem to suit this lesson."
    elif target and profile.target not in (*suitable, None):
        remark = (
            f"{profile.target} is the wrong kind of target for this lesson, so it uses {target}."
        )
    return Opening(
        data=data,
        profile=profile,
        method=key,
        target=target,
        inputs=default_inputs(profile, method, target) if inputs is None else list(inputs),
        options=saved.get("options", {}).get(key, {}),
        seed=saved.get("seed", 0),
        split=saved.get("split"),
        entry=last
        if last and (last.run.source, last.run.target) == (data.source, target)
        else None,
        remark=remark,
    )


def _data_for(mine: Desk, lesson: Lesson) -> SavedData:
    """An upload is always kept. A sample is kept while it serves, so that its models can be compared."""
    data, method = mine.shelf.current, method_class(lesson.methods[0])
    purpose = method.purpose
    if data and (not data.sample or data.sample == lesson.sample):
        return data
    if data and _sample_suits(lesson, mine.shelf.profile(data)):
        offered = mine.recall("offered") or {}  # by another lesson, not chosen by the student
        is_chosen = offered.get("data") != data.id or data.source.recipe
        # The land use of the components lesson goes on to regression, but not to the trees.
        follows = ("predict",) if "flag" in method.targets else ("predict", "describe")
        if is_chosen or (purpose == "predict" and offered["purpose"] in follows):
            return data
    data = open_sample(mine, lesson.sample)
    mine.remember("offered", {"data": data.id, "purpose": purpose})
    return data


def _preset(lesson: Lesson, data: SavedData) -> dict[str, Any]:
    """The lesson's own settings for its sample, in the shape in which settings are saved."""
    if data.sample != lesson.sample:
        return {}
    return dict(lesson.preset) | {"options": {lesson.methods[0]: lesson.preset.get("options", {})}}


def _sample_suits(lesson: Lesson, profile: Profile) -> bool:
    kinds = method_class(lesson.methods[0]).targets
    return lesson.suits(profile) and (not kinds or profile.target in profile.targets(kinds))
