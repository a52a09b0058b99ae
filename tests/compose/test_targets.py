import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from analytics import Partition, fit, read_table
from analytics.dataset.dataset import as_dataset
from analytics.export.scoring import held_out_scores

RANDOM = np.random.default_rng(4)
X = RANDOM.normal(size=300)
HIT = RANDOM.random(300) < 1 / (1 + np.exp(-1 - X))  # the commoner outcome


def positive_of(no, yes, labels=None):
    data = as_dataset(pd.DataFrame({"x": X, "y": np.where(HIT, yes, no)}))
    model = fit("logistic", data.edit("y", value_labels=labels or {}), "y")
    return model.target.categories[model.training.positive]


@pytest.mark.parametrize(
    ("no", "yes"), [(0, 1), (1, 2), (-1, 1), (2, 10), ("2", "10"), (False, True), ("no", "Yes")]
)
def test_the_positive_class_is_yes_or_the_higher_code(no, yes):
    assert positive_of(no, yes) == yes


@pytest.mark.parametrize(("no", "yes"), [("nein", "ja"), ("Non", "Oui"), ("No", "Sí")])
def test_a_target_and_an_input_agree_on_which_word_is_yes(no, yes):
    assert positive_of(no, yes) == yes
    model = fit("linear", pd.DataFrame({"x": X, "y": np.where(HIT, yes, no)}), "x")
    assert f"y = {yes} (vs {no})" in model.tables["Coefficients"].index


def test_labels_overrule_codes_only_by_saying_yes():
    assert positive_of(2, 1, {1: "Yes", 2: "No"}) == 1
    assert positive_of(1, 2, {1: "Stayed", 2: "Left"}) == 2


def test_other_words_give_the_rarer_class():
    assert positive_of("bad", "good") == "bad"


def test_codes_one_and_two_give_the_signs_of_a_glm():
    model = fit("logistic", pd.DataFrame({"x": X, "y": HIT + 1}), "y")
    reference = sm.Logit(HIT, sm.add_constant(X)).fit(disp=0).params
    assert np.allclose(sorted(model.tables["Coefficients"]["B"]), sorted(reference))


def with_gaps(word):
    answers = np.where(np.arange(300) % 30 == 0, word, np.where(HIT, "yes", "no"))
    return pd.DataFrame({"x": X, "y": answers})


@pytest.mark.parametrize("word", ["NA", "N/A", "null", "?"])
@pytest.mark.parametrize("method", ["logistic", "ensemble"])
def test_na_in_a_text_target_is_missing(word, method):
    frame, settings = with_gaps(word), {"partition": Partition(), "recipe": [{"step": "balance"}]}
    blank = frame.replace(word, None)
    model, clean = (fit(method, rows, "y", **settings) for rows in (frame, blank))
    assert model.predict(frame).equals(clean.predict(frame))
    assert held_out_scores(model, frame) == held_out_scores(clean, blank)
    assert "10 rows with no value of y left out." in [notice.text for notice in model.notices]


def test_na_can_be_a_class():
    assert fit("logistic", with_gaps("NA"), "y", keep_na=True).target.labels == ("NA", "no", "yes")
    assert fit("logistic", with_gaps("None"), "y").target.labels == ("None", "no", "yes")
    assert positive_of("NA", "yes") == "yes"  # with no other class, it is one


def test_the_notices_hold_the_cautions_once():
    frame = pd.DataFrame({"x": X, "amount": HIT * (2 + X**2), "y": HIT})
    for method in ("cart", "ensemble"):
        model = fit(method, frame, "y")
        for notices in (model.notices, model.report.notices):
            assert (
                sum("values of amount all but give y away" in notice.text for notice in notices)
                == 1
            )
    assert any(
        "under ten rows each" in notice.text for notice in fit("cart", frame[:15], "y").notices
    )


def test_the_awkward_files(shared):
    model = fit("logistic", read_table(shared / "awkward/na_in_target.csv"), "bought")
    assert model.target.labels == ("no", "yes")
    assert "10 rows" in model.notices[0].text
    model = fit("cart", read_table(shared / "awkward/giveaway.csv"), "bought")
    assert any("amount" in notice.text for notice in model.notices)
