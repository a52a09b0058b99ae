"""Shows a job: its result if it comes at once, otherwise progress and a cancel button until it does."""

import threading
from collections.abc import Callable
from concurrent.futures import wait
from typing import Any

import dash_bootstrap_components as dbc
from dash import MATCH, Input, Output, State, callback, ctx, dcc, html, no_update, set_props

from analytics.errors import Ambiguous
from analytics.jobs.jobs import Job
from analytics.jobs.warmup import is_warm
from analytics.workspace.reproducing import Irreproducible
from components.report.markup import Html
from components.report.report import blocks_html, choices_html
from components.server.flask_app import current_user
from components.shell.frame import explain
from components.shell.site import Children, alert, go_to, link_to

PATIENCE = 0.4  # seconds before a progress bar appears
POLL_MILLISECONDS, AT_ONCE = 250, 20
POLLS_BEFORE_EXCUSE = 5
MILLISECONDS_A_PLACE, SLOWEST_POLL = 15, 2_000  # those far back in the queue ask less often
_lingering = threading.Semaphore(8)  # half the server's threads; the rest must stay free to answer


def follow(
    job: Job, draw: Callable[[Any], Children], label: str = "Working", *, quiet: bool = False
) -> Children:
    """`draw(result)`, now or when the job ends. A `quiet` job neither waits nor shows progress."""
    job.present = draw
    interval = _linger(job, 0 if quiet else PATIENCE)
    if job.result.done():
        return _outcome(job)
    panel = [
        html.Div(
            [html.Strong(label), html.Span(job.progress.text, id=_id("text", job.id))],
            role="status",
        ),
        dbc.Progress(id=_id("bar", job.id), value=100, striped=True, animated=True),
        dbc.Button("Cancel", id=_id("cancel", job.id), size="sm", color="quiet"),
        html.Div(id=_id("preview", job.id)),
    ]
    timer = dcc.Interval(id=_id("timer", job.id), interval=interval, max_intervals=1)
    # The panel replaces itself, so a slow answer can never overwrite a newer one.
    return html.Div(
        [None if quiet else html.Div(panel, className="waiting"), timer], id=_id("panel", job.id)
    )


def _linger(job: Job, seconds: float) -> int:
    """Wait for the job if a thread can be spared. Gives the milliseconds until the page asks again."""
    if seconds and _lingering.acquire(blocking=False):
        wait([job.result], seconds)
        _lingering.release()
        if not job.place:
            return AT_ONCE  # the waiting is done here, so that a result leaves as it arrives
    return min(POLL_MILLISECONDS + MILLISECONDS_A_PLACE * job.place, SLOWEST_POLL)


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
    button = dbc.Button(
        "Fit it again as a new model", id={"refit": "button", **which}, size="sm", color="quiet"
    )
    offer = alert([html.P(str(refusal)), button], "warning")
    return html.Div(offer, id={"refit": "offer", **which})


@callback(
    Output({"refit": "offer", "job": MATCH, "entry": MATCH}, "children"),
    Input({"refit": "button", "job": MATCH, "entry": MATCH}, "n_clicks"),
    prevent_initial_call=True,
)
def refit(clicks: int | None) -> Children:
    if not clicks:
        return no_update
    mine, id = current_user(), ctx.outputs_list["id"]["entry"]
    job = mine.start(lambda job: mine.board.refit(job, id))
    return follow(job, lambda entry: go_to(link_to(entry)), "Fitting")


@callback(
    Output(_id("panel", MATCH), "children"),
    Output(_id("timer", MATCH), "max_intervals"),
    Input(_id("timer", MATCH), "n_intervals"),
    State(_id("timer", MATCH), "interval"),
    prevent_initial_call=True,
)
def poll(polls: int | None, last_interval: int) -> tuple[Children, Any]:
    """Each answer allows one more tick: Dash drops an answer that the next tick overtakes."""
    job = current_user().job(ctx.outputs_list[0]["id"]["job"])
    if job is None:
        return alert("The server restarted before this finished. Please try again."), no_update
    interval = _linger(job, 0 if job.place else PATIENCE)
    if job.result.done():
        return _outcome(job), no_update
    done, text, preview = job.progress
    if not text and (polls or 0) > POLLS_BEFORE_EXCUSE and not is_warm():
        text = "After an install, each method is compiled once. It will be quick from then on."
    set_props(_id("text", job.id), {"children": text})
    set_props(_id("bar", job.id), {"value": 100 if done is None else 100 * done})
    if interval != last_interval:
        set_props(_id("timer", job.id), {"interval": interval})
    if preview:
        set_props(_id("preview", job.id), {"children": Html(blocks_html(preview))})
    return no_update, (polls or 0) + 1


@callback(
    Output(_id("cancel", MATCH), "disabled"),
    Input(_id("cancel", MATCH), "n_clicks"),
    prevent_initial_call=True,
)
def cancel(clicks: int | None) -> bool:
    if clicks and (job := current_user().job(ctx.outputs_list["id"]["job"])):
        job.cancel()
    return bool(clicks)
