"""Controls whose choices are methods or board models, for automatic comparison and ensembles."""

import json
from typing import Any, Literal, get_args, get_origin

import dash_bootstrap_components as dbc
from dash import html

from analytics.base.method import Method
from analytics.compose.ensemble.members import Member
from analytics.compose.registry import method_class
from analytics.compose.trials import predictors
from components.forms.controls import FormOption, labelled_choices, option_types
from components.forms.inputs import labelled_pairs, multi_select, select_options, text_box
from components.server.context import current_user
from components.widgets import Children


def _titles(option: FormOption) -> dict[str, str]:
    return {key: method.title for key, method in predictors(option.context.kind).items()}


def _method(option: FormOption) -> Children:
    """A list of methods. With `of`, only those that have an option of that name."""
    titles, needed = _titles(option), option.hint.of
    if needed:
        titles = {key: titles[key] for key in titles if needed in method_class(key).model_fields}
    return option.select(titles)


def _methods(option: FormOption) -> Children:
    return option.multi_select(_titles(option))


def _members(option: FormOption) -> Children:
    """The board's models of this target, then a new model by each method."""
    user, titles = current_user(), _titles(option)
    data = user.datasets.current
    chosen = [Member.model_validate(member) for member in option.value or ()]
    saved = [
        Member.of(entry.model_run, entry.name)
        for entry in reversed(user.board.all())
        if data and entry.data_id == data.id and entry.run.target == option.context.target
    ]
    others = [
        member
        for member in (*saved, *(Member(method=key) for key in titles))
        if member.method in titles and member not in chosen
    ]
    members = [*chosen, *others]
    # A dropdown's values must differ, and spaces after JSON tell a repeated member from the first.
    choices = {
        member.model_dump_json(exclude_defaults=True) + " " * members[:index].count(member): (
            member.title if member.source else f"New: {member.title}"
        )
        for index, member in enumerate(members)
    }
    return multi_select(option.id(), choices, list(choices)[: len(chosen)], option.hint.blank)


def _variants(option: FormOption) -> Children:
    """The basic options of each method that suits, and any other variant that is set."""
    chosen, panels = option.value or {}, []
    methods = predictors(option.context.kind) | {key: method_class(key) for key in chosen}
    for key, method in methods.items():
        own = chosen.get(key, {})
        rows = [
            (
                declared.title or name,
                _variant_control(option.id(key, name), method, name, own.get(name)),
            )
            for name, declared in method.model_fields.items()
            if name in own or _can_vary(method, name)
        ]
        if rows:
            panels.append(
                html.Details([html.Summary(method.title), labelled_pairs(rows)], open=bool(own))
            )
    summary = html.Summary("Try several settings of a method")
    return html.Details([summary, *panels], open=bool(chosen), className="variants")


def _can_vary(method: type[Method], name: str) -> bool:
    hint, kind = method.hint(name), option_types(method, name)[0]
    simple = kind in (int, float, bool) or get_origin(kind) is Literal
    basic = not hint.expert or name == "committee"
    return simple and basic and hint.widget in ("auto", "slider") and name != "impute"


def _variant_control(id: dict[str, str], method: type[Method], name: str, given: Any) -> Children:
    """The values to try for one option. `given` is a list, one value, or mistyped text."""
    kind, default = option_types(method, name)[0], method.model_fields[name].default
    values = given if isinstance(given, list) else [] if given is None else [given]
    if kind in (int, float):
        blank = method.hint(name).blank if default is None else f"{default:g}"
        return text_box(id, ["none" if value is None else str(value) for value in values], blank)
    choices: dict[Any, str] = {True: "On", False: "Off"} if kind is bool else {}
    if get_origin(kind) is Literal:
        choices = labelled_choices(method.hint(name), get_args(kind))
    if choices and all(value in list(choices) for value in values):
        return dbc.Checklist(select_options(choices), values, id=id)
    return text_box(id, given if isinstance(given, str) else json.dumps(values, ensure_ascii=False))


CONTROLS = {"method": _method, "methods": _methods, "members": _members, "variants": _variants}
