"""The request being answered: who made it, and on which server."""

from typing import NamedTuple

from flask import current_app, g

from analytics.classroom.classes import Classroom, Student, chosen_class, required_class
from analytics.errors import InputError
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from components.server.hosting import Hosting


class Visitor(NamedTuple):
    owner: str
    student: Student | None = None
    is_teacher: bool = False
    has_link: bool = False  # the private one, so theirs is the home folder's own work


def hosting() -> Hosting:
    return current_app.config["HOSTING"]


def workspace() -> Workspace:
    return current_app.config["WORKSPACE"]


def visitor() -> Visitor:
    return g.visitor


def current_user() -> User:
    """The saved work of whoever made this request."""
    return User(workspace(), visitor().owner)


def visitors_class() -> Classroom | None:
    """A student's class, or the one that the teacher last looked at."""
    if student := visitor().student:
        return Classroom(workspace(), student.class_id)
    record = chosen_class(current_user()) if visitor().is_teacher else None
    return Classroom(workspace(), record.id) if record else None


def require_link() -> None:
    if not visitor().has_link:
        raise InputError("Only someone who has opened the private link can do that.")


def require_teacher() -> None:
    """Every teacher's action starts here."""
    if not visitor().is_teacher:
        raise InputError("Only the teacher can do that.")


def require_teachers_class() -> Classroom:
    require_teacher()
    return required_class(current_user())


def require_student() -> Student:
    if not (student := visitor().student):
        raise InputError("Only a student who has joined a class can do that.")
    return student
