"""The tools for building a decision list by hand: search, alternatives, an editor, snapshots."""

from typing import Any

import htpy as h

from analytics.methods.interactive import Typed
from analytics.words import count, percent
from components.report.builder_controls import action_button, draft_box

IS_FORM = True


def draw(data: dict[str, Any]) -> h.Node:
    return [
        h.form(".buttons")[
            action_button("Find segments", "find", submit=True),
            h.label["at most", draft_box("more", data["more"], data["typed"])],
            action_button("Add a segment", "new"),
            action_button("Take a snapshot", "snapshot"),
            action_button("Undo", "undo", enabled=data["undo"]),
        ],
        data["editor"] and _editor(data["editor"], data["typed"]),
        _cards(data["alternatives"], {"load": "Add to the list"}),
        _cards(data["snapshots"], {"restore": "Restore", "forget": "Delete"}),
    ]


def _cards(lists: list[dict[str, Any]], actions: dict[str, str]) -> h.Node:
    cards = [
        h.div(role="group", aria_label=listing["name"])[
            h.strong[listing["name"]],
            h.p(".note")[
                f"The whole list covers {count(listing['cover'], 'training row')}",
                bool(listing["cover"])
                and f", with probability {percent(listing['hits'] / listing['cover'])}",
                ".",
            ],
            h.ol[[h.li[rule] for rule in listing["rules"]]],
            h.div(".buttons")[
                [action_button(label, action, index) for action, label in actions.items()]
            ],
        ]
        for index, listing in enumerate(lists)
    ]
    return bool(cards) and h.div(".lists")[cards]


def _editor(segment: dict[str, Any], typed: Typed) -> h.Node:
    chosen = typed.get("field", ())
    fields = [h.option(value=name, selected=name in chosen)[name] for name in segment["fields"]]
    return h.form(".segment-form")[
        h.strong[segment["title"]],
        [_condition(index, term, typed) for index, term in enumerate(segment["terms"])],
        h.div(".buttons")[
            h.select(".form-select.form-select-sm", name="field", aria_label="Field")[fields],
            action_button("Add a condition", "add"),
            action_button("Save the segment", "save", submit=True),
            action_button("Cancel", "cancel"),
        ],
    ]


def _condition(index: int, term: dict[str, Any], typed: Typed) -> h.Node:
    def tick(name: str, value: str, label: str, on: bool) -> h.Node:
        if "field" in typed:  # this form was sent, and an unticked box sends nothing
            on = value in typed.get(f"{name}{index}", ())
        return h.label[
            h.input(
                ".form-check-input", type="checkbox", name=f"{name}{index}", value=value, checked=on
            ),
            label,
        ]

    ticks = [
        tick("categories", code, label, code in term["categories"])
        for code, label in term.get("choices", ())
    ]
    bounds = [
        h.label[label, draft_box(f"{name}{index}", term[name], typed, "any")]
        for name, label in (("above", "above"), ("up_to", "up to"))
    ]
    return h.div(".buttons", role="group", aria_label=term["field"])[
        h.span(".tools")[action_button(f"Remove {term['field']}", "drop", index, icon="x-lg")],
        h.b[term["field"]],
        [ticks or bounds, tick("missing", "yes", "missing", term["missing"])]
        if "choices" in term
        else "is not an input",
    ]
