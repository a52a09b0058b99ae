"""A draft belongs to a lesson, a data set and a target."""

import pytest

from analytics import InputError
from analytics.compose.run import Run
from analytics.workspace.drafts import DraftState, SavedDraft
from tests.workspace.test_desk import desk_with_data

LESSONS = {"/trees": ("cart", "chaid"), "/decision-list": ("decision_list",)}


def saved(desk, data, method="cart", target="left", **options):
    run = Run(source=data.source, method=method, target=target, options=options)
    entry = desk.start(lambda job: desk.board.fit(job, data.id, run)).result.result(120)
    desk.board.mark_shown(entry)
    return SavedDraft(desk, entry, *next(item for item in LESSONS.items() if method in item[1]))


def state(field):
    return DraftState(version=3, open=True, draft={"parts": [{"field": field, "cuts": [40]}]})


def drafts(desk):
    sql = "SELECT name FROM settings WHERE owner=? AND name LIKE 'bench:%'"
    return desk.workspace.store.query(sql, desk.owner)


def test_a_draft_outlasts_refits_and_goes_with_its_data(workspace):
    desk, data = desk_with_data(workspace)
    first = saved(desk, data)
    first.save(state("age"))
    desk.board.remove(first.entry.id)
    assert saved(desk, data, "chaid", max_depth=2).state == state("age")
    assert saved(desk, data, target="plan").state == DraftState()
    assert saved(desk, data, "decision_list").state == DraftState()
    desk.shelf.remove(data.id)
    with pytest.raises(InputError):
        first.save(state("age"))
    assert not drafts(desk)


def test_drafts_that_were_stored_by_model_still_open(workspace):
    desk, data = desk_with_data(workspace)
    one, two = saved(desk, data), saved(desk, data, max_depth=2)
    desk.remember(f"bench:{one.entry.id}", state("age").model_dump())
    desk.remember(f"bench:{two.entry.id}", state("income").model_dump())
    assert (one.state, two.state) == (state("age"), state("income"))
    assert saved(desk, data, target="plan").state == DraftState()

    refit = saved(desk, data, "chaid")
    assert refit.state == state("income")
    refit.save(state("visits"))
    assert (one.has_other, two.has_other, two.state) == (True, False, state("visits"))
    for field in ("age", "visits"):
        one.swap()
        assert refit.state.draft == state(field).draft
    desk.shelf.remove(data.id)
    assert not drafts(desk)


def test_a_tree_made_by_hand_is_not_named_after_a_depth_that_took_no_part(workspace):
    desk, data = desk_with_data(workspace)
    entry = saved(desk, data, max_depth=4, hand=[{"field": "age", "cuts": [40]}]).entry
    assert entry.name == "CART, by hand"
