"""The ways in. These are plain pages, so that a stranger needs nothing of Dash."""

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
from components.shell.frame import explain

routes = Blueprint("join", __name__)
guesses = Guesses()


class TooManyGuesses(InputError):
    pass


@routes.route("/join", methods=["GET", "POST"])
def join() -> Response:
    if not access.hosting().is_guarded:
        return redirect("/class")
    if not access.hosting().classes:
        return _page(
            h.p["This server is private. Open the link that it printed when it started."], 403
        )
    if request.method == "GET":
        session.setdefault("browser", uuid4().hex)
        return _form()
    if (known := access.recognise()) and known.is_teacher and "leave" not in request.form:
        return _form(status=409)
    try:
        access.sign_in(_student().key)
    except TooManyGuesses as error:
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
    store = access.workspace().store
    if not access.hosting().is_guarded:
        return redirect("/")
    if not access.is_same(key, access.private_key(access.workspace())):
        return _page(
            h.p["This link is wrong or out of date. The server prints it at each start."], 403
        )
    # The teacher keeps whatever they prepared in this browser while working alone.
    with store.transaction():
        owner = store.setting("", "teacher") or session.get("owner") or uuid4().hex
        store.save_setting("", "teacher", owner)
    session.setdefault("owner", owner)
    access.sign_in(key)
    return redirect("/class" if access.hosting().classes else "/")


def _invited() -> classes.ClassRecord | None:
    given = request.args.get("i", "")
    every = classes.all_classes(access.workspace())
    return next((it for it in every if access.is_same(given, it.invitation)), None)


def _student() -> classes.Student:
    workspace, record = access.workspace(), _invited()
    if record is None:
        guesser = (request.remote_addr or "", session.get("browser", ""))
        if wait := guesses.take(*guesser):
            raise TooManyGuesses(
                f"Too many wrong codes. Wait {math.ceil(wait)} s, or use the class's QR code or link."
            )
        code = re.sub(r"[\W_]", "", request.form.get("code", "")).upper()
        returning = classes.student_with(workspace, code)
        record = next((it for it in classes.all_classes(workspace) if it.code == code), None)
        if returning or record:
            guesses.refund(*guesser)
        if returning:
            return returning
    if record is None:
        raise InputError("That code is not right. Check it against your teacher's screen.")
    return classes.Classroom(workspace, record.id).admit(request.form.get("nickname", ""))


def _form(problem: str = "", status: int = 200) -> Response:
    def box(name: str, title: str, longest: int, **more: bool) -> h.Node:
        value = request.form.get(name, "")[:longest]
        field = h.input(
            ".form-control.form-control-lg",
            {"name": name, "value": value, "maxlength": longest, "autocomplete": "off", **more},
        )
        return h.label[title, field]

    invited, known = _invited(), access.recognise()
    consent = h.label(".consent")[
        h.input(".form-check-input", type="checkbox", name="leave", required=True),
        "Sign me out as the teacher",
    ]
    form = h.form(method="post")[
        h.h1[f"Join {invited.name}" if invited else "Join your class"],
        known and _already_in(known),
        bool(problem) and h.p(".alert.alert-danger", role="alert")[problem],
        not invited and box("code", "Code", 20, required=True, autofocus=True),
        box("nickname", "Nickname", classes.LONGEST_NICKNAME, autofocus=bool(invited)),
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


def _already_in(known: access.Visitor) -> h.Node:
    """A browser is one person at a time, so joining has a cost."""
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


def _page(content: h.Node, status: int) -> Response:
    head: list[h.Node] = [
        h.meta(charset="utf-8"),
        h.meta(name="viewport", content="width=device-width, initial-scale=1"),
        h.title["Join · Chalkfit"],
        h.link(rel="icon", href="data:,"),
        [h.link(rel="stylesheet", href=it) for it in access.DOOR_STYLES],
        h.script(src=access.DOOR_SCRIPT),
    ]
    body = h.main(".card")[h.strong(".brand")["Chalkfit"], content]
    return Response(
        str(h.html(lang="en")[h.head[head], h.body(".door")[body]]), status, mimetype="text/html"
    )
