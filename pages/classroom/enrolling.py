"""The Join tab's roster: importing a list of students, and correcting it by hand."""

from pathlib import Path
from typing import Any

import htpy as h
from dash import ALL, Input, Output, State, callback, dcc, html, remount

from analytics.classroom.classes import Classroom
from analytics.classroom.roster import LONGEST_CELL, Enrolment, Roster, RosterEntry
from analytics.classroom.roster_files import (
    COLUMNS,
    HEADING_ROWS,
    ROSTER_SUFFIXES,
    RosterFile,
    read_roster,
)
from analytics.errors import InputError
from analytics.jobs.jobs import Job
from analytics.words import count, listed, listed_names, quoted
from analytics.workspace.user import User
from components.forms.inputs import labelled, select, text_box
from components.server.context import require_teacher
from components.server.files import UPLOAD_KINDS, UploadKind
from components.shell.navigation import notify, redraw
from components.shell.uploads import show_upload, upload_button
from components.widgets import (
    Children,
    Html,
    alert,
    button,
    confirm_button,
    hidden_label,
    icon,
    note,
    on_change,
    on_click,
    on_confirm,
)
from pages.classroom.common import CLASS_ID, card, row, teachers_class

STUDENT_ID = State("roster-student", "value")
FILE, HEADER = State("roster-file", "data"), State("roster-header", "value")
CHOSEN_COLUMNS = {"roster-column": ALL}
BUTTON_STYLE = "btn btn-sm btn-quiet"


def _read_upload(_: User, job: Job, path: Path, name: str) -> RosterFile:
    return job.call(read_roster, path, name)


UPLOAD_KINDS["roster"] = UploadKind(ROSTER_SUFFIXES, _read_upload)


def roster_card(room: Classroom) -> Children:
    entries = Roster(room).entries()
    label = [icon("upload"), " Import a newer list" if entries else " Import a roster"]
    upload, *upload_parts = upload_button("roster", label, BUTTON_STYLE, ROSTER_SUFFIXES)
    slips, codes = f"/class/{room.id}/slips", f"/class/{room.id}/codes.csv"
    question = (
        "Remove the roster? Students who have any work stay, without their numbers. The others "
        "are removed, and their codes stop working. Anyone can then join by nickname again."
    )
    about = (
        f"{count(len(entries), 'student')}, each with a personal return code. "
        "Nobody can join by nickname."
        if entries
        else "With a roster, marks carry student numbers and nobody joins by nickname. Use an "
        "export from Canvas or Moodle, or any CSV or Excel list of names or numbers."
    )
    actions = row(
        upload,
        html.A(
            [icon("printer"), " Print return codes"],
            href=slips,
            target="_blank",
            className=BUTTON_STYLE,
        ),
        html.A(
            [icon("download"), " Codes as CSV"], href=codes, download="", className=BUTTON_STYLE
        ),
        confirm_button("Remove roster", "roster-clear", question) if entries else None,
    )
    # Without `remount`, a redraw would keep the last preview, click and typed name.
    changing = [html.Div(id="roster-preview"), _late_student() if entries else None]
    return card(
        "Roster",
        note(about),
        actions,
        *upload_parts,
        _unlinked(room, entries),
        remount(html.Div(changing)),
    )


def _unlinked(room: Classroom, entries: dict[str, RosterEntry]) -> Children:
    names = [student.nickname for student in room.students() if student.id not in entries]
    text = (
        f"Not on the roster, and so given no homework or challenge tries: {listed_names(names)}. "
        "Choose each under “One student”, to link them to their name or remove them."
    )
    return alert(text, "warning") if entries and names else None


def _late_student() -> Children:
    labels = [
        hidden_label(title, text_box(id, "", title, maxlength=LONGEST_CELL))
        for id, title in (("late-name", "Name"), ("late-number", "Number"))
    ]
    return html.Details([html.Summary("Add one student"), row(*labels, button("Add", "late-add"))])


@on_click("late-add", State("late-name", "value"), State("late-number", "value"), CLASS_ID)
def add_student(name: str | None, number: str | None, class_id: str) -> None:
    entry = Roster(teachers_class(class_id)).add(name or "", number or "")
    notify(f"{entry.label} is on the roster. Their return code is under “One student”.")
    redraw()


@on_confirm("roster-clear", CLASS_ID)
def remove_roster(class_id: str) -> None:
    Roster(teachers_class(class_id)).clear()
    redraw()


def line_form(room: Classroom, student_id: str) -> Children:
    """Edits a student's line of the roster, or links a nickname to one."""
    if not (entries := Roster(room).entries()):
        return None
    entry = entries.get(student_id) or RosterEntry(name=room.student(student_id).nickname)
    is_listed = student_id in entries
    editing = [
        html.Summary("Correct their name or number" if is_listed else "Or add them to the roster"),
        labelled("Name", "", text_box("line-name", entry.name, maxlength=LONGEST_CELL)),
        labelled("Number", "", text_box("line-number", entry.number, maxlength=LONGEST_CELL)),
        button("Save", "line-save"),
    ]
    if is_listed:
        return remount(html.Div(html.Details(editing)))
    lines = select("line-choice", {id: one.label for id, one in entries.items()}, "", "Choose…")
    question = (
        "Link them? This nickname's work goes under that name. The student is signed out, and "
        "signs in again with that name's return code."
    )
    linking = [
        alert("This nickname is not on the roster.", "warning"),
        labelled("They are", "", lines),
        confirm_button("Link", "line-link", question, "primary"),
    ]
    return remount(html.Div([*linking, html.Details(editing)]))


@on_click(
    "line-save", STUDENT_ID, State("line-name", "value"), State("line-number", "value"), CLASS_ID
)
def save_line(student_id: str, name: str | None, number: str | None, class_id: str) -> None:
    entry = Roster(teachers_class(class_id)).edit(student_id, name or "", number or "")
    notify(f"Saved {entry.label}.")
    redraw()


@on_confirm("line-link", STUDENT_ID, State("line-choice", "value"), CLASS_ID)
def link_nickname(student_id: str, line_id: str, class_id: str) -> None:
    room = teachers_class(class_id)
    Roster(room).link(student_id, line_id)
    notify(f"Linked to {room.student(student_id).nickname}.")
    redraw()


@on_change("roster-answer", prop="data", output="roster-preview")
def show_file(answer: dict[str, str] | None) -> Children:
    require_teacher()
    return show_upload(answer, _import_form)


def _import_form(file: RosterFile) -> Children:
    """The page holds the file's cells, so the server keeps nothing of a list that is not imported."""
    rows = {
        number: f"Row {number}: {quoted(', '.join(filter(None, cells)), 40)}"
        for number, cells in enumerate(file.rows[:HEADING_ROWS], 1)
    }
    header = select("roster-header", {0: "None", **rows}, file.guess_header())
    form = [
        dcc.Store(id="roster-file", data=file.model_dump()),
        html.H3(file.name),
        html.Div(labelled("Headings", "", header), className="roster-columns"),
        html.Div(id="roster-columns", className="roster-columns"),
        html.Div(id="roster-plan"),
        row(button("Import", "roster-import", "primary"), button("Cancel", "roster-cancel")),
    ]
    return remount(html.Div(form))


@callback(Output("roster-columns", "children"), Input("roster-header", "value"), FILE)
def show_columns(header: str, saved: Any) -> Children:
    require_teacher()
    file = RosterFile.model_validate(saved)
    headings, guess = dict(enumerate(file.headings(int(header)))), file.guess_columns(int(header))
    return [
        labelled(
            column.title, "", select({"roster-column": field}, headings, guess.get(field), "None")
        )
        for field, column in COLUMNS.items()
    ]


def _chosen(values: list[str]) -> dict[str, int]:
    return {field: int(value) for field, value in zip(COLUMNS, values, strict=False) if value}


@callback(
    Output("roster-plan", "children"),
    Output("roster-import", "disabled"),
    Input(CHOSEN_COLUMNS, "value"),
    HEADER,
    FILE,
    CLASS_ID,
)
def show_plan(columns: list[str], header: str, saved: Any, class_id: str) -> tuple[Children, bool]:
    room, file = teachers_class(class_id), RosterFile.model_validate(saved)
    if not columns:  # they are not drawn yet
        return None, True
    try:
        entries, left_out = file.entries(int(header), _chosen(columns))
        plan = Roster(room).plan(entries)
    except InputError as error:
        return alert(str(error)), True
    notes = list(file.notes)
    if left_out:
        notes.append(f"Left out, as not students: {listed(left_out)}.")
    if plan.absent:
        names = listed_names(entry.name for entry in plan.absent.values())
        notes.append(f"On the roster but not in this list, and kept: {names}.")
    return [html.P(_summary(plan), className="my-2"), _table(room, plan), *map(note, notes)], False


def _summary(plan: Enrolment) -> str:
    parts = {
        "new": len(plan.new),
        "matched to a nickname": len(plan.linked),
        "on the roster already": len(plan.known),
    }
    counts = listed(f"{number:,} {what}" for what, number in parts.items() if number)
    return f"{count(sum(parts.values()), 'student')}: {counts}."


def _table(room: Classroom, plan: Enrolment) -> Children:
    nicknames, before = {one.id: one.nickname for one in room.students()}, Roster(room).entries()
    changed = {id: entry for id, entry in plan.known.items() if entry != before.get(id)}
    lines = [
        *((entry, f"Joined as “{nicknames[id]}”") for id, entry in plan.linked.items()),
        *((entry, f"Updates {before[id].label}") for id, entry in changed.items()),
        *((entry, "New") for entry in plan.new),
        *((entry, "No change") for id, entry in plan.known.items() if id not in changed),
    ]
    fields = [field for field in COLUMNS if any(getattr(entry, field, "") for entry, _ in lines)]
    titles = [*(COLUMNS[field].title for field in fields), "On import"]
    rows = [[*(getattr(entry, field) for field in fields), effect] for entry, effect in lines]
    table = h.table(".figures")[
        h.thead[h.tr[(h.th(".text", scope="col")[title] for title in titles)]],
        h.tbody[(h.tr[(h.td(".text")[cell] for cell in cells)] for cells in rows)],
    ]
    return Html(h.div(".table-scroll", tabindex="0")[table])


@on_click("roster-import", State(CHOSEN_COLUMNS, "value"), HEADER, FILE, CLASS_ID)
def import_roster(columns: list[str], header: str, saved: Any, class_id: str) -> None:
    roster = Roster(teachers_class(class_id))
    entries, _ = RosterFile.model_validate(saved).entries(int(header), _chosen(columns))
    roster.enrol(entries)
    notify(f"The roster has {count(len(roster.entries()), 'student')}.")
    redraw()


@on_click("roster-cancel")
def cancel_import() -> None:
    redraw()
