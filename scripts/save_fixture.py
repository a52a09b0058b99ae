"""`python -m scripts.save_fixture` keeps a workspace of this format for the tests of later versions.

Run it once, when MIGRATIONS gains a script. Never replace an earlier fixture.
"""

import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from analytics.compose.example import example_arguments, example_frame
from analytics.compose.registry import method_class, method_keys
from analytics.compose.run import Run, StepSpec
from analytics.dataset.dataset import Dataset
from analytics.storage.store import MIGRATIONS
from analytics.tables.joining import Join
from analytics.tables.summarising import Summarise
from analytics.workspace.combining import Combining
from analytics.workspace.model_fields import add_model_fields
from analytics.workspace.recipes import RecipeBook
from analytics.workspace.user import User
from analytics.workspace.workspace import Workspace
from data.catalogue import samples

FOLDER = Path(__file__).resolve().parent.parent / "tests" / "workspace" / "saved"
OWNER = "fixture"


def fill(user: User) -> None:
    """Simulated data, a recipe, a model of every method, and an exercise's progress."""
    add = partial(user.datasets.add, name="simulated", make=partial(example_frame, 120))
    data = user.start(add).result.result()
    recipe = (StepSpec(step="impute"),)
    data = user.datasets.change(
        data.id, lambda saved: saved.but(source=saved.source.but(recipe=recipe))
    )
    for key in method_keys():
        options = next(example_arguments(method_class(key)))
        target, inputs = options.pop("target"), options.pop("inputs")
        run = Run(source=data.source, method=key, target=target, inputs=inputs, options=options)
        user.start(partial(user.board.fit, data_id=data.id, run=run)).result.result()
    written = {"solved": True, "attempts": 1, "answer": "The smaller.", "written": True}
    user.save_setting("practice", {"trees/choose": written | {"revealed": False}})
    add_segments(user)
    add_decisions(user)


def add_segments(user: User) -> None:
    """A table combined from two others, and its named clusters added to it as a field."""

    def wait(work: Callable[..., Any], *arguments: Any, **settings: Any) -> Any:
        return user.start(lambda job: work(job, *arguments, **settings)).result.result()

    people = wait(user.datasets.add, "people", partial(first_customers, "shop_customers"))
    orders = wait(user.datasets.add, "orders", partial(first_customers, "shop_orders"))
    combine = partial(wait, Combining(user).combine)
    totals = combine(Summarise(by=("customer_id",), measures={"paid": ("sum",)}), [orders.id])
    data = combine(Join(), [people.id, totals.id], "combined")
    options = {"clusters": 3, "distance": "gower", "names": {"1": "The usual"}}
    run = Run(source=data.source, method="divisive", options=options)
    add_model_fields(RecipeBook(user, data.id), wait(user.board.fit, data.id, run))


def add_decisions(user: User) -> None:
    """A lasso with a cut-off, cross-validated while its test rows are sealed."""
    add = partial(user.datasets.add, name="sealed", make=partial(example_frame, 150))
    data = user.start(add).result.result()
    user.board.seals.switch(True)
    for table in {entry.run.source.data for entry in user.board.all()}:
        user.board.seals.open(table)
    options = {"penalty": "lasso", "cutoff": 0.3}
    run = Run(source=data.source, method="logistic", target="left", options=options)
    user.start(partial(user.board.fit, data_id=data.id, run=run)).result.result()


def first_customers(sample: str) -> Dataset:
    """The rows of a shop's sample that are about its first 60 customers."""
    data, people = samples()[sample].load(), samples()["shop_customers"].load()
    kept = data.take(data.column("customer_id").isin(people.column("customer_id")[:60]).to_numpy())
    return Dataset(kept.frame.reset_index(drop=True), kept.fields)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        workspace = Workspace(Path(home), workers=1)
        fill(User(workspace, OWNER))
        workspace.store.save_setting("", "secret", "")
        workspace.store.query("VACUUM")
        workspace.close()
        shutil.rmtree(Path(home, "cache"))
        shutil.make_archive(str(FOLDER / f"version-{len(MIGRATIONS)}"), "zip", home)
