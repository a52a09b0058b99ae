"""Joining a class, and the private link. Plain HTML, since Dash is served only after signing in."""

import math
import re
from uuid import uuid4

import htpy as h
from flask import Blueprint, redirect, request, session
from werkzeug import Response

from analytics.classroom import classes
from analytics.classroom.rate_limit import Guesses
from analytics.errors import InputError
from components.server import access
from components.server.context import Visitor, hosting, workspace
from components.server.errors import explain

routes = Blueprint("join", __name__)
rate_limit = Guesses()
WRONG_CODE = "That code is not right. Check it against the one that your teacher gave."
OLD_LINK = "This link is wrong or out of date. Enter your code, or ask your teacher for it."


class TooManyAttempts(InputError):
    pass


@routes.route("/join", methods=["GET", "POST"])
def join() -> Response:
    if not hosting().is_guarded:
        return redirect("/class")
    if not hosting().classes:
        return _refusal("This server is private. Open the link that it printed when it started.")
    if request.method == "GET":
        session.setdefault("browser", uuid4().hex)
        return _form()
    if (known := access.identify_visitor()) and known.is_teacher and "leave" not in request.form:
        return _form(status=409)
    try:
        access.sign_in(_join_or_return().key)
    except TooManyAttempts as error:
        return _form(str(error), 429)
    except Exception as error:
        return _form(explain(error), 400)
    return redirect("/class", 303)


@routes.post("/leave")
def leave() -> Response:
    session.pop("key", None)
    return redirect("/join", 303)


@routes.get("/teach/<key>")
def teach(key: str) -> Response:
    store = workspace().store
    if not hosting().is_guarded:
        return redirect("/")
    if not access.matches_secret(key, access.private_key(workspace())):
        return _refusal("This link is wrong or out of date. The server prints it at each start.")
    # The teacher keeps whatever they prepared in this browser while working alone.
    with store.transaction():
        owner = store.setting("", "teacher") or session.get("owner") or uuid4().hex
        store.save_setting("", "teacher", owner)
    session.setdefault("owner", owner)
    access.sign_in(key)
    return redirect("/class" if hosting().classes else "/")


def _invited_class() -> classes.ClassRecord | None:
    given = request.args.get("i", "")
    records = classes.all_classes(workspace())
    return next(
        (record for record in records if access.matches_secret(given, record.invitation)), None
    )


def _linked_student() -> classes.Student | None:
    """Whose personal link this is. Like an invitation, a return code is too long to guess."""
    return classes.student_with(workspace(), request.args.get("r", ""))


def _has_roster(record: classes.ClassRecord) -> bool:
    return classes.Classroom(workspace(), record.id).has_roster


def _join_or_return() -> classes.Student:
    """The student whose return code was given, or a new one in the class whose code was."""
    found: classes.Student | classes.ClassRecord | None
    if "code" in request.form:
        found = _owner_of(re.sub(r"[\W_]", "", request.form["code"]).upper())
    else:
        found = _linked_student() or _invited_class()
    if found is None:
        raise InputError(WRONG_CODE if "code" in request.form else OLD_LINK)
    if isinstance(found, classes.Student):
        return found
    return classes.Classroom(workspace(), found.id).admit(request.form.get("nickname", ""))


def _owner_of(code: str) -> classes.Student | classes.ClassRecord | None:
    client = (request.remote_addr or "", session.get("browser", ""))
    if wait := rate_limit.take(*client):
        raise TooManyAttempts(
            f"Too many wrong codes. Wait {math.ceil(wait)} s, or use a QR code or link from your teacher."
        )
    records = {record.code: record for record in classes.all_classes(workspace())}
    if found := classes.student_with(workspace(), code) or records.get(code):
        rate_limit.refund(*client)
    return found


def _form(problem: str = "", status: int = 200) -> Response:
    known, linked, invited = access.identify_visitor(), _linked_student(), _invited_class()
    rosters = [
        _has_roster(one) for one in ([invited] if invited else classes.all_classes(workspace()))
    ]
    if linked:
        # Only the click signs in, since mail scanners and previews open every link that they see.
        room = classes.Classroom(workspace(), linked.class_id).record
        title, action = room.name, f"Sign in as {linked.nickname}"
        boxes: h.Node = None
        hint: h.Node = ["Not you? ", h.a(href="/join")["Enter your own return code."]]
    elif rosters and all(rosters):
        title, action = f"Join {invited.name if invited else 'your class'}", "Sign in"
        boxes = _box("code", "Your personal return code", 20, required=True, autofocus=True)
        hint = "Your code has 12 characters, and is on your slip or in their message."
    else:
        title, action = f"Join {invited.name if invited else 'your class'}", "Join"
        boxes = [
            not invited and _box("code", "Code", 20, required=True, autofocus=True),
            _box("nickname", "Nickname", classes.MAX_NICKNAME_LENGTH, autofocus=bool(invited)),
        ]
        hint = [
            "Joined before, or been given a personal code? ",
            h.a(href="/join")["Enter your return code."]
            if invited
            else "Enter your return code as the code, with no nickname.",
        ]
    problem = problem or (OLD_LINK if "r" in request.args and not linked else "")
    consent = h.label(".consent")[
        h.input(".form-check-input", type="checkbox", name="leave", required=True),
        "Sign me out as the teacher",
    ]
    form = h.form(method="post")[
        h.h1[title],
        known and not (linked and linked == known.student) and _already_in(known),
        bool(problem) and h.p(".alert.alert-danger", role="alert")[problem],
        boxes,
        known and known.is_teacher and consent,
        h.button(".btn.btn-primary.btn-lg")[action],
        h.p(".note")["Your teacher can see your models and answers. ", hint],
    ]
    return _page(form, status)


def _box(name: str, title: str, limit: int, **more: bool) -> h.Node:
    value = request.form.get(name, "")[:limit]
    field = h.input(
        ".form-control.form-control-lg",
        {"name": name, "value": value, "maxlength": limit, "autocomplete": "off", **more},
    )
    return h.label[title, field]


def _already_in(known: Visitor) -> h.Node:
    """A warning that joining again signs out whoever is using this browser."""
    if known.student:
        text = (
            f"You are in already, as {known.student.nickname}. If you join again, you will need "
            "your return code to get back to that work. "
        )
    else:
        text = (
            "You are the teacher in this browser. Joining here signs you out, and only your private "
            "link brings you back. To see what students see, open this address in a private window. "
        )
    return h.p(".alert.alert-warning")[text, h.a(href="/class")["Back to your class"]]


def _refusal(text: str) -> Response:
    return _page(h.p[text], 403)


def _page(content: h.Node, status: int) -> Response:
    head: list[h.Node] = [
        h.meta(charset="utf-8"),
        h.meta(name="viewport", content="width=device-width, initial-scale=1"),
        h.title["Join · Chalkfit"],
        h.link(rel="icon", href="data:,"),
        [h.link(rel="stylesheet", href=path) for path in access.PUBLIC_STYLES],
        h.script(src=access.PUBLIC_SCRIPT),
    ]
    body = h.main(".card")[h.strong(".brand")["Chalkfit"], content]
    page = h.html(lang="en")[h.head[head], h.body(".join-page")[body]]
    return Response(str(page), status, mimetype="text/html")
