import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from analytics import InputError, Partition, fit
from analytics.compose.example import INPUTS, example_frame

FRAME = example_frame(900).dropna()
STUMP = {"max_depth": 1, "prune": False, "min_child": 0, "min_parent": 0, "min_gain": 0}


def test_boosting_agrees_with_scikit_learn():
    numbers = ["age", "income"]
    ours = fit("cart", FRAME, "plan", numbers, committee="boosting", **STUMP)
    theirs = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=10).fit(
        FRAME[numbers], FRAME.plan
    )
    assert np.allclose(ours.says, theirs.estimator_weights_)
    assert (ours.predict(FRAME).prediction == theirs.predict(FRAME[numbers])).all()


@pytest.mark.parametrize(
    ("committee", "rule"), [("bagging", "mean"), ("bagging", "median"), ("boosting", None)]
)
def test_a_committee_beats_one_tree(committee, rule):
    model = fit(
        "cart",
        FRAME,
        "spend",
        INPUTS,
        partition=Partition(),
        committee=committee,
        combining=rule,
        prune=False,
    )
    committee_error, single, naive = model.tables["Committee, reference and naive"]["RMSE"]
    assert committee_error < single < naive


def test_a_rule_must_suit_the_target():
    with pytest.raises(InputError, match="does not suit spend"):
        fit("cart", FRAME, "spend", INPUTS, committee="bagging", combining="voting")
