"""The hand editors: true labels, slips, typed numbers, and drafts that meet other settings."""

import re

import numpy as np
import pandas as pd
import pytest

from analytics import fit
from analytics.compose.registry import method_class
from analytics.dataset.dataset import as_dataset
from analytics.methods.interactive import Action, options_shown, work
from analytics.methods.rules.draft import ListDraft
from analytics.methods.trees.draft import TreeDraft
from components.report.report import blocks_html

TREES = ["cart", "c50", "chaid", "quest"]


def customers(rows=400):
    random = np.random.default_rng(0)
    pay = random.choice(["CC", "CH", "Auto", "Cash"], rows, p=[0.4, 0.2, 0.2, 0.2])
    income = random.normal(40_000, 9_000, rows) + 9_000 * (pay == "CC")
    share, kids = random.random(rows), random.integers(0, 4, rows)
    left = np.where(random.random(rows) < 0.1 + 0.8 * share, "yes", "no")
    return pd.DataFrame({"income": income, "kids": kids, "pay": pay, "share": share, "left": left})


FRAME = customers()


def act(key, model, draft, action="show", on=None, **typed):
    values = {name: text if isinstance(text, list) else [text] for name, text in typed.items()}
    event = Action(action=action, on=on, values=values)
    draft, blocks = work(model, None, method_class(key)(), draft, event)
    return type(draft).parse(draft.changed()), str(blocks_html(blocks))


def place(model, name):
    return model.training.names.index(name)


def box(page, name):
    return re.search(rf'name="{name}" value="([^"]*)"', page).group(1)


@pytest.mark.parametrize("key", TREES)
def test_categories_left_blank_share_a_branch_of_their_own(key):
    model = fit(key, FRAME, "left")
    draft, page = act(key, model, TreeDraft(), "split", place(model, "pay"), group1="1", group2="2")
    rules = fit(key, FRAME, "left", **draft.options()).tables["Rules"]
    counts = FRAME.pay.value_counts()
    first, second, *rest = (model.inputs[place(model, "pay")].labels[at] for at in (1, 2, 0, 3))
    assert dict(zip(rules["If"], rules["Rows"], strict=True)) == {
        f"pay is {first}": counts[first],
        f"pay is {second}": counts[second],
        f"pay is {rest[0]} or {rest[1]}": counts[rest].sum(),
    }
    assert box(page, "group0") == box(page, "group3") == "3"


@pytest.mark.parametrize("key", TREES)
def test_a_stored_split_that_leaves_categories_out_is_labelled_with_the_rows_that_it_holds(key):
    hand = [{"field": "pay", "groups": [["CC"], ["CH"]]}]
    model = fit(key, FRAME, "left", hand=hand)
    rules = model.tables["Rules"]["If"]
    rows, leaves, _ = next(model.arrivals(model.encode(as_dataset(FRAME))))
    page = str(blocks_html(model.report.blocks))
    draft_page = act(key, model, TreeDraft.parse({"parts": hand, "path": [0]}))[1]
    for node, rule in rules.items():
        held = set(FRAME.pay[rows[leaves == node]])
        assert set(re.findall("CC|CH|Auto|Cash", rule)) == held
        assert f'class="condition">{rule}<' in page
        assert rule in model.report.readings[0]
    assert f"Node 1: {rules[1]}" in draft_page
    assert ("some rows of" in rules[1]) == (key != "chaid")
    assert "were given no branch" in model.report.notices[1].text


def test_a_later_split_on_the_same_field_keeps_a_partial_category_partial():
    hand = [
        {"field": "pay", "groups": [["CC"], ["CH"]]},
        {"path": [0], "field": "pay", "groups": [["CC"], ["Auto", "Cash"]]},
    ]
    rules = fit("c50", FRAME, "left", hand=hand).tables["Rules"]["If"]
    assert list(rules[1:]) == ["pay is CC", "pay: some rows of Auto and Cash"]
    rule_set = fit("c50", FRAME, "left", hand=hand, output="rules").tables["Rules"]["If"]
    assert not rule_set.str.contains("some rows").any()


@pytest.mark.parametrize("key", ["cart", "decision_list"])
def test_a_rule_names_all_its_categories(key):
    state = np.arange(4_000) % 40
    frame = pd.DataFrame({"state": [f"S{code:02}" for code in state], "y": state % 2 == 0})
    model = fit(key, frame, "y", ["state"])
    rule = "state is " + ", ".join(f"S{code:02}" for code in range(0, 38, 2)) + " or S38"
    assert rule in model.tables["Rules" if key == "cart" else "Segments"].iloc[:, 0].tolist()
    page = str(blocks_html(model.report.blocks))
    assert f'class="condition">{rule}<' in page
    assert not re.search(r"\d more", page + model.report.readings[0])


def test_a_slip_in_a_split_keeps_what_was_typed():
    model = fit("cart", FRAME, "left")
    draft = TreeDraft(field="pay")
    typed = {"group0": "7", "group1": "l", "group2": "", "group3": "2", "missing": "2"}
    after, page = act("cart", model, draft, "split", place(model, "pay"), **typed)
    assert after == draft
    assert "must be a whole number" in page
    assert {name: box(page, name) for name in typed} == typed


def test_a_slip_in_a_segment_keeps_every_form():
    model = fit("decision_list", FRAME, "left")
    terms = [{"field": "income"}, {"field": "pay", "categories": ["CC", "CH"]}]
    draft = ListDraft.parse({"editing": 0, "terms": terms})
    typed = {"above0": "4o,000", "up_to0": "50,000", "more": "2", "value": "7", "cost": "1,5"}
    ticks = {"categories1": ["Cash"], "missing0": "yes", "field": "share"}
    for action in ("save", "add", "snapshot"):
        _, page = act("decision_list", model, draft, action, **typed, **ticks)
        assert ("must be a number" in page) == (action != "snapshot")
        assert {name: box(page, name) for name in typed} == typed
        assert re.findall(r'value="(\w+)" (?:checked|selected)', page) == ["yes", "Cash", "share"]


@pytest.mark.parametrize(
    ("field", "text", "cuts"),
    [
        ("income", "40,000", (40_000,)),
        ("income", "40,000 50,000", (40_000, 50_000)),
        ("income", "30000, 45000", (30_000, 45_000)),
        ("share", "0,05", (0.05,)),
        ("share", "25%; 0,5", (0.25, 0.5)),
    ],
)
def test_cut_points_are_read_as_people_type_them(field, text, cuts):
    model = fit("cart", FRAME, "left")
    draft, page = act("cart", model, TreeDraft(), "split", place(model, field), cuts=text)
    assert draft.parts[0].cuts == cuts
    again = act("cart", model, draft, "split", place(model, field), cuts=box(page, "cuts"))[0]
    assert again == draft


def test_a_lists_boxes_are_read_as_people_type_them():
    model = fit("decision_list", FRAME, "left")
    draft = ListDraft.parse({"editing": 0, "terms": [{"field": "income"}, {"field": "share"}]})
    draft, _ = act(
        "decision_list", model, draft, "save", above0="40,000", above1="0,05", up_to1="25%"
    )
    income, share = draft.parts[0].terms
    assert (income.above, share.above, share.up_to) == (40_000, 0.05, 0.25)
    draft, _ = act("decision_list", model, draft, "profit", value="40,000", cost="0,05")
    assert (draft.profit.value, draft.profit.cost) == (40_000, 0.05)
    page = act("decision_list", model, draft, "find", more="1.5")[1]
    assert "must be a whole number from 1 to 50" in page


SPLITS = [
    {"field": "share", "cuts": [0.5]},
    {"path": [0], "field": "pay", "groups": [["CC"], ["CH", "Auto", "Cash"]]},
    {"path": [0, 1], "field": "income", "cuts": [40_000]},
]
CHANGES = {
    "pay is not an input": FRAME.drop(columns="pay"),
    "pay is now a number": FRAME.assign(pay=FRAME.income**2),
    "the training rows lack its categories of pay": FRAME.assign(pay=FRAME.pay.str.lower()),
}


@pytest.mark.parametrize("key", TREES)
@pytest.mark.parametrize("reason", CHANGES)
def test_splits_that_cannot_be_made_are_set_aside_and_kept(key, reason):
    draft = TreeDraft.parse({"parts": SPLITS, "path": [0, 1, 0], "field": "pay"})
    model = fit(key, CHANGES[reason], "left")
    after, page = act(key, model, draft)
    assert after == draft
    assert f"2 splits of your draft cannot be made: at node 1, {reason}." in page
    assert "Node 1: share ≤ 0.5" in page
    assert options_shown(model, None, method_class(key)(), draft)["hand"] == SPLITS[:1]

    for on, action, typed in (([1], "split", {"cuts": "40,000"}), ([], "level", {})):
        after = act(key, model, after, "node", on)[0]
        after = act(key, model, after, action, place(model, "income"), **typed)[0]
    assert after.parts[:3] == draft.parts
    assert after.parts[3].path == (1,)
    assert "pay is Auto, CH or Cash" in act(key, fit(key, FRAME, "left"), after)[1]


def test_splits_below_a_branch_that_is_gone_are_set_aside():
    parts = [
        {"field": "pay", "groups": [["CC"], ["CH", "Auto"], ["Cash"]]},
        {"path": [2], "field": "share", "cuts": [0.5]},
    ]
    model = fit("cart", FRAME[FRAME.pay != "Cash"], "left")
    draft, page = act("cart", model, TreeDraft.parse({"parts": parts}), "level")
    assert "below node 0, a branch has no rows" in page
    assert draft.parts[-1].path == (2,)


@pytest.mark.parametrize("reason", CHANGES)
def test_segments_that_cannot_be_used_are_set_aside_and_kept(reason):
    parts = [
        {"terms": [{"field": "pay", "categories": ["CC"]}, {"field": "share", "up_to": 0.2}]},
        {"terms": [{"field": "share", "above": 0.9}]},
    ]
    draft = ListDraft.parse({"parts": parts, "snapshots": {1: parts}})
    model = fit("decision_list", CHANGES[reason], "left")
    after, page = act("decision_list", model, draft, "find", more="1")
    assert after.parts == draft.parts
    assert after.alternatives
    assert f"A segment on pay and share is set aside: {reason}." in page
    assert re.search(r'aria-label="Edit segment 1"[^>]*on&#34;: 1', page)
    assert options_shown(model, None, None, draft) == {"segments": parts[1:]}

    after, page = act("decision_list", model, draft, "edit", 0)
    assert box(page, "up_to1") == "0.2"
    after = act("decision_list", model, after, "drop", 0, up_to1="0.2")[0]
    after = act("decision_list", model, after, "save", up_to0="0.2")[0]
    assert [segment.terms[0].field for segment in after.parts] == ["share", "share"]
