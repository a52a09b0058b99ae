import io

import numpy as np
import pandas as pd
import pytest

from analytics import InputError, ScoringWarning, fit
from analytics.compose.example import INPUTS, example_frame
from analytics.dataset.dataset import as_dataset
from analytics.export.scoring import score, scored_file

RECIPE = [
    {"step": "impute", "fields": ["income"]},
    {"step": "derive", "name": "ratio", "formula": "income / age"},
]


@pytest.fixture(scope="module")
def training():
    return as_dataset(example_frame())


@pytest.fixture(scope="module")
def model(training):
    return fit("logistic", training, "left", ["ratio", "region"], recipe=RECIPE)


def test_the_recipe_is_replayed_and_new_categories_are_reported(model, training):
    rows = example_frame(20, seed=5)[["age", "income", "region"]]
    rows.loc[0, "region"], rows.loc[1, "income"] = "abroad", np.nan
    file = scored_file(model, training, as_dataset(rows), (), ".csv")
    with pytest.warns(ScoringWarning, match="“abroad” in 1 row"):
        found, expected = pd.read_csv(io.BytesIO(file.content)), model.predict(rows)
    assert list(found) == [*rows, "prediction", "confidence", "p_no", "p_yes"]
    assert found.prediction.tolist() == expected.prediction.tolist()
    np.testing.assert_allclose(found.confidence, expected[["p_no", "p_yes"]].max(axis=1).round(4))
    assert "“abroad”" in file.blocks[0].text
    assert "1 row with" in file.blocks[1].text


def test_a_missing_field_is_named_even_behind_the_recipe(model, training):
    with pytest.raises(InputError, match="no field called “age” or “region”, which"):
        score(model, training, training.select(["income", "visits"]))


def test_a_later_file_is_read_as_the_first_was():
    frame = example_frame().assign(
        member=lambda table: np.where(table.member == "yes", 1.0, 2.0),
        visits=lambda table: np.where(table.visits > 3, "007", "010"),
    )
    training = as_dataset(frame).edit("member", value_labels={1: "In", 2: "Out"})
    training = training.edit("age", missing_codes=((900, 999),))
    model = fit("linear", training, "spend", INPUTS)
    later = pd.DataFrame(
        {
            "AGE": [999, 30],
            "income": ["unknown", "55"],
            "visits": [7, 10],
            "region": ["NORTH", "east"],
            "member": ["In", "2"],
            "prediction": [0, 0],
        }
    )
    meant = pd.DataFrame(
        [[np.nan, np.nan, "007", "north", 1], [30, 55, "010", "east", 2]], columns=INPUTS
    )
    scored, _ = score(model, training, as_dataset(later), ["unknown"])
    np.testing.assert_allclose(scored.frame.new_prediction, model.predict(meant).prediction)
