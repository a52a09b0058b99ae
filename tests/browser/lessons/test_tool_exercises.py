"""Exercises that are marked from what a tool showed: each answer is read off the page."""

import pytest
from playwright.sync_api import expect

from analytics.teaching.catalogue import exercises
from tests.browser.touring import go, open_tab


def figure(page, table, row, column):
    """The number in a table's cell, whose row is given by its position or by its last header."""
    block = page.locator("figure", has=page.locator("figcaption", has_text=table)).first
    lines = [line.locator("th, td").all_text_contents() for line in block.locator("tr").all()]
    cells = lines[1:][row] if isinstance(row, int) else next(own for own in lines if row in own)
    return float(cells[lines[0].index(column)].rstrip("%"))


def hand_in(student, id, answer):
    """Give an answer in Practise, and return the feedback."""
    exercise = exercises()[id]
    if exercise.lesson not in student.page.url:
        go(student, f"/{exercise.lesson}")
    open_tab(student, "Practise")
    card = student.page.locator(".exercise", has_text=exercise.question)
    if card.locator("select").count():
        card.locator("select").select_option(label=answer)
    else:
        card.locator("input").fill(f"{answer:.4g}")
    card.get_by_role("button", name="Check").click()
    feedback = card.locator(".alert").inner_text()
    open_tab(student, "Build")
    return feedback


def untick(student, name):
    page = student.page
    page.locator("#build-inputs").click()
    page.locator(".dash-dropdown-content").get_by_role("option", name=name, exact=True).click()
    page.keyboard.press("Escape")
    student.settle()


def gap_by_group(student, measure):
    go(student, "/board")
    student.tab("By group")
    student.settle()
    student.set("Group by", "group")
    b, a = (figure(student.page, "Figures by group", row, measure) for row in (-1, -2))
    return b - a


def test_leaving_the_group_out_leaves_the_gap(student):
    page = student.open("/explaining")
    student.fit()
    assert "not yet used “By group”" in hand_in(student, "explaining/mistakes", 20)
    gap = gap_by_group(student, "False positive rate")
    assert hand_in(student, "explaining/mistakes", gap) == "Right."
    before = gap_by_group(student, "Selection rate")

    go(student, "/explaining")
    untick(student, "group")
    page.get_by_role("button", name="Go back to its settings").click()
    expect(page.locator("#build-inputs")).to_contain_text("group")
    untick(student, "group")
    student.fit()
    after = gap_by_group(student, "Selection rate")
    assert hand_in(student, "explaining/proxy", after) == "Right."
    assert after / before == pytest.approx(0.7, abs=0.15)

    go(student, "/board")
    link = page.get_by_title("Open in its lesson").first.get_attribute("href")
    assert link.startswith("/logistic?")


def test_a_range_and_a_call_list_are_marked_as_they_were_shown(student):
    page = student.open("/evaluation")
    student.set("Prune", False)
    page.get_by_label("Try a range of Maximum depth").click()
    page.locator("#tuning-answer").wait_for(state="attached")
    student.set("Score by", "AUC")
    best = page.get_by_role("button", name="Use the best").inner_text().rpartition("= ")[2]
    assert hand_in(student, "evaluation/range", best) == "Right."

    student.fit()
    student.probe("Call list")
    student.set("Cost", 2)
    page.keyboard.press("Enter")
    student.settle()
    profit = figure(page, "The top of the list", 0, "Expected profit")
    assert hand_in(student, "evaluation/calls", profit) == "Right."
