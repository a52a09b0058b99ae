"""The list of a recipe's steps, with the buttons that rearrange it."""

from collections.abc import Container, Sequence
from typing import Any

import htpy as h

from analytics.compose.preparation.prepared import title_of
from analytics.compose.preparation.previews import Survey
from analytics.compose.run import StepSpec
from analytics.errors import InputError
from analytics.words import count, listed
from analytics.workspace.recipes import draft_key


def step_list(
    steps: Sequence[StepSpec],
    chosen: int | None,
    drafts: Container[str],
    survey: Survey | None = None,
) -> h.Node:
    """Each button's event is its action and the step's place, such as "up 2"."""
    broken = len(survey.sizes) - 1 if survey and survey.problem else None
    items = [
        h.li(class_={"chosen": at == chosen, "off": not spec.on, "broken": at == broken})[
            h.button(".open", type="button", data_event=f"open {at}")[
                h.strong[f"{at + 1}. {title_of(spec)}"],
                h.small["Cannot run. Open it to mend it." if at == broken else summary(spec)],
                at != chosen
                and draft_key(spec) in drafts
                and h.small[h.em["Changes not saved yet"]],
            ],
            _button(
                "switch",
                at,
                f"toggle-{'on' if spec.on else 'off'}",
                f"Switch {'off' if spec.on else 'on'}",
            ),
            _button("up", at, "arrow-up", "Move up", disabled=at == 0),
            _button("down", at, "arrow-down", "Move down", disabled=at == len(steps) - 1),
            _button("remove", at, "x-lg", "Remove"),
        ]
        for at, spec in enumerate(steps)
    ]
    result = None
    if survey and not survey.problem:
        rows, training, inputs = survey.sizes[-1]
        result = f"{count(rows, 'row')}, {training:,} for training, and {count(inputs, 'input')}."
    return [h.ol(".steps")[items], h.p(".note", role="status")[result or "\xa0"]]


def rearranged(steps: Sequence[StepSpec], action: str, at: int) -> tuple[list[StepSpec], int]:
    """The steps after a button's action, and the place of the one to show."""
    changed = list(steps)
    if action == "switch":
        changed[at] = steps[at].but(on=not steps[at].on)
    elif action == "remove":
        del changed[at]
    elif action in ("up", "down"):
        moved, at = changed.pop(at), max(0, at + (1 if action == "down" else -1))
        changed.insert(at, moved)
    return changed, at


def summary(spec: StepSpec) -> str:
    """The options that differ from their defaults, in a few words."""
    try:
        step = spec.build()
    except InputError:
        return ""

    def words(name: str, value: Any) -> str:
        title, labels = str(type(step).model_fields[name].title).lower(), step.hint(name).labels
        if isinstance(value, dict):
            return listed((f"{key} → {it}" for key, it in value.items()), 3)
        if isinstance(value, list):
            return listed(map(str, value), 3)
        if isinstance(value, bool):
            return title if value else f"{title}: no"
        if isinstance(value, int | float):
            return f"{title} {value:g}"
        return labels[value].lower() if value in labels else str(value)

    shown = (it for it in step.changed().items() if step.hint(it[0]).widget != "hidden")
    return " · ".join(words(*it) for it in shown) or "default settings"


def _button(action: str, at: int, icon: str, label: str, *, disabled: bool = False) -> h.Node:
    return h.button(
        type="button",
        data_event=f"{action} {at}",
        title=label,
        aria_label=f"{label}: step {at + 1}",
        disabled=disabled,
    )[h.i(f".bi.bi-{icon}", aria_hidden="true")]
