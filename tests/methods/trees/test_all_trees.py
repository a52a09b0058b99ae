"""What the four algorithms have in common, and growing them by hand."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from analytics import InputError, fit
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.registry import method_class
from analytics.dataset.dataset import as_dataset
from analytics.methods.interactive import Action, work
from analytics.methods.trees.draft import TreeDraft
from analytics.methods.trees.probes import TraceRow
from components.report.report import blocks_html
from data.golf import golf

FRAME = example_frame(400)
FRAME.loc[::7, "age"] = np.nan
FRAME.loc[::11, "region"] = None
UNPRUNED = {
    "cart": {"prune": False},
    "c50": {"severity": 0},
    "chaid": {},
    "quest": {"prune": False},
}
every_tree = pytest.mark.parametrize("key", UNPRUNED)


def by_hand(key, model, *events, **options):
    """The draft after these events, saved and read back after each, and its last picture."""
    draft, method = TreeDraft(), method_class(key).parse(options)
    for event in events:
        draft, blocks = work(model, None, method, draft, Action.parse(event))
        draft = TreeDraft.parse(json.loads(json.dumps(draft.changed())))
    return draft, str(blocks_html(blocks))


@every_tree
def test_weights_row_order_scale_and_names_change_nothing(key):
    frame = FRAME.assign(w=np.arange(400) % 3 + 1)
    changed = frame.assign(
        income=frame.income * 2.0**-900, member=frame.member.map({"no": "z", "yes": "a"})
    )
    repeated = changed.loc[frame.index.repeat(frame.w)].sample(frac=1, random_state=1)
    options = UNPRUNED[key] | {"max_depth": 3}
    pd.testing.assert_frame_equal(
        fit(key, frame, "plan", INPUTS, weight="w", **options).predict(frame),
        fit(key, repeated, "plan", INPUTS, **options).predict(changed),
    )


@every_tree
def test_limits_hold_and_each_leaf_says_why_it_stopped(key):
    limits = {"max_depth": 3, "minimum_as": "rows", "min_parent": 120, "min_child": 25}
    model = fit(key, example_frame(400), "plan", ["age", "visits"], **UNPRUNED[key], **limits)
    assert max(len(visit.path) for visit in model.walk()) <= 3
    assert model.tree.weight[model.tree.n_children > 0].min() >= 120
    assert model.tree.weight.min() >= 25
    assert "too few rows to split" in set(model.tables["Rules"]["Stopped by"])


@every_tree
def test_costs_buy_fewer_dear_mistakes(key):
    def missed(**options):
        guesses = fit(key, FRAME, "left", INPUTS, **options).predict(FRAME).prediction
        return ((FRAME.left == "yes") & (guesses == "no")).sum()

    assert missed(costs={"yes": {"no": 8}}) < missed() / 2
    with pytest.raises(InputError, match="cannot cost -1"):
        missed(costs={"yes": {"no": -1}})


@every_tree
def test_test_rows_are_counted_in_their_leaves(key):
    model = fit(key, FRAME, "left", INPUTS, partition={})
    gains = model.tables["Gains by leaf"]
    assert gains["Test rows"].sum() == pytest.approx(len(model.test))
    assert (gains["Test rows"] * gains["Test response rate"]).sum() == pytest.approx(
        model.test.y.sum()
    )
    assert gains["Response rate"].is_monotonic_decreasing
    assert gains["Cumulative hits"].iloc[-1] == pytest.approx(1)


@every_tree
@pytest.mark.parametrize("action", ["copy", "pruned"])
def test_a_frozen_draft_scores_as_the_tree_that_it_copies(key, action):
    data = as_dataset(FRAME).edit("visits", level="ordinal").edit("region", level="ordinal")
    model = fit(key, data, "plan", INPUTS)
    draft, _ = by_hand(key, model, {"action": action})
    frozen = fit(key, data, "plan", INPUTS, **draft.options())
    assert draft.parts
    pd.testing.assert_frame_equal(frozen.predict(FRAME), model.predict(FRAME))


@pytest.mark.parametrize(
    ("key", "target", "options"),
    [
        *((key, "plan", {}) for key in UNPRUNED),
        ("cart", "spend", {}),
        ("cart", "plan", {"criterion": "twoing", "priors": "equal"}),
        ("chaid", "spend", {}),
        ("chaid", "left", {"statistic": "likelihood_ratio", "exhaustive": True}),
    ],
)
def test_the_arithmetic_arrives_at_each_candidates_figure(key, target, options):
    model = fit(key, FRAME, target, INPUTS, max_depth=1, **options)
    grower = method_class(key).parse(options).grower(model.training)
    for split, figures, _ in grower.candidates(grower.root):
        text = " ".join(getattr(block, "text", "") for block in grower.working(grower.root, split))
        results = [
            float(result.split()[0].rstrip(",.").replace(",", ""))
            for result in re.findall(r"(?<== )-?\d[\d,.e-]*", text)
        ]
        figure = figures.get("Gain ratio", next(iter(figures.values())))
        assert np.isclose(results, figure, rtol=1e-3, atol=5e-4).any(), text


def test_splitting_growing_pruning_and_undoing():
    model = fit("c50", golf(), "play")
    values = {"group0": ["2"], "group1": ["5"], "group2": ["5"]}
    events = [{"action": "split", "on": 1, "values": values}, {"action": "node", "on": [1]}]
    draft, page = by_hand("c50", model, *events)
    assert draft.parts[0].groups == (("overcast",), ("rain", "sunny"))
    assert "Node 2: outlook is rain or sunny" in page
    grown, _ = by_hand("c50", model, *events, {"action": "level"})
    assert [split.path for split in grown.parts] == [(), (1,)]
    assert (
        by_hand("c50", model, *events, {"action": "level"}, {"action": "prune"})[0].parts
        == draft.parts
    )
    undone, _ = by_hand("c50", model, *events, {"action": "undo"})
    assert (undone.parts, undone.path) == ((), ())


@pytest.mark.parametrize(
    ("values", "complaint"),
    [
        ({"cuts": ["7o"]}, "must be a number"),
        ({"cuts": ["nan"]}, "must be a number"),
        ({"cuts": [""]}, "at least two branches"),
        ({"cuts": ["80"], "missing": ["3"]}, "No training row here has humidity is missing"),
    ],
)
def test_a_slip_in_the_editor_is_explained_and_changes_nothing(values, complaint):
    draft, page = by_hand(
        "cart", fit("cart", golf(), "play"), {"action": "split", "on": 0, "values": values}
    )
    assert complaint in page
    assert not draft.parts


@every_tree
def test_hand_made_splits_replay_on_rows_that_leave_branches_empty(key):
    hand = [
        {"field": "outlook", "groups": [["sunny"], ["rain"], ["snow"]]},
        {"path": [0], "field": "humidity", "cuts": [10, 80]},
        {"path": [0, 0], "field": "windy", "groups": [["no"], ["yes"]]},
    ]
    model = fit(key, golf(), "play", hand=hand)
    assert model.report.readings
    assert np.allclose(model.predict(golf().assign(humidity=5)).filter(like="p_").sum(axis=1), 1)
    with pytest.raises(InputError, match="humidity was chosen by hand"):
        fit(key, golf(), "play", ["outlook", "windy"], hand=hand)


def test_a_trace_names_the_surrogate_that_placed_the_row():
    x = np.arange(100.0) ** 2
    frame = pd.DataFrame(
        {"x": x, "echo": -x + 400 * np.sin(x), "y": np.where(x > 900, "high", "low")}
    )
    model = fit("cart", frame, "y")
    verdict, steps, _ = TraceRow(row=2).answer(model, as_dataset(frame.assign(x=np.nan)))
    assert "“low”" in verdict.text
    assert "x is missing, and its surrogate echo is 335.588" in steps.frame().Because.iloc[0]


def test_markup_in_names_and_classes_stays_text_in_the_diagram():
    frame = pd.DataFrame({"<q>": ["<u>", "v"] * 9, "y": ["<s>", "t"] * 9})
    page = str(blocks_html(fit("cart", frame, "y").report.blocks[:1]))
    assert "&lt;q&gt; is &lt;u&gt;" in page
    assert not re.search("<[qus]>", page)
