"""The card round a chart, table or diagram, with the buttons that `cards.js` and `pictures.js` answer."""

import htpy as h
from markupsafe import Markup

from analytics.base.report import Chart
from components.report.charts import HEIGHT, figure
from components.report.markup import icon_button, term
from components.report.tables import as_json

FILL = icon_button("arrows-fullscreen", "Fill the screen", data_card="fill")
CAPTION = Markup(h.figcaption[h.span["{}"], h.span(".tools")["{}", FILL]])  # made once, for speed
SAVE = Markup("").join(
    h.button(".save", type="button", data_save=kind, title=f"Save as {kind}")[kind]
    for kind in ("PNG", "SVG")
)


def card(
    title: h.Node, note: str, body: h.Node, *, wide: bool = True, tools: h.Node = None
) -> h.Node:
    """A sentence by itself has no title, and so no buttons."""
    named = term(title) if isinstance(title, str) else title
    caption = bool(title or tools) and CAPTION.format(h.fragment[named], h.fragment[tools])
    return h.figure(class_="block wide" if wide else "block")[
        caption, body, bool(note) and h.p(".note")[note]
    ]


def chart_html(chart: Chart, height: int = HEIGHT) -> h.Node:
    """Its height is a style, so that it can grow with the type and with its card."""
    drawn = figure(chart, height)
    style = f"--height:{drawn['layout'].pop('height')}"
    return h.chalk_chart(data_figure=as_json(drawn), style=style)
