"""`scripts/start.py` ends in a working environment, or says what is in the way."""

import os
import platform
import shutil
import socket
import sqlite3
import sys
import venv
from contextlib import closing
from pathlib import Path

import pytest

from scripts import environment


@pytest.fixture
def dead_index():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{unheard.getsockname()[1]}/simple"


def old_python(version):
    found = sorted(Path.home().glob(f".pyenv/versions/{version}.*/bin/python"))
    return found[0] if found else pytest.skip(f"pyenv has no Python {version}")


def packages(checkout):
    return next(checkout.venv.rglob("site-packages"))


def test_it_installs_once_and_upgrades_beside_the_users_own_packages(checkout, dead_index):
    assert "Opened 1 ['--compile-first']" in checkout.start()
    assert checkout.python.is_symlink() or os.name == "nt"
    assert checkout.start(PIP_INDEX_URL=dead_index) == "Opened 1 ['--compile-first']\n"
    (own := packages(checkout) / "jupyterlab.py").touch()
    checkout.require("tiny==2")
    assert "Opened 2" in checkout.start()
    assert own.exists()


def test_an_environment_of_the_last_release_is_kept(checkout):
    venv.create(checkout.venv)
    (packages(checkout) / "tiny.py").write_text("VERSION = 'as it was'")
    (packages(checkout) / "pip.py").touch()
    shutil.copy(checkout.root / "requirements.txt", checkout.venv)
    assert checkout.start() == "Opened as it was ['--compile-first']\n"


def test_a_damaged_environment_is_made_again(checkout):
    def replace_python():
        checkout.python.unlink()
        checkout.python.write_text("not a program")

    damages = {
        "half installed": (checkout.venv / "requirements.txt").unlink,
        "its Python does not start": replace_python,
        "its packages are another Python's": lambda: shutil.rmtree(packages(checkout)),
        "no longer an environment": (checkout.venv / "pyvenv.cfg").unlink,
    }
    checkout.start()
    for name, damage in damages.items():
        (leftover := checkout.venv / "leftover").touch()
        damage()
        assert "Opened 1" in checkout.start(), name
        assert not leftover.exists(), name


def test_a_python_without_wheels_gets_an_environment_of_another(checkout):
    path = os.pathsep.join([str(Path(sys.base_prefix, "bin")), os.defpath])
    assert "Opened 1" in checkout.start(old_python("3.8"), PATH=path)


def test_where_none_will_do_it_says_which_python_to_get(checkout):
    said = checkout.start(old_python("3.9"), PATH="", UV_PYTHON_PREFERENCE="only-system")
    assert "Python 3.11 to 3.14" in said and "get Python 3.13 from python.org" in said
    assert checkout.status == 1 and "Traceback" not in said


@pytest.mark.parametrize("version", ["2.7", "3.6"])
def test_a_python_too_old_for_uv_is_told_so(checkout, version):
    assert checkout.start(old_python(version)).startswith("This Python is too old for Chalkfit.")


def test_a_missing_wheel_is_not_blamed_on_the_connection(checkout):
    checkout.publish("tiny", 3, tag="cp27-cp27m-win32")
    checkout.require("tiny==3")
    said = checkout.start()
    assert checkout.status == 1 and "tiny==3 has no wheels" in " ".join(said.split())
    assert "internet" not in said and "onnection" not in said


def test_without_a_network_it_says_so_and_the_next_start_works(checkout, dead_index):
    said = checkout.start(PIP_INDEX_URL=dead_index)
    assert checkout.status == 1 and dead_index in said and "could not install" in said
    assert "Opened 1" in checkout.start()


def test_a_half_fetched_uv_is_fetched_again(checkout, dead_index):
    checkout.uv.write_bytes(b"")
    said = checkout.start(PIP_INDEX_URL=dead_index)
    assert "pip could not fetch uv" in said and "needs the internet" in said


def test_a_second_start_leaves_an_install_alone(checkout):
    (begun := checkout.venv / "begun").mkdir(parents=True)
    with closing(sqlite3.connect(checkout.root / ".venv-uv/lock")) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        assert "being installed in another window" in checkout.start()
    assert begun.exists()


@pytest.mark.parametrize(
    ("system", "machine", "expected"),
    [
        ("Windows", "AMD64", ("windows", "x86_64")),
        ("Windows", "ARM64", ("windows", "x86_64")),
        ("Darwin", "arm64", ("darwin", "aarch64")),
        ("Darwin", "x86_64", ("darwin", "x86_64")),
    ],
)
def test_each_laptop_gets_a_platform_with_wheels(monkeypatch, system, machine, expected):
    monkeypatch.setattr(platform, "system", lambda: system)
    monkeypatch.setattr(platform, "machine", lambda: machine)
    assert environment.this_platform() == expected


def test_a_processor_without_wheels_is_named(monkeypatch):
    monkeypatch.setattr(platform, "system", lambda: "Linux")
    monkeypatch.setattr(platform, "machine", lambda: "armv7l")
    with pytest.raises(SystemExit, match="not built for Linux on armv7l"):
        environment.this_platform()


def test_the_python_that_users_are_told_to_get_works_everywhere():
    minor = int(environment.RECOMMENDED.split(".")[1])
    assert all(minor in minors for minors in environment.SUPPORTED.values())
    for name in ("scripts/start.py", "Start Chalkfit.bat", "Start Chalkfit.command"):
        assert environment.RECOMMENDED in (environment.ROOT / name).read_text("utf-8")


def test_the_check_of_wheels_names_the_platform_that_lacks_one(checkout):
    checkout.publish("tiny", 3, tag="py3-none-win_amd64")
    checkout.require("tiny==3")
    said = checkout.run(sys.executable, checkout.root / "scripts/check_wheels.py")
    assert checkout.status == 1 and "Python 3.11 on x86_64-apple-darwin" in said


@pytest.mark.skipif(os.name == "nt", reason="these files are for macOS")
def test_the_files_to_double_click_on_macos(checkout, tmp_path):
    for path in environment.ROOT.glob("*.command"):
        shutil.copy(path, checkout.root)
    (python := tmp_path / "python3").symlink_to(Path(sys.base_prefix, "bin/python3"))
    path = os.pathsep.join([str(tmp_path), os.defpath])

    said = checkout.run(checkout.root / "Start a class.command", PATH=path)
    assert said.endswith("Opened 1 ['--compile-first', '--class']\n") and checkout.status == 0
    alone = checkout.root / "Start Chalkfit.command"
    assert checkout.run(alone, "--fail", PATH=path).endswith("Press Return to close.\n")
    python.unlink()
    python.symlink_to(shutil.which("false"))  # as Apple's does, without the developer tools
    assert "Get Python 3.13 from python.org" in checkout.run(alone, PATH=path)


def test_the_files_to_double_click_on_windows_have_its_line_endings():
    for name in ("Start Chalkfit.bat", "Start a class.bat"):
        text = (environment.ROOT / name).read_bytes()
        assert text.isascii() and text.count(b"\n") == text.count(b"\r\n")
