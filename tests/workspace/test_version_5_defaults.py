"""Models that version 5 fitted under defaults that version 6 changed stay the models they were.

`version-5-defaults.zip` holds simulated data with gradient boosting alone, in automatic comparisons,
in ensembles and in recipes; forecasts; three lessons; and the same work as a file. Its class has an
announcement and two assignments, each with one student's answers and saved as a file too.
"""

import shutil
from functools import partial

import pytest

from analytics.classroom.classes import Classroom, all_classes
from analytics.classroom.homework.answering import StudentWork
from analytics.classroom.homework.assignments import assignments_of
from analytics.classroom.homework.files import open_assignment
from analytics.classroom.homework.variants import find_keys
from analytics.compose.registry import method_class
from analytics.compose.run import Run
from analytics.jobs.jobs import Job
from analytics.jobs.tasks import fit_and_assess
from analytics.storage.changed_defaults import OLD_DEFAULTS, DefaultNamer, OldDefault
from analytics.storage.records import leaderboard_rows
from analytics.storage.reproducing import reproduces
from analytics.storage.tables import load_table
from analytics.workspace.archive import open_archive
from analytics.workspace.lessons import SavedLesson
from analytics.workspace.recipes import RecipeBook
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from scripts.save_fixture import FOLDER, OWNER

BOOSTING = "gradient_boosting"
# No default has been this, so a model differs from its saved self exactly if the namer reaches it.
STAND_IN = (
    OldDefault("penalty", 50.0, methods=(BOOSTING,)),
    OldDefault("naive_check", False, methods=("auto_forecast",)),
)


def opened(home):
    shutil.unpack_archive(FOLDER / "version-5-defaults.zip", home)
    workspace = Workspace(home, workers=1)
    yield User(workspace, OWNER)
    workspace.close()


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    yield from opened(tmp_path_factory.mktemp("home"))


@pytest.fixture
def altered(tmp_path, monkeypatch):
    monkeypatch.setitem(OLD_DEFAULTS, 6, OLD_DEFAULTS[6] + STAND_IN)
    yield from opened(tmp_path)


@pytest.fixture(params=["user", "altered"])
def either(request, monkeypatch):
    # Files are read in this process, since a worker would not see the stand-in.
    monkeypatch.setattr(Job, "call", lambda _, function, *arguments: function(*arguments))
    return request.getfixturevalue(request.param)


def table_of(user, source):
    return load_table(user.workspace.table(source.data))


def refit(user, entry):
    """The new report, and whether the new fit is the saved model."""
    outcome = fit_and_assess(table_of(user, entry.run.source), entry.run).outcome
    saved = user.board.predictions(entry.id) or user.board.report(entry.id)
    return outcome.report, reproduces(outcome, saved)


def room_of(teacher):
    return Classroom(teacher.workspace, all_classes(teacher.workspace)[0].id)


def homework(teacher):
    room = room_of(teacher)
    student = User(teacher.workspace, room.students()[0].id)
    return [StudentWork(assignment, student) for assignment in assignments_of(room)]


def test_every_model_is_reproduced(user):
    entries = user.board.all()
    assert len(entries) == 28
    for entry in entries:
        report, is_same = refit(user, entry)
        assert is_same, entry.name
        new, old = (leaderboard_rows(own) for own in (report, user.board.report(entry.id)))
        # A homework answer may be a row's name, and a row's Run is opened from the board.
        assert [(row["name"], row["run"]) for row in new] == [
            (row["name"], row["run"]) for row in old
        ]


def test_every_homework_key_still_holds(user):
    checked = 0
    for work in homework(user):
        source, paper = work.take_data().source, work.paper
        figures = [question for question in work.assignment.record.questions if question.figure]
        found = find_keys(table_of(user, source), source, figures)
        for question in figures:
            assert found[question.id].value == pytest.approx(paper.known_key(question).value)
            checked += 1
    assert checked == 6


def test_the_namer_reaches_every_model_that_boosts(altered):
    cheap = [entry for entry in altered.board.all() if entry.kind and entry.run.target != "sales"]
    cheap = [entry for entry in cheap if entry.run.options.get("methods") or not entry.winner]
    assert [entry.name for entry in cheap if refit(altered, entry)[1]] == [
        "Gradient boosting, most trees 40, smallest leaf 3",  # which has a penalty of its own
        "Best of 3: CART",
        "Best of 2: Linear regression",
        "Mean: Linear regression and Tuned",  # whose member is that first model
        "Error model: Linear regression (2)",  # whose second model did not help
        "Ensemble, approach boosting, size 3, 5 inputs",
    ]
    for entry in altered.board.all():
        assert ("naive_check" in entry.run.options) == (entry.run.method == "auto_forecast")
        if entry.winner:
            methods = entry.run.options.get("methods", [BOOSTING])
            variants = entry.run.options.get("variants", {}).get(BOOSTING, {})
            assert variants.get("penalty") == ([50] if BOOSTING in methods else None)
            rows = leaderboard_rows(altered.board.report(entry.id))
            boosted = [row["run"] for row in rows if row["name"].startswith("Gradient")]
            assert all(run["options"]["penalty"] == 50 for run in boosted)


def test_named_options_are_as_a_form_would_give_them(either):
    for entry in either.board.all():
        assert entry.run.build().changed() == entry.run.options, entry.name


def test_a_workspace_file_agrees_with_the_board(either):
    reader = User(either.workspace, "a reader of files")
    path = either.workspace.home / "saved.chalkfit"
    reader.start(partial(open_archive, reader, path=path)).result.result()
    for kept, read in zip(either.board.all(), reader.board.all(), strict=True):
        assert (read.run.options, read.run.source.recipe) == (
            kept.run.options,
            kept.run.source.recipe,
        )


def test_lessons_and_recipes_agree_with_the_board(either):
    simulated, scored, series = either.datasets.all()
    lessons = {"/ensembles": simulated, "/auto-models": simulated, "/time-series": series}
    for path, data in lessons.items():
        state = SavedLesson(either, path, data.id).state
        run = either.board.get(state.entry).run
        assert (state.options[run.method], state.source) == (run.options, run.source)
    state = SavedLesson(either, "/ensembles", simulated.id).state
    sent = room_of(either).record.announcement.settings
    assert sent["options"]["ensemble"] == state.options["ensemble"]
    boosted, ensemble, last = (own.run for own in either.board.all() if own.data_id == scored.id)
    steps = [Run(**step.options["run"]) for step in scored.source.recipe]
    assert [run.options for run in steps] == [boosted.options, ensemble.options]
    assert last.source == scored.source
    assert RecipeBook(either, scored.id).history("undo")[-1] == scored.source.recipe[:1]


def test_homework_agrees_with_the_board_and_with_its_file(either):
    on_board = [(entry.run.method, entry.run.options) for entry in either.board.all()]
    recipes = [data.source.recipe for data in either.datasets.all()]
    job, room, tried = Job(either.owner, either.workspace.pool), room_of(either), []
    for work in homework(either):
        record, own = work.assignment.record, work.take_data().source
        assert all((one.run.method, one.run.options) in on_board for one in record.questions)
        assert record.data.source.recipe == record.pool.source.recipe == own.recipe
        assert own.recipe in recipes
        assert record.pool.like in (None, record.questions[0].run)
        (entry,) = work.models.all()
        assert (entry.run.source, entry.run.options) == (own, record.questions[0].run.options)
        goals = (question for question in record.questions if question.goal)
        tried += [work.paper.response(goal).tries[0].run == entry.run.key for goal in goals]
        path = either.workspace.home / f"{record.title.lower()}.assignment"
        reopened = open_assignment(job, room, either.datasets, path)
        assert reopened.record.questions == record.questions
        assert reopened.record.data.source.recipe == own.recipe
        reopened.delete()
    assert tried == [True]


@pytest.mark.parametrize(
    ("method", "form", "expected"),
    [
        (
            "ensemble",
            {"members": ["knn", "cart"]},
            {"members": [{"method": "knn"}, {"method": "cart", "options": {"max_depth": 2}}]},
        ),
        (
            "ensemble",
            {"approach": "bagging"},
            {"approach": "bagging", "implied_options": {"cart": {"max_depth": 2}}},
        ),
        ("ensemble", {"approach": "errors"}, {"approach": "errors"}),
        (
            "auto",
            {"variants": {"cart": {"max_depth": ""}}},
            {"variants": {"cart": {"max_depth": [2]}}},
        ),
        (
            "auto",
            {"variants": {"cart": {"max_depth": "3, 4"}}},
            {"variants": {"cart": {"max_depth": [3, 4]}}},
        ),
        ("auto", {"methods": ["knn"]}, {"methods": ["knn"]}),
    ],
)
def test_forms_are_named_as_they_were_typed(method, form, expected, monkeypatch):
    monkeypatch.setitem(OLD_DEFAULTS, 6, (OldDefault("max_depth", 2, methods=("cart",)),))
    named = DefaultNamer(6).lesson({"options": {method: form}})["options"][method]
    assert method_class(method).parse(named).changed() == expected


def test_a_draft_of_a_step_keeps_its_model(monkeypatch):
    monkeypatch.setitem(OLD_DEFAULTS, 6, STAND_IN)
    drafts = DefaultNamer(6).drafts({"key": {"prefix": "typed", "run": {"method": BOOSTING}}})
    assert drafts["key"]["run"]["options"] == {"penalty": 50}
