"""Chalkfit's command line. Imports wait inside the functions, since every worker re-imports this file."""

import argparse
import gc
import inspect
import os
import signal
import sqlite3
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from platformdirs import user_data_path

if TYPE_CHECKING:
    from dash import Dash

    from analytics.workspace.workspace import Workspace
    from components.server.hosting import Hosting

STILL_COMPILING = (
    "The methods are compiling in the background, once. Until then, a method's first fit may wait."
)
LINK_FILE = "running-at.txt"  # in the home folder, for a second start to read


def create_app(workspace: "Workspace", hosting: "Hosting") -> "Dash":
    from dash import Dash

    from analytics.discovery import modules_under
    from components import router  # noqa: F401, for its callbacks
    from components.assets import ASSETS
    from components.server import flask_app
    from components.shell import frame, navigation

    flask = flask_app.create_server(workspace, hosting)
    modules = modules_under("pages")
    for routes in (module.routes for module in modules if hasattr(module, "routes")):
        flask.register_blueprint(routes)
    # Dash inspects its callers, and `inspect` would take 0.1 s to find every module's real path.
    files = ((getattr(module, "__file__", ""), name) for name, module in sys.modules.copy().items())
    inspect.modulesbyfile.update(files)
    app = Dash(
        __name__,
        server=flask,  # type: ignore[arg-type]
        title="Chalkfit",
        update_title="",
        assets_folder=str(ASSETS),
        include_assets_files=False,  # they are served in two bundles
        pages_folder="",
        external_scripts=list(flask_app.SCRIPTS),
        external_stylesheets=list(flask_app.STYLESHEETS),
        suppress_callback_exceptions=True,  # otherwise Dash would embed one visitor's pages for all
        on_error=navigation.show_error,
    )
    frame.install(app, [module.PAGE for module in modules if hasattr(module, "PAGE")])
    return app


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="chalkfit", description="Learn predictive modelling.")
    add = parser.add_argument
    add("--host", help="the address to listen on: 127.0.0.1, or every address with --class")
    add("--port", type=int, default=8050, help="the port to listen on; 0 picks a free one")
    add("--home", type=Path, default=user_data_path("chalkfit"), help="folder for saved work")
    add(
        "--workers", type=int, default=min(os.cpu_count() or 2, 8), help="processes that fit models"
    )
    add("--memory", type=float, metavar="GB", help="for fits; by default, half of this machine's")
    add("--no-browser", action="store_true", help="do not open a browser")
    add("--compile-first", action="store_true", help="after an install, compile before opening")
    add("--class", dest="classes", action="store_true", help="let students join with a code")
    add("--scheduler", metavar="ADDRESS", help="send fits to this Dask scheduler")
    add("--public-url", metavar="URL", default="", help="the address of a proxy in front")
    add("--new-link", action="store_true", help="replace the private link, and sign out its users")
    arguments = parser.parse_args()
    if arguments.workers < 1:
        parser.error("--workers must be at least 1")
    if arguments.memory is not None and not 1 <= arguments.memory < float("inf"):
        parser.error("--memory must be a number of gigabytes, at least 1")
    if not 0 <= arguments.port < 2**16:
        parser.error("--port must be from 0 to 65535")
    arguments.public_url = arguments.public_url.rstrip("/")
    url = urlsplit(arguments.public_url)
    if arguments.public_url and (url.scheme not in ("http", "https") or url.path or not url.netloc):
        parser.error(
            "--public-url takes an address with no path, such as https://stats.example.edu"
        )
    if not arguments.host:
        is_on_network = arguments.classes and not arguments.public_url
        arguments.host = "0.0.0.0" if is_on_network else "127.0.0.1"
    return arguments


def main() -> None:
    # On Windows, output to a file or a pipe has a code page, which may lack a class name's letters.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    arguments = parse_arguments()
    gc.disable()  # until the imports are done: it would search them over and over, to free nothing

    from analytics.classroom.classes import all_classes, erase_marked, new_class
    from analytics.jobs.rehearsal import is_warm
    from analytics.jobs.warmup import warm_in_background
    from analytics.workspace.owners.finding import home_owner
    from components.server.access import private_key
    from components.server.hosting import Hosting

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    if arguments.compile_first:
        compile_methods()
    workspace = open_workspace(arguments)
    try:
        (workspace.home / LINK_FILE).unlink(missing_ok=True)  # a killed server leaves its own
        if not is_warm():
            print(STILL_COMPILING, file=sys.stderr)
            warm_in_background()
        erase_marked(workspace)
        home_owner(workspace.store)  # settled before any new guest could be taken for it
        private_key(workspace, renew=arguments.new_link)
        if arguments.classes:
            workspace.pool.main.warm()
            workspace.pool.quick.warm()
            if not all_classes(workspace):
                new_class(workspace)
        hosting = Hosting(arguments.host, arguments.classes, arguments.public_url)
        serve(workspace, hosting, arguments)
    finally:
        (workspace.home / LINK_FILE).unlink(missing_ok=True)
        workspace.close()


def compile_methods() -> None:
    from analytics.jobs.warmup import warm

    try:
        warm()
    except KeyboardInterrupt:
        sys.exit("Stopped. What was compiled is kept, and the next start carries on from there.")


def open_workspace(arguments: argparse.Namespace) -> "Workspace":
    from analytics.errors import InputError
    from analytics.storage.home import HomeInUse
    from analytics.workspace.workspace import Workspace

    cluster = None
    if arguments.scheduler:
        try:
            from analytics.jobs.cluster import Cluster

            cluster = Cluster(arguments.scheduler)
        except ModuleNotFoundError:
            sys.exit("--scheduler needs Dask. Install it with: pip install distributed")
        except InputError as error:
            sys.exit(str(error))
    try:
        memory = arguments.memory and arguments.memory * 2**30
        return Workspace(arguments.home, arguments.workers, cluster, memory)
    except (InputError, OSError, sqlite3.Error) as error:
        if isinstance(error, HomeInUse):
            open_running_server(arguments)
        reason = str(error).rstrip(".")
        sys.exit(f"Chalkfit cannot use {arguments.home}: {reason}. --home chooses another folder.")


def open_running_server(arguments: argparse.Namespace) -> None:
    """Say where the home folder's server is, and exit. One that is still starting has no link."""
    with suppress(FileNotFoundError):
        if link := (arguments.home / LINK_FILE).read_text("utf-8"):
            if not arguments.no_browser:
                webbrowser.open(link)
            sys.exit(
                f"Another Chalkfit is using {arguments.home}. Your private link to it: {link}\n"
                "To start with other options, stop that one first, with Ctrl+C in its window."
            )


def serve(workspace: "Workspace", hosting: "Hosting", arguments: argparse.Namespace) -> None:
    from components.server.listening import listen, open_socket

    try:
        sock = open_socket(hosting, arguments.port)
    except OSError as error:
        sys.exit(
            f"Cannot listen on {hosting.host}, port {arguments.port}: {error.strerror}. "
            "Try another --port or --host."
        )
    link, lines = banner(workspace, hosting, sock.getsockname()[1])
    with suppress(OSError):  # a full disk must not stop the start
        (workspace.home / LINK_FILE).write_text(link, "utf-8")
    print(*lines, sep="\n", flush=True)
    if not arguments.no_browser:
        # The browser starts while the pages are imported.
        threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
    listener = listen(create_app(workspace, hosting).server, hosting, sock)
    gc.freeze()
    gc.enable()
    listener.run()


def banner(workspace: "Workspace", hosting: "Hosting", port: int) -> tuple[str, list[str]]:
    """The link to open, and what to print."""
    from analytics.classroom.classes import all_classes
    from components.server.access import private_key
    from components.server.hosting import addresses, url_of

    here = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(hosting.host, hosting.host)
    local, shared = url_of(here, port), addresses(hosting, port, workspace.store)
    lines = [f"Chalkfit is running at {local}/ (Ctrl+C stops it)"]
    private_path = f"/teach/{private_key(workspace)}"
    link = (hosting.public_url or local) + private_path
    whose = "Teacher's" if hosting.classes else "Your"
    lines.append(f"{whose} private link, not to be shared: {link}")
    if not link.startswith(shared[0]):
        lines.append(f"  from another device: {shared[0]}{private_path}")
    if hosting.classes:
        lines.append(f"Students join at: {' or '.join(f'{address}/join' for address in shared)}")
        lines += [f"  {record.name}: code {record.code}" for record in all_classes(workspace)]
    return link, lines


if __name__ == "__main__":
    main()
elif __name__ == "__mp_main__":  # a worker, which turns the collector on once it has its imports
    gc.disable()
