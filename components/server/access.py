"""Access control. Every request passes `check_access` before any route sees it."""

import secrets
from collections import OrderedDict
from urllib.parse import urlsplit
from uuid import uuid4

from flask import abort, g, redirect, request, session
from werkzeug import Response

from analytics.classroom.classes import student_with
from analytics.classroom.departures import why_retired
from analytics.workspace.owners.finding import home_owner
from analytics.workspace.workspace import Workspace
from components.server.context import Visitor, hosting, visitor, workspace

# All that is served before signing in: the join page and its styles. Everything else is refused.
PUBLIC_ENDPOINTS = {"join.join", "join.teach"}
PUBLIC_STYLES = (
    "/vendor/bootstrap/css/bootstrap.min.css",
    "/assets/styles/base.css",
    "/assets/styles/class.css",
)
PUBLIC_SCRIPT = "/assets/scripts/display.js"
JOIN_SCRIPT = "/assets/scripts/join.js"
CALLBACK_PATH = "/_dash-update-component"
JSON_BYTES = 8 * 2**20  # a callback carries settings and ids, never data
CLICKS_REMEMBERED = 20_000
_answered: OrderedDict[tuple[str, str], None] = OrderedDict()  # by owner and the request's key


def private_key(saved: Workspace, *, renew: bool = False) -> str:
    """The secret in the private link of whoever runs the server."""
    if renew or not saved.store.setting("", "private key"):
        saved.store.save_setting("", "private key", secrets.token_urlsafe(24))
    return str(saved.store.setting("", "private key"))


def matches_secret(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def sign_in(key: str) -> None:
    session["key"], session.permanent = key, True


def identify_visitor() -> Visitor | None:
    """Who made this request, if known. Never cached, so a removed student is out at once."""
    if key := session.get("key"):
        if hosting().classes and (student := student_with(workspace(), key)):
            return Visitor(student.id, student)
        if matches_secret(key, private_key(workspace())):
            owner = home_owner(workspace().store)
            return Visitor(owner, is_teacher=hosting().classes, has_link=True)
    return None if hosting().is_guarded else Visitor(session.setdefault("owner", uuid4().hex))


def why_signed_out() -> str:
    """A sentence for a student whose cookie no longer lets them in, and nothing for anyone else."""
    key = session.get("key")
    return why_retired(workspace().store, key) if key and not identify_visitor() else ""


def check_access() -> Response | None:
    """Record the visitor, or give the response that turns the request away."""
    origin, is_get = request.headers.get("Origin"), request.method == "GET"
    our_hosts = filter(None, (request.host, urlsplit(hosting().public_url).netloc))
    if not is_get and origin and urlsplit(origin).netloc not in our_hosts:
        abort(403)
    if request.path == CALLBACK_PATH:
        request.max_content_length = JSON_BYTES
    wants_page = is_get and "text/html" in request.accept_mimetypes.values()
    is_public_file = is_get and request.path in (*PUBLIC_STYLES, PUBLIC_SCRIPT, JOIN_SCRIPT)
    if found := identify_visitor():
        g.visitor = found
        if wants_page or not session.permanent:
            session.permanent = True  # each visit renews the cookie
    elif request.endpoint not in PUBLIC_ENDPOINTS and not is_public_file:
        if wants_page:
            return redirect("/join")
        return Response(why_signed_out() or "Join a class first, at /join.", 401)
    return None


def refuse_repeated_click() -> Response | None:
    """Let each click through once. A page resends one that got no answer, though it may have run."""
    key = request.headers.get("Idempotency-Key")
    if key and request.path == CALLBACK_PATH:
        if (click := (visitor().owner, key[:40])) in _answered:
            return Response("Done already.", 409)
        _answered[click] = None
        if len(_answered) > CLICKS_REMEMBERED:
            _answered.popitem(last=False)
    return None
