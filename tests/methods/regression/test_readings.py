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
    pooled = -2 * sum(stats.multinomial.logpmf(it, it.sum(), it / it.sum()) for it in counts)
    (table,) = (it for it in model.report.blocks if it.title == "Model fit")
    assert f"takes {table.frame()['-2LL'][0] - pooled:,.3f} off" in table.note


def test_merged_tables_say_when_a_group_has_another_base_class(rows):
    frame = rows[(rows.sex == "f") | (rows["class"] != "low")]
    blocks = fit("logistic", frame, "class", ["e"], split="sex").report.blocks
    note = next(it.note for it in blocks if it.title == "Coefficients, by sex")
    assert "f: Odds are against “low”" in note
    assert note.count("“low”") == 2  # and for all rows, but not for m
