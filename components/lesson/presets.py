"""One-click worked examples, for a teacher who has the course's own files."""

from contextlib import suppress
from itertools import chain
from typing import Any
from uuid import uuid4

import htpy as h
from dash import ALL, Input, callback, ctx, html, set_props

from analytics.base.report import Report
from analytics.compose.run import Run
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.storage.records import Entry, SavedData
from analytics.teaching.catalogue import lessons
from analytics.teaching.presets import Preset, Printed
from analytics.words import count, listed
from analytics.workspace.board import LONGEST_NAME
from components.report.markup import Html
from components.server.flask_app import current_user
from components.shell.progress import follow
from components.shell.site import Children, Page, go_to, icon, link_to, pages

ABOUT = (
    "Each of these sets up one example from the Modeler course or its readings, and shows the "
    "printed figures beside ours. The course's files are not included. Upload your own copy, under "
    "any name, and a button appears here and in the lesson. A file is known by its fields and its "
    "number of rows."
)
RANDOM = "The course drew its own random rows, so ± gives two standard errors."


def preset_strip(page: Page, data: SavedData) -> Children:
    """A button for each of the lesson's examples whose fields the data has."""
    slug = page.path.strip("/")
    buttons = [_button(it.title, slug, place, data) for place, it in _offered(slug, data).items()]
    if not buttons:
        return None
    strip = html.Div([html.Span([icon("book"), " Worked examples"]), *buttons], className="presets")
    return html.Div([strip, html.Div(id="preset-status")])


def preset_list() -> Children:
    """Every example, with the file that it needs, whether or not that has been uploaded."""
    rows, shelved = [], _shelved()
    for page in pages().values():
        slug = page.path.strip("/")
        for place, preset in enumerate(_presets(slug)):
            data = next(iter(_copies(preset, shelved)), None)
            cells = [
                html.Th(None if place else page.title, scope="row"),
                html.Td(_button(preset.title, slug, place, data) if data else preset.title),
                html.Td(_file(preset)),
                html.Td(listed(preset.fields, 6), className="note"),
            ]
            rows.append(html.Tr(cells))
    head = html.Tr([html.Th(it) for it in ("Lesson", "Example", "File", "Known by the fields")])
    return [
        html.P(ABOUT),
        html.Div(id="preset-status"),
        html.Table([html.Thead(head), html.Tbody(rows)]),
    ]


def printed_beside(entry: Entry, report: Report) -> h.Node:
    """What the course prints, if this model has exactly the settings of one of its examples."""
    mine = current_user()
    data = mine.datasets.get(entry.data_id)
    profile, examples = mine.datasets.stored_profile(data.id), []
    for preset in chain.from_iterable(it.preset for it in lessons(mine.workspace.home).values()):
        if preset.method == entry.run.method and preset.names_in(profile) is not None:
            with suppress(InputError):  # a teacher's faulty preset says so when it is pressed
                run = _run(preset, data)
                if entry.run == run.but(options=run.build().changed()):
                    examples.append(preset)
    # Two examples may have the same settings, each for a file of its own.
    best = max(examples, key=lambda preset: _is_its_file(preset, data), default=None)
    return best and _printed(best, data, report)


def printed_for_recipe(page: Page, data: SavedData) -> Children:
    for preset in _offered(page.path.strip("/"), data).values():
        with suppress(InputError):
            if _run(preset, data).source == data.source:
                return Html(_printed(preset, data))
    return None


def _presets(slug: str) -> list[Preset]:
    teaching = lessons(current_user().workspace.home).get(slug)
    return teaching.preset if teaching else []


def _offered(slug: str, data: SavedData) -> dict[int, Preset]:
    """By place in the lesson file."""
    profile, presets = current_user().datasets.stored_profile(data.id), enumerate(_presets(slug))
    return {place: it for place, it in presets if it.names_in(profile) is not None}


def _shelved() -> list[tuple[SavedData, Profile]]:
    """The user's data sets as they were read, the current one first."""
    datasets = current_user().datasets
    current = datasets.current
    ordered = sorted(datasets.all(), key=lambda data: data != current)
    return [(data, datasets.stored_profile(data.id)) for data in ordered]


def _copies(preset: Preset, shelved: list[tuple[SavedData, Profile]]) -> list[SavedData]:
    places = preset.copies_among([(data.name, profile) for data, profile in shelved])
    return [shelved[place][0] for place in places]


def _is_its_file(preset: Preset, data: SavedData) -> bool:
    return any(copy.source.data == data.source.data for copy in _copies(preset, _shelved()))


def _file(preset: Preset) -> str:
    counts = preset.row_counts
    return f"{preset.file or 'a file'} ({count(counts[0], 'row')})" if counts else preset.file


def _run(preset: Preset, data: SavedData) -> Run:
    datasets = current_user().datasets
    profile = datasets.stored_profile(data.id)
    run = preset.fitted_to(profile, data.source.target).run(profile)
    return run.but(source=run.source.but(data=data.source.data))


def _button(title: str, slug: str, place: int, data: SavedData) -> html.Button:
    id = {"preset": place, "lesson": slug, "data": data.id}
    return html.Button(title, id=id, className="btn btn-sm btn-quiet")


def _printed(preset: Preset, data: SavedData, report: Report | None = None) -> h.Node:
    def figure(printed: Printed) -> h.Node:
        margin = printed.of and f" ± {100 * printed.margin:.1f}"
        ours = None
        with suppress(InputError):  # another copy of the file may give a model without it
            ours = report and printed.alike(printed.here.read(lambda _: report))
        return h.div[h.dt[printed.name], h.dd[printed.course, margin, ours and h.b[f"here {ours}"]]]

    notes = [preset.note, RANDOM * any(it.of for it in preset.prints)]
    if preset.prints and not _is_its_file(preset, data):
        rows = count(current_user().datasets.stored_profile(data.id).rows, "row")
        text = (
            f"These are the settings of “{preset.title}”. Its printed figures are for "
            f"{_file(preset)}, not for {data.name} ({rows}), so they are not shown."
        )
        return h.section(".printed")[h.p(".note")[text]]
    return h.section(".printed")[
        h.strong[f"In the course, on {preset.file}" if preset.file else "In the course"],
        bool(preset.prints) and h.dl[map(figure, preset.prints)],
        any(notes) and h.p(".note")[" ".join(notes).strip()],
    ]


@callback(Input({"preset": ALL, "lesson": ALL, "data": ALL}, "n_clicks"), prevent_initial_call=True)
def open_preset(_: Any) -> None:
    if not (pressed := ctx.triggered_id) or not ctx.triggered[0]["value"]:
        return
    mine = current_user()
    data = mine.datasets.get(pressed["data"])
    if not (preset := _offered(pressed["lesson"], data).get(pressed["preset"])):
        raise InputError("That example is no longer in the lesson file. Reload this page.")
    run = _run(preset, data)
    if not preset.method:
        return _open_recipe(preset, data.but(source=run.source))
    # Under the upload itself, rather than a copy that holds another example's recipe.
    upload = next(it for it in mine.datasets.all() if it.source.data == data.source.data)
    known = {it.id for it in mine.board.all()}

    def arrive(entry: Entry) -> None:
        if entry.id not in known:
            mine.board.rename(entry.id, preset.title[:LONGEST_NAME])
        go_to(link_to(entry))

    job = mine.start(lambda job: mine.board.fit(job, upload.id, run))
    set_props("preset-status", {"children": follow(job, arrive, "Fitting")})


def _open_recipe(preset: Preset, wanted: SavedData) -> None:
    """On a second copy of the data set, so that the teacher's own recipe is left alone."""
    datasets = current_user().datasets
    if copy := next((it for it in datasets.all() if it.source == wanted.source), None):
        datasets.choose(copy.id)
    else:
        fresh = SavedData(id=uuid4().hex, name=preset.title, source=wanted.source)
        datasets.keep(fresh, datasets.stored_profile(wanted.id))
    go_to("/prepare")
