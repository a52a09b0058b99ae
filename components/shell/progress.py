"""Shows a job: its result if it comes at once, otherwise progress and a cancel button until it does."""

from collections.abc import Callable, Iterable
from typing import Any

import dash_bootstrap_components as dbc
from dash import MATCH, Input, Output, State, callback, ctx, dcc, html, no_update, set_props

from analytics.base.report import Block, Report
from analytics.compose.run import Run
from analytics.errors import Ambiguous
from analytics.jobs.jobs import Job
from analytics.storage.records import Entry
from analytics.storage.reproducing import Irreproducible
from analytics.workspace.board import LONGEST_NAME
from analytics.workspace.my_report.items import CardOrigin
from components.report.cards import origins_attribute
from components.report.report import blocks_html, choices_html, report_html
from components.server.context import current_user
from components.server.deferred import wait_briefly
from components.server.errors import explain
from components.shell.navigation import go_to_model
from components.widgets import Children, Html, alert, button, on_click

POLL_MILLISECONDS, AT_ONCE = 250, 20
MILLISECONDS_PER_QUEUED_JOB, SLOWEST_POLL = 15, 2_000  # the back of the queue asks less often


def show_job(
    job: Job, draw: Callable[[Any], Children], label: str = "Working", *, quiet: bool = False
) -> Children:
    """Show `draw(result)`, now or when the job ends. A `quiet` job neither waits nor shows progress."""
    job.present = draw
    interval = _next_poll(job, may_wait=not quiet)
    if job.result.done():
        return _outcome(job)
    panel = [
        html.Div(
            [html.Strong(label), html.Span(job.progress.text, id=_id("text", job.id))],
            role="status",
        ),
        dbc.Progress(id=_id("bar", job.id), value=100, striped=True, animated=True),
        button("Cancel", _id("cancel", job.id)),
        html.Div(id=_id("preview", job.id)),
    ]
    timer = dcc.Interval(id=_id("timer", job.id), interval=interval, max_intervals=1)
    # The panel replaces itself, so a slow answer can never overwrite a newer one.
    return html.Div(
        [None if quiet else html.Div(panel, className="waiting"), timer], id=_id("panel", job.id)
    )


def fit_under_name(
    data_id: str, run: Run, name: str, draw: Callable[[Entry], Children]
) -> Children:
    """Fit a ready-made Run and show `draw(entry)`. A model already on the board keeps its name."""
    user = current_user()
    known = {entry.id for entry in user.board.all()}

    def rename_and_draw(entry: Entry) -> Children:
        is_new = entry.id not in known
        return draw(user.board.rename(entry.id, name[:LONGEST_NAME]) if is_new else entry)

    job = user.start(lambda job: user.board.fit(job, data_id, run))
    return show_job(job, rename_and_draw, "Fitting")


def draw_blocks(blocks: Iterable[Block]) -> Children:
    return Html(blocks_html(blocks))


def draw_report(report: Report, **more: Any) -> Children:
    return Html(report_html(report), **more)


def with_origins(content: Children, *origins: CardOrigin) -> Children:
    """Say where the cards in `content` come from, so that they can be added to My report."""
    return html.Div(content, **origins_attribute(*origins))


def _next_poll(job: Job, *, may_wait: bool) -> int:
    """Wait briefly for the job, if allowed. Gives the milliseconds until the page asks again."""
    if may_wait and wait_briefly(job.result) and not job.place:
        return AT_ONCE  # the waiting is done here, so that a result leaves as it arrives
    return min(POLL_MILLISECONDS + MILLISECONDS_PER_QUEUED_JOB * job.place, SLOWEST_POLL)


def _id(part: str, job: Any) -> dict[str, Any]:
    return {"waiting": part, "job": job}


def _outcome(job: Job) -> Children:
    try:
        return job.present(job.result.result()) if job.present else None
    except Ambiguous as question:
        return alert([str(question), Html(choices_html(question.choices))], "info")
    except Irreproducible as refusal:
        return _offer_refit(refusal, job)
    except Exception as error:
        return alert(explain(error))


def _offer_refit(refusal: Irreproducible, job: Job) -> Children:
    which = {"job": job.id, "entry": refusal.entry_id}
    again = button("Fit it again as a new model", {"refit": "button", **which})
    offer = alert([html.P(str(refusal)), again], "warning")
    return html.Div(offer, id={"refit": "offer", **which})


@on_click(
    {"refit": "button", "job": MATCH, "entry": MATCH},
    output={"refit": "offer", "job": MATCH, "entry": MATCH},
)
def refit() -> Children:
    user, id = current_user(), ctx.outputs_list["id"]["entry"]
    job = user.start(lambda job: user.board.refit(job, id))
    return show_job(job, go_to_model, "Fitting")


@callback(
    Output(_id("panel", MATCH), "children"),
    Output(_id("timer", MATCH), "max_intervals"),
    Input(_id("timer", MATCH), "n_intervals"),
    State(_id("timer", MATCH), "interval"),
    prevent_initial_call=True,
)
def poll(polls: int | None, last_interval: int) -> tuple[Children, Any]:
    """Show news of a job. Each answer allows one more tick, as Dash drops one that is overtaken."""
    job = current_user().job(ctx.outputs_list[0]["id"]["job"])
    if job is None:
        return alert("The server restarted before this finished. Please try again."), no_update
    interval = _next_poll(job, may_wait=not job.place)
    if job.result.done():
        return _outcome(job), no_update
    done, text, preview = job.progress
    set_props(_id("text", job.id), {"children": text})
    set_props(_id("bar", job.id), {"value": 100 if done is None else 100 * done})
    if interval != last_interval:
        set_props(_id("timer", job.id), {"interval": interval})
    if preview:
        set_props(_id("preview", job.id), {"children": draw_blocks(preview)})
    return no_update, (polls or 0) + 1


def busy_bar() -> Children:
    """`deferred.js` shows it while a callback waits for a job that has no progress bar."""
    text = html.Span(id="busy-text", role="status")
    parts = [text, button("Cancel", "busy-cancel"), dcc.Store(id="busy-job")]
    return html.Div(html.Div(parts), id="busy", hidden=True)


@on_click("busy-cancel", State("busy-job", "data"))
def cancel_awaited(id: str | None) -> None:
    if job := current_user().job(id or ""):
        job.cancel()


@on_click(_id("cancel", MATCH), output=Output(_id("cancel", MATCH), "disabled"))
def cancel() -> bool:
    if job := current_user().job(ctx.outputs_list["id"]["job"]):
        job.cancel()
    return True
