"""The private link always leads to the home folder's work, and nothing else does."""

import re
import shutil
import subprocess
import sys
import time
from uuid import uuid4

import pytest
from itsdangerous import TimestampSigner

from analytics.classroom.classes import all_classes
from analytics.classroom.syllabus import Syllabus
from analytics.errors import InputError
from analytics.workspace.my_report import editing
from analytics.workspace.my_report.editing import MyReport
from analytics.workspace.owners.finding import guests, home_owner
from analytics.workspace.owners.merging import bring_in
from analytics.workspace.practice import Practice
from analytics.workspace.sealing.seals import SealRecord
from analytics.workspace.user import User
from app import banner
from components.server.access import private_key
from components.server.hosting import Hosting
from scripts.save_fixture import FOLDER, OWNER
from tests.browser.driving import ROOT, Server
from tests.pages.calling import Caller, name_of

TOLD = "open the private link"
OFFERS = name_of({"guest-work": ["ALL"]})


@pytest.fixture
def home(tmp_path):
    """As the last release left it: one cookie's work, and a class with homework."""
    shutil.unpack_archive(FOLDER / "version-6.zip", tmp_path)
    return tmp_path


@pytest.fixture
def earlier(saved):
    return User(saved, OWNER)


def with_link(url, saved):
    return Caller(url, f"/teach/{private_key(saved)}")


def models_of(someone):
    someone.open("/board")
    return len(someone.matching(name_of({"board-tick": ["ALL"]})))


def top_bar(someone, path):
    someone.open(path)
    return someone.set("redraw-bar", data=1)


def write_as_guest(saved, someone, title):
    """Gives the browser a report of its own, and returns its owner."""
    someone.open("/arrange")
    someone.set("arranged", data={"order": [], "hidden": ["/trees"]})
    sql = "SELECT owner FROM settings WHERE name='syllabus' ORDER BY rowid DESC LIMIT 1"
    [(owner,)] = saved.store.query(sql)
    report = MyReport(User(saved, owner))
    report.retitle(title)
    report.add_paragraph(f"About {title}")
    return owner


@pytest.mark.parametrize("seconds", [-30, -(10**8), 10**8])
def test_a_changed_clock_signs_nobody_out(serve, saved, monkeypatch, seconds):
    someone = with_link(serve(Hosting()), saved)
    before = someone.http.get(f"{someone.url}/heartbeat").json()["data"]
    monkeypatch.setattr(TimestampSigner, "get_timestamp", lambda _: int(time.time()) + seconds)
    assert before
    assert someone.http.get(f"{someone.url}/heartbeat").json()["data"] == before
    [cookie] = someone.http.cookies
    cookie.value = f"x{cookie.value}"
    assert someone.http.get(f"{someone.url}/heartbeat").json()["data"] is None


def test_the_link_leads_to_the_only_earlier_work_from_anywhere(serve, saved, earlier):
    url, n_models = serve(Hosting()), len(earlier.board)
    link, lines = banner(saved, Hosting(), 8050)
    assert lines[0] == "Chalkfit is running at http://127.0.0.1:8050/ (Ctrl+C stops it)"
    assert lines[1].endswith(link)
    path = link.removeprefix("http://127.0.0.1:8050")
    for address in (url, url.replace("127.0.0.1", "localhost"), serve(Hosting(classes=True))):
        holder = Caller(address, path)
        assert models_of(holder) == n_models > 0
        assert TOLD not in top_bar(holder, "/")
        assert not holder.matching(OFFERS)  # though the class and its student have data

    for stranger in (Caller(url, "/"), Caller(url, "/teach/wrong")):
        assert models_of(stranger) == 0
        assert TOLD in top_bar(stranger, "/board")
        assert TOLD in top_bar(stranger, "/")
        assert private_key(saved) not in "".join(stranger.heard)
    holder = Caller(url, path)
    private_key(saved, renew=True)
    assert models_of(holder) == 0


def test_a_cookies_work_comes_along_and_the_rest_is_offered(serve, saved, earlier):
    saved.store.save_setting("", "teacher", "someone")
    url, n_models, name = serve(Hosting()), len(earlier.board), earlier.datasets.all()[-1].name
    holder, stranger = Caller(url, "/"), Caller(url, "/")
    write_as_guest(saved, holder, "Mine")
    other = write_as_guest(saved, stranger, "<b>Theirs</b>")
    holder.http.get(f"{url}/teach/{private_key(saved)}")
    assert MyReport(User(saved, "someone")).title == "Mine"

    said = holder.open("/")
    assert [id["guest-work"] for id in holder.matching(OFFERS)] == [OWNER, other]
    assert all(words in said for words in (name, f"{n_models} models", "<b>Theirs</b>"))
    assert name not in stranger.open("/")
    assert "private link" in stranger.click({"guest-work": OWNER}, "submit_n_clicks")
    student = saved.store.query("SELECT id FROM students")[0][0]
    for owner in (student, all_classes(saved)[0].id, "someone", ""):
        assert "no longer waiting" in holder.click({"guest-work": owner}, "submit_n_clicks")

    assert "now with yours" in holder.click({"guest-work": OWNER}, "submit_n_clicks")
    assert (models_of(holder), models_of(stranger)) == (n_models, 0)
    holder.click("guest-work-later")
    holder.open("/")
    assert holder.props["guest-work"]["open"] is False
    assert holder.matching(OFFERS) == [{"guest-work": other}]


def test_with_two_earlier_owners_neither_is_guessed(saved):
    Syllabus(hidden=("/trees",)).save(saved.store, "second")
    assert home_owner(saved.store) not in (OWNER, "second")
    assert guests(saved.store) == [OWNER, "second"]


def everything(user):
    entries, settings = (
        user.board.all(),
        user.query("SELECT name, value FROM settings WHERE owner=?"),
    )
    own = {name: value for name, value in settings if ":" in name}
    work = user.datasets.all(), user.datasets.current, entries, Practice(user).attempts()
    return *work, MyReport(user).document(), user.board.seals.records(), user.board.seals.is_on, own


def test_work_is_brought_in_unchanged(saved, earlier):
    user, before = User(saved, "new"), everything(earlier)
    bring_in(user, OWNER)
    assert everything(user) == before
    for table in ("datasets", "entries", "settings", "report_items"):
        assert not earlier.query(f"SELECT 1 FROM {table} WHERE owner=?")


def test_clashes_lose_nothing(saved, earlier):
    user, sealed = User(saved, "new"), earlier.board.all()[-1]
    data, table = earlier.datasets.get(sealed.data_id), sealed.run.source.data
    own = user.datasets.keep(data.but(id=uuid4().hex), earlier.datasets.stored_profile(data.id))
    twin = sealed.but(id=uuid4().hex, data_id=own.id)
    user.board.keep(twin, earlier.board.report(sealed.id), earlier.board.predictions(sealed.id))
    user.board.seals.adopt({table: SealRecord(is_open=True, opened=True, later_fits=2)})
    written = {"solved": True, "written": True, "answer": "The larger."}
    user.save_setting("practice", {"trees/choose": written, "a": {"attempts": 3}})
    earlier.save_setting("practice", Practice(earlier).progress() | {"a": {"solved": True}})
    MyReport(user).add_paragraph("My own")
    theirs, fits = MyReport(earlier).document(), earlier.board.seals.record(table).sealed_fits
    n_models = len(earlier.board)

    bring_in(user, OWNER)
    assert (user.datasets.current, user.board.get(twin.id).name) == (own, twin.name)
    moved = user.board.get(sealed.id)
    assert (moved.name, moved.settings["Data"]) == (f"{sealed.name} (2)", f"{data.name} (2)")
    assert len({entry.name for entry in user.board.all()}) == n_models + 1
    record = user.board.seals.record(table)
    assert user.board.seals.is_sealed(table)
    assert (record.opened, record.later_fits, record.sealed_fits) == (True, 2, fits)
    assert not user.board.predictions(sealed.id).part("test")
    assert Practice(user).attempt("trees/choose").answer == "The larger.\n\nThe smaller."
    assert Practice(user).attempt("a").solved
    items = MyReport(user).document().items
    assert (items[0].text, items[-len(theirs.items) :]) == ("My own", theirs.items)


def test_work_that_does_not_fit_stays_where_it_is(saved, earlier, monkeypatch):
    user, before = User(saved, "new"), everything(earlier)
    monkeypatch.setattr(editing, "MAX_ITEMS", 1)
    with pytest.raises(InputError, match="A report holds at most"):
        bring_in(user, OWNER)
    assert everything(earlier) == before
    assert not user.datasets.all()


def test_a_second_start_gives_the_first_ones_link(tmp_path):
    with Server(tmp_path / "new", "--workers", "1") as first:
        link = first.process.stdout.readline().split()[-1]
        line = [sys.executable, ROOT / "app.py", "--home", tmp_path / "new", "--no-browser"]
        second = subprocess.run([*line, "--port", "0"], capture_output=True, text=True)
        assert second.returncode == 1
        assert link.startswith(f"{first.url}/teach/")
        assert link in second.stderr


def test_someone_alone_is_told_which_file_starts_a_class(serve):
    name = re.search(r"double-click “(.+?)”", Caller(serve(Hosting()), "/").open("/class"))[1]
    assert {path.suffix for path in ROOT.glob(f"{name}.*")} == {".bat", ".command"}
