"""The routes by which a student joins or gets back in, and by which the private link signs in."""

import math
import re
import sqlite3
from contextlib import suppress
from uuid import uuid4

from flask import Blueprint, jsonify, redirect, request, session
from werkzeug import Response

from analytics.classroom import classes
from analytics.classroom.departures import why_retired
from analytics.classroom.rate_limit import Client, Guesses, TooManyAttempts
from analytics.classroom.returning import passwords
from analytics.classroom.roster import Roster
from analytics.errors import InputError
from analytics.workspace.owners.finding import home_owner
from analytics.workspace.owners.merging import bring_in
from analytics.workspace.user import User
from components.server import access
from components.server.context import hosting, workspace
from components.server.errors import explain
from pages.classroom.letting_in import return_requests
from pages.join import forms

routes = Blueprint("join", __name__)
rate_limit = Guesses()
PRIVATE = "This server is private. Open the link that it printed when it started."
WRONG_CODE = "That code is not right. Check it against the one that your teacher gave."
OLD_LINK = "This link is wrong or out of date. Enter your code, or ask your teacher for it."
UNKNOWN_NAME = "Nobody in this class goes by that name. Check it against your teacher's list."
TURNED_AWAY = "Your teacher did not let this browser in. If it was your name, speak to them."
LAPSED = "Your request to get back in has lapsed. Please ask again."


@routes.route("/join", methods=["GET", "POST"])
def join() -> Response:
    if not hosting().is_guarded:
        return redirect("/class")
    if not hosting().classes:
        return forms.refusal(access.why_signed_out() or PRIVATE)
    if request.method != "POST":
        session.setdefault("browser", uuid4().hex)
        is_waiting = "asked" in session and "r" not in request.args
        return _follow_request() if is_waiting else _form(_why_link_fails())
    if "cancel" in request.form:
        _drop_request()
        return redirect("/join", 303)
    if (known := access.identify_visitor()) and known.is_teacher and "leave" not in request.form:
        return _form(status=409)
    try:
        found = _student_or_class()
        return _sign_in(found) if isinstance(found, classes.Student) else _by_name(found)
    except Exception as error:
        return _form(explain(error), _status(error))


@routes.post("/leave")
def leave() -> Response:
    session.pop("key", None)
    return redirect("/join", 303)


@routes.get("/teach/<key>")
def teach(key: str) -> Response:
    if not access.matches_secret(key, access.private_key(workspace())):
        return forms.refusal(
            "This link is wrong or out of date. The server prints it at each start."
        )
    # What this browser did without the link comes along. Failing that, the home page offers it.
    if guest := session.pop("owner", None):
        with suppress(InputError, sqlite3.OperationalError):
            bring_in(User(workspace(), home_owner(workspace().store)), guest)
    access.sign_in(key)
    return redirect("/class" if hosting().classes else "/")


def _client() -> Client:
    return Client(request.remote_addr or "", session.get("browser", ""))


def _status(error: Exception) -> int:
    return 429 if isinstance(error, TooManyAttempts) else 400


def _form(problem: str = "", status: int = 200) -> Response:
    return forms.join_form(_linked_student(), _invited_class(), problem, status)


def _invited_class() -> classes.ClassRecord | None:
    given = request.args.get("i", "")
    records = classes.all_classes(workspace())
    return next(
        (record for record in records if access.matches_secret(given, record.invitation)), None
    )


def _linked_student() -> classes.Student | None:
    """Whose personal link this is. Like an invitation, a return code is too long to guess."""
    return classes.student_with(workspace(), request.args.get("r", ""))


def _why_link_fails() -> str:
    """For a link that leads nowhere, or else for a cookie that does."""
    if _linked_student():
        return ""
    if (given := request.args.get("r") or request.args.get("i")) and not _invited_class():
        return why_retired(workspace().store, given) or OLD_LINK
    return access.why_signed_out()


def _student_or_class() -> classes.Student | classes.ClassRecord:
    """Whose code was typed, or whose link was opened."""
    if "code" in request.form:
        return _owner_of(re.sub(r"[\W_]", "", request.form["code"]).upper())
    if not (found := _linked_student() or _invited_class()):
        raise InputError(_why_link_fails() or OLD_LINK)
    return found


def _owner_of(code: str) -> classes.Student | classes.ClassRecord:
    if wait := rate_limit.take(*_client()):
        raise TooManyAttempts(
            f"Too many wrong codes. Wait {math.ceil(wait)} s, or use a QR code or link from your teacher."
        )
    records = {record.code: record for record in classes.all_classes(workspace())}
    if not (found := classes.student_with(workspace(), code) or records.get(code)):
        raise InputError(why_retired(workspace().store, code) or WRONG_CODE)
    rate_limit.refund(*_client())
    return found


def _by_name(record: classes.ClassRecord) -> Response:
    """Admit a new nickname. A name that is known needs its password, or the teacher's word."""
    room = classes.Classroom(workspace(), record.id)
    name, password = request.form.get("nickname", ""), request.form.get("password", "")
    if student := Roster(room).find(name):
        try:
            return _return_as(student, password)
        except InputError as error:
            return forms.is_that_you(student, str(error), _status(error))
    if forms.is_returning():
        raise InputError(UNKNOWN_NAME)
    hashed = password and passwords.hash_password(password, name)  # first, as it may be refused
    with room.store.transaction():
        student = room.admit(name)
        if hashed:
            passwords.save_password(room.store, student, hashed)
    return _sign_in(student)


def _return_as(student: classes.Student, password: str) -> Response:
    if session.get("key") == student.key:
        return _sign_in(student)
    if "ask" in request.form or (forms.is_returning() and not password):
        session.setdefault("browser", uuid4().hex)
        return_requests.ask(student, _client(), request.host)
        session["asked"] = True
        return redirect(forms.own_address(), 303)
    if not password:
        return forms.is_that_you(student, "", 400)
    passwords.check_password(workspace().store, student, password, _client())
    return _sign_in(student)


def _follow_request() -> Response:
    """The page that waits for the teacher's answer. Its script asks whether that has come."""
    asked = return_requests.of_browser(_client().browser)
    student = asked and classes.student_with(workspace(), asked.student.key)
    is_waiting = bool(asked and student and asked.state == "waiting")
    if "poll" in request.args:
        return jsonify(is_waiting)
    if asked and is_waiting:
        return forms.waiting(asked.number)
    _drop_request()
    if not asked:
        return _form(LAPSED)
    if not student:
        return _form(why_retired(workspace().store, asked.student.key))
    return _sign_in(student) if asked.state == "let in" else _form(TURNED_AWAY)


def _drop_request() -> None:
    session.pop("asked", None)
    return_requests.withdraw(_client().browser)


def _sign_in(student: classes.Student) -> Response:
    _drop_request()
    access.sign_in(student.key)
    return redirect("/class", 303)
