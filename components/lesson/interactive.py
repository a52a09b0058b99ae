"""The interactive builder: a panel under a fitted tree or decision list, to build one by hand."""

import json
from collections.abc import Sequence
from typing import Any

import htpy as h
from dash import State, dcc, html, no_update

from analytics.base.report import Block, Notice
from analytics.jobs.jobs import Job
from analytics.methods.interactive import Action, Draft, options_shown, work
from analytics.storage.records import Entry
from analytics.workspace.drafts import DraftState, SavedDraft
from analytics.workspace.my_report.origins import draft_origin
from analytics.workspace.user import User
from components.report.builder_controls import action_button
from components.report.report import blocks_html
from components.server.context import current_user
from components.shell.navigation import link_to
from components.shell.page import SHOWN_ENTRY, lesson_of
from components.shell.progress import show_job, with_origins
from components.shell.top_bar import update_board_count
from components.widgets import Children, Html, note, on_change

CHANGED_ELSEWHERE = Notice(
    text="This draft had changed, perhaps in another tab. Here it is as it now stands.",
    warning=True,
)


def builder_panel(entry: Entry) -> Children:
    if entry.run.split:
        return None  # there is a model for each group, and no one set of rows to work on
    kind = _draft_class(entry)
    return html.Section(
        [
            html.Strong(kind.title),
            note(kind.__doc__),
            html.Div(_respond(current_user(), entry, Action(), None), id="builder-body"),
        ],
        className="card builder",
    )


def _draft_class(entry: Entry) -> type[Draft]:
    # These bring in the tree methods, for which the server's start should not wait.
    from analytics.methods.rules.draft import ListDraft
    from analytics.methods.trees.draft import TreeDraft

    return ListDraft if entry.run.method == "decision_list" else TreeDraft


@on_change(
    "builder-view",
    SHOWN_ENTRY,
    State("builder-version", "data"),
    prop="event",
    output="builder-body",
)
def act(clicked: dict[str, Any] | None, id: str, version: int) -> Children:
    if not clicked:
        return no_update
    user = current_user()
    return _respond(user, user.board.get(id), Action.parse(json.loads(clicked["value"])), version)


def _respond(user: User, entry: Entry, event: Action, seen_version: int | None) -> Children:
    """Apply a button's action to the saved draft, and draw the result."""
    lesson, kind = lesson_of(entry.run.method), _draft_class(entry)
    assert lesson
    saved = SavedDraft(user, entry, lesson.path, lesson.methods)
    remarks: list[Block] = []
    if seen_version not in (None, saved.state.version):
        event, remarks = Action(), [CHANGED_ELSEWHERE]
    if event.action == "swap":
        saved.swap()
        event = Action()
    state = saved.state
    draft = kind.parse(state.draft)
    starts = [
        [action_button(label, action) for action, label in kind.starts.items()],
        saved.has_other and action_button("Switch to this model's other draft", "swap"),
    ]
    if event.action == "close" or (event == Action() and not state.open):
        if state.open:
            saved.save(state.but(open=False))
        resume = bool(state.draft) and action_button("Carry on with my draft", "open")
        return _view(h.div(".buttons")[resume, starts], state.version)

    def script(job: Job) -> tuple[int, Sequence[Block], Entry | None]:
        after, blocks = user.board.ask(job, entry.id, work, entry.run.build(), draft, event)
        version = state.version + (after != draft)
        if after != draft or not state.open:
            saved.save(DraftState(version=version, open=True, draft=after.changed()))
        new_entry = _put_on_board(user, job, entry, after) if event.action == "freeze" else None
        return version, blocks, new_entry

    def draw(result: tuple[int, Sequence[Block], Entry | None]) -> Children:
        version, blocks, new_entry = result
        status = None
        if new_entry:
            update_board_count()
            link = h.a(href=link_to(new_entry))[new_entry.name]
            status = h.span(role="status")["On the board as ", link, "."]
        tools = h.div(".buttons")[
            action_button("Put it on the board", "freeze", submit=True),
            starts,
            action_button("Close", "close"),
            status,
        ]
        return _view([tools, blocks_html([*remarks, *blocks])], version)

    return with_origins(
        show_job(user.start(script, slot="builder"), draw), draft_origin(user, entry)
    )


def _view(content: h.Node, version: int) -> Children:
    return [
        Html(h.chalk_builder[content], id="builder-view"),
        dcc.Store(id="builder-version", data=version),
    ]


def _put_on_board(user: User, job: Job, entry: Entry, draft: Draft) -> Entry:
    options = user.board.ask(job, entry.id, options_shown, entry.run.build(), draft)
    run = entry.run.but(options=entry.run.options | options)
    return user.board.fit(job, entry.data_id, run)
