"""The tools beside a decision list in hand: search, alternatives, a segment's editor, snapshots."""

from typing import Any

import htpy as h

from analytics.methods.interactive import Typed
from analytics.words import count, percent
from components.report.buttons import button, text_box


def draw(data: dict[str, Any]) -> h.Node:
    return [
        h.form(".buttons")[
            button("Find segments", "find", submit=True),
            h.label["at most", text_box("more", data["more"], data["typed"])],
            button("Add a segment", "new"),
            button("Take a snapshot", "snapshot"),
            button("Undo", "undo", enabled=data["undo"]),
        ],
        data["editor"] and _editor(data["editor"], data["typed"]),
        _cards(data["alternatives"], {"load": "Add to the list"}),
        _cards(data["snapshots"], {"restore": "Restore", "forget": "Delete"}),
    ]


def _cards(lists: list[dict[str, Any]], actions: dict[str, str]) -> h.Node:
    cards = [
        h.div(role="group", aria_label=it["name"])[
            h.strong[it["name"]],
            h.p(".note")[
                f"The whole list covers {count(it['cover'], 'training row')}",
                bool(it["cover"]) and f", with probability {percent(it['hits'] / it['cover'])}",
                ".",
            ],
            h.ol[[h.li[rule] for rule in it["rules"]]],
            h.div(".buttons")[[button(label, action, place) for action, label in actions.items()]],
        ]
        for place, it in enumerate(lists)
    ]
    return bool(cards) and h.div(".lists")[cards]


def _editor(segment: dict[str, Any], typed: Typed) -> h.Node:
    chosen = typed.get("field", ())
    fields = [h.option(value=name, selected=name in chosen)[name] for name in segment["fields"]]
    return h.form(".segment-form")[
        h.strong[segment["title"]],
        [_term(place, term, typed) for place, term in enumerate(segment["terms"])],
        h.div(".buttons")[
            h.select(".form-select.form-select-sm", name="field", aria_label="Field")[fields],
            button("Add a condition", "add"),
            button("Save the segment", "save", submit=True),
            button("Cancel", "cancel"),
        ],
    ]


def _term(place: int, term: dict[str, Any], typed: Typed) -> h.Node:
    def tick(name: str, value: str, label: str, on: bool) -> h.Node:
        if "field" in typed:  # this form was sent, and an unticked box sends nothing
            on = value in typed.get(f"{name}{place}", ())
        return h.label[
            h.input(
                ".form-check-input", type="checkbox", name=f"{name}{place}", value=value, checked=on
            ),
            label,
        ]

    ticks = [
        tick("categories", code, label, code in term["categories"])
        for code, label in term.get("choices", ())
    ]
    bounds = [
        h.label[label, text_box(f"{name}{place}", term[name], typed, "any")]
        for name, label in (("above", "above"), ("up_to", "up to"))
    ]
    return h.div(".buttons", role="group", aria_label=term["field"])[
        h.span(".tools")[button(f"Remove {term['field']}", "drop", place, icon="x-lg")],
        h.b[term["field"]],
        [ticks or bounds, tick("missing", "yes", "missing", term["missing"])]
        if "choices" in term
        else "is not an input",
    ]
