from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from analytics import fit
from analytics.compose.example import INPUTS, example_frame
from analytics.methods.trees.algorithms.cart import Cart
from analytics.methods.trees.algorithms.quest import Quest, crimcoord

STUMP = {"max_depth": 1, "prune": False}
FRAME = example_frame(500)


def test_quest_chooses_evenly_among_noise_where_cart_favours_many_values():
    random, rows, runs = np.random.default_rng(0), 200, 400
    frame = pd.DataFrame(
        {
            "flag": random.choice(list("ab"), rows),
            "four values": random.integers(0, 4, rows),
            "normal": random.normal(size=rows),
            "twenty categories": random.choice(list("abcdefghijklmnopqrst"), rows),
            "y": random.choice(["no", "yes"], rows),
        }
    )
    cases, chosen = fit("quest", frame, "y", **STUMP).training, {Quest: Counter(), Cart: Counter()}
    for _ in range(runs):
        shuffled = cases.but(y=random.permutation(cases.y))
        for method, counts in chosen.items():
            counts[cases.names[method(**STUMP).fit(shuffled).split_fields[0]]] += 1
    assert [chosen[Quest][name] for name in cases.names] == [107, 93, 106, 94]
    assert stats.chisquare([chosen[Quest][name] for name in cases.names]).pvalue > 0.05
    assert chosen[Cart]["twenty categories"] > 0.8 * runs


def test_the_tests_agree_with_scipy():
    cases = fit("quest", FRAME, "plan", INPUTS, **STUMP).training
    grower = Quest().grower(cases)
    ours = {cases.names[found.field]: found.test.statistic for found in grower.tests(grower.root)}
    incomes = [group.dropna() for _, group in FRAME.income.groupby(FRAME.plan)]
    assert ours["income"] == pytest.approx(stats.f_oneway(*incomes).statistic)
    assert ours["region"] == pytest.approx(
        stats.chi2_contingency(pd.crosstab(FRAME.region, FRAME.plan)).statistic
    )


def test_levenes_test_finds_a_difference_in_spread():
    random = np.random.default_rng(0)
    narrow, wide = stats.zscore(random.normal(size=(2, 150)), axis=1) * [[1], [4]]
    frame = pd.DataFrame(
        {
            "x": np.r_[narrow, wide],
            "noise": random.normal(size=300),
            "y": np.repeat(["a", "b"], 150),
        }
    )
    root = fit("quest", frame, "y", **STUMP).tables["Splits"].loc[0]
    assert root.Field == "x"
    assert root.Statistic == pytest.approx(stats.levene(narrow, wide, center="mean").statistic)


def test_the_cut_is_where_the_superclasses_normal_curves_cross():
    random = np.random.default_rng(0)
    low, high = random.normal(0, 1, 200), random.normal(5, 2, 100)
    frame = pd.DataFrame({"x": np.r_[low, high], "y": np.repeat(list("acb"), 100)})
    cut = fit("quest", frame, "y", **STUMP).tree.cuts[0]
    first, second = (
        len(values) * stats.norm.pdf(cut, values.mean(), values.std(ddof=1))
        for values in (low, high)
    )
    assert first == pytest.approx(second)
    assert 0 < cut < 5


def test_crimcoord_is_the_first_discriminant_coordinate():
    dummies = pd.get_dummies(FRAME.region, drop_first=True)
    theirs = LinearDiscriminantAnalysis().fit(dummies, FRAME.plan).scalings_[:, 0]
    ours = crimcoord(pd.crosstab(FRAME.region, FRAME.plan).to_numpy(float))
    assert abs(np.corrcoef(ours, [0, *theirs])[0, 1]) == pytest.approx(1)
