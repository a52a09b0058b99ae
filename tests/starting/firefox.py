"""Drives Firefox by Marionette, its own form of WebDriver.

Playwright drives only its own build of Firefox, Debian has no geckodriver for Selenium, and
Mozilla's Python client would bring 18 packages for this one test.
"""

import json
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import pytest

from scripts.environment import find_firefox
from tests.browser.driving import PATIENCE


class WebDriverError(Exception):
    pass


def until(condition):
    """The condition's first true value. It is tried again if the page changes under it."""
    deadline = time.monotonic() + PATIENCE / 1000
    while time.monotonic() < deadline:
        with suppress(WebDriverError):
            if value := condition():
                return value
        time.sleep(0.1)
    return condition() or pytest.fail("Firefox never got there")


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self._receive()  # a greeting
        self.send("NewSession", strictFileInteractability=False)  # our file input is hidden
        self.send("SetWindowRect", width=1366, height=850)

    def send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self._receive()
        if error:
            raise WebDriverError(error["message"])
        return result.get("value", result)

    def _receive(self):
        length = b""
        while (digit := self.stream.read(1)).isdigit():
            length += digit
        return json.loads(self.stream.read(int(length)))

    def find(self, selector):
        return until(lambda: self._element(selector))

    def on(self, selector, command, **parameters):
        """Send a command to an element, as soon as it is there and can take it."""

        def attempt():
            [id] = self._element(selector).values()
            return [self.send(command, id=id, **parameters)]

        return until(attempt)[0]

    def _element(self, selector):
        return self.send("FindElement", using="css selector", value=selector)

    def click(self, selector):
        self.on(selector, "ElementClick")

    def text(self, selector):
        return self.on(selector, "GetElementText")

    def drag(self, selector, across):
        moves = [
            {"type": "pointerMove", "origin": self.find(selector), "x": 0, "y": 0},
            {"type": "pointerDown", "button": 0},
            {"type": "pointerMove", "origin": "pointer", "x": across, "y": 0},
            {"type": "pointerUp", "button": 0},
        ]
        self.send("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": moves}])


@contextmanager
def open_firefox(folder):
    """A headless Firefox that keeps its profile, and saves its downloads, in `folder`."""
    preferences = {
        "marionette.port": 0,
        "network.dns.disabled": True,  # so it reaches no host but the test's
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
    }
    (profile := folder / "profile").mkdir()
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [find_firefox(), "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command) as process:
        try:
            chosen = profile / "MarionetteActivePort"
            port = int(until(lambda: chosen.exists() and chosen.read_text()))
            with socket.create_connection(("127.0.0.1", port), PATIENCE / 1000) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()
