"""The Flask server under Dash: who is asking, what they may ask, and the vendors' files."""

import hashlib
import logging
from datetime import timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

import waitress
from flask import Flask, Response, abort, current_app, request, send_from_directory, session
from flask_compress import Compress

from analytics.dataset.reading import MAX_BYTES
from analytics.workspace.desk import Desk
from analytics.workspace.workspace import Workspace

STYLESHEETS = (
    "/vendor/bootstrap/css/bootstrap.min.css",
    "/vendor/bootstrap/css/font/bootstrap-icons.min.css",
)
VENDORS = {
    "bootstrap": ("flask_bootstrap", "static/bootstrap5"),
    "plotly": ("plotly", "package_data"),
}
# Nothing loads from another host, and no script written into a page can run.
POLICY = (
    "default-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "script-src 'self' 'unsafe-eval' {hashes}; frame-ancestors 'none'"
)


def desk() -> Desk:
    """The saved work of whoever made this request."""
    return Desk(current_app.config["WORKSPACE"], session["owner"])


def vendor_folder(name: str) -> Path:
    package, folder = VENDORS[name]
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent / folder


def create_server(workspace: Workspace, host: str) -> Flask:
    from components.upload import routes

    server = Flask(__name__, static_folder=None)
    server.config.update(
        WORKSPACE=workspace,
        SECRET_KEY=workspace.secret,
        TRUSTED_HOSTS=["localhost", "127.0.0.1", "[::1]", host],
        # Cookies ignore the port, so two homes on one machine need two names.
        SESSION_COOKIE_NAME=f"chalkfit-{hashlib.sha256(workspace.secret.encode()).hexdigest()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=400),  # the longest that browsers allow
        COMPRESS_ALGORITHM=["zstd", "gzip"],
        COMPRESS_LEVEL=3,
    )
    Compress(server)
    server.register_blueprint(routes)

    @server.before_request
    def identify() -> None:
        origin = request.headers.get("Origin")
        if request.method != "GET" and origin and urlsplit(origin).netloc != request.host:
            abort(403)
        if "owner" not in session:
            session["owner"] = uuid4().hex
        if request.accept_mimetypes.best == "text/html" or not session.permanent:
            session.permanent = True  # each visit renews the cookie

    @server.after_request
    def protect(response: Response) -> Response:
        policy = POLICY.format(hashes=" ".join(server.config["SCRIPT_HASHES"]()))
        response.headers["Content-Security-Policy"] = policy
        response.headers["X-Content-Type-Options"] = "nosniff"
        return response

    @server.get("/vendor/<any(bootstrap, plotly):name>/<path:file>")
    def vendor(name: str, file: str) -> Response:
        return send_from_directory(vendor_folder(name), file, max_age=86_400)

    return server


def listen(server: Flask, host: str, port: int) -> Any:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    return waitress.create_server(
        server,
        host=host,
        port=port,
        threads=16,
        connection_limit=500,
        max_request_body_size=MAX_BYTES + 1,
    )
