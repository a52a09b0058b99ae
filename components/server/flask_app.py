"""Makes the Flask server under Dash: its settings, routes and security headers."""

import hashlib
import mimetypes
from datetime import timedelta
from urllib.parse import urlsplit

from flask import Flask, Response, request, send_from_directory
from flask_compress import Compress

from analytics.workspace.workspace import Workspace
from components.assets import bundle, vendor_folder
from components.server import access, deferred, files, heartbeat, stage
from components.server.cookies import AgelessSessions
from components.server.hosting import Hosting

STYLESHEETS = (
    "/vendor/bootstrap/css/bootstrap.min.css",
    "/vendor/bootstrap/css/font/bootstrap-icons.min.css",
    "/chalkfit.css",
)
SCRIPTS = ("/chalkfit.js",)
# Flask and Dash ask `mimetypes`, which believes Windows' registry, where `.js` may be plain text.
MEDIA_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".json": "application/json",
    ".map": "application/json",
    ".svg": "image/svg+xml",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
}
# Nothing loads from another host, and no script written into a page can run.
POLICY = (
    "default-src 'self' data: blob:; style-src 'self' 'unsafe-inline'; "
    "script-src 'self' 'unsafe-eval' {hashes}; frame-ancestors 'none'"
)


def create_server(workspace: Workspace, hosting: Hosting) -> Flask:
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    public = urlsplit(hosting.public_url)
    names = ["localhost", "127.0.0.1", "[::1]", hosting.host, public.hostname]
    server = Flask(__name__, static_folder=None)
    server.config.update(
        WORKSPACE=workspace,
        HOSTING=hosting,
        SECRET_KEY=workspace.secret,
        # On a network the machine goes by many names, and a key guards it under all of them.
        TRUSTED_HOSTS=list(filter(None, names)) if hosting.is_loopback else None,
        # Cookies ignore the port, so two homes on one machine need two names.
        SESSION_COOKIE_NAME=f"chalkfit-{hashlib.sha256(workspace.secret.encode()).hexdigest()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=public.scheme == "https",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=400),  # the longest that browsers allow
        COMPRESS_ALGORITHM=["zstd", "gzip"],
        COMPRESS_LEVEL=3,
    )
    server.session_interface = AgelessSessions()
    Compress(server)
    server.before_request(access.check_access)
    server.before_request(access.refuse_repeated_click)
    server.register_blueprint(deferred.routes)
    server.register_blueprint(files.routes)
    server.register_blueprint(heartbeat.routes)
    server.register_blueprint(stage.routes)

    @server.after_request
    def add_security_headers(response: Response) -> Response:
        policy = POLICY.format(hashes=" ".join(server.config["SCRIPT_HASHES"]()))
        response.headers["Content-Security-Policy"] = policy
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"
        if response.mimetype in ("text/html", "application/json"):
            response.cache_control.no_store = True  # or Back could show an old page as current
        return response

    @server.get("/chalkfit.<any(css, js):suffix>")
    def own_files(suffix: str) -> Response:
        response = Response(bundle(suffix), mimetype=MEDIA_TYPES[f".{suffix}"])
        response.add_etag()
        response.make_conditional(request)
        return response

    @server.get("/vendor/<any(bootstrap, plotly):name>/<path:file>")
    def vendor(name: str, file: str) -> Response:
        return send_from_directory(vendor_folder(name), file, max_age=86_400)

    return server
