"""A teacher and three students, through share, fit, submit and reveal. Names are full of markup."""

import csv

import pytest
from playwright.sync_api import expect

from analytics.compose.example import example_frame
from tests.browser.driving import Student
from tests.pages.calling import ClassServer

NAMES = ["<img src=x onerror=alert(1)>", "=1+1 <b>Bo</b>", "[Cy](//x.invalid)"]
TARGET = "<i>left</i>"


@pytest.fixture
def classroom(tmp_path):
    with ClassServer(tmp_path / "home", "--workers", "2") as running:
        yield running


def go(who, name):
    who.page.get_by_role("link", name=name).first.click()
    who.settle()


def to_challenge(who):
    who.page.locator(".sidebar a[href='/class']").click()
    who.page.locator("#page").get_by_role("link", name="Challenge").click()
    who.settle()


def is_plain(who):
    return who.page.locator("img[src=x], #page b, #page i:not(.bi), a[href*=invalid]").count() == 0


def test_a_class_from_joining_to_the_reveal(browser, classroom, tmp_path):
    frame = example_frame(400).rename(columns={"left": TARGET, "age": "<b>age</b>"})
    frame[["<b>age</b>", "income", "region", TARGET]].to_csv(tmp_path / "leavers.csv", index=False)
    teacher = Student(browser, classroom.url)
    teacher.open(classroom.link)
    code = teacher.page.locator("#class-code").inner_text()

    students = [Student(browser, classroom.url, scheme) for scheme in ("light", "dark", "light")]
    for student, name in zip(students, NAMES, strict=True):
        student.page.goto("/trees")
        student.page.get_by_label("Code").fill(code.lower())
        student.page.get_by_label("Nickname").fill(name)
        student.page.get_by_role("button", name="Join").click()
        expect(student.page.locator("#page")).to_contain_text(f"You are {name}")
    expect(teacher.page.locator("#roster")).to_contain_text("3 here")
    assert set(teacher.page.locator(".roster li").all_inner_texts()) == set(NAMES)

    teacher.upload(tmp_path / "leavers.csv")
    to_challenge(teacher)
    expect(teacher.page.locator("#challenge-target")).to_have_value(TARGET)
    teacher.set("Metric", "AUC")
    teacher.page.locator("#challenge-start").click()
    expect(teacher.page.locator(".leaderboard")).to_contain_text("Baseline")
    go(teacher, "Decision trees")
    teacher.set("Maximum depth", 1)
    teacher.page.locator("#bar-send").click()

    for depth, student in enumerate(students, 1):
        expect(student.page.locator("#news")).to_contain_text("Decision trees")
        student.page.locator("#news").get_by_role("button", name="Open").click()
        expect(student.page.get_by_label("Maximum depth", exact=True)).to_have_value("1")
        expect(student.page.locator("#news")).to_be_empty()
        if depth < 3:
            student.set("Maximum depth", 3 * depth - 2)
        else:
            go(student, "Logistic regression")
        expect(student.fit()).to_contain_text("Accuracy")
        assert is_plain(student)
        to_challenge(student)
        student.page.locator("#submit-go").click()
        expect(student.page.locator("#submit-status")).to_contain_text("Public score: 0.")
    expect(students[0].page.locator(".leaderboard tbody tr")).to_have_count(4)
    expect(students[0].page.locator(".leaderboard")).not_to_contain_text("Private")

    to_challenge(teacher)
    teacher.page.get_by_role("button", name="Reveal").click()
    for who in (teacher, *students):
        expect(who.page.locator(".leaderboard")).to_contain_text("Private")
        assert set(who.page.locator(".leaderboard tbody th").all_inner_texts()) == set(NAMES)
        assert is_plain(who)
    private = [
        float(text) for text in teacher.page.locator(".leaderboard strong").all_inner_texts()
    ]
    assert private == sorted(private, reverse=True)

    go(teacher, "Share")
    go(teacher, "Progress")
    with teacher.page.expect_download() as download:
        teacher.page.locator("#marks-go").click()
    with download.value.path().open(encoding="utf-8-sig") as file:
        marks = {row["Student"]: float(row["Mark"]) for row in csv.DictReader(file)}
    assert set(marks) == {NAMES[0], f"'{NAMES[1]}", NAMES[2]}
    assert sorted(marks.values()) == pytest.approx(sorted(private), abs=1e-4)

    teacher.page.locator("#page").get_by_role("link", name="Models").click()
    teacher.page.locator("#borrow-go").click()
    expect(teacher.page.locator("#board-comparison")).to_contain_text("Student 3")
    assert not any(name in teacher.page.locator("#page").inner_text() for name in NAMES)
    assert is_plain(teacher)
    assert not [problem for who in (teacher, *students) for problem in who.problems]

    go(teacher, "Class")
    teacher.page.get_by_text("End this class").click()
    teacher.page.get_by_role("button", name="End class").click()
    expect(students[0].page).to_have_url(classroom.join)
    for who in (teacher, *students):
        who.context.close()
