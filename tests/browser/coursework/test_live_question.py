"""A live question, on one server with two classes: in a browser, and by its requests."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import Student
from tests.pages.calling import Caller, ClassServer

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def classroom(tmp_path_factory):
    with ClassServer(tmp_path_factory.mktemp("live") / "home", "--workers", "1") as running:
        yield running


def hurry(student):
    """A page that is left sends a heartbeat at once, which saves waiting for the next."""
    student.page.evaluate("dispatchEvent(new Event('blur'))")


def test_a_guess_and_a_free_answer_from_the_room(browser, classroom):
    teacher, ann = Student(browser, classroom.url), Student(browser, classroom.url)
    teacher.context.request.get(classroom.link)
    ann.context.request.post("/join", form={"code": classroom.code, "nickname": "Ann"})
    ann.page.set_viewport_size({"width": 375, "height": 667})
    ann.open("/trees?tab=practise").locator("textarea").first.fill("Half a thou")
    ballot, tally = ann.page.locator(".ballot"), teacher.page.locator(".tally")

    teacher.open("/trees?tab=learn").get_by_role("button", name="Ask the room").dblclick()
    expect(tally).to_contain_text("0 of 1 have answered")
    expect(ballot).to_contain_text("Where is the best cut on age?")
    ann.page.keyboard.type("ght")
    expect(ann.page.locator("textarea").first).to_have_value("Half a thought")
    expect(ballot.locator(".ballot-body")).to_be_hidden()
    ballot.locator(".ballot-fold").click()
    ballot.get_by_role("button", name="In the middle").click()
    expect(tally.locator("li", has_text="In the middle")).to_contain_text("100%")
    tally.get_by_role("button", name="Ask again").dblclick()
    expect(tally).to_contain_text("round 2")
    hurry(ann)
    expect(ballot).to_contain_text("asks again")
    ballot.get_by_role("button", name="Off centre").click()
    expect(tally.locator("li", has_text="Off centre").locator(".share")).to_have_text(
        ["Round 10% (0)", "Round 2100% (1)"]
    )
    teacher.page.get_by_role("button", name="Show why").click()
    expect(tally.locator(".right")).to_contain_text("Off centre")
    ann.page.reload()
    expect(ballot.locator(".receipt")).to_contain_text("Yes.")

    teacher.open("/class?tab=live").locator("#live-question").fill(MARKUP)
    teacher.page.locator("#live-ask").click()
    expect(tally.locator("h2")).to_have_text(MARKUP)
    hurry(ann)
    expect(ballot.locator(".question")).to_have_text(MARKUP)
    ballot.get_by_label("Your answer").fill("<b>bold</b>")
    ann.page.keyboard.press("Enter")
    expect(tally).to_contain_text("1 of 1 has answered")
    assert "bold" not in tally.inner_html()
    tally.get_by_role("button", name="Show answers").click()
    expect(tally.locator("bdi")).to_have_text("<b>bold</b>")
    assert "Ann" not in tally.inner_text()
    assert not teacher.problems + ann.problems
    for who in (teacher, ann):
        who.context.close()


def test_each_visitor_reaches_only_their_own_part(classroom):
    url = classroom.url
    teacher = Caller(url, classroom.link)
    outsider = Caller(url, "/join", code=classroom.code, nickname="Of the first class")
    teacher.click("class-new")
    teacher.open("/class")
    code, room = teacher.props["class-code"]["children"], teacher.props["class-id"]["data"]

    def ask(letter):
        teacher.open("/class?tab=live")
        for box, value in {"question": "Barks?", "choices": "Cat\nDog", "right": letter}.items():
            teacher.fill(f"live-{box}", value=value)
        teacher.click("live-ask")

    def ballot(who):
        return who.http.get(f"{url}/live/ballot").json()["html"]

    def post(who, path, **form):
        return who.http.post(f"{url}/live/{path}", data=form).json()

    ask("A")
    late = Caller(url, "/join", code=code, nickname="Late")
    first = ballot(late)
    ask("B")
    [former], [poll] = (re.findall(r'data-poll="(\w+)"', one) for one in (first, ballot(late)))
    assert former != poll
    assert ballot(late) == first.replace(former, poll)  # so it cannot tell the right choice

    assert "Barks?" not in ballot(outsider)
    assert "not put to this class" in post(outsider, "ballot", poll=poll, value="Dog")["error"]
    assert "Only a student" in post(teacher, "ballot", poll=poll, value="Dog")["error"]
    refusal = {"error": "Only the teacher can do that."}
    assert late.http.get(f"{url}/live/tally/{room}").json() == refusal
    assert post(late, f"tally/{room}", action="reveal", poll=poll) == refusal
    late.props = teacher.props
    assert refusal["error"] in late.click("live-ask")

    assert "You answered A" in post(late, "ballot", poll=poll, value="Cat")["html"]
    hidden = post(teacher, f"tally/{room}", action="hide", poll=poll)["html"]
    assert "1 of 1 has answered" in hidden
    assert "%" not in hidden
    assert "right" not in hidden
    post(teacher, f"tally/{room}", action="reveal", poll=poll)
    assert "No. The answer is B." in ballot(late)
