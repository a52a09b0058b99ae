import pandas as pd
from playwright.sync_api import expect

from analytics.compose.example import example_frame


def choose(student, button, path):
    with student.page.expect_file_chooser() as chooser:
        student.page.locator(button).click()
    chooser.value.set_files(path)


def download(student, folder, action):
    with student.page.expect_download() as started:
        action()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def test_from_an_ambiguous_file_to_results_taken_away(student, browser, tmp_path):
    frame = example_frame().drop(columns=["plan", "spend"]).assign(day="01/02/2024")
    frame.loc[:3, "member"] = "YES"
    frame.to_csv(table := tmp_path / "club.csv", index=False)
    page = student.open("/data")
    choose(student, ".drop-zone", table)
    expect(page.locator("#reading-status")).to_contain_text("“01/02/2024” in day")
    student.set("Date order", "Day, month, year")
    page.locator("#reading-go").click()
    page.get_by_role("button", name="Merge spellings in member").click()
    expect(page.locator(".notice", has_text="spellings merged into “yes”")).to_be_visible()
    expect(page.locator(".notice", has_text="day first")).to_be_visible()

    student.open("/logistic")
    student.fit()
    frame.drop(columns=["left", "day"]).head(7).to_csv(later := tmp_path / "new.csv", index=False)
    scored = download(student, tmp_path, lambda: choose(student, "[data-upload=score]", later))
    assert (scored.name, len(pd.read_csv(scored).confidence)) == ("new scored.csv", 7)
    expect(page.locator("#bar-data option:checked")).to_have_text("club.csv")
    link = page.locator("#score-status a").get_attribute("href")
    outsider = browser.new_context(base_url=page.url)
    assert outsider.request.get(link).status == 404
    outsider.close()

    report = download(
        student, tmp_path, page.get_by_role("button", name="Report", exact=True).click
    )
    work = download(student, tmp_path, student.open("/data").locator("#workspace-save").click)
    choose(student, ".drop-zone", work)
    expect(page.locator("#board-count")).to_have_text("2")
    student.settle()

    student.context.set_offline(True)
    page.goto(report.as_uri())
    expect(page.locator("chalk-chart[data-drawn]").first).to_be_visible()
    expect(page.locator("h3", has_text="How it was fitted")).to_be_visible()
