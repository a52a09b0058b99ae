"""Every page sees the same fields, and changes to the recipe or the reading lose nothing."""

from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from analytics import InputError, Partition
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.run import Run, StepSpec
from analytics.workspace.desk import Desk
from analytics.workspace.lessons import SavedLesson
from analytics.workspace.model_fields import add_model_fields, step_for
from analytics.workspace.recipes import RecipeBook
from analytics.workspace.uploads import Uploads
from components.setup import Setup
from pages.trees import PAGE as TREES

FRAME = example_frame()[[*INPUTS, "spend", "left"]]
FRAME = FRAME.assign(times=FRAME.index % 3 + 1, part=["train", "train", "test"] * 80)
BIG = StepSpec(step="derive", options={"name": "big", "formula": "spend > 100"})


def step(key, **options):
    return StepSpec(step=key, options=options)


def wait(desk, function, *arguments):
    return desk.start(lambda job: function(job, *arguments)).result.result(120)


@pytest.fixture
def desk(workspace):
    desk = Desk(workspace, uuid4().hex)
    FRAME.to_csv(path := workspace.uploads / f"{uuid4().hex}.csv", index=False)
    data = wait(desk, Uploads(desk.shelf).read, path, "shop.csv")
    roles = {"left": "target", "times": "none", "part": "none"}
    desk.shelf.edit_fields(data.id, {name: {"role": role} for name, role in roles.items()})
    return desk


@pytest.fixture
def book(desk):
    return RecipeBook(desk, desk.shelf.current.id)


def fit(desk, method="cart", **settings):
    data = desk.shelf.current
    return wait(desk, desk.board.fit, data.id, Run(source=data.source, method=method, **settings))


def switch(book, place, on):
    book.change(lambda steps: [*steps[:place], steps[place].but(on=on), *steps[place + 1 :]])


def test_an_unticked_input_does_not_freeze_the_others(desk, book):
    def fitted():
        setup = Setup.load(desk, TREES)
        entry = wait(desk, desk.board.fit, book.data_id, setup.run())
        assert set(entry.inputs) == set(setup.inputs)
        return set(entry.inputs)

    setup = Setup.load(desk, TREES)
    setup.with_inputs(set(setup.inputs) - {"region"}).save()
    book.add(step("bin", fields=["age"]))
    desk.shelf.edit_fields(book.data_id, {"visits": {"role": "none"}})
    assert fitted() == {"age_bin", "income", "member", "spend"}
    book.add(step("select_features", rule="top", top=2))
    profile = desk.shelf.profile(desk.shelf.current)
    selected = {name for name, field in profile.fields.items() if field.role == "input"}
    assert len(selected) == 2
    assert fitted() == selected - {"region"}


def test_a_partition_field_is_never_an_input(desk, book):
    desk.shelf.edit_fields(book.data_id, {"part": {"role": "input"}})
    marked = Partition(mode="field", field="part")
    desk.shelf.change(book.data_id, lambda data: data.but(source=data.source.but(partition=marked)))
    assert "part" not in Setup.load(desk, TREES).fields


def test_a_derived_target_comes_and_goes_on_every_page(desk, book):
    def targets():
        data = desk.shelf.current
        return {data.source.target, desk.shelf.profile(data).target, Setup.load(desk, TREES).target}

    book.add(BIG)
    before = desk.shelf.edit_fields(book.data_id, {"big": {"role": "target"}})
    book.add(step("balance"))
    Setup.load(desk, TREES).save()
    assert targets() == {"big"}
    assert desk.shelf.profile(before).fields["spend"].role == "none"
    switch(book, 0, False)
    assert len(targets()) == 1 and "big" not in targets()
    switch(book, 0, True)
    assert targets() == {"big"}
    assert desk.shelf.current.source.fields == before.source.fields
    book.change(lambda _: ())
    book.travel("undo")
    assert targets() == {"big"}


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        (step("derive"), "Type a formula"),
        (step("derive", formula="agee + 1"), "no field called “agee”"),
        (step("bin"), "at least one field"),
        (step("recode", field="region"), "new name"),
        (step("balance", method="custom"), "factor"),
        (step("select_rows", condition="age > 999"), "no training rows"),
    ],
)
def test_an_empty_or_broken_step_is_refused(desk, book, spec, reason):
    with pytest.raises(InputError, match=reason):
        book.add(spec)
    assert not desk.shelf.current.source.recipe
    book.add(BIG)
    with pytest.raises(InputError, match=reason):
        book.edit(0, spec)


def test_a_recipe_that_breaks_later_still_shows_its_fields(desk, book):
    book.add(BIG)
    book.add(step("dummies", fields=["big"]))
    switch(book, 0, False)
    found = desk.shelf.overview(desk.shelf.current)
    assert (found.broken, found.profile.target) == (1, "left")
    assert Setup.load(desk, TREES).inputs
    with pytest.raises(InputError, match=r"Mend an earlier step first\. Step 2"):
        book.add(step("impute"))


def test_a_double_click_adds_a_step_once(desk, book):
    clusters, tree = fit(desk, "kmeans"), fit(desk, target="left")
    clicks = [
        lambda: add_model_fields(book, clusters),
        lambda: add_model_fields(book, tree),
        lambda: book.add(step("impute", fields=["income"])),
    ]
    with ThreadPoolExecutor(2) as pool:
        for place, click in enumerate(clicks):
            assert [*pool.map(lambda _, click=click: click(), range(2)), click()] == [place] * 3
    assert len(desk.shelf.current.source.recipe) == 3
    with pytest.raises(InputError, match="recipe has changed"):
        add_model_fields(book, tree.but(run=tree.run.but(seed=4)))


def test_split_clusters_are_not_offered(desk):
    assert step_for(fit(desk, "kmeans", split="member")) is None
    assert step_for(fit(desk, target="left", split="member")) == "predictions"


@pytest.mark.parametrize("has_models", [False, True])
def test_a_wrong_reading_loses_no_setting(desk, book, has_models):
    def read(**options):
        return wait(desk, Uploads(desk.shelf).read_again, desk.shelf.current.id, options)

    roles = {"member": "target", "times": "weight", "part": "partition", "age": "none"}
    desk.shelf.edit_fields(book.data_id, {name: {"role": role} for name, role in roles.items()})
    book.add(BIG)
    SavedLesson(desk, "/trees", book.data_id).change(removed=("region",))
    before = desk.shelf.current
    entries = [fit(desk, target="member")] if has_models else []
    assert read(header=0).source.target != "member"
    read(separator=";")
    after = read()
    assert (after.source, after.name) == (before.source, before.name)
    assert desk.shelf.all() == [after]
    assert [(entry.id, after.id) for entry in entries] == [
        (entry.id, entry.data_id) for entry in desk.board.all()
    ]
    assert SavedLesson(desk, "/trees", after.id).state.removed == ("region",)


def test_a_choice_made_between_readings_wins(desk):
    uploads = Uploads(desk.shelf)
    data = wait(desk, uploads.read_again, desk.shelf.current.id, {"missing": ["yes"]})
    desk.shelf.edit_fields(data.id, {"spend": {"role": "target"}})
    fields = wait(desk, uploads.read_again, data.id, {}).source.fields
    assert [name for name, setting in fields.items() if setting.role == "target"] == ["spend"]


def test_renaming_reaches_the_board(desk, book):
    entry = fit(desk, target="left")
    desk.shelf.rename(book.data_id, ' My "shop" ')
    renamed = entry.but(settings=entry.settings | {"Data": 'My "shop"'})
    assert desk.board.get(entry.id).model_dump_json() == renamed.model_dump_json()


def test_an_edit_that_is_undone_leaves_no_trace_even_in_the_next_reading(desk):
    uploads, id = Uploads(desk.shelf), desk.shelf.current.id
    before = desk.shelf.current.source
    desk.shelf.edit_fields(id, {"age": {"role": "none"}})
    wait(desk, uploads.read_again, id, {})
    assert desk.shelf.edit_fields(id, {"age": {"role": "input"}}).source == before
    assert wait(desk, uploads.read_again, id, {}).source == before
