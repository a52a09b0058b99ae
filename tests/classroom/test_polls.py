import time

import pytest

from analytics import InputError
from analytics.classroom.classes import new_class
from analytics.classroom.polls import (
    LINGER_SECONDS,
    MAX_BARS,
    LiveQuestion,
    Polls,
    median_answer,
    projected,
    unscreened,
)
from analytics.teaching.catalogue import lessons
from analytics.workspace.user import User

PETS = LiveQuestion.typed("Which barks?", "Cat\n\n Dog \nFish", "b")
FREE = LiveQuestion.typed("How many?")


@pytest.fixture
def polls(workspace):
    room = new_class(workspace)
    yield Polls(room)
    room.end(User(workspace, "teacher"))


def cast(polls, poll, *answers):
    """Each answer is a new student's."""
    for answer in answers:
        student = polls.room.admit(f"Student {len(polls.room.students())}")
        polls.vote(poll.id, student.id, answer)
    return student


def groups_of(polls, poll):
    return polls.tally(polls.rounds(poll.series))


def counts(polls, poll):
    return {group.label: group.votes for group in groups_of(polls, poll)}


def on_screen(polls, poll):
    return [group.label for group in projected(polls.get(poll.id), groups_of(polls, poll))]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ((" \u200b ",), "question needs from 1 to 400"),
        (("?" * 401,), "question needs from 1 to 400"),
        (("Q", "only"), "from 2 to 10 choices"),
        (("Q", "\n".join("abcdefghijk")), "from 2 to 10 choices"),
        (("Q", "a\n a"), "“a” is among the choices twice"),
        (("Q", "a\n" + "b" * 201), "longer than 200"),
        (("Q", "a\nb", "C"), "one letter from A to B.$"),
        (("Q", "a\nb", "AB"), "one letter from A to B.$"),
        (("Q", "", "A"), "needs choices"),
    ],
)
def test_a_bad_question_is_refused_with_its_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        LiveQuestion.typed(*typed)


def test_every_lessons_guess_can_be_asked_and_keeps_its_answer():
    steps = [step for lesson in lessons().values() for step in lesson.play if step.choices]
    asked = [LiveQuestion.of(step, "teacher") for step in steps]
    for step, question in zip(steps, asked, strict=True):
        question.check()
        for choice in step.choices:
            assert question.is_right(choice) == step.is_right(choice)
            assert question.reply_to(choice) == step.reply_to(choice)
    assert {question.right for question in asked} >= {1, 2, 3}


def test_a_student_has_one_vote_and_can_change_it_until_the_close(polls):
    poll = polls.ask(PETS)
    last = cast(polls, poll, "Dog", "Cat")
    polls.vote(poll.id, last.id, "Dog")
    with pytest.raises(InputError, match="“Cow” is not one of the choices"):
        polls.vote(poll.id, last.id, "Cow")
    polls.close(poll.id)
    with pytest.raises(InputError, match="closed"):
        polls.vote(poll.id, last.id, "Fish")
    assert counts(polls, poll) == {"Cat": [0], "Dog": [2], "Fish": [0]}
    polls.room.remove(last.id)
    assert counts(polls, poll)["Dog"] == [1]


def test_a_new_question_closes_the_last_and_a_double_click_asks_once(polls):
    first = polls.ask(PETS)
    assert polls.ask(PETS) == first
    second = polls.ask(FREE)
    assert [(poll.id, poll.state) for poll in polls.questions()] == [
        (second.id, "open"),
        (first.id, "closed"),
    ]
    with pytest.raises(InputError, match="no right choice"):
        polls.reveal(second.id)


def test_asking_again_keeps_each_rounds_votes(polls):
    first = polls.ask(PETS)
    student = cast(polls, first, "Dog", "Cat")
    polls.reveal(first.id)
    second = polls.ask_again(first.id)
    assert polls.ask_again(first.id) == second == polls.current()
    assert second.state == "open"
    polls.vote(second.id, student.id, "Dog")
    assert counts(polls, second) == {"Cat": [1, 0], "Dog": [1, 1], "Fish": [0, 0]}
    assert len(polls.questions()) == 1


def test_only_a_closed_question_leaves_the_students_screens(polls, monkeypatch):
    poll, later = polls.ask(PETS), time.time() + LINGER_SECONDS + 60
    with monkeypatch.context() as clock:
        clock.setattr(time, "time", lambda: later)
        assert polls.current() == poll
    polls.close(poll.id)
    assert polls.current().state == "closed"
    monkeypatch.setattr(time, "time", lambda: later)
    assert polls.current() is None


def test_equal_answers_are_grouped_under_their_usual_spelling(polls):
    poll = polls.ask(FREE)
    cast(polls, poll, "50%", "0.5", "0,5", "0.5", "-0", "0", "0", "1,000")
    student = cast(polls, poll, "too  DEEP.", "Too deep", "Too\u200b deep")
    assert counts(polls, poll) == {"0.5": [4], "0": [3], "Too deep": [3], "1,000": [1]}
    assert median_answer(groups_of(polls, poll)) == 0.5
    for answer in (" ", "x" * 41):
        with pytest.raises(InputError, match="from 1 to 40 characters"):
            polls.vote(poll.id, student.id, answer)


def test_numbers_are_projected_by_size(polls):
    poll = polls.ask(FREE)
    polls.show(poll.id)
    cast(polls, poll, "10", "10", "9", "-1")
    assert on_screen(polls, poll) == ["-1", "9", "10"]


def test_words_reach_the_projector_only_when_the_teacher_shows_them(polls):
    poll = polls.ask(FREE)
    cast(polls, poll, "kind", "7")
    assert on_screen(polls, poll) == []
    polls.show(poll.id)
    cast(polls, poll, "rude", "3", "Kind")
    assert on_screen(polls, poll) == ["Kind", "3", "7"]
    assert unscreened(polls.get(poll.id), groups_of(polls, poll)) == 1
    polls.show(poll.id)
    [rude] = [group.key for group in groups_of(polls, poll) if group.label == "rude"]
    assert "rude" in on_screen(polls, poll)
    polls.strike(poll.id, rude)
    polls.show(poll.id)
    assert "rude" not in on_screen(polls, poll)
    assert "rude" not in polls.get(poll.id).model_dump_json()
    cast(polls, poll, *map(str, range(100, 120)))
    assert len(on_screen(polls, poll)) == MAX_BARS
    assert on_screen(polls, polls.ask_again(poll.id)) == []
