"""A decision list: a row for each segment, with a bar for its probability."""

from typing import Any

import htpy as h

from analytics.printing import shown
from analytics.words import percent
from components.report.builder_controls import action_button
from components.report.markup import scrolling_table, term


def draw(data: dict[str, Any]) -> h.Node:
    rules, parts, editable = data["rules"], data["parts"], data.get("editable")
    titles = [
        name if part == "training" else f"Test {name.lower()}"
        for part in parts
        for name in ("Cover", "Frequency", "Probability")
    ]

    def figures(span: slice) -> h.Node:
        return [_figures(sum(cover[span]), sum(hits[span])) for cover, hits in parts.values()]

    # A draft's segments that cannot be used keep their places, but have no number or figures.
    aside = data.get("aside", [])
    length = len(rules) + len(aside)
    indices = sorted(set(range(length)) - {index for index, _, _ in aside})
    rows = [
        h.tr(class_={"excluded": excluded})[
            h.th(".text", scope="row")[rank + 1],
            h.td(".text")[
                [h.span(".condition")[condition] for condition in rule or ["every row"]],
                excluded and h.small["excluded"],
                editable and _tools(f"segment {rank + 1}", indices[rank], length, excluded),
            ],
            figures(slice(rank, rank + 1)),
        ]
        for rank, (rule, excluded) in enumerate(zip(rules, data["excluded"], strict=True))
    ]
    for index, fields, reason in aside:
        name = f"segment on {fields}"
        about = [f"A {name} is set aside: {reason}.", _tools(f"the {name}", index, length, None)]
        row = h.tr(".excluded")[h.td, h.td(".text", colspan=str(1 + len(titles)))[about]]
        rows.insert(index, row)
    rows += [
        h.tr[h.th(".text", scope="row", colspan="2")[term(name)], figures(span)]
        for name, span in (("Remainder", slice(-1, None)), ("All rows", slice(None)))
    ]
    head = h.tr[
        h.th(".text", scope="col", colspan="2")[term("Segment")],
        [
            h.th(scope="col", class_={"minor": place % 3 < 2})[term(own)]
            for place, own in enumerate(titles)
        ],
    ]
    return scrolling_table(head, rows, ".segments")


def _figures(cover: float, hits: float) -> h.Node:
    share = (
        h.td(".share", style=f"--share:{hits / cover:.3f}")[percent(hits / cover)]
        if cover
        else h.td
    )
    return [h.td(".minor")[shown(cover, "count")], h.td(".minor")[shown(hits, "count")], share]


def _tools(name: str, index: int, count: int, excluded: bool | None) -> h.Node:
    offers = [
        ("Edit", "edit", "pencil", True),
        ("Move up", "up", "arrow-up", index > 0),
        ("Move down", "down", "arrow-down", index < count - 1),
        ("Include", "exclude", "eye", True)
        if excluded
        else ("Exclude", "exclude", "eye-slash", excluded is not None),
        ("Delete", "delete", "trash", True),
    ]
    return h.span(".tools")[
        [
            action_button(f"{label} {name}", action, index, icon=icon, enabled=enabled)
            for label, action, icon, enabled in offers
        ]
    ]
