"""Draws any Report as HTML."""

from collections.abc import Iterable, Sequence
from importlib import import_module

import htpy as h

from analytics.base.partition import PART_NAMES
from analytics.base.report import Block, Chart, Notice, Report, Score, Table, Text
from analytics.discovery import names_under
from analytics.errors import Choice
from analytics.words import count
from components.report.charts import HEIGHT, figure
from components.report.markup import icon_html, term
from components.report.tables import as_json, error_html, shown, table_html, table_tools

HEADLINES = 4
CARD_PARTS = PART_NAMES | {"cv": "CV"}  # a card is narrow
NARROW_TABLE = 5  # columns


def report_html(report: Report, under_cards: h.Node = None) -> h.Node:
    """Headline figures, then what they mean, then the charts and tables."""
    remarks = [notice for notice in report.notices if not notice.warning]
    return h.div(".report")[
        _headlines(report.scores[:HEADLINES]),
        under_cards,
        bool(report.readings) and h.p(".readings")[" ".join(report.readings)],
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
        height = f"height:{drawn['layout']['height']}px"
        chart = h.chalk_chart(data_figure=as_json(drawn), data_title=block.title, style=height)
        return _figure(block.title, block.note, chart, wide=block.wide)
    views = {name.rpartition(".")[2]: name for name in names_under("components.report.views")}
    if block.kind not in views:
        return None
    view = import_module(views[block.kind])
    return _figure(block.title, block.note, view.draw(block.data), wide=True)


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
    return h.figure(class_=["block", {"wide": wide}])[
        bool(title) and h.figcaption[h.span[term(title)], tools],
        bool(note) and h.p(".note")[note],
        body,
    ]


def _headlines(scores: list[Score]) -> h.Node:
    if not scores:
        return None
    folds = max(len(score.folds) for score in scores)
    key = (
        f"CV is cross-validation: the mean over {count(folds, 'fold')} of the training rows, "
        "± its standard error."
    )
    return [h.div(".headlines")[map(_headline, scores)], bool(folds) and h.p(".note.cv-key")[key]]


def short_name(part: str) -> str:
    """To follow a figure."""
    return CARD_PARTS[part] if part == "cv" else PART_NAMES.get(part, part).lower()


def _headline(score: Score) -> h.Node:
    def brief(value: float) -> str:
        if score.format == "number" and 100 <= abs(value) < 1e5:
            return f"{value:,.1f}"
        return shown(value, score.format) or "n/a"

    def figure_of(part: str) -> h.Node:
        return [brief(score.values[part]), error_html(score) if part == "cv" else None]

    *others, main = score.values
    beside = [(CARD_PARTS.get(part, part), figure_of(part)) for part in others]
    if score.baseline is not None:
        beside.append(("No model", brief(score.baseline)))
    return h.div(".headline")[
        h.div(".name")[term(score.name)],
        h.div(".value")[figure_of(main), bool(beside) and h.small[short_name(main)]],
        (h.div(".beside")[h.span[name], h.span[value]] for name, value in beside),
    ]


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
