import pytest
from playwright.sync_api import expect

from analytics.compose.example import example_frame
from tests.browser.driving import Server, Student
from tests.browser.touring import go

MARKUP = "<img src=x onerror=alert(1)> a.b"


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "members.csv"
    frame = example_frame().drop(columns=["plan", "spend"]).rename(columns={"age": MARKUP})
    frame.to_csv(path, index=False)
    return path


def fit_both_and_compare(student):
    for lesson in ("/trees", "/logistic"):
        go(student, lesson)
        expect(student.fit()).to_contain_text("test rows")
    go(student, "/board")
    page = student.page
    expect(student.tab("Models").locator(".column")).to_have_count(2)
    expect(student.tab("Overview").locator(".scoreboard .model")).to_have_count(2)
    expect(page.locator("chalk-chart[data-drawn]").first).to_be_visible()
    return page


@pytest.mark.parametrize(
    ("file", "rows"),
    [("RiskTrain.txt", 737), ("churn_rawdata.txt", 444), ("customer_dbase.sav", 1500)],
)
def test_the_courses_files(student, course, file, rows):
    student.upload(course / file)
    page = fit_both_and_compare(student)
    assert (
        float(page.locator(".scoreboard tr", has_text="AUC").locator(".judged").last.inner_text())
        > 0.7
    )
    go(student, "/logistic")
    expect(page.locator(".readings")).to_contain_text(f"On {rows:,} test rows")


def test_work_survives_a_restart_and_stays_private(browser, tmp_path, table):
    with Server(tmp_path / "home", "--workers", "1") as server:
        student = Student(browser, server.url)
        student.upload(table)
        fit_both_and_compare(student)
        go(student, "/trees")
        student.set("Maximum depth", 2)
    with Server(tmp_path / "home", "--workers", "1", port=server.port):
        expect(student.open("/board").locator(".entry")).to_have_count(2)
        go(student, "/trees")
        page = student.page
        expect(page.locator(".setting", has_text="Maximum depth").locator("input")).to_have_value(
            "2"
        )
        expect(page.locator(".tree")).to_contain_text(MARKUP)
        outsider = Student(browser, server.url)
        assert "members" not in outsider.context.request.get("/").text()
        expect(outsider.open("/board").locator(".entry")).to_have_count(0)
        for someone in (student, outsider):
            someone.context.close()


def test_rename_reopen_and_remove(student):
    student.open("/trees")
    for depth in (1, 3):
        student.set("Maximum depth", depth)
        student.fit()
    go(student, "/board")
    page = student.page
    expect(student.tab("Settings")).to_contain_text("Maximum depth")
    page.locator(".entry .name").last.fill(MARKUP)  # the newest is listed first
    page.keyboard.press("Enter")
    expect(page.locator(".scoreboard .model").first).to_have_text(MARKUP)
    page.locator(".entry .name").first.fill("Deeper")
    page.locator(".entry").get_by_role("checkbox").first.click()  # which also ends the typing
    expect(page.locator(".scoreboard .model")).to_have_count(1)
    page.get_by_title("Open in its lesson").last.click()
    expect(page.locator(".setting", has_text="Maximum depth").locator("input")).to_have_value("1")
    go(student, "/board")
    page.get_by_title("Remove").last.click()
    expect(page.locator(".entry")).to_have_count(1)
    expect(page.locator(".entry .name")).to_have_value("Deeper")


def test_fields_and_partition_reach_the_fit(student, table):
    student.upload(table)
    page = student.page
    for name in ("sales", "months"):
        page.locator(".ag-row", has_text=name).get_by_role("checkbox").check()
    page.locator("#fields-role").select_option("none")
    expect(page.locator(".ag-row", has_text="sales").locator("[col-id=role]")).to_have_text("none")
    page.locator(".ag-row", has_text="region").locator("[col-id=level]").click()
    page.locator(".ag-cell .ag-picker-field-wrapper").click()
    page.get_by_role("option", name="continuous").last.click()
    expect(page.locator("#fields-problem")).to_contain_text("region holds text")
    student.open("/data?tab=partition")
    student.set("Test rows (%)", 50)
    expect(student.open("/logistic").locator(".input-picker")).to_contain_text("5 selected")
    student.set("Inputs", ["income", "region"])
    result = student.fit()
    expect(result).to_contain_text("On 12")
    expect(result.locator("h2")).to_contain_text("2 inputs")


def test_bad_files_and_settings_are_explained(student, tmp_path):
    (empty := tmp_path / "empty.sav").write_text("not SPSS")
    page = student.open("/data")
    with page.expect_file_chooser() as chooser:
        page.locator(".drop-zone").click()
    chooser.value.set_files(empty)
    expect(page.locator("#upload-status")).to_contain_text("SPSS")
    go(student, "/trees")
    student.set("Maximum depth", "deep")
    expect(student.fit()).to_contain_text("“Maximum depth” (max_depth) must be a whole number")


def test_foreign_hosts_and_origins_are_refused(student):
    request = student.context.request
    assert request.get("/", headers={"Host": "elsewhere.example"}).status == 400
    assert (
        request.post(
            "/upload?name=a.csv", data="a\n1", headers={"Origin": "http://elsewhere.example"}
        ).status
        == 403
    )
