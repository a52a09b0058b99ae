"""Models that version 1 fitted under defaults that have since changed stay the models they were.

`version-1-defaults.zip` holds simulated data on which each such default matters: codes 1 and 2, "NA"
in a target, aliased dummies, start and stop rows, and series that are newest first, repeat a row
or close on Sundays. It also has a challenge with one submission, and the same work as a file.
"""

import shutil
from functools import partial

import pytest
from sklearn.metrics import roc_auc_score

from analytics.classroom.challenges import challenges_of
from analytics.classroom.classes import Classroom, all_classes
from analytics.compose.run import Run
from analytics.jobs.tasks import fit_and_assess
from analytics.storage.tables import load_table
from analytics.workspace.archive import open_archive
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from scripts.save_fixture import FOLDER, OWNER


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    shutil.unpack_archive(FOLDER / "version-1-defaults.zip", home)
    opened = Workspace(home, workers=1)
    yield opened
    opened.close()


def figures(scores):
    """Less those that the versions before 4 did not report."""
    old = (score for score in scores if score.name not in ("F1", "Event rate"))
    return [value for score in old for value in score.values.values()]


def refitted(workspace, run):
    return fit_and_assess(load_table(workspace.table(run.source.data)), run).outcome.report


def with_exact_ties(scores, saved):
    """A vote's saved AUC ordered tied rows by their last bits, so it is worked out from its rows."""

    def auc(rows):
        chances = rows.probabilities[:, rows.positive].round(12)
        return roc_auc_score(rows.actual == rows.positive, chances)

    areas = {part: auc(saved.part(part)) for part in saved.part_names}
    return [
        score.model_copy(update={"values": areas}) if score.name == "AUC" else score
        for score in scores
    ]


def test_every_model_refits_to_its_saved_figures(workspace):
    board = User(workspace, OWNER).board
    entries = board.all()
    assert len(entries) == 17
    for entry in entries:
        saved = entry.scores
        if entry.name.startswith("Confidence-weighted"):
            saved = with_exact_ties(saved, board.predictions(entry.id))
        again = figures(refitted(workspace, entry.run).scores)
        assert again == pytest.approx(figures(saved), nan_ok=True), entry.name


def test_the_fixture_would_notice_a_default_left_unnamed(workspace):
    for entry in User(workspace, OWNER).board.all():
        if entry.run.method in ("decision_list", "auto_forecast") or entry.run.source.keep_na:
            bare = entry.run.but(options={}, source=entry.run.source.but(keep_na=False))
            assert figures(refitted(workspace, bare).scores) != figures(entry.scores), entry.name


def test_a_leaderboard_s_rows_name_the_old_defaults(workspace):
    board = User(workspace, OWNER).board
    contest = next(entry for entry in board.all() if entry.run.method == "auto")
    rows = board.report(contest.id).sections["Leaderboard"][0].data["rows"]
    tree = next(row for row in rows if row["name"] == "CART")
    report = refitted(workspace, Run.model_validate(dict(contest.run) | tree["run"]))
    auc = next(score for score in report.scores if score.name == "AUC")
    assert auc.values["test"] == pytest.approx(tree["test"])


def test_a_workspace_file_is_upgraded_alike(workspace):
    user = User(workspace, "someone else")
    user.start(partial(open_archive, user, path=workspace.home / "saved.chalkfit")).result.result()
    for opened, kept in zip(user.board.all(), User(workspace, OWNER).board.all(), strict=True):
        assert opened.run.source.recipe == kept.run.source.recipe
        assert opened.run.source.keep_na == kept.run.source.keep_na
        assert opened.run.options.keys() == kept.run.options.keys()


def test_an_old_comparison_names_its_winner(workspace):
    user = User(workspace, "a reader of files")
    user.start(partial(open_archive, user, path=workspace.home / "saved.chalkfit")).result.result()
    for board in (user.board, User(workspace, OWNER).board):
        contest = next(entry for entry in board.all() if entry.run.method == "auto")
        assert (contest.winner.method, contest.winner.source) == ("logistic", contest.run.source)
        again = figures(refitted(workspace, contest.winner).scores)
        assert again == pytest.approx(figures(contest.scores))


def test_a_submission_still_names_its_model(workspace):
    room = Classroom(workspace, all_classes(workspace)[0].id)
    (submission,) = challenges_of(room)[0].submissions()
    (entry,) = User(workspace, submission.student_id).board.all()
    assert submission.run == entry.run.key
