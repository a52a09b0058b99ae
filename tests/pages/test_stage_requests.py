"""The requests behind a Learn tab's picture never hold the web server for long."""

import time

import pytest

from analytics.workspace.workspace import Workspace
from components.server import deferred, stage
from components.server.flask_app import create_server
from components.server.hosting import Hosting


@pytest.fixture
def client(tmp_path):
    workspace = Workspace(tmp_path, workers=1)
    server = create_server(workspace, Hosting())
    server.config["SCRIPT_HASHES"] = list
    yield server.test_client()
    workspace.close()


def answer(client, path, body):
    while (response := client.post(f"/stage/{path}", json=body)).status_code == stage.NOT_YET:
        pass
    return response.json


def test_a_student_has_one_picture_under_way_and_gets_the_latest(client, monkeypatch):
    pool = client.application.config["WORKSPACE"].pool
    held = [pool.submit("another", time.sleep, 60) for _ in range(2)]
    monkeypatch.setattr(deferred, "WAIT_SECONDS", 0.01)
    for depth in range(1, 5):
        body = {"play": "SlideTheDepth", "settings": {"depth": depth}}
        assert client.post("/stage/frames", json=body).status_code == stage.NOT_YET
    assert len(pool._calls) == len(held) + 1
    pool.withdraw(*held)
    assert answer(client, "frames", body)["settings"]["depth"] == 4


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("frames", {"play": "Nothing"}, "There is no play called “Nothing”"),
        ("frames", {"play": "GrowATree", "settings": {"shape": "Star"}}, "shape must be Corners"),
        ("frames", {"play": "GrowATree", "settings": {"points": [[9, 0, 0]]}}, "from -3 to 3"),
        ("points", ["a", "b"], "Choose a data set first."),
    ],
)
def test_a_bad_request_is_explained(client, path, body, message):
    assert message in answer(client, path, body)["error"]


def test_only_textbook_versions_are_served_as_code(client):
    with client.get("/stage/code/predict/cart.py") as found:
        assert "def gini" in found.text
    assert client.get("/stage/code/../catalogue.py").status_code == 404
