"""While the test rows are sealed, their answers change nothing that a student is shown."""

from functools import cache

import numpy as np
import pytest

from analytics import InputError
from analytics.base.partition import Partition
from analytics.classroom import review
from analytics.classroom.classes import new_class
from analytics.compose.example import example_arguments, example_frame
from analytics.compose.preparation.previews import Explore, explored
from analytics.compose.registry import method_class, method_keys, probes_for
from analytics.compose.run import StepSpec
from analytics.methods.interactive import Action, work
from analytics.methods.trees.draft import TreeDraft
from analytics.teaching.catalogue import exercises
from analytics.workspace.archive import open_archive
from analytics.workspace.comparisons.questions import ComparisonScope, ask_board, questions_for
from analytics.workspace.exports import python_file, score_data
from analytics.workspace.practice import Practice
from analytics.workspace.user import User
from tests.workspace.archives import saved_bytes
from tests.workspace.sealing.working import add, by_name, catch_up, fit, job_of, open_rows

ROWS, FIRST_TEST = 150, 105
ANSWERS = ["left", "plan", "spend", "months"]
WITH_ANSWERS = [
    key for key in method_keys() if method_class(key).purpose in ("predict", "survival")
]


@cache
def frames():
    """A table, and the same with other answers in its test rows."""
    frame = example_frame(ROWS).assign(part=np.where(np.arange(ROWS) < FIRST_TEST, "train", "test"))
    scrambled = frame.copy()
    scrambled.loc[FIRST_TEST:, ANSWERS] = example_frame(ROWS, 1).loc[FIRST_TEST:, ANSWERS]
    return frame, scrambled


def sealed_pair(workspace, name):
    for number, frame in enumerate(frames()):
        user = User(workspace, f"{name}-{number}")
        user.board.seals.switch(True)
        yield user, add(user, frame, mode="field", field="part")


def said(function, *arguments):
    try:
        return repr(function(*arguments))
    except InputError as error:
        return str(error)


def probed(user, entry):
    """Every probe's answer, with a test row wherever it takes one."""
    answers = {}
    for title, probe in probes_for(
        entry.model_run.build(), entry.kind, bool(entry.run.split)
    ).items():
        question = probe.parse({"row": ROWS} if "row" in probe.model_fields else {})
        answers[title] = said(user.board.ask, job_of(user), entry.id, question.answer)
    return answers


def saved(user, entry):
    rows = user.board.predictions(entry.id)
    return user.board.report(entry.id).model_dump_json(), rows and rows.to_bytes()


@pytest.mark.parametrize("key", WITH_ANSWERS)
def test_every_method_is_blind_to_sealed_answers_and_opens_to_the_unsealed_fit(
    workspace, user, key
):
    method, seen = method_class(key), []
    arguments = next(example_arguments(method))
    for student, data in sealed_pair(workspace, user.owner):
        entry = fit(student, data, key, **arguments)
        seen.append((saved(student, entry), probed(student, entry)))
    assert seen[0] == seen[1]
    assert "held out, so" not in seen[0][0][0]
    assert all("test" not in score.values for score in entry.scores)
    assert list(entry.scores[0].values)[-1] == "cv"

    open_rows(student, data)
    unsealed = fit(user, add(user, frames()[1], mode="field", field="part"), key, **arguments)
    unsealed = user.board.cross_validate(job_of(user), unsealed.id)
    (opened,) = student.board.all()
    assert (opened.id, opened.name, opened.colour) == (entry.id, entry.name, entry.colour)
    assert (opened.run, opened.judged_on) == (unsealed.run, unsealed.judged_on)
    assert saved(student, opened) == saved(user, unsealed)
    assert "test" in opened.scores[0].values


@pytest.mark.parametrize("target", ["plan", "spend"])
@pytest.mark.parametrize("before", [False, True], ids=["fitted sealed", "fitted before the seal"])
def test_the_board_the_builder_and_files_are_blind_too(workspace, user, target, before):
    seen = []
    for student, data in sealed_pair(workspace, user.owner):
        board, job = student.board, job_of(student)
        board.seals.switch(not before)
        ids = [
            fit(student, data, "cart", target).id,
            fit(student, data, "knn", target, split="member").id,
        ]
        board.seals.switch(True)
        tree = board.get(ids[0])
        shown = [saved(student, tree), repr(tree.scores), probed(student, tree)]
        for title, question in questions_for(board.saved_predictions(tree.id).outline(), 2).items():
            asked = question.parse({"field": "region"} if "field" in question.model_fields else {})
            shown.append(
                (title, said(ask_board, job, student, ids, asked, ComparisonScope(rows="test")))
            )
        start = Action(action=next(iter(TreeDraft.starts)))
        shown.append(repr(board.ask(job, tree.id, work, tree.run.build(), TreeDraft(), start)))
        shown.append(repr(score_data(student, job, tree.id, data.id, ".csv").blocks))
        look = Explore(field="age", overlay=target)
        shown.append(repr(student.compute(job, data.id, explored, data.source, target, look, True)))
        seen.append(shown)
    assert seen[0] == seen[1]


@pytest.mark.parametrize(
    "partition", [{"validation": 20}, {"group": "visits"}, {"date": "sales"}], ids=str
)
def test_sealing_leaves_the_model_alone_under_any_partition_and_recipe(workspace, user, partition):
    steps = [StepSpec(step="impute"), StepSpec(step="balance")]
    other, predicted = User(workspace, user.owner + "2"), []
    other.board.seals.switch(True)
    for someone in (user, other):
        data = add(someone, **partition)
        entry = fit(
            someone, data.but(source=data.source.but(recipe=tuple(steps))), inputs=["age", "income"]
        )
        predicted.append(
            someone.board.predictions(entry.id).without("test").without("cv").to_bytes()
        )
    assert predicted[0] == predicted[1]
    assert list(entry.scores[0].values) == [
        "train",
        "validation" if "validation" in partition else "cv",
    ]


@pytest.mark.parametrize("codes", [(False, True), (0, 1)])
def test_blanking_the_sealed_answers_leaves_the_others_as_they_were(user, codes):
    frame = frames()[0].assign(left=lambda rows: np.where(rows.left == "yes", *codes[::-1]))
    user.board.seals.switch(True)
    tables = [
        add(user, frame, mode="field", field="part"),
        add(user, frame[:FIRST_TEST], mode="all"),
    ]
    sealed, alone = (probed(user, fit(user, data, "cox", time="months")) for data in tables)
    assert sealed == alone


def test_the_record_follows_sealing_opening_and_sealing_again(user):
    data, seals = add(user), user.board.seals
    early = fit(user, data, max_depth=1)
    seals.switch(True)
    assert user.board.waiting({data.source.data}) == [early.id]
    user.board.rename(early.id, "Stump")
    catch_up(user, data)
    sealed = fit(user, data, max_depth=2)
    assert user.board.get(early.id).judged_on == sealed.judged_on
    elsewhere = data.but(source=data.source.but(partition=Partition(seed=2)))
    user.board.remove(fit(user, elsewhere).id)
    user.board.remove(fit(user, add(user, test=0, validation=30)).id)  # the test rows, renamed

    open_rows(user, data)
    assert fit(user, data, max_depth=2).id == sealed.id
    late = fit(user, data, max_depth=3)
    assert [entry.fitted for entry in user.board.all()] == ["unsealed", "sealed", "after_opening"]
    assert {entry.judged_on for entry in user.board.all()} == {early.judged_on}
    assert user.board.get(early.id).name == "Stump"
    record = seals.record(data.source.data)
    assert (record.unsealed_fits, record.sealed_fits, record.later_fits) == (1, 2, 1)
    assert len(record.partitions) == 3

    seals.seal_again(data.source.data)
    catch_up(user, data)
    assert all(entry.run.sealed for entry in user.board.stored_entries())
    assert "after the test rows had been opened" in user.board.report(late.id).model_dump_json()
    assert fit(user, data, max_depth=4).fitted == "after_opening"


def test_with_the_switch_off_sealed_models_wait_for_a_click_or_a_fit(user):
    data = add(user)
    user.board.seals.switch(True)
    first = fit(user, data)
    user.board.seals.switch(False)
    assert not user.board.waiting({data.source.data})
    assert fit(user, data, max_depth=1).fitted == "after_opening"
    assert user.board.waiting({data.source.data}) == [first.id]


def test_a_model_that_cannot_be_fitted_again_is_withheld_and_not_lost(user):
    data = add(user)
    entry = fit(user, data)
    before = saved(user, entry)
    user.store.update_record("entries", entry.but(run=entry.run.but(options={"max_depth": 1})))
    user.board.seals.switch(True)
    catch_up(user, data)
    assert "now give another model" in user.board.set_aside()[entry.id]
    assert "test" not in user.board.report(entry.id).scores[0].values
    open_rows(user, data)
    assert saved(user, entry) == before
    assert not user.board.set_aside()


def test_a_stopped_model_is_opened_by_its_own_predictions(workspace, user):
    data = add(user)
    user.board.seals.switch(True)
    entry = fit(user, data)
    user.store.update_record("entries", entry.but(complete=False))
    open_rows(user, data)
    other = User(workspace, user.owner + "2")
    expected = by_name(fit(other, add(other)))["AUC"].values
    assert (
        by_name(user.board.get(entry.id))["AUC"].values == by_name(entry)["AUC"].values | expected
    )
    assert "sealed" not in user.board.report(entry.id).model_dump_json()


def test_held_out_baskets_and_clusters_are_sealed(user):
    data = add(user)
    user.board.seals.switch(True)
    rules = fit(user, data, "association", None, ["region", "member", "left", "plan"])
    clusters = fit(user, data, "kmeans", None, ["age", "visits"], every_row=False)
    for is_open in (False, True):
        for entry in map(user.board.get, (rules.id, clusters.id)):
            assert any("test" in score.values for score in entry.scores) == is_open
        open_rows(user, data)


def test_files_keep_the_seal(workspace, user, tmp_path, capsys):
    data = add(user)
    user.board.seals.switch(True)
    entry = fit(user, data.but(sample="credit"))
    user.datasets.change(data.id, lambda old: old.but(file=str(tmp_path / "example.csv")))
    example_frame().to_csv(tmp_path / "example.csv", index=False)
    script = {}
    exec(python_file(user, job_of(user), entry, "chalkfit_model.py").decode(), script)
    assert script["model"].test is None
    assert "Accuracy:" not in capsys.readouterr().out

    (path := tmp_path / "work.chalkfit").write_bytes(saved_bytes(user))
    other = User(workspace, user.owner + "2")
    open_archive(other, job_of(other), path)
    (moved,), copy = other.board.all(), other.datasets.current
    assert repr(moved.scores) == repr(entry.scores)
    assert other.board.seals.is_sealed(copy.source.data)
    assert other.board.seals.record(copy.source.data).sealed_fits == 1
    open_rows(other, copy)
    assert list(other.board.get(moved.id).scores[0].values) == ["train", "cv", "test"]


def test_an_exercise_about_test_rows_waits_for_them(user):
    data, practice = add(user), Practice(user)
    exercise = exercises(user.workspace.home)["trees/baseline"]
    user.board.seals.switch(True)
    entry = fit(user, data)
    for action in (lambda: practice.mark(exercise, "5"), lambda: practice.solution(exercise)):
        with pytest.raises(InputError, match="Open the test rows"):
            action()
    assert practice.attempt(exercise.id).attempts == 0
    open_rows(user, data)
    accuracy = by_name(user.board.get(entry.id))["Accuracy"]
    assert practice.mark(exercise, f"{accuracy.values['test'] - accuracy.baseline:.1%}")[0]


def test_a_teacher_seals_a_class_and_sees_who_has_opened(workspace, user):
    room, handout = new_class(workspace), add(user)
    room.share(user.datasets, handout)
    ann, bo, _ = (User(workspace, room.admit(name).id) for name in ("Ann", "Bo", "Cy"))
    fit(bo, bo.datasets.current)
    room.keep_sealed(True)
    with pytest.raises(InputError, match="Your teacher"):
        ann.board.seals.switch(False)
    assert all(fit(ann, ann.datasets.current, max_depth=depth).run.sealed for depth in (1, 2))
    assert bo.board.all()[0].run.sealed
    assert not fit(user, handout).run.sealed

    (borrowed,) = review.borrow(room, user, [(ann.owner, ann.board.all()[0].id)], named=True)
    assert borrowed.run.sealed
    assert not user.board.waiting({handout.source.data})  # it may be on the projector

    open_rows(ann, ann.datasets.current)
    fit(ann, ann.datasets.current, max_depth=3)
    assert review.openings(room).drop(columns="Data").to_numpy().tolist() == [
        ["Ann", "opened after 2 fits", 2, 1, 0, 1],
        ["Bo", "sealed", 0, 0, 1, 0],
        ["Cy", "sealed", 0, 0, 0, 0],
    ]
    room.keep_sealed(False)
    room.keep_sealed(True)
    assert review.openings(room)["Test rows"][0] == "opened after 2 fits, then sealed again"
    room.end(user)
