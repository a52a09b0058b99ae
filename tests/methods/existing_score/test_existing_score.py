"""A column of scores, judged as a model."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import mahalanobis
from scipy.stats import ks_2samp
from sklearn.metrics import f1_score, roc_auc_score

from analytics import InputError, fit
from analytics.compose.assessment import assess
from analytics.compose.fitting import as_run, fit_run
from analytics.errors import Ambiguous

RANDOM = np.random.default_rng(0)
P = RANDOM.beta(1, 3, 600)
HIT = RANDOM.random(600) < P
FRAME = pd.DataFrame(
    {
        "p": P,
        "q": 1 - P,
        "percent": 100 * P,
        "points": (850 - 500 * P).round(),
        "grade": np.digitize(P, [0.1, 0.3, 0.5]),
        "bad": np.where(HIT, "yes", "no"),
        "loss": 3 * P + RANDOM.normal(size=600),
    }
)


def report(target="bad", **settings):
    return assess(fit_run(*as_run("existing_score", FRAME, target, None, **settings))).report


def figure(report, name):
    return next(score.values["train"] for score in report.scores if score.name == name)


def test_its_figures_are_those_of_scikit_learn_and_scipy():
    judged = report(score="p", cutoff=0.3)
    assert figure(judged, "AUC") == pytest.approx(roc_auc_score(HIT, P))
    assert figure(judged, "F1") == pytest.approx(f1_score(HIT, P >= 0.3))
    pooled = (HIT.sum() * P[HIT].var() + (~HIT).sum() * P[~HIT].var()) / len(P)
    assert judged.tables["Separation of the classes"].Training.to_dict() == pytest.approx(
        {
            "Gini": 2 * roc_auc_score(HIT, P) - 1,
            "KS": ks_2samp(P[HIT], P[~HIT]).statistic,
            "Mahalanobis distance": mahalanobis([P[HIT].mean()], [P[~HIT].mean()], [[1 / pooled]]),
        }
    )


@pytest.mark.parametrize(
    ("score", "scale"), [("p", None), ("q", "complement"), ("percent", "percent")]
)
def test_probabilities_are_taken_as_they_are_even_after_balancing(score, scale):
    model = fit(
        "existing_score", FRAME, "bad", score=score, scale=scale, recipe=[{"step": "balance"}]
    )
    np.testing.assert_allclose(model.predict(FRAME).p_yes, P, atol=1e-12)


@pytest.mark.parametrize(("score", "sign"), [("points", -1), ("grade", 1), ("percent", 1)])
def test_points_keep_their_order_and_become_probabilities(score, sign):
    p = fit("existing_score", FRAME, "bad", score=score).predict(FRAME).p_yes
    assert roc_auc_score(HIT, p) == pytest.approx(roc_auc_score(HIT, sign * FRAME[score]))
    assert p.mean() == pytest.approx(HIT.mean(), abs=0.005)


def test_a_prediction_of_a_number_is_taken_as_it_is():
    model = fit("existing_score", FRAME, "loss", score="percent")
    np.testing.assert_array_equal(model.predict(FRAME).prediction, FRAME.percent)


def test_it_asks_which_field_and_which_class_where_the_data_does_not_say():
    with pytest.raises(Ambiguous, match="Which field") as field:
        fit("existing_score", FRAME, "bad")
    assert {"score": "p"} in [choice.options for choice in field.value.choices]
    with pytest.raises(Ambiguous, match="clearly lower for “yes”"):
        fit("existing_score", FRAME, "bad", score="q")
    assert fit("existing_score", FRAME[["p", "bad"]], "bad").fields_used == ("p",)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"score": "points", "scale": "probability"}, "not from 0 to 1"),
        ({"score": "bad"}, "is the target"),
        ({"score": "absent"}, "no field called"),
    ],
)
def test_a_field_that_is_no_such_score_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        fit("existing_score", FRAME, "bad", **settings)
