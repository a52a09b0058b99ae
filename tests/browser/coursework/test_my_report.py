import io

import docx
from PIL import Image
from playwright.sync_api import expect

from tests.browser.driving import Student

ADD = {"role": "button", "name": "Add to my report"}


def add(student, card):
    before = student.page.request.post("/report/items").json()["html"]
    with student.page.expect_response("**/report/snapshots") as answered:
        card.get_by_role(**ADD).first.dblclick()
    assert answered.value.json() == {"is_new": True}
    after = student.page.request.post("/report/items").json()["html"]
    assert after.count("<li") == before.count("<li") + 1


def test_a_report_is_gathered_on_a_dark_phone_then_written_and_downloaded(browser, server):
    student = Student(browser, server.url, "dark")
    page = student.open("/trees?tab=build")
    student.set("Maximum depth", 1)
    student.fit()
    page.get_by_role("button", name="Keep and compare").click()
    student.settle()
    student.set("Maximum depth", 2)
    result = student.fit()
    data = page.locator("#bar-data option:checked").inner_text()
    student.set("Maximum depth", 3)  # the result is now stale, and still of depth 2

    page.set_viewport_size({"width": 375, "height": 700})
    add(student, result.locator(".summary"))
    add(student, result.locator(".kept .column").first)
    performance = student.tab("Performance")
    add(student, performance.locator(".block", has=page.locator("chalk-chart")).first)
    add(student, performance.locator(".block", has_text="Confusion matrix").first)
    shown = performance.locator("td.shaded").first.evaluate("cell => cell.firstChild.data")
    page.get_by_role("link", name="Open My report").click()

    rows = page.locator("chalk-report li")
    expect(rows).to_have_count(4)
    for row, depth in zip(rows.all(), (2, 1, 2, 2), strict=True):
        expect(row.locator(".origin")).to_contain_text(f"Data: {data} (")
        expect(row.locator(".origin")).to_contain_text(f"Model: “CART, maximum depth {depth}”.")
    picture = page.request.get(rows.nth(2).locator("img").get_attribute("src")).body()
    chart = Image.open(io.BytesIO(picture)).convert("L")
    assert chart.width > 1_800
    assert sum(chart.histogram()[245:]) > 0.8 * chart.width * chart.height  # white paper
    assert chart.crop((chart.width // 2, 0, *chart.size)).getextrema()[0] < 100  # with ink on it

    rows.nth(3).get_by_role("button", name="Move up").focus()
    for _ in range(2):
        page.keyboard.press("Enter")
    rows.nth(0).get_by_role("button", name="Insert a paragraph above").click()
    expect(page.get_by_role("textbox", name="Paragraph")).to_be_focused()
    page.keyboard.type("Depth <b>2</b> wins")
    page.reload()
    expect(page.get_by_role("textbox", name="Paragraph")).to_have_value("Depth <b>2</b> wins")
    expect(rows.nth(2)).to_contain_text("Confusion matrix")

    rows.nth(1).get_by_role("button", name="Remove").click()
    expect(rows).to_have_count(4)
    page.get_by_role("textbox", name="Title").fill("Two trees")
    with page.expect_download() as started:
        page.get_by_role("button", name="Word file").click()
    assert started.value.suggested_filename == "Two trees.docx"
    file = docx.Document(started.value.path())
    assert [own.text for own in file.paragraphs[:2]] == ["Two trees", "Depth <b>2</b> wins"]
    [table] = file.tables
    assert table.cell(1, 1).text.split()[0] == shown
    assert len(file.inline_shapes) == 2
    problems = list(student.problems)
    student.context.close()
    assert not problems
