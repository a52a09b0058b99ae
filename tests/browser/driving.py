"""Starts a real server, and drives Chromium as a student would."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from playwright.sync_api import expect

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = int(
    os.environ.get("PATIENCE", 120_000)
)  # milliseconds; a first fit compiles its kernels
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
expect.set_options(timeout=PATIENCE)


class Server:
    def __init__(self, home, *arguments, port=0, command=(sys.executable, ROOT / "app.py")):
        line = [*command, "--home", home, "--port", str(port), "--no-browser", *arguments]
        self.process = subprocess.Popen(line, stdout=subprocess.PIPE, text=True, cwd=home.parent)
        self.banner = self.process.stdout.readline()
        self.port = int(re.search(r":(\d+)/", self.banner).group(1))
        self.url = f"http://127.0.0.1:{self.port}"

    @contextmanager
    def frozen_workers(self):
        """Whatever is asked of a worker waits, as if it were slow."""
        workers = psutil.Process(self.process.pid).children(recursive=True)
        for worker in workers:
            with suppress(psutil.NoSuchProcess):  # it was being replaced
                worker.suspend()
        try:
            yield
        finally:
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.resume()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(30)
        self.process.stdout.close()


def launch(playwright):
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    return playwright.chromium.launch(executable_path=path, args=FLAGS)


class Student:
    """One browser profile. `problems` collects script errors and failed requests."""

    def __init__(self, browser, url, scheme="light", **settings):
        size = {"width": 1366, "height": 768}
        self.context = browser.new_context(
            viewport=size, base_url=url, color_scheme=scheme, reduced_motion="reduce", **settings
        )
        self.context.set_default_timeout(PATIENCE)
        self.page, self.problems = self.context.new_page(), []
        self.page.on("pageerror", lambda error: self.problems.append(str(error)))
        self.page.on("console", lambda log: log.type == "error" and self.problems.append(log.text))
        self.page.on("dialog", lambda dialog: dialog.accept())

    def open(self, path):
        self.page.goto(path)
        self.page.locator("#page > *").wait_for()
        self.settle()
        return self.page

    def settle(self):
        """Wait until no callback or job is pending."""
        self.page.wait_for_function(
            """() => new Promise((resolve) => {
                let calm = 0;
                const timer = setInterval(() => {
                    const busy = document.querySelector(
                        "._dash-loading-callback, .waiting, #build-panels:empty"
                    );
                    calm = busy ? 0 : calm + 1;
                    if (calm > 3) resolve(clearInterval(timer) ?? true);
                }, 30);
            })"""
        )

    def upload(self, path):
        self.open("/data")
        with self.page.expect_file_chooser() as chooser:
            self.page.locator(".drop-zone").click()
        chooser.value.set_files(path)
        expect(self.page.locator("#data-name")).to_have_value(Path(path).name)
        self.settle()

    def set(self, title, value):
        """Set the option with this title."""
        row = self.page.locator(
            ".setting", has=self.page.locator(f"> span:text-is({title!r})")
        ).first
        if not row.is_visible():
            row.locator("xpath=ancestor::details/summary").click()
        if isinstance(value, bool):
            row.locator("input").set_checked(value)
        elif isinstance(value, list):
            self._tick(row, value)
        elif row.locator("select").count():
            row.locator("select").select_option(label=value)
        else:
            row.locator("input").last.fill(str(value))
        self.settle()

    def _tick(self, row, labels):
        if (clear := row.locator(".dash-dropdown-clear")).count():
            clear.click()
            self.settle()
        row.locator(".dash-dropdown").click()
        for label in labels:
            self.page.locator(".dash-dropdown-search").fill(label)
            self.page.locator(".dash-dropdown-content").get_by_role(
                "option", name=label, exact=True
            ).click()
        self.page.keyboard.press("Escape")

    def fit(self):
        """Press Fit model and return the result."""
        self.page.locator("#build-fit").click()
        self.settle()
        result = self.page.locator("#build-result")
        result.locator(".report, .alert").first.wait_for()
        return result

    def tab(self, title):
        self.page.get_by_role("tab", name=title, exact=True).click()
        return self.page.get_by_role("tabpanel", name=title, exact=True)

    def probe(self, title):
        self.page.locator(".probe-tabs").get_by_title(title, exact=True).click()
        self.settle()
        return self.page.locator("#probe-answer")
