"""Draws any Report as HTML."""

from collections.abc import Iterable, Sequence
from importlib import import_module

import htpy as h

from analytics.base.partition import PART_NAMES
from analytics.base.report import Block, Chart, Notice, Report, Score, Table, Text
from analytics.discovery import names_under
from analytics.errors import Choice
from analytics.printing import shown
from components.report.cards import ADD, SAVE, card, chart_html
from components.report.charts import HEIGHT
from components.report.headlines import HEADLINES, headlines_html
from components.report.markup import icon_html
from components.report.tables import table_html, table_tools

NARROW_TABLE = 5  # columns


def report_html(report: Report, *, folded: bool = False) -> h.Node:
    """Headline figures, what they mean, and the charts and tables. `folded` shows one reading."""
    remarks = [notice for notice in report.notices if not notice.warning]
    return h.div(".report")[
        headlines_html(report.scores),
        bool(report.scores or report.readings) and _summary_button(report),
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
        return card(block.title, "", words)
    if isinstance(block, Table):
        tools = table_tools(block.title, [block.columns, *block.rows])
        texts = (cell for row in block.rows[:50] for cell in row if isinstance(cell, str))
        wide = len(block.columns) > NARROW_TABLE or any(len(text) > 28 for text in texts)
        return card(block.title, block.note, table_html(block), wide=wide, tools=tools)
    if isinstance(block, Chart):
        chart = chart_html(block, chart_height)
        return card(block.title, block.note, chart, wide=block.wide, tools=SAVE)
    views = {name.rpartition(".")[2]: name for name in names_under("components.report.views")}
    if block.kind not in views:
        return None
    view = import_module(views[block.kind])
    title, save = block.title or getattr(view, "TITLE", ""), not hasattr(view, "IS_FORM") and SAVE
    is_form = hasattr(view, "IS_FORM") and not hasattr(view, "HAS_TABLE")
    return card(title, block.note, view.draw(block.data), tools=save, is_form=is_form)


def choices_html(choices: Sequence[Choice]) -> h.Node:
    """A button for each choice. They work, and show, only in a lesson's Build tab."""
    buttons = [
        h.button(".btn.btn-sm.btn-quiet", type="button", data_choice=choice.model_dump_json())[
            choice.label
        ]
        for choice in choices
    ]
    return bool(buttons) and h.span(".choices")[buttons]


def _summary_button(report: Report) -> h.Node:
    """Adds the headline figures to My report as a table, with the readings under it."""
    scores = report.scores[:HEADLINES]
    parts = list(dict.fromkeys(part for score in scores for part in score.values))
    parts.sort(key=lambda part: [*PART_NAMES, part].index(part))

    def figure(score: Score, part: str) -> str:
        error = f" ± {shown(score.error, score.format)}" if part == "cv" and score.error else ""
        return shown(score.values.get(part), score.format) + error

    names = [PART_NAMES.get(part, part.capitalize()) for part in parts]
    head = h.tr[h.th(".text")["Measure"], (h.th[name] for name in (*names, "Baseline"))]
    rows = (
        h.tr[
            h.th(".text")[score.name, score.of_class and f" for “{score.of_class}”"],
            (h.td[figure(score, part)] for part in parts),
            h.td[shown(score.baseline, score.format)],
        ]
        for score in scores
    )
    table = bool(scores) and h.table[h.thead[head], h.tbody[rows]]
    return h.span(".tools.beside.summary")[ADD, h.template[table]]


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
