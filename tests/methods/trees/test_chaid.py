from math import exp

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from analytics import fit, read_table
from analytics.compose.example import example_frame
from analytics.methods.partitioning.significance import (
    ANOVA,
    LIKELIHOOD_RATIO,
    PEARSON,
    significance,
)
from analytics.methods.trees.algorithms.chaid_merging import (
    MergeSettings,
    log_bonferroni,
    merge,
    merge_steps,
)
from analytics.teaching.textbook.predict.chaid import merge_categories, p_value


def random_table(seed, rows=7):
    random = np.random.default_rng(seed)
    return random.poisson(random.uniform(8, 30, (rows, 3))) + 1.0


def groups_of(table, ordinal, **settings):
    grouping = merge(table, ordinal, *MergeSettings(**settings))[0][-1]
    return [np.flatnonzero(grouping == group).tolist() for group in np.unique(grouping)]


@given(st.integers(0, 10_000), st.integers(2, 9))
def test_chi_square_and_f_agree_with_scipy(seed, rows):
    table = random_table(seed, rows)
    for kind, name in ((PEARSON, "pearson"), (LIKELIHOOD_RATIO, "log-likelihood")):
        ours, theirs = significance(table, kind), stats.chi2_contingency(table, False, name)
        assert (ours.statistic, ours.df, exp(ours.log_p)) == pytest.approx(
            theirs[0:1] + theirs[2:0:-1], rel=1e-9, abs=0
        )
    groups = [np.random.default_rng([seed, i]).normal(i * (seed % 3), 3, 20) for i in range(rows)]
    ours = significance(np.array([[len(y), y.sum(), y @ y] for y in groups]), ANOVA)
    assert (ours.statistic, exp(ours.log_p)) == pytest.approx(
        tuple(stats.f_oneway(*groups)), rel=1e-8, abs=0
    )


def test_p_values_too_small_for_a_float_still_rank():
    # R: pchisq(128000, 1, lower.tail = FALSE, log.p = TRUE)
    assert significance(np.array([[9e4, 1e4], [1e4, 9e4]]), PEARSON).log_p == pytest.approx(
        -64006.105692, abs=1e-5
    )


@given(st.integers(0, 10_000), st.booleans(), st.booleans())
def test_merging_agrees_with_the_textbook_version(seed, ordinal, exhaustive):
    table = random_table(seed, 6)
    steps = list(merge_categories(table, 0 if exhaustive else 0.05, ordinal, missing=5))
    history = [[[row] for row in range(6)], *(step.groups for step in steps)]
    if exhaustive:
        history = history[: np.argmin([p_value(table, groups) for groups in history]) + 1]
    assert groups_of(table, ordinal, exhaustive=exhaustive) == history[-1]

    ours = merge_steps(table, ordinal, MergeSettings(exhaustive=exhaustive))
    for step, expected in zip(ours, steps[: len(history) - 1], strict=True):
        assert (step.first, step.second) == expected.pair
        assert step.p == pytest.approx(expected.p, rel=1e-9)


def test_a_merged_group_is_split_again_when_its_parts_differ():
    tables = [random_table(seed, 9) for seed in range(600)]
    steps = [
        (table, step)
        for table in tables
        for step in merge_steps(table, False, MergeSettings(resplit=True))
    ]
    parted = [(table, step) for table, step in steps if step.action == "split again"]
    assert parted
    for table, step in parted:
        assert step.p == pytest.approx(p_value(table, (step.first, step.second)))
        assert step.p <= 0.05


def test_bonferroni_multipliers_count_the_groupings():
    kinds = [(True, False), (False, False), (True, True)]  # ordinal, nominal, floating
    assert [round(exp(log_bonferroni(5, 3, *kind, False))) for kind in kinds] == [6, 25, 12]


def test_missing_floats_to_the_group_that_it_resembles():
    x = np.tile([1.0, 2, 3, np.nan], 50)
    frame = pd.DataFrame({"x": x, "y": np.tile(list("abab"), 50)})
    model = fit("chaid", frame, "y")
    assert list(model.tables["Rules"].If) == ["x ≤ 1", "1 < x ≤ 2 or missing", "x > 2"]
    assert (model.predict(frame).prediction == frame.y).all()
    frame = frame.assign(y=np.tile(list("aaab"), 50))
    assert list(fit("chaid", frame, "y").tables["Rules"].If) == ["x is known", "x is missing"]


def test_a_numeric_target_is_split_by_f_tests():
    frame = example_frame(400)
    root = fit("chaid", frame, "spend", ["region"], max_depth=1).tables["Splits"].loc[0]
    north = frame.region == "north"
    theirs = stats.f_oneway(frame.spend[north], frame.spend[~north])
    assert (root.F, root["Adjusted p"]) == pytest.approx(
        (theirs.statistic, 7 * theirs.pvalue), rel=1e-8, abs=0
    )


def test_splits_agree_with_the_chaid_package(course):
    # CHAID.Tree.from_pandas_df(frame, dict.fromkeys(inputs, "nominal"), "RISK", max_depth=2,
    #     min_parent_node_size=100, min_child_node_size=0)
    data, inputs = (
        read_table(course / "RiskTrain.txt"),
        ["GENDER", "MARITAL", "HOWPAID", "MORTGAGE"],
    )
    limits = {"minimum_as": "rows", "min_parent": 100, "min_child": 0}
    splits = fit("chaid", data, "RISK", inputs, max_depth=2, bonferroni=False, **limits).tables[
        "Splits"
    ]
    assert sorted(splits["Chi-square"]) == pytest.approx([76.740482, 91.359043, 120.532496])
