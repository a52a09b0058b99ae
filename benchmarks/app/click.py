"""From a click on Fit model to the drawn result, in Chromium. The peer draws only text."""

import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Error, Page, sync_playwright

from benchmarks.harness import SIZES, Result, as_classes, mixed
from tests.browser.driving import Server, Student, launch

CLICKS = 7
STOPWATCH = """() => new Promise((resolve) => {
    const before = document.querySelector("#build-result .report"), start = performance.now();
    document.querySelector("#build-fit").click();
    const check = () => {
        const report = document.querySelector("#build-result .report");
        const charts = [...(report?.querySelectorAll("chalk-chart:not([data-drawn])") ?? [])];
        const done = report && report !== before && !charts.some((chart) => chart.clientWidth);
        requestAnimationFrame(done ? () => resolve((performance.now() - start) / 1000) : check);
    };
    check();
})"""


def click(page: Page) -> float:
    page.wait_for_timeout(300)
    return float(page.evaluate(STOPWATCH))


def stock(browser: Browser, table: Path) -> float:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "benchmarks.peers.stock_dash", str(table), str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            page = browser.new_page()
            for _ in range(120):
                try:
                    page.goto(f"http://127.0.0.1:{port}")
                    break
                except Error:
                    time.sleep(0.5)
            page.wait_for_selector("#build-fit")
            return median(click(page) for _ in range(CLICKS))
        finally:
            server.terminate()


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        table, browser = Path(folder, "small.csv"), launch(playwright)
        as_classes(mixed(SIZES["small"])).to_csv(table, index=False)
        peer = {"Dash background callback": stock(browser, table)}
        with Server(Path(folder, "home")) as server:
            student = Student(browser, server.url)
            student.upload(table)
            student.open("/trees")
            student.fit()
            for place, tab in enumerate(("Tree", "Performance")):
                student.tab(tab)
                for kind, target in (("a new fit", 3), ("a cached fit", 5)):
                    times = []
                    for seed in range(CLICKS):
                        student.set("Seed", 1 + seed + CLICKS * place)
                        times.append(click(student.page))
                    yield Result(
                        f"Click to drawn {tab.lower()} tab, {kind}", median(times), peer, target
                    )
