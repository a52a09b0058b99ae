"""Chosen models as one HTML file, which needs no server or network and prints well."""

import datetime
import re
from collections.abc import Iterator, Sequence
from functools import cache

import dash_bootstrap_components as dbc
import htpy as h
from dash import MATCH, Input, Output, State, callback, ctx, dcc, html, no_update, remount
from markupsafe import Markup

from analytics.base.report import Report, Table
from analytics.errors import InputError
from analytics.evaluate.aligned import ComparedModel
from analytics.evaluate.comparison import SummaryQuestion
from analytics.jobs.jobs import Job
from analytics.words import count
from analytics.workspace.comparisons import ComparisonScope, ask_board
from components.report.charts import colour
from components.report.glossary import ASSETS
from components.report.report import blocks_html, report_html
from components.server.flask_app import current_user, vendor_folder
from components.shell.downloads import offer
from components.shell.site import Children, icon
from pages.board.comparisons import chosen_scope

POLICY = (
    "default-src data: blob:; style-src 'unsafe-inline'; script-src 'unsafe-inline' 'unsafe-eval'"
)
OWN_REPORTS = "Each model's own report follows, with the rows and the class that it was fitted for."
# Nothing can be clicked open on paper. A tree that is then too wide is turned on its side.
UNFOLD = """
for (const fold of document.querySelectorAll("details")) fold.open = true;
for (const tree of document.querySelectorAll("chalk-tree .tree"))
  if (tree.scrollWidth > tree.clientWidth) tree.closest("chalk-tree").classList.add("sideways");
"""


def report_control(ids: Sequence[str], place: str = "board") -> Children:
    """A button that downloads the report of these models."""
    control = html.Div(
        [
            dcc.Store(id={"document": "ids", "place": place}, data=list(ids)),
            dbc.Button(
                [icon("printer"), " Report"],
                id={"document": "button", "place": place},
                title="One HTML file, to print or hand in",
                size="sm",
                color="quiet",
            ),
            html.Div(id={"document": "status", "place": place}),
        ],
        className="with-download",
    )
    return remount(control)  # or a redraw would keep the last click, and download again


def document(models: Sequence[ComparedModel], comparison: Report | None) -> bytes:
    title = f"A comparison of {count(len(models), 'model')}" if len(models) > 1 else models[0].name
    page = h.html(lang="en-GB", data_bs_theme="light")[
        h.head[
            h.meta(charset="utf-8"),
            h.meta(http_equiv="Content-Security-Policy", content=POLICY),
            h.title[title],
            h.style[_styles()],
        ],
        h.body(".document")[
            h.h1[title],
            h.p(".note")[f"Made with Chalkfit on {datetime.date.today():%d %B %Y}"],
            comparison and h.article[_laid_out(comparison)],
            comparison and h.p(".note")[OWN_REPORTS],
            (_chapter(model, titled=bool(comparison)) for model in models),
            (h.script[it] for it in (*_scripts(), Markup(UNFOLD))),
        ],
    ]
    return str(page).encode()


def _chapter(model: ComparedModel, *, titled: bool) -> h.Node:
    rows = list(model.settings.items())
    settings = Table(title="Settings", columns=["Setting", "Value"], rows=rows, headers=1)
    return h.article[
        titled and h.h2(".key", style=f"--colour:{colour(model.colour)}")[model.name],
        _laid_out(model.report + Report(sections={"How it was fitted": [settings]})),
    ]


def _laid_out(report: Report) -> Iterator[h.Node]:
    """Paper has no tabs, so each becomes a heading."""
    yield report_html(report.model_copy(update={"sections": {}}))
    for title, blocks in report.sections.items():
        if blocks:
            yield [h.h3[title], blocks_html(blocks)]


@cache
def _styles() -> Markup:
    sheets = [
        vendor_folder("bootstrap") / "css/bootstrap.min.css",
        *sorted(ASSETS.glob("styles/*.css")),
    ]
    return Markup("\n".join(path.read_text("utf-8") for path in sheets))


@cache
def _scripts() -> list[Markup]:
    paths = (vendor_folder("plotly") / "plotly.min.js", ASSETS / "scripts/report.js")
    return [Markup(re.sub(r"(?i)</(?=script)", r"<\\/", it.read_text("utf-8"))) for it in paths]


@callback(
    Output({"document": "status", "place": MATCH}, "children"),
    Input({"document": "button", "place": MATCH}, "n_clicks"),
    State({"document": "ids", "place": MATCH}, "data"),
    prevent_initial_call=True,
)
def download(clicks: int | None, ids: list[str]) -> Children:
    if not clicks:
        return no_update
    mine = current_user()
    if not (models := mine.board.contenders(ids)):
        raise InputError("Tick at least one model for the report.")
    scope = (
        chosen_scope(mine, ids) if ctx.outputs_list["id"]["place"] == "board" else ComparisonScope()
    )

    def script(job: Job) -> bytes:
        has_summary = len(ids) > 1 or scope.changed()
        return document(
            models, ask_board(job, mine, ids, SummaryQuestion(), scope) if has_summary else None
        )

    job = mine.start(script)
    return offer(job, f"{models[0].name if len(models) == 1 else 'Chalkfit report'}.html")
