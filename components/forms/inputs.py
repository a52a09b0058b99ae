"""The basic inputs: lists to choose from, text boxes, and their labels."""

from collections.abc import Iterable, Mapping
from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html, set_props

from components.widgets import Children, tooltip

Choices = Mapping[Any, str] | Iterable[str]  # labels by value, or values that are their own labels


def names_by_id(records: Iterable[Any]) -> dict[str, str]:
    return {record.id: record.name for record in records}


def select_options(choices: Choices) -> list[Any]:
    labels = choices if isinstance(choices, Mapping) else {name: name for name in choices}
    return [{"value": value, "label": label} for value, label in labels.items()]


def select(id: Any, choices: Choices, value: Any, blank: str | None = None) -> dbc.Select:
    """A list to choose one from. With `blank`, its first line chooses nothing."""
    options = [option | {"value": str(option["value"])} for option in select_options(choices)]
    known = str(value) if any(option["value"] == str(value) for option in options) else ""
    if blank is not None:
        options.insert(0, {"value": "", "label": blank})
    return dbc.Select(
        options, known, id=id, size="sm", placeholder=blank or ("" if known else "choose")
    )


def button_row(id: Any, choices: Choices, value: Any) -> dbc.RadioItems:
    """Choices that are all in view, of which one is pressed."""
    options = select_options(choices)
    return dbc.RadioItems(options, value, id=id, className="button-row", inputClassName="btn-check")


def multi_select(id: Any, choices: Choices, values: Iterable[str], blank: str) -> dcc.Dropdown:
    options = select_options(choices)
    offered = {option["value"] for option in options}
    known = [value for value in values if value in offered]
    return dcc.Dropdown(options, known, id=id, multi=True, placeholder=blank, maxHeight=320)


def set_choices(id: str, choices: Choices, value: Any) -> None:
    set_props(id, {"options": select_options(choices), "value": value})


def text_box(id: Any, value: Any, blank: str = "", **more: Any) -> dbc.Input:
    """A box for text, or for numbers: a slip then reaches validation instead of vanishing."""
    items = value if isinstance(value, list | tuple) else [] if value is None else [value]
    text = ", ".join(f"{item:.15g}" if isinstance(item, float) else str(item) for item in items)
    return dbc.Input(id=id, value=text, placeholder=blank, size="sm", autocomplete="off", **more)


def labelled(
    title: str, help: str, control: Children, *, stacked: bool = False, **more: Any
) -> Children:
    name = tooltip(title, help) if help else html.Span(title)
    if stacked:
        named: Any = {"aria-label": title, **more}
        return html.Div([name, control], className="setting stacked", role="group", **named)
    return html.Label([name, control], className="setting", **more)


def labelled_pairs(rows: Iterable[tuple[str, Children]]) -> Children:
    """Several named controls that together set one option."""
    labels = [
        (html.Div if isinstance(control, dbc.Checklist) else html.Label)([html.Span(name), control])
        for name, control in rows
    ]
    return html.Div(labels, className="pairs") if labels else None
