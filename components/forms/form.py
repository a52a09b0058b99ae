"""A form for any Options class, and its values read back."""

import json
import re
from collections.abc import Mapping, Sequence
from types import NoneType
from typing import Any, Literal, get_args, get_origin
from urllib.parse import unquote

from dash import ALL, MATCH, ClientsideFunction, Input, Output, clientside_callback, ctx, html

from analytics.base.options import Options
from components.forms import controls as plain
from components.forms import method_controls
from components.forms.controls import AS_JSON, BESIDE_SLIDER, Context, Slot, types_of
from components.shell.site import Children

STACKED = ("fields", "references", "per_class", "costs", "case", "slider", "variants")
CONTROLS = plain.CONTROLS | method_controls.CONTROLS


def form(
    name: str,
    options: type[Options],
    values: Mapping[str, Any],
    context: Context,
    *,
    flat: bool = False,
) -> Children:
    """Basic options first, expert ones folded unless `flat`. `name` tells this form from others."""
    declared = options.model_fields
    values = {key: None if it.is_required() else it.default for key, it in declared.items()} | dict(
        values
    )
    rows: dict[bool, list[Children]] = {False: [], True: []}
    for key in declared:
        slot = Slot(name, options, key, values, context)
        if slot.suits() and (control := CONTROLS[slot.hint.widget](slot)) is not None:
            rows[slot.hint.expert and not flat].append(_row(slot, control))
    folded = html.Details([html.Summary("Expert settings"), *rows[True]], className="expert")
    return [*rows[False], folded if rows[True] else None]


def labelled(
    title: str, help: str, control: Children, *, stacked: bool = False, **more: Any
) -> Children:
    tip: Any = {"data-tip": help}
    name = html.Span(title, className="term", tabIndex=0, **tip) if help else html.Span(title)
    if stacked:
        named: Any = {"aria-label": title, **more}
        return html.Div([name, control], className="setting stacked", role="group", **named)
    return html.Label([name, control], className="setting", **more)


def controls(name: str) -> dict[str, Any]:
    """The id pattern of a form's controls, for `Input(controls("x"), "value")` or `State`."""
    return {"form": name, "option": ALL, "part": ALL}


def read_form(name: str, options: type[Options]) -> dict[str, Any]:
    """The form's values in the current callback, ready for `options.parse`."""
    values: dict[str, Any] = {}
    for group in (*ctx.inputs_list, *ctx.states_list):
        for control in group if isinstance(group, list) else ():
            key, value = control["id"].get("option"), control.get("value")
            if control["id"].get("form") != name or key not in options.model_fields:
                continue
            if control["id"]["part"] == AS_JSON:
                if value:
                    values[key] = json.loads(value[0])
                continue
            if not control["id"]["part"].startswith("/"):
                values[key] = _typed(value, types_of(options, key), options.hint(key).separator)
                continue
            *path, last = map(unquote, control["id"]["part"].split("/")[1:])
            level = values.setdefault(key, {})
            if value not in (None, "", []):
                for step in path:
                    level = level.setdefault(step, {})
                level[last] = value
    return values


def _typed(value: Any, types: Sequence[Any], separator: str | None) -> Any:
    """Numbers, and lists of them, stay as they were typed: the options read them."""
    if isinstance(value, str) and not value.strip(" ") and get_origin(types[0]) is not Literal:
        value = ""
    if value in (None, "", []) and NoneType in types:
        return None
    if get_origin(types[0]) is Literal:
        return next((choice for choice in get_args(types[0]) if str(choice) == value), value)
    if get_origin(types[0]) is tuple and not isinstance(value, list):
        if value and get_args(types[0])[0] is not str:
            return value
        return list(filter(None, re.split(separator or r"\s*,\s*", (value or "").strip())))
    return value


def _as_text(value: Any) -> str:
    """As `hideUnusedOptions` sees a value in the browser."""
    return json.dumps(None if value == "" else value).strip('"')


def _row(slot: Slot, control: Children) -> Children:
    declared = slot.options.model_fields[slot.name]
    when = {
        other: [_as_text(it) for it in (wanted if isinstance(wanted, list) else [wanted])]
        for other, wanted in slot.hint.when.items()
    }
    more: dict[str, Any] = {}
    if when:
        more = {
            "id": {"form": slot.form, "row": slot.name, "when": json.dumps(when).encode().hex()},
            "hidden": any(_as_text(slot.values.get(it)) not in when[it] for it in when),
        }
    stacked = slot.hint.widget in STACKED or getattr(control, "multi", False)
    return labelled(
        declared.title or slot.name, declared.description or "", control, stacked=stacked, **more
    )


clientside_callback(
    ClientsideFunction("chalkfit", "hideUnusedOptions"),
    Output({"form": MATCH, "row": ALL, "when": ALL}, "hidden"),
    Input({"form": MATCH, "option": ALL, "part": ALL}, "value"),
)
clientside_callback(
    ClientsideFunction("chalkfit", "linkSliders"),
    Input({"form": ALL, "slider": ALL}, "value"),
    Input({"form": ALL, "option": ALL, "part": BESIDE_SLIDER}, "value"),
    prevent_initial_call=True,
)
