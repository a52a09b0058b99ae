"""The teacher's laptop gets a new address in the middle of a class."""

from playwright.sync_api import expect

from tests.browser.driving import Student
from tests.pages.calling import ClassServer


def test_a_student_gets_back_in_at_a_new_address_and_is_told_of_removal(browser, tmp_path):
    with ClassServer(tmp_path / "home", "--workers", "1") as server:
        teacher, ann = Student(browser, server.url), Student(browser, server.url)
        ann.page.goto("/join")
        ann.page.get_by_label("Code").fill(server.code)
        ann.page.get_by_label("Nickname").fill("Ann")
        ann.page.get_by_role("button", name="Join").dblclick()
        code = ann.page.locator("#return-code").inner_text()

        offline = ann.page.locator("#offline")
        expect(offline).to_contain_text("address may have changed")
        ann.page.route("**/heartbeat", lambda request: request.abort())
        expect(offline).to_be_visible()
        assert code not in offline.inner_html()
        offline.get_by_role("button", name="Show my return code").click()
        expect(offline).to_contain_text(code)
        ann.page.evaluate("""() => {
            dash_clientside.set_props("busy", { hidden: false });
            document.getElementById("page").style.height = "300vh";
            scrollTo(0, 600);
        }""")
        upper, lower = (bar.bounding_box() for bar in (offline, ann.page.locator("#busy")))
        assert 0 < upper["y"] < round(upper["y"] + upper["height"]) <= round(lower["y"])
        ann.page.unroute("**/heartbeat")

        ann.page.goto(f"http://localhost:{server.port}/")  # where her cookie does not count
        ann.page.get_by_label("Code").fill(server.code)
        ann.page.get_by_label("Nickname").fill("ann")
        ann.page.keyboard.press("Enter")
        ann.page.get_by_role("button", name="ask my teacher").click()
        number = ann.page.locator("#request-number").inner_text()
        ann.page.reload()
        page = teacher.open(server.link)
        page.get_by_role("button", name=f"Let in Ann, number {number}").dblclick()
        expect(ann.page.locator("#return-code")).to_have_text(code)
        expect(page.locator(".requests")).to_have_count(0)

        ann.page.go_back()
        expect(ann.page.locator(".join-page")).to_contain_text("You are in already, as Ann")
        ann.page.get_by_role("link", name="Back to your class").click()
        page.locator("#roster-student").select_option(label="Ann")
        page.get_by_role("button", name="Remove student").click()
        expect(ann.page.locator(".join-page .alert")).to_contain_text("has removed you")

        requests = page.locator("chalk-requests").element_handle()
        page.get_by_text("End this class").click()
        page.get_by_role("button", name="End class").click()
        expect(page.locator("#page")).to_contain_text("There is no class yet")
        assert not requests.evaluate("(panel) => panel.refresh()")  # as its timer does once more
        teacher.settle()
        assert not page.locator("#toast").is_visible()
        assert not teacher.problems
        for who in (teacher, ann):
            who.context.close()
