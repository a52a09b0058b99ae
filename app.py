"""Chalkfit's command line. Imports wait inside the functions, since every worker re-imports this file."""

import argparse
import os
import signal
import sys
import webbrowser
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path

if TYPE_CHECKING:
    from dash import Dash

    from analytics.workspace.workspace import Workspace


def create_app(workspace: "Workspace", host: str = "127.0.0.1") -> "Dash":
    from dash import Dash

    from analytics.discovery import modules_of
    from components import frame, server

    app = Dash(
        __name__,
        server=server.create_server(workspace, host),  # type: ignore[arg-type]
        title="Chalkfit",
        update_title="",
        assets_folder=str(Path(__file__).parent / "assets"),
        pages_folder="",
        external_stylesheets=list(server.STYLESHEETS),
        suppress_callback_exceptions=True,  # otherwise Dash would embed one visitor's pages for all
        on_error=frame.show_error,
    )
    frame.install(app, [module.PAGE for module in modules_of("pages")])
    return app


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="chalkfit", description="Learn predictive modelling.")
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="the address to listen on")
    add("--port", type=int, default=8050, help="the port to listen on; 0 picks a free one")
    add("--home", type=Path, default=user_data_path("chalkfit"), help="folder for saved work")
    add(
        "--workers", type=int, default=min(os.cpu_count() or 2, 8), help="processes that fit models"
    )
    add("--no-browser", action="store_true", help="do not open a browser")
    arguments = parser.parse_args()
    if arguments.workers < 1:
        parser.error("--workers must be at least 1")
    return arguments


def main() -> None:
    arguments = parse_arguments()

    from analytics.errors import InputError
    from analytics.workspace.warmup import warm_in_background
    from analytics.workspace.workspace import Workspace

    try:
        workspace = Workspace(arguments.home, arguments.workers)
    except (InputError, OSError) as error:
        sys.exit(
            f"Chalkfit cannot use {arguments.home}: {error} Choose another folder with --home."
        )
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        warm_in_background()
        serve(create_app(workspace, arguments.host), arguments)
    finally:
        workspace.close()


def serve(app: "Dash", arguments: argparse.Namespace) -> None:
    from components.server import listen

    try:
        listener = listen(app.server, arguments.host, arguments.port)
    except OSError as error:
        sys.exit(
            f"Cannot listen on port {arguments.port}: {error.strerror}. Try another with --port."
        )
    address = f"http://{arguments.host}:{listener.effective_port}/"
    print(f"Chalkfit is running at {address} (Ctrl+C stops it)", flush=True)
    if not arguments.no_browser:
        webbrowser.open(address)
    listener.run()


if __name__ == "__main__":
    main()
