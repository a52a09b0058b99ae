from collections.abc import Callable
from functools import partial
from importlib.resources import files

import dash_bootstrap_components as dbc
import htpy as h
from dash import Input, Output, callback, dcc, html

from components.lesson.presets import preset_list
from components.report.glossary import glossary
from components.report.markup import Html
from components.shell.site import Children, Page, Query, heading
from components.shell.tabs import link_tabs


def layout(page: Page, query: Query) -> Children:
    tabs: dict[str, Callable[[], Children]] = {
        "Which method": partial(_article, "which-method"),
        "Glossary": _glossary,
        "Other tools": partial(_article, "other-tools"),
        "Worked examples": preset_list,
    }
    links, content = link_tabs(page, query, tabs)
    return [heading(page, links), html.Article(content, className="card prose")]


def _article(name: str) -> Children:
    return dcc.Markdown(
        files("analytics.teaching").joinpath("guide", f"{name}.md").read_text("utf-8")
    )


def _glossary() -> Children:
    search = dbc.Input(
        id="glossary-search", type="search", value="", placeholder="AUC, odds, lift…"
    )
    return [
        html.Div(html.Label(["Search", search]), className="toolbar"),
        html.Div(id="glossary-terms"),
    ]


@callback(Output("glossary-terms", "children"), Input("glossary-search", "value"))
def search(typed: str | None) -> Children:
    wanted = (typed or "").strip().casefold()
    found = [it for it in glossary().items() if wanted in " ".join(it).casefold()]
    found.sort(key=lambda it: (wanted not in it[0].casefold(), it[0].casefold()))
    if not found:
        return html.P("No term matches.", className="note")
    return Html(h.dl(".glossary")[(h.div[h.dt[name], h.dd[meaning]] for name, meaning in found)])


PAGE = Page(
    "/guide",
    "Guide",
    "Which method to use, and what the words mean.",
    layout,
    "start",
    3,
    "compass",
)
