"""The node in hand: what to do with it, its candidate fields, and a form for its split."""

from typing import Any

import htpy as h

from analytics.base.report import Format
from analytics.methods.interactive import Typed
from components.report.buttons import button, event, text_box
from components.report.glossary import term
from components.report.tables import shown

FORMATS: dict[str, Format] = {"p": "p", "Adjusted p": "p", "df": "count"}


def draw(data: dict[str, Any]) -> h.Node:
    return [
        h.div(".buttons")[
            button("Grow one level", "level"),
            button("Grow the branch", "branch"),
            data["pruning"] and button("Grow and prune", "pruned"),
            button("Prune here", "prune", enabled=data["prune"]),
            button("Undo", "undo", enabled=data["undo"]),
        ],
        h.div(".node-tools")[_candidates(data), _editor(data["editor"], data["typed"])],
    ]


def _candidates(data: dict[str, Any]) -> h.Node:
    titles = next((list(it["figures"]) for it in data["candidates"]), ["Candidate split"])

    def row(field: int, name: str, cells: h.Node, worthwhile: bool) -> h.Node:
        chosen = field == data["editor"]["field"]
        pick = h.button(
            type="button", data_event=event("field", field), aria_pressed=str(chosen).lower()
        )
        return h.tr(class_={"chosen": chosen, "weak": not worthwhile})[
            h.th(".text", scope="row")[pick[name]], cells
        ]

    rows = [
        row(
            it["field"],
            it["name"],
            [h.td[_figure(*pair)] for pair in it["figures"].items()],
            it["worthwhile"],
        )
        for it in data["candidates"]
    ]
    none = h.td(colspan=str(len(titles)))["none within the limits"]
    rows += [row(field, name, none, False) for field, name in data["others"]]
    head = h.tr[h.th(".text", scope="col")["Field"], [h.th(scope="col")[term(it)] for it in titles]]
    return h.div[
        h.div(".table-scroll")[h.table(".figures.candidates")[h.thead[head], h.tbody[rows]]],
        h.p(".note")["Best first. The algorithm would pass over those in italics."],
    ]


def _figure(title: str, value: float) -> str:
    if title == "Improvement" and value < 1:
        return f"{value:.4f}"
    return shown(value, FORMATS.get(title, "number"))


def _editor(split: dict[str, Any], typed: Typed) -> h.Node:
    def line(label: str, name: str, value: Any, blank: str = "") -> h.Node:
        return h.label[h.span[label], text_box(name, value, typed, blank)]

    if "cuts" in split:
        controls: h.Node = [
            line("Cut points", "cuts", split["cuts"]),
            h.p(".note")[f"Separate several with spaces. Values here: {split['span']}."],
        ]
    else:
        controls = [
            h.p(".note")["Categories with the same number share a branch, as do those left blank."],
            h.div(".groups")[
                [
                    line(label, f"group{code}", way, "the rest")
                    for code, label, way in split["groups"]
                ]
            ],
        ]
    return h.form(".split-form")[
        h.strong[split["name"]],
        controls,
        line("Branch for missing values", "missing", split["missing"], "automatic"),
        button("Split on this field", "split", split["field"], submit=True),
    ]
