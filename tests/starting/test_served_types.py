"""Browsers refuse a script or a style sheet of the wrong type, whatever the system says it is."""

import re
import sys

import requests

from tests.browser.driving import ROOT, Server

FONTS = "/vendor/bootstrap/css/font/fonts/bootstrap-icons"
TYPES = {"js": "text/javascript", "css": "text/css", "woff": "font/woff", "woff2": "font/woff2"}
# As `mimetypes` is left by a Windows registry that calls everything plain text.
POISONED = f"""
import mimetypes, sys
for suffix in {list(TYPES)}:
    mimetypes.add_type("text/plain", "." + suffix)
sys.path.insert(0, {str(ROOT)!r})
import app
app.main()
"""


def test_served_types_do_not_depend_on_the_system(tmp_path):
    command = (sys.executable, "-c", POISONED)
    with Server(tmp_path / "home", "--workers", "1", command=command) as server:
        browser = requests.Session()
        browser.trust_env = False
        linked = re.findall(r'"(/[^"]+\.(?:js|css))"', browser.get(server.url).text)
        assert any(path.startswith("/_dash-component-suites") for path in linked)
        for path in [*linked, "/vendor/plotly/plotly.min.js", f"{FONTS}.woff", f"{FONTS}.woff2"]:
            served = browser.head(server.url + path).headers["Content-Type"]
            assert served.split(";")[0] == TYPES[path.rsplit(".")[-1]], path
