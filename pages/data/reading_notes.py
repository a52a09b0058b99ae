"""What reading a file involved, with a button beside each decision that can be changed."""

from dash import ALL, ctx, html, remount

from analytics.compose.preparation.field_settings import configured
from analytics.compose.targets import na_words
from analytics.dataset.profile import Profile
from analytics.reading.remedies import Remedy, applied, remedy_for
from analytics.storage.records import SavedData
from analytics.workspace.uploads import Uploads
from components.server.context import current_user
from components.widgets import Children, button, icon, on_click
from pages.data.field_grid import DATA_ID
from pages.data.reading_form import reread

MAX_UNFOLDED = 3  # notes about NA, of which one file may have dozens
EVERY_NA = -1


def notice(text: str, action: Children = None) -> Children:
    return html.P([icon("info-circle"), html.Span([text, " ", action])], className="notice")


def reading_notes(data: SavedData) -> Children:
    profile = configured(data.source, current_user().datasets.stored_profile(data.id))
    has_file = Uploads(current_user().datasets).path(data.id) is not None
    remedies = _remedies(profile)
    about_na, others = list[Children](), list[Children]()
    for index, note in enumerate(profile.notes):
        remedy = remedies.get(index)
        action = button(remedy.label, {"remedy": index}) if remedy and has_file else None
        if remedy is None or remedy.option != "na_missing":
            others.append(notice(note, action))
            continue
        if remedy.value == profile.target and na_words(profile.summaries[remedy.value].categories):
            note += " While it is the target, models leave those rows out."
        about_na.append(notice(note, action))
    if len(about_na) > MAX_UNFOLDED:
        summary = f"“NA” or the like is kept as a category in {len(about_na)} fields."
        mend_all = button("Make it missing in all", {"remedy": EVERY_NA})
        about_na = [
            notice(summary, mend_all if has_file else None),
            html.Details([html.Summary("Field by field"), *about_na], className="notice-list"),
        ]
    return remount(html.Div([*others, *about_na, html.Div(id="remedy-status")]))


def _remedies(profile: Profile) -> dict[int, Remedy]:
    """The remedies by the index of their note, so that a button's id holds none of the user's text."""
    found = (remedy_for(note, profile.summaries) for note in profile.notes)
    return {index: remedy for index, remedy in enumerate(found) if remedy}


@on_click({"remedy": ALL}, DATA_ID, output="remedy-status")
def apply_remedy(id: str) -> Children:
    datasets, pressed = current_user().datasets, ctx.triggered_id["remedy"]
    chosen = (
        remedy
        for index, remedy in _remedies(datasets.stored_profile(id)).items()
        if index == pressed or (pressed == EVERY_NA and remedy.option == "na_missing")
    )
    return reread(id, applied(chosen, datasets.get(id).reading), "/data")
