"""The controls under a picture, and those that choose its points. Each names the option that it sets."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, get_args

import htpy as h

from analytics.base.variable import Variable
from analytics.compose.targets import named_positive
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.teaching.stage.play import Play
from analytics.teaching.stage.point_plays import BLANK, CurvePlay, PointPlay
from analytics.validation import Expected
from analytics.words import listed
from components.report.markup import colour_style, icon_html
from components.report.tables import as_json


def control(play: type[Play], name: str) -> h.Node:
    if name not in play.controls():
        choices = listed(play.controls(), 12) or "none"
        raise InputError(f"{play.__name__} has no control “{name}”. It has {choices}.")
    declared, hint = play.model_fields[name], play.hint(name)
    expected, title = Expected.of(declared), declared.title or name
    about = {"title": declared.description, "data_when": as_json(hint.when) if hint.when else None}
    if expected.kind is bool:
        box = h.input(".form-check-input", type="checkbox", name=name)
        return h.label(".control.tick", **about)[box, title]
    if hint.widget == "slider":
        return _slider(
            name, title, expected.bounds["ge"], expected.bounds["le"], hint.step, **about
        )
    several = expected.item() if expected.kind is tuple else None
    values = get_args((several or expected).kinds[0])
    labels = {value: hint.labels.get(value, str(value).capitalize()) for value in values}
    return _buttons(name, title, labels, data_several=bool(several), **about)


def _slider(
    name: str, label: str, low: float, high: float, step: float | None, /, **about: Any
) -> h.Node:
    slider = h.input(type="range", name=name, min=str(low), max=str(high), step=str(step))
    return h.label(".control", **about)[h.span[label], slider, h.b(aria_hidden="true")]


def _buttons(name: str, label: str, labels: Mapping[Any, str], /, **about: Any) -> h.Node:
    buttons = (
        h.button(type="button", name=name, value=as_json(value))[text]
        for value, text in labels.items()
    )
    return h.div(".control.toggles", role="group", aria_label=label, **about)[
        h.span[label], buttons
    ]


def tools(play: type[PointPlay]) -> h.Node:
    """What a press on the plane does. The script names the classes, which follow the data."""

    def tool(key: str, *content: h.Node, **more: Any) -> h.Node:
        return h.button(type="button", data_tool=key, **more)[content]

    adders = [tool("0", icon_html("plus-lg"), " Add")]
    if play.simulated.target and play.simulated.up.name:
        adders = [
            tool(
                str(label), "Add ", h.span(".key", style=colour_style(label), data_class=name)[name]
            )
            for label, name in enumerate(play.simulated.classes)
        ]
    return h.div(".control.toggles", role="group", aria_label="Points")[
        tool("move", icon_html("arrows-move"), " Move"),
        adders,
        tool("erase", icon_html("eraser"), " Erase"),
    ]


def data_controls(play: type[PointPlay], profile: Profile | None) -> h.Node:
    shapes = {name: name for name in (*play.shapes, BLANK)}
    return [
        _buttons("shape", "Shape", shapes),
        h.div(".simulated")[
            _slider("noise", "Noise", 0, 1, 0.05),
            _slider("size", "Points", 10, 200, 2),
            h.button(".btn.btn-sm.btn-quiet", type="button", data_do="resample")["Another sample"],
        ],
        _own_fields(play, profile),
    ]


def _own_fields(play: type[PointPlay], profile: Profile | None) -> h.Node:
    if profile is None:
        return h.p(".note")["Choose a data set on the Data page to see its fields here."]
    summaries = profile.summaries
    numbers = [name for name in profile.targets(["number"]) if summaries[name].numeric]
    numbers.sort(key=lambda name: summaries[name].field.role != "input")
    flags = profile.targets(["flag", "classes"])
    proposed = profile.propose_target(["flag", "classes"])
    classes = {
        as_json([name, code]): f"{name} = {label}"
        for name in sorted(flags, key=lambda name: name != proposed)
        for code, label in _positive_first(profile, name)
    }
    _, up, target, _ = play.simulated
    if len(numbers) < 1 + bool(up.name) or (target and not classes):
        needed = ["two numeric fields" if up.name else "a numeric field", target and "a category"]
        return h.p(".note")[
            f"Your data set would need {listed(filter(None, needed))} to be drawn here."
        ]
    is_predicted = issubclass(play, CurvePlay) and profile.target in numbers[1:]
    fields = {name: name for name in numbers}
    return h.div(".own-fields")[
        _select("across", "Across", fields, numbers[0]),
        bool(up.name)
        and _select("up", "Up", fields, profile.target if is_predicted else numbers[1]),
        bool(target) and _select("class", "Class", classes, None),
        h.button(".btn.btn-sm.btn-quiet", type="button", data_do="own")["Use my data"],
    ]


def _positive_first(profile: Profile, name: str) -> list[tuple[str, str]]:
    """A field's codes and labels. The preview's rows serve to tell which class is the rarer."""
    labels, column = profile.summaries[name].categories, list(profile.summaries).index(name)
    named = named_positive(Variable(name, tuple(labels), tuple(labels.values())))
    counts = Counter(row[column] for row in profile.preview)
    classes = list(labels.items())
    if named is None:
        return sorted(classes, key=lambda one: counts[one[1]])
    return [classes[named], classes[1 - named]]


def _select(role: str, label: str, labels: Mapping[str, str], chosen: str | None) -> h.Node:
    options = (h.option(value=key, selected=key == chosen)[text] for key, text in labels.items())
    return h.label[label, h.select(".form-select.form-select-sm", data_field=role)[options]]
