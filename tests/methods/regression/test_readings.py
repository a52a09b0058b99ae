"""The sentences of the classical reports."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analytics import fit


@pytest.mark.parametrize("method", ["linear", "glm", "logistic"])
def test_a_lucky_p_value_among_many_is_not_read_as_an_effect(method):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 31))).add_prefix("x")
    frame = noise.assign(x30=noise.x30 > 0) if method == "logistic" else noise
    model = fit(method, frame, "x30")
    assert (model.tables["Coefficients"]["p"][1:] < 0.05).any()
    assert model.report.readings == [
        "No single term stands out from chance, allowing for the 30 that were tried."
    ]


def test_components_of_noise_are_not_named():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(300, 6))).add_prefix("x")
    assert fit("pca", noise).report.readings[1].endswith("so the loadings may be chance.")


def test_a_coefficient_against_its_correlation_is_pointed_out(rows):
    frame = rows.assign(y=rows.a - rows.b + rows.w)
    assert "For b, the coefficient" in fit("linear", frame, "y", ["a", "b"]).report.readings[1]


def test_the_shift_to_the_pooled_likelihood_is_given(rows):
    model = fit("logistic", rows, "class", ["region"])
    counts = pd.crosstab(rows.region, rows["class"]).to_numpy()
    pooled = -2 * sum(stats.multinomial.logpmf(row, row.sum(), row / row.sum()) for row in counts)
    (table,) = (block for block in model.report.blocks if block.title == "Model fit")
    assert f"takes {table.frame()['-2LL'][0] - pooled:,.3f} off" in table.note


def test_merged_tables_say_when_a_group_has_another_base_class(rows):
    frame = rows[(rows.sex == "f") | (rows["class"] != "low")]
    blocks = fit("logistic", frame, "class", ["e"], split="sex").report.blocks
    note = next(block.note for block in blocks if block.title == "Coefficients, by sex")
    assert "f: Odds are against “low”" in note
    assert note.count("“low”") == 2  # and for all rows, but not for m


@pytest.mark.parametrize("method", ["linear", "glm", "logistic"])
def test_terms_outside_a_product_are_not_said_to_be_unreadable(method):
    random = np.random.default_rng(2)
    frame = pd.DataFrame(random.normal(size=(400, 4)), columns=list("abcd"))
    y = 2 * frame.a * frame.b + random.normal(size=400)
    model = fit(method, frame.assign(y=y > 0 if method == "logistic" else y), "y", terms=["a*b"])
    p = model.tables["Coefficients"]["p"][1:]
    assert list(p < 0.05 / 5) == [False] * 4 + [True]
    if method != "logistic":  # which reads its likelihood-ratio test instead
        assert model.report.readings[:3] == [
            "The clear term is a × b.",
            "With a product or power in the model, no one coefficient gives the effect of a and b.",
            "c and d can be read alone, but do not stand out from chance, allowing for the 5 "
            "terms that were tried.",
        ]
    else:
        assert model.report.readings[0].startswith("Leaving out a × b")


def test_a_clear_product_is_not_passed_over_in_a_survival_reading():
    random = np.random.default_rng(2)
    frame = pd.DataFrame(random.normal(size=(400, 3)), columns=list("abc"))

    def reading(log_risk):
        timed = frame.assign(
            time=random.exponential(np.exp(-log_risk)), died=np.arange(400) % 9 > 0
        )
        model = fit("cox", timed, "died", list("abc"), time="time", terms=["a*b"])
        return " ".join(model.report.readings)

    assert "The clear term is a × b." in reading(frame.a * frame.b)
    assert "the only term outside products and powers" in reading(frame.a * frame.b + frame.c / 3)
