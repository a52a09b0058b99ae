"""Words in groups, each a button that asks for the rows that contain it."""

import json
from typing import Any

import htpy as h


def draw(data: dict[str, Any]) -> h.Node:
    def button(word: str) -> h.Node:
        event = json.dumps({"field": data["field"], "word": word})
        return h.button(".btn.btn-sm.btn-quiet", type="button", data_event=event)[word]

    groups = data["groups"].items()
    return h.dl(".word-groups")[
        ([h.dt[title], h.dd[map(button, words)]] for title, words in groups)
    ]
