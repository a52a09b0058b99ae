"""A model, a data set or a report as the output of a notebook's cell. It needs no network.

The report is a page of its own in a frame, so its styles and the notebook's never meet.
"""

import gzip
import sys
from base64 import b64encode
from functools import cache
from pathlib import Path
from typing import Any

import htpy as h
from markupsafe import Markup

from analytics.base.model import Model
from analytics.base.report import Report
from analytics.dataset.dataset import Dataset
from analytics.prepare.explore.audit import audit
from analytics.prepare.explore.listing import row_table
from components.assets import ASSETS, vendor_folder
from components.report.document import POLICY, inline_script
from components.report.report import report_html

HERE = Path(__file__).parent
STYLES = (
    "base",
    "report",
    "cards",
    "tree",
    "networks",
    "rules",
    "explaining",
    "time",
    "prepare",
    "board",
)
SCRIPTS = ("charts", "report", "tree", "rules", "tables", "download")
FIRST_ROWS = 10


class PlotlyCarrier:
    """plotly.js is many times the size of a report, so one output carries it for all the others."""

    def __init__(self) -> None:
        self.shell: Any = None
        self.session: str | None = None  # of the page that runs the cells
        self.running: str | None = None  # the id of the cell that runs, if the notebook gives one
        self.carriers: set[str | None] = set()  # that of the cell whose output has plotly, if any

    def must_carry(self) -> bool:
        """Whether the output that is being made has to. If so, it is taken to."""
        shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
        if not shell or "google.colab" in sys.modules:  # where no output can reach another
            return True
        if shell is not self.shell:
            self.shell, self.carriers = shell, set()
            shell.events.register("pre_run_cell", self._before_cell)
            self._before_cell()
        if self.carriers:
            return False
        self.carriers = {self.running}
        return True

    def _before_cell(self, _: object = None) -> None:
        """A cell loses its output when it is run again, or deleted."""
        message = getattr(self.shell, "parent_header", {})
        request, session = message.get("metadata", {}), message.get("header", {}).get("session")
        if session != self.session:  # the notebook was opened anew, and its cells' ids may differ
            self.session, self.carriers = session, set()
        self.running = request.get("cellId")
        self.carriers -= {self.running, *request.get("deletedCells", ())} - {None}


_carrier = PlotlyCarrier()


def model_output(model: Model) -> h.Node:
    return _output(repr(model), model.full_report)


def dataset_output(data: Dataset) -> h.Node:
    rows = row_table(data, "", None, False, FIRST_ROWS)
    report = Report(sections={"Rows": [rows]})
    if len(data) and data.fields:
        # The audit's reading is about buttons that only the app has.
        report += audit(data).model_copy(update={"readings": []})
    return _output(repr(data), report)


def report_output(report: Report) -> h.Node:
    return _output(repr(report), report)


def _output(title: str, report: Report) -> h.Node:
    """The title stands outside the frame, so it shows even in a notebook that is not trusted."""
    body = Markup(report_html(report))
    has_charts = "<chalk-chart" in body or "<chalk-rules" in body
    page = h.html(lang="en-GB", data_bs_theme="light")[
        h.head[
            h.meta(charset="utf-8"),
            h.meta(http_equiv="Content-Security-Policy", content=POLICY),
            h.style[_styles()],
        ],
        h.body[
            body,
            has_charts and _carrier.must_carry() and _packed_plotly(),
            (h.script[script] for script in _scripts()),
        ],
    ]
    style = "display:block;width:100%;height:36rem;border:0"
    frame = h.iframe(srcdoc=Markup.escape(f"{page}"), title=title, style=style)
    return h.div(style="width:100%")[h.pre(style="white-space:pre-wrap")[title], frame]


@cache
def _styles() -> Markup:
    bootstrap = (vendor_folder("bootstrap") / "css/bootstrap.min.css").read_text("utf-8")
    reset = bootstrap.partition(".lead{")[0]  # its colours and plain elements, before any class
    sheets = [
        *(ASSETS / f"styles/{name}.css" for name in STYLES),
        HERE / "frame.css",
    ]
    return Markup("\n".join([reset, *(path.read_text("utf-8") for path in sheets)]))


@cache
def _scripts() -> list[Markup]:
    paths = [HERE / "frame.js", *(ASSETS / f"scripts/{name}.js" for name in SCRIPTS)]
    return list(map(inline_script, paths))


@cache
def _packed_plotly() -> h.Node:
    packed = gzip.compress((vendor_folder("plotly") / "plotly.min.js").read_bytes(), 6, mtime=0)
    return h.script(id="plotly", type="application/gzip")[b64encode(packed).decode()]
