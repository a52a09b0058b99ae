"""Models that version 3 fitted to balanced rows keep their uncorrected probabilities.

Release 0.4.0 saved `version-3-defaults.zip`. It holds balanced models of simulated data, ensembles of
them, two automatic comparisons, a lesson, and the same work as a file.
"""

import shutil
from functools import partial

import pytest

from analytics.compose.run import StepSpec
from analytics.storage.records import leaderboard_rows
from analytics.workspace.archive import open_archive
from analytics.workspace.recipes import RecipeBook
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from scripts.save_fixture import FOLDER, OWNER
from tests.workspace.test_migrations import figures, refitted


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    shutil.unpack_archive(FOLDER / "version-3-defaults.zip", home)
    workspace = Workspace(home, workers=1)
    yield User(workspace, OWNER)
    workspace.close()


def test_every_model_refits_to_its_saved_figures(user):
    reader = User(user.workspace, "a reader of files")
    path = user.workspace.home / "saved.chalkfit"
    reader.start(partial(open_archive, reader, path=path)).result.result()
    for owner in (user, reader):
        assert len(owner.board) == 7
        for entry in owner.board.all():
            report = refitted(user.workspace, entry.run)
            assert figures(report.scores) == pytest.approx(figures(entry.scores)), entry.name
            ranked = (leaderboard_rows(own) for own in (report, owner.board.report(entry.id)))
            new, old = ([row["name"] for row in rows] for rows in ranked)
            assert new == [name.replace("No model", "Baseline") for name in old]


def test_the_fixture_would_notice_the_correction(user):
    entry = user.board.all()[0]
    recipe = (StepSpec(step="balance"), *entry.run.source.recipe[1:])
    corrected = refitted(user.workspace, entry.run.but(source=entry.run.source.but(recipe=recipe)))
    assert figures(corrected.scores) != pytest.approx(figures(entry.scores))


def test_the_recipe_and_its_history_agree_with_the_board(user):
    (data,) = user.datasets.all()
    assert data.source == user.board.all()[0].run.source
    assert RecipeBook(user, data.id).history("undo")[-1] == data.source.recipe[:1]
