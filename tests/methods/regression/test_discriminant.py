"""Discriminant analysis against R's MASS (reference/reference.R) and statsmodels."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multivariate import test_cov_oneway as box_test

from analytics import InputError, fit
from analytics.methods.discriminant.checks import leave_one_out

INPUTS = ["a", "b", "d", "e"]


def posteriors(model, rows):
    return model.predict(rows.head(4)).filter(like="p_")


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
    few = rows.groupby("flag").head(8).assign(b=lambda it: it.b * np.where(it.flag == "no", 3, 1))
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
    data = next(it.data for it in blocks if getattr(it, "kind", "") == "territories")
    shares = (np.array(data["centroids"]) - data["low"]) / np.subtract(data["high"], data["low"])
    for group, (across, up) in enumerate(shares * data["grid"]):
        line = int(data["grid"][1] - up)
        found = [
            it
            for at, start, length, it in data["runs"]
            if at == line and start <= across < start + length
        ]
        assert found == [group]


def test_a_field_fixed_within_classes_is_named(rows):
    model = fit("discriminant", rows.assign(copy=rows.flag), "flag", ["a", "copy"])
    assert any("within a class: copy" in it.text for it in model.notices)


def test_separate_covariances_need_rows_in_every_class(rows):
    frame = rows.assign(flag=rows.flag.where(rows.index > 0, "lone"))
    with pytest.raises(InputError, match="flag = lone"):
        fit("discriminant", frame, "flag", INPUTS, covariance="separate")
