"""What cannot fit is refused beforehand, and what can fit never is."""

import gc
import os
import tracemalloc
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from analytics import InputError, Partition, read_table
from analytics.compose.run import Run, Source
from analytics.dataset.dataset import as_dataset
from analytics.jobs import tasks
from analytics.jobs.allowance import run_within
from analytics.jobs.jobs import Job
from analytics.jobs.pool import Interrupted
from analytics.runtime import memory, pickling
from analytics.runtime.memory import MB, OverAllowance, allowing, check_memory
from analytics.storage.tables import load_table, save_table
from analytics.workspace.user import User
from tests.workspace.test_user import user_with_data


def table(rows, numbers=2, categories=0, classes=2):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, numbers))).add_prefix("x")
    if categories:
        frame["town"] = random.integers(categories, size=rows).astype(str)
    return as_dataset(frame.assign(y=random.integers(classes, size=rows).astype(str)))


def fit(shape, method, **options):
    data = table(**shape)
    inputs = tuple(name for name in data.fields if name != "y")
    source = Source(partition=Partition())
    target = None if method == "kmeans" else "y"
    run = Run(source=source, method=method, target=target, inputs=inputs, options=options)
    return tasks.fit_and_assess(data, run)


def peak_of(work):
    work()  # so that imports and kernels do not count
    gc.collect()
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


DUMMIES = {"rows": 6_000, "categories": 60}
CASES = {
    "A design matrix of 61 columns by 4,200 rows .* town has 60 categories": partial(
        fit, DUMMIES, "logistic"
    ),
    "A design matrix of 32 columns": partial(
        fit, {"rows": 6_000, "categories": 30}, "mlp", units=1, max_cycles=2
    ),
    "This model of 8,000 rows by 30 inputs": partial(
        fit, {"rows": 8_000, "numbers": 30}, "cart", max_depth=1
    ),
    "This model of 3,000 rows by 2 inputs": partial(
        fit, {"rows": 3_000}, "mlp", units=300, max_cycles=1
    ),
    "A forest of 60 trees, each of about .* Use fewer trees": partial(
        fit, {"rows": 1_000, "classes": 30}, "random_forest", trees=60, min_leaf=1
    ),
    "20 members, each with its own copy": partial(
        fit, {"rows": 3_000, "numbers": 20}, "logistic", committee="bagging", members=20
    ),
}


@pytest.mark.parametrize("refusal", CASES)
def test_an_estimate_lies_between_a_fifth_of_the_peak_and_the_peak(refusal, monkeypatch):
    monkeypatch.setattr(memory, "RESULT_SHARE", 100)
    peak = peak_of(work := CASES[refusal])
    with allowing(peak):
        work()
    with allowing(peak / 5), pytest.raises(OverAllowance, match=refusal):
        work()


def test_a_small_file_of_a_large_table_is_refused_before_it_is_read(tmp_path):
    frame = pd.DataFrame(np.arange(1_000_000).reshape(10, -1).T // 5_000 * 1.0).add_prefix("x")
    frame.to_parquet(path := tmp_path / "tall.parquet")
    stored = tmp_path / f"{save_table(read_table(path), tmp_path)}.parquet"
    assert path.stat().st_size < MB / 50
    refusal = "A table of 100,000 rows by 10 fields would need at least 15 MB .* is 14 MB"
    for read in (partial(read_table, path), partial(load_table, stored)):
        with allowing(14 * MB), pytest.raises(OverAllowance, match=refusal):
            read()
    # tracemalloc does not see what Arrow takes.
    usual = pa.default_memory_pool()
    before = usual.total_bytes_allocated()
    with allowing(16 * MB):
        assert len(load_table(stored)) == 100_000
    assert usual.total_bytes_allocated() - before > 15 * MB


def test_predictions_too_large_to_hand_over_are_refused_before_the_fit():
    shape = {"rows": 2_000, "classes": 100}
    size = pickling.pickled_size(fit(shape, "cart", max_depth=1).outcome.predictions)
    with allowing(size / memory.RESULT_SHARE):
        fit(shape, "cart", max_depth=1)
    refusal = "Predictions for 2,000 rows and 100 classes would take .* merge some classes of y"
    with allowing(0.9 * size / memory.RESULT_SHARE), pytest.raises(OverAllowance, match=refusal):
        fit(shape, "cart", max_depth=1)


def test_any_other_large_result_stays_in_the_worker():
    assert len(run_within(100 * MB, None, bytes, 9 * MB)) == 9 * MB
    with pytest.raises(OverAllowance, match=r"The result would take 11 MB, .* is 10 MB"):
        run_within(100 * MB, None, bytes, 11 * MB)


def test_a_large_table_stays_loaded_only_until_another_is_wanted(tmp_path, monkeypatch):
    first, second = (tmp_path / f"{save_table(table(rows), tmp_path)}.parquet" for rows in (8, 9))
    load = partial(run_within, np.inf, None, load_table)
    assert [load(first), load(second), load(first)][0] is load(first)
    monkeypatch.setattr("analytics.jobs.allowance.LARGE_GROWTH", -np.inf)
    monkeypatch.setattr("analytics.jobs.allowance._large_tables", set())
    assert (kept := load(first)) is load(first)
    load(second)
    assert load(first) is not kept


def test_the_python_interface_has_no_allowance():
    assert memory.allowance() == np.inf
    with allowing(MB), pytest.raises(OverAllowance, match=r"least 1\.10 MB .* is 1\.00 MB"):
        check_memory(1.1 * MB, "It")


def test_the_results_of_a_comparison_cannot_pile_up_in_the_web_server(workspace, monkeypatch):
    user, data = user_with_data(workspace)
    monkeypatch.setattr("analytics.jobs.fitting.HELD_SHARE", 1e-9)
    options = {"methods": ["cart"], "folds": 2}
    run = Run(source=data.source, method="auto", target="spend", inputs=("age",), options=options)
    with pytest.raises(Interrupted, match="the results of its fits passed"):
        user.board.fit(Job(user.owner, workspace.pool), data.id, run)


def large_frame():
    return table(60_000, numbers=20).frame


def rows_known(model, _):
    return len(model.training)


def test_a_large_model_stays_on_disk_and_goes_with_its_table(workspace):
    user, job = User(workspace, "large"), Job("large", workspace.pool)
    data = user.datasets.add(job, "large", large_frame)
    run = Run(source=data.source, method="cart", target="y", options={"max_depth": 1})
    entry, folder = user.board.fit(job, data.id, run), workspace.cache.models / data.source.data
    ask = partial(user.board.ask, job, entry.id, rows_known)
    [file] = folder.iterdir()
    assert workspace.cache.get(entry.run.key).model.path == file
    assert (ask(), list(folder.iterdir())) == (42_000, [file])

    with file.open("r+b") as damaged:
        damaged.seek(MB)
        damaged.write(b"rubbish")
    with pytest.raises(InputError, match="cached copy of this model was lost"):
        ask()
    assert ask() == 42_000
    [file] = folder.iterdir()
    file.unlink()
    assert ask() == 42_000
    assert len(list(folder.iterdir())) == 1
    user.datasets.remove(data.id)
    assert not folder.exists()


def test_the_least_recently_used_models_make_room(tmp_path, monkeypatch):
    monkeypatch.setattr(pickling, "LARGE_BYTES", 100)
    monkeypatch.setattr(pickling, "KEPT_BYTES", 2_500)
    with pickling.large_pickles_in(tmp_path / "table"), allowing(0):
        first, second = pickling.pickled(bytes(1_000)), pickling.pickled(bytes(1_000))
        for age, own in enumerate((second, first), 1):
            os.utime(own.path, (1e9 - age, 1e9 - age))
        assert pickling.unpickled(first) == bytes(1_000)
        third = pickling.pickled(bytes(1_000))
    assert list(map(pickling.is_lost, (first, second, third))) == [False, True, False]
