"""A student reads the code under a result, changes a setting, and runs the download."""

import subprocess
import sys
import zipfile

from playwright.sync_api import expect

from analytics.compose.example import example_frame


def test_the_code_follows_the_model_and_gives_its_figures(student, tmp_path):
    frame = example_frame(300)[["age", "income", "region", "left"]]
    frame.rename(columns={"age": "<b>age</b>"}).to_csv(tmp_path / "members.csv", index=False)
    student.upload(tmp_path / "members.csv")
    page = student.open("/neighbours")
    for k in (5, 9):
        student.set("Neighbours (k)", k)
        expect(page.get_by_text("Show the code")).to_be_hidden()
        student.fit()
        page.get_by_text("Show the code").click()
        expect(page.locator(".listing pre")).to_contain_text(f"n_neighbors={k}")
    expect(page.locator(".listing pre")).to_contain_text('"<b>age</b>"')

    student.context.grant_permissions(["clipboard-read"])
    page.locator(".listing").get_by_role("button", name="Copy").click()
    with page.expect_download() as download:
        page.locator(".code-panel").get_by_role("button", name="Script").click()
    zipfile.ZipFile(download.value.path()).extractall(tmp_path)
    assert page.evaluate("navigator.clipboard.readText()") == (tmp_path / "analysis.py").read_text(
        "utf-8"
    )
    printed = subprocess.check_output([sys.executable, "analysis.py"], cwd=tmp_path, text=True)
    accuracy = float(printed.split()[1])
    expect(page.locator("[data-score=Accuracy] .value")).to_contain_text(f"{accuracy:.1%}")
