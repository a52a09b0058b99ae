"""Every student's return code at once: slips to print and cut out, or a file for a mail merge."""

import io
from urllib.parse import urlsplit

import htpy as h
import segno
from flask import Blueprint, Response, request, send_file
from markupsafe import Markup

from analytics.classroom.classes import Classroom, Student, grouped_code
from analytics.classroom.roster import Roster, RosterEntry
from analytics.errors import InputError
from analytics.export.tables import write_rows
from analytics.words import count, safe_name
from components.server.access import PUBLIC_STYLES
from components.server.context import hosting, workspace
from components.server.hosting import Hosting, adapters, addresses, chosen_adapter
from pages.classroom.common import teachers_class

routes = Blueprint("slips", __name__)


def join_address() -> str:
    """At the address that the teacher chose, or else came by, unless that works here only."""
    here, store = urlsplit(request.host_url), workspace().store
    is_chosen = hosting().uses_adapters and chosen_adapter(store, adapters())
    if is_chosen or hosting().public_url or Hosting(here.hostname or "").is_loopback:
        return f"{addresses(hosting(), here.port or 80, store)[0]}/join"
    return f"{request.host_url}join"


@routes.get("/class/<class_id>/slips")
def slips_page(class_id: str) -> Response:
    room, address = teachers_class(class_id), join_address()
    name = room.record.name
    slips = [_slip(student, entry, name, address) for student, entry in _recipients(room)]
    head: list[h.Node] = [
        h.meta(charset="utf-8"),
        h.meta(name="viewport", content="width=device-width, initial-scale=1"),
        h.title[f"{name}: return codes"],
        h.link(rel="icon", href="data:,"),
        [h.link(rel="stylesheet", href=path) for path in PUBLIC_STYLES],
        h.script(src="/assets/scripts/slips.js"),
    ]
    header = h.header[
        h.h1[f"{name}: {count(len(slips), 'return code')}"],
        h.span["Whoever has a slip can sign in as that student, so keep this off the projector."],
        h.button("#print-slips.btn.btn-primary")["Print"],
    ]
    body = h.body(".slips-page")[header, h.main(".slips")[slips]]
    return Response(str(h.html(lang="en")[h.head[head], body]), mimetype="text/html")


@routes.get("/class/<class_id>/codes.csv")
def codes_file(class_id: str) -> Response:
    room, address = teachers_class(class_id), join_address()
    rows = [["Name", "Student number", "Email", "Login", "Address", "Return code", "Personal link"]]
    for student, entry in _recipients(room):
        way_in = (address, grouped_code(student.key), _personal_link(student, address))
        rows.append([entry.name, entry.number, entry.email, entry.login, *way_in])
    name = safe_name(f"{room.record.name} return codes.csv")
    response = send_file(io.BytesIO(write_rows(rows)), "text/csv", True, name)
    response.cache_control.no_store = True
    return response


@routes.errorhandler(InputError)
def refuse(error: InputError) -> Response:
    return Response(str(error), 403, mimetype="text/plain")


def _recipients(room: Classroom) -> list[tuple[Student, RosterEntry]]:
    with room.store.transaction():
        everyone = Roster(room).everyone()
        return [(student, everyone[student.id]) for student in room.students()]


def _personal_link(student: Student, address: str) -> str:
    return f"{address}?r={student.key}"


def _slip(student: Student, entry: RosterEntry, class_name: str, address: str) -> h.Node:
    # Any mask is valid, and trying all eight for the best takes several times as long.
    code = segno.make(_personal_link(student, address), micro=False, mask=2)
    words = h.div[
        h.h2(dir="auto")[entry.name],
        h.p[" · ".join(filter(None, (entry.number or entry.email or entry.login, class_name)))],
        h.p["Scan, or go to ", h.strong[address.removeprefix("http://")], " and enter"],
        h.p[h.code[grouped_code(student.key)]],
        h.p["Keep this return code private: it signs in as you."],
    ]
    picture = code.svg_inline(omitsize=True, border=2, title="A QR code of the personal link")
    return h.section(".slip")[words, Markup(picture)]
