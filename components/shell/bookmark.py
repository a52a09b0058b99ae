"""Where a user left off: the lesson and tab that they last had open, and on which data set."""

from typing import NamedTuple

from analytics.storage.records import SavedData
from analytics.workspace.user import User
from components.shell.page import LessonPage, Page, lesson_pages

SETTING = "bookmark"


class Bookmark(NamedTuple):
    lesson: LessonPage
    address: str
    data: SavedData | None


def move_bookmark(user: User, lesson: Page, tab: str) -> None:
    data = user.datasets.current
    place = {
        "path": lesson.path,
        "tab": tab[:30] if tab.isalpha() else "",
        "data": data and data.id,
    }
    if place != user.setting(SETTING):
        user.try_save_setting(SETTING, place)


def bookmark(user: User) -> Bookmark | None:
    """If its data set has been deleted, the lesson will open on the current one."""
    place = user.setting(SETTING, {})
    if not (lesson := lesson_pages().get(place.get("path"))):
        return None
    data = next((data for data in user.datasets.all() if data.id == place["data"]), None)
    address = f"{lesson.path}?tab={place['tab']}" if place["tab"] else lesson.path
    return Bookmark(lesson, address, data or user.datasets.current)
