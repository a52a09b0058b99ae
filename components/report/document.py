"""Chosen models as one HTML file, which needs no server or network and prints well."""

import datetime
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import htpy as h
from markupsafe import Markup

from analytics.base.report import Report, Table
from analytics.evaluate.aligned import ComparedModel
from analytics.words import count
from components.assets import ASSETS, vendor_folder
from components.report.markup import colour_style
from components.report.report import blocks_html, report_html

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
            comparison and h.article[_without_tabs(comparison)],
            comparison and h.p(".note")[OWN_REPORTS],
            (_chapter(model, titled=bool(comparison)) for model in models),
            (h.script[script] for script in (*_scripts(), Markup(UNFOLD))),
        ],
    ]
    return str(page).encode()


def _chapter(model: ComparedModel, *, titled: bool) -> h.Node:
    rows = list(model.settings.items())
    settings = Table(title="Settings", columns=["Setting", "Value"], rows=rows, headers=1)
    return h.article[
        titled and h.h2(".key", style=colour_style(model.colour))[model.name],
        _without_tabs(model.report + Report(sections={"How it was fitted": [settings]})),
    ]


def _without_tabs(report: Report) -> Iterator[h.Node]:
    """The report with a heading for each tab, as on paper."""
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
    own = (ASSETS / "scripts" / name for name in ("charts.js", "report.js", "rules.js"))
    paths = (vendor_folder("plotly") / "plotly.min.js", *own)
    return list(map(inline_script, paths))


def inline_script(path: Path) -> Markup:
    """The file's code, in which nothing can end the element that holds it."""
    return Markup(re.sub(r"(?i)</(?=script)", r"<\\/", path.read_text("utf-8")))
