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
from components.report.markup import icon_button


def step_list(
    steps: Sequence[StepSpec],
    chosen: int | None,
    drafts: Container[str],
    survey: Survey | None = None,
) -> h.Node:
    """The steps. Each button's event is its action and its step's index, such as "up 2"."""
    broken = len(survey.sizes) - 1 if survey and survey.problem else None
    items = []
    for index, spec in enumerate(steps):
        has_draft = index != chosen and draft_key(spec) in drafts
        title = h.button(".open", type="button", data_event=f"open {index}")[
            h.strong[f"{index + 1}. {title_of(spec)}"],
            h.small["Cannot run. Open it to mend it." if index == broken else _summary(spec)],
            has_draft and h.small[h.em["Changes not saved yet"]],
        ]
        state, other_state = ("on", "off") if spec.on else ("off", "on")
        tools = [
            _button("switch", index, f"toggle-{state}", f"Switch {other_state}"),
            _button("up", index, "arrow-up", "Move up", disabled=index == 0),
            _button("down", index, "arrow-down", "Move down", disabled=index == len(steps) - 1),
            _button("remove", index, "x-lg", "Remove"),
        ]
        classes = {"chosen": index == chosen, "off": not spec.on, "broken": index == broken}
        items.append(h.li(class_=classes)[title, tools])
    result = None
    if survey and not survey.problem:
        rows, training, inputs = survey.sizes[-1]
        result = f"{count(rows, 'row')}, {training:,} for training, and {count(inputs, 'input')}."
    return [h.ol(".steps")[items], h.p(".note", role="status")[result or "\xa0"]]


def rearrange_steps(
    steps: Sequence[StepSpec], action: str, index: int
) -> tuple[list[StepSpec], int]:
    """The steps after a button's action, and the index of the one to show."""
    changed = list(steps)
    if action == "switch":
        changed[index] = steps[index].but(on=not steps[index].on)
    elif action == "remove":
        del changed[index]
    elif action in ("up", "down"):
        moved, index = changed.pop(index), max(0, index + (1 if action == "down" else -1))
        changed.insert(index, moved)
    return changed, index


def _summary(spec: StepSpec) -> str:
    """The options that differ from their defaults, in a few words."""
    try:
        step = spec.build()
    except InputError:
        return ""

    def words(name: str, value: Any) -> str:
        title, labels = str(type(step).model_fields[name].title).lower(), step.hint(name).labels
        if isinstance(value, dict):
            return listed((f"{key} → {item}" for key, item in value.items()), 3)
        if isinstance(value, list):
            return listed(map(str, value), 3)
        if isinstance(value, bool):
            return title if value else f"{title}: no"
        if isinstance(value, int | float):
            return f"{title} {value:g}"
        return labels[value].lower() if value in labels else str(value)

    changed = step.changed()
    shown = (name for name in changed if step.hint(name).widget != "hidden")
    return " · ".join(words(name, changed[name]) for name in shown) or "default settings"


def _button(action: str, index: int, icon: str, label: str, *, disabled: bool = False) -> h.Node:
    event, full_label = f"{action} {index}", f"{label}: step {index + 1}"
    return icon_button(icon, label, data_event=event, aria_label=full_label, disabled=disabled)
