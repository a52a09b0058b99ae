"""Two tabs, the Back button, data that changes under a fit, and a lost connection."""

from playwright.sync_api import expect

from analytics.compose.example import example_frame


def chosen(page, id):
    return page.locator(f"#{id} option:checked")


def test_a_stale_page_or_result_is_never_shown_as_current(student, tmp_path):
    for name in ("first.csv", "second.csv"):
        example_frame(seed=len(name))[["age", "income", "member", "left"]].to_csv(
            tmp_path / name, index=False
        )
        student.upload(tmp_path / name)
    page = student.open("/logistic")
    other = student.context.new_page()
    other.goto("/data")

    # The other tab switches data. This one's fit and its target still go to the data that it shows.
    other.locator("#bar-data").select_option(label="first.csv")
    expect(other.locator("#data-name")).to_have_value("first.csv")
    expect(student.fit()).to_contain_text("was fitted to second.csv, not to the data now chosen")
    with other.expect_response("**/heartbeat"):
        other.evaluate("dispatchEvent(new Event('blur'))")
    page.locator("#build-target").select_option("member")
    expect(chosen(page, "build-target")).to_have_text("member")
    expect(chosen(page, "bar-data")).to_have_text("second.csv")
    expect(page.locator("#build-result .report")).to_have_count(0)
    other.evaluate("dispatchEvent(new Event('focus'))")
    expect(other.locator("#data-name")).to_have_value("second.csv")
    expect(other.locator("#remark")).to_contain_text("another tab")

    # Back returns to a result only while it is still about the current data.
    student.settle()
    expect(student.fit()).not_to_contain_text("as it was then")
    page.get_by_role("link", name="Data", exact=True).click()
    page.locator("#data-name").wait_for()
    page.go_back()
    expect(page.locator("#build-result .report")).to_be_visible()
    page.go_forward()
    page.locator("#data-name").wait_for()
    page.locator("#bar-data").select_option(label="first.csv")
    expect(page.locator("#data-name")).to_have_value("first.csv")
    page.go_back()
    expect(chosen(page, "build-target")).to_have_text("left")
    expect(page.locator("#build-result .report")).to_have_count(0)

    # A model removed in one tab leaves the other's board.
    page.locator("#top-bar").get_by_role("link", name="Board").click()
    expect(page.locator(".entry")).to_have_count(2)
    with page.expect_response("**/heartbeat?board"):
        page.evaluate("dispatchEvent(new Event('blur'))")
    other.on("dialog", lambda dialog: dialog.accept())
    other.locator("#top-bar").get_by_role("link", name="Board").click()
    other.get_by_title("Remove").first.click()
    expect(other.locator(".entry")).to_have_count(1)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator(".entry")).to_have_count(1)
    page.go_back()
    page.locator("#build-fit").wait_for()

    student.settle()
    assert not student.problems
    student.context.set_offline(True)
    page.locator("#build-fit").click()
    expect(page.locator("#offline")).to_be_visible()
    student.context.set_offline(False)
    expect(page.locator("#remark")).to_contain_text("The server is back")
    expect(page.locator("#offline")).to_be_hidden()
    student.problems.clear()  # the failed requests


def test_a_slow_recipe_says_so_and_can_be_stopped_and_switched_off(student, server, tmp_path):
    example_frame(seed=41).to_csv(tmp_path / "slow.csv", index=False)
    student.upload(tmp_path / "slow.csv")
    page = student.open("/prepare?add=impute")
    page.locator("#step-save").click()
    expect(page.locator(".steps li")).to_have_count(1)
    student.open("/data")
    with server.frozen_workers():
        page.locator("#bar-target").select_option("member")
        expect(page.locator("#busy")).to_contain_text("Running the recipe")
        expect(page.locator("#data-name")).to_be_hidden()
        page.reload()
        page.locator("#busy").get_by_role("button", name="Cancel").click()
    expect(page.locator("#top-bar")).to_contain_text("The recipe did not finish. Cancelled.")
    expect(page.locator("#busy")).to_be_hidden()
    page.get_by_role("link", name="Open the recipe").click()
    page.get_by_role("button", name="Switch off").click()
    expect(page.locator(".steps li.off")).to_have_count(1)
    expect(chosen(page, "bar-target")).to_have_text("member")
