"""The request being answered: who made it, and on which server."""

from typing import NamedTuple

from flask import current_app, g

from analytics.classroom.classes import Student
from analytics.errors import InputError
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from components.server.hosting import Hosting


class Visitor(NamedTuple):
    owner: str
    student: Student | None = None
    is_teacher: bool = False


def hosting() -> Hosting:
    return current_app.config["HOSTING"]


def workspace() -> Workspace:
    return current_app.config["WORKSPACE"]


def visitor() -> Visitor:
    return g.visitor


def current_user() -> User:
    """The saved work of whoever made this request."""
    return User(workspace(), visitor().owner)


def require_teacher() -> None:
    """Every teacher's action starts here."""
    if not visitor().is_teacher:
        raise InputError("Only the teacher can do that.")


def require_student() -> Student:
    if not (student := visitor().student):
        raise InputError("Only a student who has joined a class can do that.")
    return student
