"""A control for each kind of option."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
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
from analytics.tables.measures import MEASURES, suits
from components.forms.inputs import (
    Choices,
    button_row,
    labelled_pairs,
    multi_select,
    select,
    text_box,
)
from components.widgets import Children

MAX_COST_CLASSES = 12
AS_JSON = "json"  # the "part" of a control that holds its option's whole value in that form
BESIDE_SLIDER = "box"  # the `part` of a slider's text box
TYPING_PAUSE = 400  # milliseconds, so that a half-typed number is not sent


@dataclass(frozen=True)
class FormContext:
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
class FormOption:
    """One option of one form."""

    form: str
    options: type[Options]
    name: str
    values: Mapping[str, Any]  # of the whole form
    context: FormContext

    @property
    def hint(self) -> Hint:
        return self.options.hint(self.name)

    @property
    def value(self) -> Any:
        return self.values.get(self.name)

    def suits(self, choice: Any = None) -> bool:
        """Whether the option, or one `choice` of it, applies to this kind of target."""
        key = self.name if choice is None else f"{self.name}={choice}"
        kinds = getattr(self.options, "kinds", {}).get(key)
        if isinstance(self.hint.tunable, tuple):  # for other kinds, it changes nothing
            kinds = kinds or self.hint.tunable
        return not kinds or self.context.kind in (None, *kinds)

    def id(self, *keys: str) -> dict[str, str]:
        """The control's id. `keys` place it within a mapping, quoted as they are users' text."""
        part = "".join("/" + quote(key, safe="").replace(".", "%2E") for key in keys)
        return {"form": self.form, "option": self.name, "part": part}

    def select(self, choices: Choices) -> Children:
        return select(self.id(), choices, self.value, self.hint.blank)

    def multi_select(self, choices: Choices) -> Children:
        return multi_select(self.id(), choices, self.value or (), self.hint.blank)


def option_types(options: type[Options], name: str) -> tuple[Any, ...]:
    annotation = options.model_fields[name].annotation
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def labelled_choices(hint: Hint, values: Iterable[Any]) -> dict[Any, str]:
    labels = hint.labels
    return {value: labels.get(value, str(value).replace("_", " ").capitalize()) for value in values}


def _by_type(option: FormOption) -> Children:
    types = option_types(option.options, option.name)
    blank = option.hint.blank if NoneType in types else None
    if bool in types:
        return dbc.Switch(id=option.id(), value=bool(option.value))
    if get_origin(types[0]) is Literal:
        suitable = filter(option.suits, get_args(types[0]))
        return select(option.id(), labelled_choices(option.hint, suitable), option.value, blank)
    if get_origin(types[0]) is tuple and get_origin(item := get_args(types[0])[0]) is Literal:
        choices = {choice: option.hint.labels.get(choice, choice) for choice in get_args(item)}
        return option.multi_select(choices)
    return text_box(option.id(), option.value, blank or "")


def _slider(option: FormOption) -> Children:
    """A slider and a box. The box holds the value, which the slider would round to a step."""
    quantity = option.options.quantity(option.name, option.values)
    low, high = quantity.low, quantity.high
    position = number_in(option.value, quantity) if isinstance(option.value, str) else option.value
    slider = dcc.Slider(
        low,
        high,
        option.hint.step or (1 if quantity.whole else (high - low) / 100),
        value=low if position is None else position,
        marks=None,
        id={"form": option.form, "slider": option.name},
        updatemode="drag",
        allow_direct_input=False,
    )
    box = text_box(option.id() | {"part": BESIDE_SLIDER}, option.value, debounce=TYPING_PAUSE)
    return html.Div([slider, box], className="slider")


def _buttons(option: FormOption) -> Children:
    """The page may offer only some of the choices. The first is the default."""
    every = get_args(option_types(option.options, option.name)[0])
    choices = labelled_choices(option.hint, option.context.choices.get(option.name, every))
    return button_row(option.id(), choices, option.value if option.value in choices else every[0])


def _choice(option: FormOption) -> Children:
    """A list of the choices that the page supplies. The first is the default."""
    if not (choices := option.context.choices.get(option.name)):
        return None
    value = option.value if option.value in choices else next(iter(choices))
    return select(option.id(), choices, value)


def _field_names(option: FormOption) -> list[str]:
    levels, summaries = option.hint.levels, option.context.summaries
    return [name for name in summaries if not levels or summaries[name].field.level in levels]


def _category_select(
    option: FormOption, choices: Mapping[str, str], value: Any, *keys: str
) -> Children:
    """A list of categories. `value` may be a label, as in Python and in lesson files."""
    codes = {label: code for code, label in choices.items()} | {code: code for code in choices}
    return select(option.id(*keys), choices, codes.get(str(value)), option.hint.blank)


def _category(option: FormOption) -> Children:
    field = option.values.get(option.hint.of) if option.hint.of else option.context.target
    choices = option.context.categories(field)
    return _category_select(option, choices, option.value) if choices else None


def _references(option: FormOption) -> Children:
    chosen = option.value or {}
    return labelled_pairs(
        (name, _category_select(option, choices, chosen.get(name), name))
        for name in option.context.inputs
        if (choices := option.context.categories(name))
    )


def _per_class(option: FormOption) -> Children:
    field = option.values.get(option.hint.of or "") or option.context.target
    classes, chosen = option.context.categories(field), option.value or {}
    return labelled_pairs(
        (label, text_box(option.id(code), chosen.get(code))) for code, label in classes.items()
    )


def _per_field(option: FormOption) -> Children:
    """A field that has gone keeps its box while that is filled, so that it can be emptied."""
    chosen = option.value or {}
    names = dict.fromkeys([*option.context.summaries, *chosen])
    return labelled_pairs((name, text_box(option.id(name), chosen.get(name))) for name in names)


def _pairs(option: FormOption) -> Children:
    text = option.value if isinstance(option.value, str) else pairs_text(option.value or {})
    return dbc.Textarea(
        id=option.id(), value=text, placeholder=option.hint.blank, rows=6, size="sm"
    )


def pairs_text(pairs: Mapping[str, str]) -> str:
    """A pair on each line. Tabs stand between the values only if commas would be unclear."""
    is_plain = not any(mark in old + new for old, new in pairs.items() for mark in "\t;,")
    lines = io.StringIO()
    csv.writer(lines, delimiter="," if is_plain else "\t", lineterminator="\n").writerows(
        pairs.items()
    )
    return lines.getvalue()


def _class_pairs(option: FormOption, *, mistakes_only: bool) -> Children:
    """A box for each actual class and each predicted class."""
    blank = "1" if mistakes_only else "0"
    classes, chosen = option.context.categories(option.context.target), option.value or {}
    return labelled_pairs(
        (
            f"{label} as {other}",
            text_box(option.id(code, predicted), chosen.get(code, {}).get(predicted), blank),
        )
        for code, label in classes.items()
        for predicted, other in classes.items()
        if not (mistakes_only and predicted == code) and len(classes) <= MAX_COST_CLASSES
    )


def _case(option: FormOption) -> Children:
    """A value for each input: one row to predict."""

    def control(name: str) -> Children:
        value, blank = (option.value or {}).get(name), option.hint.blank
        if choices := option.context.categories(name):
            return select(option.id(name), choices, value, blank)
        return text_box(option.id(name), value, blank)

    return labelled_pairs((name, control(name)) for name in option.context.inputs)


def _measures(option: FormOption) -> Children:
    """One list of every measure that suits each field, such as "sum of paid"."""
    choices = [
        f"{measure} of {name}"
        for name, summary in option.context.summaries.items()
        for measure in MEASURES
        if suits(measure, summary.field, summary.numeric)
    ]
    return option.multi_select(choices)


def _hidden(option: FormOption) -> Children:
    """A method's option that a button set, such as splits made by hand, shows while it is set."""
    if not issubclass(option.options, Method) or option.value in (None, {}):
        return None
    value, id = json.dumps(option.value), option.id() | {"part": AS_JSON}
    return dbc.Checklist([{"value": value, "label": "Keep"}], [value], id=id, switch=True)


# A control that gives None does not apply to this data, and its option is left off the form.
CONTROLS: dict[str, Callable[[FormOption], Children]] = {
    "auto": _by_type,
    "slider": _slider,
    "buttons": _buttons,
    "choice": _choice,
    "field": lambda option: option.select(_field_names(option)),
    "fields": lambda option: option.multi_select(_field_names(option)),
    "other_fields": lambda option: option.multi_select(option.context.choices[option.name]),
    "measures": _measures,
    "category": _category,
    "references": _references,
    "per_class": _per_class,
    "per_field": _per_field,
    "pairs": _pairs,
    "costs": partial(_class_pairs, mistakes_only=True),
    "payoffs": partial(_class_pairs, mistakes_only=False),
    "cutoff": lambda option: None if option.context.kind == "number" else _by_type(option),
    "case": _case,
    "hidden": _hidden,
}
