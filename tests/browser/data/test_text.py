"""Free text, new names and a table of new values, as a student uses them."""

import pandas as pd
from playwright.sync_api import expect

from data.shop import customers
from tests.browser.data.test_prepare import go, press, save, start


def test_from_comments_to_a_model(student, tmp_path):
    zones = {"area": ["east", "west", "north", "south"], "zone": ["side", "side", "end", "end"]}
    pd.DataFrame(zones).to_csv(tmp_path / "zones.csv", index=False)
    (shop := customers()).to_csv(tmp_path / "shop.csv", index=False)
    student.upload(tmp_path / "zones.csv")
    student.upload(tmp_path / "shop.csv")
    page = student.open("/prepare?tab=audit")
    press(student, "Use its words: comment")
    expect(page.locator("#step-effect")).to_contain_text("Marking words of comment")
    page.locator(".word-groups").get_by_role("button", name="slow", exact=True).click()
    having = shop.comment.str.contains("slow").sum()
    expect(page.locator("#explore-result")).to_contain_text(f"{having} of {len(shop):,} rows")

    go(student, "Recipe")
    start(student, "Recode from a table")
    student.set("Field", "region")
    page.get_by_text("Take the table from another data set").click()
    student.set("Data set", "zones.csv")
    press(student, "Copy the pairs")
    expect(page.locator("#step-effect")).to_contain_text("region is a flag field")
    save(student)

    start(student, "Rename fields")
    page.locator("#step-form").get_by_label("would_recommend").fill("happy")
    student.settle()
    save(student)
    expect(page.locator("#bar-target")).to_have_value("happy")
    press(student, "Undo")
    expect(page.locator("#bar-target")).to_have_value("would_recommend")
    press(student, "Redo")
    student.open("/trees")
    expect(student.fit()).to_contain_text("comment: ")
    expect(page.locator("#bar-target")).to_have_value("happy")
