"""The pages that a student sees before signing in."""

from typing import Any
from urllib.parse import urlencode

import htpy as h
from flask import request
from werkzeug import Response

from analytics.classroom import classes
from analytics.classroom.returning.passwords import LONGEST_PASSWORD, saved_password
from analytics.classroom.roster import LONGEST_CELL
from analytics.words import quoted
from components.server import access
from components.server.context import Visitor, workspace

MAIN_BUTTON = ".btn.btn-primary.btn-lg"


def is_returning() -> bool:
    """Whether this is the form for getting back in by name, which never makes a new student."""
    return "back" in request.args


def join_form(
    linked: classes.Student | None, invited: classes.ClassRecord | None, problem: str, status: int
) -> Response:
    """The form that suits a personal link, a class's link, or neither."""
    records = [invited] if invited else classes.all_classes(workspace())
    rosters = [classes.Classroom(workspace(), record.id).has_roster for record in records]
    title = f"Join {invited.name if invited else 'your class'}"
    by_code = h.a(href="/join")["Enter your return code."]
    by_name = h.a(href=own_address(back="1"))["Get back in by name."]
    boxes: h.Node
    hint: h.Node
    if linked:
        # Only the click signs in, since mail scanners and previews open every link that they see.
        title = classes.Classroom(workspace(), linked.class_id).record.name
        boxes, action = None, f"Sign in as {linked.nickname}"
        hint = ["Not you? ", h.a(href="/join")["Enter your own return code."]]
    elif is_returning():
        title, action = "Get back in", "Continue"
        name = "Your name, student number or nickname" if any(rosters) else "Your nickname"
        boxes = [
            not invited and _code_box("The class's code"),
            _name_box(name, LONGEST_CELL, required=True, autofocus=bool(invited)),
            _password_box("Password, if you chose one", "Without one, your teacher lets you in."),
        ]
        hint = ["Have your own code? ", by_code]
    elif rosters and all(rosters):
        boxes, action = _code_box("Your personal return code"), "Sign in"
        hint = ["Your code has 12 characters, and is on your slip or in their message. "]
        hint = [*hint, "Not with you? ", by_name]
    else:
        action = "Join"
        use = "It gets you back in on any device. Do not use one that you use elsewhere."
        boxes = [
            not invited and _code_box("Code"),
            _name_box("Nickname", classes.MAX_NICKNAME_LENGTH, autofocus=bool(invited)),
            _password_box("Password or PIN (optional)", use),
        ]
        own_code = by_code if invited else "Enter your return code as the code, with no nickname."
        hint = ["Joined before? ", by_name, " Been given a personal code? ", own_code]
    known = access.identify_visitor()
    consent = h.label(".consent")[
        h.input(".form-check-input", type="checkbox", name="leave", required=True),
        "Sign me out as the teacher",
    ]
    form = h.form(method="post")[
        h.h1[title],
        known and not (linked and linked == known.student) and _already_in(known),
        _problem(problem),
        boxes,
        known and known.is_teacher and consent,
        h.button(MAIN_BUTTON)[action],
        h.p(".note")["Your teacher can see your models and answers. ", hint],
    ]
    return _page(form, status)


def is_that_you(student: classes.Student, problem: str, status: int) -> Response:
    """It repeats only what was typed, so a student number does not give away a name."""
    typed = quoted(request.form["nickname"].strip())
    has_password = bool(saved_password(workspace().store, student))
    kept = [
        h.input(type="hidden", name=name, value=request.form[name][:LONGEST_CELL])
        for name in ("code", "nickname", "leave")
        if name in request.form
    ]
    by_password = [
        _password_box("Your password", "", required=True, autofocus=True),
        h.button(MAIN_BUTTON)["Sign in"],
    ]
    style = ".btn.btn-quiet.btn-lg" if has_password else MAIN_BUTTON
    ask = h.button(style, name="ask", formnovalidate=True, autofocus=not has_password)
    form = h.form(method="post")[
        h.h1["Is that you?"],
        h.p[f"{typed} is taken by someone in this class."],
        _problem(problem),
        kept,
        has_password and by_password,
        ask["Yes: ask my teacher to let me in"],
        h.p(".note")[
            "Not you? ", h.a(href=own_address())["Use another name, or your return code."]
        ],
    ]
    return _page(form, status)


def waiting(number: int) -> Response:
    form = h.form("#waiting", method="post")[
        h.h1["Show your teacher this number"],
        h.p("#request-number")[str(number)],
        h.p["Keep this page open. It goes to your work as soon as they let you in."],
        h.button(".btn.btn-quiet", name="cancel")["Cancel"],
    ]
    return _page(form, 200)


def refusal(text: str) -> Response:
    return _page(h.p[text], 403)


def own_address(**more: str) -> str:
    """The join page, with the class's link if that is how the student came."""
    query = {"i": request.args["i"]} if "i" in request.args else {}
    return f"/join?{urlencode(query | more)}".rstrip("?")


def _problem(text: str) -> h.Node:
    return bool(text) and h.p(".alert.alert-danger", role="alert")[text]


def _code_box(title: str) -> h.Node:
    return _box("code", title, 20, autocomplete="off", required=True, autofocus=True)


def _name_box(title: str, limit: int, **more: bool) -> h.Node:
    return _box("nickname", title, limit, autocomplete="off", **more)


def _password_box(title: str, advice: str, **more: bool) -> h.Node:
    # "new-password" would have the browser invent one, and keep it for this address only.
    own = {"type": "password", "value": "", "autocomplete": "current-password"}
    box = _box("password", title, LONGEST_PASSWORD, **own, **more)
    return h.div[box, bool(advice) and h.p(".note")[advice]]


def _box(name: str, title: str, limit: int, **more: Any) -> h.Node:
    value = request.form.get(name, "")[:limit]
    attributes = {"name": name, "value": value, "maxlength": limit, **more}
    return h.label[title, h.input(".form-control.form-control-lg", attributes)]


def _already_in(known: Visitor) -> h.Node:
    """A warning that joining again signs out whoever is using this browser."""
    if known.student:
        text = (
            f"You are in already, as {known.student.nickname}. If you join again, you will need "
            "your return code, your password or your teacher to get back to that work. "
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
        [h.link(rel="stylesheet", href=path) for path in access.PUBLIC_STYLES],
        h.script(src=access.PUBLIC_SCRIPT),
        h.script(src=access.JOIN_SCRIPT, defer=True),
    ]
    body = h.main(".card")[h.strong(".brand")["Chalkfit"], content]
    page = h.html(lang="en")[h.head[head], h.body(".join-page")[body]]
    return Response(str(page), status, mimetype="text/html")
