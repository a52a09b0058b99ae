"""A report as HTML. Its styles are in `assets/styles/paper.css`."""

from base64 import b64encode

import htpy as h
from markupsafe import Markup, escape

from analytics.workspace.my_report.document import ReportDocument
from analytics.workspace.my_report.items import (
    PictureSnapshot,
    ReportHeading,
    ReportParagraph,
    Snapshot,
    SnapshotCell,
    TableSnapshot,
    printable,
)
from components.assets import ASSETS
from components.report.my_report.captions import numbered, origin_lines
from components.report.my_report.paging import WIDTH, picture_parts, shade_of, table_parts

POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
PAGE_STYLE = f"""
@page {{ margin: 20mm; @bottom-center {{ content: counter(page); font: 9pt sans-serif; }} }}
body {{ max-width: {WIDTH}pt; margin: 2em auto; font-family: Arial, sans-serif; }}
.report-sheet {{ font-size: 11pt; }}
@media print {{ body {{ margin: 0 auto; }} body .report-sheet {{ padding: 0; }} }}
"""


def html_file(document: ReportDocument, author: str = "") -> bytes:
    """One file with no script, which needs no server or network."""
    styles = (ASSETS / "styles/paper.css").read_text("utf-8") + PAGE_STYLE
    page = h.html(lang="en-GB")[
        h.head[
            h.meta(charset="utf-8"),
            h.meta(http_equiv="Content-Security-Policy", content=POLICY),
            h.meta(name="viewport", content="width=device-width, initial-scale=1"),
            h.title[document.title],
            h.style[Markup(styles)],
        ],
        h.body[h.main[_article(document, printable(author), level=1)]],
    ]
    return str(page).encode()


def body_html(document: ReportDocument) -> h.Node:
    """To show within a page, under that page's own heading."""
    return _article(document, "", level=2)


def snapshot_html(item: Snapshot, label: str = "", address: str = "") -> h.Node:
    """A picture is written into the HTML, unless it has an `address`."""
    body: h.Node
    if isinstance(item, PictureSnapshot):
        body = _picture(item, address)
    elif isinstance(item, TableSnapshot):
        body = _table(item)
    else:
        body = h.pre[item.text] if item.code else h.p[item.text]
    return h.figure(".snapshot")[
        bool(label or item.title) and h.figcaption[label, item.title],
        body,
        bool(item.note) and h.p(".small-print")[item.note],
        (h.p(".small-print.origin")[line] for line in origin_lines(item.origins)),
    ]


def _article(document: ReportDocument, author: str, level: int) -> h.Node:
    title, heading = h.Element(f"h{level}"), h.Element(f"h{level + 1}")
    parts: list[h.Node] = [title(".title")[document.title], bool(author) and h.p(".author")[author]]
    for item, label, number in numbered(document):
        if isinstance(item, ReportHeading):
            parts.append(heading(".heading", dir="auto")[item.text])
        elif isinstance(item, ReportParagraph):
            parts += [h.p(dir="auto")[line] for line in item.text.splitlines() if line.strip()]
        else:
            parts.append(snapshot_html(item, label and f"{label} {number}. "))
    return h.article(".report-sheet")[parts]


def _picture(picture: PictureSnapshot, address: str) -> h.Node:
    if address:
        across, down = picture.pixels
        style = f"width:{picture.width:.0f}pt;aspect-ratio:{across}/{down}"
        return h.img(src=address, alt=picture.alt, style=style, loading="lazy")
    return [
        h.img(
            src=f"data:image/png;base64,{b64encode(png).decode()}",
            alt="" if place else picture.alt,
            style=f"width:{width:.0f}pt",
        )
        for place, (png, width) in enumerate(picture_parts(picture))
    ]


def _table(table: TableSnapshot) -> h.Node:
    def cell_html(cell: SnapshotCell, span: int, scope: str) -> str:
        """As an escaped string, since a report may have thousands."""
        tag = "th" if scope and cell.text else "td"
        attributes = {
            "scope": tag == "th" and scope,
            "colspan": span > 1 and span,
            "class": ("words " * cell.left + "bold" * cell.bold).strip(),
            "style": cell.shade and f"background:#{shade_of(cell)}",
        }
        given = "".join(f' {name}="{value}"' for name, value in attributes.items() if value)
        return f"<{tag}{given}>{escape(cell.text)}</{tag}>"

    def row_html(row: list[tuple[SnapshotCell, int]], is_head: bool) -> Markup:
        cells = (
            cell_html(cell, span, "col" if is_head else "row" * (at < table.head_columns))
            for at, (cell, span) in enumerate(row)
        )
        return Markup(f"<tr>{''.join(cells)}</tr>")

    return [
        h.div(".wide-table", tabindex="0")[
            h.table(style=f"width:{sum(part.widths):.0f}pt;font-size:{part.type_size / 11:.2f}em")[
                h.thead[(row_html(row, True) for row in part.rows[: table.head_rows])],
                h.tbody[(row_html(row, False) for row in part.rows[table.head_rows :])],
            ]
        ]
        for part in table_parts(table)
    ]
