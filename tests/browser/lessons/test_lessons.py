"""A student goes through every lesson: fits, plays, and solves an exercise. axe-core watches."""

import re

import pytest
from playwright.sync_api import expect

from analytics.teaching.catalogue import lessons
from tests.browser.driving import Student
from tests.browser.measuring import layout_faults, smallest_figure_when_presenting
from tests.browser.touring import assert_accessible, go, open_tab

SETTINGS = {"clusters": {"Clusters": 3}, "auto-models": {"Methods": ["CART", "Naive Bayes"]}}


@pytest.fixture(scope="module")
def student(browser, server):
    """One for all the lessons, who moves by the sidebar: loading the app takes longer than a fit."""
    someone = Student(browser, server.url)
    someone.open("/")
    yield someone
    someone.context.close()


def play(page, guess):
    page.get_by_label(guess.choices[guess.right - 1], exact=True).check()
    expect(page.locator("#play-stage .alert")).to_contain_text("Yes.")
    words = page.locator("#play-picture .block").first
    before = words.inner_text()
    if (slider := page.locator("#play-stage [role=slider]").first).count():
        at_end = slider.get_attribute("aria-valuenow") == slider.get_attribute("aria-valuemax")
        slider.press("Home" if at_end else "End")
    else:
        page.locator("#play-stage select").first.select_option(index=2)
    expect(words).not_to_have_text(before)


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
    expect(page.locator(".prose mjx-container").first).to_be_visible()
    expect(page.locator(".prose [data-mml-node=merror]")).to_have_count(0)
    for index, guess in enumerate(teaching.play):
        if index:
            page.locator("#play-choice").get_by_text(guess.title).click()
        play(page, guess)
    assert layout_faults(page) == {}
    assert_accessible(page, "#page")

    open_tab(student, "Practise")
    solve(page, teaching.exercise[0])
    assert layout_faults(page) == {}
    assert_accessible(page, "#page")
    if slug == "trees":
        go(student, "/")
        expect(page.locator(".tile", has_text="Decision trees")).to_contain_text("1 of 5")
    assert not student.problems
