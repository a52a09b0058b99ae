"""The selected node of a tree built by hand: its actions, candidate splits and split editor."""

from typing import Any

import htpy as h

from analytics.base.report import Format
from analytics.methods.interactive import Typed
from analytics.printing import shown
from components.report.builder_controls import action_button, action_json, draft_box
from components.report.markup import term

FORMATS: dict[str, Format] = {"p": "p", "Adjusted p": "p", "df": "count"}
IS_FORM = True


def draw(data: dict[str, Any]) -> h.Node:
    return [
        h.div(".buttons")[
            action_button("Grow one level", "level"),
            action_button("Grow the branch", "branch"),
            data["pruning"] and action_button("Grow and prune", "pruned"),
            action_button("Prune here", "prune", enabled=data["prune"]),
            action_button("Undo", "undo", enabled=data["undo"]),
        ],
        h.div(".node-tools")[_candidates(data), _editor(data["editor"], data["typed"])],
    ]


def _candidates(data: dict[str, Any]) -> h.Node:
    titles = next((list(first["figures"]) for first in data["candidates"]), ["Candidate split"])

    def row(field: int, name: str, cells: h.Node, worthwhile: bool) -> h.Node:
        chosen = field == data["editor"]["field"]
        pick = h.button(
            type="button", data_event=action_json("field", field), aria_pressed=str(chosen).lower()
        )
        return h.tr(class_={"chosen": chosen, "weak": not worthwhile})[
            h.th(".text", scope="row")[pick[name]], cells
        ]

    rows = [
        row(split["field"], split["name"], _figures(split), split["worthwhile"])
        for split in data["candidates"]
    ]
    none = h.td(colspan=str(len(titles)))["none within the limits"]
    rows += [row(field, name, none, False) for field, name in data["others"]]
    head = h.tr[
        h.th(".text", scope="col")["Field"], [h.th(scope="col")[term(title)] for title in titles]
    ]
    return h.div[
        h.div(".table-scroll")[h.table(".figures.candidates")[h.thead[head], h.tbody[rows]]],
        h.p(".note")["Best first. The algorithm would pass over those in italics."],
    ]


def _figures(split: dict[str, Any]) -> h.Node:
    def text(title: str, value: float) -> str:
        if title == "Improvement" and value < 1:
            return f"{value:.4f}"
        return shown(value, FORMATS.get(title, "number"))

    return [h.td[text(title, value)] for title, value in split["figures"].items()]


def _editor(split: dict[str, Any], typed: Typed) -> h.Node:
    def line(label: str, name: str, value: Any, blank: str = "") -> h.Node:
        return h.label[h.span[label], draft_box(name, value, typed, blank)]

    if "cuts" in split:
        controls: h.Node = [
            line("Cut points", "cuts", split["cuts"]),
            h.p(".note")[f"Separate several with spaces. Values here: {split['span']}."],
        ]
    else:
        boxes = [
            line(label, f"group{code}", branch, "the rest")
            for code, label, branch in split["groups"]
        ]
        advice = "Categories with the same number share a branch, as do those left blank."
        controls = [h.p(".note")[advice], h.div(".groups")[boxes]]
    return h.form(".split-form")[
        h.strong[split["name"]],
        controls,
        line("Branch for missing values", "missing", split["missing"], "automatic"),
        action_button("Split on this field", "split", split["field"], submit=True),
    ]
