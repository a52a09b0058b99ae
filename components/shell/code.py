"""The panel "Show the code", which goes under a result, a recipe or a combined table."""

from typing import Any

import htpy as h
from dash import MATCH, ctx, html, remount

from analytics.export.python.files import NOTEBOOK, SCRIPT
from analytics.workspace.code import model_code, recipe_code, table_code
from components.report.markup import icon_html
from components.server.context import current_user
from components.shell.downloads import offer_download
from components.shell.progress import show_job
from components.widgets import Children, Html, button, icon, note, on_click, toolbar

WRITERS = {"model": model_code, "recipe": recipe_code, "table": table_code}
FILES = {"script": SCRIPT, "notebook": NOTEBOOK}
ABOUT = "The same analysis with pandas, scikit-learn and the like. A download brings the data too."


def code_panel(kind: str, id: str) -> Children:
    """`id` is a model's or a data set's. The code is written each time that the panel is opened."""
    summary = html.Summary([icon("code-slash"), " Show the code"], id=_id("open", kind, id))
    downloads = (
        button([icon("download"), f" {name.capitalize()}"], _id(name, kind, id)) for name in FILES
    )
    parts = [
        summary,
        toolbar(note(ABOUT), *downloads),
        *(html.Div(id=_id(f"{part}-result", kind, id)) for part in (*FILES, "open")),
    ]
    return remount(html.Details(parts, className="card code-panel"))


def _id(part: str, kind: Any, id: Any) -> dict[str, Any]:
    return {"code": part, "of": kind, "id": id}


def _listing(text: str) -> Children:
    lines = (h.i[line] if line.lstrip().startswith("#") else line for line in text.splitlines(True))
    copy = h.button(".btn.btn-sm.btn-quiet", type="button", data_copy=True)[
        icon_html("copy"), " Copy"
    ]
    return Html(h.div(".listing")[copy, h.pre(tabindex="0", aria_label="Python code")[lines]])


@on_click(_id("open", MATCH, MATCH), output=_id("open-result", MATCH, MATCH))
def show_code() -> Children:
    user, asked = current_user(), ctx.triggered_id
    job = user.start(lambda job: WRITERS[asked["of"]](user, job, asked["id"]), slot="code")
    return show_job(job, _listing, "Writing the code")


def download_code() -> Children:
    user, asked = current_user(), ctx.triggered_id
    write, file = WRITERS[asked["of"]], FILES[asked["code"]]
    return offer_download(f"{file}.zip", lambda job: write(user, job, asked["id"], file))


for name in FILES:
    on_click(_id(name, MATCH, MATCH), output=_id(f"{name}-result", MATCH, MATCH))(download_code)
