"""Models that version 2 fitted under defaults that version 3 changed stay the models they were.

Release 0.3.0 saved `version-2-defaults.zip`. It holds clusterings of simulated data, their fields in
recipes, members and a leaderboard, settings that cite "Cluster 2", Holt's method on `coast`, two
lessons, a challenge with one submission, and the same work as a file.
"""

import shutil
from functools import partial

import pytest

from analytics.classroom.challenges import challenges_of
from analytics.classroom.classes import Classroom, all_classes
from analytics.workspace.archive import open_archive
from analytics.workspace.lessons import SavedLesson
from analytics.workspace.model_fields import add_model_fields
from analytics.workspace.recipes import RecipeBook, draft_key
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from scripts.save_fixture import FOLDER, OWNER
from tests.workspace.test_migrations import figures, refitted


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    shutil.unpack_archive(FOLDER / "version-2-defaults.zip", home)
    workspace = Workspace(home, workers=1)
    yield User(workspace, OWNER)
    workspace.close()


def test_every_model_refits_to_its_saved_figures(user):
    reader = User(user.workspace, "a reader of files")
    path = user.workspace.home / "saved.chalkfit"
    reader.start(partial(open_archive, reader, path=path)).result.result()
    entries = user.board.all()
    assert len(entries) == 14
    for entry in (*entries, *reader.board.all()):
        again = figures(refitted(user.workspace, entry.model_run).scores)
        assert again == pytest.approx(figures(entry.scores), nan_ok=True), entry.name
    for kept, opened in zip(entries, reader.board.all(), strict=True):
        assert opened.run.source.recipe == kept.run.source.recipe
        assert opened.run.options == kept.run.options


def test_the_fixture_would_notice_a_default_left_unnamed(user):
    changed = {"every_row", "grid_starts"}
    entries = [entry for entry in user.board.all() if changed & entry.run.options.keys()]
    assert len(entries) == 6
    for entry in entries:
        options = {name: entry.run.options[name] for name in entry.run.options.keys() - changed}
        bare = refitted(user.workspace, entry.run.but(options=options))
        assert not entry.scores or figures(bare.scores) != figures(entry.scores), entry.name


def test_recipes_lessons_and_members_agree_with_the_board(user):
    data, entries = user.datasets.all()[0], user.board.all()
    book, recipe = RecipeBook(user, data.id), data.source.recipe
    assert [spec.options["naming"] for spec in recipe[:2]] == ["numbers"] * 2
    assert (book.history("undo")[-1], book.history("redo")[-1][:-1]) == (recipe[:-1], recipe)
    assert list(book.drafts) == [draft_key(recipe[1])]
    assert add_model_fields(book, entries[0]) == 0
    ensemble = next(entry.run for entry in entries if entry.run.method == "ensemble")
    assert all(member.source.recipe == recipe[:2] for member in ensemble.build().members)
    for path in ("/clusters", "/ensembles"):
        state = SavedLesson(user, path, data.id).state
        run = user.board.get(state.entry).run
        assert (state.options[run.method], state.source) == (run.options, run.source)
        assert state.source_key == data.source.key


def test_a_class_keeps_its_handout_announcement_and_submission(user):
    room = Classroom(user.workspace, all_classes(user.workspace)[0].id)
    (challenge,) = challenges_of(room)
    (submission,) = challenge.submissions()
    (entry,) = User(user.workspace, submission.student_id).board.all()
    assert submission.run == entry.run.key
    assert entry.run.source == challenge.rules.handout.source == room.handouts.all()[0].source
    assert room.record.announcement.settings["options"]["kmeans"]["every_row"] is False
