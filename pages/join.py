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


def _join_or_return() -> classes.Student:
    """The student whose return code was given, or a new one in the class whose code was."""
    record = _invited_class()
    if record is None:
        client = (request.remote_addr or "", session.get("browser", ""))
        if wait := rate_limit.take(*client):
            raise TooManyAttempts(
                f"Too many wrong codes. Wait {math.ceil(wait)} s, or use the class's QR code or link."
            )
        code = re.sub(r"[\W_]", "", request.form.get("code", "")).upper()
        returning = classes.student_with(workspace(), code)
        record = {other.code: other for other in classes.all_classes(workspace())}.get(code)
        if returning or record:
            rate_limit.refund(*client)
        if returning:
            return returning
    if record is None:
        raise InputError("That code is not right. Check it against your teacher's screen.")
    return classes.Classroom(workspace(), record.id).admit(request.form.get("nickname", ""))


def _form(problem: str = "", status: int = 200) -> Response:
    def box(name: str, title: str, limit: int, **more: bool) -> h.Node:
        value = request.form.get(name, "")[:limit]
        field = h.input(
            ".form-control.form-control-lg",
            {"name": name, "value": value, "maxlength": limit, "autocomplete": "off", **more},
        )
        return h.label[title, field]

    invited, known = _invited_class(), access.identify_visitor()
    consent = h.label(".consent")[
        h.input(".form-check-input", type="checkbox", name="leave", required=True),
        "Sign me out as the teacher",
    ]
    form = h.form(method="post")[
        h.h1[f"Join {invited.name}" if invited else "Join your class"],
        known and _already_in(known),
        bool(problem) and h.p(".alert.alert-danger", role="alert")[problem],
        not invited and box("code", "Code", 20, required=True, autofocus=True),
        box("nickname", "Nickname", classes.MAX_NICKNAME_LENGTH, autofocus=bool(invited)),
        known and known.is_teacher and consent,
        h.button(".btn.btn-primary.btn-lg")["Join"],
        h.p(".note")[
            "Your teacher can see your models and answers. Joined before, on another device? ",
            h.a(href="/join")["Enter your return code."]
            if invited
            else "Enter your return code as the code, with no nickname.",
        ],
    ]
    return _page(form, status)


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
