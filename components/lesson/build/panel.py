"""The settings on the left of a Build tab."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html

from analytics.base.method import Method
from analytics.compose.registry import method_class
from analytics.compose.split_models import MOST_GROUPS, MOST_SERIES
from analytics.dataset.profile import Summary
from analytics.words import count
from components.forms.controls import Context, multi_select, select
from components.forms.form import form, labelled
from components.lesson.setup import Setup
from components.server.flask_app import current_user
from components.shell.samples import sample_offer
from components.shell.site import Children, alert, icon


def settings_panel(setup: Setup) -> Children:
    profile, target, method, lesson = setup.profile, setup.target, setup.method, setup.lesson
    methods = {key: method_class(key).title for key in lesson.methods}
    fit = dbc.Button([icon("play-fill"), " Fit model"], id="build-fit")
    commit = [fit, sample_offer(lesson, setup.saved.path, setup.data)]
    return [
        html.Div(remark(setup), id="build-remark"),
        labelled(
            "Method", "", select("build-method", methods, method.key), hidden=len(methods) < 2
        ),
        labelled(
            {"survival": "Event", "forecast": "Series"}.get(method.purpose, "Target"),
            "The field to predict.",
            select("build-target", {it: it for it in profile.targets(method.targets)}, target),
            id="build-target-row",
            hidden=not method.targets,
        ),
        labelled("Inputs", "The fields to learn from.", _input_picker(setup), stacked=True),
        html.P(_about(setup), className="note"),
        html.Div(options_form(setup), id="build-options"),
        _seed_and_split(setup),
        html.Div(id="build-cautions"),
        html.Div(commit, className="commit"),
    ]


def options_form(setup: Setup) -> Children:
    context = Context(setup.profile, setup.target, setup.inputs)
    return form("build", setup.method, setup.options, context)


def remark(setup: Setup) -> Children:
    """Says where the lesson departs from the data set, as the other pages show it."""
    parts: list[Children] = [text] if (text := _other_target(setup)) else []
    if setup.settings.source:
        leave = html.Button("Use the current ones", id="build-unpin", className="btn btn-link p-0")
        parts += [
            "The fields, recipe and partition are those of the model that you opened. ",
            leave,
        ]
    return alert(parts, "info") if parts else None


def _other_target(setup: Setup) -> str | None:
    profile = current_user().datasets.profile(current_user().datasets.get(setup.data.id))
    if not setup.target or (own := profile.target) in (setup.target, None):
        return None
    if own not in profile.targets(setup.method.targets):
        return f"{own} is the wrong kind of target for this lesson, so it uses {setup.target}. "
    if setup.method.purpose == "predict":
        return f"This lesson predicts {setup.target}, although the data set's target is {own}. "
    return None


def _input_picker(setup: Setup) -> Children:
    models = {
        it.id: f"As in {it.name}"
        for it in current_user().board.all()
        if it.data_id == setup.data.id
    }
    shortcuts = {"suggested": "Suggested", "all": "All", "none": "None"} | models
    choices = {name: name for name in setup.fields}
    pick = [
        html.Span("Pick inputs", className="visually-hidden"),
        select("build-pick", shortcuts, "", "Pick"),
    ]
    return html.Div(
        [multi_select("build-inputs", choices, setup.inputs, "none"), html.Label(pick)],
        className="input-picker",
    )


def _about(setup: Setup) -> Children:
    profile, source, inputs = setup.profile, setup.data.source, set(setup.inputs)
    about: list[Children] = [count(profile.rows, "row")]
    if setup.method.purpose != "forecast":
        about += [", ", dcc.Link(str(source.partition), href="/data?tab=partition")]
    if steps := sum(step.on for step in source.recipe):
        about += [", ", dcc.Link(count(steps, "recipe step"), href="/prepare")]
    about += [f", weighted by {name}" for name, it in profile.fields.items() if it.role == "weight"]
    if idle := [
        it
        for it in setup.fields.values()
        if it.caveat and it.role == "none" and it.name not in inputs
    ]:
        tip: Any = {"data-tip": "\n".join(f"{it.name} {it.caveat}" for it in idle[:20])}
        about += [
            ". ",
            html.Span(f"{count(len(idle), 'field')} left out", className="term", tabIndex=0, **tip),
        ]
    return about


def _seed_and_split(setup: Setup) -> Children:
    stored = (
        current_user().datasets.stored_profile(setup.data.id).summaries
    )  # the split precedes the recipe
    summaries = {name: it for name, it in setup.profile.summaries.items() if name in stored}
    groups = {
        name: name for name, summary in summaries.items() if _can_split(summary, setup.method)
    }
    rows = [
        html.Summary("Seed and split field"),
        labelled(
            "Seed",
            "Fixes every random choice in the fit.",
            dbc.Input(id="build-seed", value=str(setup.settings.seed), size="sm"),
        ),
        labelled(
            "Split by",
            "Fit one model for each value of this field.",
            select("build-split", groups, setup.settings.split, "nothing"),
        ),
    ]
    return html.Details(rows, id="build-more", className="expert", open=bool(setup.settings.split))


def _can_split(summary: Summary, method: type[Method]) -> bool:
    if method.purpose == "forecast":  # stores and products are often numbered
        return summary.field.level != "date" and 2 <= summary.distinct <= MOST_SERIES
    return not summary.is_number and 2 <= summary.distinct <= MOST_GROUPS
