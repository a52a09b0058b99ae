"""A student goes through every lesson: plays, fits, and solves an exercise. axe-core watches."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from analytics.compose.registry import method_class
from analytics.teaching.catalogue import lessons


def assert_accessible(page):
    found = Axe().run(page).response["violations"]
    serious = {
        it["id"]: it["nodes"][0]["html"][:200]
        for it in found
        if it["impact"] in ("serious", "critical")
    }
    assert not serious


def open_tab(student, title):
    student.page.locator(".page-heading").get_by_role("link", name=title, exact=True).click()
    student.settle()


@pytest.mark.parametrize("slug", lessons())
def test_a_lesson(student, slug):
    teaching, page = lessons()[slug], student.open(f"/{slug}")
    if slug == "clusters":
        student.set(method_class("kmeans").model_fields["clusters"].title, 3)
    if slug != "prepare":
        expect(student.fit().locator(".report")).to_be_visible()
    assert_accessible(page)

    open_tab(student, "Learn")
    expect(page.locator(".prose mjx-container").first).to_be_visible()
    expect(page.locator(".prose [data-mml-node=merror]")).to_have_count(0)
    for guess in teaching.play:
        if len(teaching.play) > 1:
            page.locator("#play-choice").select_option(label=guess.title)
        page.get_by_label(guess.choices[guess.right - 1], exact=True).check()
        expect(page.locator("#play-stage .alert")).to_contain_text("Yes.")
        words = page.locator("#play-picture .block").first
        before = words.inner_text()
        if (slider := page.locator("#play-stage [role=slider]")).count():
            slider.first.press(
                "Home"
                if slider.first.get_attribute("aria-valuenow")
                == slider.first.get_attribute("aria-valuemax")
                else "End"
            )
        else:
            page.locator("#play-stage select").first.select_option(index=2)
        expect(words).not_to_have_text(before)
    assert_accessible(page)

    open_tab(student, "Practise")
    exercise, card = teaching.exercise[0], page.locator(".exercise").first
    assert exercise.solution[-20:] not in page.content()
    card.get_by_role("button", name="Hint").click()
    card.get_by_role("button", name="Solution").click()
    pattern = re.escape(exercise.solution).replace(re.escape("{answer}"), "(.+)")
    answer = re.fullmatch(pattern, card.locator(".alert-secondary").inner_text()).group(1)
    if card.locator("select").count():
        card.locator("select").select_option(label=answer)
    else:
        card.locator("input").fill(answer)
    card.get_by_role("button", name="Check").click()
    expect(card.locator(".alert-success")).to_have_text("Right.")
    if slug == "trees":
        assert_accessible(page)
        expect(student.open("/").locator(".tile", has_text="Decision trees")).to_contain_text(
            "1 of 5"
        )


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_other_pages_are_accessible(student, scheme):
    student.page.emulate_media(color_scheme=scheme)
    student.open("/trees")
    student.fit()
    for path in ("/trees", "/", "/data", "/board", "/guide", "/guide?tab=glossary"):
        assert_accessible(student.open(path))
    student.page.locator("#glossary-search").fill("odds ratio")
    expect(student.page.locator(".glossary")).not_to_contain_text("Durbin")
