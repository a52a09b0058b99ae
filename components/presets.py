"""One-click worked examples, for a teacher who has the course's own files."""

from typing import Any

from dash import ALL, Input, State, callback, ctx, html, set_props

from analytics.workspace.records import SavedData
from components.practise import teaching_for
from components.server import desk
from components.site import Children, Page, go_to, icon, link_to, pages
from components.waiting import follow


def preset_buttons(page: Page, data: SavedData) -> list[Children]:
    teaching, names = teaching_for(page), desk().shelf.stored_profile(data.id).summaries.keys()
    return [
        html.Button(
            [icon("book"), f" {preset.title}"],
            id={"preset": place},
            className="btn btn-sm btn-quiet preset",
        )
        for place, preset in enumerate(teaching.preset if teaching else ())
        if set(preset.fields) <= names
    ]


@callback(
    Input({"preset": ALL}, "n_clicks"), State("build-place", "data"), prevent_initial_call=True
)
def fit_preset(_: Any, place: dict[str, str]) -> None:
    mine, teaching = desk(), teaching_for(pages()[place["page"]])
    if teaching and ctx.triggered_id and ctx.triggered[0]["value"]:
        run = teaching.preset[ctx.triggered_id["preset"]].run(
            mine.shelf.stored_profile(place["data"])
        )
        job = mine.start(lambda job: mine.board.fit(job, place["data"], run))
        set_props(
            "build-result",
            {"children": follow(job, lambda entry: go_to(link_to(entry)), "Fitting")},
        )
