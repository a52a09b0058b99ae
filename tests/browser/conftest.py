import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driving import Server, Student, launch


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server") / "home", "--workers", "2") as running:
        yield running


@pytest.fixture
def student(browser, server):
    someone = Student(browser, server.url)
    yield someone
    problems = list(someone.problems)
    someone.context.close()
    assert not problems
