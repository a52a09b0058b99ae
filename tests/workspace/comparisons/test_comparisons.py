from functools import partial
from uuid import uuid4

import numpy as np
import pandas as pd
import pytest

from analytics import read_table
from analytics.compose.example import example_frame
from analytics.compose.run import Run, StepSpec
from analytics.evaluate.comparison import MetricsQuestion
from analytics.evaluate.groups.question import ByGroup
from analytics.workspace.comparisons.questions import ComparisonScope, ask_board
from analytics.workspace.user import User
from data.credit import applicants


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


def test_by_group_takes_fields_that_a_recipe_drops_changes_or_makes(workspace):
    user, frame = User(workspace, uuid4().hex), applicants(600)
    frame.loc[::5, "age"] = np.nan
    data = done(user, user.datasets.add, "loans", frame.copy)
    other = done(user, user.datasets.add, "later", partial(frame.head, 90))
    recipe = (
        StepSpec(step="derive", options={"name": "owes", "formula": "debt_percent > 40"}),
        StepSpec(step="impute"),
        StepSpec(step="drop_fields", options={"fields": ["group"]}),
    )
    runs = [
        Run(source=source, method="logistic", target="default")
        for source in (data.source, data.source.but(recipe=recipe))
    ]
    ids = [done(user, user.board.fit, data.id, run).id for run in runs]
    tested = frame.iloc[user.board.predictions(ids[0]).part("test").rows]

    def sizes(ids, rows=None, **options):
        report = done(user, ask_board, user, ids, ByGroup(**options), ComparisonScope(rows=rows))
        return report.tables["Figures by group"].Rows.droplevel(0).to_dict()

    assert sizes(ids[1:], field="group") == tested.group.value_counts().to_dict()
    assert sizes(ids[1:], other.id, field="group") == frame.group[:90].value_counts().to_dict()
    assert min(sizes(ids, field="owes").values()) == (tested.debt_percent > 40).sum()
    assert sizes(ids, field="age")["(missing)"] == tested.age.isna().sum()
    assert "(missing)" not in sizes(ids, field="age", values="prepared")
