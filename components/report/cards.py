"""The card round a chart, table or diagram, with the buttons that scripts in `assets` answer."""

from typing import Any

import htpy as h
from markupsafe import Markup

from analytics.base.report import Chart
from analytics.workspace.my_report.items import CardOrigin
from components.report.charts import HEIGHT, figure
from components.report.markup import icon_button, term
from components.report.tables import as_json

FILL = icon_button("arrows-fullscreen", "Fill the screen", data_card="fill")
# It shows only within an element that has `origins_attribute`, or on a card that holds one.
ADD = Markup(icon_button("journal-plus", "Add to my report", class_="add-to-report"))
CAPTION = Markup(h.figcaption[h.span["{}"], h.span(".tools")["{}", FILL]])  # made once, for speed
SAVE = Markup("").join(
    h.button(".save", type="button", data_save=kind, title=f"Save as {kind}")[kind]
    for kind in ("PNG", "SVG")
)


def card(
    title: h.Node,
    note: str,
    body: h.Node,
    *,
    wide: bool = True,
    tools: h.Node = None,
    is_form: bool = False,
) -> h.Node:
    """A sentence by itself has no title, and cannot fill the screen. A form cannot go in a report."""
    named = term(title) if isinstance(title, str) else title
    add = None if is_form else ADD
    caption: h.Node = h.span(".tools.beside")[add]
    if title or tools:
        caption = CAPTION.format(h.fragment[named], h.fragment[tools, add])
    return h.figure(class_="block wide" if wide else "block")[
        caption, body, bool(note) and h.p(".note")[note]
    ]


def origins_attribute(*origins: CardOrigin) -> dict[str, Any]:
    """Says where the cards within an element come from, unless a nearer element says otherwise."""
    return {"data-origins": as_json(origins)}


def chart_html(chart: Chart, height: int = HEIGHT) -> h.Node:
    """Its height is a style, so that it can grow with the type and with its card."""
    drawn = figure(chart, height)
    style = f"--height:{drawn['layout'].pop('height')}"
    return h.chalk_chart(data_figure=as_json(drawn), style=style)
