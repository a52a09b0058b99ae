"""Nothing that was typed is lost with the connection, or with a reload."""

from playwright.sync_api import expect


def test_typing_outlasts_a_lost_connection_and_a_reload(student):
    page, offline = student.open("/trees"), student.context.set_offline
    offline(True)
    page.get_by_label("Maximum depth", exact=True).fill("2")
    page.locator("#build-fit").click()
    expect(page.locator("#offline")).to_contain_text("nothing that you press has run yet")
    expect(page.locator("#build-result .report")).to_have_count(0)
    offline(False)
    expect(page.locator("#build-result .report")).to_be_visible()
    expect(page.get_by_label("Maximum depth", exact=True)).to_have_value("2")

    page.get_by_role("link", name="Practise").click()
    card, number = page.locator(".exercise:has(textarea)"), page.locator(".exercise input").first
    answer, unsaved = card.locator("textarea"), card.get_by_text("Not saved yet")
    number.fill("4,5")
    answer.fill("The small one")
    offline(True)
    card.get_by_role("button", name="Save").click()
    expect(page.locator("#offline")).to_be_visible()
    answer.fill("The small one, because")
    offline(False)
    expect(card).to_contain_text("Saved.")
    expect(number).to_have_value("4,5")
    expect(unsaved).to_be_visible()

    page.reload()
    expect(answer).to_have_value("The small one, because")
    page.get_by_role("link", name="Build").click()
    page.locator("#build-fit").wait_for()
    page.go_back()
    expect(answer).to_have_value("The small one, because")
    expect(number).to_have_value("4,5")
    card.get_by_role("button", name="Save").click()
    expect(unsaved).to_be_hidden()
    student.problems[:] = [text for text in student.problems if "ERR_INTERNET" not in text]
