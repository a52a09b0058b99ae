import numpy as np
import pytest

from analytics import InputError, Partition, fit
from analytics.compose.example import example_frame
from analytics.export.scoring import held_out_scores

FRAME = example_frame(400).dropna()


@pytest.mark.parametrize(("key", "target"), [("linear", "spend"), ("logistic", "plan")])
def test_each_group_gets_the_model_that_it_would_get_alone(key, target):
    model = fit(key, FRAME, target, ["age", "income"], split="member")
    members = FRAME[FRAME.member == "yes"]
    alone = fit(key, members, target, ["age", "income"])
    assert np.allclose(model.predict(members).iloc[:, -1], alone.predict(members).iloc[:, -1])
    assert set(model.tables["Coefficients, by member"].index.get_level_values("member")) == {
        "no",
        "yes",
        "All rows",
    }


def test_an_unseen_group_gets_the_model_of_all_rows():
    settings = {"target": "spend", "inputs": ["age"], "partition": Partition()}
    split, overall = (
        fit("linear", FRAME, split="member", **settings),
        fit("linear", FRAME, **settings),
    )
    assert np.allclose(split.predict(FRAME.assign(member="maybe")), overall.predict(FRAME))


def test_a_split_field_has_few_values():
    with pytest.raises(InputError, match="but age has"):
        fit("linear", FRAME, "spend", ["income"], split="age")


def test_predictions_become_fields_but_not_inputs():
    step = {
        "step": "predictions",
        "prefix": "m",
        "run": {"method": "linear", "target": "spend", "inputs": ["age"]},
    }
    frame = FRAME[["age", "income", "spend"]]
    assert fit("linear", frame, "spend", recipe=[step]).training.names == ["age", "income"]
    residuals = fit("linear", frame, "m_residual", ["age"], recipe=[step])
    assert np.allclose(residuals.tables["Coefficients"]["B"], 0)


def test_groups_and_balancing_keep_the_positive_class():
    bad = FRAME.left == "yes"
    frame = FRAME.assign(risk=np.where(bad, "bad", "good"))
    assert bad.mean() < 0.5 < bad[FRAME.region == "north"].mean()
    split = fit("logistic", frame, "risk", ["age"], split="region")
    balanced = fit("logistic", frame, "risk", ["age"], recipe=[{"step": "balance"}])
    assert {model.training.positive for model in (*split.groups.values(), balanced)} == {0}


def test_the_groups_are_compared_with_a_model_that_knows_the_group():
    frame = FRAME.assign(spend=FRAME.spend + 10 * FRAME.spend.std() * (FRAME.member == "yes"))
    model = fit("linear", frame, "spend", ["age"], split="member", partition=Partition())
    rival = fit("linear", frame, "spend", ["age", "member"], partition=Partition())
    figures = model.tables["Each group's figures"]["R-squared, test"]
    expected = held_out_scores(rival, frame)["R-squared"]
    assert figures["All rows, with member as an input"] == pytest.approx(expected)
    assert figures["All rows"] < 0.1 < 0.9 < expected
    assert f"would score {expected:.3g}" in model.report.readings[1]
