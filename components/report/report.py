"""Draws any Report as HTML."""

from collections.abc import Iterable, Sequence
from importlib import import_module

import htpy as h
from markupsafe import Markup

from analytics.base.report import Block, Chart, Notice, Report, Table, Text
from analytics.discovery import names_under
from analytics.errors import Choice
from components.report.charts import HEIGHT, figure
from components.report.headlines import headlines_html
from components.report.markup import icon_button, icon_html, term
from components.report.tables import as_json, table_html, table_tools

NARROW_TABLE = 5  # columns
FORMS = ("audit", "basket_rules", "list_tools", "node", "profit_form")  # views that are no picture
FILL = Markup(icon_button("arrows-fullscreen", "Fill the screen", data_card="fill"))
SAVE = Markup("").join(
    h.button(".save", type="button", data_save=kind, title=f"Save as {kind}")[kind]
    for kind in ("PNG", "SVG")
)


def report_html(report: Report, *, folded: bool = False) -> h.Node:
    """Headline figures, what they mean, and the charts and tables. `folded` shows one reading."""
    remarks = [notice for notice in report.notices if not notice.warning]
    return h.div(".report")[
        headlines_html(report.scores),
        _readings(report.readings, folded),
        (block_html(notice) for notice in report.notices if notice.warning),
        _tabs(report),
        bool(remarks) and h.div(".remarks")[map(block_html, remarks)],
    ]


def blocks_html(blocks: Iterable[Block], chart_height: int = HEIGHT) -> h.Node:
    return h.div(".blocks")[(block_html(block, chart_height) for block in blocks)]


def block_html(block: Block, chart_height: int = HEIGHT) -> h.Node:
    if isinstance(block, Notice):
        sign = "exclamation-triangle-fill" if block.warning else "info-circle"
        return h.p(class_=["notice", {"warning": block.warning}])[
            icon_html(sign), h.span[block.text, choices_html(block.choices)]
        ]
    if isinstance(block, Text):
        words = h.pre(tabindex="0")[block.text] if block.code else h.p[block.text]
        return _figure(block.title, "", words, wide=True)
    if isinstance(block, Table):
        tools = table_tools(block.title, [block.columns, *block.rows])
        texts = (cell for row in block.rows[:50] for cell in row if isinstance(cell, str))
        wide = len(block.columns) > NARROW_TABLE or any(len(text) > 28 for text in texts)
        return _figure(block.title, block.note, table_html(block), wide=wide, tools=tools)
    if isinstance(block, Chart):
        drawn = figure(block, chart_height)
        height = f"--height:{drawn['layout'].pop('height')}"
        chart = h.chalk_chart(data_figure=as_json(drawn), style=height)
        return _figure(block.title, block.note, chart, wide=block.wide, tools=SAVE)
    views = {name.rpartition(".")[2]: name for name in names_under("components.report.views")}
    if block.kind not in views:
        return None
    view = import_module(views[block.kind])
    save = None if block.kind in FORMS else SAVE
    return _figure(block.title, block.note, view.draw(block.data), wide=True, tools=save)


def choices_html(choices: Sequence[Choice]) -> h.Node:
    """A button for each choice. They work, and show, only in a lesson's Build tab."""
    buttons = [
        h.button(".btn.btn-sm.btn-quiet", type="button", data_choice=choice.model_dump_json())[
            choice.label
        ]
        for choice in choices
    ]
    return bool(buttons) and h.span(".choices")[buttons]


def _figure(title: str, note: str, body: h.Node, *, wide: bool, tools: h.Node = None) -> h.Node:
    """A card. A sentence by itself has no caption, and so no tools."""
    caption = h.figcaption[h.span[term(title)], h.span(".tools")[tools, FILL]]
    return h.figure(class_=["block", {"wide": wide}])[
        bool(title or tools) and caption, body, bool(note) and h.p(".note")[note]
    ]


def _readings(readings: list[str], folded: bool) -> h.Node:
    if not (folded and readings[1:]):
        return bool(readings) and h.p(".readings")[" ".join(readings)]
    return h.details(".readings")[h.summary[readings[0], " "], " ".join(readings[1:])]


def _tabs(report: Report) -> h.Node:
    sections = {title: blocks for title, blocks in report.sections.items() if blocks}
    if len(sections) < 2:
        return blocks_html(report.blocks)
    return h.chalk_tabs[
        h.div(".tab-list", role="tablist")[
            (h.button(type="button", role="tab")[title] for title in sections)
        ],
        (
            h.section(role="tabpanel", aria_label=title, hidden=True)[blocks_html(blocks)]
            for title, blocks in sections.items()
        ),
    ]
