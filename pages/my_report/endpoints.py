"""The requests of My report. They bypass Dash, to carry pictures and to outlast a closing page."""

from typing import Any, Literal

import htpy as h
from flask import Blueprint, Response, request
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from analytics.errors import InputError
from analytics.validation import Checked
from analytics.workspace.my_report.editing import NOT_AN_ITEM, MyReport, read_item
from analytics.workspace.my_report.items import MAX_PICTURE_BYTES, PictureSnapshot, Writing
from components.server.context import current_user
from components.server.errors import explain
from pages.my_report.page import row_html, rows_html

MAX_BYTES = MAX_PICTURE_BYTES * 3 // 2  # a picture is a third longer as text
TOO_LARGE = f"This card is too large for a report, which takes {MAX_PICTURE_BYTES >> 20} MB of one."
Answer = dict[str, Any]
routes = Blueprint("my_report", __name__, url_prefix="/report")


class NewWriting(Checked):
    kind: Literal["heading", "paragraph"]
    before: str | None = None


class TypedText(Checked):
    id: str  # an item's, or "title"
    text: str


class ItemMove(Checked):
    id: str
    before: str | None = None


class ItemRemoval(Checked):
    ids: list[str]


def _report() -> MyReport:
    return MyReport(current_user())


@routes.before_request
def limit_size() -> None:
    request.max_content_length = MAX_BYTES


@routes.errorhandler(Exception)
def refuse(error: Exception) -> tuple[Answer, int]:
    if isinstance(error, HTTPException):
        is_large = isinstance(error, RequestEntityTooLarge)
        return {"error": TOO_LARGE if is_large else error.description}, error.code or 400
    return {"error": explain(error)}, 400


@routes.post("/snapshots")
def add_snapshot() -> Answer:
    if isinstance(item := read_item(request.get_data()), Writing):
        raise InputError(NOT_AN_ITEM)
    return {"is_new": _report().add_once(item)}


@routes.post("/writing")
def add_writing() -> Answer:
    asked = NewWriting.parse(request.get_json())
    item = read_item({"kind": asked.kind})
    return {"html": str(row_html(_report().add(item, asked.before), item))}


@routes.post("/text")
def save_text() -> Answer:
    typed = TypedText.parse(request.get_json())
    if typed.id == "title":
        _report().retitle(typed.text)
    else:
        _report().write(typed.id, typed.text)
    return {}


@routes.post("/move")
def move() -> Answer:
    asked = ItemMove.parse(request.get_json())
    _report().move(asked.id, asked.before)
    return {}


@routes.post("/remove")
def remove() -> Answer:
    _report().remove(*ItemRemoval.parse(request.get_json()).ids)
    return {}


@routes.post("/items")
def items() -> Answer:
    report = _report()
    return {"title": report.title, "html": str(h.fragment[rows_html(report)])}


@routes.get("/pictures/<id>.png")
def picture(id: str) -> Response:
    if not isinstance(item := _report().item(id), PictureSnapshot):
        raise InputError("That item is not a picture.")
    response = Response(item.png, mimetype="image/png")
    response.cache_control.private, response.cache_control.max_age = True, 3_600  # it never changes
    return response
