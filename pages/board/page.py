"""The board's list of models: ticking, renaming and removing them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import compress
from typing import Any

import dash_bootstrap_components as dbc
from dash import (
    ALL,
    MATCH,
    Input,
    Output,
    State,
    callback,
    clientside_callback,
    ctx,
    dcc,
    html,
    set_props,
)
from dash.exceptions import PreventUpdate

from analytics.printing import shown
from analytics.storage.records import Entry
from analytics.words import count
from analytics.workspace.comparisons.questions import comparable
from components.lesson.setup import Setup
from components.report.headlines import short_name
from components.report.markup import colour
from components.server.context import current_user
from components.shell.downloads import report_button
from components.shell.navigation import go_to, link_to, redraw
from components.shell.page import Page, Query, heading, lesson_of
from components.shell.sealing import seal_bar
from components.widgets import (
    Children,
    button,
    empty,
    hidden_label,
    icon,
    on_change,
    on_click,
    on_confirm,
)
from pages.board.comparisons import comparison, held_out_value

CHOSEN_AT_FIRST = 4
EXISTING_SCORE = "existing_score"  # the key of its method
SHORTCUTS = ("Tick all comparable", "None")
ADD_SCORE = button(
    "Add a score column", "board-add-score", "link", title="Judge scores that were made elsewhere"
)


def layout(page: Page, query: Query) -> Children:
    user = current_user()
    entries = user.board.all()
    if not entries:
        start = dcc.Link("Fit a decision tree", href="/trees", className="btn btn-primary")
        return [
            heading(page),
            empty("columns-gap", "Every model that you fit lands here.", start, ADD_SCORE),
        ]
    chosen = _chosen(entries, user.setting("board", {}))
    groups: dict[str, list[Entry]] = defaultdict(list)
    for entry in reversed(entries):
        groups[entry.data_id].append(entry)
    in_use = [id for id, own in groups.items() if any(entry.id in chosen for entry in own)]
    in_use = in_use or [*groups][:1]

    def rows(ids: Iterable[str]) -> Iterator[Children]:
        for id in ids:
            yield html.H2(user.datasets.get(id).name)
            yield from (_row(entry, entry.id in chosen) for entry in groups[id])

    shortcuts = [button(text, {"board-pick": text}, "link") for text in SHORTCUTS]
    listing = [*rows(in_use), html.Div([*shortcuts, ADD_SCORE])]
    if others := [id for id in groups if id not in in_use]:
        summary = html.Summary(
            f"{count(sum(len(groups[id]) for id in others), 'model')} of other data"
        )
        listing.append(html.Details([summary, html.Div([*rows(others)], className="entries")]))
    parts = [
        html.Section(listing, className="entries"),
        html.Section(id="board-comparison", className="results"),
        dcc.Store(id="board-renamed"),
    ]
    tools = html.Div(
        [html.Div(id="board-seal"), html.Div(id="board-tools")], className="board-heading"
    )
    return [heading(page, tools), html.Div(parts, className="board")]


@on_click("board-add-score")
def add_score() -> None:
    lesson = lesson_of(EXISTING_SCORE)
    assert lesson
    Setup.load(current_user(), lesson).with_method(EXISTING_SCORE).save()
    go_to(f"{lesson.path}?tab=build")


def _chosen(entries: list[Entry], saved: dict[str, Any]) -> list[str]:
    """The ids to tick: the last choice, or after a new fit, the latest models comparable with it."""
    if entries[-1].id in saved.get("seen", [saved.get("latest")]):
        return list(saved["chosen"])
    alike = [entry.id for entry in entries if entry.judged_on == entries[-1].judged_on]
    return alike[-CHOSEN_AT_FIRST:]


def _row(entry: Entry, chosen: bool) -> Children:
    headline = [
        f"{score.name} {shown(held_out_value(score), score.format)}" for score in entry.scores[:1]
    ]
    if headline and entry.run.sealed:
        headline[0] += f" {short_name(list(entry.scores[0].values)[-1])}"
    late = "After opening" * (entry.fitted == "after_opening")
    about = " · ".join(filter(None, [late, *headline, entry.run.target]))
    name = dbc.Textarea(  # so that a long name can wrap
        id={"board-name": entry.id}, value=entry.name, debounce=True, rows=1, className="name"
    )
    return html.Div(
        [
            dbc.Checkbox(
                id={"board-tick": entry.id},
                value=chosen,
                label="Compare",
                label_class_name="visually-hidden",
            ),
            hidden_label("Name", name, html.Small(about), id={"board-label": entry.id}),
            dcc.Link(icon("box-arrow-up-right"), href=link_to(entry), title="Open in its lesson"),
            dcc.ConfirmDialogProvider(
                html.Button(icon("trash"), title="Remove"), id={"board-remove": entry.id}
            ),
        ],
        className="entry",
        style={"--colour": colour(entry.colour), "--letters": str(len(entry.name))},
    )


@callback(
    Output("board-comparison", "children"),
    Input({"board-tick": ALL}, "value"),
    Input("board-renamed", "data"),
)
def show_comparison(*_: Any) -> Children:
    if not ctx.inputs_list[0]:  # the page is being left
        raise PreventUpdate
    user = current_user()
    ticks = {tick["id"]["board-tick"]: tick.get("value") for tick in ctx.inputs_list[0]}
    seen, entries = list(ticks), [entry for entry in user.board.all() if ticks.get(entry.id)]
    ids = [entry.id for entry in entries]
    user.try_save_setting("board", {"seen": seen, "chosen": ids})
    tables = {entry.run.source.data for entry in entries}
    is_ready = bool(ids) and not user.board.waiting(tables)
    set_props("board-tools", {"children": report_button("board") if is_ready else None})
    can_seal = not is_ready or any(entry.run.has_test_rows for entry in entries)
    bar = seal_bar(comparable(entries)[0].data_id, others=tables) if ids and can_seal else None
    set_props("board-seal", {"children": bar})
    if not ids:
        return empty("check2-square", "Tick the models to compare.")
    return comparison(ids) if is_ready else None


@on_change({"board-name": MATCH})
def rename(name: str | None) -> None:
    """Save a new name. It has its own callback, as the click that ends the typing may tick a model."""
    board, id = current_user().board, ctx.inputs_list[0]["id"]["board-name"]
    if name != board.get(id).name:
        saved = board.rename(id, name or "").name
        set_props({"board-name": id}, {"value": saved})
        set_props("board-renamed", {"data": [id, saved]})


# Labels follow the name in the browser, as the click that ends the typing may open the dialog.
clientside_callback(
    "name => [`Compare ${name}`, name, `Remove “${name}” from the board?`]",
    Output({"board-tick": MATCH}, "label"),
    Output({"board-label": MATCH}, "title"),
    Output({"board-remove": MATCH}, "message"),
    Input({"board-name": MATCH}, "value"),
)


@on_click(
    {"board-pick": ALL},
    State({"board-tick": ALL}, "value"),
    output=Output({"board-tick": ALL}, "value"),
)
def pick(ticks: list[bool]) -> list[bool]:
    """Tick no model, or all that can be compared with those ticked (or else with the latest)."""
    board = current_user().board
    entries = [board.get(tick["id"]["board-tick"]) for tick in ctx.outputs_list]
    like = comparable(list(compress(entries, ticks)) or board.all()[-1:])[0]
    wanted = ctx.triggered_id["board-pick"] == SHORTCUTS[0]
    return [wanted and entry.judged_on == like.judged_on for entry in entries]


@on_confirm({"board-remove": ALL})
def remove() -> None:
    current_user().board.remove(ctx.triggered_id["board-remove"])
    redraw()


PAGE = Page(
    path="/board",
    title="Board",
    summary="Your models side by side, judged on the same rows.",
    layout=layout,
    order=2,
    icon="columns-gap",
)
