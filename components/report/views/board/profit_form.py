"""The value and cost behind a decision list's profit."""

from typing import Any

import htpy as h

from components.report.builder_controls import action_button, draft_box

IS_FORM = True


def draw(data: dict[str, Any]) -> h.Node:
    return h.form(".buttons")[
        h.label["Value of a hit", draft_box("value", data["value"], data["typed"])],
        h.label["Cost of a row", draft_box("cost", data["cost"], data["typed"])],
        action_button("Work out the profit", "profit", submit=True),
    ]
