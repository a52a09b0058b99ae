"""The lessons as this visitor's sidebar and home page list them: ordered, numbered and grouped."""

from itertools import groupby
from typing import NamedTuple, get_args

from analytics.classroom.syllabus import Syllabus
from components.server.context import visitor, visitors_class, workspace
from components.shell.page import LessonPage, Topic, lesson_pages

ARRANGE_PATH = "/arrange"


class ListedLesson(NamedTuple):
    number: int  # hiding a lesson does not renumber the others
    page: LessonPage
    is_hidden: bool


def teaching_order() -> list[LessonPage]:
    topics = get_args(Topic)
    return sorted(lesson_pages().values(), key=lambda page: (topics.index(page.topic), page.place))


def current_syllabus() -> Syllabus:
    room = visitors_class()
    return Syllabus.load(workspace().store, visitor().owner, room.id if room else None)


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
