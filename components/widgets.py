"""Small Dash components that every page uses, and decorators for their callbacks."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, ClassVar

import htpy
from dash import Input, Output, State, callback, ctx, dcc, html
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate

Children = Any  # whatever Dash accepts as `children`


Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class Html(Component):
    """Shows HTML made with htpy, which escapes every string that it is given.

    Reports are drawn this way, not as a Dash component for each cell: it is many times faster,
    and the same HTML serves for the downloaded document. A click on an element with a
    `data-event` attribute sets `event` to {"value", "at"}.
    """

    _namespace = "chalkfit"
    _type = "Html"
    _children_props: ClassVar[list[str]] = []  # type: ignore[misc]
    _base_nodes: ClassVar[list[str]] = []  # type: ignore[misc]

    def __init__(self, content: htpy.Node, **properties: Any) -> None:
        self._prop_names = self.available_properties = ["id", "markup", "event"]
        self._valid_wildcard_attributes = self.available_wildcard_properties = []
        super().__init__(markup=str(htpy.fragment[content]), **properties)


def icon(name: str) -> html.I:
    return html.I(className=f"bi bi-{name}", **{"aria-hidden": "true"})  # type: ignore[arg-type]


def alert(message: Children, tone: str = "danger") -> html.Div:
    return html.Div(message, className=f"alert alert-{tone}", role="alert")


def empty(icon_name: str, text: str, *more: Children) -> html.Div:
    """Stands where there is nothing to show yet, and says why."""
    return html.Div([icon(icon_name), html.P(text), *more], className="empty")


def toolbar(*items: Children) -> html.Div:
    return html.Div(items, className="toolbar")


def note(text: Children) -> html.P:
    return html.P(text, className="note")


def button(label: Children, id: Any, tone: str = "quiet", **more: Any) -> html.Button:
    return html.Button(label, id=id, className=f"btn btn-sm btn-{tone}", **more)


def making_button(label: Children, id: Any, tone: str = "quiet", **more: Any) -> html.Button:
    """A button that makes something new, and only one on a double click."""
    return button(label, id, tone, **more | {"data-once": ""})


def link_button(label: Children, address: str, tone: str = "quiet") -> dcc.Link:
    return dcc.Link(label, href=address, className=f"btn btn-sm btn-{tone}")


def confirm_button(label: Children, id: Any, question: str, tone: str = "quiet") -> Children:
    """A button that asks `question` first. Its callback is declared with `on_confirm`."""
    trigger = html.Button(label, className=f"btn btn-sm btn-{tone}")
    return dcc.ConfirmDialogProvider(trigger, id=id, message=question)


def hidden_label(name: str, *content: Children, **more: Any) -> html.Label:
    """A label for screen readers only."""
    return html.Label([html.Span(name, className="visually-hidden"), *content], **more)


def tile(address: str, title: Children, text: Children, *more: Children) -> dcc.Link:
    return dcc.Link([html.Strong(title), html.Span(text), *more], href=address, className="tile")


def tooltip(text: str, explanation: str) -> html.Span:
    tip: Any = {"data-tip": explanation}
    return html.Span(text, className="term", tabIndex=0, **tip)


def settings_and_results(settings: Children, results: Children = None, **more: Any) -> html.Div:
    """The usual two columns. `more` sets properties of the right-hand one, such as its id."""
    left = html.Section(settings, className="card settings")
    right = html.Section(results, className="results", **more)
    return html.Div([left, right], className="split")


def on_change(
    id: Any, *states: State, prop: str = "value", output: Any = None, **more: Any
) -> Decorator:
    """Call the function with a component's `prop` whenever that changes, and with `states`.

    Its result goes to `output`: an Output, or the id of a component whose children it becomes.
    """
    if isinstance(output, str | dict):
        output = Output(output, "children")
    outputs = [output] if output else []
    return callback(*outputs, Input(id, prop), *states, prevent_initial_call=True, **more)


def on_click(id: Any, *states: State, prop: str = "n_clicks", **more: Any) -> Decorator:
    """As `on_change`, but the function gets only `states`. `ctx.triggered_id` names the button."""

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def if_pressed(_: Any, *values: Any) -> Any:
            if not ctx.triggered[0]["value"]:  # Dash also calls back as a button appears
                raise PreventUpdate
            return function(*values)

        return on_change(id, *states, prop=prop, **more)(if_pressed)

    return register


on_confirm = partial(on_click, prop="submit_n_clicks")
