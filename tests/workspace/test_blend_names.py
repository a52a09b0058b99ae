"""What an automatic comparison calls a blend keeps that name in its fields and its code."""

from functools import partial
from uuid import uuid4

import pytest

from analytics.compose.example import example_frame
from analytics.workspace.code import model_code
from analytics.workspace.model_fields import add_model_fields
from analytics.workspace.recipes import RecipeBook
from analytics.workspace.user import User
from tests.classroom.homework.setting import fit, job_of


@pytest.mark.parametrize(
    ("weights", "title", "prefix"),
    [([3, 1], "Weighted blend", "blend"), ([], "Ensemble", "ensemble")],
)
def test_an_ensemble_with_weights_is_called_a_blend(workspace, weights, title, prefix):
    user = User(workspace, uuid4().hex)
    data = user.datasets.add(job_of(user), "people", partial(example_frame, 100))
    options = {"members": ["linear", "cart"], "rule": "mean", "weights": weights}
    entry = fit(user, data, method="ensemble", target="spend", inputs=("age",), options=options)
    code = model_code(user, job_of(user), entry.id)
    assert f"{title}, in Python." in code and f"Fit the model: {title}" in code
    add_model_fields(RecipeBook(user, data.id), entry)
    assert user.datasets.get(data.id).source.recipe[0].options["prefix"] == prefix
