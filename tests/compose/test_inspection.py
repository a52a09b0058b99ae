import numpy as np
import pytest
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LinearRegression

from analytics import Partition, fit
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.inspection.dependence import Dependence
from analytics.compose.inspection.importance import Importance, importance
from analytics.compose.inspection.surrogate import SurrogateTree
from analytics.dataset.dataset import as_dataset

FRAME = example_frame(400).dropna().reset_index(drop=True)
DATA, NUMBERS = as_dataset(FRAME), ["age", "income"]
THEIRS = LinearRegression().fit(FRAME[NUMBERS], FRAME.spend)


def test_importance_agrees_with_scikit_learn():
    theirs = permutation_importance(
        THEIRS, FRAME[NUMBERS], FRAME.spend, n_repeats=30, random_state=0
    ).importances_mean
    ours = importance(fit("linear", FRAME, "spend", NUMBERS), DATA)
    assert ours.sum() == pytest.approx(1)
    assert np.allclose(ours[NUMBERS], theirs / theirs.sum(), atol=0.02)  # both shuffle at random


def test_no_field_matters_on_noise():
    noise = FRAME.assign(spend=np.random.default_rng(1).normal(size=len(FRAME)))
    model = fit("linear", noise, "spend", INPUTS, partition=Partition())
    assert Importance().answer(model, as_dataset(noise))[0].text.startswith("No field matters")


def test_partial_dependence_agrees_with_scikit_learn():
    (line,) = Dependence().answer(fit("linear", FRAME, "spend", NUMBERS), DATA)[0].series
    theirs = partial_dependence(
        THEIRS, FRAME[NUMBERS], ["age"], custom_values={"age": np.array(line.x)}
    )
    assert np.allclose(line.y, theirs.average[0])


def test_a_small_tree_is_mimicked_exactly():
    model = fit("cart", FRAME, "left", NUMBERS, max_depth=1)
    assert "on 100.0% of" in SurrogateTree().answer(model, DATA)[0].text


def test_the_table_of_importances_lists_the_fields_that_do_not_matter_too():
    stump = fit("cart", FRAME, "spend", NUMBERS, max_depth=1)
    shares = Importance().answer(stump, DATA)[1].frame().Importance
    assert (sorted(shares.index), list(shares)) == (NUMBERS, [1, 0])
