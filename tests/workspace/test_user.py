from uuid import uuid4

import pytest

from analytics import InputError
from analytics.compose.example import example_frame
from analytics.compose.run import Run
from analytics.workspace.user import User


def user_with_data(workspace):
    user = User(workspace, uuid4().hex)
    return user, user.start(
        lambda job: user.datasets.add(job, "example", example_frame)
    ).result.result(120)


def fit_linear(user, data):
    run = Run(source=data.source, method="linear", target="spend", inputs=("age",))
    return user.start(lambda job: user.board.fit(job, data.id, run)).result.result(120)


def test_a_repeated_fit_comes_from_the_cache_and_lands_once(workspace, monkeypatch):
    user, data = user_with_data(workspace)
    first = fit_linear(user, data)
    monkeypatch.setattr(workspace.pool, "submit", None)
    assert fit_linear(user, data).id == first.id
    assert len(user.board) == 1


def test_the_board_outlives_the_cache(workspace):
    user, data = user_with_data(workspace)
    entry = fit_linear(user, data)
    workspace.cache.clear()
    assert user.board.report(entry.id).scores[0].name == "R-squared"
    assert len(user.board.predictions(entry.id)) == 240


def test_another_owner_reaches_nothing_even_with_the_ids(workspace):
    user, data = user_with_data(workspace)
    entry, (other, own) = fit_linear(user, data), user_with_data(workspace)
    for attempt in (
        lambda: other.datasets.get(data.id),
        lambda: other.datasets.remove(data.id),
        lambda: other.board.report(entry.id),
        lambda: other.board.rename(entry.id, "mine"),
        lambda: fit_linear(other, data),
    ):
        with pytest.raises(InputError, match="no longer"):
            attempt()
    other.board.remove(entry.id)
    other.datasets.remove(own.id)
    assert len(user.board) == 1
    assert workspace.table(data.source.data).exists()


def test_a_refused_edit_changes_nothing(workspace):
    user, data = user_with_data(workspace)
    with pytest.raises(InputError, match="region holds text"):
        user.datasets.edit_fields(
            data.id, {"age": {"role": "none"}, "region": {"level": "continuous"}}
        )
    assert user.datasets.get(data.id) == data
    assert user.datasets.edit_fields(data.id, {"left": {"role": "target"}}).source.target == "left"


def test_a_composite_never_ignores_a_split_field(workspace):
    user, data = user_with_data(workspace)
    run = Run(source=data.source, method="auto", target="left", split="region")
    with pytest.raises(InputError, match="cannot be split by a field"):
        user.start(lambda job: user.board.fit(job, data.id, run)).result.result(120)


def test_drafts_and_settings_go_with_their_model_or_data(workspace):
    user, data = user_with_data(workspace)
    entry = fit_linear(user, data)
    user.save_setting(f"bench:{entry.id}", {"draft": 1})
    user.board.remove(entry.id)
    assert user.setting(f"bench:{entry.id}") is None
    names = [f"bench:{fit_linear(user, data).id}", f"undo:{data.id}", "practice"]
    for name in names:
        user.save_setting(name, [1])
    user.datasets.remove(data.id)
    assert [user.setting(name) for name in names] == [None, None, [1]]
