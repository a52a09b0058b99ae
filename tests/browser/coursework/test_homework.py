"""A teacher sets five questions on their own file, three students answer, and the server is killed."""

import csv
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from analytics.compose.example import example_frame
from tests.browser.driving import Student
from tests.pages.calling import ClassServer

NAMES = ["<b>Ann</b>", "=Bo", "Cy"]
ZONE = "Pacific/Auckland"  # the browsers', which is not the server's
SOLUTION = "The slope is the rise for each year"


def cards(who):
    return who.page.locator(".homework-question")


def tab(teacher, name):
    teacher.page.locator(".page-heading").get_by_role("link", name=name, exact=True).click()
    teacher.settle()


def ask(teacher, figure, number, way=None):
    figure.click()
    if way:
        teacher.page.get_by_label(way).check()
    teacher.page.locator("#ask-add").dblclick()
    expect(teacher.page.locator("#remark")).to_contain_text(f"question {number} of Homework 1")


def set_homework(teacher, path):
    page = teacher.page
    teacher.upload(path)
    teacher.open("/regression")
    teacher.fit()
    page.get_by_role("button", name="Ask about this").click()
    rmse = page.locator(".headline[data-score=RMSE] .value")
    ask(teacher, rmse, 1)
    ask(teacher, page.locator("tr:has(th:text-is('age')) td.askable").first, 2)
    ask(teacher, rmse, 3, "A goal")
    page.locator("#remark a").click()
    cards(teacher).nth(2).get_by_label("Score to reach").fill("250")
    page.get_by_role("button", name="Multiple choice").click()
    cards(teacher).nth(3).locator("textarea").nth(0).fill("Which rows <i>judge</i> a model?")
    cards(teacher).nth(3).locator("textarea").nth(1).fill("*Test rows\nTraining rows")
    page.get_by_role("button", name="Written answer").click()
    cards(teacher).nth(4).locator("textarea").nth(0).fill("What does the slope mean?")
    cards(teacher).nth(4).locator("textarea").nth(1).fill(SOLUTION)
    page.get_by_label("Tries").fill("2")
    page.get_by_label("Late work loses").fill("50")
    page.get_by_label("Late work loses").blur()
    teacher.settle()
    page.locator("#homework-check").click()
    expect(page.locator("#homework-findings")).to_contain_text("Tried on 20 variants")
    page.locator("#homework-release").click()
    page.locator("#extend-go").wait_for()


def start(browser, server, name):
    """Joins, fits the first question's model, and gives the figures for the first two."""
    student = Student(browser, server.url, timezone_id=ZONE)
    page, student.heard = student.page, []
    page.on("response", lambda own: "update-component" in own.url and student.heard.append(own))
    page.goto("/join")
    page.get_by_label("Code").fill(server.code)
    page.get_by_label("Nickname").fill(name)
    page.get_by_role("button", name="Join").click()
    page.locator("#news").get_by_role("button", name="Open").click()
    cards(student).first.get_by_role("button", name="Open these settings").click()
    page.locator("#build-fit").wait_for()
    student.fit()
    rmse = re.search(r"\d[\d.,]+", page.locator(".headline[data-score=RMSE] .value").inner_text())
    student.figures = rmse[0], page.locator("tr:has(th:text-is('age')) td").first.inner_text()
    page.get_by_role("link", name="Back to the questions").click()
    return student


def check(student, place, typed, said):
    cards(student).nth(place).locator("input").fill(typed)
    cards(student).nth(place).get_by_role("button", name="Check").dblclick()
    expect(cards(student).nth(place)).to_contain_text(said)


def test_homework_from_setting_to_the_gradebook(browser, tmp_path):
    frame = example_frame(400, 3)[["age", "income", "region", "spend"]]
    frame.rename(columns={"spend": "target"}).to_csv(tmp_path / "shop.csv", index=False)
    with ClassServer(tmp_path / "home", "--workers", "2") as server:
        teacher = Student(browser, server.url, timezone_id=ZONE)
        teacher.open(server.link)
        set_homework(teacher, tmp_path / "shop.csv")
        ann, bo, cy = students = [start(browser, server, name) for name in NAMES]
        assert len({student.figures for student in students}) == 3

        for place, figure in enumerate(ann.figures):
            check(ann, place, figure, f"Right: {figure}")
        cards(ann).nth(2).get_by_role("button", name="Submit").click()
        expect(cards(ann).nth(2)).to_contain_text("Reached")
        cards(ann).nth(3).get_by_label("Test rows").check()
        cards(ann).nth(4).locator("textarea").fill("It <b>rises</b>.")
        ann.page.reload()
        expect(cards(ann).nth(4)).to_contain_text("Saved")
        ann.page.locator("#paper-hand-in").click()
        expect(ann.page.locator("#paper-receipt")).to_contain_text("It <b>rises</b>.")

        copied = next(own.figures[1] for own in (ann, cy) if own.figures[1] != bo.figures[1])
        check(bo, 1, copied, "1 try left")
        check(bo, 1, "0.001", "0 tries left")
        expect(cards(bo).nth(1).get_by_role("button", name="Check")).to_be_disabled()
        cards(bo).nth(4).locator("textarea").fill("x")
        expect(cards(bo).nth(4)).to_contain_text("Saved")
        bo.settle()
        assert not any(SOLUTION in own.text() for own in bo.heard[-12:] if own.status == 200)

        tab(teacher, "Questions")
        past = datetime.now(ZoneInfo(ZONE)) - timedelta(minutes=30)
        teacher.page.get_by_label("Due", exact=True).fill(f"{past:%Y-%m-%dT%H:%M}")
        tab(teacher, "Students")
        for name in NAMES[:2]:  # so that only Cy's work is late
            teacher.page.locator("#extend-student").select_option(label=name)
            teacher.page.locator("#extend-go").click()
            expect(teacher.page.locator("#remark")).to_contain_text(f"{name} has until")
            teacher.settle()
        check(cy, 0, cy.figures[0], "late")

        tab(teacher, "Mark")
        expect(teacher.page.locator("#marking-beside")).to_contain_text(f"{NAMES[0]}: Linear")
        for keys in ("0", ".", "5", "Tab", *"Units", "Enter", "Alt+1", "Control+a", "0", "Enter"):
            teacher.page.keyboard.press(keys)
        expect(teacher.page.locator("chalk-marking output")).to_have_text(["Saved", "Saved", ""])
        assert not [problem for who in (teacher, *students) for problem in who.problems]
        for who in (teacher, *students):
            assert who.page.locator("#page b:text-is('Ann'), #page i:not(.bi)").count() == 0
        server.process.kill()

    with ClassServer(tmp_path / "home", "--workers", "1", port=server.port):
        teacher.open("/homework?tab=gradebook")
        with teacher.page.expect_download() as download:
            teacher.page.get_by_role("button", name="Moodle").click()
        with download.value.path().open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
    marks = {row["Full name"]: float(row["Homework 1"]) for row in rows}
    assert marks == {NAMES[0]: 4.5, f"'{NAMES[1]}": 0, NAMES[2]: 0.5}
    assert sum("Question 5: Units" in row.values() for row in rows) == 2
    for who in (teacher, *students):
        who.context.close()
