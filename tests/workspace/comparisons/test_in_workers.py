"""A large table's predictions would swell the web process, so only workers may unpack them."""

import pytest

from analytics.compose.example import example_frame
from analytics.compose.run import Run
from analytics.evaluate.predictions import Predictions
from analytics.workspace.comparisons.questions import ComparisonScope, ask_board, questions_for
from analytics.workspace.user import User
from tests.workspace.sealing.working import job_of


@pytest.mark.parametrize("target", ["left", "spend"])
def test_every_question_is_answered_without_unpacking_predictions_here(
    workspace, monkeypatch, target
):
    user = User(workspace, f"compares {target}")
    job = job_of(user)
    data = user.datasets.add(job, "rows", example_frame)
    run = Run(source=data.source, target=target, inputs=("age", "region"), method="cart")
    ids = [user.board.fit(job, data.id, run.but(method=key)).id for key in ("cart", "knn")]
    whole, outline = user.board.predictions(ids[0]), user.board.saved_predictions(ids[0]).outline()
    assert outline == (whole.classes, whole.positive, whole.part_names)

    monkeypatch.delattr(Predictions, "read")
    for title, question in questions_for(outline, 2).items():
        if title != "Importance":  # which asks the models themselves
            answer = ask_board(job, user, ids, question(), ComparisonScope())
            assert answer.blocks or answer.readings, title
