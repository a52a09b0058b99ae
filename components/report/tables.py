"""Tables as HTML, rounded for reading. Copies and downloads carry every digit."""

from collections.abc import Sequence
from html import escape
from math import isfinite, isnan
from typing import Any

import htpy as h
from markupsafe import Markup
from pydantic_core import to_json

from analytics.base.report import Format, Table
from analytics.words import percent
from components.report.glossary import term

MOST_SHOWN = 500
BUTTONS = Markup(
    "".join(
        str(h.button(type="button", title=label, aria_label=label, data_table=action)[h.i(icon)])
        for action, icon, label in (
            ("copy", ".bi.bi-copy", "Copy table"),
            ("save", ".bi.bi-download", "Download CSV"),
        )
    )
)


def as_json(value: Any) -> str:
    return to_json(value, inf_nan_mode="null").decode()


def shown(value: Any, format: Format = "number") -> str:
    if value is None or (isinstance(value, float) and isnan(value)):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value
    if not isfinite(value):
        return "∞" if value > 0 else "-∞"
    if format == "percent":
        return percent(value)
    if format == "p":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if format == "fine" and 0.001 <= abs(value) < 1:
        return f"{value:.5f}"
    if format == "count" or isinstance(value, int):
        return f"{value:,.0f}" if value == round(value) else f"{value:,.1f}"
    if value and not 0.001 <= abs(value) < 1e12:
        return f"{value:.2e}"
    return f"{value:,.3f}" if abs(value) < 1e5 else f"{value:,.0f}"


def table_tools(title: str, rows: Sequence[Sequence[Any]]) -> h.Node:
    return h.span(".tools", data_title=title, data_rows=as_json(rows))[BUTTONS]


def table_html(table: Table) -> h.Node:
    rows = table.rows[:MOST_SHOWN]
    columns = [[row[place] for row in rows] for place in range(len(table.columns))]
    formats = [_format(table, place, values) for place, values in enumerate(columns)]
    is_text = [
        place < table.headers or any(isinstance(value, str) for value in values)
        for place, values in enumerate(columns)
    ]
    # Cells are joined as escaped strings, since a report has thousands.
    head = "".join(
        f'<th scope="col" class="{"text" * text}">{term(name)}</th>'
        for name, text in zip(table.columns, is_text, strict=True)
    )
    body = "".join(
        _row(table, row, rows[at - 1] if at else None, formats, is_text)
        for at, row in enumerate(rows)
    )
    markup = Markup(
        f'<table class="figures"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    )
    more = f"The first {MOST_SHOWN} of {len(table.rows):,} rows. The download has them all."
    return [
        h.div(".table-scroll", tabindex="0")[markup],
        len(table.rows) > MOST_SHOWN and h.p(".note")[more],
    ]


def _format(table: Table, place: int, values: list[Any]) -> Format:
    name = table.columns[place]
    if name in table.formats or name == "p":
        return table.formats.get(name, "p")
    whole = all(
        isinstance(it, float | int) and (isnan(it) or (abs(it) < 1e12 and it == round(it)))
        for it in values
    )
    return "count" if whole else "number"


def _row(
    table: Table,
    row: list[Any],
    above: list[Any] | None,
    formats: list[Format],
    is_text: list[bool],
) -> str:
    cells = []
    counts = [
        value
        for value, format in zip(row, formats, strict=True)
        if table.shaded and format == "count"
    ]
    for place, value in enumerate(row):
        text = escape(shown(value, formats[place]), quote=False)
        if place < table.headers:
            repeated = (
                place < table.headers - 1 and above and above[: place + 1] == row[: place + 1]
            )
            label = "" if repeated else term(shown(value, formats[place]))
            cells.append(f'<th scope="row" class="text">{label}</th>')
        elif table.shaded and formats[place] == "count" and any(counts):
            cells.append(
                f'<td class="shaded" style="--share:{value / sum(counts):.2f}">{text}</td>'
            )
        else:
            cells.append(f'<td class="text">{text}</td>' if is_text[place] else f"<td>{text}</td>")
    return f"<tr>{''.join(cells)}</tr>"
