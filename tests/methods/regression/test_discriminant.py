"""Discriminant analysis against R's MASS (reference/reference.R) and statsmodels."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multivariate import test_cov_oneway as box_test

from analytics import InputError, fit
from analytics.methods.discriminant.diagnostics import leave_one_out
from analytics.teaching.textbook.predict import discriminant as textbook

INPUTS = ["a", "b", "d", "e"]


def posteriors(model, rows):
    return model.predict(rows.head(4)).filter(like="p_")


@pytest.mark.parametrize("priors", ["equal", "sizes"])
@pytest.mark.parametrize("groups", [2, 3, 6])
def test_functions_and_probabilities_are_the_textbook_s(groups, priors):
    random = np.random.default_rng(groups)
    y = random.integers(groups, size=200)
    x = (random.normal(size=(groups, 4))[y] + random.normal(size=(200, 4))) @ random.random((4, 4))
    frame = pd.DataFrame(x, columns=INPUTS).assign(y=np.array(list("uvwxyz"))[y])
    model = fit("discriminant", frame, "y", priors=priors)

    ratios, coefficients = textbook.discriminant_functions(x, y)
    np.testing.assert_allclose(model.eigenvalues, ratios, rtol=1e-8)
    wilks = model.tables["Wilks' lambda"].iloc[0, 0]
    assert wilks == pytest.approx(textbook.wilks_lambda(ratios), rel=1e-8)
    ours = model.tables["Unstandardised coefficients"].loc[INPUTS]
    np.testing.assert_allclose(abs(ours), abs(coefficients), rtol=1e-8)
    scores, shares = x @ coefficients, np.bincount(y) if priors == "sizes" else np.ones(groups)
    expected = textbook.posteriors(scores, textbook.group_means(scores, y), shares / shares.sum())
    np.testing.assert_allclose(model.predict(frame).filter(like="p_"), expected, atol=1e-9)


def test_probabilities_and_boxs_f_agree_with_r_and_statsmodels(rows, agrees):
    model = fit("discriminant", rows, "class", INPUTS, priors="sizes")
    tables = model.tables
    agrees("lda_sizes", posteriors(model, rows))
    matrix = model.terms.matrix(model.training.x)[:, 1:]
    agrees(
        "leave_one_out_first",
        leave_one_out(model.training, matrix, model.scatter, model.priors)[:4],
    )

    groups = rows.groupby("class")[INPUTS]
    theirs = box_test([group.cov().to_numpy() for _, group in groups], groups.size().tolist())
    assert list(tables["Box's M"].loc[0, ["F", "p"]]) == pytest.approx(
        [theirs.statistic_f, theirs.pvalue_f]
    )


def test_boxs_m_for_one_field_is_close_to_the_exact_test(rows):
    few = rows.groupby("flag").head(8).assign(b=lambda df: df.b * np.where(df.flag == "no", 3, 1))
    ratio = np.divide(*sorted(few.groupby("flag").b.var()))
    ours = fit("discriminant", few, "flag", ["b"]).tables["Box's M"]["p"][0]
    assert ours == pytest.approx(2 * stats.f.cdf(ratio, 7, 7), rel=0.01)


def test_equal_priors_and_separate_covariances_agree_with_r(rows, agrees):
    equal = fit("discriminant", rows, "class", INPUTS)
    agrees("lda", posteriors(equal, rows))
    agrees("lda_table", equal.tables["Classification table"].iloc[:3, :3])
    separate = fit("discriminant", rows, "class", INPUTS, priors="sizes", covariance="separate")
    agrees("separate", posteriors(separate, rows))


def test_each_centroid_lies_in_its_own_territory(rows):
    blocks = fit("discriminant", rows, "class", INPUTS).report.blocks
    data = next(block.data for block in blocks if getattr(block, "kind", "") == "territories")
    shares = (np.array(data["centroids"]) - data["low"]) / np.subtract(data["high"], data["low"])
    for group, (across, up) in enumerate(shares * data["grid"]):
        line = int(data["grid"][1] - up)
        found = [
            predicted
            for at, start, length, predicted in data["runs"]
            if at == line and start <= across < start + length
        ]
        assert found == [group]


def test_a_field_fixed_within_classes_is_named(rows):
    model = fit("discriminant", rows.assign(copy=rows.flag), "flag", ["a", "copy"])
    assert any("within a class: copy" in notice.text for notice in model.notices)


def test_separate_covariances_need_rows_in_every_class(rows):
    frame = rows.assign(flag=rows.flag.where(rows.index > 0, "lone"))
    with pytest.raises(InputError, match="flag = lone"):
        fit("discriminant", frame, "flag", INPUTS, covariance="separate")
