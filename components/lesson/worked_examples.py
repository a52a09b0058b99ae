"""One-click worked examples, for a teacher who has the course's own files."""

from contextlib import suppress
from uuid import uuid4

import htpy as h
from dash import ALL, ctx, html, set_props

from analytics.base.report import Report
from analytics.compose.run import Run
from analytics.dataset.profile import Profile
from analytics.errors import InputError
from analytics.evaluate.performance import SEALED
from analytics.storage.records import Entry, SavedData
from analytics.teaching.catalogue import lessons
from analytics.teaching.presets import Preset, Printed
from analytics.words import count, listed
from components.server.context import current_user
from components.shell.navigation import go_to, go_to_model
from components.shell.page import LessonPage, lesson_pages
from components.shell.progress import fit_under_name
from components.widgets import Children, Html, button, icon, on_click

ABOUT = (
    "Each of these sets up one example from the Modeler course or its readings, and shows the "
    "printed figures beside ours. The course's files are not included. Upload your own copy, under "
    "any name, and a button appears here and in the lesson. A file is known by its fields and its "
    "number of rows."
)
RANDOM = "The course drew its own random rows, so ± gives two standard errors."
WHILE_SEALED = "Our test figures appear here once you open the test rows."


def example_buttons(lesson: LessonPage, data: SavedData) -> Children:
    """A button for each of the lesson's examples whose fields the data has."""
    buttons = [
        _button(preset, lesson.slug, index, data)
        for index, preset in _presets_for(lesson.slug, data).items()
    ]
    if not buttons:
        return None
    strip = html.Div([html.Span([icon("book"), " Worked examples"]), *buttons], className="presets")
    return html.Div([strip, html.Div(id="preset-status")])


def example_table() -> Children:
    """Every example, with the file that it needs, whether or not that has been uploaded."""
    rows, data_sets = [], _data_sets()
    for lesson in lesson_pages().values():
        for index, preset in enumerate(_presets(lesson.slug)):
            data = next(iter(_copies(preset, data_sets)), None)
            cells = [
                html.Th(None if index else lesson.title, scope="row"),
                html.Td(_button(preset, lesson.slug, index, data) if data else preset.title),
                html.Td(_file_description(preset)),
                html.Td(listed(preset.fields, 6), className="note"),
            ]
            rows.append(html.Tr(cells))
    head = html.Tr([html.Th(name) for name in ("Lesson", "Example", "File", "Known by the fields")])
    table = html.Table([html.Thead(head), html.Tbody(rows)])
    return [html.P(ABOUT), html.Div(id="preset-status"), table]


def printed_for_model(entry: Entry, report: Report) -> h.Node:
    """What the course prints, if this model has exactly the settings of one of its examples."""
    user = current_user()
    data = user.datasets.get(entry.data_id)
    profile, examples = user.datasets.stored_profile(data.id), []
    teachings = lessons(user.workspace.home).values()
    for preset in (preset for teaching in teachings for preset in teaching.preset):
        if preset.method == entry.run.method and preset.names_in(profile) is not None:
            with suppress(InputError):  # a teacher's faulty preset says so when it is pressed
                run = _preset_run(preset, data)
                if entry.run.unsealed == run.but(options=run.build().changed()):
                    examples.append(preset)
    # Two examples may have the same settings, each for a file of its own.
    best = max(examples, key=lambda preset: _is_its_file(preset, data), default=None)
    return best and _printed_figures(best, data, report)


def printed_for_recipe(lesson: LessonPage, data: SavedData) -> Children:
    for preset in _presets_for(lesson.slug, data).values():
        with suppress(InputError):
            if _preset_run(preset, data).source == data.source:
                return Html(_printed_figures(preset, data))
    return None


def _presets(slug: str) -> list[Preset]:
    teaching = lessons(current_user().workspace.home).get(slug)
    return teaching.preset if teaching else []


def _presets_for(slug: str, data: SavedData) -> dict[int, Preset]:
    """The examples whose fields the data has, by their index in the lesson file."""
    profile, presets = current_user().datasets.stored_profile(data.id), enumerate(_presets(slug))
    return {index: preset for index, preset in presets if preset.names_in(profile) is not None}


def _data_sets() -> list[tuple[SavedData, Profile]]:
    """The user's data sets as they were read, the current one first."""
    datasets = current_user().datasets
    current = datasets.current
    ordered = sorted(datasets.all(), key=lambda data: data != current)
    return [(data, datasets.stored_profile(data.id)) for data in ordered]


def _copies(preset: Preset, data_sets: list[tuple[SavedData, Profile]]) -> list[SavedData]:
    indices = preset.copies_among([(data.name, profile) for data, profile in data_sets])
    return [data_sets[index][0] for index in indices]


def _is_its_file(preset: Preset, data: SavedData) -> bool:
    return any(copy.source.data == data.source.data for copy in _copies(preset, _data_sets()))


def _file_description(preset: Preset) -> str:
    counts = preset.row_counts
    return f"{preset.file or 'a file'} ({count(counts[0], 'row')})" if counts else preset.file


def _preset_run(preset: Preset, data: SavedData) -> Run:
    profile = current_user().datasets.stored_profile(data.id)
    run = preset.fitted_to(profile, data.source.target).run(profile)
    return run.but(source=run.source.but(data=data.source.data))


def _button(preset: Preset, slug: str, index: int, data: SavedData) -> Children:
    return button(preset.title, {"preset": index, "lesson": slug, "data": data.id})


def _printed_figures(preset: Preset, data: SavedData, report: Report | None = None) -> h.Node:
    def figure(printed: Printed) -> h.Node:
        margin = printed.of and f" ± {100 * printed.margin:.1f}"
        ours = None
        with suppress(InputError):  # another copy of the file may give a model without it
            ours = report and printed.alike(printed.here.read(lambda _: report))
        return h.div[h.dt[printed.name], h.dd[printed.course, margin, ours and h.b[f"here {ours}"]]]

    notes = [preset.note, RANDOM * any(printed.of for printed in preset.prints)]
    notes.append(WHILE_SEALED * bool(report and preset.prints and SEALED in report.notices))
    if preset.prints and not _is_its_file(preset, data):
        rows = count(current_user().datasets.stored_profile(data.id).rows, "row")
        text = (
            f"These are the settings of “{preset.title}”. Its printed figures are for "
            f"{_file_description(preset)}, not for {data.name} ({rows}), so they are not shown."
        )
        return h.section(".printed")[h.p(".note")[text]]
    return h.section(".printed")[
        h.strong[f"In the course, on {preset.file}" if preset.file else "In the course"],
        bool(preset.prints) and h.dl[map(figure, preset.prints)],
        any(notes) and h.p(".note")[" ".join(filter(None, notes))],
    ]


@on_click({"preset": ALL, "lesson": ALL, "data": ALL})
def open_preset() -> None:
    datasets, pressed = current_user().datasets, ctx.triggered_id
    data = datasets.get(pressed["data"])
    if not (preset := _presets_for(pressed["lesson"], data).get(pressed["preset"])):
        raise InputError("That example is no longer in the lesson file. Reload this page.")
    run = _preset_run(preset, data)
    if not preset.method:
        return _open_recipe(preset, data.but(source=run.source))
    # Under the upload itself, rather than a copy that holds another example's recipe.
    upload = next(saved for saved in datasets.all() if saved.source.data == data.source.data)
    progress = fit_under_name(upload.id, run, preset.title, go_to_model)
    set_props("preset-status", {"children": progress})


def _open_recipe(preset: Preset, wanted: SavedData) -> None:
    """Open the recipe on a copy of the data set, so that the teacher's own recipe is left alone."""
    datasets = current_user().datasets
    if copy := next((data for data in datasets.all() if data.source == wanted.source), None):
        datasets.choose(copy.id)
    else:
        fresh = SavedData(id=uuid4().hex, name=preset.title, source=wanted.source)
        datasets.keep(fresh, datasets.stored_profile(wanted.id))
    go_to("/prepare?tab=recipe")
