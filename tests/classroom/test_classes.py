from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count
from uuid import uuid4

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import log_loss, root_mean_squared_error

from analytics import InputError, fit
from analytics.base.partition import Partition
from analytics.classroom import holdout, review
from analytics.classroom.challenge_setup import start_challenge
from analytics.classroom.classes import all_classes, copy_data, new_class, student_with
from analytics.classroom.rate_limit import ADDRESS, Guesses
from analytics.classroom.secrecy import check_shareable
from analytics.compose.example import example_frame
from analytics.compose.run import Run, Source
from analytics.dataset.dataset import as_dataset
from analytics.jobs.jobs import Job
from analytics.jobs.tasks import ingest
from analytics.runtime.memory import GB, OverAllowance, allowing, check_memory
from analytics.storage import quotas
from analytics.storage.records import SavedData
from analytics.storage.tables import load_table
from analytics.workspace.user import User

SEEDS = count(1000)


def job_of(user):
    return Job(user.owner, user.workspace.pool)


def join(room, nickname):
    return User(room.workspace, room.admit(nickname).id)


def fit_on(user, method, target, *inputs):
    data = user.datasets.current
    source = data.source.but(partition=Partition(mode="all"))
    run = Run(source=source, method=method, target=target, inputs=inputs)
    return user.board.fit(job_of(user), data.id, run)


def challenge_of(room, teacher, target="spend", metric="RMSE", limit=2):
    data = teacher.datasets.all()[0]
    return start_challenge(job_of(teacher), room, teacher.datasets, data, target, metric, limit)


def tables_of(challenge):
    hashes = (challenge.rules.handout.source.data, challenge.rules.held)
    return [challenge.room.workspace.table(hash) for hash in hashes]


def named_rows(seed):
    data = as_dataset(
        example_frame(300, seed).assign(who=[f"person {n}" for n in range(300)], n=range(300))
    )
    return data.edit("n", value_labels={n: f"label {n}" for n in range(300)})


@pytest.fixture
def teacher(workspace):
    user = User(workspace, uuid4().hex)
    user.datasets.keep(*stored(workspace))
    return user


def stored(workspace):
    """A table that no other test has."""
    hash, profile = ingest(partial(named_rows, next(SEEDS)), workspace.tables)
    source = Source(data=hash, partition=Partition())
    return SavedData(id=uuid4().hex, name="people", source=source), profile


@pytest.fixture
def room(workspace):
    return new_class(workspace)


def test_a_late_student_gets_the_handout_as_it_was_shared(room, teacher):
    early = join(room, "Early")
    data = teacher.datasets.edit_fields(teacher.datasets.current.id, {"plan": {"role": "target"}})
    room.share(teacher.datasets, data)
    teacher.datasets.remove(data.id)
    for student in (early, join(room, "Late")):
        assert student.datasets.current.source == data.source
        assert room.workspace.storage(student.owner) < 1_000  # their own settings
    assert fit_on(early, "linear", "spend", "age").scores
    assert join(new_class(room.workspace), "Early").datasets.all() == []


def test_nicknames_are_distinct_and_joining_can_close(room):
    room.admit("  Ann   Lee ")
    for nickname, reason in (
        ("ann\u200b lee", "is taken"),
        (" ", "from 1 to"),
        ("x" * 31, "from 1 to"),
    ):
        with pytest.raises(InputError, match=reason):
            room.admit(nickname)
    room.change(is_open=False)
    with pytest.raises(InputError, match="closed"):
        room.admit("Bo")


def test_no_trace_of_the_holdout_is_in_what_students_get(room, teacher):
    challenge = challenge_of(room, teacher)
    shared, held = map(load_table, tables_of(challenge))
    assert (len(shared), len(held)) == (210, 90)
    assert not set(held.frame.who) & set(shared.frame.who.cat.categories)
    assert not set(held.frame.n) & set(shared.fields["n"].value_labels)
    assert [data.source.data for data in join(room, "Ann").datasets.all()] == [
        challenge.rules.handout.source.data
    ]
    for secret in teacher.datasets.all()[:2]:
        with pytest.raises(InputError, match="holds the holdout"):
            check_shareable(job_of(teacher), room.workspace, secret)
    again = challenge_of(new_class(room.workspace), teacher, "left", "AUC")
    assert again.rules.held == challenge.rules.held


def test_rows_that_the_class_has_seen_cannot_be_held_out(room, teacher):
    room.share(teacher.datasets, teacher.datasets.current)
    with pytest.raises(InputError, match="nothing can be held out"):
        challenge_of(room, teacher)


def shelve(user, name, frame):
    return user.datasets.add(job_of(user), name, partial(as_dataset, frame))


def start_on(room, teacher, data, target="spend", metric="RMSE"):
    return start_challenge(job_of(teacher), room, teacher.datasets, data, target, metric, 2)


@pytest.mark.parametrize("twins", [False, True], ids=["distinct rows", "every row has twins"])
def test_no_challenge_starts_on_rows_whose_answers_were_shared_after_a_reveal(room, teacher, twins):
    frame = example_frame(300, next(SEEDS))
    whole = shelve(teacher, "whole", frame[["member", "left"]] if twins else frame)
    first = start_on(room, teacher, whole, "left", "AUC")
    first.reveal()
    start_on(room, teacher, whole, "left", "Accuracy").reveal()  # the answers are still secret
    held = next(data for data in teacher.datasets.all() if data.source.data == first.rules.held)
    room.share(teacher.datasets, held)
    first.delete()
    for data in teacher.datasets.all()[1:]:
        with pytest.raises(InputError, match="with the answers"):
            start_on(room, teacher, data, "left", "AUC")

    other = new_class(room.workspace)
    other.share(teacher.datasets, whole)
    with pytest.raises(InputError, match="This class has “whole”"):
        start_on(other, teacher, held, "left", "AUC")


def test_rows_are_recognised_in_a_sorted_and_shortened_copy(room, teacher):
    frame = example_frame(300, next(SEEDS))
    whole = shelve(teacher, "whole", frame)
    copy = shelve(teacher, "copy", frame[:100].sort_values("age").drop(columns="plan"))
    elsewhere = start_on(new_class(room.workspace), teacher, whole)
    with pytest.raises(InputError, match="still running"):
        check_shareable(job_of(teacher), room.workspace, copy)
    with pytest.raises(InputError, match="still running"):
        start_on(room, teacher, copy)
    elsewhere.delete()

    ann = join(room, "Ann")
    copy_data(copy, teacher.datasets, ann.datasets)
    tables = set(room.workspace.tables.iterdir())
    with pytest.raises(InputError, match="Ann has “copy”"):
        start_on(room, teacher, whole)
    assert set(room.workspace.tables.iterdir()) == tables


def test_other_people_with_the_same_values_do_not_stop_a_challenge(room, teacher):
    """Many rows of these two tables are alike by chance. A file to score has no answers."""
    first, second = (example_frame(600, next(SEEDS))[["age", "region", "left"]] for _ in "12")
    room.share(teacher.datasets, shelve(teacher, "last year", first))
    room.share(teacher.datasets, shelve(teacher, "to score", second.drop(columns="left")))
    assert start_on(room, teacher, shelve(teacher, "this year", second), "left", "AUC").rules


def test_files_that_only_number_their_rows_alike_do_not_stop_a_challenge(room, teacher):
    first, second = (example_frame(2_000, next(SEEDS))[["left"]].reset_index() for _ in "12")
    room.share(teacher.datasets, shelve(teacher, "last year", first))
    assert start_on(room, teacher, shelve(teacher, "this year", second), "left", "AUC").rules
    partly = second.assign(left=second.left.where(second.index % 5 < 2, first.left))
    for answers in (second[:150], second[second.left == second.left[0]], second[::-1], partly):
        with pytest.raises(InputError, match="still running"):
            check_shareable(job_of(teacher), room.workspace, shelve(teacher, "answers", answers))


def test_only_rows_with_a_target_count_as_held_out(room, teacher):
    frame = example_frame(300, next(SEEDS))
    data = shelve(teacher, "gaps", frame.assign(spend=frame.spend.where(frame.index % 3 > 0)))
    challenge = start_on(room, teacher, data)
    spend = load_table(tables_of(challenge)[1]).frame.spend
    assert challenge.rules.held_rows == spend.count() < 90
    assert challenge.rules.public_rows == spend[:45].count()


def test_a_removed_students_models_and_data_leave_the_teachers_board(room, teacher, workspace):
    room.share(teacher.datasets, teacher.datasets.current)
    mine = fit_on(teacher, "linear", "spend", "age")
    ann, bo, cy = (join(room, name) for name in ("Ann", "Bo", "Cy"))
    picks = [(ann.owner, fit_on(ann, "linear", "spend", "visits").id)]
    private = ann.datasets.keep(*stored(workspace))
    picks.append((ann.owner, fit_on(ann, "linear", "spend", "age").id))
    common = bo.datasets.keep(*stored(workspace))
    copy_data(common, bo.datasets, cy.datasets)
    picks += [(user.owner, fit_on(user, "linear", "spend", "age").id) for user in (bo, cy)]
    *_, cys = review.borrow(room, teacher, picks, named=True)
    ann.datasets.remove(private.id)  # only the teacher's copy is left

    room.remove(ann.owner)
    room.remove(bo.owner)
    assert [entry.id for entry in teacher.board.all()] == [mine.id, cys.id]
    assert not workspace.table(private.source.data).exists()
    room.remove(cy.owner)
    assert (len(teacher.board), len(teacher.datasets.all())) == (1, 1)
    assert not workspace.table(common.source.data).exists()


def test_a_running_holdout_starts_no_challenge_and_trains_no_submission(room, teacher):
    challenge, ann = challenge_of(room, teacher), join(room, "Ann")
    whole, held, _ = teacher.datasets.all()
    with pytest.raises(InputError, match="still running"):
        start_challenge(job_of(teacher), room, teacher.datasets, held, "spend", "RMSE", 2)
    copy_data(whole, teacher.datasets, ann.datasets)  # as if she had found the file elsewhere
    with pytest.raises(InputError, match="fitted to “people"):
        challenge.submit(job_of(ann), ann, fit_on(ann, "linear", "spend", "age").id)
    assert not challenge.submissions()


def test_scores_agree_with_scikit_learn_and_stay_private_until_revealed(room, teacher):
    challenge, ann, bo = challenge_of(room, teacher), join(room, "Ann"), join(room, "Bo")
    teacher.datasets.remove(teacher.datasets.all()[1].id)  # the teacher's own copy of the holdout
    for student, inputs in ((ann, ["age", "visits"]), (ann, ["visits"]), (bo, ["visits"])):
        entry = fit_on(student, "linear", "spend", *inputs)
        assert challenge.submit(job_of(student), student, entry.id).private is None
    standings = {(row.nickname, row.tries, row.private) for row in challenge.standings()}
    assert standings == {("Ann", 2, None), ("Bo", 1, None)}

    challenge.reveal()
    shared, held = (load_table(path).frame for path in tables_of(challenge))
    halves = (held[:45], held[45:])

    def errors(inputs):
        peer = LinearRegression().fit(shared[inputs], shared.spend)
        return [root_mean_squared_error(half.spend, peer.predict(half[inputs])) for half in halves]

    expected = min(errors(["age", "visits"]), errors(["visits"]))  # by the public half
    best = next(row for row in challenge.standings() if row.nickname == "Ann")
    assert [best.public, best.private] == pytest.approx(expected)
    guess = [
        root_mean_squared_error(half.spend, np.full(45, shared.spend.mean())) for half in halves
    ]
    assert challenge.rules.baseline == pytest.approx(guess)
    with pytest.raises(InputError, match="is over"):
        challenge.submit(job_of(bo), bo, fit_on(bo, "linear", "spend", "age").id)


def test_the_limit_holds_when_submissions_race(room, teacher):
    challenge, ann, bo = challenge_of(room, teacher), join(room, "Ann"), join(room, "Bo")
    entries = [
        fit_on(ann, "linear", "spend", name) for name in ("age", "visits", "region", "member")
    ]
    with ThreadPoolExecutor(5) as threads:
        tries = [
            threads.submit(challenge.submit, job_of(ann), ann, entry.id)
            for entry in (entries[0], *entries)
        ]
    assert (
        sum(attempt.exception() is None for attempt in tries) == len(challenge.submissions()) == 2
    )
    with pytest.raises(InputError, match="no longer on the board"):
        challenge.submit(job_of(bo), bo, entries[0].id)
    with pytest.raises(InputError, match="predicts spend"):
        challenge.submit(job_of(bo), bo, fit_on(bo, "linear", "age", "visits").id)


def test_a_second_nickname_buys_no_more_tries(room, teacher):
    challenge, ann, bo = challenge_of(room, teacher, limit=1), join(room, "Ann"), join(room, "Bo")

    def submit(student):
        return challenge.submit(
            job_of(student), student, fit_on(student, "linear", "spend", "age").id
        )

    submit(ann)
    again, late = join(room, "Ann again"), join(room, "Cy")
    assert [student.nickname for student in challenge.latecomers()] == ["Ann again", "Cy"]
    challenge.let_in(late.owner)
    with pytest.raises(InputError, match="must let you in"):
        submit(again)
    assert submit(bo).public == submit(late).public


def test_a_model_sees_no_answers_and_its_errors_say_nothing(room, teacher, monkeypatch):
    challenge = challenge_of(room, teacher, "plan", "Log loss")
    tables = tables_of(challenge)
    shared, held = map(load_table, tables)
    terms = holdout.ScoringRules(challenge.rules.handout.source, "plan", "Log loss")
    model = fit("logistic", shared, "plan", ["age", "income"])
    chances = model.predict(held).filter(like="p_")
    expected = [
        log_loss(held.frame.plan[half], chances[half]) for half in (slice(45), slice(45, None))
    ]
    assert holdout.score(model, shared, *tables, terms) == pytest.approx(expected)

    honest, seen = model.estimate_rows, []

    def telltale(rows):
        seen.append(rows.frame.plan.count())
        if len(rows) == len(held):
            raise InputError(f"Cannot handle {rows.frame.who.iloc[0]}")
        return honest(rows)

    monkeypatch.setattr(model, "estimate_rows", telltale)
    assert holdout.score(model, shared, *tables, terms) is None
    assert seen == [0, 0]


def test_want_of_memory_on_the_holdout_is_not_the_models_failure(room, teacher, monkeypatch):
    """A model that fails there spends a try."""
    tables = tables_of(challenge := challenge_of(room, teacher))
    shared, held = map(load_table, tables)
    terms = holdout.ScoringRules(challenge.rules.handout.source, "spend", "RMSE")
    honest = (model := fit("linear", shared, "spend", ["age"])).estimate_rows

    def greedy(rows):
        check_memory(2 * GB * (len(rows) == len(held)), rows.frame.who.iloc[0])
        return honest(rows)

    monkeypatch.setattr(model, "estimate_rows", greedy)
    with allowing(GB), pytest.raises(OverAllowance, match=r"^Stopped, since it needed more memory"):
        holdout.score(model, shared, *tables, terms)


def test_marks_count_only_what_was_solved_unaided(room):
    ann, _ = join(room, "Ann"), join(room, "Bo")
    done = {"solved": True, "attempts": 2, "answer": "7", "written": False, "revealed": False}
    essay = done | {"written": True, "answer": "=cmd()"}
    ann.save_setting("practice", {"a": done, "b": done | {"revealed": True}, "c": essay})
    marks = review.marks(room, {id: ("Trees", f"{id}?") for id in "abcd"})
    assert marks.Result.tolist() == [
        "solved",
        "solved after the solution",
        "written",
        *["not tried"] * 3,
    ]
    assert marks.Mark.fillna(-1).tolist() == [1, 0, -1, 0, 0, 0]
    assert "'=cmd()" in review.marks_file(marks).decode()


def test_ending_a_class_deletes_its_data_and_no_other(room, teacher, workspace):
    other = new_class(workspace)
    challenge, ann, stays = challenge_of(room, teacher), join(room, "Ann Unique"), join(other, "Bo")
    other.share(teacher.datasets, teacher.datasets.current)
    own = ann.datasets.keep(*stored(workspace))
    entry = ann.board.rename(fit_on(ann, "linear", "spend", "age").id, "Ann Unique's best")
    for named in (True, False):
        [copy] = review.borrow(room, teacher, [(ann.owner, entry.id)], named)
        assert ("Ann" in copy.model_dump_json()) == named
    assert len(teacher.board) == 1
    key = room.student(ann.owner).key
    workspace.keep("of a table that stays", "a fit", teacher.datasets.current.source.data)
    assert workspace.cache.get("of a table that stays")

    room.end(teacher)
    assert workspace.cache.get("of a table that stays") is None
    assert student_with(workspace, key) is None
    assert room.id not in [record.id for record in all_classes(workspace)]
    assert not workspace.table(own.source.data).exists()
    assert workspace.cache.get(entry.run.key) is None
    assert not any(
        b"Ann Unique" in path.read_bytes() for path in workspace.home.glob("chalkfit.sqlite*")
    )
    assert (len(teacher.board), len(teacher.datasets.all())) == (0, 3)
    assert not User(workspace, challenge.id).datasets.all()
    assert fit_on(stays, "linear", "spend", "age").scores


def test_a_students_storage_is_limited_and_the_teachers_is_not(room, teacher, monkeypatch):
    ann = join(room, "Ann")
    first = ann.datasets.add(job_of(ann), "first", partial(example_frame, 300, 1))
    monkeypatch.setattr(quotas, "STORAGE_BYTES", room.workspace.storage(ann.owner) + 1000)
    second = partial(example_frame, 300, 2)
    with pytest.raises(InputError, match="MB of storage"):
        ann.datasets.add(job_of(ann), "second", second)
    assert teacher.datasets.add(job_of(teacher), "second", second)
    assert ann.datasets.all() == [first]
    with pytest.raises(InputError, match="MB of storage"):
        fit_on(ann, "linear", "spend", "age")


def test_new_cookies_do_not_buy_unlimited_guesses():
    guesses = Guesses()
    allowed = sum(not guesses.take("room", str(browser)) for browser in range(1000))
    assert ADDRESS.burst <= allowed < ADDRESS.burst + 50
    assert not guesses.take("another room", "0")
