"""Students get back in with no cookie, nobody takes their place, and those who cannot are told why."""

import re
from html import unescape

import pytest
import requests

from analytics.classroom.classes import new_class
from analytics.classroom.rate_limit import Client, Guesses, TooManyAttempts
from analytics.classroom.returning import passwords
from analytics.classroom.returning import requests as returning
from analytics.classroom.roster import Roster, RosterEntry
from analytics.errors import InputError
from analytics.workspace.user import User
from components.server import heartbeat
from components.server.access import private_key
from components.server.hosting import Hosting
from pages.join import signing_in
from tests.pages.calling import Caller


class Browser:
    """One with no cookies, at the join page."""

    def __init__(self, url, room):
        self.url, self.code, self.http = url, room.record.code, requests.Session()
        self.http.trust_env = False
        self.visit()

    def visit(self, path="/join"):
        return unescape(self.http.get(self.url + path, headers={"Accept": "text/html"}).text)

    def send(self, query="", **form):
        answer = self.http.post(f"{self.url}/join{query}", {"code": self.code} | form)
        return unescape(answer.text)

    def ask(self, name):
        return re.search(r'request-number">(\d+)', self.send(nickname=name, ask=""))[1]

    @property
    def key(self):
        """The return code of whoever is signed in."""
        answer = self.http.get(f"{self.url}/heartbeat")
        return answer.json()["return_code"].replace(" ", "") if answer.ok else None


@pytest.fixture
def room(saved, monkeypatch):
    monkeypatch.setattr(signing_in, "rate_limit", Guesses())
    return new_class(saved)


@pytest.fixture
def url(serve):
    return serve(Hosting(classes=True))


@pytest.fixture
def arrive(url, room):
    return lambda: Browser(url, room)


@pytest.fixture
def teacher(url, room, saved):
    """Presses a button of the list of requests, and gives the list."""
    http = Caller(url, f"/teach/{private_key(saved)}").http

    def press(**form):
        address = f"{url}/class/{room.id}/requests"
        reply = (http.post(address, form) if form else http.get(address)).json()
        return reply.get("html", reply.get("error"))

    return press


def buttons(listed):
    """The ids of the requests, by name and number."""
    found = re.findall(r'value="(\w+)" aria-label="Let in (.+?), number (\d+)"', listed)
    return {(name, number): id for id, name, number in found}


def test_forty_get_back_in_with_one_click_each(room, arrive, teacher):
    students = room.add_students([f"Student {n}" for n in range(40)])
    browsers = [arrive() for _ in students]
    assert "Is that you?" in browsers[0].send(nickname="STUDENT 0")
    numbers = [own.ask(one.nickname) for own, one in zip(browsers, students, strict=True)]
    assert len(set(numbers)) == 40
    assert browsers[0].ask("Student 0") == numbers[0]  # as on a double click
    assert browsers[0].visit("/join?poll").strip() == "true"
    assert not browsers[0].key
    room.change(is_open=False)

    listed = teacher()
    places = re.findall("<li.*?<strong.*?>(.*?)<", listed)
    assert "40 students waiting" in listed
    assert "doubtful" not in listed
    for student, number in zip(students, numbers, strict=True):
        assert re.findall("<li.*?<strong.*?>(.*?)<", listed) == places
        listed = teacher(action="let in", value=buttons(listed)[student.nickname, number])
    assert listed == ""
    for browser, student in zip(browsers, students, strict=True):
        browser.http.get(f"{browser.url}/join", allow_redirects=False)
        assert browser.key == student.key
    browser.http.post(f"{browser.url}/leave")
    browser.visit()
    assert not browser.key


def test_nobody_else_takes_a_students_place(room, arrive, teacher):
    ann, own, rival, classmate = room.admit("<b>Ann"), arrive(), arrive(), arrive()
    classmate.send(nickname="Bo")
    false, true = rival.ask("<b>Ann"), own.ask("<b>Ann")
    listed = teacher()
    assert false != true
    assert "2 requests" in listed
    assert "<b>" not in listed
    ids = {number: id for (_, number), id in buttons(listed).items()}

    form = {"action": "let in", "value": ids[false]}
    address = f"{own.url}/class/{room.id}/requests"
    assert rival.http.post(address, form).status_code == 401
    for answer in (classmate.http.post(address, form), classmate.http.get(address)):
        assert answer.json() == {"error": "Only the teacher can do that."}
    teacher(action="let in", value=ids[true])
    assert "no longer waiting" in teacher(**form)
    assert "did not let this browser in" in rival.visit()
    own.visit()
    assert (own.key, rival.key) == (ann.key, None)

    rival.ask("<b>Ann")
    assert "Already here" in teacher()
    teacher(action="let in", value=next(iter(buttons(teacher()).values())))
    room.renew_key(ann.id)  # having seen the mistake
    rival.visit()
    assert not rival.key


def test_a_page_at_the_old_address_does_not_count_as_here(room, url, arrive, teacher, monkeypatch):
    old = Browser(url.replace("127.0.0.1", "localhost"), room)
    old.send(nickname="Ann")
    assert old.key
    arrive().ask("Ann")
    assert "Already here" in teacher()
    monkeypatch.setattr(heartbeat, "ACTIVE_SECONDS", 0)
    assert "Already here" not in teacher()


def test_the_list_cannot_be_flooded(room, arrive, teacher, monkeypatch):
    room.add_students([f"Student {n}" for n in range(9)])
    one = arrive()
    said = [one.send(nickname=f"Student {n}", ask="") for n in range(9)]
    assert "Too many requests" in said[-1]
    assert len(buttons(teacher())) == 1
    said = [arrive().send(nickname="Student 0", ask="") for _ in range(5)]
    assert "waiting already" in said[-1]
    assert len(buttons(teacher())) == 1 + returning.MOST_FROM_AN_ADDRESS
    assert "not right" in arrive().send(code="WRONG1", nickname="Student 1", ask="")
    assert teacher(action="turn away", value="") == ""

    one = arrive()
    one.ask("Student 0")
    one.send(cancel="")
    assert teacher() == ""
    one.ask("Student 0")
    monkeypatch.setattr(returning, "LIFETIME_SECONDS", -1)
    assert teacher() == ""
    assert "lapsed" in one.visit()


def test_a_roster_student_without_their_slip_gets_in_by_name(room, arrive, teacher):
    lines = [("Lee, Zoë", "007"), ("Bo Park", "8"), ("Bo Park", "9")]
    Roster(room).enrol([RosterEntry(name=name, number=number) for name, number in lines])
    zoe, browser = room.students()[-1], arrive()
    assert "Get back in by name" in browser.visit()
    assert "Lee" not in browser.send(nickname="007")
    assert "Enter your student number" in browser.send("?back=1", nickname="Bo Park")
    assert "Nobody in this class" in browser.send("?back=1", nickname="Cy")
    assert Roster(room).find("9").nickname == "Bo Park (2)"
    assert "this number" in browser.send("?back=1", nickname="zoe lee")
    listed = teacher()
    assert "007" not in re.sub(r'"\S+"', "", listed)
    teacher(action="let in", value=next(iter(buttons(listed).values())))
    browser.visit()
    assert browser.key == zoe.key
    assert len(room.students()) == 3


def test_a_password_needs_no_teacher_and_a_classmate_cannot_lock_it(room, arrive, saved):
    first = arrive()
    for weak in ("12345", "123456", "aaaaaaa", "annabel"):
        assert 'role="alert"' in first.send(nickname="Annabel", password=weak)
    assert not room.students()
    first.send(nickname="Annabel", password="quiet heron")
    assert not any(b"heron" in path.read_bytes() for path in saved.home.glob("chalkfit.sqlite*"))

    guesser = arrive()
    said = [guesser.send(nickname="Annabel", password=f"guess {n}") for n in range(40)]
    assert ["not the password" in page for page in said] == [True] * 5 + [False] * 35
    assert "Too many wrong" in guesser.send(nickname="Annabel", password="quiet heron")
    again = arrive()
    again.send(nickname="annabel", password="quiet heron ")
    assert (again.key, guesser.key) == (first.key, None)

    room.renew_key(room.students()[0].id)
    assert "No password" in arrive().send(nickname="Annabel", password="quiet heron")


def test_new_cookies_buy_few_guesses_and_lock_out_no_other_address(room, monkeypatch):
    monkeypatch.setattr(passwords, "check_password_hash", lambda _, given: given == "right one")
    ann, refusals = room.admit("Ann"), []
    passwords.save_password(room.store, ann, "hashed")
    for browser in range(200):
        with pytest.raises(InputError) as refusal:
            passwords.check_password(room.store, ann, "wrong", Client("script", str(browser)))
        refusals.append(refusal.type)
    assert refusals.count(TooManyAttempts) == 170
    passwords.check_password(room.store, ann, "right one", Client("Ann's phone", "1"))


def test_someone_who_joined_earlier_can_choose_a_password(room, url, arrive):
    ann = room.admit("Ann")
    own = Caller(url, "/join", code=ann.key)
    own.open("/class")
    own.fill("own-password", value="480915")
    assert "password is saved" in own.click("own-password-save")
    again = arrive()
    again.send("?back=1", nickname="Ann", password="480915")
    assert again.key == ann.key


@pytest.mark.parametrize("words", ["has removed you", "has ended", "given you a new one"])
def test_a_student_is_told_why_they_are_out(room, arrive, saved, words):
    own, record = arrive(), room.record
    own.send(nickname="Ann Unique", password="quiet heron")
    [ann] = room.students()
    {
        "has removed you": lambda: room.remove(ann.id),
        "has ended": lambda: room.end(User(saved, "teacher")),
        "given you a new one": lambda: room.renew_key(ann.id),
    }[words]()
    answer = own.http.get(f"{own.url}/heartbeat")
    assert answer.status_code == 401
    assert words in answer.text
    assert words in own.visit("/board")

    own.http.cookies.clear()
    assert words not in own.visit()
    assert words in own.visit(f"/join?r={ann.key}")
    assert words in own.send(code=ann.key.lower())
    if words == "has ended":
        assert words in own.send(nickname="Ann Unique")
        assert words in own.visit(f"/join?i={record.invitation}")
    if "new one" not in words:
        stored = b"".join(path.read_bytes() for path in saved.home.glob("chalkfit.sqlite*"))
        assert not [text for text in (*ann[2:], ann.id, "scrypt") if text.encode() in stored]


@pytest.mark.parametrize(("tab", "panel"), [("join", "roster"), ("progress", "progress")])
def test_a_page_of_a_class_that_has_ended_is_redrawn_without_an_error(room, url, saved, tab, panel):
    projector = Caller(url, f"/teach/{private_key(saved)}")
    projector.open(f"/class?tab={tab}")
    room.end(User(saved, "teacher"))
    said = projector.set(f"{panel}-timer", n_intervals=1)
    assert "redraw-page" in said
    assert "toast" not in said
    assert "There is no class yet" in projector.open(f"/class?tab={tab}")
