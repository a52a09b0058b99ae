"""The workbench under a fitted tree or decision list, where one is built by hand."""

import json
from collections.abc import Sequence
from typing import Any

import htpy as h
from dash import Input, Output, State, callback, dcc, html, no_update, set_props

from analytics.base.report import Block, Notice
from analytics.jobs.jobs import Job
from analytics.methods.interactive import Action, Draft, options_shown, work
from analytics.storage.records import Entry
from analytics.workspace.drafts import DraftState, SavedDraft
from analytics.workspace.user import User
from components.report.buttons import button
from components.report.markup import Html
from components.report.report import blocks_html
from components.server.flask_app import current_user
from components.shell.progress import follow
from components.shell.site import Children, lesson_of, link_to

MOVED_ON = Notice(
    text="This draft had changed, perhaps in another tab. Here it is as it now stands.",
    warning=True,
)


def bench_panel(entry: Entry) -> Children:
    if entry.run.split:
        return None  # there is a model for each group, and no one set of rows to work on
    kind = _kind(entry)
    return html.Section(
        [
            dcc.Store(id="bench-entry", data=entry.id),
            html.Strong(kind.title),
            html.P(kind.__doc__, className="note"),
            html.Div(_respond(current_user(), entry, Action(), None), id="bench-body"),
        ],
        className="card bench",
    )


def _kind(entry: Entry) -> type[Draft]:
    # These bring in numba, for which the server's start should not wait.
    from analytics.methods.rules.draft import ListDraft
    from analytics.methods.trees.draft import TreeDraft

    return ListDraft if entry.run.method == "decision_list" else TreeDraft


@callback(
    Output("bench-body", "children"),
    Input("bench-view", "event"),
    State("bench-entry", "data"),
    State("bench-version", "data"),
    prevent_initial_call=True,
)
def act(clicked: dict[str, Any] | None, id: str, version: int) -> Children:
    if not clicked:
        return no_update
    mine = current_user()
    return _respond(mine, mine.board.get(id), Action.parse(json.loads(clicked["value"])), version)


def _respond(mine: User, entry: Entry, event: Action, seen: int | None) -> Children:
    page, kind = lesson_of(entry.run.method), _kind(entry)
    assert page
    assert page.lesson
    saved = SavedDraft(mine, entry, page.path, page.lesson.methods)
    remarks: list[Block] = []
    if seen not in (None, saved.state.version):
        event, remarks = Action(), [MOVED_ON]
    if event.action == "swap":
        saved.swap()
        event = Action()
    state = saved.state
    draft = kind.parse(state.draft)
    starts = [
        [button(label, action) for action, label in kind.starts.items()],
        saved.has_other and button("Switch to this model's other draft", "swap"),
    ]
    if event.action == "close" or (event == Action() and not state.open):
        if state.open:
            saved.save(state.but(open=False))
        resume = bool(state.draft) and button("Carry on with my draft", "open")
        return _view(h.div(".buttons")[resume, starts], state.version)

    def script(job: Job) -> tuple[int, Sequence[Block], Entry | None]:
        after, blocks = mine.board.ask(job, entry.id, work, entry.run.build(), draft, event)
        version = state.version + (after != draft)
        if after != draft or not state.open:
            saved.save(DraftState(version=version, open=True, draft=after.changed()))
        return (
            version,
            blocks,
            _freeze(mine, job, entry, after) if event.action == "freeze" else None,
        )

    def draw(result: tuple[int, Sequence[Block], Entry | None]) -> Children:
        version, blocks, frozen = result
        if frozen:
            set_props("board-count", {"children": len(mine.board)})
        tools = h.div(".buttons")[
            button("Put it on the board", "freeze", submit=True),
            starts,
            button("Close", "close"),
            frozen
            and h.span(role="status")[
                "On the board as ", h.a(href=link_to(frozen))[frozen.name], "."
            ],
        ]
        return _view([tools, blocks_html([*remarks, *blocks])], version)

    return follow(mine.start(script, slot="bench"), draw)


def _view(content: h.Node, version: int) -> Children:
    return [
        Html(h.chalk_bench[content], id="bench-view"),
        dcc.Store(id="bench-version", data=version),
    ]


def _freeze(mine: User, job: Job, entry: Entry, draft: Draft) -> Entry:
    options = mine.board.ask(job, entry.id, options_shown, entry.run.build(), draft)
    run = entry.run.but(options=entry.run.options | options)
    return mine.board.fit(job, entry.data_id, run)
