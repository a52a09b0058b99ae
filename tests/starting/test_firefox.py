"""The main job in Firefox: upload, fit, compare, take a report away, and save a Learn picture."""

import re
from xml.etree import ElementTree

import pytest

from analytics.compose.example import example_frame
from scripts.environment import find_firefox
from tests.browser.driving import Server
from tests.starting.firefox import open_firefox, until

pytestmark = pytest.mark.skipif(not find_firefox(), reason="Firefox is not installed")


def downloaded(folder, suffix):
    """Firefox makes an empty file, and moves the finished download over it."""
    return until(lambda: [path for path in folder.glob(f"*.{suffix}") if path.stat().st_size])[0]


def test_the_main_job(tmp_path):
    table = tmp_path / "members.csv"
    example_frame().drop(columns=["plan", "spend"]).to_csv(table, index=False)
    with Server(tmp_path / "home", "--workers", "1") as server, open_firefox(tmp_path) as firefox:
        firefox.send("Navigate", url=f"{server.url}/data")
        firefox.click(".drop-zone")
        firefox.on("input[type=file]", "ElementSendKeys", text=str(table))
        assert firefox.on("#data-name", "GetElementProperty", name="value") == "members.csv"
        for lesson in ("trees", "logistic"):
            firefox.send("Navigate", url=f"{server.url}/{lesson}")
            firefox.click("#build-fit")
            assert "test rows" in firefox.text("#build-result .report")

        firefox.click(".sidebar .nav-link[href='/board']")
        firefox.find(".column chalk-chart[data-drawn]")
        firefox.click("#board-report")
        report = downloaded(tmp_path, "html").read_text("utf-8")
        assert "CART" in report and "Logistic regression" in report

        firefox.send("Navigate", url=f"{server.url}/trees?tab=learn")
        firefox.find(".knob")
        before = firefox.text(".readings-strip")
        firefox.drag(".knob", -120)
        until(lambda: firefox.text(".readings-strip") != before)
        firefox.click("chalk-stage [data-save=SVG]")
        picture = ElementTree.parse(downloaded(tmp_path, "svg"))
        texts = [text.text or "" for text in picture.iterfind(".//{*}text")]
        assert {"Impurity before", "After your cut"} <= set(texts)
        assert not re.search(r"[\ue000-\uf8ff]", "".join(texts)), "an icon's font is not saved"
