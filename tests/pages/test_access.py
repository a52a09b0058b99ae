"""Walks every route and every callback, as the app lists them, so that new ones are covered too."""

import json
import re
import socket
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import dash
import psutil
import pytest
import requests

from analytics.compose.example import example_frame
from analytics.teaching.catalogue import exercises
from app import banner, create_app, parse_arguments
from components.server.access import PUBLIC_SCRIPT, PUBLIC_STYLES, private_key
from components.server.hosting import Adapter, Hosting
from tests.pages.calling import Caller, ClassServer, name_of

CLICKS = ("n_clicks", "submit_n_clicks", "n_intervals")


@pytest.fixture
def build(workspace, monkeypatch):
    """Apps that never listen. Dash gives its callbacks to the first app, so these get copies."""
    for name in ("GLOBAL_CALLBACK_MAP", "GLOBAL_CALLBACK_LIST"):
        monkeypatch.setattr(dash._callback, name, getattr(dash._callback, name).copy())
    return lambda hosting: create_app(workspace, hosting).server


def requests_for(server, value):
    for rule in server.url_map.iter_rules():
        path = re.sub(r"<[^>]+>", value, re.sub(r"<any\((\w+)[^>]+>", r"\1", rule.rule))
        for method in sorted(rule.methods):
            yield method, path


@pytest.mark.parametrize(
    "hosting",
    [
        Hosting("0.0.0.0", classes=True),
        Hosting("127.0.0.1", classes=True),
        Hosting("0.0.0.0"),
        Hosting("::"),
        Hosting("teachers-laptop"),
        Hosting(public_url="https://stats.example"),
    ],
    ids=str,
)
def test_an_outsider_gets_only_the_join_page(build, workspace, hosting):
    server = build(hosting)
    server.add_url_rule("/added-later", "later", lambda: "secret", methods=["GET", "POST"])
    outsider = server.test_client()
    with outsider.session_transaction() as cookie:
        cookie.update(owner="from-when-the-server-was-open", key="wrong")
    walked = list(requests_for(server, "x"))
    assert {("POST", "/upload"), ("POST", "/_dash-update-component")} <= set(walked)
    for method, path in [
        *walked,
        ("GET", "/assets/scripts/heartbeat.js"),
        ("GET", "/assets/styles/base.css/../x"),
    ]:
        status = outsider.open(path, method=method).status_code
        assert status == 401 or path == "/join" or (path == "/teach/x" and method != "POST"), path
    assert outsider.get("/teach/x").status_code == 403
    assert outsider.get("/data", headers={"Accept": "text/html"}).location == "/join"
    for path in (*PUBLIC_STYLES, PUBLIC_SCRIPT):
        with outsider.get(path) as response:
            assert response.status_code == 200

    outsider.get(f"/teach/{private_key(workspace)}")
    assert outsider.get("/added-later").text == "secret"
    private_key(workspace, renew=True)
    assert outsider.get("/added-later").status_code == 401


@pytest.mark.parametrize(
    ("line", "host"),
    [
        ("", "127.0.0.1"),
        ("--class", "0.0.0.0"),
        ("--class --host 127.0.0.1", "127.0.0.1"),
        ("--class --public-url https://stats.example", "127.0.0.1"),
    ],
)
def test_only_a_class_listens_on_the_network_unasked(monkeypatch, line, host):
    monkeypatch.setattr("sys.argv", ["chalkfit", *line.split()])
    assert parse_arguments().host == host


def test_the_banner_gives_students_the_networks_address(workspace, monkeypatch):
    monkeypatch.setattr(
        "components.server.hosting.adapters", lambda: [Adapter("en0", "192.0.2.7", False)]
    )
    link, lines = banner(workspace, Hosting("0.0.0.0", classes=True), 8050)
    assert link == f"http://127.0.0.1:8050/teach/{private_key(workspace)}"
    assert "Students join at: http://192.0.2.7:8050/join" in lines


def marked(word):
    frame = example_frame(120)[["age", "region", "left"]]
    return frame.assign(tag=[f"{word}{row:03}x" for row in range(120)]).to_csv(index=False)


def browse(someone, *addresses):
    """Every component that these pages draw, with its ids and values."""
    seen = {}
    for address in addresses:
        someone.open(address)
        seen |= someone.props
    return seen


def fit(someone):
    someone.open("/logistic")
    assert "Accuracy" in someone.click("build-fit")
    return dict(someone.props)


def saved(home, sql):
    with closing(sqlite3.connect(home / "chalkfit.sqlite")) as db, db:
        return db.execute(sql).fetchall()


def set_homework(teacher, ann):
    """A ready assignment, released, in which Ann has written an answer. Gives its address."""
    teacher.open("/homework")
    teacher.click({"ready-homework": "3-logistic"})
    teacher.open(address := "/homework" + teacher.props["url"]["search"])
    teacher.click("homework-check")
    assert "now has" in teacher.click("homework-release")
    ann.open(address)
    ann.wait()
    box = {"paper": "typed", "question": "fairness", "assignment": address.partition("=")[2]}
    assert "Saved" in ann.set(box, data={"text": "ann007x"})
    return address


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """A class in the middle of a challenge, with a second class beside it."""
    home = tmp_path_factory.mktemp("class") / "home"
    room = SimpleNamespace(home=home, server=ClassServer(home, "--workers", "1"))
    try:
        url, code = room.server.url, room.server.code
        room.teacher = teacher = Caller(url, room.server.link)
        room.ann, room.bo = (
            Caller(url, "/join", code=code, nickname=name) for name in ("Ann", "Bo")
        )
        teacher.upload("whole.csv", marked("row"))
        teacher.open("/class?tab=challenge")
        setting_up = dict(teacher.props)
        teacher.fill("challenge-target", value="left")
        teacher.fill("challenge-metric", value="AUC")
        assert "tab=challenge" in teacher.click("challenge-start")
        fit(room.ann)
        room.ann.open("/class?tab=challenge")
        assert "Public score" in room.ann.click("submit-go")
        homework = set_homework(teacher, room.ann)
        room.ann.upload("private.csv", marked("ann"))
        teacher.open("/class?tab=progress")
        teacher.click("marks-go")

        pages = [
            "/data",
            "/data?tab=preview",
            "/data?tab=partition",
            "/prepare?tab=recipe",
            "/board",
        ]
        pages += ["/", "/arrange"]
        tabs = [f"/class?tab={tab}" for tab in ("join", "share", "progress", "models", "challenge")]
        tabs += ["/homework", "/homework?tab=gradebook"]
        tabs += [f"{homework}&tab={tab}" for tab in ("questions", "mark", "students")]
        room.anns = fit(room.ann) | browse(room.ann, *pages, *tabs)
        [(room.holdout,)] = saved(
            home, "SELECT id FROM datasets WHERE record LIKE '%(holdout)%' LIMIT 1"
        )
        teacher.fill("bar-shown", data={"data": ""})
        teacher.set("bar-data", value=room.holdout)
        room.teachers = setting_up | fit(teacher) | browse(teacher, *pages, *tabs)
        yield room
    finally:
        room.server.__exit__()


def test_an_outsider_reaches_no_callback(room):
    outsider = Caller(room.server.url, room.server.link)
    outsider.http.cookies.clear()
    outsider.props = room.teachers
    assert len(outsider.callbacks) > 40
    for callback in outsider.callbacks:
        assert outsider.call(callback, callback["inputs"][0]).status_code == 401


def test_an_outsiders_upload_is_refused_before_it_is_stored(room):
    with socket.create_connection(("127.0.0.1", room.server.port), timeout=30) as line:
        line.sendall(b"POST /upload HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 9000000\r\n\r\n")
        assert b" 413 " in line.recv(100)


def test_a_student_with_valid_ids_reaches_nothing_of_anyone_elses(room, build):
    bo, home = room.bo, room.home
    [(own,)] = saved(home, "SELECT id FROM students WHERE nickname='Bo'")
    [(ann, key)] = saved(home, "SELECT id, key FROM students WHERE nickname='Ann'")
    # The holdout is random, and a score such as 0.8 could be on any page by chance.
    [(private,)] = saved(home, "UPDATE submissions SET private = 0.7319462 RETURNING private")
    held = set(re.findall(r"row\d{3}x", room.teacher.open("/data?tab=preview")))
    assert len(held) == 36
    assert "ann007x" in room.ann.open("/data?tab=preview")
    assert "row" in bo.open("/data?tab=preview")
    secrets = {
        *held,
        "ann007x",
        "private.csv",
        key,
        key[:4] + " " + key[4:8],
        str(private),
        "73.19%",
        "district stands in for group",  # a solution
    }
    secrets.add(room.server.link.removeprefix("/teach/"))

    variant = f"SELECT json_extract(record, '$.data_id') FROM papers WHERE owner='{own}'"
    [(homework,)] = saved(home, "SELECT id FROM assignments")
    paper = bo.open(f"/homework?id={homework}&tab=questions") + bo.wait()
    [(keys,)] = saved(
        home, f"SELECT json_extract(record, '$.keys') FROM papers WHERE owner='{own}'"
    )
    assert "Question 5" in paper
    assert not [key for key in json.loads(keys).values() if key["printed"] in paper]

    def others_work():
        owned = (f"{table} WHERE owner != '{own}'" for table in ("entries", "settings", "papers"))
        data = f"datasets WHERE owner != '{own}' AND id NOT IN ({variant})"
        tables = (*owned, data, "classes", "students", "challenges", "submissions", "assignments")
        return [saved(home, f"SELECT * FROM {table}") for table in tables]

    def check(response):
        sent = str(response.request.body) + response.request.url
        assert not [
            secret for secret in secrets if secret in response.text and secret not in sent
        ], sent[:300]

    before = others_work()
    said = "".join(room.teacher.heard + room.ann.heard)
    jobs = set(re.findall(r'(?:/download/|"job": ")(\w{32})', said))
    ids = [id for (id,) in saved(home, f"SELECT id FROM entries WHERE owner != '{own}'")]
    ids += [room.holdout, room.anns["data-id"]["data"], ann]
    ids += [id for (id,) in saved(home, "SELECT id FROM classes UNION SELECT id FROM challenges")]
    ids.append(homework)
    hashes = [digest for (digest,) in saved(home, "SELECT DISTINCT hash FROM datasets")]
    assert jobs

    for callback in bo.callbacks:
        wanted = [*callback["inputs"], *callback["state"]]
        for seen, guess in [
            (room.anns, None),
            (room.teachers, None),
            *((room.teachers, id) for id in ids),
        ]:
            bo.props = json.loads(json.dumps(seen))
            for source in wanted:
                for id in bo.matching(source["id"]) if source["id"][0] == "{" else [source["id"]]:
                    is_blank = bo.props.get(name_of(id), {}).get(source["property"]) in (None, "")
                    if source["property"] in CLICKS:
                        bo.fill(id, **{source["property"]: 1})
                    elif guess and (is_blank or source["property"] == "data"):
                        bo.fill(id, **{source["property"]: guess})
            first = callback["inputs"][0]
            for id in bo.matching(first["id"])[:1] or [first["id"]]:
                check(bo.call(callback, {**first, "id": id}))

    mark = {"assignment": homework, "question": "fairness", "student": ann, "points": "0"}
    assert "Only the teacher" in bo.http.post(f"{bo.url}/homework/mark", mark).text
    bo.heard.clear()
    for id in ids:
        for page in (
            "/logistic?model=",
            "/board?model=",
            "/class?tab=challenge&challenge=",
            "/homework?tab=mark&id=",
        ):
            bo.open(page + id)
    for job in jobs:
        assert "restarted" in bo.set({"waiting": "timer", "job": job}, n_intervals=1)
    assert not [secret for secret in secrets if secret in "".join(bo.heard)]
    server = build(Hosting(classes=True))
    for value in (*jobs, *ids, *hashes):
        for method, path in requests_for(server, value):
            if value in path:
                response = bo.http.request(method, bo.url + path)
                check(response)
                assert "attachment" not in response.headers.get("Content-Disposition", "")
    assert others_work() == before


def test_the_teacher_sees_progress_and_written_answers(room):
    exercise = next(exercise for exercise in exercises().values() if exercise.answer is None)
    room.ann.open(f"/{exercise.lesson}?tab=practise")
    ids = [props["id"] for props in room.ann.props.values() if exercise.id in name_of(props["id"])]
    answer, check = (next(id for id in ids if part in id.values()) for part in ("answer", "check"))
    room.ann.fill(answer, value="<b>It depends</b>")
    room.ann.click(check)
    room.teacher.open("/class?tab=progress")
    assert "1 of " in room.teacher.set("progress-timer", n_intervals=1)
    shown = room.teacher.set("progress-lesson", value=exercise.lesson)
    assert "&lt;b&gt;It depends" in shown
    assert "<b>" not in shown


def test_wrong_codes_are_slowed_without_locking_out_the_room(room):
    url = f"{room.server.url}/join"
    with requests.Session() as client:
        client.trust_env = False
        client.get(url)
        statuses = [
            client.post(url, {"code": "WRONG1", "nickname": "x"}).status_code for _ in range(30)
        ]
        assert statuses[:5] == [400] * 5
        assert statuses.count(429) > 20
        [(record,)] = saved(room.home, "SELECT record FROM classes")
        invited = client.post(f"{url}?i={json.loads(record)['invitation']}", {"nickname": "Cy"})
        assert invited.url.endswith("/class")
    assert "You are Di" in Caller(
        room.server.url, "/join", code=room.server.code, nickname="Di"
    ).open("/class")


def test_the_teacher_lets_in_someone_who_joined_after_the_first_score(room):
    late = Caller(room.server.url, "/join", code=room.server.code, nickname="Ed")
    fit(late)
    late.open("/class?tab=challenge")
    assert "must let you in" in late.click("submit-go")
    room.teacher.open("/class?tab=challenge")
    room.teacher.set("latecomers-timer", n_intervals=1)
    [button] = [
        props["id"] for props in room.teacher.props.values() if props.get("children") == "Ed"
    ]
    room.teacher.click(button)
    assert "Public score" in late.click("submit-go")


def test_the_lesson_that_fits_no_model_can_be_sent(room):
    room.teacher.open("/class?tab=share")
    room.teacher.fill("bar-shown", data={"data": ""})
    [(handout,)] = saved(
        room.home, "SELECT id FROM datasets WHERE record LIKE '%(challenge)%' LIMIT 1"
    )
    room.teacher.set("bar-data", value=handout)
    room.teacher.fill("send-lesson", value="/prepare")
    assert "Sent Preparing data" in room.teacher.click("send-go")


@pytest.mark.skipif(not hasattr(psutil, "RLIMIT_FSIZE"), reason="needs a limit on file sizes")
def test_a_server_that_cannot_write_says_so_and_still_shows_saved_work(room):
    ann, server = room.ann, psutil.Process(room.server.process.pid)
    ann.open("/logistic")
    ann.fill("build-seed", value="7")
    before = server.rlimit(psutil.RLIMIT_FSIZE)
    server.rlimit(psutil.RLIMIT_FSIZE, (1000, before[1]))
    try:
        assert "disk is full" in ann.click("build-fit")
        assert "disk is full" in ann.upload("more.csv", marked("more"))
        ann.open("/board")
        tick = ann.matching(name_of({"board-tick": ["ALL"]}))[0]
        assert "Overview" in ann.set(tick, value=True)
        assert len(ann.http.get(f"{ann.url}/vendor/plotly/plotly.min.js").content) > 2**21
    finally:
        server.rlimit(psutil.RLIMIT_FSIZE, before)
    assert "more.csv" not in ann.open("/data")


def test_killing_the_server_loses_nothing_that_it_acknowledged(room):
    """The upload that is half sent, and a save that is half done, leave nothing behind."""
    ann, home = room.ann, room.home
    ann.open("/class")
    key = ann.props["return-code"]["children"]
    ann.upload("last.csv", marked("last"))
    fit(ann)
    cookie = "; ".join(f"{name}={value}" for name, value in ann.http.cookies.items())
    head = f"POST /upload?name=cut.csv HTTP/1.1\r\nHost: 127.0.0.1\r\nCookie: {cookie}\r\n"
    with socket.create_connection(("127.0.0.1", room.server.port), timeout=30) as line:
        line.sendall(f"{head}Content-Length: 900000\r\n\r\n{marked('cut')}".encode())
        room.server.process.kill()
        room.server.__exit__()
    leftovers = [home / name for name in (f"tables/{'a' * 32}.draft", f"uploads/{'b' * 32}.csv")]
    for path in (*leftovers, notes := home / "uploads/notes.txt"):
        path.write_text("half")

    room.server = ClassServer(home, "--workers", "1")
    assert notes.exists()
    assert not any(path.exists() for path in leftovers)
    elsewhere = Caller(room.server.url, "/join", code=key)
    assert "last007x" in elsewhere.open("/data?tab=preview")
    board = elsewhere.open("/board")
    assert len(elsewhere.matching(name_of({"board-tick": ["ALL"]}))) == 3
    assert "cut.csv" not in board
    assert "1 of 5 tries used" in elsewhere.open("/class?tab=challenge")
