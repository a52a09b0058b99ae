"""The Learn tabs in Chromium: how soon a drag is redrawn, how smoothly a film plays, and how long
a fit waits while a whole class drags. Everything is on loopback, and shares this machine's cores.
"""

import json
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

import numpy as np
from playwright.sync_api import Page, sync_playwright

from analytics.teaching.catalogue import lessons
from analytics.teaching.questions import LearnStep
from analytics.teaching.stage.play import play_class
from analytics.teaching.stage.point_plays import PointPlay
from benchmarks.app.classroom import WORKERS
from benchmarks.harness import SIZES, Result, as_classes, mixed, once
from pages.playground import STEP
from tests.browser.driving import Server, Student, launch
from tests.browser.staging import Stage
from tests.pages.calling import Caller, ClassServer

STUDENTS, FITS = 40, 7
# Moves a knob, or else a point or a slider, and waits until the new picture has been painted.
DRAG = """async () => {
    const stage = document.querySelector("chalk-stage"), { picture } = stage, times = [];
    const knob = stage.querySelector(".knob"), [point] = picture.points;
    const slider = stage.querySelector(".scene [data-step]:not([hidden]) input[type=range]");
    for (let move = 1; move <= 9 && (knob || point || slider); move++) {
        const start = performance.now();
        if (knob) {
            const key = knob.matches(".up") ? "ArrowDown" : "ArrowLeft";
            knob.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
        } else if (point) stage.edit({ move: 0, x: point[0] * (1 - move / 20), y: point[1] });
        else {
            slider.value = Number(slider.min) + ((slider.max - slider.min) * move) / 10;
            slider.dispatchEvent(new Event("input", { bubbles: true }));
        }
        await picture.refreshing;
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
        times.push((performance.now() - start) / 1000);
    }
    return times;
}"""
# The browser's frames in each second of a film that is playing, and the wait for it to start.
PLAY = """async () => {
    const picture = document.querySelector("chalk-picture"), asked = performance.now();
    if (picture.film.length === 1) return null;
    await picture.seek(0);
    const start = performance.now();
    let frames = 0;
    for (picture.play(); picture.playing && performance.now() < start + 2000; frames++) {
        await new Promise(requestAnimationFrame);
    }
    picture.stop();
    return [(1000 * frames) / (performance.now() - start), (start - asked) / 1000];
}"""


def run() -> Iterator[Result]:
    yield from alone()
    yield in_class()


def alone() -> Iterator[Result]:
    drags, rates, starts = {}, {}, {}
    steps = {slug: lesson.play for slug, lesson in lessons().items()} | {"playground": [STEP]}
    with (
        tempfile.TemporaryDirectory() as folder,
        sync_playwright() as playwright,
        Server(Path(folder, "home"), "--workers", str(WORKERS)) as server,
    ):
        student = Student(launch(playwright), server.url)
        student.page.emulate_media(reduced_motion="no-preference")
        for slug, own in steps.items():
            for name, page in _each_step(student.open(f"/{slug}?tab=learn"), own):
                if film := page.evaluate(PLAY):
                    rates[f"{slug}, {name}"], starts[f"{slug}, {name}"] = film
                if times := page.evaluate(DRAG):
                    drags[f"{slug}, {name}"] = float(np.median(times))
    yield _slowest("A drag, to redrawn", drags, 0.1)
    yield _slowest("A frame of a film", {name: 1 / rate for name, rate in rates.items()}, 1 / 30)
    yield _slowest("Play, to the first frame", starts, 0.5)


def _each_step(page: Page, steps: list[LearnStep]) -> Iterator[tuple[str, Page]]:
    stage = Stage(page)
    for index, step in enumerate(steps):
        if index:
            stage.go(index)
        yield step.title, page


def _slowest(work: str, seconds: dict[str, float], allowed: float) -> Result:
    order = sorted(seconds, key=seconds.__getitem__, reverse=True)
    worst = "; ".join(f"{name} {seconds[name]:.3f} s" for name in order[:4])
    remark = f"median of {len(order)} steps {np.median(list(seconds.values())):.3f} s; {worst}"
    return Result(f"{work}, slowest step", seconds[order[0]], {"allowed": allowed}, 1, remark)


def in_class() -> Result:
    """Each student drags a point without a pause, in a step of their own."""
    steps = [step for lesson in lessons().values() for step in lesson.play]
    steps = [step for step in (STEP, *steps) if issubclass(play_class(step.play), PointPlay)]
    stop, waits = threading.Event(), []

    def drag(student: Caller, step: LearnStep) -> None:
        points = play_class(step.play).nearest(step.settings).resolved()["points"]
        while not stop.is_set():
            points[0] = (np.random.default_rng().uniform(-2, 2), *points[0][1:])
            settings = step.settings | {"points": points}
            body, start = (
                {"play": step.play, "settings": settings, "frame": -1},
                time.perf_counter(),
            )
            while not (
                answer := student.http.post(f"{student.url}/stage/frames", json=body).content
            ):
                pass
            assert "frames" in json.loads(answer)
            waits.append(time.perf_counter() - start)

    def fit(seed: int) -> None:
        teacher.fill("build-seed", value=str(seed))
        assert "Accuracy" in teacher.click("build-fit")

    with (
        tempfile.TemporaryDirectory() as folder,
        ThreadPoolExecutor(STUDENTS) as threads,
        ClassServer(Path(folder, "home"), "--workers", str(WORKERS)) as server,
    ):
        teacher = Caller(server.url, server.link)
        teacher.upload("small.csv", as_classes(mixed(SIZES["small"])).to_csv(index=False))
        teacher.open("/trees")
        fit(0)
        room = [Caller(server.url, "/join", code=server.code, nickname=n) for n in range(STUDENTS)]
        order = np.random.default_rng(0).permutation(len(steps))
        dragging = threads.map(drag, room, cycle(steps[index] for index in order))
        time.sleep(10)  # for the workers to load every method
        waits.clear()
        try:
            fits = [once(lambda seed=seed: fit(seed)) for seed in range(1, FITS + 1)]
        finally:
            stop.set()
        list(dragging)
    remark = (
        f"median fit {np.median(fits):.2f} s; {len(waits) / sum(fits):.0f} pictures a second, "
        f"each in a median of {np.median(waits):.2f} s"
    )
    return Result(
        f"Slowest of {FITS} small fits, as {STUDENTS} drag", max(fits), {"allowed": 3}, 1, remark
    )
