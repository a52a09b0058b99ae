"""The controls for a step's options."""

from typing import Any

from dash import Input, State, callback, html, set_props

from analytics.base.step import Step
from analytics.dataset.fields import Field
from analytics.dataset.profile import Profile, Summary
from analytics.prepare.deriving import SYNTAX
from analytics.prepare.formula.parser import quoted
from analytics.prepare.lookup.recode_table import RecodeTable
from analytics.words import listed
from components.forms.controls import FormContext
from components.forms.form import form
from components.forms.inputs import labelled, select
from components.widgets import Children
from pages.prepare.lookup_source import lookup_source

FEW_FIELDS = 20  # that are quicker to tick one by one
FIELDS = {"form": "step", "option": "fields", "part": ""}


def step_controls(step: type[Step], values: dict[str, Any], profile: Profile) -> Children:
    inputs = [name for name, field in profile.fields.items() if field.role == "input"]
    context = FormContext(_with_chosen_fields(step, values, profile), profile.target, inputs)
    *rows, expert = form("step", step, values, context)
    if "fields" in step.model_fields and len(profile.fields) > FEW_FIELDS:
        ends = [
            select(f"step-{end}", list(profile.fields), "", f"{end}…") for end in ("from", "to")
        ]
        help = "Adds every field between two, in file order."
        rows.append(labelled("Add a run", help, html.Div(ends, className="run"), stacked=True))
    body = html.Div([*rows, expert], className="inline-form step-form")
    if step is RecodeTable:
        return [body, lookup_source()]
    if not any(option.description == SYNTAX for option in step.model_fields.values()):
        return body
    names = listed(map(quoted, profile.fields), 40)
    return [body, html.P(f"{SYNTAX}\nFields: {names}", className="note syntax")]


def _with_chosen_fields(step: type[Step], values: dict[str, Any], profile: Profile) -> Profile:
    """Keeps on offer any chosen field that has gone or changed level, so the form loses nothing."""
    summaries = dict(profile.summaries)
    for option, value in values.items():
        if option not in step.model_fields or step.hint(option).widget not in ("field", "fields"):
            continue
        levels = step.hint(option).levels
        for name in [value] if isinstance(value, str) else value or ():
            found = summaries.get(name)
            if not found or (levels and found.field.level not in levels):
                field = Field(name=name, level=(levels or ("nominal",))[0])
                summaries[name] = Summary(
                    field=field, numeric=False, distinct=0, missing=0, categories={}
                )
    return profile.model_copy(update={"summaries": summaries})


def parents_of(step: type[Step], values: dict[str, Any]) -> dict[str, Any]:
    """For each option whose choices depend on another, that other's value."""
    return {name: values.get(of) for name in step.model_fields if (of := step.hint(name).of)}


@callback(
    Input("step-from", "value"),
    Input("step-to", "value"),
    State("step-from", "options"),
    State(FIELDS, "options"),
    State(FIELDS, "value"),
    prevent_initial_call=True,
)
def add_run(
    first: str, last: str, every: list[Any], allowed: list[Any], ticked: list[str] | None
) -> None:
    if first and last:
        names = [choice["value"] for choice in every]
        start, end = sorted((names.index(first), names.index(last)))
        wanted = {*(ticked or ()), *names[start : end + 1]}
        set_props(
            FIELDS, {"value": [choice["value"] for choice in allowed if choice["value"] in wanted]}
        )
