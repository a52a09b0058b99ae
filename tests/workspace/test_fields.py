"""Every page sees the same fields, and changes to the recipe or the reading lose nothing."""

from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from analytics import InputError, Partition
from analytics.compose.example import INPUTS, example_frame
from analytics.compose.run import Run, StepSpec
from analytics.workspace.lessons import SavedLesson
from analytics.workspace.model_fields import add_model_fields, step_for
from analytics.workspace.recipes import RecipeBook
from analytics.workspace.uploads import Uploads
from analytics.workspace.user import User
from components.lesson.setup import Setup
from pages.lessons.trees import PAGE as TREES

FRAME = example_frame()[[*INPUTS, "spend", "left"]]
FRAME = FRAME.assign(times=FRAME.index % 3 + 1, part=["train", "train", "test"] * 80)
BIG = StepSpec(step="derive", options={"name": "big", "formula": "spend > 100"})


def step(key, **options):
    return StepSpec(step=key, options=options)


def wait(user, function, *arguments):
    return user.start(lambda job: function(job, *arguments)).result.result(120)


@pytest.fixture
def user(workspace):
    user = User(workspace, uuid4().hex)
    FRAME.to_csv(path := workspace.uploads / f"{uuid4().hex}.csv", index=False)
    data = wait(user, Uploads(user.datasets).read, path, "shop.csv")
    roles = {"left": "target", "times": "none", "part": "none"}
    user.datasets.edit_fields(data.id, {name: {"role": role} for name, role in roles.items()})
    return user


@pytest.fixture
def book(user):
    return RecipeBook(user, user.datasets.current.id)


def fit(user, method="cart", **settings):
    data = user.datasets.current
    return wait(user, user.board.fit, data.id, Run(source=data.source, method=method, **settings))


def switch(book, place, on):
    book.change(lambda steps: [*steps[:place], steps[place].but(on=on), *steps[place + 1 :]])


def test_an_unticked_input_does_not_freeze_the_others(user, book):
    def fitted():
        setup = Setup.load(user, TREES)
        entry = wait(user, user.board.fit, book.data_id, setup.run())
        assert set(entry.inputs) == set(setup.inputs)
        return set(entry.inputs)

    setup = Setup.load(user, TREES)
    setup.with_inputs(set(setup.inputs) - {"region"}).save()
    book.add(step("bin", fields=["age"]))
    user.datasets.edit_fields(book.data_id, {"visits": {"role": "none"}})
    assert fitted() == {"age_bin", "income", "member", "spend"}
    book.add(step("select_features", rule="top", top=2))
    profile = user.datasets.profile(user.datasets.current)
    selected = {name for name, field in profile.fields.items() if field.role == "input"}
    assert len(selected) == 2
    assert fitted() == selected - {"region"}


def test_a_partition_field_is_never_an_input(user, book):
    user.datasets.edit_fields(book.data_id, {"part": {"role": "input"}})
    marked = Partition(mode="field", field="part")
    user.datasets.change(
        book.data_id, lambda data: data.but(source=data.source.but(partition=marked))
    )
    assert "part" not in Setup.load(user, TREES).fields


def test_a_derived_target_comes_and_goes_on_every_page(user, book):
    def targets():
        data = user.datasets.current
        return {
            data.source.target,
            user.datasets.profile(data).target,
            Setup.load(user, TREES).target,
        }

    book.add(BIG)
    before = user.datasets.edit_fields(book.data_id, {"big": {"role": "target"}})
    book.add(step("balance"))
    Setup.load(user, TREES).save()
    assert targets() == {"big"}
    assert user.datasets.profile(before).fields["spend"].role == "none"
    switch(book, 0, False)
    assert len(targets()) == 1 and "big" not in targets()
    switch(book, 0, True)
    assert targets() == {"big"}
    assert user.datasets.current.source.fields == before.source.fields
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
def test_an_empty_or_broken_step_is_refused(user, book, spec, reason):
    with pytest.raises(InputError, match=reason):
        book.add(spec)
    assert not user.datasets.current.source.recipe
    book.add(BIG)
    with pytest.raises(InputError, match=reason):
        book.edit(0, spec)


def test_a_recipe_that_breaks_later_still_shows_its_fields(user, book):
    book.add(BIG)
    book.add(step("dummies", fields=["big"]))
    switch(book, 0, False)
    found = user.datasets.overview(user.datasets.current)
    assert (found.broken, found.profile.target) == (1, "left")
    assert Setup.load(user, TREES).inputs
    with pytest.raises(InputError, match=r"Mend an earlier step first\. Step 2"):
        book.add(step("impute"))


def test_a_double_click_adds_a_step_once(user, book):
    clusters, tree = fit(user, "kmeans"), fit(user, target="left")
    clicks = [
        lambda: add_model_fields(book, clusters),
        lambda: add_model_fields(book, tree),
        lambda: book.add(step("impute", fields=["income"])),
    ]
    with ThreadPoolExecutor(2) as pool:
        for place, click in enumerate(clicks):
            assert [*pool.map(lambda _, click=click: click(), range(2)), click()] == [place] * 3
    assert len(user.datasets.current.source.recipe) == 3
    with pytest.raises(InputError, match="recipe has changed"):
        add_model_fields(book, tree.but(run=tree.run.but(seed=4)))


def test_split_clusters_are_not_offered(user):
    assert step_for(fit(user, "kmeans", split="member")) is None
    assert step_for(fit(user, target="left", split="member")) == "predictions"


@pytest.mark.parametrize("has_models", [False, True])
def test_a_wrong_reading_loses_no_setting(user, book, has_models):
    def read(**options):
        return wait(user, Uploads(user.datasets).read_again, user.datasets.current.id, options)

    roles = {"member": "target", "times": "weight", "part": "partition", "age": "none"}
    user.datasets.edit_fields(book.data_id, {name: {"role": role} for name, role in roles.items()})
    book.add(BIG)
    SavedLesson(user, "/trees", book.data_id).change(removed=("region",))
    before = user.datasets.current
    entries = [fit(user, target="member")] if has_models else []
    assert read(header=0).source.target != "member"
    read(separator=";")
    after = read()
    assert (after.source, after.name) == (before.source, before.name)
    assert user.datasets.all() == [after]
    assert [(entry.id, after.id) for entry in entries] == [
        (entry.id, entry.data_id) for entry in user.board.all()
    ]
    assert SavedLesson(user, "/trees", after.id).state.removed == ("region",)


def test_a_choice_made_between_readings_wins(user):
    uploads = Uploads(user.datasets)
    data = wait(user, uploads.read_again, user.datasets.current.id, {"missing": ["yes"]})
    user.datasets.edit_fields(data.id, {"spend": {"role": "target"}})
    fields = wait(user, uploads.read_again, data.id, {}).source.fields
    assert [name for name, setting in fields.items() if setting.role == "target"] == ["spend"]


def test_renaming_reaches_the_board(user, book):
    entry = fit(user, target="left")
    user.datasets.rename(book.data_id, ' My "shop" ')
    renamed = entry.but(settings=entry.settings | {"Data": 'My "shop"'})
    assert user.board.get(entry.id).model_dump_json() == renamed.model_dump_json()


def test_an_edit_that_is_undone_leaves_no_trace_even_in_the_next_reading(user):
    uploads, id = Uploads(user.datasets), user.datasets.current.id
    before = user.datasets.current.source
    user.datasets.edit_fields(id, {"age": {"role": "none"}})
    wait(user, uploads.read_again, id, {})
    assert user.datasets.edit_fields(id, {"age": {"role": "input"}}).source == before
    assert wait(user, uploads.read_again, id, {}).source == before
