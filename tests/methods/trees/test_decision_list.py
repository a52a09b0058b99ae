import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analytics import InputError, fit
from analytics.methods.interactive import Action, work
from analytics.methods.rules.decision_list import DecisionList
from analytics.methods.rules.draft import ListDraft
from components.report.report import blocks_html


def planted(rows=3000):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": random.integers(1, 9, rows) * 10,
            "town": random.choice(list("abcd"), rows),
            "pay": np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows)),
        }
    )
    first = frame.age.between(30, 50) & frame.town.isin(["a", "c"])
    chance = np.select([first, frame.pay.isna()], [0.9, 0.6], 0.05)
    return frame.assign(y=np.where(random.random(rows) < chance, "yes", "no")), first


FRAME, FIRST = planted()


def by_hand(model, *events):
    draft = ListDraft()
    for parts in events:
        event = Action(**dict(zip(("action", "on", "values"), parts, strict=False)))
        draft, blocks = work(model, None, DecisionList(), draft, event)
        draft = ListDraft.parse(json.loads(json.dumps(draft.changed())))
    return draft, str(blocks_html(blocks))


def test_planted_segments_are_found_and_measured():
    model = fit("decision_list", FRAME, "y")
    table = model.tables["Segments"]
    assert [set(rule.split(" and ")) for rule in table.Conditions[:-2]] == [
        {"20 < age ≤ 50", "town is a or c"},
        {"pay is missing"},
    ]
    second = FRAME.pay.isna() & ~FIRST
    assert list(table.Cover) == [FIRST.sum(), second.sum(), (~FIRST & ~second).sum(), len(FRAME)]
    hits = (FRAME.y[second] == "yes").sum()
    limits = stats.binomtest(hits, second.sum()).proportion_ci(method="wilson")
    assert list(table.loc["2"].iloc[2:]) == pytest.approx([hits, hits / second.sum(), *limits])
    assert (model.predict(FRAME).segment == np.select([FIRST, second], [1, 2])).all()


def test_the_search_keeps_to_its_settings():
    def table(**options):
        return fit("decision_list", FRAME, "y", **options).tables["Segments"].iloc[:-2]

    assert table(direction="down").Probability.iloc[0] < 0.08
    assert not table(allow_missing=False).Conditions.str.contains("missing").any()
    assert not table(max_conditions=1).Conditions.str.contains(" and ").any()
    assert len(table(max_segments=1)) == 1
    assert table(min_rows=700).Cover.min() >= 700
    assert "age ≤ 45" in table(binning="equal_width", bins=2).Conditions.iloc[0]


def test_noise_gives_no_segments():
    shuffled = FRAME.assign(y=np.random.default_rng(1).permutation(FRAME.y))
    assert "No segment" in fit("decision_list", shuffled, "y").report.readings[0]


def test_weights_act_as_repeated_rows():
    frame = FRAME.head(500).assign(w=np.arange(500) % 3 + 1)
    repeated, inputs = frame.loc[frame.index.repeat(frame.w)], ["age", "town", "pay"]
    options = {"confidence": 60, "list_width": 2}
    pd.testing.assert_frame_equal(
        fit("decision_list", frame, "y", inputs, weight="w", **options).tables["Segments"],
        fit("decision_list", repeated, "y", inputs, **options).tables["Segments"],
    )


def test_an_excluded_segment_keeps_its_rows_but_earns_nothing():
    draft, _ = by_hand(fit("decision_list", FRAME, "y"), ("copy",), ("exclude", 0))
    model = fit("decision_list", FRAME, "y", **draft.options())
    second = FRAME.pay.isna() & ~FIRST
    assert np.allclose(model.predict(FRAME).p_yes[FIRST], (FRAME.y[~second] == "yes").mean())
    profit = model.profit(10, 2)[0].frame()
    assert (
        profit["Cumulative profit"]["2"] == 10 * (FRAME.y[second] == "yes").sum() - 2 * second.sum()
    )


def test_alternatives_editing_snapshots_and_undo():
    model = fit("decision_list", FRAME, "y")
    found = [("find", None, {"more": ["1"]})]
    assert len(set(by_hand(model, *found)[0].alternatives)) == 3
    typing = [*found, ("load", 0), ("snapshot",), ("new",), ("add", None, {"field": ["age"]})]
    assert (
        "must be below the upper"
        in by_hand(model, *typing, ("save", None, {"above0": ["5"], "up_to0": ["1"]}))[1]
    )
    edited = [*typing, ("save", None, {"above0": ["70"]}), ("up", 1)]
    draft, page = by_hand(model, *edited)
    assert draft.parts[0].terms[0].above == 70
    assert "Snapshot 1" in page
    assert by_hand(model, *edited, ("restore", 0))[0].parts == draft.parts[1:]
    assert by_hand(model, *edited, ("restore", 0), ("undo",))[0].parts == draft.parts


@pytest.mark.parametrize(
    ("term", "needs"),
    [
        ({"field": "town", "above": 1}, "at least one category"),
        ({"field": "age", "categories": ["a"]}, "bounds, not categories"),
    ],
)
def test_a_condition_of_the_wrong_kind_is_refused(term, needs):
    with pytest.raises(InputError, match=f"A condition on {term['field']} needs {needs}"):
        fit("decision_list", FRAME, "y", segments=[{"terms": [term]}])
