"""The rules and their figures, against arules, SciPy and the textbook's Apriori."""

from itertools import combinations
from math import comb

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import fisher_exact, hypergeom

from analytics import InputError, ScoringWarning, fit
from analytics.base.partition import Partition
from analytics.methods.association import method
from analytics.methods.association.measures import RuleCounts
from analytics.methods.association.probes import CheckRule, RecommendItems
from analytics.teaching.textbook.discover import apriori
from data.baskets import PLANTED, baskets

LONG = baskets()
FLAGS = pd.crosstab(LONG["basket"], LONG["item"]) > 0


def rules_of(data, **options):
    return fit("association", data, **options).tables["Rules"].set_index(["If", "Then"])


def random_flags(seed, n, n_items, share):
    held = np.random.default_rng(seed).random((n, n_items)) < share
    return pd.DataFrame(held, columns=[f"i{k:02}" for k in range(n_items)])


def test_the_rules_are_those_of_arules():
    """arules 1.7.14: r <- apriori(tr, list(support=.005, confidence=.3, minlen=2, maxlen=5)).

    The sums are of the finite values of quality(r) and interestMeasure(r, ...), and of is.redundant(r).
    """
    rules = rules_of(LONG, min_support=0.005, min_confidence=0.3, max_items=5)
    sums = {
        "Support": 19.366026289180994,
        "Confidence": 744.7249480241464,
        "Lift": 3555.770220391347,
        "Antecedent support": 40.861223458038424,
        "Leverage": 4.640820511981646,
        "Conviction": 2640.6182121008715,
        "p": 385.54092668090095,
        "Redundant": 641,
    }
    assert len(rules) == 1414
    assert rules.replace(np.inf, 0)[list(sums)].sum().to_dict() == pytest.approx(sums, rel=1e-9)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 1000),
    n=st.sampled_from([20, 64, 65, 200]),
    share=st.sampled_from([0.2, 0.5, 0.9]),
    support=st.sampled_from([0.01, 0.05, 0.35]),
    confidence=st.sampled_from([0, 0.513]),
    max_items=st.integers(2, 7),
)
def test_the_rules_are_the_textbook_s(seed, n, share, support, confidence, max_items):
    flags = random_flags(seed, n, 7, share)
    sets = [set(flags.columns[row]) for row in flags.to_numpy()]
    expected = {
        (", ".join(sorted(items)), then): figures
        for items, then, *figures in apriori.rules(
            apriori.apriori(sets, support, max_items), confidence
        )
    }
    rules = rules_of(flags, min_support=support, min_confidence=confidence, max_items=max_items)
    assert sorted(rules.index) == sorted(expected)
    found = rules[["Support", "Confidence", "Lift"]].to_numpy().ravel()
    assert np.allclose(found, np.ravel([expected[rule] for rule in rules.index]))
    for (text, then), redundant in rules["Redundant"].items():
        items, own = text.split(", "), expected[text, then][1]
        parts = (part for k in range(1, len(items)) for part in combinations(items, k))
        general = (expected.get((", ".join(part), then), [0, -1])[1] for part in parts)
        assert redundant == any(other >= own - 1e-12 for other in general)


def test_a_rule_exactly_on_both_thresholds_passes():
    flags = pd.DataFrame({"a": np.arange(100) < 25, "b": np.arange(100) < 7})
    assert ("a", "b") in rules_of(flags, min_support=0.07, min_confidence=0.28).index


def test_fisher_s_p_is_scipy_s():
    random = np.random.default_rng(0)
    n = random.choice([5, 40, 3_000, 200_000], 400)
    a, c = random.integers(0, n + 1, (2, 400))
    both = random.hypergeometric(c, n - c, a) + random.integers(-9, 30, 400)
    both = both.clip(np.maximum(0, a + c - n), np.minimum(a, c))
    assert RuleCounts(both, a, c, n).p == pytest.approx(hypergeom.sf(both - 1, n, c, a), rel=1e-6)


def test_the_adjusted_p_takes_the_weakest_item_and_all_rules_tried():
    def p(rows, item):
        table = pd.crosstab(rows[item], rows["sugar"])
        return fisher_exact(table, alternative="greater").pvalue

    weakest = max(p(FLAGS[FLAGS["eggs"]], "flour"), p(FLAGS[FLAGS["flour"]], "eggs"))
    found = rules_of(LONG, max_items=4).loc[("eggs, flour", "sugar"), "Adjusted p"]
    assert found == pytest.approx(weakest * 3 * 3 * comb(30, 3), rel=1e-6, abs=0)


def test_the_planted_rules_are_beyond_chance_and_noise_is_not():
    beyond = rules_of(LONG).query("`Adjusted p` < 0.05").index
    assert {(", ".join(sorted(items)), then) for items, then, _ in PLANTED} <= set(beyond)
    planted = [{*items, then} for items, then, _ in PLANTED]
    assert all(any({*text.split(", "), then} <= own for own in planted) for text, then in beyond)
    noise = rules_of(random_flags(1, 500, 30, 0.2))
    assert (noise["p"] < 0.05).sum() > 100
    assert noise["Adjusted p"].min() > 0.05


@pytest.mark.parametrize("partition", [Partition(), Partition(mode="field", field="part")])
def test_whole_baskets_are_held_out(partition):
    part = np.random.default_rng(0).choice(["train", "test"], len(LONG), p=[0.9, 0.1])
    rows = LONG.assign(part=part).sample(frac=1, random_state=0).reset_index(drop=True)
    model = fit("association", rows, basket="basket", item="item", partition=partition)
    trains = rows["basket"].isin(rows["basket"][model.training.ids])
    assert trains.sum() == len(model.training)
    assert 0.6 < rows["basket"][trains].nunique() / len(FLAGS) < 0.73
    assert partition.mode == "random" or set(rows["part"][trains]) == {"train"}
    rules = model.tables["Rules"].set_index(["If", "Then"])
    alone = rules_of(rows[trains], basket="basket", item="item")
    pd.testing.assert_frame_equal(rules[alone.columns], alone)
    held = FLAGS.drop(rows["basket"][trains])
    rule = rules.loc["eggs, flour", "sugar"]
    confidence = held["sugar"][held["eggs"] & held["flour"]].mean()
    assert rule["Held-out confidence"] == pytest.approx(confidence)
    assert rule["Held-out lift"] == pytest.approx(confidence / held["sugar"].mean())
    assert rule["Holds"]


def test_a_weight_counts_a_basket_so_many_times():
    flags = random_flags(2, 300, 8, 0.4)
    weights = np.random.default_rng(0).integers(0, 5, 300)
    weighted = rules_of(flags.assign(w=weights), weight="w").sort_index()
    pd.testing.assert_frame_equal(
        weighted, rules_of(flags.loc[flags.index.repeat(weights)]).sort_index()
    )
    with pytest.raises(InputError, match="w varies within a basket"):
        fit("association", LONG.assign(w=1 + LONG.index % 2), weight="w")


@pytest.mark.parametrize("measure", ["lift", "confidence", "support", "leverage"])
def test_too_many_rules_leave_the_best_and_a_sentence(measure):
    every = rules_of(LONG, rank_by=measure)
    model = fit("association", LONG, rank_by=measure, max_rules=25)
    assert model.tables["Rules"].set_index(["If", "Then"]).equals(every.head(25))
    assert every[measure.title()].is_monotonic_decreasing
    assert f"{len(every)} rules pass, of which the best 25 by {measure}" in model.notices[-1].text


@pytest.mark.parametrize("share", [0.6, 1])
def test_too_many_item_sets_leave_every_rule_above_a_higher_support(share, monkeypatch):
    flags, options = random_flags(3, 200, 12, share), {"min_confidence": 0.7, "max_items": 12}
    every = rules_of(flags, **options)
    monkeypatch.setattr(method, "MAX_SETS", 500)
    monkeypatch.setattr(method, "SETS_PER_RULE", 0)
    model = fit("association", flags, **options)
    kept = model.tables["Rules"].set_index(["If", "Then"])
    assert "over 500 item sets" in model.notices[-1].text
    assert 0 < len(kept) < len(every)
    pd.testing.assert_frame_equal(kept, every.loc[kept.index])
    assert every.drop(kept.index)["Support"].max() <= kept["Support"].min()


def test_every_row_gets_its_basket_s_recommendations():
    model = fit("association", LONG)
    rules = model.tables["Rules"].query("Lift > 1 and not Redundant")
    rules = rules.assign(chance=rules["Adjusted p"] >= 0.05).sort_values(
        ["chance", "Confidence", "Lift", "Support"], ascending=[True, False, False, False]
    )
    rows = pd.concat([LONG, LONG.assign(basket=-LONG["basket"])], ignore_index=True)
    scored = model.predict(rows).filter(like="recommendation")
    for _, own in rows[rows["basket"].abs() % 200 == 0].groupby("basket")["item"]:
        applies = [set(text.split(", ")) <= set(own) for text in rules["If"]]
        offers = dict.fromkeys([*rules["Then"][applies], *model.tables["Items"].index])
        expected = [item for item in offers if item not in set(own)][:3]
        assert scored.loc[own.index].to_numpy().tolist() == [expected] * len(own)
        assert list(model.recommend(list(own), 3)["Item"]) == expected
    with pytest.warns(ScoringWarning, match="ignore 1 item that no training basket held: “\\?”"):
        new = model.predict(
            pd.DataFrame({"basket": [1, 1, 2, None], "item": ["gin", "?", "?", "tea"]})
        )
    assert list(new["recommendation_1"]) == ["tonic", "tonic", "milk", "biscuits"]
    assert list(new["unknown_items"]) == [1, 1, 1, 0]
    assert model.predict(LONG.head(0)).empty


def test_the_probes_read_typed_items():
    model = fit("association", LONG.replace({"gin": "gin, dry"}))
    assert "Offer tonic" in RecommendItems(items="Gin, dry, soap").answer(model, None)[0].text
    with pytest.raises(InputError, match="Did you mean “tomato sauce”"):
        model.recommend("tomato")
    table = CheckRule(antecedent="soap", consequent="wine").answer(model, None)[0]
    expected = pd.crosstab(~FLAGS["soap"], ~FLAGS["wine"], margins=True)
    assert table.frame().to_numpy().tolist() == expected.to_numpy().tolist()
