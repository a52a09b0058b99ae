"""A clustering uses every row, but its field never learns from a later model's held-out rows."""

from uuid import uuid4

import numpy as np
import pandas as pd
import pytest

from analytics import Partition, fit
from analytics.compose.fitting import fit_run
from analytics.compose.preparation.prepared import prepare
from analytics.compose.run import Run, Source
from analytics.dataset.dataset import as_dataset
from analytics.storage.tables import load_table
from analytics.workspace.model_fields import add_model_fields
from analytics.workspace.recipes import RecipeBook
from analytics.workspace.user import User
from data.catalogue import samples

SHOPPERS = samples()["shoppers"].load()


@pytest.mark.parametrize("method", ["kmeans", "hierarchical", "divisive", "anomaly"])
def test_a_run_uses_every_row_unless_a_partition_is_asked_for(method):
    data = as_dataset(SHOPPERS.assign("half", np.arange(600) % 2))
    run = Run(source=Source(partition=Partition(mode="field", field="half")), method=method)
    model = fit_run(run, data).model
    assert (len(model.training), model.test) == (600, None)
    assert "half" not in model.fields_used
    assert len(fit_run(run.but(options={"every_row": False}), data).model.test) == 300
    assert len(fit(method, data, partition=Partition()).test) == 180
    assert fit(method, data, partition=Partition(), every_row=True).test is None


def test_each_group_of_a_split_uses_every_row():
    run = Run(source=Source(partition=Partition()), method="kmeans", split="channel")
    groups = fit_run(run, as_dataset(SHOPPERS)).model.groups.values()
    assert sum(len(model.training) for model in groups) == 600


@pytest.mark.parametrize("method", ["kmeans", "divisive"])
def test_the_field_is_learned_again_and_names_follow_their_rows(workspace, method):
    random, user = np.random.default_rng(0), User(workspace, uuid4().hex)
    x = np.repeat([0.0, 10], [101, 99]) + random.normal(size=200)
    frame = pd.DataFrame({"x": x, "y": random.choice(["no", "yes"], 200)})
    data = user.start(lambda job: user.datasets.add(job, "two", frame.copy)).result.result(120)
    table, book = load_table(workspace.table(data.source.data)), RecipeBook(user, data.id)
    for name in ("First try", "Near zero"):
        options = {"clusters": 2, "names": {"1": name}}
        run = Run(source=data.source, method=method, inputs=("x",), options=options)
        entry = user.start(lambda job, run=run: user.board.fit(job, data.id, run)).result.result(
            120
        )
        assert add_model_fields(book, entry) == 0  # new names rename the field that is there
    assert entry.settings["Partition"] == "all rows train"
    source, codes = user.datasets.get(data.id).source, set()
    assert list(prepare(source, table, "y").data.column("cluster")) == [1] * 101 + [2] * 99
    for seed in range(6):
        own = source.but(partition=Partition(seed=seed))
        rows = prepare(own, table, "y", for_fit=True)
        assert set(rows.recipe.steps[0].model.training.ids) == set(rows.train.frame.index)
        codes.add(code := rows.data.column("cluster").iloc[0])
        assert rows.data.field("cluster").labels([code]) == ("Near zero",)
    assert codes == {1, 2}
