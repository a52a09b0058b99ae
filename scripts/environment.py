"""Sets up the project's own virtual environment, with nothing but the standard library."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / ".venv"
PYTHON = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(*files: str) -> None:
    """Install each requirements file, unless this version of it is installed already."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Chalkfit needs Python 3.11 or later. Get it from python.org.")
    if not PYTHON.exists():
        venv.create(FOLDER, with_pip=True)
    for name in files:
        wanted, stamp = (ROOT / name).read_bytes(), FOLDER / name
        if not stamp.exists() or stamp.read_bytes() != wanted:
            print(f"Installing {name}. This takes a few minutes, once.", flush=True)
            if run("-m", "pip", "install", "--quiet", "-r", str(ROOT / name)):
                sys.exit("The install failed. Check the internet connection and try again.")
            stamp.write_bytes(wanted)
    link_checkout()


def link_checkout() -> None:
    """Let the environment's Python import Chalkfit from any folder, as exported scripts do."""
    for packages in (*FOLDER.glob("lib/python*/site-packages"), *FOLDER.glob("Lib/site-packages")):
        # A relative path holds no letter that Python could read in the wrong encoding.
        link, path = packages / "chalkfit.pth", os.path.relpath(ROOT, packages) + "\n"
        if not link.exists() or link.read_text() != path:
            link.write_text(path)


def run(*arguments: str, folder: Path | None = None) -> int:
    try:
        return subprocess.call([PYTHON, *arguments], cwd=folder)
    except KeyboardInterrupt:
        return 130


def postgres_folder() -> Path | None:
    """Where PostgreSQL's programs are, if anywhere. Debian keeps the server's off the PATH."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(program).resolve().parent for program in found if program), None)
