import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from analytics import InputError, Partition, fit
from analytics.compose.example import INPUTS, example_frame
from analytics.teaching.textbook.judge import boosting as textbook

FRAME = example_frame(900).dropna()
STUMP = {"max_depth": 1, "prune": False, "min_child": 0, "min_parent": 0, "min_gain": 0}


@pytest.mark.parametrize("classes", [2, 6])
def test_boosting_agrees_with_scikit_learn(classes):
    frame = FRAME[["age", "income"]]
    y = pd.qcut(FRAME.spend, classes, labels=list("abcdef")[:classes]).astype(str)
    ours = fit("cart", frame.assign(y=y), "y", committee="boosting", **STUMP)
    theirs = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=10).fit(frame, y)
    assert np.allclose(ours.vote_weights, theirs.estimator_weights_)
    assert (ours.predict(frame).prediction == theirs.predict(frame)).all()


@pytest.mark.parametrize("seed", range(3))
def test_boosted_stumps_are_the_textbook_s(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(150, 3))
    y = np.sign(x.sum(axis=1) + random.normal(size=150))
    frame = pd.DataFrame(x, columns=list("abc")).assign(y=np.where(y > 0, "yes", "no"))
    model = fit("cart", frame, "y", committee="boosting", **STUMP)
    alphas, _, votes = zip(*textbook.adaboost(x, y, rounds=10), strict=True)
    np.testing.assert_allclose(model.vote_weights, alphas, rtol=1e-10)
    assert ((model.predict(frame).prediction == "yes") == (votes[-1] > 0)).all()


def test_strong_members_must_each_be_right_more_often_than_not():
    model = fit("cart", FRAME, "plan", INPUTS, committee="boosting", members=2, prune=False)
    right = model.members[0].estimate(model.training.x).argmax(axis=1) == model.training.y
    assert model.vote_weights[0] == pytest.approx(np.log(right.sum() / (~right).sum()))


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
