"""A cut-off that is chosen on the page decides everywhere."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from analytics.compose.example import INPUTS, example_frame
from tests.browser.driving import ROOT

FRAME = example_frame(500, 3)[[*INPUTS, "left"]].dropna().round(3)


def download(page, button, path):
    with page.expect_download() as started:
        button.click()
    started.value.save_as(path)
    return path


@pytest.fixture
def page(student, tmp_path):
    FRAME.to_csv(tmp_path / "members.csv", index=False)
    student.upload(tmp_path / "members.csv")
    return student.page


@pytest.mark.parametrize(
    ("method", "has_sql"),
    [
        ("CART", True),
        ("Logistic regression", True),
        ("Multilayer perceptron", False),
        ("Random forest", False),
    ],
)
def test_a_cut_off_reaches_the_page_the_file_the_query_and_the_script(
    student, page, tmp_path, method, has_sql
):
    student.open("/evaluation")
    student.set("Method", method)
    student.set("Target", "left")
    student.fit()
    answer = student.probe("Move the cut-off")
    page.locator("#probe-body").get_by_role("textbox").first.fill("0.25")
    answer.get_by_role("button", name="Use this cut-off (0.25)").click()
    expect(page.locator(".readings").first).to_contain_text("at least 0.25")
    student.open("/evaluation")

    scored = pd.read_csv(download(page, page.locator("#score-go"), tmp_path / "scored.csv"))
    assert (scored.prediction == np.where(scored.p_yes >= 0.25, "yes", "no")).all()
    assert scored.p_yes.between(0.25, 0.5).any()
    test = scored[scored.partition.str.lower() == "test"]
    cells = (
        student.tab("Performance")
        .locator("figure", has_text="Confusion matrix, test rows")
        .locator(".shaded")
    )
    (tn, fp), (fn, tp) = pd.crosstab(test.left, test.prediction).to_numpy()
    expect(cells).to_have_text(
        [f"{tn}true negative", f"{fp}false positive", f"{fn}false negative", f"{tp}true positive"]
    )
    if not has_sql:
        return
    query = download(
        page, page.get_by_role("button", name="SQL"), tmp_path / "model.sql"
    ).read_text("utf-8")
    with closing(sqlite3.connect(":memory:")) as database:
        FRAME.to_sql("data", database, index=False)
        assert list(pd.read_sql(query, database).prediction) == list(scored.prediction)
    script = download(
        page, page.get_by_role("button", name="Python script"), tmp_path / "script.py"
    )
    code = f"{script.read_text('utf-8')}\nmodel.predict(data).to_csv('again.csv')"
    setup = f"import sys; sys.path.insert(0, {str(ROOT)!r})\n"
    subprocess.run(
        [sys.executable, "-c", setup + code], cwd=tmp_path, check=True, capture_output=True
    )
    assert list(pd.read_csv(tmp_path / "again.csv").prediction) == list(scored.prediction)


def test_a_score_column_goes_on_the_board_and_gives_a_call_list(student, page, tmp_path):
    student.open("/board")
    page.locator("#board-add-score").click()
    expect(page.locator("#build-method")).to_have_value("existing_score")
    student.set("Target", "left")
    expect(page.locator("#build-inputs-row")).to_be_hidden()
    student.fit().get_by_role("button", name="age", exact=True).click()
    expect(page.locator(".readings").first).to_contain_text("Higher values of age mark “yes”")

    answer = student.probe("Call list")
    student.set("Take", "Within a budget")
    student.set("Budget", "52")
    student.set("From", "File: members.csv")
    expect(answer).to_contain_text(f"The list has 10 of {len(FRAME)} rows")
    calls = pd.read_csv(download(page, page.locator("#calls-download"), tmp_path / "calls.csv"))
    assert list(calls.age) == list(FRAME.age.nlargest(10))
    student.open("/board")
    expect(page.locator(".entry .name")).to_have_value("Existing score: age")
