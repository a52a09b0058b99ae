"""Moves round the app without loading it again, and checks pages with axe-core."""

from axe_playwright_python.base import AXE_SCRIPT
from playwright.sync_api import expect

SERIOUS = """async (within) => {
    const { violations } = await axe.run(within, { resultTypes: ["violations"], selectors: false });
    return violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
}"""


def assert_accessible(page, within="html"):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    found = page.evaluate(SERIOUS, within)
    assert not found, found


def go(student, path):
    """Follow the sidebar's link to another page."""
    page = student.page
    page.evaluate("document.querySelector('#page h1').dataset.left = ''")
    page.locator(f".sidebar .nav-link[href='{path}']").click()
    page.locator("#page h1:not([data-left])").wait_for()
    student.settle()


def open_tab(student, title):
    tabs = student.page.locator("#page .tab-list:has(> a)")
    tabs.get_by_role("link", name=title, exact=True).click()
    expect(tabs.locator(".active")).to_have_text(title)
    student.settle()
