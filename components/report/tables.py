"""Tables as HTML, rounded for reading. A copy is rounded too, and a download has every digit."""

from collections.abc import Sequence
from html import escape
from typing import Any

import htpy as h
from markupsafe import Markup
from pydantic_core import to_json

from analytics.base.report import Format, Score, Table
from analytics.printing import MAX_ROWS_SHOWN, column_formats, is_large, shown
from components.report.markup import icon_button, term

SHORT_TEXT = len("2024-12-31 23:59:59")
COPY = Markup(icon_button("copy", "Copy table", data_table="copy"))
SAVE = Markup(icon_button("download", "Download CSV", data_table="save"))


def as_json(value: Any) -> str:
    return to_json(value, inf_nan_mode="null").decode()


def error_html(score: Score) -> h.Node:
    """The standard error, to follow a cross-validated figure."""
    if not (error := shown(score.error, score.format)):
        return None
    if is_large(score, score.values["cv"]):
        error = f"{score.error:,.1f}"
    return h.span(".margin", title="Standard error")[f"± {error}"]


def table_tools(title: str, rows: Sequence[Sequence[Any]]) -> h.Node:
    return h.span(".table-tools", data_title=title, data_rows=as_json(rows))[COPY, SAVE]


def table_html(table: Table) -> h.Node:
    rows = table.rows[:MAX_ROWS_SHOWN]
    columns = [[row[index] for row in rows] for index in range(len(table.columns))]
    formats = column_formats(table)
    is_text = [
        index < table.headers or any(isinstance(value, str) for value in values)
        for index, values in enumerate(columns)
    ]
    # Cells are joined as escaped strings, since a report has thousands.
    head = "".join(
        f'<th scope="col" class="{"text" * text}">{term(name)}</th>'
        for name, text in zip(table.columns, is_text, strict=True)
    )
    body = "".join(_row(table, place, formats, is_text) for place in range(len(rows)))
    markup = Markup(
        f'<table class="figures"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    )
    more = f"The first {MAX_ROWS_SHOWN} of {len(table.rows):,} rows. The download has them all."
    return [
        h.div(".table-scroll", tabindex="0")[markup],
        len(table.rows) > MAX_ROWS_SHOWN and h.p(".note")[more],
    ]


def _row(table: Table, place: int, formats: list[Format], is_text: list[bool]) -> str:
    row, above, cells = table.rows[place], table.rows[place - 1] if place else None, []
    counts = [
        value
        for value, format in zip(row, formats, strict=True)
        if table.shaded and format == "count"
    ]
    for index, value in enumerate(row):
        text = escape(shown(value, formats[index]), quote=False)
        if index < table.headers:
            repeated = (
                index < table.headers - 1 and above and above[: index + 1] == row[: index + 1]
            )
            label = "" if repeated else term(shown(value, formats[index]))
            cells.append(f'<th scope="row" class="{_text_class(text)}">{label}</th>')
        elif table.shaded and formats[index] == "count" and any(counts):
            share = value / sum(counts)
            if captions := table.captions.get(table.columns[index]):
                text += f"<small>{escape(captions[place])}</small>"
            cells.append(f'<td class="shaded" style="--share:{share:.2f}">{text}</td>')
        else:
            kind = f' class="{_text_class(text)}"' if is_text[index] else ""
            cells.append(f"<td{kind}>{text}</td>")
    return f"<tr>{''.join(cells)}</tr>"


def _text_class(text: str) -> str:
    """A date, or anything as short, stays on one line."""
    return "text short" if len(text) <= SHORT_TEXT else "text"
