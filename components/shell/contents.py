"""The lessons as this visitor's sidebar and home page list them: ordered, numbered and grouped."""

from itertools import groupby
from typing import NamedTuple, get_args

from analytics.classroom.classes import chosen_class
from analytics.classroom.syllabus import Syllabus
from components.server.context import current_user, visitor, workspace
from components.shell.page import LessonPage, Topic, lesson_pages

ARRANGE_PATH = "/arrange"


class ListedLesson(NamedTuple):
    number: int  # hiding a lesson does not renumber the others
    page: LessonPage
    is_hidden: bool


def teaching_order() -> list[LessonPage]:
    topics = get_args(Topic)
    return sorted(lesson_pages().values(), key=lambda page: (topics.index(page.topic), page.place))


def visitors_class() -> str | None:
    """The id of a student's class, or of the one that the teacher has chosen."""
    if student := visitor().student:
        return student.class_id
    record = chosen_class(current_user()) if visitor().is_teacher else None
    return record.id if record else None


def current_syllabus() -> Syllabus:
    return Syllabus.load(workspace().store, visitor().owner, visitors_class())


def listed_lessons(syllabus: Syllabus) -> list[ListedLesson]:
    pages = lesson_pages()
    paths = syllabus.arrange({page.path: page.topic for page in teaching_order()})
    return [
        ListedLesson(number, pages[path], path in syllabus.hidden)
        for number, path in enumerate(paths, 1)
    ]


def lessons_by_topic(syllabus: Syllabus) -> dict[str, list[ListedLesson]]:
    """The lessons that are shown. An order that splits a topic has one heading for them all."""
    shown = [lesson for lesson in listed_lessons(syllabus) if not lesson.is_hidden]
    runs = [(topic, list(run)) for topic, run in groupby(shown, lambda lesson: lesson.page.topic)]
    return dict(runs) if len(dict(runs)) == len(runs) else {"Lessons": shown}
