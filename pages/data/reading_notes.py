"""What reading a file involved, with a button beside each decision that can be changed."""

from typing import Any

import dash_bootstrap_components as dbc
from dash import ALL, Input, Output, State, callback, ctx, html, no_update, remount

from analytics.compose.targets import na_words
from analytics.dataset.profile import Profile
from analytics.reading.remedies import Remedy, applied, remedy_for
from analytics.storage.records import SavedData
from analytics.workspace.uploads import Uploads
from components.server.flask_app import current_user
from components.shell.site import Children, icon
from pages.data.reading_form import reread

MOST_UNFOLDED = 3  # notes about NA, of which one file may have dozens
EVERY_NA = -1


def notice(text: str, button: Children = None) -> Children:
    return html.P([icon("info-circle"), html.Span([text, " ", button])], className="notice")


def reading_notes(data: SavedData, profile: Profile) -> Children:
    has_file = Uploads(current_user().datasets).path(data.id) is not None
    remedies = _remedies(profile)
    about_na, others = list[Children](), list[Children]()
    for place, note in enumerate(profile.notes):
        remedy = remedies.get(place)
        button = _button(remedy.label, place) if remedy and has_file else None
        if remedy is None or remedy.option != "na_missing":
            others.append(notice(note, button))
            continue
        if remedy.value == profile.target and na_words(profile.summaries[remedy.value].categories):
            note += " While it is the target, models leave those rows out."
        about_na.append(notice(note, button))
    if len(about_na) > MOST_UNFOLDED:
        summary = f"“NA” or the like is kept as a category in {len(about_na)} fields."
        about_na = [
            notice(summary, _button("Make it missing in all", EVERY_NA) if has_file else None),
            html.Details([html.Summary("Field by field"), *about_na], className="notice-list"),
        ]
    return remount(html.Div([*others, *about_na, html.Div(id="remedy-status")]))


def _remedies(profile: Profile) -> dict[int, Remedy]:
    """By the place of their note, so that a button's id holds none of the user's text."""
    found = (remedy_for(note, profile.summaries) for note in profile.notes)
    return {place: remedy for place, remedy in enumerate(found) if remedy}


def _button(label: str, place: int) -> Children:
    return dbc.Button(label, id={"remedy": place}, size="sm", color="quiet")


@callback(
    Output("remedy-status", "children"),
    Input({"remedy": ALL}, "n_clicks"),
    State("data-id", "data"),
    prevent_initial_call=True,
)
def apply_remedy(_: Any, id: str) -> Children:
    if not ctx.triggered[0]["value"]:
        return no_update
    datasets, pressed = current_user().datasets, ctx.triggered_id["remedy"]
    chosen = (
        remedy
        for place, remedy in _remedies(datasets.stored_profile(id)).items()
        if place == pressed or (pressed == EVERY_NA and remedy.option == "na_missing")
    )
    return reread(id, applied(chosen, datasets.get(id).reading), "/data")
