"""A teacher who sets an assignment on simulated data, and students who do it."""

import time
from functools import partial
from itertools import count
from uuid import uuid4

from analytics.classroom.classes import new_class
from analytics.classroom.homework import asking, releasing
from analytics.classroom.homework.answering import StudentWork
from analytics.classroom.homework.assignments import new_assignment, new_id
from analytics.classroom.homework.marking import mark_of
from analytics.classroom.homework.pointing import Pointer
from analytics.classroom.homework.records import HomeworkQuestion
from analytics.compose.example import example_frame
from analytics.compose.run import Run
from analytics.jobs.jobs import Job
from analytics.workspace.user import User

SEEDS = count(5000)  # a table that no other test has, since holdouts are secret from every class
LINEAR = {"method": "linear", "target": "spend", "inputs": ("age",)}


def job_of(user):
    return Job(user.owner, user.workspace.pool)


def fit(user, data=None, **settings):
    data = data or user.datasets.current
    return user.board.fit(job_of(user), data.id, Run(source=data.source, **settings))


class Course:
    def __init__(self, workspace, make=None):
        self.room, self.teacher = new_class(workspace), User(workspace, uuid4().hex)
        make = make or partial(example_frame, 300, next(SEEDS))
        self.data = self.teacher.datasets.add(self.job, "people", make)
        self.assignment = self.draft()

    @property
    def job(self):
        return job_of(self.teacher)

    def draft(self):
        profile = self.teacher.datasets.stored_profile(self.data.id)
        return new_assignment(self.room, self.data, profile)

    def point(self, pointer, settings=LINEAR, way=0, replaces="", entry=None):
        entry = entry or fit(self.teacher, self.data, **settings)
        offer = asking.offers(self.teacher, entry, Pointer(**pointer))[way]
        question = asking.checked(
            self.job, self.teacher, entry, offer, self.assignment.record.data.source
        )
        number = asking.ask(self.job, self.assignment, question, replaces)
        return self.assignment.record.questions[number - 1]

    def add(self, kind, **parts):
        question = HomeworkQuestion.parse({"id": new_id(), "kind": kind, "text": "Why?"} | parts)
        self.assignment.put(question)
        return question

    def check(self):
        return releasing.check(self.job, self.assignment)

    def release(self, **settings):
        self.assignment.change(**settings)
        releasing.release(self.job, self.assignment, self.check().record.key)

    def join(self, nickname):
        user = User(self.room.workspace, self.room.admit(nickname).id)
        work = StudentWork(self.assignment, user)
        work.prepare(job_of(user))
        work.open()
        return work

    def mark(self, work, question):
        return mark_of(self.assignment.record, self.assignment.question(question.id), work.paper)

    def pass_the_due_time(self):
        self.assignment.change(due=time.time())
        time.sleep(0.02)  # some clocks tick that slowly


def fit_asked(work, question):
    """Fit a question's model as the student would, and read the figure as it is printed."""
    entry = fit(work.user, work.take_data(), **question.run.model_dump(exclude={"source"}))
    answer = question.figure.read_from(work.user.board.report(entry.id))
    return answer.printed or answer.value
