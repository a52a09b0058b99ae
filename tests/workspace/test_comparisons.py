from functools import partial
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest

from analytics import read_table
from analytics.compose.example import example_frame
from analytics.compose.run import Run, StepSpec
from analytics.evaluate.comparison import MetricsQuestion
from analytics.workspace.comparisons import ComparisonScope, ask_board
from analytics.workspace.user import User


def done(user, script, *arguments, **settings):
    return user.start(lambda job: script(job, *arguments, **settings)).result.result(120)


def test_a_later_file_shares_the_first_files_missing_codes(workspace, tmp_path):
    user, x = User(workspace, uuid4().hex), np.linspace(0, 10, 101)
    first, later = tmp_path / "first.csv", tmp_path / "later.csv"
    pd.DataFrame({"x": x, "y": 2 * x + np.cos(50 * x)}).to_csv(first, index=False)
    pd.DataFrame({"x": [1, 999, 9, 3], "y": [2, 10, 18, 6]}).to_csv(later, index=False)
    reading = {"missing": ["999"]}
    data = done(
        user, user.datasets.add, "first", partial(read_table, first, **reading), reading=reading
    )
    other = done(user, user.datasets.add, "later", partial(read_table, later))
    run = Run(source=data.source, method="linear", target="y", inputs=("x",))
    entry = done(user, user.board.fit, data.id, run)
    report = done(
        user, ask_board, user, [entry.id], MetricsQuestion(), ComparisonScope(rows=other.id)
    )
    scores = {
        score["name"]: score["values"] for score in report.blocks[0].data["models"][0]["scores"]
    }
    assert scores["RMSE"]["later"] == pytest.approx(0, abs=0.5)


def test_survival_models_are_comparable_only_on_the_same_times_and_rows(workspace):
    user = User(workspace, uuid4().hex)
    data = done(user, user.datasets.add, "example", example_frame)
    options = {"time": "months"}
    run = Run(source=data.source, method="cox", target="left", inputs=("age",), options=options)
    older = StepSpec(step="select_rows", options={"condition": "age > 35"})
    runs = [
        run,
        run.but(inputs=("visits",)),
        run.but(options={"time": "sales"}),
        run.but(source=data.source.but(recipe=(older,))),
    ]
    same, *groups = [done(user, user.board.fit, data.id, run).judged_on for run in runs]
    assert same == groups[0]
    assert len(set(groups)) == 3
