"""A draft belongs to a lesson, a data set and a target."""

import pytest

from analytics import InputError
from analytics.compose.run import Run
from analytics.workspace.drafts import DraftState, SavedDraft
from tests.workspace.test_user import user_with_data

LESSONS = {"/trees": ("cart", "chaid"), "/decision-list": ("decision_list",)}


def saved(user, data, method="cart", target="left", **options):
    run = Run(source=data.source, method=method, target=target, options=options)
    entry = user.start(lambda job: user.board.fit(job, data.id, run)).result.result(120)
    user.board.mark_shown(entry)
    return SavedDraft(user, entry, *next(item for item in LESSONS.items() if method in item[1]))


def state(field):
    return DraftState(version=3, open=True, draft={"parts": [{"field": field, "cuts": [40]}]})


def drafts(user):
    sql = "SELECT name FROM settings WHERE owner=? AND name LIKE 'bench:%'"
    return user.workspace.store.query(sql, user.owner)


def test_a_draft_outlasts_refits_and_goes_with_its_data(workspace):
    user, data = user_with_data(workspace)
    first = saved(user, data)
    first.save(state("age"))
    user.board.remove(first.entry.id)
    assert saved(user, data, "chaid", max_depth=2).state == state("age")
    assert saved(user, data, target="plan").state == DraftState()
    assert saved(user, data, "decision_list").state == DraftState()
    user.datasets.remove(data.id)
    with pytest.raises(InputError):
        first.save(state("age"))
    assert not drafts(user)


def test_drafts_that_were_stored_by_model_still_open(workspace):
    user, data = user_with_data(workspace)
    one, two = saved(user, data), saved(user, data, max_depth=2)
    user.save_setting(f"bench:{one.entry.id}", state("age").model_dump())
    user.save_setting(f"bench:{two.entry.id}", state("income").model_dump())
    assert (one.state, two.state) == (state("age"), state("income"))
    assert saved(user, data, target="plan").state == DraftState()

    refit = saved(user, data, "chaid")
    assert refit.state == state("income")
    refit.save(state("visits"))
    assert (one.has_other, two.has_other, two.state) == (True, False, state("visits"))
    for field in ("age", "visits"):
        one.swap()
        assert refit.state.draft == state(field).draft
    user.datasets.remove(data.id)
    assert not drafts(user)


def test_a_tree_made_by_hand_is_not_named_after_a_depth_that_took_no_part(workspace):
    user, data = user_with_data(workspace)
    entry = saved(user, data, max_depth=4, hand=[{"field": "age", "cuts": [40]}]).entry
    assert entry.name == "CART, by hand"
