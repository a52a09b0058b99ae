"""The settings on the left of a Build tab."""

import dash_bootstrap_components as dbc
import htpy as h
from dash import dcc, html

from analytics.base.method import Method
from analytics.compose.preparation.field_settings import repeated_identifiers
from analytics.compose.registry import method_class
from analytics.compose.split_models import MAX_GROUPS, MAX_SERIES
from analytics.compose.tuning.learning import has_learning_curve
from analytics.compose.tuning.ranges import tunable_options
from analytics.dataset.profile import Summary
from analytics.words import count
from components.forms.controls import FormContext
from components.forms.form import form
from components.forms.inputs import labelled, multi_select, select
from components.lesson.setup import Setup
from components.server.context import current_user
from components.shell.samples import sample_offer
from components.widgets import Children, Html, alert, hidden_label, icon, note, tooltip


def settings_panel(setup: Setup) -> Children:
    profile, target, method, lesson = setup.profile, setup.target, setup.method, setup.lesson
    methods = {key: method_class(key).title for key in lesson.methods}
    fit = dbc.Button([icon("play-fill"), " Fit model"], id="build-fit")
    commit = [fit, sample_offer(lesson, setup.data)]
    return [
        html.Div(data_remark(setup), id="build-remark"),
        labelled(
            "Method", "", select("build-method", methods, method.key), hidden=len(methods) < 2
        ),
        labelled(
            method.target_title,
            "The field to predict.",
            select("build-target", profile.targets(method.targets), target),
            id="build-target-row",
            hidden=not method.targets,
        ),
        labelled(
            "Inputs",
            "The fields to learn from.",
            _input_picker(setup),
            stacked=True,
            id="build-inputs-row",
            hidden=not method.takes_inputs,
        ),
        note(_data_summary(setup)),
        html.Div(options_form(setup), id="build-options"),
        _seed_and_split(setup),
        html.Div(id="build-cautions"),
        html.Div(commit, className="commit"),
    ]


def options_form(setup: Setup) -> Children:
    context = FormContext(setup.profile, setup.target, setup.inputs)
    tunable = tunable_options(setup.method, context.kind)
    rows = form("build", setup.method, setup.options, context, tunable=tunable)
    return [*rows, _study_links(setup.method)]


def _study_links(method: type[Method]) -> Children:
    """Buttons like those beside the options. One that names none draws the learning curve."""
    links = {}
    if pair := method.tuned_together:
        first, second = (str(method.model_fields[name].title) for name in pair)
        links[" ".join(pair)] = f"Grid search of {first} and {second.lower()}"
    if has_learning_curve(method):
        links[""] = "Would more data help?"
    buttons = [
        h.button(".btn.btn-sm.btn-link", type="button", data_tune=names)[label]
        for names, label in links.items()
    ]
    return Html(h.div(".study-links")[buttons]) if buttons else None


def data_remark(setup: Setup) -> Children:
    """A notice of where the lesson's target or fields differ from the data set's own."""
    parts: list[Children] = [text] if (text := _other_target(setup)) else []
    if setup.settings.source:
        leave = html.Button("Use the current ones", id="build-unpin", className="btn btn-link p-0")
        parts += [
            "The fields, recipe and partition are those of the model that you opened. ",
            leave,
        ]
    return alert(parts, "info") if parts else None


def _other_target(setup: Setup) -> str | None:
    datasets = current_user().datasets
    profile = datasets.profile(datasets.get(setup.data.id))
    if not setup.target or (own := profile.target) in (setup.target, None):
        return None
    if own not in profile.targets(setup.method.targets):
        return f"{own} is the wrong kind of target for this lesson, so it uses {setup.target}. "
    if setup.method.purpose == "predict":
        return f"This lesson predicts {setup.target}, although the data set's target is {own}. "
    return None


def _input_picker(setup: Setup) -> Children:
    models = {
        entry.id: f"As in “{entry.name}”"
        for entry in current_user().board.all()
        if entry.data_id == setup.data.id
    }
    shortcuts = {"suggested": "Suggested", "all": "All", "none": "None"} | models
    inputs = multi_select("build-inputs", list(setup.fields), setup.inputs, "none")
    pick = hidden_label("Pick inputs", select("build-pick", shortcuts, "", "Pick"))
    return html.Div([inputs, pick], className="input-picker")


def _data_summary(setup: Setup) -> Children:
    profile, source, inputs = setup.profile, setup.data.source, set(setup.inputs)
    about: list[Children] = [count(profile.rows, "row")]
    if setup.method.uses_partition and "every_row" not in setup.method.model_fields:
        about += [", ", dcc.Link(str(source.partition), href="/data?tab=partition")]
        about += [
            f" (not by {own.field.name}, which repeats)"
            for own in repeated_identifiers(source, profile)[:1]
        ]
    if steps := sum(step.on for step in source.recipe):
        about += [", ", dcc.Link(count(steps, "recipe step"), href="/prepare?tab=recipe")]
    about += [
        f", weighted by {name}" for name, field in profile.fields.items() if field.role == "weight"
    ]
    if unused := [
        field
        for field in setup.fields.values()
        if field.caveat and field.role == "none" and field.name not in inputs
    ]:
        reasons = "\n".join(f"{field.name} {field.caveat}" for field in unused[:20])
        about += [". ", tooltip(f"{count(len(unused), 'field')} left out", reasons)]
    return about


def _seed_and_split(setup: Setup) -> Children:
    # The split precedes the recipe, so only a field of the file itself can give it.
    stored = current_user().datasets.stored_profile(setup.data.id).summaries
    groups = [
        name
        for name, summary in setup.profile.summaries.items()
        if name in stored and _can_split(summary, setup.method)
    ]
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
    if method.splits_itself:  # stores and products are often numbered
        return summary.field.level != "date" and 2 <= summary.distinct <= MAX_SERIES
    return not summary.is_number and 2 <= summary.distinct <= MAX_GROUPS
