"""`python -m scripts.save_fixture` keeps a workspace of this format for the tests of later versions.

Run it once, when MIGRATIONS gains a script. Never replace an earlier fixture. On a processor with
AVX-512, first set the variables that `tests/conftest.py` sets.
"""

import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from analytics.classroom.classes import new_class
from analytics.classroom.homework import files, releasing
from analytics.classroom.homework.answering import StudentWork
from analytics.classroom.homework.assignments import new_assignment
from analytics.classroom.homework.marking import give_mark
from analytics.classroom.homework.records import Sheet
from analytics.classroom.polls import LiveQuestion, Polls
from analytics.classroom.roster import Roster, RosterEntry
from analytics.compose.example import example_arguments, example_frame
from analytics.compose.registry import method_class, method_keys
from analytics.compose.run import Run, StepSpec
from analytics.dataset.dataset import Dataset
from analytics.jobs.jobs import Job
from analytics.storage.records import SavedData
from analytics.storage.store import MIGRATIONS
from analytics.tables.joining import Join
from analytics.tables.summarising import Summarise
from analytics.workspace.combining import Combining
from analytics.workspace.model_fields import add_model_fields
from analytics.workspace.my_report.editing import MyReport
from analytics.workspace.recipes import RecipeBook
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from data.catalogue import samples

FOLDER = Path(__file__).resolve().parent.parent / "tests" / "workspace" / "saved"
OWNER = "fixture"


def fill(user: User) -> None:
    """Simulated data, a recipe, a model of every method, and an exercise's progress."""
    add = partial(user.datasets.add, name="simulated", make=partial(example_frame, 120))
    data = user.start(add).result.result()
    recipe = (StepSpec(step="impute"),)
    data = user.datasets.change(
        data.id, lambda saved: saved.but(source=saved.source.but(recipe=recipe))
    )
    for key in method_keys():
        options = next(example_arguments(method_class(key)))
        target, inputs = options.pop("target"), options.pop("inputs")
        run = Run(source=data.source, method=key, target=target, inputs=inputs, options=options)
        user.start(partial(user.board.fit, data_id=data.id, run=run)).result.result()
    written = {"solved": True, "attempts": 1, "answer": "The smaller.", "written": True}
    user.save_setting("practice", {"trees/choose": written | {"revealed": False}})
    add_segments(user)
    add_decisions(user)
    add_coursework(user, data)


def add_segments(user: User) -> None:
    """A table combined from two others, and its named clusters added to it as a field."""

    def wait(work: Callable[..., Any], *arguments: Any, **settings: Any) -> Any:
        return user.start(lambda job: work(job, *arguments, **settings)).result.result()

    people = wait(user.datasets.add, "people", partial(first_customers, "shop_customers"))
    orders = wait(user.datasets.add, "orders", partial(first_customers, "shop_orders"))
    combine = partial(wait, Combining(user).combine)
    totals = combine(Summarise(by=("customer_id",), measures={"paid": ("sum",)}), [orders.id])
    data = combine(Join(), [people.id, totals.id], "combined")
    options = {"clusters": 3, "distance": "gower", "names": {"1": "The usual"}}
    run = Run(source=data.source, method="divisive", options=options)
    add_model_fields(RecipeBook(user, data.id), wait(user.board.fit, data.id, run))


def add_decisions(user: User) -> None:
    """A lasso with a cut-off, cross-validated while its test rows are sealed."""
    add = partial(user.datasets.add, name="sealed", make=partial(example_frame, 150))
    data = user.start(add).result.result()
    user.board.seals.switch(True)
    for table in {entry.run.source.data for entry in user.board.all()}:
        user.board.seals.open(table)
    options = {"penalty": "lasso", "cutoff": 0.3}
    run = Run(source=data.source, method="logistic", target="left", options=options)
    user.start(partial(user.board.fit, data_id=data.id, run=run)).result.result()


def add_coursework(teacher: User, data: SavedData) -> None:
    """A class with a roster and a live question, and homework of every kind that has been marked."""
    room, job = new_class(teacher.workspace), Job(teacher.owner, teacher.workspace.pool)
    Roster(room).enrol([RosterEntry(name="Simulated Student", number="007")])
    student = User(teacher.workspace, room.students()[0].id)
    poll = Polls(room).ask(LiveQuestion.typed("Which rows judge?", "Training\nTest", "B"))
    Polls(room).vote(poll.id, student.owner, "Test")
    for writer in (teacher, student):
        MyReport(writer).add_heading("Findings")
        MyReport(writer).add_table("Errors", [["Model", "RMSE"], ["Linear", "1.5"]])

    run = {"method": "linear", "target": "spend"}
    kinds: dict[str, dict[str, Any]] = {
        "figure": {"run": run, "figure": {"score": "RMSE"}},
        "goal": {"goal": {"target": "spend", "metric": "RMSE", "bound": 999}},
        "choice": {"choices": ["Yes", "No"], "right": [1]},
        "written": {"points": 3},
        "report": {},
    }
    questions = [{"id": kind, "kind": kind, "text": "Why?"} | own for kind, own in kinds.items()]
    sheet = Sheet.parse({"title": "Errors", "questions": questions})
    assignment = new_assignment(room, data, teacher.datasets.stored_profile(data.id), sheet)
    releasing.release(job, assignment, releasing.check(job, assignment).record.key)
    figure, goal, choice, written, report = sheet.questions
    work = StudentWork(assignment, student)
    work.open()
    own = work.take_data()
    entry = student.board.fit(job, own.id, Run.parse(run).but(source=own.source))
    work.check(figure, work.paper.keys["figure"].printed)
    work.submit_model(job, goal, entry.id, time.time())
    work.save(choice, "Yes")
    work.save(written, "Because of the noise.")
    work.hand_in_report(report)
    work.hand_in()
    give_mark(assignment, student.owner, written, 2.5, "Nearly.", time.time())
    Path(teacher.workspace.home, f"saved{files.SUFFIX}").write_bytes(
        files.save_assignment(assignment)
    )


def first_customers(sample: str) -> Dataset:
    """The rows of a shop's sample that are about its first 60 customers."""
    data, people = samples()[sample].load(), samples()["shop_customers"].load()
    kept = data.take(data.column("customer_id").isin(people.column("customer_id")[:60]).to_numpy())
    return Dataset(kept.frame.reset_index(drop=True), kept.fields)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        workspace = Workspace(Path(home), workers=1)
        fill(User(workspace, OWNER))
        workspace.store.save_setting("", "secret", "")
        workspace.store.query("VACUUM")
        workspace.close()
        shutil.rmtree(Path(home, "cache"))
        Path(home, "reserve").unlink()
        shutil.make_archive(str(FOLDER / f"version-{len(MIGRATIONS)}"), "zip", home)
