"""Controls whose choices are methods or board models, for automatic comparison and ensembles."""

import json
from typing import Any, Literal, get_args, get_origin

import dash_bootstrap_components as dbc
from dash import html

from analytics.base.method import Method
from analytics.compose.ensemble.members import Member
from analytics.compose.registry import method_class
from analytics.compose.trials import predictors
from components.forms.controls import (
    Slot,
    choices_of,
    multi_select,
    pairs,
    select,
    text_box,
    types_of,
)
from components.server.flask_app import current_user
from components.shell.site import Children


def _titles(slot: Slot) -> dict[str, str]:
    return {key: method.title for key, method in predictors(slot.context.kind).items()}


def _method(slot: Slot) -> Children:
    """With `of`, only the methods that have an option of that name."""
    methods = predictors(slot.context.kind).values()
    choices = {
        it.key: it.title for it in methods if not slot.hint.of or slot.hint.of in it.model_fields
    }
    return select(slot.id(), choices, slot.value, slot.hint.blank)


def _methods(slot: Slot) -> Children:
    return multi_select(slot.id(), _titles(slot), slot.value or (), slot.hint.blank)


def _members(slot: Slot) -> Children:
    """The board's models of this target, then a new model by each method."""
    mine, titles = current_user(), _titles(slot)
    data = mine.datasets.current
    chosen = [Member.model_validate(member) for member in slot.value or ()]
    saved = [
        Member.of(entry.model_run, entry.name)
        for entry in reversed(mine.board.all())
        if data and entry.data_id == data.id and entry.run.target == slot.context.target
    ]
    others = [
        member
        for member in (*saved, *(Member(method=key) for key in titles))
        if member.method in titles and member not in chosen
    ]
    members = [*chosen, *others]
    # A dropdown's values must differ, and spaces after JSON tell a repeated member from the first.
    choices = {
        member.model_dump_json(exclude_defaults=True) + " " * members[:place].count(member): (
            member.title if member.source else f"New: {member.title}"
        )
        for place, member in enumerate(members)
    }
    return multi_select(slot.id(), choices, list(choices)[: len(chosen)], slot.hint.blank)


def _variants(slot: Slot) -> Children:
    """The basic options of each method that suits, and any other variant that is set."""
    chosen, panels = slot.value or {}, []
    methods = predictors(slot.context.kind) | {key: method_class(key) for key in chosen}
    for key, method in methods.items():
        own = chosen.get(key, {})
        rows = [
            (declared.title or name, _values(slot.id(key, name), method, name, own.get(name)))
            for name, declared in method.model_fields.items()
            if name in own or _can_vary(method, name)
        ]
        if rows:
            panels.append(html.Details([html.Summary(method.title), pairs(rows)], open=bool(own)))
    summary = html.Summary("Try several settings of a method")
    return html.Details([summary, *panels], open=bool(chosen), className="variants")


def _can_vary(method: type[Method], name: str) -> bool:
    hint, kind = method.hint(name), types_of(method, name)[0]
    simple = kind in (int, float, bool) or get_origin(kind) is Literal
    basic = not hint.expert or name == "committee"
    return simple and basic and hint.widget in ("auto", "slider") and name != "impute"


def _values(id: dict[str, str], method: type[Method], name: str, given: Any) -> Children:
    """`given` is a list, one value, or the text of a box with a slip in it."""
    kind, default = types_of(method, name)[0], method.model_fields[name].default
    values = given if isinstance(given, list) else [] if given is None else [given]
    if kind in (int, float):
        blank = method.hint(name).blank if default is None else f"{default:g}"
        return text_box(id, ["none" if value is None else str(value) for value in values], blank)
    choices: dict[Any, str] = {True: "On", False: "Off"} if kind is bool else {}
    if get_origin(kind) is Literal:
        choices = choices_of(method, name, get_args(kind))
    if choices and all(value in list(choices) for value in values):
        options = [{"value": value, "label": label} for value, label in choices.items()]
        return dbc.Checklist(options, values, id=id)
    return text_box(id, given if isinstance(given, str) else json.dumps(values, ensure_ascii=False))


CONTROLS = {"method": _method, "methods": _methods, "members": _members, "variants": _variants}
