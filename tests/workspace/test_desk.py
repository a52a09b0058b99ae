from uuid import uuid4

import pytest

from analytics import InputError
from analytics.compose.example import example_frame
from analytics.compose.run import Run
from analytics.workspace.desk import Desk


def desk_with_data(workspace):
    desk = Desk(workspace, uuid4().hex)
    return desk, desk.start(
        lambda job: desk.shelf.add(job, "example", example_frame)
    ).result.result(120)


def fit_linear(desk, data):
    run = Run(source=data.source, method="linear", target="spend", inputs=("age",))
    return desk.start(lambda job: desk.board.fit(job, data.id, run)).result.result(120)


def test_a_repeated_fit_comes_from_the_cache_and_lands_once(workspace, monkeypatch):
    desk, data = desk_with_data(workspace)
    first = fit_linear(desk, data)
    monkeypatch.setattr(workspace.pool, "submit", None)
    assert fit_linear(desk, data).id == first.id
    assert len(desk.board) == 1


def test_the_board_outlives_the_cache(workspace):
    desk, data = desk_with_data(workspace)
    entry = fit_linear(desk, data)
    workspace.cache.clear()
    assert desk.board.report(entry.id).scores[0].name == "R-squared"
    assert len(desk.board.predictions(entry.id)) == 240


def test_another_owner_reaches_nothing_even_with_the_ids(workspace):
    desk, data = desk_with_data(workspace)
    entry, (other, own) = fit_linear(desk, data), desk_with_data(workspace)
    for attempt in (
        lambda: other.shelf.get(data.id),
        lambda: other.shelf.remove(data.id),
        lambda: other.board.report(entry.id),
        lambda: other.board.rename(entry.id, "mine"),
        lambda: fit_linear(other, data),
    ):
        with pytest.raises(InputError, match="no longer"):
            attempt()
    other.board.remove(entry.id)
    other.shelf.remove(own.id)
    assert len(desk.board) == 1
    assert workspace.table(data.source.data).exists()


def test_a_refused_edit_changes_nothing(workspace):
    desk, data = desk_with_data(workspace)
    with pytest.raises(InputError, match="region holds text"):
        desk.shelf.edit_fields(
            data.id, {"age": {"role": "none"}, "region": {"level": "continuous"}}
        )
    assert desk.shelf.get(data.id) == data
    assert desk.shelf.edit_fields(data.id, {"left": {"role": "target"}}).source.target == "left"


def test_a_composite_never_ignores_a_split_field(workspace):
    desk, data = desk_with_data(workspace)
    run = Run(source=data.source, method="auto", target="left", split="region")
    with pytest.raises(InputError, match="cannot be split by a field"):
        desk.start(lambda job: desk.board.fit(job, data.id, run)).result.result(120)


def test_drafts_and_settings_go_with_their_model_or_data(workspace):
    desk, data = desk_with_data(workspace)
    entry = fit_linear(desk, data)
    desk.remember(f"bench:{entry.id}", {"draft": 1})
    desk.board.remove(entry.id)
    assert desk.recall(f"bench:{entry.id}") is None
    names = [f"bench:{fit_linear(desk, data).id}", f"undo:{data.id}", "practice"]
    for name in names:
        desk.remember(name, [1])
    desk.shelf.remove(data.id)
    assert [desk.recall(name) for name in names] == [None, None, [1]]
