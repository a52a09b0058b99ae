"""Sets up the project's own virtual environment, with nothing but the standard library and uv.

Any Python from 3.8 can run this. The environment's Python may be another, which uv finds or fetches.
"""

from __future__ import annotations

import os
import platform
import shutil
import subprocess
import sys
from ast import literal_eval
from contextlib import closing
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / ".venv"
PYTHON = FOLDER / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
UV_VERSION = "0.14.0"
UV_FOLDER = ROOT / ".venv-uv" / UV_VERSION
UV = UV_FOLDER / "bin" / ("uv.exe" if os.name == "nt" else "uv")

# The minor versions of Python 3 for which every pin has a wheel. `check_wheels.py` checks them.
SUPPORTED = {
    ("windows", "x86_64"): range(11, 15),
    ("darwin", "x86_64"): range(11, 14),
    ("darwin", "aarch64"): range(11, 15),
    ("linux", "x86_64"): range(11, 15),
    ("linux", "aarch64"): range(11, 15),
}
RECOMMENDED = "Python 3.13"
# autograd-gamma is published only as source. It is plain Python, so it needs no compiler.
WHEELS_ONLY = ("--only-binary", ":all:", "--no-binary", "autograd-gamma")
# uv does not read pip's settings, so those that say how to reach the index are passed on.
UV_VARIABLES = {
    "index-url": "UV_DEFAULT_INDEX",
    "trusted-host": "UV_INSECURE_HOST",
    "cert": "SSL_CERT_FILE",
    "proxy": "ALL_PROXY",
}


def install(*files: str) -> None:
    """Have a sound environment, with each requirements file installed as it now stands."""
    try:
        if not (all(map(is_installed, files)) and is_sound()):
            set_up(files)
        link_checkout()
    except OSError as error:
        sys.exit(f"Chalkfit cannot set itself up in {ROOT}: {error}")
    except KeyboardInterrupt:
        sys.exit("Stopped. The next start finishes the install.")


def is_installed(name: str) -> bool:
    """A finished install leaves a copy of its requirements file in the environment."""
    copy = FOLDER / name
    return copy.exists() and copy.read_bytes() == (ROOT / name).read_bytes()


def is_sound() -> bool:
    """Whether the last install finished, and its Python still starts and finds its own packages."""
    probe = "import pip, sys; sys.exit(sys.prefix == sys.base_prefix)"
    return (FOLDER / "requirements.txt").exists() and succeeds(PYTHON, "-I", "-c", probe)


def set_up(files: tuple[str, ...]) -> None:
    """Make the environment anew unless it is sound, and install what it lacks."""
    import sqlite3  # for a lock that every system frees when its process ends

    target = this_platform()
    UV_FOLDER.mkdir(parents=True, exist_ok=True)
    (path := UV_FOLDER.with_name("lock")).touch()
    with closing(sqlite3.connect(path, timeout=0)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            sys.exit("Chalkfit is being installed in another window. Let that one finish.")
        fetch_uv()
        settings = uv_settings()
        if not is_sound():
            make_environment(target, settings)
        for name in files:
            if not is_installed(name):
                install_file(name, settings)


def this_platform() -> tuple[str, str]:
    """The system and processor to install for, as a key of `SUPPORTED`."""
    system, processor = platform.system().lower(), platform.machine().replace("arm64", "aarch64")
    if system == "windows":
        processor = "x86_64"  # pyarrow has no wheel for Arm, where Windows emulates x64
    if (system, processor) not in SUPPORTED:
        sys.exit(
            f"Chalkfit's libraries are not built for {platform.system()} on {processor}. "
            "It needs 64-bit Windows, macOS or Linux."
        )
    return system, processor


def fetch_uv() -> None:
    """Have uv in a folder of ours. The starting Python's pip fetches it, and is left as it was."""
    if succeeds(UV, "--version"):
        return
    if not succeeds(sys.executable, "-m", "pip", "--version"):
        sys.exit(
            f"Chalkfit needs pip, which {sys.executable} lacks. On Debian or Ubuntu, run "
            f"`sudo apt install python3-pip`. Elsewhere, get {RECOMMENDED} from python.org."
        )
    print("Fetching uv, which installs the rest.", flush=True)
    pip = [sys.executable, "-m", "pip", "install", "--disable-pip-version-check", "--no-user"]
    wanted = ["--only-binary", ":all:", "--upgrade", "--target", str(UV_FOLDER)]
    settings = {**os.environ, "PIP_REQUIRE_VIRTUALENV": "0", "PIP_ROOT_USER_ACTION": "ignore"}
    if subprocess.call([*pip, *wanted, f"uv=={UV_VERSION}"], env=settings):
        sys.exit("pip could not fetch uv, and says why above. An install needs the internet.")


def uv_settings() -> dict[str, str]:
    """The environment variables to run uv with. Any that the user has set are kept."""
    command = [sys.executable, "-X", "utf8", "-m", "pip", "config", "list"]
    listed = subprocess.run(command, capture_output=True, encoding="utf-8").stdout
    pip = dict(line.split("=", 1) for line in listed.splitlines() if "=" in line)
    settings = {
        variable: literal_eval(pip[f"{section}.{option}"])
        for section in ("global", "install", ":env:")  # the last wins, as in pip
        for option, variable in UV_VARIABLES.items()
        if f"{section}.{option}" in pip
    }
    if os.name == "nt":
        settings["UV_LINK_MODE"] = "copy"  # OneDrive's folders refuse hard links
    return {**settings, **os.environ}


def make_environment(target: tuple[str, str], settings: dict[str, str]) -> None:
    """Make an empty environment with a supported Python: the starting one, if that will do."""
    (system, processor), minors = target, SUPPORTED[target]
    request = f"cpython->=3.{minors[0]},<3.{minors[-1] + 1}-{system}-{processor}"
    path = os.pathsep.join([str(Path(sys.executable).resolve().parent), *os.get_exec_path()])
    settings = {"UV_PYTHON_PREFERENCE": "system", **settings, "PATH": path}
    command = [str(UV), "venv", "--no-project", "--clear", "--force", "--python", request]
    if subprocess.call([*command, FOLDER.name], cwd=ROOT, env=settings):
        kind = " (the 64-bit one, not ARM64)" if system == "windows" else ""
        sys.exit(
            f"uv could not make an environment with Python 3.{minors[0]} to 3.{minors[-1]}, and says "
            f"why above. If it could neither find nor download one, get {RECOMMENDED}{kind} "
            "from python.org, and start again."
        )


def install_file(name: str, settings: dict[str, str]) -> None:
    print(f"Installing {name}. This happens once.", flush=True)
    (FOLDER / name).unlink(missing_ok=True)
    options = ["--python", str(PYTHON), "--compile-bytecode", *WHEELS_ONLY]
    # pip is for users to add packages of their own, such as JupyterLab.
    command = [str(UV), "pip", "install", *options, "pip", "-r", name]
    if subprocess.call(command, cwd=ROOT, env=settings):
        sys.exit(
            "uv could not install the libraries, and says why above. The next start tries again."
        )
    shutil.copyfile(ROOT / name, FOLDER / name)


def succeeds(*command: str | Path) -> bool:
    """Whether a program is there, and runs without an error."""
    try:
        return not subprocess.run(command, capture_output=True).returncode
    except OSError:
        return False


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


def find_firefox() -> str | None:
    return os.environ.get("FIREFOX") or shutil.which("firefox-esr") or shutil.which("firefox")


def postgres_folder() -> Path | None:
    """Where PostgreSQL's programs are, if anywhere. Debian keeps the server's off the PATH."""
    found = [*sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")), shutil.which("initdb")]
    return next((Path(program).resolve().parent for program in found if program), None)
