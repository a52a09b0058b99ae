"""A live question in a class of 300, each with a different free answer. Everything is on loopback."""

import re
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.harness import Result
from tests.pages.calling import Caller, ClassServer

STUDENTS = 300


def typical_seconds(work: Callable[[], Any]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return median(once() for _ in range(200))


def run() -> Iterator[Result]:
    with (
        tempfile.TemporaryDirectory() as folder,
        ClassServer(Path(folder, "home"), "--workers", "1") as server,
    ):
        url, teacher = server.url, Caller(server.url, server.link)
        students = [Caller(url, "/join", code=server.code, nickname=n + 1) for n in range(STUDENTS)]

        def beat() -> float:
            return typical_seconds(lambda: students[0].http.get(f"{url}/heartbeat"))

        def answer(place: int) -> None:
            http = students[place].http
            [poll] = re.findall(r'data-poll="(\w+)"', http.get(f"{url}/live/ballot").json()["html"])
            reply = http.post(f"{url}/live/ballot", data={"poll": poll, "value": place / 7})
            assert "You answered" in reply.text

        yield Result("A heartbeat, with no question", beat(), {})
        teacher.open("/class?tab=live")
        teacher.fill("live-question", value="How many?")
        teacher.click("live-ask")
        start = time.perf_counter()
        with ThreadPoolExecutor(40) as threads:
            list(threads.map(answer, range(STUDENTS)))
        yield Result(f"{STUDENTS} students get it and answer", time.perf_counter() - start, {})
        yield Result("A heartbeat, with a question open", beat(), {})
        tally = f"{url}/live/tally/{teacher.props['class-id']['data']}"
        assert f"{STUDENTS} of {STUDENTS}" in teacher.http.get(tally).text
        yield Result("The tally", typical_seconds(lambda: teacher.http.get(tally)), {})
