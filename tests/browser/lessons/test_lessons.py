"""A student goes through every lesson: fits, plays, and solves an exercise. axe-core watches."""

import re

import pytest
from playwright.sync_api import expect

from analytics.teaching.catalogue import lessons
from tests.browser.driving import Student
from tests.browser.measuring import layout_faults, smallest_figure_when_presenting
from tests.browser.staging import Stage
from tests.browser.touring import assert_accessible, go, open_tab

SETTINGS = {"clusters": {"Clusters": 3}, "auto-models": {"Methods": ["CART", "Naive Bayes"]}}


@pytest.fixture(scope="module")
def student(browser, server):
    """One for all the lessons, who moves by the sidebar: loading the app takes longer than a fit."""
    someone = Student(browser, server.url)
    someone.open("/")
    yield someone
    someone.context.close()


def step_through(page, steps):
    """Every step draws without losing a label, and answers when its first knob or slider moves."""
    stage = Stage(page)
    for index, step in enumerate(steps):
        assert stage.go(index).omitted == [], step.title
        drawing = page.locator(".panels").inner_html()
        if (
            control := page.locator(".knob, .stage-controls input[name][type=range]:visible").first
        ).count():
            is_at_end = control.evaluate("(input) => input.max && input.value === input.max")
            control.press("Home" if is_at_end else "Shift+ArrowRight")
            control.press("Shift+ArrowUp")
        if stage.wait().seek_end() or control.count():
            assert page.locator(".panels").inner_html() != drawing or step.frame, step.title
        expect(page.locator(".caption .text-danger-emphasis")).to_have_count(0)


def solve(page, exercise):
    card = page.locator(".exercise").first
    assert exercise.solution[-20:] not in page.content()
    card.get_by_role("button", name="Hint").click()
    card.get_by_role("button", name="Solution").click()
    pattern = re.escape(exercise.solution).replace(re.escape("{answer}"), "(.+)")
    answer = re.fullmatch(pattern, card.locator(".alert-secondary").inner_text()).group(1)
    if card.locator("select").count():
        card.locator("select").select_option(label=answer)
        card.get_by_role("button", name="Check").click()
    else:
        card.locator("input").fill(answer)
        card.locator("input").press("Enter")
    expect(card.locator(".alert-success")).to_have_text("Right.")


@pytest.mark.parametrize("slug", lessons())
def test_a_lesson(student, slug):
    teaching, page = lessons()[slug], student.page
    student.problems.clear()
    go(student, f"/{slug}")
    if (own_sample := page.get_by_role("button", name="Use this lesson's sample")).count():
        own_sample.click()
        expect(own_sample).to_have_count(0)
    for title, value in SETTINGS.get(slug, {}).items():
        student.set(title, value)
    if slug != "prepare":
        expect(student.fit().locator(".report")).to_be_visible()
        picture = page.locator("#build-result .block:visible").first
        assert picture.evaluate("(card) => card.getBoundingClientRect().top + scrollY") < 0.4 * 768
        assert picture.locator("chalk-chart, chalk-tree, svg, .segments").count()
        size, text = smallest_figure_when_presenting(page)
        assert size >= 24, text
    assert layout_faults(page) == {}
    assert_accessible(page, "#page")  # test_pages.py covers the frame

    open_tab(student, "Learn")
    step_through(page, teaching.play)
    page.locator(".lesson-notes > summary").click()
    expect(page.locator(".prose mjx-container").first).to_be_visible()
    expect(page.locator(".prose [data-mml-node=merror]")).to_have_count(0)
    assert layout_faults(page) == {}
    assert_accessible(page, "#page")

    open_tab(student, "Practise")
    solve(page, teaching.exercise[0])
    assert layout_faults(page) == {}
    assert_accessible(page, "#page")
    if slug == "trees":
        go(student, "/")
        expect(page.locator(".tile", has_text="Decision trees")).to_contain_text("1 of 7")
    assert not student.problems
