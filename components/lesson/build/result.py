"""The right-hand side of a Build tab: the fit in flight, or the model, and whether it is current."""

from contextlib import suppress

from dash import html, set_props

from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.storage.records import Entry
from components.lesson.result import result_view
from components.lesson.setup import Setup
from components.shell.progress import follow
from components.shell.samples import sample_button
from components.shell.site import Children, alert, empty, pages
from data.catalogue import samples

INTERRUPTED = "The last fit did not finish. Press Fit model to try again."


def result_of(setup: Setup) -> Children:
    state = setup.saved.state
    job = setup.saved.user.job(state.job or "")
    if job and not job.result.done():
        return fitting(setup, job)
    if state.job and is_last_tried(setup):  # it failed, or the server has restarted since
        return fitting(setup, job) if job else [alert(INTERRUPTED, "warning"), no_result(setup)]
    return result_view(setup.entry, setup.lesson) if setup.entry else no_result(setup)


def fitting(setup: Setup, job: Job) -> Children:
    mine = setup.saved.user

    def show(entry: Entry) -> Children:
        now = Setup.load(mine, pages()[setup.saved.path], entry.data_id)
        set_props("build-stale", {"children": staleness(now, entry)})
        set_props("board-count", {"children": len(mine.board)})
        elsewhere = None
        if (current := mine.datasets.current) and current.id != entry.data_id:  # in another tab
            text = f"This model was fitted to {now.data.name}, not to the data now chosen."
            elsewhere = alert(text, "warning")
        return [elsewhere, result_view(entry, setup.lesson)]

    return follow(job, show, "Fitting")


def no_result(setup: Setup) -> Children:
    if setup.suits:
        about = (setup.method.__doc__ or "").partition("\n\n")[0]
        advice = html.P(["Check the settings, then press ", html.Strong("Fit model"), "."])
        return empty("bar-chart-line", html.P(about), advice)
    key = setup.lesson.sample
    offer = sample_button(key, setup.saved.path, f"Use “{samples()[key].title}”", "btn btn-primary")
    text = f"{setup.data.name} does not seem to suit this lesson. Its sample does."
    return empty("table", html.P(text), offer)


def staleness(setup: Setup, entry: Entry | None = None) -> Children:
    """A warning over a model that the settings beside it would not give."""
    if not (entry := entry or setup.entry) or setup.fits(entry):
        return None
    is_data = entry.run.source != setup.data.source
    changed = "fields, recipe or partition" if is_data else "settings"
    back = html.Button(
        "Go back to its settings", id={"reopen": entry.id}, className="btn btn-sm btn-quiet"
    )
    text = f"The {changed} have changed since this model was fitted. Press Fit model to update it."
    return html.Div([html.Span(text), back], className="stale", role="status")


def is_last_tried(setup: Setup) -> bool:
    with suppress(InputError):
        return setup.run().key == setup.saved.state.job_run
    return False
