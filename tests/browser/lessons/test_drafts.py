import pytest
from playwright.sync_api import expect

from tests.browser.lessons.test_by_hand import press

LESSONS = [
    ("/trees", "Start from the fitted tree", ".node", "Maximum depth", "Splits made by hand"),
    (
        "/decision-list",
        "Start from the fitted list",
        ".segments tbody tr",
        "Most segments",
        "Segments made by hand",
    ),
]


@pytest.mark.parametrize(("path", "start", "part", "limit", "keep"), LESSONS)
def test_hand_made_work_outlasts_a_slip_and_a_refit(student, path, start, part, limit, keep):
    page = student.open(path)
    parts, result = page.locator(f".builder {part}"), page.locator(f".report {part}")
    student.set(limit, 2)
    student.fit()
    press(student, start)
    expect(parts).to_have_count(size := result.count())

    box = page.locator(".builder form input").first
    box.fill("4o")
    box.press("Enter")
    expect(page.locator(".builder .notice")).to_contain_text("4o")
    expect(box).to_have_value("4o")

    student.set(limit, 1)
    student.fit()
    expect(result).not_to_have_count(size)
    expect(parts).to_have_count(size)

    press(student, "Put it on the board")
    page.locator(".builder").get_by_role("link", name="by hand").click()
    expect(result).to_have_count(size)
    student.set("Seed", 5)
    student.fit()
    expect(result).to_have_count(size)
    student.set(keep, False)
    student.fit()
    expect(result).not_to_have_count(size)
