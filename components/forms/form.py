"""A form for any Options class, and its values read back."""

import json
import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from types import NoneType
from typing import Any, Literal, get_args, get_origin
from urllib.parse import unquote

from dash import ALL, MATCH, ClientsideFunction, Input, Output, clientside_callback, ctx, html

from analytics.base.options import Options
from components.forms import controls, method_controls
from components.forms.controls import AS_JSON, BESIDE_SLIDER, FormContext, FormOption, option_types
from components.forms.inputs import labelled
from components.widgets import Children

STACKED = (
    "fields",
    "references",
    "per_class",
    "per_field",
    "pairs",
    "costs",
    "payoffs",
    "case",
    "slider",
    "buttons",
    "variants",
)
CONTROLS = controls.CONTROLS | method_controls.CONTROLS


def form(
    name: str,
    options: type[Options],
    values: Mapping[str, Any],
    context: FormContext,
    *,
    flat: bool = False,
    tunable: Collection[str] = (),
) -> Children:
    """A row for each option, with expert ones folded unless `flat`. `name` identifies the form.

    The `tunable` options get a button that tries a range of their values.
    """
    declared = options.model_fields
    defaults = {key: field.default for key, field in declared.items() if not field.is_required()}
    values = {**defaults, **values}
    rows: dict[bool, list[Children]] = {False: [], True: []}
    for key in declared:
        option = FormOption(name, options, key, values, context)
        if option.suits() and (control := CONTROLS[option.hint.widget](option)) is not None:
            rows[option.hint.expert and not flat].append(_row(option, control, key in tunable))
    folded = html.Details([html.Summary("Expert settings"), *rows[True]], className="expert")
    return [*rows[False], folded if rows[True] else None]


def form_controls(name: str) -> dict[str, Any]:
    """The id pattern of a form's controls, for `Input(form_controls("x"), "value")` or `State`."""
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
                values[key] = _typed(value, option_types(options, key), options.hint(key).separator)
                continue
            *path, last = map(unquote, control["id"]["part"].split("/")[1:])
            level = values.setdefault(key, {})
            if value not in (None, "", []):
                for step in path:
                    level = level.setdefault(step, {})
                level[last] = value
    return values


def _typed(value: Any, types: Sequence[Any], separator: str | None) -> Any:
    """A control's value in its option's type. Numbers stay as text, for the options to read."""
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


def _row(option: FormOption, control: Children, is_tunable: bool) -> Children:
    """A labelled control. Its id says `when` it applies, so that the browser can hide it."""
    declared = option.options.model_fields[option.name]
    when = {
        other: [_as_text(value) for value in (wanted if isinstance(wanted, list) else [wanted])]
        for other, wanted in option.hint.when.items()
    }
    more: dict[str, Any] = {}
    if when:
        more["id"] = {
            "form": option.form,
            "row": option.name,
            "when": json.dumps(when).encode().hex(),
        }
        more["hidden"] = any(_as_text(option.values.get(key)) not in when[key] for key in when)
    stacked = option.hint.widget in STACKED or getattr(control, "multi", False)
    title = declared.title or option.name
    row = partial(labelled, title, declared.description or "", control, stacked=stacked)
    if not is_tunable:
        return row(**more)
    label = f"Try a range of {title}"
    # It has no id, so that a form's buttons add no callback: `buttons.js` hears them all.
    marks: Any = {
        "data-tune": option.name,
        "data-tip": "Try a range (grid search)",
        "aria-label": label,
    }
    button = html.Button(className="bi bi-graph-up", **marks)
    return html.Div([row(), button], className="tunable", **more)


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
