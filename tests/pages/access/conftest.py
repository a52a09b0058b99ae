"""The app in the tests' own process, where its clock and its network can be replaced."""

import logging
import threading
from contextlib import ExitStack

import dash
import pytest
from werkzeug.serving import make_server

from analytics.discovery import modules_under
from analytics.workspace.workspace import Workspace
from app import create_app
from components import router  # noqa: F401

modules_under("pages")  # now, so that every app gets a copy of all the callbacks
CALLBACKS = {
    name: getattr(dash._callback, name).copy()
    for name in ("GLOBAL_CALLBACK_MAP", "GLOBAL_CALLBACK_LIST")
}
logging.getLogger("werkzeug").setLevel(logging.WARNING)


@pytest.fixture
def home(tmp_path):
    return tmp_path


@pytest.fixture
def saved(home):
    workspace = Workspace(home, workers=1)
    yield workspace
    workspace.close()


@pytest.fixture
def serve(saved, monkeypatch):
    """Gives the address of a new server, which listens on loopback whatever its hosting says."""

    def start(hosting):
        for name, callbacks in CALLBACKS.items():
            monkeypatch.setattr(dash._callback, name, callbacks.copy())
        app = create_app(saved, hosting)
        app._setup_server()  # which takes the callbacks, before another app can
        server = make_server("127.0.0.1", 0, app.server)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        stack.callback(server.shutdown)
        return f"http://127.0.0.1:{server.port}"

    with ExitStack() as stack:
        yield start
