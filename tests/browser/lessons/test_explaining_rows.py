"""One prediction and many, explained under a tree, a regression, a network and a forest."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from analytics.compose.example import INPUTS, example_frame
from tests.browser.data.test_files import download

FRAME = example_frame()[[*INPUTS, "left"]].round(1)


def box(page, name):
    return page.locator(".row-editor .pairs label", has_text=name).locator("input, select")


@pytest.mark.parametrize(
    ("path", "method", "unit"),
    [
        ("/trees", None, "Percentage points"),
        ("/logistic", None, "Log odds"),
        ("/neural-nets", None, "Percentage points"),
        ("/ensembles", "Random forest", "Percentage points"),
    ],
)
def test_the_waterfall_follows_edits_and_ends_as_the_scored_file_does(
    student, tmp_path, path, method, unit
):
    FRAME.to_csv(table := tmp_path / "club.csv", index=False)
    student.upload(table)
    page = student.open(path)
    if method:
        student.set("Method", method)
    student.fit()
    page.locator("#score-reasons").check()
    scored = pd.read_csv(download(student, tmp_path, page.locator("#score-go").click))
    row = scored.iloc[6]

    answer = student.probe("Explain one prediction")
    student.set("Row", 7)
    expect(box(page, "age")).to_have_value(f"{row.age:g}")
    expect(box(page, "region")).to_have_value(row.region)
    expect(answer.locator(".waterfall thead")).to_contain_text(unit)
    end = answer.locator(".waterfall .reached").last
    before = end.inner_text()
    assert float(before[:-1]) == pytest.approx(100 * row.p_yes, abs=0.06)
    assert row.reason_1.startswith(answer.locator(".waterfall tbody th").nth(1).inner_text())

    box(page, "age").fill("20" if row.p_yes > 0.5 else "70")
    expect(answer).to_contain_text(f"Before the edits it gave {before}")
    expect(end).not_to_have_text(before)
    box(page, "age").fill("old")
    expect(answer.locator(".alert")).to_contain_text(re.compile("age.*old"))
    page.locator("#row-undo").click()
    expect(end).to_have_text(before)

    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    swarm = student.probe("Explain many predictions").locator(".swarm").first
    expect(swarm.locator("strong")).to_have_text("age")
    expect(swarm.locator("circle")).to_have_count((scored.partition == "Test").sum().item())
    assert page.evaluate("document.documentElement.scrollWidth") == 390
