"""A derived target, unsaved edits and a broken recipe, as the pages show them."""

from playwright.sync_api import expect

from tests.browser.data.test_prepare import add, go, press


def test_the_pages_agree_and_no_edit_is_lost(student):
    page = student.open("/prepare?tab=audit")
    page.locator(".finding button").first.dblclick()
    page.locator("#step-effect .report").wait_for()
    student.settle()
    expect(page.locator(".steps li")).to_have_count(1)
    press(student, "Remove: step 1")

    go(student, "Recipe")
    add(student, "Derive a field", Name="heavy", Formula="local_minutes > 60")
    page.locator("#bar-target").select_option("heavy")
    student.settle()
    add(student, "Bin numbers", Fields=["age"], Bins=4)
    student.set("Bins", 7)
    press(student, "Switch off: step 1")
    expect(page.get_by_label("Bins", exact=True)).to_have_value("7")
    expect(page.locator("#step-state")).to_have_text("not saved yet")
    stand_in = page.locator("#bar-target").input_value()
    student.open("/trees")
    expect(page.locator("#build-target")).to_have_value(stand_in)
    student.open("/prepare?step=2")
    expect(page.get_by_label("Bins", exact=True)).to_have_value("7")
    press(student, "Discard changes")
    expect(page.get_by_label("Bins", exact=True)).to_have_value("4")
    press(student, "Switch on: step 1")

    student.open("/data")
    expect(page.locator(".ag-row", has_text="Goes into the target")).to_contain_text(
        "local_minutes"
    )
    expect(page.locator("#bar-target")).to_have_value("heavy")
    page.locator("#data-name").fill("Calls")
    page.keyboard.press("Enter")
    expect(page.locator("#bar-data")).to_contain_text("Calls")
    with page.expect_event("dialog") as asked:
        page.get_by_role("button", name="Delete").click()
    assert "“Calls”" in asked.value.message
