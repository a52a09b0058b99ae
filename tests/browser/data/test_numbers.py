"""Numbers typed into real boxes."""

from playwright.sync_api import expect


def test_boxes_and_sliders_keep_what_is_typed(student):
    page = student.open("/logistic")
    student.set("Seed", "1,000")
    student.set("Tolerance", "tiny")
    expect(student.fit()).to_contain_text("(tolerance) must be a number that is at least 1e-12")
    student.set("Tolerance", "0,001")
    student.fit()
    answer = student.probe("Move the cut-off")
    box, slider = (page.locator("#probe-body").get_by_role(role) for role in ("textbox", "slider"))
    box.fill("87,9%")
    expect(answer).to_contain_text("at 0.879,")
    box.blur()
    expect(slider).to_have_attribute("aria-valuenow", "0.879")
    expect(box).to_have_value("87,9%")
    slider.press("Home")
    expect(box).to_have_value("0")
    expect(answer).to_contain_text("at 0,")
