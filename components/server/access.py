"""Who is asking, and whether they may. Every request passes `admit` before any route sees it."""

import ipaddress
import secrets
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import urlsplit
from uuid import uuid4

from flask import abort, current_app, g, redirect, request, session
from werkzeug import Response

from analytics.classroom.classes import Student, student_with
from analytics.errors import InputError
from analytics.workspace.workspace import Workspace

# All that a stranger may have: the way in, and how it looks. Everything else is refused.
DOORS = {"join.join", "join.teach"}
DOOR_STYLES = (
    "/vendor/bootstrap/css/bootstrap.min.css",
    "/assets/styles/base.css",
    "/assets/styles/class.css",
)
DOOR_SCRIPT = "/assets/scripts/theme.js"
JSON_BYTES = 8 * 2**20  # a callback carries settings and ids, never data


@dataclass(frozen=True)
class Hosting:
    host: str = "127.0.0.1"
    classes: bool = False
    public_url: str = ""  # where a proxy in front of this server answers

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    @property
    def is_guarded(self) -> bool:
        return self.classes or bool(self.public_url) or not self.is_loopback


class Visitor(NamedTuple):
    owner: str
    student: Student | None = None
    is_teacher: bool = False


def hosting() -> Hosting:
    found: Hosting = current_app.config["HOSTING"]
    return found


def workspace() -> Workspace:
    found: Workspace = current_app.config["WORKSPACE"]
    return found


def visitor() -> Visitor:
    found: Visitor = g.visitor
    return found


def as_teacher() -> str:
    """The teacher's id as an owner. Every teacher's action starts here."""
    if not visitor().is_teacher:
        raise InputError("Only the teacher can do that.")
    return visitor().owner


def as_student() -> Student:
    if not (student := visitor().student):
        raise InputError("Only a student who has joined a class can do that.")
    return student


def private_key(saved: Workspace, *, renew: bool = False) -> str:
    """The secret in the private link of whoever runs the server."""
    if renew or not saved.store.setting("", "private key"):
        saved.store.save_setting("", "private key", secrets.token_urlsafe(24))
    return str(saved.store.setting("", "private key"))


def is_same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def sign_in(key: str) -> None:
    session["key"], session.permanent = key, True


def recognise() -> Visitor | None:
    """The key in the cookie is looked up each time, so a removed student is out at once."""
    if not hosting().is_guarded:
        return Visitor(session.setdefault("owner", uuid4().hex))
    if not (key := session.get("key")):
        return None
    if hosting().classes and (student := student_with(workspace(), key)):
        return Visitor(student.id, student)
    if is_same(key, private_key(workspace())):
        return Visitor(workspace().store.setting("", "teacher"), is_teacher=hosting().classes)
    return None


def admit() -> Response | None:
    origin, ours = (
        request.headers.get("Origin"),
        (request.host, urlsplit(hosting().public_url).netloc),
    )
    if request.method != "GET" and origin and urlsplit(origin).netloc not in filter(None, ours):
        abort(403)
    if request.path == "/_dash-update-component":
        request.max_content_length = JSON_BYTES
    wants_page = request.method == "GET" and "text/html" in request.accept_mimetypes.values()
    if found := recognise():
        g.visitor = found
        if wants_page or not session.permanent:
            session.permanent = True  # each visit renews the cookie
    elif request.endpoint not in DOORS and not _is_door_style():
        return redirect("/join") if wants_page else Response("Join a class first, at /join.", 401)
    return None


def _is_door_style() -> bool:
    return request.method == "GET" and request.path in (*DOOR_STYLES, DOOR_SCRIPT)
