"""Lesson 1 and the clusters lesson, as a student does them."""

import pandas as pd
from playwright.sync_api import expect


def start(student, title):
    student.page.get_by_role("link", name="Add a step").click()
    student.page.locator(".tile", has_text=title).click()
    expect(student.page.locator("#step-state")).to_have_text("not saved yet")
    student.settle()


def save(student):
    student.page.locator("#step-save").click()
    expect(student.page.locator("#step-state")).to_have_text("")
    student.settle()


def add(student, title, **settings):
    start(student, title)
    for name, value in settings.items():
        student.set(name, value)
    save(student)
    return student.page.locator("#step-effect")


def go(student, tab):
    student.page.locator(".page-heading").get_by_role("link", name=tab).click()
    student.settle()


def press(student, name):
    student.page.get_by_role("button", name=name).click()
    student.settle()


def test_a_broken_step_is_named_and_loses_nothing(student):
    page = student.open("/prepare?tab=recipe")
    add(student, "Derive a field", Name="total", Formula="local_minutes + long_distance_minutes")
    expect(add(student, "Bin numbers", Fields=["total"], Bins=4)).to_contain_text(
        "total_bin has 4 bins"
    )

    press(student, "Move up: step 2")
    expect(page.locator(".steps .broken")).to_contain_text("1. Bin numbers")
    expect(page.locator("#step-effect")).to_contain_text(
        "Step 1 of the recipe (Bin numbers): The data has no field called “total”"
    )
    student.set("Bins", 3)
    save(student)
    press(student, "Move down: step 1")
    expect(page.locator("#step-effect")).to_contain_text("total_bin has 3 bins")

    press(student, "Switch off: step 2")
    expect(page.locator(".steps .off")).to_have_count(1)
    press(student, "Remove: step 2")
    expect(page.locator(".steps li")).to_have_count(1)
    press(student, "Undo")
    expect(page.locator(".steps .off")).to_have_count(1)
    press(student, "Undo")
    expect(page.locator(".steps .off")).to_have_count(0)

    page.locator("#bar-target").select_option("total_bin")
    student.settle()
    page.get_by_role("link", name="Clusters").click()
    student.settle()
    student.set("Clusters", 3)
    expect(student.fit()).to_contain_text("local_minutes goes into the target")
    page.locator("textarea").fill("2, Night owls")
    student.settle()
    expect(student.fit()).to_contain_text("2: Night owls")
    press(student, "Add the clusters as a field")
    expect(page.locator(".steps .chosen")).to_contain_text("3. K-means clusters")
    expect(page.locator("#step-effect")).to_contain_text("The 3 clusters")
    expect(page.locator("#step-effect")).to_contain_text("Night owls")


def test_the_exercises_on_the_churn_file(student, course):
    student.upload(course / "churn_rawdata.txt")
    page = student.open("/prepare?tab=audit")
    for remedy in (
        "Drop rows: CHURNED",
        "Impute: Est_Income",
        "Transform: LOCAL",
        "Bin: International",
    ):
        go(student, "Audit")
        press(student, remedy)
        page.locator("#step-effect .report").wait_for()
    expect(page.locator("#recipe-list")).to_contain_text("1,477 rows")
    add(student, "Derive a field", Name="LOGLOCAL", Formula="log(LOCAL + 3)")
    expect(add(student, "Find anomalies")).to_contain_text("Most anomalous rows")
    expect(add(student, "Balance classes", Method="Boost")).to_contain_text("to 1,746")
    student.set("Method", "Custom")
    page.get_by_label("InVol", exact=True).fill("3")
    expect(page.locator("#step-effect")).to_contain_text("to 1,217")
    save(student)

    page.get_by_text("Download the prepared data").click()
    with page.expect_download() as download:
        page.locator("#recipe-download").click()
    table = pd.read_csv(download.value.path())
    assert len(table) == 1477
    assert table[["Est_Income", "LOGLOCAL", "anomaly_index", "Partition"]].notna().all().all()

    go(student, "Explore")
    student.set("Field", "CHURNED")
    expect(page.locator("#explore-result tr", has_text="InVol")).to_contain_text("132")
    student.set("Rows", "Training only")
    expect(page.locator("#explore-result tr", has_text="InVol")).to_contain_text("276")


def test_the_exercises_on_the_customer_file(student, course):
    student.upload(course / "customer_dbase.sav")
    page = student.open("/prepare?tab=recipe")
    for title, first, last, expected in (
        ("Find anomalies", "longmon", "ebill", "Most anomalous rows"),
        ("Select features", "region", "news", "Of 127 candidates"),
    ):
        start(student, title)
        page.locator("#step-from").select_option(first)
        page.locator("#step-to").select_option(last)
        student.settle()
        save(student)
        expect(page.locator(".steps .chosen")).to_contain_text(first)
        expect(page.locator("#step-effect")).to_contain_text(expected)
