"""The page on which a report is written. `assets/scripts/my_report/editor.js` works its controls."""

import hashlib
from collections.abc import Iterator

import htpy as h
from dash import dcc, html, remount

from analytics.classroom.homework.assignments import assignments_of
from analytics.workspace.my_report.document import UNTITLED
from analytics.workspace.my_report.editing import MyReport
from analytics.workspace.my_report.items import (
    LONGEST_HEADING,
    LONGEST_PARAGRAPH,
    ReportHeading,
    ReportItem,
    ReportParagraph,
)
from components.report.markup import icon_button, icon_html
from components.report.my_report import docx_file, html_file
from components.report.my_report.web import snapshot_html
from components.server.context import current_user, visitor, visitors_class
from components.shell.downloads import offer_download
from components.shell.page import Page, Query, heading
from components.widgets import Children, Html, link_button, on_change, toolbar
from pages.homework.common import address

DOWNLOADS = {"docx": "Word file", "html": "Web page, to print"}
BUTTON = ".btn.btn-sm.btn-quiet"


def layout(page: Page, query: Query) -> Children:
    report = MyReport(current_user())
    downloads = (
        h.button(BUTTON, type="button", data_format=suffix)[icon_html("download"), f" {label}"]
        for suffix, label in DOWNLOADS.items()
    )
    advice = h.div(".empty")[
        icon_html("journal-plus"),
        h.p[
            "Press this sign, “Add to my report”, on any chart, table or diagram in a lesson or on "
            "the board. Then write between them here."
        ],
    ]
    # The browser keeps unsaved text under this key, so that it never reaches another's report.
    key = hashlib.sha256(f"report {report.owner}".encode()).hexdigest()[:16]
    editor = h.chalk_report(data_key=key)[
        h.div(".toolbar")[downloads, h.span(role="status")],
        _line_box("title", report.title, "Title", UNTITLED),
        h.ol(aria_label="Items")[rows_html(report)],
        advice,
        h.footer[
            h.button(BUTTON, type="button", data_do="heading")["Add a heading"],
            h.button(BUTTON, type="button", data_do="paragraph")["Add a paragraph"],
            h.button(BUTTON, type="button", data_do="remove")["Remove everything"],
        ],
    ]
    hand_in = (link_button(f"Hand it in for {title}", address) for title, address in _wanted_by())
    file = html.Div([dcc.Store(id="my-report-format"), html.Div(id="my-report-file")])
    return [heading(page, toolbar(remount(file), *hand_in)), remount(Html(editor))]


@on_change("my-report-format", prop="data", output="my-report-file")
def download(asked: dict[str, str] | None) -> Children:
    """`editor.js` asks for a file once it has saved the last word typed."""
    if not asked:
        return None
    report, student = MyReport(current_user()), visitor().student
    write, suffix = (docx_file, "docx") if asked["suffix"] == "docx" else (html_file, "html")
    author, title = student.nickname if student else "", report.title.strip() or UNTITLED
    return offer_download(
        f"{title[:60].rstrip('?')}.{suffix}",
        lambda job: job.call(job.downloading(write), report.document(), author),
    )


def _wanted_by() -> Iterator[tuple[str, str]]:
    """The title and address of each assignment that asks this student for a report."""
    room = visitors_class() if visitor().student else None
    for assignment in assignments_of(room, released=True) if room else ():
        record = assignment.record
        if not record.marks_released and any(own.kind == "report" for own in record.questions):
            yield record.title, address(record.id)


def rows_html(report: MyReport) -> h.Node:
    return [row_html(id, item) for id, item in report.items().items()]


def row_html(id: str, item: ReportItem) -> h.Node:
    content: h.Node
    if isinstance(item, ReportHeading):
        name, content = "Heading", _line_box(id, item.text, "Heading", "A heading")
    elif isinstance(item, ReportParagraph):
        box = h.textarea(
            ".form-control",
            name=id,
            maxlength=LONGEST_PARAGRAPH,
            aria_label="Paragraph",
            placeholder="Your own words",
            dir="auto",
        )
        # HTML drops one new line at the start of a box, so one is given.
        name, content = "Paragraph", box["\n", item.text]
    else:
        snapshot = snapshot_html(item, address=f"/report/pictures/{id}.png")
        name, content = item.title or "Text", h.div(".report-sheet")[snapshot]
    tools = h.div(".tools.item-tools", role="group", aria_label=f"Arrange: {name}")[
        (
            h.button(type="button", data_do=kind, aria_label=f"Insert a {kind} above")[f"+ {label}"]
            for kind, label in (("heading", "Heading"), ("paragraph", "Paragraph"))
        ),
        icon_button("arrow-up", "Move up", data_do="up"),
        icon_button("arrow-down", "Move down", data_do="down"),
        icon_button("trash", "Remove", data_do="remove"),
    ]
    return h.li(data_id=id)[tools, content]


def _line_box(name: str, text: str, label: str, placeholder: str) -> h.Node:
    return h.input(
        ".form-control",
        name=name,
        value=text,
        maxlength=LONGEST_HEADING,
        aria_label=label,
        placeholder=placeholder,
        autocomplete="off",
        dir="auto",
    )


PAGE = Page(
    path="/report",
    title="My report",
    summary="Your charts and tables, with your own words between them.",
    layout=layout,
    order=6,
    icon="journal-text",
)
