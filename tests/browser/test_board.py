"""The board's list of models."""

from playwright.sync_api import expect


def test_the_remove_dialog_has_the_name_just_typed(student):
    page, asked = student.open("/trees"), []
    page.on("dialog", lambda dialog: asked.append(dialog.message))
    student.fit()
    student.open("/board")
    page.locator(".entry .name").fill("Kept")
    page.keyboard.press("Enter")
    expect(page.locator(".column > header > strong")).to_have_text("Kept")
    expect(page.get_by_label("Compare Kept")).to_be_checked()
    page.locator(".entry .name").fill("Spare")
    page.get_by_title("Remove").click(delay=80)
    expect(page.locator(".entry")).to_have_count(0)
    assert asked == ["Remove “Spare” from the board?"]
