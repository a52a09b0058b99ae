"""Set up what the checks need and run them. Arguments go to pytest."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from environment import ROOT, find_firefox, install, postgres_folder, run

SHELL = (
    "chromium-headless-shell"  # the tests take a third less time in it than in the whole browser
)
BROWSERS = (SHELL, "chromium", "chromium-browser", "google-chrome", "chrome")
NO_CLUSTER = Path("/etc/postgresql-common/createcluster.d/chalkfit-tests.conf")
# conftest.py chooses the instructions that kernels are compiled to.
WARM = "import tests.conftest; from analytics.jobs.warmup import warm; warm()"
# In file order the slow browser tests come early, so that the two workers finish together.
TWO_AT_ONCE = ("-n", "2", "--dist", "loadfile", "--no-loadscope-reorder")
CHECKS = (
    ("-c", WARM),
    ("-m", "ruff", "check"),
    ("-m", "ruff", "format", "--check"),
    ("-m", "mypy"),
    ("-c", "from importlinter.cli import lint_imports_command as lint; lint()"),
)


def find_chromium() -> str | None:
    return os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)


def install_programs() -> None:
    """Install the browsers and the databases from Debian, if they are missing and we may."""
    found = {
        SHELL: os.environ.get("CHROMIUM") or shutil.which(SHELL),
        "firefox-esr": find_firefox(),
        "sqlite3": shutil.which("sqlite3"),
        "postgresql-common": postgres_folder(),
    }
    wanted = [package for package, path in found.items() if not path]
    if not wanted or not shutil.which("apt-get") or os.geteuid() != 0:
        return

    def apt_install(package: str) -> bool:
        settings = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        return not subprocess.call(["apt-get", "install", "-y", "-qq", package], env=settings)

    subprocess.call(["apt-get", "update", "-qq"])
    installed = list(filter(apt_install, wanted))  # one by one, so that a failure spares the rest
    if "postgresql-common" in installed:
        # The tests start a server of their own, so the package is told to make and start none.
        NO_CLUSTER.parent.mkdir(exist_ok=True)
        NO_CLUSTER.write_text("create_main_cluster = false\n")
        try:
            apt_install("postgresql")
        finally:
            NO_CLUSTER.unlink()


if __name__ == "__main__":
    with ThreadPoolExecutor(2) as pool:
        programs = pool.submit(install_programs)
        install("requirements.txt", "requirements-dev.txt")
        programs.result()
        os.environ["CHROMIUM"] = find_chromium() or sys.exit(
            "The browser tests need Chromium. Install it (Debian: sudo apt-get install chromium), "
            "or set CHROMIUM to the path of Chrome or Chromium."
        )
        # Kernels compile beside the static checks, so that no test or server has to wait for them.
        failures = list(pool.map(lambda check: run(*check, folder=ROOT), CHECKS))
    failures.append(run("-m", "pytest", "-q", *TWO_AT_ONCE, *sys.argv[1:], folder=ROOT))
    sys.exit(any(failures))
