"""Trying a range, and the learning curve, from a lesson's form."""

import re

import pytest
from playwright.sync_api import expect


def try_range(student, title):
    button = student.page.get_by_role("button", name=f"Try a range of {title}", include_hidden=True)
    if not button.is_visible():
        student.page.get_by_text("Expert settings").click()
    button.dblclick()
    return drawn(student)


def drawn(student):
    student.settle()
    answer = student.page.locator("#tuning-answer")
    expect(answer.locator("chalk-chart")).to_be_visible()
    return answer


def values(student, title, text):
    box = student.page.get_by_label(f"Values of {title}")
    box.fill(text)
    box.press("Enter")
    student.settle()


def box(student, title):
    return student.page.locator("#build-options").get_by_label(title, exact=True)


@pytest.mark.parametrize(
    ("path", "settings", "title", "typed"),
    [
        ("/trees", {}, "Maximum depth", "1 to 4"),
        ("/regression", {"Penalty": "Ridge"}, "Strength", "0.5, 200"),
        ("/neural-nets", {}, "Hidden units", "1, 3"),
        ("/ensembles", {"Method": "Random forest", "Trees": 10}, "Smallest leaf", "20, 100"),
    ],
)
def test_a_value_is_chosen_and_adopted(student, path, settings, title, typed):
    page = student.open(path)
    for name, value in settings.items():
        student.set(name, value)
    try_range(student, title)
    values(student, title, typed)
    answer = drawn(student)
    expect(answer).to_contain_text("No test row is used")
    expect(page.locator("#build-result .report")).to_have_count(0)
    choice = answer.get_by_role("button", name=re.compile("simplest"))
    value = choice.inner_text().split(" = ")[1]
    choice.click()
    expect(page.locator("#build-result h2")).to_contain_text(value)
    expect(box(student, title)).to_have_value(value)
    student.settle()
    expect(page.locator(".stale")).to_have_count(0)


def test_a_heat_map_with_a_bad_value_goes_out_of_date(student):
    page = student.open("/trees")
    try_range(student, "Maximum depth")
    values(student, "Maximum depth", "two")
    expect(page.locator("#tuning-answer")).to_contain_text("not “two”")
    values(student, "Maximum depth", "0, 2, 3")
    page.get_by_label("And vary").select_option(label="Prune")
    page.get_by_label("Score by").select_option(label="Log loss")
    answer = page.locator("#tuning-answer")
    expect(answer.locator("figcaption > span").first).to_have_text("Cross-validated log loss")
    expect(answer).to_contain_text("No score for “Maximum depth = 0")

    student.set("Criterion", "Twoing")
    expect(answer.locator(".choices")).to_be_hidden()
    page.get_by_role("button", name="Try again").click()
    expect(answer.locator(".choices")).to_be_visible()
    student.set("Method", "CHAID")
    expect(page.locator(".tuning")).to_have_count(0)


def test_the_learning_curve_on_a_phone(student):
    student.page.set_viewport_size({"width": 390, "height": 800})
    page = student.open("/logistic")
    page.get_by_role("button", name="Would more data help?").click()
    expect(drawn(student)).to_contain_text("Doubling the rows")
    expect(page.locator(".tuning h2")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
