"""The value and cost behind a decision list's profit."""

from typing import Any

import htpy as h

from components.report.buttons import button, text_box


def draw(data: dict[str, Any]) -> h.Node:
    return h.form(".buttons")[
        h.label["Value of a hit", text_box("value", data["value"], data["typed"])],
        h.label["Cost of a row", text_box("cost", data["cost"], data["typed"])],
        button("Work out the profit", "profit", submit=True),
    ]
