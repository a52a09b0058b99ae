"""Controls whose choices are methods or board models, for automatic comparison and ensembles."""

from typing import Literal, get_args, get_origin

import dash_bootstrap_components as dbc
from dash import html

from analytics.base.method import Method
from analytics.compose.ensemble.members import Member
from analytics.compose.trials import predictors
from components.controls import Slot, choices_of, multi_select, pairs, select, text_box, types_of
from components.server import desk
from components.site import Children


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
    mine, titles = desk(), _titles(slot)
    data = mine.shelf.current
    saved = [
        Member.of(it.run, it.name)
        for it in reversed(mine.board.all())
        if data and it.data_id == data.id and it.run.target == slot.context.target
    ]
    chosen = [Member.model_validate(it) for it in slot.value or ()]
    choices = {
        it.model_dump_json(exclude_defaults=True): it.name if it in saved else f"New: {it.title}"
        for it in (*saved, *chosen, *(Member(method=key) for key in titles))
        if it.method in titles
    }
    values = [it.model_dump_json(exclude_defaults=True) for it in chosen]
    return multi_select(slot.id(), choices, values, slot.hint.blank)


def _variants(slot: Slot) -> Children:
    chosen, panels = slot.value or {}, []
    for key, method in predictors(slot.context.kind).items():
        own = chosen.get(key, {})
        rows = [
            (declared.title or name, _values(slot.id(key, name), method, name, own.get(name)))
            for name, declared in method.model_fields.items()
            if _can_vary(method, name)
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


def _values(id: dict[str, str], method: type[Method], name: str, given: object) -> Children:
    kind, default = types_of(method, name)[0], method.model_fields[name].default
    if kind in (int, float):
        return text_box(id, given, method.hint(name).blank if default is None else f"{default:g}")
    choices = (
        {True: "On", False: "Off"} if kind is bool else choices_of(method, name, get_args(kind))
    )
    options = [{"value": value, "label": label} for value, label in choices.items()]
    return dbc.Checklist(options, given if isinstance(given, list) else [], id=id)


CONTROLS = {"method": _method, "methods": _methods, "members": _members, "variants": _variants}
