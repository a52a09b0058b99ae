"""A term's homework in a simulated class of 300: the check before release, and the teacher's pages."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

from playwright.sync_api import sync_playwright

from analytics.classroom.gradebook_files import GRADEBOOK_FORMATS
from analytics.classroom.homework.gradebook import class_archive, gradebook
from analytics.classroom.homework.records import GivenAnswer, Paper, StudentResponse
from analytics.classroom.roster import Roster, RosterEntry
from analytics.compose.example import example_frame
from analytics.workspace.workspace import Workspace
from benchmarks.harness import Result, once, seconds
from components.report.my_report import docx_file
from tests.browser.driving import Student, launch
from tests.classroom.homework.setting import Course
from tests.pages.calling import ClassServer

STUDENTS, ASSIGNMENTS, ROWS = 300, 12, 5_000
TREE = {"method": "cart", "target": "left", "options": {"max_depth": 4}}
LOGISTIC = {"method": "logistic", "target": "left"}


def answered(course: Course, random: Random, paper: Paper) -> Paper:
    """Two tries at each number, a choice, and an essay of 150 words that has been marked."""
    responses = {}
    for question in course.assignment.record.questions:
        given = partial(GivenAnswer, at=time.time(), model="simulated")
        if key := paper.key_of(question):
            texts = (f"{random.random():.3f}", key.printed)
            response = StudentResponse(tries=tuple(given(text=text) for text in texts))
        elif question.choices:
            response = StudentResponse(draft=given(text=str(random.randrange(2))))
        else:
            essay = " ".join(random.choices(["tree", "leaf", "test", "rows", "because"], k=150))
            comment = f"Comment {random.randrange(8)}"
            response = StudentResponse(draft=given(text=essay), points=1, comment=comment)
        responses[question.id] = response
    return paper.but(responses=responses, is_opened=True)


def fill(workspace: Workspace) -> tuple[Course, float]:
    """Also gives the seconds that the first assignment's check took. The others are copies of it."""
    course = Course(workspace, partial(example_frame, ROWS, 77))
    workspace.store.save_setting("", "teacher", course.teacher.owner)
    numbers = map(str, range(STUDENTS))
    Roster(course.room).enrol([RosterEntry(name=f"Simulated {own}", number=own) for own in numbers])
    course.point({"score": "Accuracy", "part": "test"}, TREE)
    course.point({"table": "Confusion matrix, test rows", "row": 0, "column": 2}, TREE)
    course.point({"table": "Coefficients", "row": 1, "column": 2}, LOGISTIC)
    course.add("choice", choices=["Yes", "No"], right=[0])
    course.add("written")
    start = time.perf_counter()
    course.release()
    taken, first = time.perf_counter() - start, course.assignment
    for number in range(ASSIGNMENTS):
        if number:
            course.assignment = course.draft()
            course.assignment.change(
                **first.record.model_dump(include={"questions", "pool", "is_released"})
            )
        with workspace.store.transaction():
            for id, paper in first.papers().items():
                own = answered(course, Random(f"{number} {id}"), paper)
                course.assignment.change_paper(id, lambda _, own=own: own)
    return course, taken


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(home := Path(folder, "home"), workers=2)
        course, taken = fill(workspace)
        id, essay = course.assignment.id, course.assignment.record.questions[-1].id
        for format, title in GRADEBOOK_FORMATS.items():
            taken_for = seconds(partial(gradebook, course.room, format), 0)
            yield Result(f"The gradebook's file for {title}", taken_for, {})
        archive = partial(class_archive, course.job, course.room, docx_file, {})
        yield Result("The class's marks and answers as a ZIP", once(archive), {})
        workspace.close()
        yield Result(f"Check {STUDENTS} variants of {ROWS:,} rows, two models each", taken, {})
        pages = {
            "The marking page, with every essay": (f"id={id}&tab=mark&question={essay}", ".chosen"),
            "The Students tab": (f"id={id}&tab=students", "#page table"),
            "The Summary tab": (f"id={id}&tab=summary", ".missed"),
            f"The gradebook of {ASSIGNMENTS} assignments": ("tab=gradebook", "#page table"),
        }
        with ClassServer(home, "--workers", "2") as server, sync_playwright() as playwright:
            teacher = Student(launch(playwright), server.url)
            teacher.open(server.link)
            for title, (query, sign) in pages.items():
                times = []
                for _ in range(5):
                    teacher.open("/homework")
                    start = time.perf_counter()
                    teacher.page.evaluate(
                        "search => dash_clientside.set_props('url', { search })", f"?{query}"
                    )
                    teacher.page.wait_for_function(
                        f"document.querySelector({sign!r})?.offsetHeight"
                    )
                    times.append(time.perf_counter() - start)
                yield Result(title, median(times), {}, remark=f"the first time {times[0]:.2f} s")
