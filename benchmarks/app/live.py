"""A live question in a class of 300, each with a different free answer. Everything is on loopback.

The figures are the server's processor time for each student or request, which others' load sways little.
"""

import re
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from benchmarks.harness import Result
from tests.pages.calling import Caller, ClassServer

STUDENTS = 300


def cost(server: ClassServer, title: str, work: Callable[[int], Any]) -> Result:
    times = psutil.Process(server.process.pid).cpu_times
    before = times()
    for place in range(STUDENTS):
        work(place)
    after = times()
    return Result(title, (after.user + after.system - before.user - before.system) / STUDENTS, {})


def run() -> Iterator[Result]:
    with (
        tempfile.TemporaryDirectory() as folder,
        ClassServer(Path(folder, "home"), "--workers", "1") as server,
    ):
        url, teacher, measure = server.url, Caller(server.url, server.link), partial(cost, server)
        students = [Caller(url, "/join", code=server.code, nickname=n + 1) for n in range(STUDENTS)]

        def beat(place: int) -> None:
            students[place].http.get(f"{url}/heartbeat").raise_for_status()

        def poll_in(http: Any, address: str) -> str:
            return re.findall(r'data-poll="(\w+)"', http.get(address).json()["html"])[0]

        def answer(place: int) -> None:
            http, ballot = students[place].http, f"{url}/live/ballot"
            reply = http.post(ballot, data={"poll": poll_in(http, ballot), "value": place / 7})
            assert "You answered" in reply.text

        yield measure("A heartbeat, with no question", beat)
        teacher.open("/class?tab=live")
        teacher.fill("live-question", value="How many?")
        teacher.click("live-ask")
        yield measure("A student gets the question and answers", answer)
        tally = f"{url}/live/tally/{teacher.props['class-id']['data']}"
        shown = teacher.http.post(tally, {"action": "show", "poll": poll_in(teacher.http, tally)})
        assert f"{STUDENTS} of {STUDENTS}" in shown.text
        yield measure("A heartbeat, with a question open", beat)
        yield measure("The tally", lambda _: teacher.http.get(tally))
