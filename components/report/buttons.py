"""Buttons on a workbench. Each sends an action, and what it applies to."""

import json
from typing import Any

import htpy as h

from analytics.methods.interactive import Typed


def event(action: str, on: Any = None) -> str:
    return json.dumps({"action": action, "on": on})


def button(
    label: str,
    action: str,
    on: Any = None,
    *,
    icon: str = "",
    enabled: bool = True,
    submit: bool = False,
) -> h.Node:
    """Enter in a form presses its `submit` button."""
    common: dict[str, Any] = {
        "type": "submit" if submit else "button",
        "data_event": event(action, on),
        "disabled": not enabled,
    }
    if icon:
        return h.button(title=label, aria_label=label, **common)[
            h.i(f".bi.bi-{icon}", aria_hidden="true")
        ]
    return h.button(f".btn.btn-sm.btn-{'primary' if submit else 'quiet'}", **common)[label]


def text_box(name: str, value: Any, typed: Typed, blank: str = "") -> h.Node:
    """It shows `value`, unless what was `typed` into it is to stay."""
    value = "".join(typed[name]) if name in typed else value
    text = "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)
    return h.input(
        ".form-control.form-control-sm",
        name=name,
        value=text,
        placeholder=blank,
        autocomplete="off",
    )
