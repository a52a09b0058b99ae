"""Keep and compare: a lesson's earlier model stays beside the next ones."""

from contextlib import suppress
from typing import Any

import htpy as h
from dash import State

from analytics.errors import InputError
from analytics.storage.records import Entry
from analytics.workspace.comparisons.models import kept_beside
from analytics.workspace.lessons import SavedLesson
from components.report.markup import icon_html
from components.report.report import blocks_html
from components.server.context import current_user
from components.shell.navigation import redraw
from components.widgets import on_change


def kept_model(saved: SavedLesson) -> Entry | None:
    with suppress(InputError):  # it may have been removed from the board
        return saved.user.board.get(kept) if (kept := saved.state.kept) else None
    return None


def keep_buttons(entry: Entry, kept: Entry | None) -> h.Node:
    if not kept:
        about = "Hold this result, to see it beside the next one that you fit"
        return _button([icon_html("pin-angle"), " Keep and compare"], entry.id, title=about)
    stop = _button("Stop comparing", "")
    if kept.id == entry.id:
        advice = [icon_html("pin-fill"), " Kept. Change a setting, and fit again."]
        return [h.span(".note", role="status")[advice], stop]
    return [_button([icon_html("pin-angle"), " Keep this one instead"], entry.id), stop]


def kept_html(entry: Entry, kept: Entry | None) -> h.Node:
    if not kept or kept.id == entry.id:
        return None
    return h.div(".kept")[blocks_html(kept_beside(current_user(), kept, entry))]


def _button(label: h.Node, id: str, **more: Any) -> h.Node:
    return h.button(".btn.btn-sm.btn-quiet", type="button", data_event=f"keep {id}", **more)[label]


@on_change("seal-bar", State("build-shape", "data", allow_optional=True), prop="event")
def keep(event: dict[str, Any] | None, shape: dict[str, Any] | None) -> None:
    action, _, id = (event or {}).get("value", "").partition(" ")
    if action == "keep" and shape:
        SavedLesson(current_user(), shape["page"], shape["data"]).change(kept=id or None)
        redraw()
