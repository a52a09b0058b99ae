"""Models side by side: their pictures, one row going through them, and their surfaces."""

from uuid import uuid4

import numpy as np
import pandas as pd
import pytest

from analytics import fit
from analytics.base.report import Chart, Notice
from analytics.compose.example import INPUTS, example_arguments, example_frame
from analytics.compose.inspection.surface import FieldPlane
from analytics.compose.registry import method_class, method_keys
from analytics.compose.run import Run, StepSpec
from analytics.compose.side_by_side.abridging import abridged
from analytics.compose.side_by_side.columns import ModelColumn
from analytics.dataset.dataset import as_dataset
from analytics.errors import InputError
from analytics.workspace.comparisons.models import (
    ModelsQuestion,
    has_surface,
    kept_beside,
    show_models,
)
from analytics.workspace.user import User
from benchmarks.harness import mixed
from components.report.report import blocks_html, report_html

FRAME = example_frame()


class Shown:
    def __init__(self, workspace):
        self.user = User(workspace, uuid4().hex)
        self.data = self.wait(self.user.datasets.add, "example", example_frame)

    def wait(self, work, *arguments):
        return self.user.start(lambda job: work(job, *arguments)).result.result(120)

    def fit(self, method, target="left", inputs=tuple(INPUTS), recipe=(), split=None, **options):
        source = self.data.source.but(recipe=recipe)
        run = Run(
            source=source, method=method, target=target, inputs=inputs, options=options, split=split
        )
        return self.wait(self.user.board.fit, self.data.id, run)

    def columns(self, entries, **settings):
        ids = [entry.id for entry in entries]
        self.report = self.wait(show_models, self.user, ids, ModelsQuestion(**settings))
        (self.view,) = self.report.blocks
        return [ModelColumn(**column) for column in self.view.data["columns"]]


@pytest.fixture
def shown(workspace):
    return Shown(workspace)


@pytest.mark.parametrize("key", method_keys())
def test_every_method_has_a_picture_a_size_an_answer_and_a_surface(shown, key):
    method = method_class(key)
    entry = shown.fit(key, **next(example_arguments(method)))
    (column,) = shown.columns([entry])
    assert column.size[0].isdigit()
    assert [block.title for block in column.blocks] == list(method.pictures) or not method.pictures
    assert column.blocks[0].type in ("chart", "view")
    assert getattr(column.blocks[0], "kind", "") != "leaderboard"  # but the winner's own picture

    (column,) = shown.columns([entry], show="row", row=100)
    assert column.answer
    assert column.blocks
    assert not any(isinstance(block, Notice) for block in column.blocks)
    assert "verdict" in str(report_html(shown.report))

    if has_surface(entry):
        (column,) = shown.columns([entry], show="surfaces", across="age", up="income")
        (chart,) = column.blocks
        assert (chart.x_title, chart.y_title) == ("age", "income")
        assert np.isfinite(chart.series[0].z).all()


def test_sizes_are_those_of_the_models():
    tree = fit("cart", FRAME, "left", INPUTS, max_depth=2, prune=False)
    assert tree.report.size == f"{len(tree.tables['Rules'])} leaves"
    assert fit("linear", FRAME, "spend", ["age", "region"]).report.size == (
        f"{FRAME.region.nunique()} coefficients"
    )
    assert fit("mlp", FRAME, "spend", ["age"], units=3).report.size == "10 weights"


@pytest.mark.parametrize("target", ["left", "plan"])
def test_a_row_on_which_they_disagree_gets_each_models_own_answer(shown, target):
    entries = [shown.fit("cart", target, max_depth=1), shown.fit("knn", target, k=1)]
    columns = shown.columns(entries, show="row")
    index = int(shown.view.title.split(",")[0].removeprefix("Row ")) - 1
    assert shown.view.title.endswith(f"a test row whose {target} is “{FRAME[target][index]}”")
    assert dict(shown.view.data["row"])["region"] == FRAME.region[index]
    answers = []
    for entry, column in zip(entries, columns, strict=True):
        saved = shown.user.board.predictions(entry.id)
        answers.append(saved.classes[saved.predicted[saved.rows == index][0]])
        assert column.answer.startswith(f"{answers[-1]}, with probability")
        assert column.is_right == (answers[-1] == FRAME[target][index])
    assert answers[0] != answers[1]
    assert len(columns[0].blocks[0].data["traced"]) == 2


def test_a_sealed_rows_answer_is_not_shown(shown):
    test_row = shown.user.board.predictions(shown.fit("cart").id).part("test").rows[0]
    shown.user.board.seals.switch(True)
    entry = shown.fit("logistic", recipe=(StepSpec(step="impute"),))
    (column,) = shown.columns([entry], show="row", row=int(test_row) + 1)
    assert (shown.view.title, column.is_right) == (f"Row {test_row + 1}", None)
    assert dict(shown.view.data["row"]).get("left", "missing") == "missing"


def test_a_row_past_the_end_is_refused(shown):
    with pytest.raises(InputError, match=f"only {len(FRAME)} rows"):
        shown.columns([shown.fit("cart")], show="row", row=10_000)


def test_surfaces_share_their_fields_and_their_scale(shown):
    entries = [shown.fit("linear", "spend", ("age", "visits")), shown.fit("cart", "spend")]
    charts = [column.blocks[0] for column in shown.columns(entries, show="surfaces")]
    plane, steps = (chart.series[0] for chart in charts)
    assert (plane.x, plane.y, plane.z_range) == (steps.x, steps.y, steps.z_range)
    assert plane.z_range == (np.min([plane.z, steps.z]), np.max([plane.z, steps.z]))
    assert (charts[0].x_title, charts[0].y_title) == ("age", "visits")
    saved = shown.user.board.predictions(entries[0].id).part("train")
    x = FRAME.iloc[saved.rows][["age", "visits"]].assign(constant=1)
    b = np.linalg.lstsq(x, saved.actual)[0]
    expected = b[0] * np.array(plane.x) + b[1] * np.array(plane.y)[:, None] + b[2]
    np.testing.assert_allclose(plane.z, expected)


def test_a_model_with_no_surface_says_so_beside_one_that_has(shown):
    entries = [shown.fit("kmeans", None, split="member"), shown.fit("kmeans", None, clusters=3)]
    split, whole = (column.blocks[0] for column in shown.columns(entries, show="surfaces"))
    assert "no surface" in split.text
    assert isinstance(whole, Chart)
    assert len(whole.series[0].palette) == 3


def test_the_latest_four_are_shown_and_other_targets_are_named(shown):
    entries = [shown.fit("cart", max_depth=depth, prune=False) for depth in (1, 2, 3, 4)]
    entries.append(shown.fit("linear", "spend"))
    assert [own.name for own in shown.columns(entries)] == [own.name for own in entries[1:]]
    many, other = (notice.text for notice in shown.report.notices)
    assert "latest 4 of 5" in many
    assert "“Linear regression" in other


def test_a_narrow_column_keeps_the_clearest_terms():
    frame = mixed(600, numbers=20).filter(regex="^[xy]")
    model = fit("linear", frame, "y")
    terms, line = abridged(model.report.blocks[0]).series
    clearest = model.tables["Coefficients"].drop("Constant").t.abs().nlargest(10).index
    assert set(terms.y) == set(clearest)
    assert line.y == [terms.y[0], terms.y[-1]]


def test_a_split_model_shows_its_groups_and_a_row_its_derived_inputs(shown):
    recipe = (StepSpec(step="derive", options={"name": "twice", "formula": "2 * visits"}),)
    entry = shown.fit("cart", inputs=("age", "twice"), recipe=recipe, split="member")
    assert [block.kind for block in shown.columns([entry])[0].blocks] == ["tree", "tree"]
    shown.columns([entry], show="row", row=1)
    assert float(dict(shown.view.data["row"])["twice"]) == 2 * FRAME.visits[0]


def test_surfaces_take_fields_that_the_model_uses_even_if_none_clearly_matters():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 9)), columns=[*"hgfedcbay"])
    model = fit("cart", noise, "y", max_depth=1, prune=False, partition={"test": 30})
    used = model.inputs[model.split_fields[0]].name
    assert FieldPlane.of(model, as_dataset(noise), [None, None]).names[0] == used != "a"


def test_a_kept_model_is_marked_with_what_changed(shown):
    kept = shown.fit("cart", max_depth=1, prune=False)
    latest = shown.fit("cart", inputs=("age", "income"), max_depth=3, prune=False)
    (view,) = blocks = kept_beside(shown.user, kept, latest)
    before, after = (column["settings"] for column in view.data["columns"])
    assert before == {"Maximum depth": "1", "Inputs": "with member, region and visits"}
    assert after == {"Maximum depth": "3", "Inputs": "without member, region and visits"}
    gain = latest.scores[1].values["test"] - kept.scores[1].values["test"]
    assert f'<mark class="better">+{gain:.3f}</mark>' in str(blocks_html(blocks))

    warning, view = kept_beside(shown.user, kept, shown.fit("cart", "plan"))
    assert "cannot be compared" in warning.text
    assert not view.data["marks_changes"]
