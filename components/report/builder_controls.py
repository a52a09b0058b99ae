"""The controls of the interactive builder. Each button sends an action, and what it applies to."""

import json
from typing import Any

import htpy as h

from analytics.methods.interactive import Typed
from components.report.markup import icon_button


def action_json(action: str, on: Any = None) -> str:
    return json.dumps({"action": action, "on": on})


def action_button(
    label: str,
    action: str,
    on: Any = None,
    *,
    icon: str = "",
    enabled: bool = True,
    submit: bool = False,
) -> h.Node:
    """A button with a label, or with an `icon` only. Enter in a form presses its `submit` button."""
    kind, tone = ("submit", "primary") if submit else ("button", "quiet")
    common: Any = {"type": kind, "data_event": action_json(action, on), "disabled": not enabled}
    if icon:
        return icon_button(icon, label, **common)
    return h.button(f".btn.btn-sm.btn-{tone}", **common)[label]


def draft_box(name: str, value: Any, typed: Typed, blank: str = "") -> h.Node:
    """A text box that shows `value`, unless what was `typed` into it is to stay."""
    value = "".join(typed[name]) if name in typed else value
    text = "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)
    return h.input(
        ".form-control.form-control-sm",
        name=name,
        value=text,
        placeholder=blank,
        autocomplete="off",
    )
