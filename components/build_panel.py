"""The settings on the left of a Build tab."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import dcc, html

from analytics.base.method import Method
from analytics.compose.registry import method_class
from analytics.compose.splitting import MOST_GROUPS, MOST_SERIES
from analytics.dataset.profile import Summary
from analytics.words import count
from components.controls import Context, multi_select, select
from components.forms import form, labelled
from components.opening import Opening, input_choices
from components.samples import sample_button
from components.server import desk
from components.site import Children, Page, alert, icon


def settings_panel(page: Page, opening: Opening, method: type[Method]) -> Children:
    assert page.lesson
    profile, target = opening.profile, opening.target
    methods = {key: method_class(key).title for key in page.lesson.methods}
    commit: list[Children] = [dbc.Button([icon("play-fill"), " Fit model"], id="build-fit")]
    if opening.data.sample != page.lesson.sample:
        commit.append(
            sample_button(
                page.lesson.sample, page.path, "Use this lesson's sample", "btn btn-link btn-sm"
            )
        )
    return [
        alert(opening.remark, "info") if opening.remark else None,
        labelled(
            "Method", "", select("build-method", methods, opening.method), hidden=len(methods) < 2
        ),
        labelled(
            {"survival": "Event", "forecast": "Series"}.get(method.purpose, "Target"),
            "The field to predict.",
            select("build-target", {it: it for it in profile.targets(method.targets)}, target),
            id="build-target-row",
            hidden=not method.targets,
        ),
        labelled("Inputs", "The fields to learn from.", _input_picker(opening), stacked=True),
        html.P(_about(opening, method), className="note"),
        html.Div(
            form("build", method, opening.options, Context(profile, target, opening.inputs)),
            id="build-options",
        ),
        _seed_and_split(opening, method),
        html.Div(id="build-cautions"),
        html.Div(commit, className="commit"),
    ]


def _input_picker(opening: Opening) -> Children:
    models = {
        it.id: f"As in {it.name}" for it in desk().board.all() if it.data_id == opening.data.id
    }
    shortcuts = {"suggested": "Suggested", "all": "All", "none": "None"} | models
    choices = {name: name for name in input_choices(opening.profile, opening.target)}
    pick = [
        html.Span("Pick inputs", className="visually-hidden"),
        select("build-pick", shortcuts, "", "Pick"),
    ]
    return html.Div(
        [multi_select("build-inputs", choices, opening.inputs, "none"), html.Label(pick)],
        className="input-picker",
    )


def _about(opening: Opening, method: type[Method]) -> Children:
    profile, source = opening.profile, opening.data.source
    about: list[Children] = [count(profile.rows, "row")]
    if method.purpose != "forecast":
        about += [", ", dcc.Link(str(source.partition), href="/data?tab=partition")]
    if steps := sum(step.on for step in source.recipe):
        about += [", ", dcc.Link(count(steps, "recipe step"), href="/prepare")]
    about += [f", weighted by {name}" for name, it in profile.fields.items() if it.role == "weight"]
    if idle := [it for it in profile.fields.values() if it.caveat and it.role == "none"]:
        tip: Any = {"data-tip": "\n".join(f"{it.name} {it.caveat}" for it in idle[:20])}
        about += [
            ". ",
            html.Span(f"{count(len(idle), 'field')} left out", className="term", tabIndex=0, **tip),
        ]
    return about


def _seed_and_split(opening: Opening, method: type[Method]) -> Children:
    stored = desk().shelf.stored_profile(opening.data.id).summaries  # the split precedes the recipe
    summaries = {name: it for name, it in opening.profile.summaries.items() if name in stored}
    groups = {name: name for name, summary in summaries.items() if _can_split(summary, method)}
    rows = [
        html.Summary("Seed and split field"),
        labelled(
            "Seed",
            "Fixes every random choice in the fit.",
            dbc.Input(id="build-seed", value=str(opening.seed), size="sm"),
        ),
        labelled(
            "Split by",
            "Fit one model for each value of this field.",
            select("build-split", groups, opening.split, "nothing"),
        ),
    ]
    return html.Details(rows, id="build-more", className="expert", open=bool(opening.split))


def _can_split(summary: Summary, method: type[Method]) -> bool:
    if method.purpose == "forecast":  # stores and products are often numbered
        return summary.field.level != "date" and 2 <= summary.distinct <= MOST_SERIES
    return not summary.is_number and 2 <= summary.distinct <= MOST_GROUPS
