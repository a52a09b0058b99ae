"""A control for each kind of option, and how to read its value back."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin
from urllib.parse import quote

import dash_bootstrap_components as dbc
from dash import dcc, html

from analytics.base.method import Method
from analytics.base.options import Hint, Options
from analytics.dataset.fields import TargetKind
from analytics.dataset.profile import Profile, Summary
from analytics.numerals import number_in
from components.shell.site import Children

MOST_COST_CLASSES = 12
AS_JSON = "json"  # the "part" of a control that holds its option's whole value in that form
BESIDE_SLIDER = "box"  # the `part` of a slider's text box
TYPING_PAUSE = 400  # milliseconds, so that a half-typed number is not sent


@dataclass(frozen=True)
class Context:
    """The data that a form's choices come from."""

    profile: Profile | None = None
    target: str | None = None
    inputs: Sequence[str] = ()
    choices: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # by option

    @property
    def summaries(self) -> dict[str, Summary]:
        return self.profile.summaries if self.profile else {}

    @property
    def kind(self) -> TargetKind | None:
        summary = self.summaries.get(self.target or "")
        return summary.target_kind if summary else None

    def categories(self, field: str | None) -> dict[str, str]:
        summary = self.summaries.get(field or "")
        return summary.categories if summary and not summary.is_number else {}


@dataclass(frozen=True)
class Slot:
    """One option of one form."""

    form: str
    options: type[Options]
    name: str
    values: Mapping[str, Any]  # of the whole form
    context: Context

    @property
    def hint(self) -> Hint:
        return self.options.hint(self.name)

    @property
    def value(self) -> Any:
        return self.values.get(self.name)

    def suits(self, choice: Any = None) -> bool:
        """A class's `kinds` may keep "option" or "option=choice" for some kinds of target."""
        key = self.name if choice is None else f"{self.name}={choice}"
        kinds = getattr(self.options, "kinds", {}).get(key)
        return not kinds or self.context.kind in (None, *kinds)

    def id(self, *keys: str) -> dict[str, str]:
        """`keys` place the control within a mapping. Quoting keeps users' text out of the id."""
        part = "".join("/" + quote(key, safe="").replace(".", "%2E") for key in keys)
        return {"form": self.form, "option": self.name, "part": part}


def types_of(options: type[Options], name: str) -> tuple[Any, ...]:
    annotation = options.model_fields[name].annotation
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def choices_of(options: type[Options], name: str, values: Iterable[Any]) -> dict[Any, str]:
    labels = options.hint(name).labels
    return {it: labels.get(it, str(it).replace("_", " ").capitalize()) for it in values}


def select(id: Any, choices: Mapping[Any, str], value: Any, blank: str | None = None) -> dbc.Select:
    options = [{"value": str(key), "label": text} for key, text in choices.items()]
    known = str(value) if str(value) in map(str, choices) else ""
    if blank is not None:
        options.insert(0, {"value": "", "label": blank})
    return dbc.Select(options, known, id=id, size="sm", placeholder=blank or "")


def multi_select(
    id: Any, choices: Mapping[str, str], values: Iterable[str], blank: str
) -> dcc.Dropdown:
    options: Any = [{"value": key, "label": text} for key, text in choices.items()]
    known = [value for value in values if value in choices]
    return dcc.Dropdown(options, known, id=id, multi=True, placeholder=blank, maxHeight=320)


def text_box(id: Any, value: Any, blank: str = "", **more: Any) -> dbc.Input:
    """Numbers are typed as text too, so that a slip reaches validation instead of vanishing."""
    items = value if isinstance(value, list | tuple) else [] if value is None else [value]
    text = ", ".join(f"{item:.15g}" if isinstance(item, float) else str(item) for item in items)
    return dbc.Input(id=id, value=text, placeholder=blank, size="sm", autocomplete="off", **more)


def _by_type(slot: Slot) -> Children:
    types = types_of(slot.options, slot.name)
    blank = slot.hint.blank if NoneType in types else None
    if bool in types:
        return dbc.Switch(id=slot.id(), value=bool(slot.value))
    if get_origin(types[0]) is Literal:
        choices = choices_of(slot.options, slot.name, filter(slot.suits, get_args(types[0])))
        return select(slot.id(), choices, slot.value, blank)
    if get_origin(types[0]) is tuple and get_origin(item := get_args(types[0])[0]) is Literal:
        choices = {it: slot.hint.labels.get(it, it) for it in get_args(item)}
        return multi_select(slot.id(), choices, slot.value or (), slot.hint.blank)
    return text_box(slot.id(), slot.value, blank or "")


def _slider(slot: Slot) -> Children:
    """The box beside the slider holds the value, since the slider's own would round it to a step."""
    quantity = slot.options.quantity(slot.name, slot.values)
    low, high = quantity.low, quantity.high
    place = number_in(slot.value, quantity) if isinstance(slot.value, str) else slot.value
    slider = dcc.Slider(
        low,
        high,
        slot.hint.step or (1 if quantity.whole else (high - low) / 100),
        value=low if place is None else place,
        marks=None,
        id={"form": slot.form, "slider": slot.name},
        updatemode="drag",
        allow_direct_input=False,
    )
    box = text_box(slot.id() | {"part": BESIDE_SLIDER}, slot.value, debounce=TYPING_PAUSE)
    return html.Div([slider, box], className="slider")


def _choice(slot: Slot) -> Children:
    """The first choice is the default."""
    if not (choices := slot.context.choices.get(slot.name)):
        return None
    return select(slot.id(), choices, slot.value if slot.value in choices else next(iter(choices)))


def _field_names(slot: Slot) -> dict[str, str]:
    levels = slot.hint.levels
    summaries = slot.context.summaries
    return {name: name for name, it in summaries.items() if not levels or it.field.level in levels}


def _field(slot: Slot) -> Children:
    return select(slot.id(), _field_names(slot), slot.value, slot.hint.blank)


def _fields(slot: Slot) -> Children:
    return multi_select(slot.id(), _field_names(slot), slot.value or (), slot.hint.blank)


def _category_select(slot: Slot, choices: Mapping[str, str], value: Any, *keys: str) -> Children:
    """In Python and in lesson files, a category may be named by its label."""
    codes = {label: code for code, label in choices.items()} | {code: code for code in choices}
    return select(slot.id(*keys), choices, codes.get(str(value)), slot.hint.blank)


def _category(slot: Slot) -> Children:
    field = slot.values.get(slot.hint.of) if slot.hint.of else slot.context.target
    choices = slot.context.categories(field)
    return _category_select(slot, choices, slot.value) if choices else None


def pairs(rows: Iterable[tuple[str, Children]]) -> Children:
    labelled = [
        (html.Div if isinstance(control, dbc.Checklist) else html.Label)(
            [html.Span(name, title=name), control]
        )
        for name, control in rows
    ]
    return html.Div(labelled, className="pairs") if labelled else None


def _references(slot: Slot) -> Children:
    chosen = slot.value or {}
    return pairs(
        (name, _category_select(slot, choices, chosen.get(name), name))
        for name in slot.context.inputs
        if (choices := slot.context.categories(name))
    )


def _per_class(slot: Slot) -> Children:
    classes = slot.context.categories(slot.values.get(slot.hint.of or "") or slot.context.target)
    chosen = slot.value or {}
    return pairs(
        (label, text_box(slot.id(code), chosen.get(code))) for code, label in classes.items()
    )


def _costs(slot: Slot) -> Children:
    classes, chosen = slot.context.categories(slot.context.target), slot.value or {}
    return pairs(
        (
            f"{label} as {other}",
            text_box(slot.id(code, guess), chosen.get(code, {}).get(guess), "1"),
        )
        for code, label in classes.items()
        for guess, other in classes.items()
        if guess != code and len(classes) <= MOST_COST_CLASSES
    )


def _case(slot: Slot) -> Children:
    def control(name: str) -> Children:
        value, choices = (slot.value or {}).get(name), slot.context.categories(name)
        blank = slot.hint.blank
        return (
            select(slot.id(name), choices, value, blank)
            if choices
            else text_box(slot.id(name), value, blank)
        )

    return pairs((name, control(name)) for name in slot.context.inputs)


def _hidden(slot: Slot) -> Children:
    """A method's option that a button set, such as splits made by hand, shows while it is set."""
    if not issubclass(slot.options, Method) or slot.value in (None, {}):
        return None
    value, id = json.dumps(slot.value), slot.id() | {"part": AS_JSON}
    return dbc.Checklist([{"value": value, "label": "Keep"}], [value], id=id, switch=True)


# A control that gives None does not apply to this data, and its option is left off the form.
CONTROLS: dict[str, Callable[[Slot], Children]] = {
    "auto": _by_type,
    "slider": _slider,
    "choice": _choice,
    "field": _field,
    "fields": _fields,
    "category": _category,
    "references": _references,
    "per_class": _per_class,
    "costs": _costs,
    "case": _case,
    "hidden": _hidden,
}
