"""The sidebar, arranging the lessons by mouse, keyboard and finger, and the pages on a phone."""

from playwright.sync_api import expect

from tests.browser.driving import Student
from tests.browser.touring import assert_accessible, go
from tests.pages.calling import ClassServer

PHONE = {"width": 390, "height": 800}
OVERFLOWS = "(it) => it.scrollWidth > it.clientWidth || it.scrollHeight > it.clientHeight"
MISFITS = """() => [
    document.documentElement.scrollWidth > innerWidth && "the page scrolls sideways",
    ...[...document.querySelectorAll(".btn:not(.guide *)")]
        .filter((button) => button.offsetHeight > 48).map((button) => `${button.textContent} is crushed`),
].filter(Boolean)"""


def middle(locator):
    box = locator.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def test_the_sidebar_fits_a_laptop_and_keeps_its_active_link_in_view(student):
    page = student.open("/cox")
    for height in (768, 650):
        page.set_viewport_size({"width": 1366, "height": height})
        assert not page.locator(".sidebar").evaluate(OVERFLOWS)
    assert not any(link.evaluate(OVERFLOWS) for link in page.locator(".sidebar .nav-link").all())
    page.set_viewport_size({"width": 1366, "height": 400})
    student.open("/cox")
    expect(page.locator(".sidebar .active")).to_be_in_viewport(ratio=1)
    expect(page).to_have_title("Cox regression · Chalkfit")


def test_arranging_by_keyboard_mouse_and_finger(student):
    page = student.open("/arrange")
    links, handles = page.locator("#sidebar-lessons > a"), page.locator(".arranger .handle")
    page.get_by_role("button", name="Move up: Decision trees").focus()
    for place in (2, 1):
        page.keyboard.press("Enter")
        expect(links.nth(place)).to_have_text(f"{place + 1}Decision trees")
    expect(page.locator(".sidebar .group")).to_have_count(5)

    page.mouse.move(**middle(handles.last))
    page.mouse.down()
    page.mouse.move(400, middle(handles.first)["y"] - 5, steps=4)
    page.mouse.up()
    expect(links.first).to_have_text("1Cox regression")
    expect(page.locator(".sidebar .group")).to_have_text("Lessons")

    touch, start, end = student.context.new_cdp_session(page), *map(middle, handles.all()[:3:2])
    end["y"] += 5
    for kind, points in (("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])):
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    expect(links.nth(2)).to_have_text("3Cox regression")

    page.get_by_role("checkbox", name="Support vectors").uncheck()
    expect(links).to_have_count(18)
    page.get_by_role("button", name="The Modeler course's order").click()
    expect(links.nth(1)).to_have_text("2Principal components")
    assert_accessible(page)
    student.open("/svm")
    expect(page).to_have_title("Support vectors · Chalkfit")
    expect(links).to_have_count(18)

    go(student, "/")
    for _ in ("light", "dark"):
        page.add_style_tag(content="* { transition: none !important }")
        assert_accessible(page)
        page.locator(".theme-toggle").click()
    page.get_by_role("link", name="Arrange the lessons").click()
    page.get_by_role("button", name="Show all").click()
    expect(links).to_have_count(19)
    page.get_by_role("button", name="Teaching order").click()
    expect(links.nth(1)).to_have_text("2Linear regression")


def test_a_class_and_the_pages_round_the_lessons_fit_a_phone(browser, tmp_path):
    with ClassServer(tmp_path / "home", "--workers", "1") as server:
        teacher, student = Student(browser, server.url), Student(browser, server.url)
        for who in (teacher, student):
            who.page.set_viewport_size(PHONE)
        student.page.goto("/join")
        assert student.page.evaluate(MISFITS) == []
        student.page.get_by_label("Code").fill(server.code)
        student.page.get_by_label("Nickname").fill("Maximiliana Featherstonehaugh")
        student.page.get_by_role("button", name="Join").click()
        teacher.open(server.link)
        teacher.open("/trees")
        teacher.open("/class?tab=challenge").locator("#challenge-start").click()
        teacher.page.locator(".leaderboard").wait_for()
        student.page.locator(".news").wait_for()
        assert student.page.evaluate(MISFITS) == []

        student.open("/trees")
        student.fit()
        student.open("/class?tab=challenge").locator("#submit-go").click()
        expect(student.page.locator("#submit-status")).to_contain_text("Public score")
        teacher.page.get_by_role("button", name="Reveal").click()
        expect(student.page.locator(".leaderboard")).to_contain_text("Private")
        assert student.page.evaluate(MISFITS) == []

        for path in ("/", "/arrange", "/class", "/data", "/prepare", "/guide"):
            tabs = teacher.open(path).locator("#page .tab-list > a")
            assert teacher.page.evaluate(MISFITS) == [], path
            for tab in tabs.all()[1:]:
                tab.click()
                expect(tab).to_have_class("active")
                teacher.settle()
                assert teacher.page.evaluate(MISFITS) == [], teacher.page.url
        for who in (teacher, student):
            assert not who.problems
            who.context.close()
