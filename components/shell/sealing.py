"""The bar that cross-validates a model, and seals and opens a data set's test rows."""

from collections.abc import Collection
from typing import Any

import htpy as h
from dash import html, no_update

from analytics.compose.judging.cross_validation import FOLDS, can_cross_validate
from analytics.errors import InputError
from analytics.storage.records import Entry
from analytics.words import count, listed
from analytics.workspace.sealing.seals import SealRecord, unsealed_fits
from analytics.workspace.user import User
from components.report.markup import icon_html, term
from components.server.context import current_user
from components.shell.navigation import redraw
from components.shell.progress import show_job
from components.widgets import Children, Html, alert, on_change

WHAT_OPENING_MEANS = (
    "Every model of this data will be judged on the test rows. That is an honest score only once: "
    "a model that you choose or change after seeing it is flattered by it. So settle on a model first."
)
NOTHING_TO_SEAL = "This model has no test rows to seal."
FORECASTS = "Forecasts are not sealed, since they must learn from the latest periods too."


def seal_bar(data_id: str, others: Collection[str] = ()) -> Children:
    """For a data set. `others` are more tables whose models the page shows."""
    table = current_user().datasets.get(data_id).source.data
    return with_seal_bar(bar_html(data_id, table), {table, *others})


def with_seal_bar(content: h.Node, tables: Collection[str]) -> list[Children]:
    """Makes the bar within `content` work. One component draws it all, which keeps a click quick."""
    status = html.Div(_catch_up(current_user(), tables), id="seal-status")
    return [status, Html(content, id="seal-bar")]


def bar_html(data_id: str, table: str, entry: Entry | None = None) -> h.Node:
    """For a model's result, or else for its data set."""
    user = current_user()
    controls = [_cross_validate_button(entry) if entry else None]
    if entry is None or entry.run.has_test_rows:
        controls += _seal_controls(user, data_id, table, entry)
    elif user.board.seals.is_on:
        is_forecast = entry.run.build().purpose == "forecast"
        controls.append(h.span(".note")[FORECASTS if is_forecast else NOTHING_TO_SEAL])
    return any(control is not None for control in controls) and h.div(".seal-bar")[controls]


def _event(action: str, id: str) -> str:
    return f"seal {action} {id}"


def _button(label: h.Node, action: str, id: str, tone: str = "quiet", **more: Any) -> h.Node:
    event = _event(action, id)
    return h.button(class_=f"btn btn-sm btn-{tone}", type="button", data_event=event, **more)[label]


def _cross_validate_button(entry: Entry) -> h.Node:
    if entry.is_cross_validated or not can_cross_validate(entry.run, entry.scores):
        return None
    about = f"Fit it {FOLDS} more times, each time judging it on other training rows"
    return _button([icon_html("arrow-repeat"), " Cross-validate"], "folds", entry.id, title=about)


def _seal_controls(user: User, data_id: str, table: str, entry: Entry | None) -> list[h.Node]:
    seals, record = user.board.seals, user.board.seals.record(table)
    is_on, is_required = seals.is_on, seals.is_required
    switch = h.label(".form-check.form-switch")[
        h.input(
            ".form-check-input",
            type="checkbox",
            role="switch",
            checked=is_on,
            disabled=is_required,
            data_event=_event("off" if is_on else "on", data_id),
        ),
        "Your teacher keeps test rows sealed" if is_required else "Keep test rows sealed",
    ]
    if entry and not (is_on or entry.run.sealed or record.opened):
        return [switch]  # the usual case, which must stay quick
    entries = [own for own in user.board.all() if own.run.source.data == table]
    if record.is_open:
        again = _button("Seal them again", "seal", data_id) if is_on else None
        state = [icon_html("unlock"), " ", _opened_text(record, entry, entries)]
        return [switch, again, h.p(".seal-state")[state], _unjudged(user, data_id, entries)]
    if not (is_on or any(own.run.sealed for own in entries)):
        return [switch]
    teacher = " Your teacher will see that you opened them, and after how many fits." * is_required
    opening = h.details(".seal-open")[
        h.summary(".btn.btn-sm.btn-quiet")[icon_html("unlock"), " Open the test rows"],
        h.p[WHAT_OPENING_MEANS, teacher],
        _button("Open them now", "open", data_id, "primary"),
    ]
    state = [
        icon_html("lock-fill"),
        " ",
        term("Sealed test rows"),
        _sealed_text(record, entries, is_on),
    ]
    return [switch, opening, h.p(".seal-state")[state], _unjudged(user, data_id, entries)]


def _sealed_text(record: SealRecord, entries: list[Entry], is_on: bool) -> str:
    text = ": no model is judged on them until you open them."
    if not is_on:
        text = (
            ": models that were fitted under the seal keep it until you open them, or fit another."
        )
    if record.opened:
        text += " They have been opened before, so their figures will not be a first look."
    elif seen := max(record.unsealed_fits, unsealed_fits(entries) if is_on else 0):
        text += f" {count(seen, 'earlier model')} had shown test figures before the seal."
    if len(record.partitions) > 1:
        text += (
            f" You have tried {len(record.partitions)} partitions, so some of the present test "
            "rows may have helped you to choose."
        )
    return text


def _opened_text(record: SealRecord, entry: Entry | None, entries: list[Entry]) -> str:
    text = f"The test rows were opened after {count(record.sealed_fits, 'sealed fit')}."
    if entry:
        when = {
            "unsealed": "before the seal",
            "sealed": "before that",
            "after_opening": "afterwards",
        }
        return f"{text} This model was fitted {when[entry.fitted]}."
    late = [f"“{own.name}”" for own in entries if own.fitted == "after_opening"]
    return f"{text} Fitted afterwards: {listed(late)}." if late else text


def _unjudged(user: User, data_id: str, entries: list[Entry]) -> h.Node:
    """Names the models that could not be fitted again when the seal last changed."""
    reasons = user.board.set_aside()
    if not (failed := [entry for entry in entries if entry.id in reasons]):
        return None
    names = listed(f"“{entry.name}”" for entry in failed)
    text = f"Not judged anew: {names}. {reasons[failed[0].id]} "
    return h.p(".notice.warning")[h.span[text, _button("Try again", "retry", data_id)]]


def _catch_up(user: User, tables: Collection[str]) -> Children:
    """Judge anew the models whose test rows have been sealed or opened, and then redraw."""
    if not user.board.waiting(tables):
        return None
    running = (job for job in user.workspace.jobs.unfinished(user.owner) if job.slot == "seal")
    try:
        job = next(running, None) or user.start(
            lambda job: user.board.catch_up(job, tables), "seal"
        )
    except InputError as error:  # a student's limit of jobs
        return alert(str(error), "warning")
    return show_job(job, lambda _: redraw(), "Judging your models anew")


@on_change("seal-bar", prop="event", output="seal-status")
def act(event: dict[str, Any] | None) -> Children:
    if not (event and event["value"].startswith("seal ")):  # a report has buttons of its own
        return no_update
    user, (_, action, id) = current_user(), event["value"].split()
    if action == "folds":
        job = user.start(lambda job: user.board.cross_validate(job, id))
        return show_job(job, lambda _: redraw(), "Cross-validating")
    seals, table = user.board.seals, user.datasets.get(id).source.data
    if action in ("on", "off"):
        seals.switch(action == "on")
    elif action == "open":
        seals.open(table)
    elif action == "seal":
        seals.seal_again(table)
    user.board.forget_set_aside()
    # The page is drawn again at once, or else once the models are ready for it.
    return (
        _catch_up(user, {table}) if action == "open" and user.board.waiting({table}) else redraw()
    )
