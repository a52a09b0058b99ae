"""The Guide: which method to use, a glossary, and the worked examples."""

import re
from functools import partial
from importlib.resources import files

import dash_bootstrap_components as dbc
import htpy as h
from dash import Input, Output, callback, dcc, html

from components.lesson.worked_examples import example_table
from components.report.glossary import glossary
from components.shell.page import Page, Query, Tabs, heading, link_tabs
from components.widgets import Children, Html, note, toolbar


def layout(page: Page, query: Query) -> Children:
    tabs: Tabs = {
        "Which method": partial(_article, "which-method"),
        "Glossary": _glossary,
        "Other tools": partial(_article, "other-tools"),
        "Worked examples": example_table,
    }
    links, content = link_tabs(page, query, tabs)
    return [heading(page, links), html.Article(content, className="card prose guide")]


def _article(name: str) -> Children:
    path = files("analytics.teaching") / "guide" / f"{name}.md"
    sections = re.split(r"\n(?=#)", path.read_text("utf-8"))
    return [dcc.Markdown(section, style=_column_names(section)) for section in sections]


def _column_names(section: str) -> dict[str, str]:
    """Those of the section's table, for the stylesheet. A phone shows them beside each cell."""
    head = next((line for line in section.splitlines() if line.startswith("|")), "")
    names = enumerate(head.split("|")[1:-1], 1)
    return {f"--column-{number}": f'"{name.strip()}: "' for number, name in names}


def _glossary() -> Children:
    search = dbc.Input(
        id="glossary-search", type="search", value="", placeholder="AUC, odds, lift…"
    )
    return [toolbar(html.Label(["Search", search])), html.Div(id="glossary-terms")]


@callback(Output("glossary-terms", "children"), Input("glossary-search", "value"))
def search(typed: str | None) -> Children:
    wanted = (typed or "").strip().casefold()
    found = [item for item in glossary().items() if wanted in " ".join(item).casefold()]
    found.sort(key=lambda item: (wanted not in item[0].casefold(), item[0].casefold()))
    if not found:
        return note("No term matches.")
    return Html(h.dl(".glossary")[(h.div[h.dt[name], h.dd[meaning]] for name, meaning in found)])


PAGE = Page(
    path="/guide",
    title="Guide",
    summary="Which method to use, and what the words mean.",
    layout=layout,
    order=3,
    icon="compass",
)
