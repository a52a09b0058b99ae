from analytics.classroom.classes import new_class
from analytics.classroom.syllabus import Syllabus
from analytics.workspace.user import User

TOPICS = {"/audit": "Prepare", "/line": "Predict", "/tree": "Predict", "/cox": "Time"}


def test_with_no_order_it_is_the_teaching_order():
    assert Syllabus().arrange(TOPICS) == list(TOPICS)


def test_a_newer_lesson_joins_its_topic_and_a_withdrawn_one_goes():
    saved = Syllabus(order=("/tree", "/gone", "/audit"))
    assert saved.arrange(TOPICS) == ["/tree", "/line", "/audit", "/cox"]


def test_a_class_follows_its_teachers_own_syllabus_until_it_has_one(workspace):
    store, alone = workspace.store, Syllabus(hidden=("/cox",))
    first, second = new_class(workspace), new_class(workspace)
    assert Syllabus.load(store, "student", first.id) == Syllabus()
    store.save_setting("", "teacher", "me")
    alone.save(store, "me")
    Syllabus().save(store, "me", first.id)
    assert Syllabus.load(store, "student", first.id) == Syllabus()
    assert Syllabus.load(store, "student", second.id) == alone
    assert Syllabus.load(store, "someone else") == Syllabus()

    first.end(User(workspace, "me"))
    assert not store.query("SELECT 1 FROM settings WHERE owner=?", first.id)
