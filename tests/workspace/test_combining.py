import io
import runpy
import zipfile
from functools import partial
from uuid import uuid4

import pandas as pd
import pytest

from analytics import InputError, apply_recipe, join, summarise
from analytics.compose.run import Run, StepSpec
from analytics.export.script import SCRIPT
from analytics.storage.tables import load_table
from analytics.tables.appending import Append
from analytics.tables.derivation import NewAsOf
from analytics.tables.joining import Join
from analytics.tables.summarising import Summarise
from analytics.workspace.archive import open_archive
from analytics.workspace.code import table_code
from analytics.workspace.combining import Combining
from analytics.workspace.exports import python_file
from analytics.workspace.user import User
from data.catalogue import samples
from data.shop import LATER, orders
from tests.workspace.archives import saved_bytes

NET = {"name": "net", "formula": "paid * (1 - returned)"}
SUMMARY = {"by": "customer_id", "measures": {"net": ["sum"]}, "next_days": 60}


def wait(user, work, *arguments, **settings):
    return user.start(lambda job: work(job, *arguments, **settings)).result.result(120)


def sample(user, key):
    return wait(user, user.datasets.add, key, samples()[key].load, sample=key)


def frame_of(user, data):
    return load_table(user.workspace.table(data.source.data)).frame


def expected(suffix="", **options):
    rows = apply_recipe(samples()[f"shop_orders{suffix}"].load(), [{"step": "derive", **NET}])
    people = samples()[f"shop_customers{suffix}"].load()
    return join(people, summarise(rows, **SUMMARY | options), "customer_id").frame


def assert_same(first, second):
    pd.testing.assert_frame_equal(first.astype(object), second.astype(object))


@pytest.fixture
def made(workspace):
    """A user with a churn table, made from orders whose recipe derives a field and then imputes."""
    user = User(workspace, uuid4().hex)
    people, rows = sample(user, "shop_customers"), sample(user, "shop_orders")
    recipe = (StepSpec(step="derive", options=NET), StepSpec(step="impute"))
    user.datasets.change(rows.id, lambda data: data.but(source=data.source.but(recipe=recipe)))
    combine = partial(wait, user, Combining(user).combine)
    summary = combine(Summarise(**SUMMARY), [rows.id])
    return user, combine(Join(), [people.id, summary.id], "churn table")


def test_a_recipe_is_applied_up_to_the_first_step_that_learns(made):
    user, data = made
    assert_same(frame_of(user, data), expected())
    assert data.source.target == "churn"
    assert user.datasets.profile(data).fields["net_sum"].role == "input"
    rows = user.datasets.all()[1]
    preview = wait(user, Combining(user).preview, Summarise(**SUMMARY), [rows.id])
    assert "Add “Impute missing values”" in preview.blocks[0].text


def test_its_code_brings_the_sources_and_says_when_one_is_deleted(made, tmp_path, monkeypatch):
    user, data = made
    zipfile.ZipFile(
        io.BytesIO(wait(user, partial(table_code, user), data.id, "analysis.py"))
    ).extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    found = runpy.run_path("analysis.py")["data"]
    assert len(list(tmp_path.glob("*.parquet"))) == 2
    assert_same(found, frame_of(user, data))

    user.datasets.remove(user.datasets.all()[0].id)
    with pytest.raises(InputError, match=r"“shop_customers”.*deleted"):
        wait(user, partial(table_code, user), data.id)


def test_the_script_repeats_the_steps(made):
    user, data = made
    run = Run(source=data.source, method="logistic", target="churn")
    entry, names = wait(user, user.board.fit, data.id, run), {}
    exec(wait(user, partial(python_file, user), entry, SCRIPT), names)
    assert_same(names["data"].frame, frame_of(user, data))
    scores = names["model"].metrics["test"].to_dict()
    assert scores == pytest.approx({score.name: score.values["test"] for score in entry.scores})


@pytest.mark.parametrize(
    ("when", "as_of"),
    [
        ({}, "2025-01-31"),
        ({"purpose": "fit"}, "2024-12-02"),
        ({"purpose": "date", "date": "2024-06-30"}, "2024-06-30"),
    ],
)
def test_it_is_made_again_from_the_newest_tables(made, when, as_of):
    user, data = made
    sample(user, "shop_orders_later"), sample(user, "shop_customers_later")
    combining = Combining(user)
    again = wait(user, combining.make_again, data.id, combining.replacements(data), NewAsOf(**when))
    assert again.name == f"churn table, as of {as_of}"
    assert_same(frame_of(user, again), expected("_later", as_of=as_of))
    assert {raw.sample for raw in again.derivation.raw_tables.values()} == {
        "shop_orders_later",
        "shop_customers_later",
    }


def test_one_new_month_is_appended_and_its_names_may_differ_in_case(made):
    user, data = made
    combining, (people, rows) = Combining(user), data.derivation.raw_tables
    january = orders(LATER).query("date > '2024-12-31'").rename(columns=str.upper)
    month = wait(user, user.datasets.add, "january", partial(pd.DataFrame, january))
    with pytest.raises(InputError, match="30 days of history where there were 6"):
        wait(user, combining.make_again, data.id, {people: people, rows: month.id}, NewAsOf())
    both = wait(user, combining.combine, Append(), [rows, month.id])
    tables = {people: sample(user, "shop_customers_later").id, rows: both.id}
    again = wait(user, combining.make_again, data.id, tables, NewAsOf())
    assert_same(frame_of(user, again), expected("_later", as_of="2025-01-31"))


def test_a_day_too_recent_for_the_target_gives_a_table_to_score(made):
    user, data = made
    combining, when = Combining(user), NewAsOf(purpose="date", date="2024-12-15")
    again = wait(user, combining.make_again, data.id, combining.replacements(data), when)
    assert_same(frame_of(user, again), expected(as_of="2024-12-15", next_days=None))


def test_it_outlives_its_tables_and_a_workspace_file(made, tmp_path):
    user, data = made
    user.datasets.remove(user.datasets.all()[1].id)  # the orders
    (path := tmp_path / "work.chalkfit").write_bytes(saved_bytes(user))
    other = User(user.workspace, uuid4().hex)
    wait(other, partial(open_archive, other), path)
    opened, combining = other.datasets.current, Combining(other)
    assert opened.derivation.in_words() == data.derivation.in_words()
    with pytest.raises(InputError, match="take the place of “shop_orders”"):
        wait(other, combining.make_again, opened.id, combining.replacements(opened), NewAsOf())
    sample(other, "shop_orders")
    tables = combining.replacements(opened)
    again = wait(other, combining.make_again, opened.id, tables, NewAsOf(purpose="fit"))
    assert_same(frame_of(other, again), expected())

    run = Run(source=opened.source, method="logistic", target="churn")
    entry = wait(other, other.board.fit, opened.id, run)
    packed = zipfile.ZipFile(io.BytesIO(wait(other, partial(python_file, other), entry, SCRIPT)))
    assert "data.parquet" in packed.namelist()


def test_another_owner_cannot_combine_it(made):
    user, data = made
    other = User(user.workspace, uuid4().hex)
    own = sample(other, "shop_orders")
    with pytest.raises(InputError, match="no longer here"):
        wait(other, Combining(other).combine, Append(), [own.id, data.id])
