"""Wherever a method shows a date input's cut or value, or asks for one, it is a date."""

import re

import numpy as np
import pandas as pd
import pytest

from analytics import fit
from analytics.compose.registry import method_class
from analytics.dataset.dataset import as_dataset
from analytics.methods.bayes.probes import Evidence
from analytics.methods.interactive import Action, work
from analytics.methods.neighbours.probes import OneRow
from analytics.methods.rules.draft import ListDraft
from analytics.methods.trees.draft import TreeDraft
from analytics.methods.trees.probes import TraceRow
from components.report.report import blocks_html

FRAME = pd.DataFrame(
    {"joined": pd.date_range("2020-01-01", periods=200), "left": np.repeat(["no", "yes"], 100)}
)
DAY_NUMBER = re.compile(r"(?<![\d.])18,?[234]\d\d(?!\d)")  # 1 January 2020 is day 18,262


def page_of(blocks):
    page = str(blocks_html(blocks))
    assert not DAY_NUMBER.search(page)
    return page


def by_hand(draft, key, frame, *events):
    model = fit(key, frame, "left", ["joined"])
    for event in events:
        draft, blocks = work(model, None, method_class(key)(), draft, Action.parse(event))
    return page_of(blocks)


@pytest.mark.parametrize(
    ("key", "options", "expected"),
    [
        *((key, {}, "joined ≤ 2020-04-09") for key in ("cart", "c50", "chaid", "quest")),
        ("c50", {"output": "rules"}, "joined &gt; 2020-04-09"),
        ("decision_list", {}, "joined &gt; 2020-04-09"),
        ("naive_bayes", {"bins": 2}, "≥ 2020-04-10"),
        ("bayes_net", {"bins": 2, "binning": "equal_width"}, "≥ 2020-04-10"),
        ("hierarchical", {"clusters": 2}, "early joined (2020-0"),
        ("anomaly", {"percent": 5}, "joined = 2020-0"),
    ],
)
def test_reports(key, options, expected):
    target = "left" if method_class(key).targets else None
    assert expected in page_of(fit(key, FRAME, target, ["joined"], **options).report.blocks)


@pytest.mark.parametrize(
    ("key", "probe", "expected"),
    [
        ("cart", TraceRow(row=3), "joined is 2020-01-03"),
        ("knn", OneRow(row=3), "2020-01-03"),
        ("naive_bayes", Evidence(evidence={"joined": "2020-07-01"}), "Given joined ≥ 2020-06-09"),
    ],
)
def test_probes(key, probe, expected):
    assert expected in page_of(probe.answer(fit(key, FRAME, "left", ["joined"]), as_dataset(FRAME)))


@pytest.mark.parametrize("key", ["cart", "chaid", "quest"])
def test_a_tree_by_hand(key):
    def split(cuts, frame=FRAME):
        event = {"action": "split", "on": 0, "values": {"cuts": [cuts]}}
        return by_hand(TreeDraft(), key, frame, event)

    assert 'value="2020-02-01 2020-03-01"' in split("2020-03-01, 2020-02-01")
    assert "must be a date" in split("12.5")
    timed = FRAME.assign(joined=FRAME.joined + pd.Timedelta(minutes=70))
    assert "joined ≤ 2020-02-01 01:10:00" in split("2020-02-01 01:10", timed)


def test_a_list_by_hand():
    events = [{"action": "copy"}, {"action": "edit", "on": 0}]
    assert 'value="2020-04-09"' in by_hand(ListDraft(), "decision_list", FRAME, *events)
    events.append({"action": "save", "values": {"above0": ["2020-05-05"]}})
    assert "joined &gt; 2020-05-05" in by_hand(ListDraft(), "decision_list", FRAME, *events)
