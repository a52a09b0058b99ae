"""Cross-validated cards and sealed test rows, alone and in a class."""

import pytest
from playwright.sync_api import expect

from analytics.compose.example import INPUTS, example_frame
from tests.browser.driving import Student
from tests.pages.calling import ClassServer

LESSONS = {"/trees": None, "/logistic": None, "/neural-nets": None, "/ensembles": "Random forest"}


@pytest.fixture
def leavers(tmp_path):
    example_frame(300)[[*INPUTS, "left"]].to_csv(path := tmp_path / "leavers.csv", index=False)
    return path


def open_test_rows(who):
    who.page.locator(".seal-open summary").click()
    expect(who.page.locator(".seal-open")).to_contain_text("an honest score only once")
    who.page.get_by_role("button", name="Open them now").dblclick()
    expect(who.page.locator(".seal-state")).to_contain_text("were opened after")
    who.settle()


def test_cross_validating_sealing_comparing_and_opening(student, leavers):
    page, lead = student.page, student.page.locator(".headline .value").first
    student.upload(leavers)
    student.open("/trees")
    student.fit()
    unsealed = lead.inner_text()
    page.get_by_role("button", name="Cross-validate").click()
    folds = page.locator(".headline .beside", has_text="CV").first
    expect(folds).to_contain_text("±")
    figure = folds.locator("> span").last.inner_text()
    student.open("/trees")
    expect(folds).to_contain_text(figure)

    page.get_by_label("Keep test rows sealed").click()
    expect(lead).to_have_text(f"▲{figure}CV")
    expect(page.locator(".seal-state")).to_contain_text("1 earlier model had shown test figures")
    for path, method in LESSONS.items():
        student.open(path)
        if method:
            student.set("Method", method)
        result = student.fit()
        expect(lead).to_contain_text("CV")
        expect(result.locator(".readings")).to_contain_text("In cross-validation the model")
        expect(result.locator(".headlines")).not_to_contain_text("test")

    student.open("/board")
    expect(student.tab("Overview")).to_contain_text("a t test on the folds")
    names = page.locator(".entry .name").evaluate_all("all => all.map((one) => one.value)")
    assert len(names) == len(LESSONS)
    open_test_rows(student)
    expect(page.locator("#board-answer .readings")).to_contain_text("on the test rows")
    assert page.locator(".entry .name").evaluate_all("all => all.map((one) => one.value)") == names

    student.open("/trees")
    expect(lead).to_have_text(unsealed)
    student.set("Maximum depth", 1)
    student.fit()
    expect(page.locator(".seal-state")).to_contain_text(
        "3 sealed fits. This model was fitted afterwards"
    )


def test_a_teacher_seals_a_class(browser, leavers, tmp_path):
    with ClassServer(tmp_path / "home", "--workers", "1") as server:
        teacher, student = Student(browser, server.url), Student(browser, server.url)
        teacher.open(server.link)
        code = teacher.page.locator("#class-code").inner_text()
        teacher.page.get_by_label("Keep students' test rows sealed").click()
        teacher.upload(leavers)
        teacher.open("/class?tab=share").locator("#share-go").click()
        teacher.settle()

        student.page.goto("/join")
        student.page.get_by_label("Code").fill(code)
        student.page.get_by_label("Nickname").fill("Student A")
        student.page.get_by_role("button", name="Join").click()
        expect(student.page.locator("#page")).to_contain_text("You are Student A")
        student.open("/logistic")
        expect(student.fit().locator(".headline .value").first).to_contain_text("CV")
        expect(student.page.get_by_label("Your teacher keeps test rows sealed")).to_be_disabled()

        row = teacher.open("/class?tab=progress").locator("#progress tr", has_text="leavers.csv")
        expect(row).to_contain_text("sealed")
        open_test_rows(student)
        expect(student.page.locator(".headline .value").first).to_contain_text("test")
        expect(row).to_contain_text("opened after 1 fit")
        assert not teacher.problems + student.problems
        for someone in (teacher, student):
            someone.context.close()
