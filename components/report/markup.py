"""The palette, and small pieces of HTML that views share."""

import re
from functools import lru_cache
from typing import Any

import htpy as h
from markupsafe import Markup, escape

from components.report.glossary import glossary

# Okabe and Ito's colour-blind-safe hues, adjusted to show on light and on dark.
PALETTE = (
    "#2b7fd0", "#e08a00", "#009e73", "#cc79a7", "#d55e00",
    "#56b4e9", "#8e6bd6", "#a39b00", "#a0705a", "#5f8f99",
)  # fmt: skip
GREY = "#8b929c"


def colour(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


def colour_style(index: int) -> str:
    """The style that gives a key or a card its model's or class's colour."""
    return f"--colour:{colour(index)}"


@lru_cache(maxsize=2048)
def term(name: str) -> h.Node:
    """The name, with its explanation on hover or focus if it has one."""
    meaning = glossary().get(name)
    if not meaning:
        return escape(name)
    return Markup(h.span(".term", tabindex="0", data_tip=meaning)[name])


def breakable(text: str) -> Markup:
    """Text that may also wrap within a name such as net_pay or NetPay."""
    return Markup("<wbr>").join(re.split(r"(?<=_)|(?<=[a-z])(?=[A-Z])", text))


def icon_html(name: str) -> h.Node:
    return h.i(f".bi.bi-{name}", aria_hidden="true")


def icon_button(icon: str, label: str, **attributes: Any) -> h.Node:
    attributes = {"type": "button", "title": label, "aria_label": label} | attributes
    return h.button(**attributes)[icon_html(icon)]


def scrolling_table(head: h.Node, rows: h.Node, classes: str = "") -> h.Node:
    table = h.table(f".figures{classes}")[h.thead[head], h.tbody[rows]]
    return h.div(".table-scroll", tabindex="0")[table]
